"""Critical points: where they are, what kind each is, and that there are no others."""
