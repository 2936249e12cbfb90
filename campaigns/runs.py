"""Runs that start exactly on kinks, land on them, cancel or magnify errors, against a plain replay at 1,200 digits.

The oracle evaluates each formula's text with mpmath, and takes its gradient as a central difference. It shares no code
with symgd. Run `python -m campaigns.runs --count 40`.
"""

import argparse
import random
import re
from collections import Counter
from fractions import Fraction
from functools import partial

import mpmath

import symgd as sg
from campaigns.rechecking import rechecks

mp = mpmath.MPContext()
mp.dps = 1200
_H, _CLOSE = mp.mpf(10) ** -200, mp.mpf(10) ** -47
_NAMES = {
    name: getattr(mp, name) for name in ("exp", "log", "sqrt", "sin", "cos", "cosh", "sinh", "tanh", "erf", "erfc")
}
_NAMES |= {"N": mp.mpf, "relu": lambda u: max(u, 0), "sigmoid": lambda u: 1 / (1 + mp.exp(-u))}

SMOOTH = (
    "max(U,0) + log(1+exp(-abs(U)))",
    "relu(U) - relu(-U)",
    "max(U,0) + min(U,0)",
    "2*relu(U) - abs(U)",
    "max(U,2*U) + min(U,2*U)",
    "(relu(U) - relu(-U) - 1)^2",
    "exp(relu(U))*exp(min(U,0))",
    "relu(relu(U) - relu(-U)) - relu(-U)",
    "abs(U)^(3/2)",
    "(U^2 + (2*U)^4)^(3/2)",
    "sqrt(relu(U - 50))",
    "relu(U - 50)^(1/3)",
    "FILLED[1; (exp(U) - 1)/U]",
    "FILLED[1; sin(U)/U]",
)
"""Each has a gradient where U is 0."""
CONVEX = ("abs(U)", "relu(U)", "relu(U) - relu(-U)/10 + abs(U)", "max(U,3*U,-U)", "sqrt(U^2)", "2*relu(U) - min(U,0)")
CANCELLING = (
    "-log(1 - sigmoid(x)) + (x - C)^2",
    "-log(1 - tanh(x)) + (x - C)^2",
    "-log(erfc(x/9)) + (x - C)^2",
    "-log(cosh(x) - sinh(x)) + (x - C)^2",
    "(x + 10^C)^2 - 2*10^C*x",
    "(x - 10^20/C)^2 + 10^C",
    "-6*sin(x)/x",
    "-24*(1 - cos(x))/x^2",
    "-8*(sqrt(1 + x^2) - 1)/x^2",
    "2*log(exp(x) + exp(-x))",
)
LOSSES = (
    "log(1+exp(-Z))",
    "exp(-Z)",
    "-log((1+erf(Z/sqrt(2)))/2)",
    "-log(1-sigmoid(-Z))",
    "1-tanh(Z)",
    "(1-sigmoid(Z))^2",
)
FLAT = ("-U^4", "U^3", "-U^6 + V^2", "V^2 + U^5", "-U^2*V^2", "(V - U^2)*(V - 3*U^2)", "1 - cosh(U^2)")
_FILLED = re.compile(r"FILLED\[(.*?); (.*?)\] @ (.*?) @")


def written(template, **forms):
    """The text for symgd, and the same as a function of mpmath numbers."""
    text = re.sub(r"FILLED\[.*?\]", r"\g<0> @ U @", template)
    for name, form in forms.items():
        text = text.replace(name, f"({form})")
    source = _FILLED.sub(r"((\1) if abs(\3) < tiny else (\2))", text).replace("^", "**")
    code = compile(re.sub(r"\d+", r"N(\g<0>)", source), "formula", "eval")
    names = _NAMES | {"tiny": _H**4}
    return _FILLED.sub(r"Piecewise((\1, \3 = 0), (\2, True))", text), lambda **at: mp.mpf(eval(code, names | at))


def real(value):
    return mp.mpf(value.numerator) / value.denominator if isinstance(value, Fraction) else mp.mpf(value)


def slope(f, point, h=_H):
    return [(f(**point | {x: point[x] + h}) - f(**point | {x: point[x] - h})) / (2 * h) for x in point]


def near(found, expected, floor=0):
    return all(abs(real(a) - b) <= _CLOSE * max(abs(b), floor) for a, b in zip(found, expected, strict=True))


def _fraction(draw):
    return Fraction(draw.randint(-9, 9), draw.choice((1, 2, 3, 10)))


def _through(draw, start):
    """An affine form that is 0 at the start."""
    names = draw.sample(list(start), draw.randint(1, len(start)))
    return " + ".join(f"{draw.choice((1, -1, 2, -3))}*({name} - ({start[name]}))" for name in names)


def _engine(draw):
    return draw.choice(("tuned", "tuned", "mpmath"))


