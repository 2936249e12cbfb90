"""What the reader builds its values with. An algebra never sees the text."""
