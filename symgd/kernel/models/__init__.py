"""Curvature and minimisers of finite sums over data."""
