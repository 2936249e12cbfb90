"""Critical points whose truth is known by construction: `python -m campaigns.critical [--count N] [--seed S]`.

At each of several values of the parameter, every listed point must be a true one, with its digits and its kind, and a
complete list must hold them all. A model's minimiser on an interval is checked in the same way.
"""

import argparse
import contextlib
import random
import sys
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass

import sympy
from sympy import Rational

import symgd as sg
from campaigns.rechecking import rechecked

a, x = sympy.symbols("a x")
VALUES = [Rational(k, 2) for k in range(-8, 9)]
RANGES = {
    None: VALUES,
    "a > 0": [v for v in VALUES if v > 0],
    "a >= 0": [v for v in VALUES if v >= 0],
    "a < -1": [v for v in VALUES if v < -1],
    "-1 <= a <= 2": [v for v in VALUES if -1 <= v <= 2],
}
KINDS = {frozenset({1}): "minimum", frozenset({-1}): "maximum", frozenset({1, -1}): "saddle"}


@dataclass(frozen=True)
class Case:
    f: str
    truth: Callable
    """From a value of `a` to the kind of each point, which ends with any multipliers."""
    on: tuple = ()
    values: tuple = (None,)
    variables: str | None = None


def moving_centre(rng):
    """A bowl whose centre has a kink in the parameter, and may leave `on`."""
    k, side, allowed = rng.randint(-2, 2), rng.choice([1, -1]), rng.choice(list(RANGES))
    centre = rng.choice([a + k, abs(a), abs(a - k), sympy.Max(a, k), sympy.Min(a, k), abs(a) - a])
    low = rng.choice([None, None, rng.randint(-3, 1)])

    def truth(value):
        place = centre.subs(a, value)
        return {(place, 0): KINDS[frozenset({1, side})]} if low is None or place > low else {}

    on = (allowed, None if low is None else f"x > {low}")
    return Case(f"(x - ({centre}))^2 + ({side})*y^2", truth, on, tuple(RANGES[allowed]))


def rounded_kink(rng):
    """|x − r|, rounded except at one value of the parameter."""
    r, k, allowed = rng.randint(-3, 3), rng.randint(-1, 1), rng.choice(list(RANGES))
    width = rng.choice([f"(a - ({k}))^2", f"abs(a - ({k}))"])
    f = f"sqrt((x - ({r}))^2 + {width})"
    return Case(f, lambda value: {} if value == k else {(r,): "minimum"}, (allowed,), tuple(RANGES[allowed]))


def guarded(rng):
    """A polynomial from x = t on. Further left there is nothing, a slope, or a piece that `on` leaves out."""
    t, scale = rng.randint(-2, 1), rng.choice([1, -1])
    slope = scale * sympy.prod((x - r) ** rng.randint(1, 2) for r in rng.sample(range(-2, 3), 2))
    main, kind = f"({sympy.integrate(sympy.expand(slope), x)}, x >= {t})", rng.randrange(3)
    pieces = [main, *[f"(5 - x, x < {t - 1})"] * (kind == 1)]
    rng.shuffle(pieces)
    if kind == 2:
        pieces = ["(log(a + sqrt(x - 4)), x > 4)", main]

    def truth(value):
        steps = {r: [step for step in (1, -1) if step > 0 or r > t] for r in sympy.roots(slope) if r >= t}
        rises = {r: {int(sympy.sign(slope.subs(x, r + Rational(s, 9)))) * s for s in steps[r]} for r in steps}
        return {(r,): KINDS[frozenset(signs)] for r, signs in rises.items()}

    f = f"Piecewise({', '.join(pieces)})"
    return Case(f, truth, ("x < 4", "a > 0"), (1,)) if kind == 2 else Case(f, truth)


def near_roots(rng):
    """A maximum and a minimum that no ordinary precision tells apart."""
    r, size = rng.randint(-3, 3), rng.choice([20, 200, 300])
    gap = rng.choice([Rational(1, 10**size), sympy.exp(-size), 1 - sympy.erf(size)])
    f = f"x^3/3 - ({2 * r - gap})*x^2/2 + ({r})*({r - gap})*x"
    return Case(f, lambda value: {(r - gap,): "maximum", (r,): "minimum"})


def tiny_coordinate(rng):
    """c·x²/2 + exp(x − k) is least at −W(exp(−k)/c), just left of 0."""
    c, k, on = rng.randint(1, 5), rng.choice([3, 60, 150, 250, 900, 5000]), rng.choice([None, "x < 0", "x >= 0"])
    place, more = -sympy.LambertW(sympy.exp(-k) / c), rng.choice([0, 1])
    points = {} if on == "x >= 0" else {(place, 2 * place)[: 1 + more]: "minimum"}
    return Case(f"{c}*x^2/2 + exp(x - {k})" + " + (y - 2*x)^2" * more, lambda value: points, (on,))


