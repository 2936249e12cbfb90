"""Convexity, the three constants and the descent lemma.

One oracle serves the first four: on a convex set, every chord's 4·(f(a) + f(b) − 2f(m))/‖a − b‖² lies in [μ, β].
"""

from contextlib import suppress
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property

import numpy as np
import sympy
from sympy import Rational

import symgd as sg
from campaigns.soundness import oracles, questions
from campaigns.soundness.notation import read, substituted, symbolic, typed
from campaigns.soundness.oracles import Undefined, as_tree, compare, first_positive, floats, moved, sign, summits
from campaigns.soundness.questions import LINE, exact, scope
from symgd.strategies.functions import composed, quadratic, separable, step_size
from symgd.strategies.trees import Tree, call


@dataclass
class Subject:
    f: Tree
    box: dict
    text: object
    total: bool = True

    def ask(self, ledger, function, *args):
        return ledger.ask(function, self.text, *args, **scope(self.box), may_refuse=questions.refusals(self.total))

    def bend(self, at, a, b):
        middle = {name: (as_tree(a[name]) + as_tree(b[name])) / 2 for name in a}
        if not (length2 := sum(at(as_tree(a[name]) - as_tree(b[name])) ** 2 for name in a)):
            raise Undefined
        return 4 * (at(self.f, a) + at(self.f, b) - 2 * at(self.f, middle)) / length2

    @cached_property
    def chords(self):
        """Those that bend the most, by side."""

        def score(side, a, b):
            ends, middle = floats(self.f, a) + floats(self.f, b), floats(self.f, {n: (a[n] + b[n]) / 2 for n in a})
            return (side * (ends - 2 * middle) - 1e-13 * (1 + abs(middle))) / sum((a[n] - b[n]) ** 2 for n in a)

        return {side: summits(lambda a, b, side=side: score(side, a, b), self.box, 2) for side in (1, -1)}

    def require_within(self, ledger, side, level):
        """No chord bends past `level`: above it for side 1, and below it for side −1."""
        if not level.is_infinite:
            found = first_positive(lambda at, a, b: side * (self.bend(at, a, b) - at(read(level))), self.chords[side])
            ledger.require(found is None, f"the chord {found} bends past {level}")

    def shows(self, witness, side, level):
        points = list(map(exact, witness.points))
        if not all(oracles.is_inside(self.box, p) and oracles.is_defined(self.f, p) for p in points):
            return False
        if len(points) == 2:
            return sign(lambda at: side * (self.bend(at, *points) - at(read(level)))) > 0
        direction = exact(witness.direction)
        for start in (-1, 0, -2):

            def bend(at, start=start):
                return self.bend(at, *(moved(points[0], direction, k * at.h) for k in (start, start + 2)))

            with suppress(Undefined):
                if sign(lambda at: side * (bend(at) - at(read(level)))) > 0:
                    return True
                if side > 0 and start == -1 and sign(lambda at: bend(at) * at.real(at.h)):
                    return True  # The slope jumps.
        return False

    def verdict(self, ledger, beta=None, truth=None):
        """Convexity, or with `beta` smoothness."""
        side, level = (-1, sympy.S.Zero) if beta is None else (1, beta)
        verdict = self.ask(ledger, sg.check_convex) if beta is None else self.ask(ledger, sg.check_smooth, beta)
        ledger.expect(verdict, truth)
        if verdict.status == "proved":
            self.require_within(ledger, side, level)
        elif verdict.status == "refuted":
            ledger.require(self.shows(verdict.witness, side, level), f"{verdict.witness} shows nothing")
        return None if verdict.status == "unknown" else bool(verdict)

    def bound(self, ledger, function, truth=None):
        bound = self.ask(ledger, function)
        if truth is not None:
            ledger.require(compare(bound.lower, truth) <= 0 <= compare(bound.upper, truth), f"{bound}, not {truth}")
        ledger.require(compare(bound.lower, bound.upper) <= 0, f"{bound} is empty")
        ledger.require(bound.exact is None or bound.lower == bound.exact == bound.upper, f"{bound} has other ends")
        if function is not sg.strong_convexity:
            self.require_within(ledger, 1, bound.upper)
        if function is not sg.smoothness:
            self.require_within(ledger, -1, bound.lower if function is sg.strong_convexity else -bound.upper)
        return bound

    def transformed(self, choices):
        """c·f(s·x + t) + an affine function, and the factor c·s² on its curvature."""
        c, s = (Fraction(choices.pick(options)) for options in ((1, 3, "1e-30", "1e12"), (1, -1, 2, "1/10", 1000)))
        shifts = {name: Fraction(choices.pick((0, 1, "-1/3", 1000))) for name in self.box}
        f = substituted(self.f, {name: Tree(name) * s + t for name, t in shifts.items()}) * c
        f = f + Tree(next(iter(shifts))) * (c * choices.integer(0, 2)) + choices.pick((0, 10**6))
        box = {
            n: tuple((end - Rational(t)) / Rational(s) for end in self.box[n])[:: 1 if s > 0 else -1]
            for n, t in shifts.items()
        }
        return Subject(f, box, typed(choices, f), self.total), Rational(c * s * s)


