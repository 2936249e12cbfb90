"""From what a user types to terms."""
