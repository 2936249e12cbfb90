"""A vector or matrix of symbolic size as the formula for one entry."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache

from symgd.core.conditions import Condition
from symgd.core.definedness import needs, rational_sign
from symgd.core.domain import Domain
from symgd.core.kinds import Kind
from symgd.core.matrices.indexed import BINDERS, determinant, opened, transposed
from symgd.core.matrices.shapes import Shape
from symgd.core.matrices.sizes import is_whole_power, whole_power_needs
from symgd.core.terms import Term, compares, subterms


@dataclass(frozen=True)
class MatrixFormula:
    """`term` is the entry at `shape.indices`, wherever each condition holds for all values of its free indices."""

    term: Term
    shape: Shape
    conditions: tuple[Condition, ...] = ()
    is_indexed = True

    @property
    def names(self) -> frozenset[str]:
        """The arrays, scalars and dimensions that it depends on."""
        found = self.term.free.union(*(c.free for c in self.conditions), self.shape.dimensions)
        stems = (name.partition("@")[0].partition("#")[0] for name in found)
        return frozenset(name for name in stems if not name.isdigit())


def needed(term: Term, domain: Domain, *avoid: Term) -> list[Condition]:
    """What the operations in a term need. Each condition is defined wherever those before it hold."""
    found: list[Condition] = []

    @cache
    def visit(t: Term, guards: tuple[Condition, ...]) -> None:
        own = needs(t.op, t.args)
        if t.op in BINDERS:
            over, body = opened(t, *avoid, *(guard.term for guard in guards))
            visit(body, guards)
            if t.op == "inverse":
                own = (Condition(determinant(over[0], over[1], body), "!="),)
            elif t.op in ("λmax", "λmin"):
                own = (Condition(body - transposed(body, *over), "=="),)
        elif t.op == "if":
            taken = Condition(t.args[0], t.value)
            for argument, more in zip(t.args, ((), (taken,), (taken.negated(),)), strict=True):
                visit(argument, (*guards, *more))
        else:
            for argument in t.args:
                visit(argument, guards)
            own = whole_power_needs(t.args[0], t.args[1], domain) if is_whole_power(t, domain) else own
        found.extend(need.provided(*guards) for need in own if not is_trivial(need))

    visit(term, ())
    return list(dict.fromkeys(found))


def is_trivial(c: Condition) -> bool:
    is_true = c.positive_by_form or (c.term.op == "num" and compares(c.term.value, c.relation))
    return is_true and not isinstance(c, Kind)


def requirements(term: Term, conditions: Iterable[Condition], domain: Domain) -> list[Condition]:
    """The conditions, each after what it needs itself, and then what the term needs. No list of them is trusted."""
    found = []
    for c in conditions:
        for k, part in enumerate((*c.when, c)):
            # A guard has no guards of its own, and is defined where those before it hold.
            found += [need.provided(*c.when[:k]) for need in needed(part.term, domain, *(g.term for g in c.when))]
        found += [] if is_trivial(c) else [c]
    return [*found, *needed(term, domain)]


def partial_operations(*terms: Term) -> set[Term]:
    """The subterms that are not plainly defined for all values of their arguments."""
    return {
        t
        for t in subterms(*terms)
        if t.op == "inverse"
        or any(need.free and not need.positive_by_form for need in needs(t.op, t.args, rational_sign))
    }


def guards_nothing(choice: Term) -> bool:
    """Whether both branches of an `if` term are defined wherever its test is."""
    return partial_operations(*choice.args[1:]) <= partial_operations(choice.args[0])
