"""Written derivations about an abstract function."""
