"""The words for claims about written-out formulas, and for their proofs."""