def cancelled_kinks(draw):
    start = {"x": _fraction(draw), "y": _fraction(draw)}
    text, f = written(f"{draw.choice(SMOOTH)} + x^2 + (y - 1)^2 + x/7", U=_through(draw, start))
    yield text, start
    run = sg.gradient_descent(text, start, "1/200", stop=None, max_steps=3, engine=_engine(draw))
    point = {name: real(value) for name, value in start.items()}
    for t in range(3):
        gradient = slope(f, point)
        yield near(run.gradients[t], gradient, 1), f"the gradient at step {t} is wrong"
        point = {name: point[name] - part / 200 for name, part in zip(point, gradient, strict=True)}
        yield near(run.points[t + 1], point.values(), 1), f"step {t + 1} lands in the wrong place"
    here = {name: real(value) for name, value in start.items()}
    gradient = slope(f, here)
    there = {name: here[name] - part / 200 for name, part in zip(here, gradient, strict=True)}
    descends = f(**there) <= f(**here) - sum(part**2 for part in gradient) / 400
    verdict = sg.gradient_descent(text, start, "1/200", stop=None, max_steps=1).audit()
    yield verdict.status != ("refuted" if descends else "proved"), "the audit is wrong"
    yield rechecks(verdict), "the audit does not recheck"


def rows_on_kinks(draw):
    data = {"s": [draw.randint(1, 4) * draw.choice((1, -1)) for _ in range(4)], "t": [0, 1, 1, draw.randint(0, 1)]}
    text, loss = written(f"{draw.choice(SMOOTH[:12])} - t*U", U="w*s + b")
    yield text, data
    model, origin = sg.FiniteSum(text, data, variables="w b"), {"w": mp.zero, "b": mp.zero}
    rows = [slope(partial(loss, s=s, t=t), origin) for s, t in zip(*data.values(), strict=True)]
    run = sg.gradient_descent(model, (0, 0), "1/50", stop=None, max_steps=1, engine=_engine(draw))
    yield near(run.points[-1], [-sum(parts) / 200 for parts in zip(*rows, strict=True)], 1), "the first step is wrong"
    noisy = sg.sgd(model, (0, 0), "1/50", steps=1, seed=draw.randrange(99), engine=_engine(draw))
    yield noisy.steps and near(noisy.point, [-g / 50 for g in rows[noisy.batches[0][0]]], 1), "SGD's step is wrong"


def real_kinks(draw):
    start = {"x": _fraction(draw), "y": _fraction(draw)}
    first, second = draw.choice(CONVEX), draw.choice(CONVEX).replace("U", "V")
    text, f = written(f"{first} + {second} + ({_fraction(draw)})*x/4", U=_through(draw, start), V=_through(draw, start))
    yield text, start
    run = sg.gradient_descent(text, start, "1/8", max_steps=0, variables="x y", engine=_engine(draw))
    x, y = map(real, start.values())
    for _ in range(40):
        dx, dy = (mp.mpf(draw.uniform(-1, 1)) for _ in start)
        below = f(x=x, y=y) + real(run.gradients[0][0]) * dx + real(run.gradients[0][1]) * dy
        yield f(x=x + dx, y=y + dy) >= below - _CLOSE, "the slope is no subgradient"


def exact_landings(draw):
    place, step, count = _fraction(draw), Fraction(1, draw.choice((3, 7, 10, 100))), draw.randint(2, 30)
    text, on, ending = draw.choice(
        (
            (f"abs(x - ({place}))", None, ("gradient", count)),
            ("x", f"x >= {place}", ("left_domain", count)),
            ("x", f"x > {place}", ("left_domain", count - 1)),
        )
    )
    yield text, (on, place + count * step, step)
    run = sg.gradient_descent(text, place + count * step, step, max_steps=99, on=on, engine=_engine(draw))
    yield (run.stopped_by, run.steps) == ending, f"it ends by {run.stopped_by} after {run.steps} steps"


def late_landings(draw):
    """One coordinate lands on a kink or an edge long after the other has been rounded."""
    place, step, count = _fraction(draw), Fraction(1, draw.choice((3, 7, 10))), draw.randint(60, 150)
    other = draw.choice(("y^2", "cosh(y)", "y^2 + y^4/9", "sqrt(1 + y^2)"))
    first, on, ending = draw.choice(
        (
            (f"abs(x - ({place}))", None, ("max_steps", 160)),
            (f"relu(x - ({place}))", None, ("max_steps", 160)),
            ("x", f"x >= {place}", ("left_domain", count)),
            ("x", f"x > {place}", ("left_domain", count - 1)),
        )
    )
    text, start = f"{first} + {other}", (place + count * step, 1)
    yield text, (on, start, step)
    run = sg.gradient_descent(text, start, step, stop=None, max_steps=160, on=on, engine=_engine(draw))
    yield (run.stopped_by, run.steps) == ending, f"it ends by {run.stopped_by} after {run.steps} steps"
    yield near(run.point[:1], [real(place + step * (run.steps < count))]), "it misses the kink or the edge"


