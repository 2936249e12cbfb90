"""Extremes, means and eigenvalues: convexity on each side of a known threshold, and slopes against NumPy."""

import numpy as np

import symgd as sg

SHAPES = {"x": "n", "y": "n", "a": "n", "b": "m", "A": "m x n", "t": "scalar"}
SHAPES |= {"S": "n x n symmetric", "P": "n x n positive definite"}
# Each is convex for all sizes and data just when the margin is not negative: a text, its variables and its `on`.
THRESHOLDS = (
    ("||x||_(1 + {})", "x", None),
    ("||A x - b||_(1 + {})", "x", None),
    ("||x||_3^(1 + {})", "x", None),
    ("||x||_inf^(1 + {})", "x", None),
    ("||A||_2^(1 + {})", "A", None),
    ("-sum(x^(1 - {0}))^(1/(1 - {0}))", "x", "x > 0"),
    ("-(n/sum(1/x))^(1 - {})", "x", "x > 0"),
    ("-prod(x)^((1 - {})/n)", "x", "x >= 0"),
    ("-exp((1 - {}) mean(log(x)))", "x", None),
    ("-det(P)^((1 - {})/n)", "P", None),
    ("-prod(x^a)", "x", "x > 0, a >= 0, sum(a) = 1 - {}"),
    ("max(A x + b) - {} min(x)", "x", None),
    ("sum(x) + {} λmax(S + diag(x))", "x", None),
    ("{} λmax(x x^T)", "x", None),
    ("tr(P) - {} log(abs(det(-2 P)))", "P", None),
    ("tr(S) - {} λmin(S)", "S", None),
    ("sum(x^3)", "x", "x >= {}"),
    ("max(x)^2", "x", "x >= {}"),
    ("x^T x/t^(1 - {})", "x t", "t > 0"),
    ("t logsumexp(x/t) + {} t^2", "x t", "t > 0"),
    ("x^T P^-1 x + {} x^T x", "x P", None),
    ("-log(1 - x^T x) - (1 - {}) x^T x", "x", None),
    ("sum(x .* log(x)) - (1 - {})/2 x^T x", "x", "0 < x <= 1"),
)
MARGINS = ("1/2", "1/100", "10^-8", "10^-30")
# A text, its variable, and its value in floats.
SLOPES = (
    ("max(A x + b)", "x", lambda A, x, b, **_: max(A @ x + b)),
    ("min(x)^2 + max(x .* y)", "x", lambda x, y, **_: min(x) ** 2 + max(x * y)),
    ("||x - y||_inf", "x", lambda x, y, **_: max(abs(x - y))),
    ("max(x) - min(x)", "x", lambda x, **_: max(x) - min(x)),
    ("prod(x + y)", "x", lambda x, y, **_: np.prod(x + y)),
    ("||x||_3", "x", lambda x, **_: np.linalg.norm(x, 3)),
    ("λmax(S + diag(x))", "x", lambda S, x, **_: np.linalg.eigvalsh(S + np.diag(x))[-1]),
    ("λmin(S + x y^T + y x^T)", "x", lambda S, x, y, **_: np.linalg.eigvalsh(S + np.outer(x, y) + np.outer(y, x))[0]),
    ("||A diag(x)||_2", "x", lambda A, x, **_: np.linalg.norm(A * x, 2)),
)
STEP, TOLERANCE = 1e-6, 1e-3


def thresholds(rng, ledger):
    (text, variables, on), side = rng.choice(THRESHOLDS), rng.choice((1, 0, -1, -1))
    margin = f"({side}*{rng.choice(MARGINS)})"
    f = f"{rng.choice(('1', '3', '1/7'))}*({text.format(margin)})"
    verdict = ledger.ask(sg.check_convex, f, variables=variables, shapes=SHAPES, on=on and on.format(margin))
    ledger.expect(verdict, side >= 0)


def extreme_slopes(rng, ledger):
    """At small whole entries, where ties and repeated eigenvalues are common. A gradient fits both one-sided slopes."""
    (text, name, value), n, m = rng.choice(SLOPES), rng.randint(1, 3), rng.randint(1, 3)
    sides = {"x": [n], "y": [n], "b": [m], "A": [m, n], "S": [n, n]}
    at = {key: np.reshape([rng.randint(-1, 1) for _ in range(np.prod(own))], own) for key, own in sides.items()}
    at["S"] = at["S"] + at["S"].T
    given = {key: array.tolist() for key, array in at.items()}
    refusals = (sg.DomainError, sg.Undecided)
    slope = ledger.call(sg.gradient, text, variables=name, shapes=SHAPES, at=given, may_refuse=refusals)
    for direction in (*np.eye(n), *-np.eye(n)):
        found = (value(**at | {name: at[name] + STEP * direction}) - value(**at)) / STEP
        expected = np.array([float(entry) for entry in slope]) @ direction
        ledger.require(abs(found - expected) < TOLERANCE, f"the slope along {direction} is {found}")
    ledger.count("compared")