def corner(rng):
    """A saddle of the whole plane, of which `on` keeps a half or a quarter."""
    r, s, scale = rng.randint(-2, 2), rng.randint(-2, 2), rng.choice([1, -1])
    sides = [rng.choice([1, -1]), rng.choice([1, -1, 0])]
    kind = KINDS[frozenset({scale * sides[0] * sides[1]} if sides[1] else {1, -1})]
    on = (f"({sides[0]})*(x - ({r})) >= 0", f"({sides[1]})*(y - ({s})) >= 0" if sides[1] else None)
    return Case(f"({scale})*(x - ({r}))*(y - ({s}))", lambda value: {(r, s): kind}, on)


def on_a_line(rng):
    """The point of a line that is nearest to the origin."""
    p, q, c = rng.randint(1, 3), rng.randint(-3, 3), rng.randint(-1, 2)
    t = Rational(c, p * p + q * q)
    return Case("x^2 + y^2", lambda value: {(p * t, q * t, 2 * t): "minimum"}, (f"{p}*x + ({q})*y = {c}",))


def margin(rng):
    return rng.choice([1, -1]) * Rational(1, 10 ** rng.choice([0, 3, 12, 30]))


def on_a_sphere(rng):
    """A diagonal quadratic form is critical on the axes, and its kind there is set by the order of the eigenvalues."""
    k, r = rng.randint(-2, 2), rng.randint(1, 3)
    weights = rng.sample([k, k + margin(rng), k + 2], 3)
    kinds = {min(weights): "minimum", max(weights): "maximum"}
    axes = [(*(s * r * (i == j) for j in range(3)), w) for i, w in enumerate(weights) for s in (1, -1)]
    f = " + ".join(f"({w})*{name}^2" for w, name in zip(weights, "xyz", strict=True))
    on = (f"x^2 + y^2 + z^2 = {r * r}",)
    return Case(f, lambda value: {p: kinds.get(p[-1], "saddle") for p in axes}, on, variables="x y z")


def on_a_parabola(rng):
    """Along y = c·x², the constraint's own bend decides the kind of k·y + b·x², by a narrow margin."""
    c, k, gap = rng.choice([1, -2, 3]), rng.choice([1, -1, 2]), margin(rng)
    kind = KINDS[frozenset({int(sympy.sign(gap))})]
    f, on = f"({k})*y + ({gap - k * c})*x^2", (f"y = ({c})*x^2",)
    return Case(f, lambda value: {(0, 0, k): kind}, on, variables="x y")


def cusp(rng):
    """x + y² is least at the tip of y² = (x − r)³ + e·(x − r). At e = 0 there is no multiplier, so no list is whole."""
    r, e = rng.randint(-2, 2), rng.choice([0, abs(margin(rng))])
    points = {(r, 0, -1 / e if e else sympy.zoo): "minimum"}
    return Case("x + y^2", lambda value: points, (f"y^2 = (x - ({r}))^3 + ({e})*(x - ({r}))",))


def kinks_apart(rng):
    """A kink in x that is flat, or nearly so, beside a bowl in y."""
    r, s, slope = rng.randint(-2, 2), rng.randint(-2, 2), rng.choice([0, margin(rng)])
    size = sympy.sqrt(max(-slope / 3, 0))
    points = {} if slope > 0 else {(r + side * size, s): "minimum" for side in (1, -1)}
    return Case(f"abs(x - ({r}))^3 + ({slope})*abs(x - ({r})) + (y - ({s}))^2", lambda value: points)


def kink_across(rng):
    """A bowl in u = x + y − r and x − y, with a slight kink at u = 0. Its lowest point is on the kink, or nearly."""
    r, bend, slope = rng.randint(-2, 2), margin(rng), rng.choice([0, margin(rng)])
    places = [u for u, side in ((-(bend + slope) / 2, 1), (-slope / Rational(2), -1)) if side * u > 0]
    u = f"(x + y - ({r}))"
    f = f"{u}^2 + ({bend})*max({u}, 0) + ({slope})*{u} + (x - y)^2"
    return Case(f, lambda value: {((place + r) / 2,) * 2: "minimum" for place in places})


def cone(rng):
    """A cone with a bowl, tilted so that its lowest point just leaves the tip, or just stays there."""
    gap = margin(rng) / 2
    points = {(3 * gap / 5, 4 * gap / 5): "minimum"} if gap > 0 else {}
    f = f"sqrt(x^2 + y^2) + (x^2 + y^2)/2 - ({1 + gap})*(3*x + 4*y)/5"
    return Case(f, lambda value: points, ("-1 <= x <= 1", "-1 <= y <= 2"))