def magnified(draw):
    """Chaos, and starts from which exact descent reaches a saddle that the least error would escape."""
    k, steps = draw.choice((3, 5, 7)), draw.randint(100, 300)
    template, start, step = draw.choice(
        (
            ("x^4 - x^2 + y^2/4", (Fraction(draw.randint(1, 7), 10), 1), Fraction(draw.randint(80, 95), 100)),
            (f"sin(x) + x^2/{10 * k} + y^2/40", (_fraction(draw), 1), Fraction(draw.randint(4, 6))),
            (f"(x + {k}*y)^2/200 + cos({k}*x - y)", (Fraction(1, k), 1), Fraction(1, 2 * k)),
        )
    )
    text, f = written(template)
    yield text, (start, step, steps)
    run = sg.gradient_descent(text, start, step, stop=None, max_steps=steps, engine=_engine(draw))
    point = dict(zip("xy", map(real, start), strict=True))
    for _ in range(steps):
        point = {x: point[x] - real(step) * part for x, part in zip(point, slope(f, point, _H**3), strict=True)}
    yield near(run.point, point.values(), max(map(abs, point.values()))), "the last point has wrong digits"


def cancellation(draw):
    text, f = written(draw.choice(CANCELLING), C=draw.randint(61, 300))
    start, stop = Fraction(draw.randint(1, 10), 10), draw.choice(("gradient", "gradient", "value", "step"))
    yield text, (start, stop)
    run = sg.gradient_descent(text, start, "2/5", stop=stop, tol="1e-45", max_steps=150, engine=_engine(draw))
    x, tol, ending = real(start), mp.mpf(10) ** -45, ("max_steps", 150)
    for t in range(151):
        (gradient,) = slope(f, {"x": x})
        if stop == "gradient" and abs(gradient) < tol:
            ending = stop, t
        if t == 150 or ending[0] == stop:
            break
        before, x = x, x - 2 * gradient / 5
        if stop != "gradient" and abs(x - before if stop == "step" else f(x=x) - f(x=before)) < tol:
            ending = stop, t + 1
            break
    yield (run.stopped_by, run.steps) == ending, f"it ends by {run.stopped_by} after {run.steps} steps, not {ending}"
    yield near(run.point, [x]), "the last point has wrong digits"
    yield near([run.value], [f(x=real(run.point[0]))], 1), "the value has wrong digits"
    yield abs(real(run.gradient_norm) / abs(slope(f, {"x": x})[0]) - 1) < 1e-3, "the table's ‖∇f‖ is wrong"


def separable(draw):
    xs = [draw.randint(1, 5) * side for side in (-1, -1, 1, 1)]
    text, on = draw.choice(LOSSES).replace("Z", "(y*w*x)"), draw.choice((None, "w >= 0", "w > -1"))
    yield text, (xs, on)
    model = sg.FiniteSum(text, {"x": xs, "y": [-1, -1, 1, 1]}, on=on)
    run = sg.gradient_descent(model, 0, "backtracking", max_steps=250, stop=draw.choice(("gradient", "value")))
    yield run.stopped_by == "max_steps" and run.warnings, f"it ends by {run.stopped_by}"


def flat_points(draw):
    start = {"x": _fraction(draw), "y": _fraction(draw)}
    u, v = (f"(x - ({start['x']})) + {k}*(y - ({start['y']}))" for k in draw.sample(range(4), 2))
    is_minimum = draw.random() < 0.3
    text, _ = written(draw.choice(("U^4 + V^2", "U^2*V^2", "U^6")) if is_minimum else draw.choice(FLAT), U=u, V=v)
    yield text, start
    run = sg.gradient_descent(text, start, "1/10", variables="x y")
    yield run.steps == 0, "it moves off a stationary point"
    yield any("saddle" in warning for warning in run.warnings) != is_minimum, f"its warnings are {run.warnings}"


FAMILIES = (
    cancelled_kinks,
    rows_on_kinks,
    real_kinks,
    exact_landings,
    late_landings,
    magnified,
    cancellation,
    separable,
    flat_points,
)
"""Each yields what it asks, and then a truth with a complaint for each check."""


def run(count, seed=0, families=FAMILIES):
    """The tally of each family, and a line for each case that is wrong or refused."""
    tallies, found = {}, []
    for family in families:
        tally = tallies[family.__name__] = Counter()
        for index in range(count):
            checks = family(random.Random(f"{seed} {family.__name__} {index}"))
            asked = next(checks)
            try:
                outcome, complaint = next((("wrong", why) for truth, why in checks if not truth), ("right", ""))
            except sg.SymgdError as error:
                outcome, complaint = "refused", error
            tally[outcome] += 1
            found += [f"{outcome.upper()} {family.__name__} {index}: {asked}: {complaint}"] * (outcome != "right")
    return tallies, found


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--count", type=int, default=40, help="cases in each family")
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    tallies, found = run(options.count, options.seed)
    print(*found, sep="\n")
    for name, tally in tallies.items():
        print(f"{name}: {tally['right']} right, {tally['wrong']} wrong, {tally['refused']} refused")
    raise SystemExit(bool(found))


if __name__ == "__main__":
    main()
