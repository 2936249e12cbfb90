"""The search for critical points, for their kinds, and for a proof that there are no others."""
