"""A term whose kinks lie along planes, in coordinates that measure the distance across each plane.

The rows of a model then share one short outer function, however many weights they have.
"""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import product

from symgd.algebra.derivatives import derivative
from symgd.algebra.kinks import kinks_of
from symgd.core.rewriting import as_branch, substitute, transform
from symgd.core.terms import ONE, ZERO, Term, mul, subterms, var


@dataclass(frozen=True)
class Ridge:
    """`outer` at some independent affine `forms`, so the term has a derivative exactly where `outer` has."""

    outer: Term
    forms: Mapping[str, Term]

    @staticmethod
    def of(term: Term, variables: Sequence[str]) -> Ridge:
        forms, left = dict[str, Term](), list(variables)
        while True:
            for test in _candidates(term, left):
                slopes = {name: derivative(test, name) for name in (*forms, *left) if name in test.free}
                if not kinks_of(test, list(slopes)) and all(s.op == "num" and s is not ZERO for s in slopes.values()):
                    break
            else:
                return Ridge(term, forms | {name: var(name) for name in left if name in term.free})
            name, new = next(name for name in left if name in slopes), f"#t{len(forms)}"
            term = substitute(term, {name: var(name) + (var(new) - test) / slopes[name]})
            forms[new] = substitute(test, forms)
            left.remove(name)

    def direction(self, variables: Sequence[str]) -> tuple[Term, ...] | None:
        """The normal that all the kinks share, if they do, scaled to start with 1."""
        across = {name for test in kinks_of(self.outer, list(self.forms)).values() for name in test.free}
        if across.intersection(self.forms) != {"#t0"}:
            return None
        normal = [derivative(self.forms["#t0"], name) for name in variables]
        first = next(entry for entry in normal if entry is not ZERO)
        return tuple(entry / first for entry in normal)

    def with_open_targets(self) -> tuple[Term, dict[str, Term]]:
        """`outer` with a name for the number in each squared sum of kinks, such as a row's target, and their values."""
        names, targets = list(self.forms), dict[str, Term]()

        def rule(t: Term) -> Term | None:
            if as_branch(t) is not None or not kinks_of(t, names):
                return t
            if t.op != "add" or not any(a.op == "num" for a in t.args) or not self._is_residual(t):
                return None
            targets[name := f"#c{len(targets)}"] = next(a for a in t.args if a.op == "num")
            return t - targets[name] + var(name)

        return transform(self.outer, rule), targets

    def _is_residual(self, term: Term) -> bool:
        return any(t.op == "pow" and t.args[0] is term and t.args[1].integer == 2 for t in subterms(self.outer))

    def chain(self, by: Sequence[str]) -> Iterator[tuple[Term, tuple[str, ...]]]:
        """A partial derivative of the term, as weights on those of `outer`."""
        names = list(self.forms)
        for inner in product(*([name for name in names if x in self.forms[name].free] for x in by)):
            weight = mul(ONE, *(derivative(self.forms[name], x) for name, x in zip(inner, by, strict=True)))
            yield weight, tuple(sorted(inner, key=names.index))


def _candidates(term: Term, variables: Sequence[str]) -> Iterator[Term]:
    """The tests of the kinks, and then the sums inside those and under roots, from the outside in."""
    tests = list(kinks_of(term, variables).values())
    yield from tests
    roots = [t.args[0] for t in subterms(term) if t.op == "pow" and t.args[1].integer is None]
    for inner in (*tests, *roots):
        yield from (t for t in reversed(list(subterms(inner))) if t.op == "add" and not t.free.isdisjoint(variables))
