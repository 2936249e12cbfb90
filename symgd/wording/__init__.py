"""Words, which are made last and decide nothing."""
