"""Taylor polynomials and the bounds on their remainders."""

import math
from fractions import Fraction

import sympy

import symgd as sg
from campaigns.soundness import oracles, questions
from campaigns.soundness.notation import read, typed
from campaigns.soundness.oracles import compare, first_positive, floats, moved, rough_sign, sign, summits
from campaigns.soundness.questions import exact
from symgd.strategies.expansions import expansion
from symgd.strategies.trees import Tree, call


class Expansion:
    """symgd's polynomial, once differences along a line have confirmed it."""

    def __init__(self, choices, ledger, f, box, at, order):
        self.ledger, self.box, self.arguments = ledger, box, (typed(choices, f), list(at), order)
        self.taylor = ledger.call(sg.taylor, *self.arguments, variables=" ".join(box))
        self.prefix = f"sg.taylor({self.arguments[0]!r}, {list(map(str, at))}, {order}, variables={' '.join(box)!r})"
        remainder = f - read(self.taylor.polynomial)
        self.size = call("abs", remainder)
        centre, direction = dict(zip(box, at, strict=True)), {name: choices.weight() for name in box}

        def quotient(evaluate):
            h = Fraction(1, 10 ** (evaluate.mp.dps // (2 * order + 2)))
            return evaluate(remainder, moved(centre, direction, h)) / evaluate.real(h) ** order

        ledger.count("compared")
        ledger.require(not rough_sign(quotient), "the remainder is not of higher order")

    def exceeds(self, bound):
        gap = self.size - bound
        return first_positive(lambda at, p: at(gap, p), summits(lambda p: floats(gap, p), self.box))

    def enclosure(self, method):
        bound = self.ledger.ask(getattr(self.taylor, method), on=self.box, prefix=self.prefix)
        self.ledger.require(compare(bound.lower, bound.upper) <= 0, f"{bound} is empty")
        if bound.upper.is_finite:
            found = self.exceeds(read(bound.upper))
            self.ledger.require(found is None, f"{bound}, but the remainder is larger at {found}")
        return bound

    def error(self):
        bound = self.enclosure("error")
        # The remainder is analytic on a small box, so a dense search comes close to its largest value.
        if compare(bound.lower, sympy.Rational(1, 10**9)) > 0:
            reached = bound.lower.is_finite and self.exceeds(read(bound.lower) * Fraction(9, 10))
            self.ledger.require(reached, f"{bound}, but no point comes near that")
        return bound

    def verdict(self, bound, truth=None):
        verdict = self.ledger.ask(sg.check_taylor_bound, *self.arguments, str(bound), **questions.scope(self.box))
        self.ledger.expect(verdict, truth)
        if verdict.status == "proved":
            found = self.exceeds(bound)
            self.ledger.require(found is None, f"it fails at {found}")
        elif verdict.status == "refuted":
            point = exact(verdict.witness.points[0])
            fails = oracles.is_inside(self.box, point) and sign(lambda at: at(self.size - bound, point)) > 0
            self.ledger.require(fails, f"it holds at {verdict.witness.points}")


def known_expansions(choices, ledger):
    case = expansion(choices, choices.pick((1, 1, 2)), choices.integer(0, 4))
    found = Expansion(choices, ledger, read(case.expression), case.on, case.at, case.order)
    gap, point = (
        read(found.taylor.polynomial) - read(case.polynomial),
        exact(dict(zip(case.on, case.point, strict=True))),
    )
    ledger.require(not rough_sign(lambda at: at(gap, point)), f"the polynomial is {case.polynomial}")
    found.verdict(read(case.bound), True)
    found.verdict(read(case.bound) * Fraction(choices.pick(("1/2", "1/10", "9/10"))))
    error, estimate = found.error(), found.enclosure("lagrange_bound")
    ledger.require(compare(error.lower, estimate.upper) <= 0, f"{estimate}, but {error}")


def random_expansions(choices, ledger):
    variables = questions.names(choices)
    f, box = questions.formula(choices, variables, 2, smooth=True), questions.box(choices, variables, bounded=True)
    at = [low + (high - low) * choices.integer(0, 2) / 2 for low, high in box.values()]
    found = Expansion(choices, ledger, f, box, at, choices.integer(0, 3))
    error = found.error()
    if choices.one_in(2):
        found.enclosure("lagrange_bound")
    elif error.upper.is_finite and oracles.number(error.lower) > 0:
        above, grid = choices.one_in(2), 10**40
        level = Fraction(math.floor(Fraction(str(oracles.number(error.upper if above else error.lower))) * grid), grid)
        found.verdict(Tree(level + choices.margin() * (1 if above else -1)), above)
