"""Soundness of `check_proof`: `python -m campaigns.proofs [--cases N] [--texts N] [--course N] [--seed S]`.

Claims about gradient descent are drawn at random, each as text and as a function of exact numbers. A proved claim is
evaluated on generated functions that satisfy its assumptions. A counterexample is rechecked from its public witness.
Nothing here uses symgd's own evaluation. `proof_texts.py` adds texts that are easy to misread or to mark wrongly,
and `course/` claims about sets, subgradients, sums, noise and matrices.
"""

import argparse
import random
import sys
from collections import Counter
from dataclasses import dataclass, replace
from fractions import Fraction as Q
from itertools import pairwise, permutations

import numpy as np
import sympy

from campaigns.course import run_course
from campaigns.proof_texts import run_texts
from campaigns.rechecking import rechecks
from symgd import check_proof

CLASSES = {
    "f is beta-smooth": lambda beta, mu: (None, beta),
    "f is beta-smooth and convex": lambda beta, mu: (0, beta),
    "f is beta-smooth and mu-strongly convex": lambda beta, mu: (mu, beta),
    "grad f is beta-Lipschitz": lambda beta, mu: (-beta, beta),
    "f is convex": lambda beta, mu: (0, None),
    "f is mu-strongly convex": lambda beta, mu: (mu, None),
}
# Each is measured in units of f. They take the parameters, then the places x, values v and gradients g by index.
QUANTITIES = {
    "(f(w{i}) - f(ws))": lambda b, m, e, x, v, g, i, j: v[i] - v[-1],
    "(f(w{j}) - f(w{i}))": lambda b, m, e, x, v, g, i, j: v[j] - v[i],
    "beta*||w{i} - ws||^2": lambda b, m, e, x, v, g, i, j: b * (x[i] - x[-1]) @ (x[i] - x[-1]),
    "mu*||w{i} - ws||^2": lambda b, m, e, x, v, g, i, j: m * (x[i] - x[-1]) @ (x[i] - x[-1]),
    "(||w{j} - ws||^2 - ||w{i} - ws||^2)/eta": lambda b, m, e, x, v, g, i, j: (
        (x[j] - x[i]) @ (x[j] + x[i] - 2 * x[-1]) / e
    ),
    "||grad f(w{i})||^2/beta": lambda b, m, e, x, v, g, i, j: g[i] @ g[i] / b,
    "||grad f(w{i})||^2/mu": lambda b, m, e, x, v, g, i, j: g[i] @ g[i] / m,
    "eta*||grad f(w{i})||^2": lambda b, m, e, x, v, g, i, j: e * g[i] @ g[i],
    "eta*<grad f(w{i}), grad f(w{j})>": lambda b, m, e, x, v, g, i, j: e * g[i] @ g[j],
    "<grad f(w{i}), w{i} - ws>": lambda b, m, e, x, v, g, i, j: g[i] @ (x[i] - x[-1]),
    "(1 - eta*mu)*(f(w{j}) - f(ws))": lambda b, m, e, x, v, g, i, j: (1 - e * m) * (v[j] - v[-1]),
}
WEIGHTS = (Q(1), Q(1), Q(1, 2), Q(2), Q(1, 4), Q(1, 6), Q(4))
RANGES = ((0, Q(1)), (0, Q(1)), (0, Q(2)), (Q(1), Q(1)), (Q(1, 2), Q(3, 2)), (0, Q(1, 2)))


@dataclass(frozen=True)
class Case:
    """The first term is at most the sum of the others, for steps with shortest <= eta*beta <= longest."""

    kind: str
    steps: int
    shortest: Q
    longest: Q
    terms: tuple

    @staticmethod
    def drawn(rng):
        steps, terms = rng.choice((1, 1, 2, 3)), []
        for _ in range(rng.choice((2, 2, 3))):
            j, i = sorted(rng.sample(range(steps + 1), 2))
            terms.append((rng.choice(WEIGHTS), rng.choice(list(QUANTITIES)), rng.choice((i, i, j)), j))
        return Case(rng.choice([*CLASSES, *list(CLASSES)[1:3]]), steps, *rng.choice(RANGES), tuple(terms))

    def tightened(self, factor):
        (weight, *first), *others = self.terms
        return replace(self, terms=((weight * factor, *first), *others))

    def __str__(self):
        left, *right = (f"({weight})*{text.format(i=i, j=j)}" for weight, text, i, j in self.terms)
        step = f"{self.shortest}/beta <= eta <= " if self.shortest != self.longest else "eta = "
        lines = ["points w0", f"assume {self.kind}", "assume ws minimizes f", "assume 0 < mu <= beta", "assume eta > 0"]
        lines += [f"assume {step}{self.longest}/beta"]
        lines += [f"let w{t + 1} = w{t} - eta*grad f(w{t})" for t in range(self.steps)]
        return "\n".join([*lines, f"show {left} <= {' + '.join(right)}"])

    def holds(self, f, beta, mu, eta, start, best):
        """`f` gives the value and the gradient at a point."""
        x = [start]
        for _ in range(max(i for _, _, *indices in self.terms for i in indices)):
            x.append(x[-1] - eta * f(x[-1])[1])
        v, g = zip(*map(f, x := [*x, best]), strict=True)
        left, *right = (weight * QUANTITIES[text](beta, mu, eta, x, v, g, i, j) for weight, text, i, j in self.terms)
        return left <= sum(right)


