"""Gradients and Hessians exactly on kinks, against differences in mpmath.

    python -m campaigns.slopes --cases 1000 --seed 0

Each function is built from kinks that pass through the point, and that often cancel. The oracle evaluates the same text
in mpmath, and calls a derivative existent when one-sided differences in many directions fit it.
"""

import argparse
import itertools
import random
import re
import sys
from collections import Counter

import mpmath
import sympy

import symgd as sg

mp = mpmath.mp.clone()
mp.prec = 1400
X, Y = sympy.symbols("x y")
DIRECTIONS = [d for d in itertools.product(range(-2, 3), repeat=2) if d != (0, 0)] + [(7, 3), (-3, 11), (-13, -5)]
SHAPES = [
    "max(U, 0) + log(1 + exp(-abs(U)))",
    "relu(U) - relu(-U)",
    "relu(U) - relu(-U)/10",
    "max(U, V) + min(U, V)",
    "max(U, V) - abs(U - V)/2",
    "abs(U) + abs(V) - max(abs(U + V), abs(U - V))",
    "abs(U)",
    "relu(U)",
    "max(U, V, 0)",
    "abs(U)^2",
    "abs(U)^3",
    "relu(U)^2",
    "relu(U)^3",
    "U*abs(V)",
    "abs(U*V)",
    "relu(U)*relu(V)",
    "U*sign(U) - 2*relu(U)",
    "sign(U)*V^2",
    "sign(U)*V^3",
    "sign(U)",
    "abs(U)^(3/2)",
    "abs(U)^(5/2)",
    "sqrt(relu(U - 1))",
    "asin(min(U + 2, 1))",
    "(U^2 + V^2)^(3/2)",
    "cos(sqrt(U^2 + V^2))",
    "sqrt(U^2) - abs(U)",
    "min(max(U, 0), 6) + relu(-U)*(-1)",
    "relu(relu(U) - relu(V))",
    "max(-U^2, 0)",
    "abs(sin(U)) - 2*relu(U)",
    "{1; U == 0; sin(U)/U}",
    "{1; U == 0; (exp(U) - 1)/U}*(1 + V)",
    "{2; U == 0; sin(U)/U}",
    "{(U + 1)^2/2; U <= 0; U + 1/2}",
    "{exp(U); U > 0; 1 + U + U^2/2}",
    "{U; U > 0; V}",
    "{U^2*V^2/(U^2 + V^2); U^2 + V^2 > 0; 0}",
    "{U^2*V/(U^2 + V^2); U^2 + V^2 > 0; 0}",
]
CASES = re.compile(r"\{(.*?); (.*?); (.*?)\}")
"""A value, when it applies, and the value elsewhere."""


def draw(rng):
    """A formula and a point on its kinks."""
    point = rng.choice([(0, 0), (0, 0), (1, -2), (3, 1)])

    def form():
        a, b = rng.choice([(1, 0), (0, 1), (1, 1), (1, -1), (2, 1), (-1, 2), (-2, -2)])
        offset = rng.choice([0, 0, 0, 0, 0, 1, -1])
        curve = rng.choice([""] * 7 + [f" + (y - ({point[1]}))*({a}*(x - ({point[0]})) + {b}*(y - ({point[1]})))"])
        return f"({a}*x + {b}*y + {offset - a * point[0] - b * point[1]}{curve})"

    parts = [
        f"{rng.choice([1, 1, 2, -1])}*({rng.choice(SHAPES).replace('U', form()).replace('V', form())})"
        for _ in range(rng.choice([1, 1, 2]))
    ]
    outer = rng.choice(["{}", "{}", "{}", "exp({})", "(1 + {})^2"])
    return outer.replace("{}", " + ".join(parts)) + " + x*y + x^2", point


