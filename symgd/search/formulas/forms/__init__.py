"""How a term is built: its affine forms, its periods, and names for its parts."""