def half_line(rng, low, high):
    """A function of t >= 0 that never falls, with f(0) = f′(0) = 0, and curvature that jumps about in [low, high]."""
    pieces, slope = [], Q(0)
    for width in (*(Q(rng.randint(1, 8), 4) for _ in range(rng.randint(0, 3))), None):
        curvature = rng.choice((low, high, high, (low + high) / 2, max(low, 0)))
        curvature = max(curvature, -slope / width if width else 0)
        pieces.append((width, curvature))
        slope += curvature * (width or 0)

    def f(t):
        value = slope = Q(0)
        for width, curvature in pieces:
            run = t if width is None else min(t, width)
            value, slope, t = value + slope * run + curvature * run**2 / 2, slope + curvature * run, t - run
        return value, slope

    return f


def generated(rng, low, high, best):
    """A sum of such functions along the axes of a rational reflection, least at `best`."""
    size = abs(high or low or 1)
    low, high = Q(-20 * size if low is None else low), Q(20 * size if high is None else high)
    normal = np.array([Q(rng.randint(1, 4)) for _ in best])
    mirror = np.eye(len(best), dtype=object) - 2 * np.outer(normal, normal) / (normal @ normal)
    halves, height = [{s: half_line(rng, low, high) for s in (1, -1)} for _ in best], rng.randint(-3, 3)

    def f(x):
        sides = [(1 if t >= 0 else -1, abs(t)) for t in mirror @ (x - best)]
        parts = [(half[s](t), s) for half, (s, t) in zip(halves, sides, strict=True)]
        return height + sum(v for (v, _), _ in parts), mirror @ np.array([s * g for (_, g), s in parts])

    return f


def survives(case, rng, trials):
    for _ in range(trials):
        beta, size = rng.choice((Q(1), Q(5), Q(2, 7))), rng.choice((1, 1, 2, 3))
        mu = beta * rng.choice((1, Q(1, 2), Q(1, 1000), Q(rng.randint(1, 20), 20)))
        share = rng.choice((1, 1, Q(1, 1000), Q(rng.randint(1, 20), 20)))
        eta = (case.shortest + (case.longest - case.shortest) * share) / beta
        best, offset = (np.array([Q(rng.randint(-24, 24), 4) for _ in range(size)]) for _ in range(2))
        f = generated(rng, *CLASSES[case.kind](beta, mu), best)
        if not case.holds(f, beta, mu, eta, best + offset, best):
            return False
    return True


def exact(number):
    return Q(int(number.p), int(number.q))


def from_formula(formula, best):
    """A piecewise quadratic of one variable: the function, its curvatures, and whether it is C¹ and least at `best`."""
    (x,) = formula.free_symbols or {sympy.Symbol("x")}
    pairs = formula.args if isinstance(formula, sympy.Piecewise) else ((formula, True),)
    pieces, ends = [sympy.Poly(piece, x, domain="QQ") for piece, _ in pairs], [test.rhs for _, test in pairs[:-1]]

    def f(point):
        piece = pieces[sum(point[0] > exact(end) for end in ends)]
        return exact(piece(point[0])), np.array([exact(piece.diff()(point[0]))])

    joined = all((p - q)(b) == (p - q).diff()(b) == 0 for b, (p, q) in zip(ends, pairwise(pieces), strict=True))
    far = 10**12
    stations = [*(root for p in pieces if p.degree() == 2 for root in p.diff().all_roots()), *ends]
    least = all(f([place])[0] >= f(best)[0] for place in (*map(exact, stations), Q(far), Q(-far)))
    return f, [2 * exact(p.nth(2)) for p in pieces], joined and least and all(p.degree() <= 2 for p in pieces)


