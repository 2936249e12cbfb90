"""The kinks on which no formula for every size gives the derivative, so that the formula must be undefined there.

The mean of two sides is right while a formula is linear in the steps that are tied at a point. It is not where one kink
lies inside another, where steps are multiplied, or where a branch is taken at one point only, as at a filled-in 0/0.
There a step is written as u/|u| or max(0, u)/u, which is the same off the kink.
"""

from collections.abc import Callable, Collection, Iterator
from contextlib import suppress
from dataclasses import dataclass
from itertools import combinations, product

from symgd.algebra.matrices.kinks import Same, agree_at, at_zero, outline
from symgd.algebra.matrices.sides import STEPS, on_side, oriented, seam_of
from symgd.core.atoms import apply
from symgd.core.domain import Domain
from symgd.core.errors import DomainError
from symgd.core.matrices.indexed import OPS, opened, outside_sums, rewritten
from symgd.core.matrices.shapes import guards_nothing, needed, partial_operations
from symgd.core.matrices.values import parts
from symgd.core.terms import ZERO, Term, branch

_Tie = tuple[Term, bool]
"""An oriented test, and whether a sum runs over it."""


@dataclass(frozen=True)
class Ties:
    _names: Collection[str]
    _order: int
    _held: Collection[Term]
    """The outlines of the tests on which the formula takes one branch, and not the mean."""
    _same: Same
    _is_nonzero: Callable[[Term], bool]

    def left_open(self, slope: Term) -> Term:
        """The derivative's formula, undefined on each kink where its value might be wrong."""
        doubted: set[Term] = set()
        self._level(slope, doubted)
        outlines = set(map(outline, doubted))

        def rule(t: Term) -> Term | None:
            if t.op not in STEPS or outline(t.args[0]) not in outlines:
                return None
            test, (direction, key) = rewritten(t.args[0], rule), oriented(t.args[0])
            above, below = (rewritten(on_side(t, key, s * direction, steps_only=True), rule) for s in (1, -1))
            step = test / apply("abs", test) if t.op == "sign" else apply("max", ZERO, test) / test
            # Were the quotient to cancel, it would give a value where a clamp holds the test at 0.
            if t.op == "sign" and not any(self._kinks(test)):
                return step
            if t.op == "if" and guards_nothing(t) and above is not below and partial_operations(step):
                return below + (above - below) * step
            is_square = test.op == "abs" or (test.op == "pow" and (test.args[1].integer or 1) % 2 == 0)
            if _is_undefined_on(above, test.args[0] if is_square else test):
                return above if is_square or above is below else branch(test, ">=", above, below)
            if _is_undefined_on(below, test):
                return branch(test, ">", above, below)
            return branch(test, "==", 1 / test, branch(test, ">", above, below))

        return rewritten(slope, rule) if doubted else slope

    def _level(self, term: Term, doubted: set[Term]) -> set[_Tie]:
        """The ties at which a formula, or the body of a sum, may jump. It adds to `doubted`."""
        tests = {oriented(t.args[0])[1] for t in outside_sums(term) if t.op in STEPS and self._moves(t.args[0])}
        jumps = {test for test in tests if not self._is_seamless(term, test)}
        for test in jumps:
            inner = set(self._kinks(test))
            nested = {tie[0] for tie in inner if not self._exclude(tie, (test, False))}
            # A test that only touches 0, as w^2 does, changes the second derivative and has no two sides.
            is_touching = self._order == 2 and (nested or self._degree(test) > 1)
            doubted |= nested | ({test} if is_touching or outline(test) in self._held else set())

        found: dict[Term, set[_Tie]] = {}
        for t in outside_sums(term):
            if t.op in ("sum", "det", "inverse"):
                groups = [{(test, True) for test, _ in self._level(opened(t)[1], doubted)}]
                groups *= 1 if t.op == "sum" else 2
            elif t.op in OPS or t.op == "add":
                groups = [set().union(*(found.get(a, ()) for a in t.args))]
            elif t.op in STEPS:
                own = {(test, False) for test in jumps & {oriented(t.args[0])[1]}}
                groups = [own, set().union(*(found[a] for a in t.args[1:])) - own]
            else:
                groups = [found[a] for a in t.args] * (1 if t.op == "mul" else 2)
            for a, b in (pair for two in combinations(groups, 2) for pair in product(*two)):
                if not (self._is_inside(a, b) or self._is_inside(b, a) or self._exclude(a, b)):
                    doubted |= {a[0], b[0]}
            found[t] = set().union(*groups)
        return found[term]

    def _moves(self, term: Term) -> bool:
        return not term.free.isdisjoint(self._names)

    def _is_seamless(self, term: Term, test: Term) -> bool:
        """Whether the two sides meet, as those of the gradient of Huber's loss do, and no third branch lies between."""
        with suppress(DomainError):
            above, on, below = (on_side(term, test, side, steps_only=True) for side in (1, 0, -1))
            return agree_at(test, above, below, self._same) and agree_at(test, above, on, self._same)
        return False

    def _kinks(self, test: Term) -> Iterator[_Tie]:
        plain = outside_sums(test)
        for part in parts(test):
            if (seam := seam_of(part)) is not None and self._moves(seam):
                yield oriented(seam)[1], part not in plain

    def _is_inside(self, inner: _Tie, outer: _Tie) -> bool:
        return any(outline(test) is outline(inner[0]) for test, _ in self._kinks(outer[0]))

    def _exclude(self, a: _Tie, b: _Tie) -> bool:
        """Whether two tests are never 0 together."""
        if a[1] or b[1]:
            return False
        for first, second in ((a[0], b[0]), (b[0], a[0])):
            if (values := at_zero(first, second)) is not None and all(map(self._is_nonzero, values)):
                return True
        return False

    def _degree(self, term: Term) -> int:
        """1 if the term is affine in the variables on each side of its kinks, 0 if it is constant, and else more."""
        if not self._moves(term) or term.op in ("var", "entry"):
            return int(self._moves(term))
        inner = list(map(self._degree, term.args))
        return sum(inner) if term.op == "mul" else max(inner) if term.op in ("add", "sum", "abs", "max", "min") else 2


def _is_undefined_on(term: Term, test: Term) -> bool:
    """Whether a term plainly has no value where the test is 0."""
    divisors = {need.term for need in needed(term, Domain()) if need.relation in ("!=", ">") and not need.when}
    return not divisors.isdisjoint({test, -test})
