"""Frozen values that every layer shares: terms, domains, verdicts, bounds and errors."""