def from_table(table, curvature, best):
    """The same for a function given by a table, from the conditions for interpolation in their symmetric form."""
    low, high = map(exact, curvature)
    rows = [(np.array(list(map(exact, x))), exact(v), np.array(list(map(exact, g)))) for x, v, g in table]

    def f(point):
        return next((v, g) for x, v, g in rows if (x == point).all())

    fits = all(
        v - u - (g + h) @ (y - x) / 2 >= (h - g - low * (y - x)) @ (h - g - high * (y - x)) / (2 * (high - low))
        for (x, u, g), (y, v, h) in permutations(rows, 2)
    )
    least = not f(best)[1].any() and (low >= 0 or all(v - g @ g / (2 * high) >= f(best)[0] for _, v, g in rows))
    return f, [low, high], fits and least


def is_counterexample(case, witness):
    point, values = witness.points[0], witness.values
    beta, mu, eta = (exact(point[name]) for name in ("beta", "mu", "eta"))
    best, start = (np.array([exact(c) for n, c in point.items() if n.split("[")[0] == name]) for name in ("ws", "w0"))
    start = start if len(start) else best
    if "table" in values:
        f, curvatures, is_sound = from_table(values["table"], values["curvature"], best)
    elif len(best) == 1:
        f, curvatures, is_sound = from_formula(values["f"], best)
    else:
        xs = sympy.symbols(f"x1:{len(best) + 1}")
        hessian = sympy.hessian(values["f"], xs)

        def f(place):
            at = dict(zip(xs, place, strict=True))
            return exact(values["f"].subs(at)), np.array([exact(values["f"].diff(x).subs(at)) for x in xs])

        curvatures = list(map(exact, hessian.diagonal()))
        is_sound = hessian.is_diagonal() and min(curvatures) >= 0 and not f(best)[1].any()
    low, high = CLASSES[case.kind](beta, mu)
    allowed = 0 < mu <= beta and eta > 0 and case.shortest <= eta * beta <= case.longest
    in_class = all((low is None or c >= low) and (high is None or c <= high) for c in curvatures)
    return allowed and in_class and is_sound and not case.holds(f, beta, mu, eta, start, best)


def run(cases, seed, trials=40):
    """Counts by verdict, the claims with a wrong one, and those left unknown."""
    rng, counts, wrong, unknown = random.Random(seed), Counter(), [], []
    while counts.total() < cases:
        case = Case.drawn(rng)
        # A proved claim is made stronger until it fails, since a fault would show at the edge of the truth.
        for factor in (Q(1_000_001, 1_000_000), Q(2), Q(2), None):
            verdict = check_proof(str(case), timeout=60).verdict
            counts[str(verdict.status)] += 1
            if verdict.status == "unknown":
                unknown.append(case)
            elif not rechecks(verdict) or not (
                survives(case, rng, trials) if verdict else is_counterexample(case, verdict.witness)
            ):
                wrong.append(case)
            if verdict.status != "proved" or factor is None or counts.total() == cases:
                break
            case = case.tightened(factor)
    return counts, wrong, unknown


def report(counts, wrong, unknown):
    for title, found in (("Unknown", unknown), ("WRONG", wrong)):
        print(*(f"{title}:\n{case}\n\n" for case in found), sep="", end="")
    print(*(f"{counts[status]} {status}," for status in ("proved", "refuted", "unknown")), f"{len(wrong)} wrong")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--cases", type=int, default=500)
    parser.add_argument("--texts", type=int, default=700)
    parser.add_argument("--course", type=int, default=300)
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    counts, wrong, unknown = run(options.cases, options.seed)
    report(counts, wrong, unknown)
    kinds, misread = run_texts(options.texts, options.seed)
    print(*(f"WRONG:\n{text}\n\n" for text in misread), sep="", end="")
    for kind, results in kinds.items():
        print(f"{kind.replace('_', ' ')}:", ", ".join(f"{count} {result}" for result, count in sorted(results.items())))
    families, mistaken, unknown = run_course(options.course, options.seed)
    report(sum(families.values(), Counter()), mistaken, unknown)
    for name, results in families.items():
        print(f"{name}:", ", ".join(f"{count} {result}" for result, count in sorted(results.items())))
    sys.exit(bool(wrong or misread or mistaken))


if __name__ == "__main__":
    main()