def in_mpmath(text, sign=mp.sign):
    """The campaign's own text as a Python function."""
    code = CASES.sub(r"(\1 if \2 else \3)", text).replace("^", "**")
    names = {name: getattr(mp, name) for name in ("log", "exp", "sin", "cos", "asin", "sqrt")}
    return eval(f"lambda x, y: {code}", names | {"relu": lambda u: max(u, 0), "sign": sign})


def on_a_jump(shape, point):
    """Whether the test of a `sign`, or of a formula in cases, is 0 at the point."""
    tests = [in_mpmath(test.rsplit(" ", 2)[0])(*point) for _, test, _ in CASES.findall(shape)]
    in_mpmath(shape, lambda test: tests.append(test) or mp.sign(test))(*point)
    return 0 in tests


def true_gradient(f, point, h):
    """None if there is none."""

    def slope(d):
        return (f(point[0] + h * d[0], point[1] + h * d[1]) - f(*point)) / h

    found = slope((1, 0)), slope((0, 1))
    return found if all(abs(slope(d) - found[0] * d[0] - found[1] * d[1]) < h**0.4 for d in DIRECTIONS) else None


def true_hessian(f, point):
    """The gradient must exist beside the point, and be differentiable at it."""
    h, fine = mp.ldexp(1, -80), mp.ldexp(1, -400)
    if (centre := true_gradient(f, point, fine)) is None:
        return None
    changes = {}
    for d in DIRECTIONS:
        if (beside := true_gradient(f, (point[0] + h * d[0], point[1] + h * d[1]), fine)) is None:
            return None
        changes[d] = [(a - b) / h for a, b in zip(beside, centre, strict=True)]
    rows = changes[1, 0], changes[0, 1]
    fits = all(abs(c[k] - d[0] * rows[0][k] - d[1] * rows[1][k]) < 1e-8 for d, c in changes.items() for k in (0, 1))
    return (*rows[0], *rows[1]) if fits else None


def judge(call, truth, may_answer=False):
    """With `may_answer`, a value where no derivative exists is a subgradient, and no fault."""
    try:
        values = [sympy.N(entry, 30) for entry in call()]
    except sg.Undecided:
        return "undecided" if truth else "right"
    except sg.DomainError:
        return "WRONG" if truth else "right"
    if not all(value.is_real for value in values):
        return "no value" if truth else "right"
    if truth is None:
        return "right" if may_answer else "WRONG"
    return (
        "right"
        if all(abs(float(a) - float(b)) <= 1e-7 * (1 + abs(b)) for a, b in zip(values, truth, strict=True))
        else "WRONG"
    )


def outcomes(shape, point):
    text, f, exact = CASES.sub(r"Piecewise((\1, \2), (\3, True))", shape), in_mpmath(shape), tuple(map(mp.mpf, point))
    slope, bend = true_gradient(f, exact, mp.ldexp(1, -200)), true_hessian(f, exact)
    at, continuous = {X: point[0], Y: point[1]}, not on_a_jump(shape, exact)
    yield f"gradient({text!r}, at={point})", judge(lambda: sg.gradient(text, at=point), slope)
    yield f"hessian({text!r}, at={point})", judge(lambda: sg.hessian(text, at=point), bend)
    yield f"gradient({text!r}).subs({at})", judge(lambda: sg.gradient(text).subs(at), slope, continuous)
    yield f"hessian({text!r}).subs({at})", judge(lambda: sg.hessian(text).subs(at), bend)
    trace = bend and [bend[0] + bend[3]]
    yield f"eigenvalues({text!r}) at {at}", judge(lambda: [sum(v.subs(at) for v in sg.eigenvalues(text))], trace)


def run(cases, seed, report=lambda *words: None):
    counts = Counter()
    for index in range(cases):
        for call, outcome in outcomes(*draw(random.Random(f"{seed} {index}"))):
            counts[outcome] += 1
            if outcome != "right":
                report(outcome, call)
    return counts


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--cases", type=int, default=1000)
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    totals = run(options.cases, options.seed, lambda *words: print(*words, flush=True))
    print(dict(totals))
    sys.exit(bool(totals["WRONG"]))
