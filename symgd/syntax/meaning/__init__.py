"""What a syntax tree means: one walk for every notation, with every refusal and every doubt."""
