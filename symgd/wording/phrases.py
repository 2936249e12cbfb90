"""Terms, numbers, points and domains as they stand in a sentence."""

from __future__ import annotations

from collections.abc import Iterable, Mapping

from symgd.algebra.joints import essential
from symgd.algebra.limits import T
from symgd.core import constants, printing
from symgd.core.domain import Domain
from symgd.core.function import Function
from symgd.core.rewriting import substitute
from symgd.core.terms import ZERO, Term, natural, var
from symgd.wording.text import Math, Text, joined, say


def brief(term: Term, width: int | None = 90) -> Text:
    """The term, cut short if it is wider than `width`. None is for a certificate, which states its claim in full."""
    shown = repr(term) if width is None else printing.brief(term, width)
    return say("${}$", shown) if shown.endswith(("…", "expression)")) else say("{}", term)


def shown(constant: Term) -> Text:
    """A constant: exact when that is short, with its decimal value when that helps."""
    return Text(Math((constants.shown(constant),)))


def place(point: Mapping[str, Term]) -> Text:
    """`x = 1, y = 2`, with `t` for a path's parameter."""
    values = ((name, substitute(point[name], {T.value: var("t")})) for name in sorted(point, key=natural))
    return joined(", ", (say("${} = {}$", var(name), value) for name, value in values))


def vector(direction: Mapping[str, Term], names: Iterable[str]) -> Text:
    return say("$({})$", joined(", ", (direction.get(name, ZERO) for name in names)))


def region(domain: Domain) -> Text:
    """ " on x > 0", or nothing."""
    return say(" on {}", domain) if domain.conditions else Text()


def claimed_on(domain: Domain) -> Text:
    """`region`, without the conditions that plainly hold."""
    return region(essential(domain))


def subject(f: Function, width: int | None = 90) -> Text:
    """What a claim calls the function."""
    return brief(f.term, width)


def in_variables(f: Function) -> Text:
    """ " in x, y" for a function that also has parameters, and otherwise nothing."""
    return say(" in {}", joined(", ", map(var, f.variables)) or "no variable") if f.parameters else Text()
