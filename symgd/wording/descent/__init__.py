"""The words for claims about gradient descent, and for their proofs."""
