"""`symgd.testing` against NumPy code that is right, and the same code with a bug: `python -m campaigns.user_code`.

Each case is a problem with random data, and a gradient, a Hessian and a descent step written as a user would.
Each also draws one from `campaigns.rough_code`, whose bugs show only on a kink, beside one, or far out.
"""

import argparse
import sys
from collections import Counter, defaultdict
from dataclasses import dataclass
from functools import partial
from itertools import product

import mpmath
import numpy as np
import sympy

import symgd as sg
from campaigns.rough_code import FAMILIES
from symgd.strategies.choices import Choices
from symgd.strategies.functions import separable
from symgd.testing import Inconclusive, assert_descends, assert_gradient, assert_hessian

_NUMPY = ["scipy", "numpy"]


@dataclass
class Problem:
    f: object
    gradient: object
    """Takes the point and, as keywords, the parts that a bug replaces."""
    hessian: object
    beta: float | None = None
    bugs: tuple = ()


def _data(rng, dtype, square):
    """Columns of unequal scale. A square matrix lets a missing transpose run."""
    d = int(rng.integers(2, 5))
    n = d if square else int(rng.integers(5, 40))
    X = np.round(rng.normal(size=(n, d)) * 10.0 ** rng.integers(-1, 2, size=d), 3)
    return X, X.astype(dtype), ("missing 1/n", *["transposed matrix"] * square)


def ridge(rng, dtype):
    exact, X, bugs = _data(rng, dtype, rng.random() < 0.5)
    targets, (n, d) = np.round(rng.normal(size=len(X)) * 3, 2), X.shape
    y, gram = targets.astype(dtype), rng.random() < 0.5

    def gradient(w, n=n, flip=np.transpose):
        return 2 / n * (flip(X) @ X @ w - flip(X) @ y if gram else flip(X) @ (X @ w - y)) + 0.2 * w

    hessian = 2 / n * X.T @ X + 0.2 * np.eye(d, dtype=dtype)
    model = sg.ridge(exact, targets, lam="0.1", offset=False)
    return Problem(model, gradient, lambda w: hessian, float(np.linalg.eigvalsh(hessian)[-1]), bugs)


def logistic(rng, dtype):
    exact, X, bugs = _data(rng, dtype, rng.random() < 0.5)
    labels, (n, d) = rng.choice([-1, 1], size=len(X)), X.shape
    y, columns = labels.astype(dtype), {f"a{j}": exact[:, j] for j in range(d)}

    def gradient(w, n=n, flip=np.transpose):
        return flip(X) @ (1 / (1 + np.exp(-X @ w)) - (y + 1) / 2) / n

    def hessian(w):
        p = 1 / (1 + np.exp(-X @ w))
        return X.T * (p * (1 - p)) @ X / n

    score = " + ".join(f"w{j}*a{j}" for j in range(d))
    model = sg.FiniteSum(f"log(1 + exp(-y*({score})))", columns | {"y": labels})
    return Problem(model, gradient, hessian, float(np.linalg.norm(exact, 2)) ** 2 / (4 * n), bugs)


def layer(rng, dtype):
    """The mean of tanh(Aw), whose derivative 1 − tanh² loses every digit far from 0."""
    exact, A, bugs = _data(rng, dtype, True)
    n = len(A)

    def gradient(w, n=n, flip=np.transpose):
        return flip(A) @ (1 - np.tanh(A @ w) ** 2) / n

    def hessian(w):
        t = np.tanh(A @ w)
        return A.T * (-2 * t * (1 - t**2)) @ A / n

    units = (" + ".join(f"({a})*w{j}" for j, a in enumerate(weights)) for weights in exact)
    f = "(" + " + ".join(f"tanh({unit})" for unit in units) + f")/{n}"
    return Problem(sg.Objective(f, [f"w{j}" for j in range(n)]), gradient, hessian, None, bugs)


