"""Walking a term to build another."""

from collections.abc import Callable, Mapping, Sequence

from symgd.core.atoms import ATOMS, apply
from symgd.core.errors import DomainError
from symgd.core.terms import Operand, Term, add, branch, compares, mul, num, power


def rebuild(term: Term, args: Sequence[Term]) -> Term:
    """The same operation on other arguments."""
    if tuple(args) == term.args:
        return term
    match term.op:
        case "add":
            return add(*args)
        case "mul":
            return mul(*args)
        case "pow":
            return power(*args)
        case "if":
            return branch(args[0], term.value, args[1], args[2])
    return apply(term.op, *args)


def transform(term: Term, rule: Callable[[Term], Term | None]) -> Term:
    """Replace, from the top down, each subterm for which `rule` returns something.

    A dead branch is not visited, and one that becomes undefined gives way to the other. So `DomainError` means that the
    result is defined nowhere.
    """
    done: dict[Term, Term] = {}

    def visit(t: Term) -> Term:
        if t not in done:
            result = rule(t)
            if result is None and t.op == "if":
                result = choose(t)
            done[t] = rebuild(t, [visit(a) for a in t.args]) if result is None else result
        return done[t]

    def choose(t: Term) -> Term | None:
        if (test := visit(t.args[0]).rational) is not None:
            return visit(t.args[1 if compares(test, t.value) else 2])
        for side, other in (t.args[1:], t.args[:0:-1]):
            try:
                visit(side)
            except DomainError:
                return visit(other)
        return None

    return visit(term)


def substitute(term: Term, values: Mapping[str, Operand]) -> Term:
    """Put values in for names, all at once. To evaluate at a point that may be outside the domain, use `value_at`."""
    return transform(
        term, lambda t: t if t.free.isdisjoint(values) else num(values[t.value]) if t.op == "var" else None
    )


def as_branch(term: Term) -> Term | None:
    """An `if` term as it is, a kink such as `abs(u)` as an `if` term, and None for anything else."""
    atom = ATOMS.get(term.op)
    return term if term.op == "if" else atom.branches(*term.args) if atom and atom.branches else None
