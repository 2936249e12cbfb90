"""The border with SymPy, whose expressions are what users give and get."""
