"""The arguments of a call, whether text, SymPy objects or arrays, as terms and functions."""
