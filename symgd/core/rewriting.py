"""Walking a term to build another."""

from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from fractions import Fraction

from symgd.core.atoms import ATOMS, apply
from symgd.core.exceptions import DomainError
from symgd.core.terms import ZERO, Operand, Term, add, branch, compares, mul, num, power, split_coefficient, summands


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
    names = term.free & values.keys()

    def rule(t: Term) -> Term | None:
        if t.free.isdisjoint(names) or t.op == "var":
            return num(values[t.value]) if t.op == "var" and t.value in names else t
        return _affine_image(t, values) if t.op == "add" and t.degree == 1 else None

    return transform(term, rule)


def _affine_image(form: Term, values: Mapping[str, Operand]) -> Term:
    """Summed as plain rationals, which is many times faster on long forms."""
    sums: dict[Term, Fraction] = defaultdict(Fraction)
    for slope, x in map(split_coefficient, form.args):
        if (image := num(values.get(x.value, x)) if x.op == "var" else substitute(x, values)) is not ZERO:
            for scale, rest in map(split_coefficient, summands(image)):
                sums[rest] += slope * scale
    return add(*(mul(total, rest) for rest, total in sums.items()))


def as_branch(term: Term) -> Term | None:
    """An `if` term as it is, a kink such as `abs(u)` as an `if` term, and None for anything else."""
    atom = ATOMS.get(term.op)
    return term if term.op == "if" else atom.branches(*term.args) if atom and atom.branches else None
