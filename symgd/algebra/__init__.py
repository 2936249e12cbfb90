"""Trusted tools on terms, which know nothing of claims: derivatives, series, normal forms and intervals."""
