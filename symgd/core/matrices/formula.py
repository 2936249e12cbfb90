"""A vector or matrix of symbolic size as the formula for one entry."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, replace

from symgd.core.conditions import Condition
from symgd.core.domain import Domain
from symgd.core.formula import Formula, needs, rational_sign
from symgd.core.matrices.indexed import Hidden, determinant, opened, outside_sums, parts, unnumbered
from symgd.core.matrices.shapes import Shape
from symgd.core.matrices.sizes import is_whole_power, whole_power
from symgd.core.terms import Term, subterms, var


@dataclass(frozen=True)
class MatrixFormula:
    """`term` is the entry at `shape.indices`, wherever each condition holds for all values of its free indices."""

    term: Term
    shape: Shape
    conditions: tuple[Condition, ...] = ()

    @property
    def names(self) -> frozenset[str]:
        """The arrays, scalars and dimensions that it depends on."""
        found = self.term.free.union(*(c.free for c in self.conditions), self.shape.dimensions)
        stems = (name.partition("@")[0].partition("#")[0] for name in found)
        return frozenset(name for name in stems if not name.isdigit())


def needed(term: Term, domain: Domain) -> list[Condition]:
    """What the operations in a term need."""
    hidden, found = Hidden(term, more=[t for t in outside_sums(term) if is_whole_power(t, domain)]), list[Condition]()
    for atom in hidden.names:
        if atom.op == "pow":
            base, exponent = atom.args
            found += whole_power(Formula(base, tuple(needed(base, domain))), Formula(exponent), domain).conditions
        elif atom.op in ("sum", "det", "inverse"):
            over, body = opened(atom)
            found += needed(body, domain)
            if atom.op == "inverse":
                found.append(Condition(determinant(over[0], over[1], body), "!="))
    return found + [c.mapped(hidden.reveal) for c in Formula.of(hidden.hide(term)).conditions]


def at_whole_values(formula: MatrixFormula, scalars: Mapping[str, Term]) -> MatrixFormula:
    """The formula, allowing a negative base under each exponent that these values make whole."""
    known = Domain(tuple(Condition(var(name) - x, "==") for name, x in scalars.items() if x.integer is not None))
    powers = (t for t in parts(formula.term) if is_whole_power(t, known))
    if not (lifted := {need.mapped(unnumbered) for t in powers for need in needs(t.op, t.args)}):
        return formula
    kept = (c for c in formula.conditions if c.mapped(unnumbered) not in lifted)
    return replace(formula, conditions=(*kept, *needed(formula.term, known)))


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
