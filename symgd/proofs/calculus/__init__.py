"""Derivatives and limits in written proofs."""
