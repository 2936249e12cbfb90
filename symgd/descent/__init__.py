"""Gradient descent and SGD at high precision."""