def waves(rng):
    """cos u + cos v for u = x + y and v = x − y, on a box whose edge nearly meets a row of the points."""
    gap, half = rng.choice([0, margin(rng) / 4]), rng.randint(1, 2)
    grid = [
        (i, j) for i in range(-4, 5) for j in range(-4, 5) if abs(i - j) <= 1 and 0 <= i + j <= half - bool(gap < 0)
    ]
    points = {
        ((i + j) * sympy.pi / 2, (i - j) * sympy.pi / 2): KINDS[frozenset({(-1) ** (i % 2 + 1), (-1) ** (j % 2 + 1)})]
        for i, j in grid
    }
    return Case("cos(x + y) + cos(x - y)", lambda value: points, (f"-1 <= x <= {half}*pi/2 + ({gap})", "-2 <= y <= 2"))


FAMILIES = (moving_centre, rounded_kink, guarded, near_roots, tiny_coordinate, corner, on_a_line)
FAMILIES += (on_a_sphere, on_a_parabola, cusp, kinks_apart, kink_across, cone, waves)


def agrees(found, true, is_exact):
    if is_exact or true == 0:
        return sympy.expand(found - true) == 0
    return abs(found / sympy.N(true, 60) - 1) < Rational(1, 10**48)


def faults_of(case, found):
    for value in case.values:
        truth, seen = case.truth(value), set()
        for point in found:
            place = [c if value is None else c.subs(a, value) for c in (point.point | point.multipliers).values()]
            same = [t for t in truth if all(agrees(c, d, point.is_exact) for c, d in zip(place, t, strict=True))]
            seen.update(same)
            if not same:
                yield f"{point} is not a critical point" + f" for a = {value}" * (value is not None)
            elif point.kind not in ("unknown", truth[same[0]]):
                yield f"{point} is a {truth[same[0]]}"
        if found.complete and seen != truth.keys():
            yield "the list is not complete" + f" for a = {value}" * (value is not None)


def ask(family, rng):
    """The question, what is wrong with the answer, and whether the answer is complete."""
    case = family(rng)
    on = ", ".join(filter(None, case.on)) or None
    question = f"{case.f} on {on}"
    try:
        parameters = None if case.values == (None,) else "a"
        found = sg.critical_points(case.f, variables=case.variables, parameters=parameters, on=on, timeout=60)
    except Exception as error:
        return question, repr(error), False
    with contextlib.suppress(sg.Undecided):  # Nothing was proved.
        if rechecked(found.certificate()) != "proved":
            return question, "its certificate does not recheck", found.complete
    return question, next(faults_of(case, found), None), found.complete


def ask_a_model(rng):
    """c·w² + b·w on an interval is least at an end, or at its vertex."""
    c, b, low = rng.randint(-1, 1), rng.choice([-3, -1, 1, 3]), rng.randint(-3, 1)
    ends = [low, low + rng.randint(1, 3)]
    options = {*ends, *([min(max(Rational(-b, 2), ends[0]), ends[1])] if c > 0 else [])}
    best = [w for w in options if c * w * w + b * w == min(c * v * v + b * v for v in options)]
    loss, on = f"x*(({c})*w^2 + ({b})*w)", f"{ends[0]} <= w <= {ends[1]}"
    try:
        found = list(sg.FiniteSum(loss, {"x": [1, 2]}, on=on).solve())
    except sg.NoUniqueMinimiser as error:
        return f"{loss} on {on}", None if len(best) > 1 and "not unique" in str(error) else str(error), True
    except sg.SymgdError:
        return f"{loss} on {on}", None, False
    return f"{loss} on {on}", None if found == best else f"the minimiser is {best}, not {found}", True


def run(count, seed):
    """For each family, the counts of answers that are wrong and complete; and the wrong ones."""
    counts, faults = {}, []
    for family in (*FAMILIES, ask_a_model):
        name = "minimiser" if family is ask_a_model else family.__name__
        counts[name], rng = Counter(), random.Random(f"{seed} {name}")
        for _ in range(count):
            question, fault, complete = ask_a_model(rng) if family is ask_a_model else ask(family, rng)
            counts[name].update(wrong=int(fault is not None), complete=int(complete and fault is None))
            faults += [] if fault is None else [f"{question}: {fault}"]
    return counts, faults


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--count", type=int, default=100, help="questions in each family")
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    counts, faults = run(options.count, options.seed)
    print(*(f"WRONG {fault}\n" for fault in faults), sep="", end="")
    print("| family | questions | right and complete | wrong |\n|---|---|---|---|")
    for name, found in counts.items():
        print(f"| {name} | {options.count} | {found['complete']} | {found['wrong']} |")
    sys.exit(bool(faults))


if __name__ == "__main__":
    main()
