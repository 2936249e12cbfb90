"""Untrusted search for certificates and counterexamples for claims about an abstract function f."""