def generated(rng, dtype):
    """A function from the strategies, differentiated by SymPy, and half of the time multiplied out."""
    choices = Choices.seeded(int(rng.integers(2**32)))
    while (case := separable(choices, choices.integer(1, 3))).expression.has(sympy.Abs, sympy.Max):
        pass
    f = sympy.expand(case.expression, power_exp=False) if choices.one_in(2) else case.expression
    slopes = [f.diff(x) for x in case.variables]
    bends = [[g.diff(x) for x in case.variables] for g in slopes]
    beta = float(case.beta) if case.beta.is_finite else None
    return Problem(case.f, _compiled(case.variables, slopes, dtype), _compiled(case.variables, bends, dtype), beta)


def _compiled(variables, formulas, dtype):
    """SymPy's formulas overflow far out, as sinh/cosh does, and an assertion rightly fails that. mpmath steps in."""
    fast, wide = (sympy.lambdify([variables], formulas, modules) for modules in (_NUMPY, "mpmath"))

    def code(w):
        try:
            with np.errstate(over="raise", under="raise"):
                return np.array(fast(w), dtype)
        except FloatingPointError:
            return np.array(wide(list(map(mpmath.mpf, w.tolist()))), float).astype(dtype)

    return code


def _outcome(assertion, *args, **options):
    try:
        assertion(*args, **options)
    except Inconclusive as error:
        return "inconclusive", error
    except AssertionError as error:
        return "failed", error
    return "passed", None


def run(cases, seed, points=100):
    """Outcomes by kind of code, and a line for each false alarm and each bug that got through."""
    counts, faults = defaultdict(Counter), []
    for index in range(cases):
        rng, dtype = np.random.default_rng([seed, index]), (np.float64, np.float32)[index // 4 % 2]
        problem = (ridge, logistic, layer, generated)[index % 4](rng, dtype)
        right = problem.gradient
        wrong = {
            "sign": lambda w, g=right: g(w) * np.where(np.arange(len(w)) == 0, -1, 1).astype(w.dtype),
            "factor 2": lambda w, g=right: g(w) / 2,
            "missing 1/n": partial(right, n=1),
            "transposed matrix": partial(right, flip=np.asarray),
        }
        label = f"correct {dtype.__name__}"
        tests = [(f"{label} gradient", assert_gradient, right), (f"{label} Hessian", assert_hessian, problem.hessian)]
        if problem.beta:
            eta = 1 / problem.beta
            tests += [(f"{label} step", partial(assert_descends, step=eta), lambda w, g=right, h=eta: w - h * g(w))]
        tests += [(bug, assert_gradient, wrong[bug]) for bug in ("sign", "factor 2", *problem.bugs)]
        if len(problem.f.variables) > 1:
            tests += [("a column for a vector", assert_gradient, lambda w, g=right: g(w)[:, None])]
        rough, more = FAMILIES[index % len(FAMILIES)](rng, dtype)
        more = [(kind.replace("correct", label), *rest) for kind, *rest in more]
        for f, (kind, assertion, code) in [*product([problem.f], tests), *product([rough], more)]:
            outcome, error = _outcome(assertion, code, f, dtype=dtype, cases=points, seed=index)
            counts[kind][outcome] += 1
            if outcome != ("passed" if kind.startswith("correct") else "failed") or (error and error.__cause__):
                faults.append(f"case {index}, {kind}, {outcome}: {f}\n{error}")
    return counts, faults


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--cases", type=int, default=1000)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--points", type=int, default=100, help="for each assertion")
    options = parser.parse_args()
    counts, faults = run(options.cases, options.seed, options.points)
    print(*faults, "| code | passed | failed | inconclusive |\n|---|--:|--:|--:|", sep="\n\n")
    for kind, found in sorted(counts.items()):
        print(f"| {kind} | {found['passed']} | {found['failed']} | {found['inconclusive']} |")
    sys.exit(bool(faults))


if __name__ == "__main__":
    main()
