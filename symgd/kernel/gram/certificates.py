"""Certificates: the goal as a sum of facts and squares with multipliers that are not negative."""

from __future__ import annotations

import contextlib
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from symgd.kernel.gram import forms
from symgd.kernel.gram.facts import Fact
from symgd.kernel.gram.forms import Form, Vector
from symgd.kernel.gram.problems import Problem, Rejected
from symgd.kernel.gram.ratios import ONE, Ratio
from symgd.kernel.gram.regions import Constraint, Region, implies
from symgd.kernel.gram.substitution import Substitution
from symgd.wording.gram.notation import Names, ratio_text, sign_text, weighted


@dataclass(frozen=True)
class Certificate:
    """goal = Σ multiplier·fact + Σ weight·square + a function of the parameters, as an identity."""

    facts: tuple[tuple[Ratio, Fact], ...] = ()
    squares: tuple[tuple[Ratio, Vector | Form], ...] = ()
    """Each is a squared norm, or the square of a polynomial in the scalars."""
    where: tuple[tuple[str, Ratio], ...] = ()
    """Parameters to replace first, one after another. The certificate then speaks only of those values."""


class Checked:
    """A certificate whose identity holds. It proves the goal at the parameter values in `valid`."""

    def __init__(self, problem: Problem, certificate: Certificate) -> None:
        self.certificate = certificate
        try:
            for name, replacement in certificate.where:
                problem = problem.where({name: replacement})
        except ArithmeticError:
            raise Rejected("the goal is undefined there") from None
        self.statements = [(m, fact.state(problem)) for m, fact in certificate.facts]
        parts = [(m, s.form) for m, s in self.statements]
        parts += [(w, forms.square(s) if isinstance(s, Vector) else s * s) for w, s in certificate.squares]
        rest = (problem.goal.form - Form.total(parts)).ratio
        if rest is None:
            raise Rejected("the parts do not add up to the goal")
        self.rest = rest
        self.strict = problem.goal.strict

        self.signs = [Constraint(m, ">=") for m, _ in parts] + [Constraint(rest, ">=")]
        self.signs += [sign for _, s in self.statements for sign in s.provided]
        if problem.goal.strict:
            self.signs.append(Constraint(sum((m for m, s in self.statements if s.strict), rest), ">"))
        # An identity of rational functions holds at the values where everything in it is defined.
        self.used = used = [*_arguments(fact for _, fact in certificate.facts), *(s for _, s in certificate.squares)]
        if not forms.roots(*used) <= forms.roots(problem.goal.form, *(k.inequality.form for k in problem.given)):
            raise Rejected("a square root may be undefined")
        inside = forms.walk(*used, *(form for _, form in parts), closed=True)
        poles = dict.fromkeys(c.denominator for c in inside if isinstance(c, Ratio) and c.bottom is not None)
        equations = [Constraint(Ratio.symbol(name) - replacement, "==") for name, replacement in certificate.where]
        self.valid: Region = tuple(dict.fromkeys((*equations, *self.signs, *(Constraint(p, "!=") for p in poles))))

    @property
    def cost(self) -> int:
        """The number of facts used. Dropping squares, however many, counts as one."""
        dropped = bool(self.certificate.squares) or any(f.rule == "size" for _, f in self.certificate.facts)
        pairs = zip(self.certificate.facts, self.statements, strict=True)
        # Putting 0 for a vector is one use, however many inner products it clears.
        uses = {f.args[0] if f.rule == "vanishing" else f: s.cost for (_, f), (_, s) in pairs if f.rule != "size"}
        return dropped + sum(uses.values())

    def condition(self, region: Region) -> str:
        """Where it applies, for a proof by cases."""
        shown = [f"{name} = {ratio_text(replacement)}" for name, replacement in self.certificate.where]
        poles = (Constraint(p, "!=") for sign in self.valid for p, exponent in sign.ratio.factors()[1] if exponent < 0)
        for sign in (*poles, *self.valid):
            if sign.relation != "==" and not implies(region, sign):
                shown.append(sign_text(sign))
            region += (sign,)
        return " and ".join(shown) or "the assumptions hold"

    def words(self, names: Names) -> list[str]:
        for name, replacement in self.certificate.where:
            with contextlib.suppress(ArithmeticError):
                change = Substitution({name: replacement})
                named = {change(v): shown for v, shown in names.vectors.items() if not change(v).single}
                names = Names(named, names.taken)
        lines = [s.words(names) + (f"   times {ratio_text(m)}" if m != ONE else "") for m, s in self.statements]
        for weight, root in self.certificate.squares:
            shown = f"||{names.vector(root)}||^2" if isinstance(root, Vector) else f"({names.form(root)})^2"
            lines.append(f"{weighted(weight, shown)} >= 0")
        if self.rest:
            lines.append(f"{ratio_text(self.rest)} {'>' if self.strict else '>='} 0")
        if not lines:
            return ["Both sides are the same once expanded."]
        return ["It is the sum of:" if len(lines) > 1 else "It is:", *(f"  {line}" for line in lines)]


def _arguments(parts: Any) -> Iterator[Any]:
    for part in parts:
        yield from _arguments(part.args) if isinstance(part, Fact) else (part,)
