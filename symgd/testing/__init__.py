"""Assertions for your own tests: numerical code against a formula, and claims about a formula.

Each raises `AssertionError` with a small counterexample, and `Inconclusive` when it could not tell.
"""

from symgd.testing.claims import assert_convex, assert_smooth, assert_taylor_bound
from symgd.testing.derivatives import assert_gradient, assert_hessian
from symgd.testing.outcomes import Inconclusive
from symgd.testing.steps import assert_descends

__all__ = [
    "Inconclusive",
    "assert_convex",
    "assert_descends",
    "assert_gradient",
    "assert_hessian",
    "assert_smooth",
    "assert_taylor_bound",
]
