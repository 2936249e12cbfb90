"""The words for claims about finite sums over data."""
