"""A written proof, cut into labelled lines and clauses."""
