"""One line for each inequality that a certificate adds up."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any, NamedTuple

from symgd.kernel.gram.certificates import Fact, Problem
from symgd.kernel.gram.forms import Vector, gradient
from symgd.kernel.gram.ratios import ZERO
from symgd.kernel.gram.statements import Curvature, Inequality
from symgd.wording.gram.notation import Names, single
from symgd.wording.gram.sentences import inequality
from symgd.wording.text import Text, joined, say

_TAYLOR = "Taylor's theorem"


class Shown(NamedTuple):
    """Among labels, the key for how a given inequality is written."""

    part: Inequality


class FactWriter:
    def __init__(self, problem: Problem, names: Names, labels: Mapping[Any, str]) -> None:
        """`labels` are for the problem's own bounds and given inequalities."""
        self.problem, self.names, self.labels = problem, names, labels

    def line(self, fact: Fact) -> Text:
        args: tuple[Any, ...] = fact.args
        if fact.rule == "product":
            return say("({}) times ({})", *map(self.line, args))
        if fact.rule == "size":
            return say("${} >= 0$", self.names.atom(args[0]))
        return say("{}   [{}]", self._formula(fact), self._reason(fact.rule, args))

    def _reason(self, rule: str, args: tuple[Any, ...]) -> str:
        bounds = " and ".join(dict.fromkeys(self._cited(c) for c in reversed(args) if isinstance(c, Curvature)))
        if rule in ("given", "vanishing"):
            return self.labels[args[0]]
        special = {"chord": f"{bounds}, on a chord", "gap": f"{bounds} and minimality", "quadratic": "f is a quadratic"}
        special |= {"lipschitz": "Lipschitz gradient", "minimum": "minimality", "valley": "minimality"}
        special |= {
            "taylor": _TAYLOR,
            "segment": _TAYLOR,
            "cauchy": "Cauchy-Schwarz",
            "triangle": "triangle inequality",
        }
        return special.get(rule, bounds)

    def _cited(self, c: Curvature) -> str:
        return self.labels.get(c) or ("smoothness" if c.side > 0 else "strong convexity" if c.bound else "convexity")

    def _formula(self, fact: Fact) -> Text:
        """As a book writes it, or else as a form that is not negative."""
        n, use = self.names, list[Any]((fact.rule, *fact.args))
        match use:
            case "tangent", c, x, y:
                return say("${} {} {}$", n.value(y, c.of), _relation(c.side), self._parabola(x, y, c))
            case "interpolation", low, high, x, y:
                change = gradient(y, low.of) - gradient(x, low.of) - (y - x).scaled(low.bound)
                sag = say("$({} - ({}))$", n.value(y, low.of), self._parabola(x, y, low))
                return say("${} >= {}/2$", n.weighted(high.bound - low.bound, sag), _length(n.vector(change)))
            case "lipschitz", c, x, y, squared:
                step = n.weighted(c.bound**2 if squared else c.bound, _length(self._difference(x, y), squared))
                return say("${} <= {}$", _length(n.vector(gradient(x, c.of) - gradient(y, c.of)), squared), step)
            case "minimum", best, x:
                return say("$f({}) >= f({})$", n.vector(x), n.atom(best))
            case "gap", high, best, x:
                above = n.weighted(high.bound * 2, say("$(f({}) - f({}))$", n.vector(x), n.atom(best)))
                return say("$||grad f({})||^2 <= {}$", n.vector(x), above)
            case "taylor", z, side:
                x, y = z.args
                bend = self._bend(n.hessian(Vector.of(z)), self._difference(y, x))
                return say(
                    "$f({}) {} {} + {}/2$",
                    n.vector(y),
                    _relation(-side),
                    self._parabola(x, y, Curvature(1, ZERO)),
                    bend,
                )
            case "hessian", c, x, v:
                bound = n.weighted(c.bound, _length(n.vector(v)))
                return say("${} {} {}$", self._bend(n.hessian(x, c.of), n.vector(v)), _relation(c.side), bound)
            case "cauchy", u, v, squared:
                a, b, raised = n.vector(u), n.vector(v), "^2" if squared else ""
                return say("$<{}, {}>{} <= {}*{}$", a, b, raised, _length(a, squared), _length(b, squared))
            case "triangle", *sides:
                whole, *parts = (_length(n.vector(v), False) for v in (Vector.total((1, v) for v in sides), *sides))
                return say("${} <= {}$", whole, joined(" + ", parts))
            case "given", known if Shown(known) in self.labels:
                return say("{}", self.labels[Shown(known)])
        stated = fact.state(self.problem)
        return inequality(Inequality(stated.form, stated.strict), n)

    def _parabola(self, x: Vector, y: Vector, bound: Curvature) -> Text:
        n, step, c, fn = self.names, self._difference(y, x), bound.bound, bound.of
        slope = say("$ + <{}, {}>$", n.gradient(x, fn), step) if gradient(x, fn) else ""
        falls = bool(c) and all(k < 0 for _, k in c.terms())
        bend = say("$ {} {}$", "-" if falls else "+", n.weighted((-c if falls else c) / 2, _length(step))) if c else ""
        return say("${}{}{}$", n.value(x, fn), slope, bend)

    def _bend(self, hessian: str, direction: str) -> Text:
        return say("$<{}, {}*({})>$", direction, hessian, direction)

    def _difference(self, y: Vector, x: Vector) -> Text:
        n = self.names
        return say("${} - {}$" if x in n.vectors or single(x) else "${} - ({})$", n.vector(y), n.vector(x))


def _length(vector: str, squared: bool = True) -> Text:
    return say("$||{}||^2$" if squared else "$||{}||$", vector)


def _relation(side: int) -> str:
    return "<=" if side > 0 else ">="