def _constructed(choices, case):
    f = read(case.expression)
    return Subject(
        f, {x.name: LINE for x in case.variables}, case.expression if choices.one_in(4) else typed(choices, f)
    )


def _with_constants(choices, smooth):
    size = choices.pick((1, 1, 2, 2, 3))
    if choices.one_in(5):
        return quadratic(choices, [choices.weight(), *(choices.rational(-2, 5) for _ in range(size - 1))])
    return separable(choices, size, convex=choices.pick((True, False, None)), smooth=smooth, strong=choices.one_in(4))


def known_constants(choices, ledger):
    case = _with_constants(choices, smooth=not choices.one_in(3))
    subject, factor = _constructed(choices, case), 1
    if choices.one_in(3):
        subject, factor = subject.transformed(choices)
    beta, mu = factor * case.beta, factor * case.mu
    subject.verdict(ledger, truth=case.convex)
    if beta.is_finite:
        subject.verdict(ledger, beta * (1 + Rational(choices.margin()) * choices.integer(0, 1)), True)
    subject.verdict(
        ledger, beta * (1 - Rational(choices.margin())) if beta.is_finite else 1000 * sympy.S(factor), False
    )
    constants = {
        sg.smoothness: beta,
        sg.strong_convexity: mu,
        sg.gradient_lipschitz: beta if compare(beta, -mu) > 0 else -mu,
    }
    subject.bound(ledger, *choices.pick(list(constants.items())))


def composed_convex(choices, ledger):
    """A convex function, and its nearest false neighbour: the same with a concave kink that may be tiny."""
    case = composed(choices, choices.pick((1, 2, 2, 3)))
    subject = _constructed(choices, case)
    subject.box = questions.box(choices, list(subject.box))
    subject.verdict(ledger, truth=True)
    subject.transformed(choices)[0].verdict(ledger, truth=True)
    # No kink of the construction lies on the plane x = p/997.
    low, high = subject.box["x"]
    place = (low if low.is_finite else high - 1 if high.is_finite else 0) + Rational(choices.integer(1, 90), 997)
    dented = subject.f - call("abs", Tree("x") - read(place)) * choices.margin()
    Subject(dented, subject.box, typed(choices, dented)).verdict(ledger, truth=False)


