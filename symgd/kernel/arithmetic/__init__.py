"""Exact and rigorous arithmetic on terms, which knows nothing of goals: normal forms, intervals, limits, spectra."""
