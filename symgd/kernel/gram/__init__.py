"""Trusted checks of certificates and counterexamples for claims about an abstract function f."""
