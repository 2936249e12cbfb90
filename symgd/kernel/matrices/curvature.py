"""Convexity of a scalar formula in matrices, for all sizes and all data."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property

from symgd.algebra.derivatives import derivative
from symgd.algebra.matrices.derivatives import along
from symgd.algebra.points import sign
from symgd.algebra.rings import Unwieldy
from symgd.core.atoms import ATOMS
from symgd.core.conditions import Condition
from symgd.core.domain import Domain
from symgd.core.errors import SymgdError
from symgd.core.formula import Formula
from symgd.core.matrices.formula import MatrixFormula
from symgd.core.matrices.indexed import Hidden, opened, renamed, rewritten, summed
from symgd.core.matrices.instances import Instance
from symgd.core.matrices.shapes import Shape, Shapes
from symgd.core.matrices.sizes import pinned
from symgd.core.rewriting import as_branch, substitute
from symgd.core.terms import HALF, ONE, Term, add, factors, mul, split_coefficient, split_power, subterms, summands, var
from symgd.kernel.matrices.cases import specialised
from symgd.kernel.matrices.normal import Algebra
from symgd.kernel.matrices.scalars import plainly
from symgd.kernel.matrices.signs import follows, is_definite, nonnegative
from symgd.kernel.matrices.witnesses import admissible, as_point, defined, described
from symgd.results.verdict import Status, Verdict, Witness
from symgd.symbolic.conversion import to_sympy
from symgd.wording.matrices.notation import written

ARGUMENT = var("'t")


@dataclass(frozen=True)
class Curvature:
    """Questions about `f` as a function of `variables`, for every value of the other names in the domain."""

    f: MatrixFormula
    variables: tuple[str, ...]
    shapes: Shapes
    domain: Domain
    wording: str

    @cached_property
    def algebra(self) -> Algebra:
        return Algebra(self.domain)

    def moves(self, term: Term) -> bool:
        return not term.free.isdisjoint(self.variables)

    def degree(self, term: Term) -> float:
        """The degree of a polynomial in the variables as it is written; infinite for anything else."""
        if not self.moves(term):
            return 0
        if term.op in ("var", "entry"):
            return 1
        if term.op in ("add", "sum", "mul"):
            return (sum if term.op == "mul" else max)(map(self.degree, term.args))
        k = term.args[1].integer if term.op == "pow" else None
        return k * self.degree(term.args[0]) if k and k > 0 else float("inf")

    def restrictions(self) -> list[Condition]:
        """The conditions on the variables that are not shown to hold everywhere."""
        moving = (c for c in self.f.conditions if not c.free.isdisjoint(self.variables))
        return [c for c in moving if not follows(c, [], self.algebra)]

    def parts(
        self, term: Term, weight: Term = ONE, over: tuple[Term, ...] = ()
    ) -> Iterator[tuple[Term, Term, tuple[Term, ...]]]:
        """The part of a term that moves, as sums over indices of a fixed weight times a piece."""
        moving = [f for f in factors(term) if self.moves(f)]
        if len(moving) == 1 and moving[0] is not term:
            yield from self.parts(moving[0], mul(weight, *(f for f in factors(term) if not self.moves(f))), over)
        elif term.op == "sum" and moving:
            more, body = opened(term, weight, *over)
            yield from self.parts(body, weight, (*over, *more))
        elif term.op == "add" and not (over and self.as_curve(term)):
            for part in term.args:
                yield from self.parts(part, weight, over)
        elif moving:
            yield weight, term, over

    def as_curve(self, term: Term) -> tuple[Term, Term, Term] | None:
        """If the term is g(u), for a smooth g and an affine u: g(t) and g''(t), with t = `ARGUMENT`, and u."""
        hidden = Hidden(term)
        scalar = hidden.hide(term)
        moving = {name for atom, name in hidden.names.items() if self.moves(atom)} | (scalar.free & set(self.variables))
        if not _is_smooth(scalar):
            return None
        inner = [t for t in subterms(scalar) if t.op in ("add", "var") and self.degree(hidden.reveal(t)) == 1]
        for u in reversed(inner):
            for weight, part in map(split_coefficient, summands(u)):
                if part.op == "var" and part.value in moving and part.value not in (rest := u - weight * part).free:
                    g = substitute(scalar, {part.value: (ARGUMENT - rest) / weight})
                    if g.free.isdisjoint(moving):
                        curve = derivative(derivative(g, ARGUMENT.value), ARGUMENT.value)
                        return hidden.reveal(g), hidden.reveal(curve), hidden.reveal(u)
                    break
        return None

    def by_rules(self) -> Verdict | None:
        """Convexity, as a sum of convex pieces and of a quadratic whose Hessian is positive semidefinite."""
        try:
            limits = self.restrictions()
            if any(c.when or c.relation not in (">", ">=") or self.degree(c.term) > 1 for c in limits):
                return None
            if any(not c.free.isdisjoint(self.variables) for c in self.domain.others):
                return None
            rules = [(summed(w * piece, *over), self._rule(w, piece)) for w, piece, over in self.parts(self.f.term)]
            doubtful = [term for term, rule in rules if rule is None]
            if any(self.degree(term) > 2 for term in doubtful):
                return None
            if doubtful and not self._bends_up_together(doubtful):
                doubtful = [term for term, _ in rules if self.degree(term) <= 2]
                if not self._bends_up_together(doubtful):
                    return None
        except (Unwieldy, SymgdError):
            return None
        reasons = [f"{self._shown(term)} {rule}." for term, rule in rules if term not in doubtful]
        if doubtful:
            reasons.append(f"For {self._shown(add(*doubtful))}, vᵀ∇²f v is a sum of squares and semidefinite forms.")
        reasons += ["Its domain is cut out by linear inequalities, so it is convex."] if limits else []
        return Verdict(
            Status.PROVED, self.wording, (*reasons, "Convex terms add up to a convex function, for all sizes and data.")
        )

    def by_pinned_values(self) -> Verdict | None:
        """`by_rules`, with the values that `on` fixes put in for the scalars that do not move."""
        values = {k: v for k, v in pinned(self.domain).items() if k in self.shapes and k not in self.variables}
        try:
            return replace(self, f=specialised(self.f, values)).by_rules() if values else None
        except SymgdError:
            return None

    def _shown(self, term: Term) -> str:
        return written(MatrixFormula(term, Shape()), self.shapes)

    def _bends_up_together(self, terms: list[Term]) -> bool:
        return nonnegative(along(along(add(*terms), self.variables), self.variables), self.algebra)

    def _rule(self, weight: Term, piece: Term) -> str | None:
        if self.degree(piece) <= 1:
            return "is affine"
        if self._bends_up(weight * piece):
            return "is convex: each term is g(u), with u affine and g'' ≥ 0"
        if plainly(weight, ">=", self.domain) and self._is_convex(piece):
            return "is convex by the rules for norms, maxima, log-sum-exp and increasing convex functions"
        if piece.op == "log" and piece.args[0].op == "det" and plainly(-weight, ">=", self.domain):
            (row, column), matrix = opened(piece.args[0])
            symmetric = self.algebra.is_zero(matrix - renamed(matrix, {row: column, column: row}))
            if self.degree(matrix) == 1 and symmetric and is_definite(matrix, row, column, self.algebra):
                return "is convex, since log det is concave on positive definite matrices"
        return None

    def _bends_up(self, term: Term) -> bool:
        if (found := self.as_curve(term)) is None:
            return False
        g, curve, u = found
        if nonnegative(curve, self.algebra) or (
            u.op == "var" and plainly(rewritten(curve, {ARGUMENT: u}.get), ">=", self.domain)
        ):
            return True
        # log(t) is defined only where t > 0, so there 1/t is positive.
        hidden = Hidden(g)
        positive = [
            hidden.reveal(c.term) for c in Formula.of(hidden.hide(g)).conditions if c.relation == ">" and not c.when
        ]
        return plainly(mul(*(f for f in factors(curve) if split_power(f)[0] not in positive)), ">=", self.domain)

    def _is_convex(self, term: Term) -> bool:
        if self.degree(term) <= 1 or self._bends_up(term):
            return True
        if term.op in ("add", "sum", "mul"):
            parts = list(self.parts(term))
            return all(piece is not term and self._rule(weight, piece) for weight, piece, _ in parts)
        if term.op == "max":
            return all(map(self._is_convex, term.args))
        inner = term.args[0]
        if term.op == "abs":
            return self.degree(inner) <= 1
        if term.op == "log":
            return self.is_sum_of(inner, lambda t: t.op == "exp" and self._is_convex(t.args[0]))
        if term.op == "pow" and (k := term.args[1].rational) is not None:
            if k >= HALF.value and self.is_sum_of(inner, self._is_square):
                return True
            if k.denominator == 1 and k > 0 and k % 2 == 0 and self.degree(inner) <= 1:
                return True
            return k >= 1 and plainly(inner, ">=", self.domain) and self._is_convex(inner)
        atom = ATOMS.get(term.op)
        return atom is not None and atom.trend == atom.bend == (1, 1) and self._is_convex(inner)

    def _is_square(self, term: Term) -> bool:
        return split_power(term)[1] == 2 and self.degree(term) == 2

    def is_sum_of(self, term: Term, accepted: Callable[[Term], bool]) -> bool:
        """Whether the term is a sum of accepted pieces and constants, all with weights of at least 0."""
        if not self.moves(term):
            return plainly(term, ">=", self.domain)
        if term.op in ("add", "sum"):
            return all(self.is_sum_of(t, accepted) for t in (term.args if term.op == "add" else [opened(term)[1]]))
        moving = [f for f in factors(term) if self.moves(f)]
        if term.op == "mul" and len(moving) == 1:
            weight = mul(*(f for f in term.args if f is not moving[0]))
            return plainly(weight, ">=", self.domain) and self.is_sum_of(moving[0], accepted)
        return accepted(term)

    def by_chord(
        self, first: Instance, second: Instance, subject: str = "f", shown: frozenset[str] = frozenset()
    ) -> Verdict | None:
        """Refute convexity, if the graph lies above the chord at the midpoint of two instances with the same data."""
        ends = [{**end.scalars, **end.arrays} for end in (first, second)]
        fixed = (name for name in ends[0] if name not in self.variables or name not in self.shapes)
        if ends[0].keys() != ends[1].keys() or any(ends[0][name] != ends[1][name] for name in fixed):
            return None
        middle = Instance(
            {name: (a + second.scalars[name]) / 2 for name, a in first.scalars.items()},
            {
                name: tuple(
                    tuple((a + b) / 2 for a, b in zip(*pair, strict=True))
                    for pair in zip(rows, second.arrays[name], strict=True)
                )
                for name, rows in first.arrays.items()
            },
        )
        try:
            if not all(admissible(p, self.shapes, self.domain) and defined(self.f, p) for p in (first, second, middle)):
                return None
            a, b, graph = (p.rows(self.f)[0][0] for p in (first, second, middle))
            if sign(graph - (a + b) / 2) != 1:
                return None
        except SymgdError:
            return None
        names, moving = self.f.names | shown, frozenset(self.variables)
        reasons = (
            f"Take {described(first, self.shapes, names - moving) or 'the declared sizes'}.",
            f"Halfway between {described(first, self.shapes, moving)} and {described(second, self.shapes, moving)},",
            f"{subject} is {graph}, above the chord's {(a + b) / 2}.",
        )
        values = {f"{subject} at the midpoint": to_sympy(graph), "chord at the midpoint": to_sympy((a + b) / 2)}
        return Verdict(
            Status.REFUTED,
            self.wording,
            reasons,
            Witness([as_point(first, names), as_point(second, names)], values=values),
        )


def _is_smooth(scalar: Term) -> bool:
    """Whether a scalar term is analytic, on a set that its conditions make open."""
    return not any(
        as_branch(t)
        or t.op in ("asin", "acos")
        or (t.op == "pow" and t.args[1].integer is None and t.args[0].free and not plainly(t.args[0], ">", Domain()))
        for t in subterms(scalar)
    )
