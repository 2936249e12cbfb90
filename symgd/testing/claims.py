"""Verdicts as assertions. Only a proof passes."""

from __future__ import annotations

from typing import Any

from symgd.checks.curvature import check_convex, check_smooth
from symgd.checks.taylor import check_taylor_bound
from symgd.results.verdict import Status, Verdict
from symgd.testing.outcomes import Inconclusive


def assert_convex(f: Any, **options: Any) -> None:
    """Pass if `check_convex`, which takes the same arguments, proves it.

    >>> assert_convex("x^3")
    Traceback (most recent call last):
    AssertionError: Refuted: x^3 is convex
      At x = -1, the second derivative is -6.
    """
    __tracebackhide__ = True
    _require(check_convex(f, **options))


def assert_smooth(f: Any, beta: Any, **options: Any) -> None:
    """Pass if `check_smooth`, which takes the same arguments, proves it."""
    __tracebackhide__ = True
    _require(check_smooth(f, beta, **options))


def assert_taylor_bound(f: Any, at: Any, order: int, bound: Any, **options: Any) -> None:
    """Pass if `check_taylor_bound`, which takes the same arguments, proves it."""
    __tracebackhide__ = True
    _require(check_taylor_bound(f, at, order, bound, **options))


def _require(verdict: Verdict) -> None:
    __tracebackhide__ = True
    if verdict.status is not Status.PROVED:
        raise (Inconclusive if verdict.status is Status.UNKNOWN else AssertionError)(verdict.explain())
