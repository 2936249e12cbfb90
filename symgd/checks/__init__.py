"""The public questions."""