def seams(choices, ledger):
    """Two parabolas that meet along a line, in value and slope or all but so."""
    variables = questions.names(choices)
    u = Tree("x") + Tree(variables[-1]) * choices.integer(0, 2) - choices.rational(-3, 3)
    a, b = choices.weight(), choices.weight() * choices.integer(0, 1)
    jump, turn = (choices.margin() * choices.pick(options) for options in ((0, 0, 0, 1, -1), (0, 0, 1, -1)))
    f = call("Piecewise", u, u**2 * a + u * turn + jump, u**2 * b)
    subject = Subject(f, dict.fromkeys(variables, LINE), typed(choices, f))
    subject.verdict(ledger, truth=not jump and turn >= 0)
    slopes = [symbolic(u).diff(sympy.Symbol(name)) for name in variables]
    beta = 2 * Rational(max(a, b)) * sum(slope**2 for slope in slopes)
    subject.verdict(ledger, beta, not jump and not turn)
    subject.bound(ledger, sg.smoothness, sympy.oo if jump or turn else beta)


def random_curvature(choices, ledger):
    variables, total = questions.names(choices), not choices.one_in(3)
    f = questions.formula(choices, variables, choices.pick((2, 2, 3)), smooth=choices.one_in(2), total=total)
    subject = Subject(f, questions.box(choices, variables), typed(choices, f), total)
    image, factor = subject.transformed(choices)
    image.verdict(ledger, truth=subject.verdict(ledger))
    function = choices.pick((sg.smoothness, sg.smoothness, sg.strong_convexity, sg.gradient_lipschitz))
    bound = subject.bound(ledger, function)
    if choices.one_in(2):
        other = image.bound(ledger, function)
        overlap = compare(factor * bound.lower, other.upper) <= 0 <= compare(factor * bound.upper, other.lower)
        ledger.require(overlap, f"{other}, but before a change of scale by {factor} it was {bound}")
    elif function is sg.smoothness and bound.lower.is_finite and bound.upper.is_finite:
        margin, above = Rational(choices.margin()), choices.one_in(2)
        subject.verdict(ledger, bound.upper + margin if above else bound.lower - margin, above)
    else:
        subject.verdict(ledger, Rational(choices.weight()))


def descent_lemma(choices, ledger):
    case = _with_constants(choices, smooth=True)
    subject = _constructed(choices, case)
    _descent(ledger, subject, step_size(choices, case.beta, True), True)
    _descent(ledger, subject, step_size(choices, case.beta, False), False if hasattr(case, "spectrum") else None)
    variables = questions.names(choices)
    f = questions.formula(choices, variables, 2, smooth=True)
    subject = Subject(f, questions.box(choices, variables), typed(choices, f))
    _descent(ledger, subject, Rational(choices.weight()) / choices.pick((1, 10, 100)), None)


def _descent(ledger, subject, step, truth):
    def excess(at, w):
        eta, slopes = at(read(step)), {name: at.slope(subject.f, w, name) for name in w}
        after = {name: at(as_tree(w[name])) - eta * slopes[name] for name in w}
        if 0 < max(abs(eta * slope) for slope in slopes.values()) < at.real(at.h) ** 2:
            # Far out on a Gaussian the step is lost to rounding, and f would seem not to fall.
            if at.mp.dps in oracles.FINEST:
                raise oracles.Unclear
            return 0
        return at(subject.f, after) - at(subject.f, w) + eta / 2 * sum(g**2 for g in slopes.values())

    def score(w):
        f, eta = subject.f, float(step)
        slopes = {n: (floats(f, w | {n: w[n] + 1e-6}) - floats(f, w | {n: w[n] - 1e-6})) / 2e-6 for n in w}
        drop = eta / 2 * sum(np.square(g) for g in slopes.values())
        return (floats(f, {n: w[n] - eta * slopes[n] for n in w}) - floats(f, w) + drop) / (drop + 1e-6)

    verdict = subject.ask(ledger, sg.check_descent_lemma, step)
    ledger.expect(verdict, truth)
    if verdict.status == "proved":
        found = first_positive(excess, summits(score, subject.box))
        ledger.require(found is None, f"it fails from {found}")
    elif verdict.status == "refuted":
        start = exact(verdict.witness.points[0])
        fails = oracles.is_inside(subject.box, start) and sign(lambda at: excess(at, start)) > 0
        ledger.require(fails, f"it holds from {verdict.witness.points}")
