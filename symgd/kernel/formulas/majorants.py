"""The rules that bound a Hessian by a constant matrix, one summand at a time."""

from contextlib import suppress
from fractions import Fraction
from functools import cache

from flint import arb

from symgd.algebra.derivatives import gradient, hessian
from symgd.algebra.intervals import INFINITY, Nowhere, Ranges, enclose
from symgd.algebra.quadratics import quadratic_matrix
from symgd.algebra.rings import total_degree
from symgd.core.balls import dot, precision, to_ball, to_fmpq
from symgd.core.conditions import Condition
from symgd.core.domain import Domain
from symgd.core.rewriting import rebuild
from symgd.core.terms import Term, add, mul, summands, var
from symgd.kernel.formulas.claims import Convex, Semidefinite, Sign
from symgd.kernel.formulas.convexity import exponents
from symgd.kernel.formulas.regularity import analytic, defined, satisfied
from symgd.kernel.formulas.semidefinite import rational
from symgd.kernel.theorems import Claim, Rule, require


def bowl(bend: Term | Fraction, names: tuple[str, ...]) -> Term:
    return add(*(mul(bend, Fraction(1, 2), var(name) ** 2) for name in names))


class Majorised(Rule):
    """q + Σ wᵢ·gᵢ is convex, for quadratics q and qᵢ and weights wᵢ ≥ 0, if each gᵢ + qᵢ is and ∇²q ⪰ Σ wᵢ·∇²qᵢ."""

    parts: tuple[tuple[Term, Term, Term], ...]
    """Each wᵢ, gᵢ and qᵢ."""

    def premises(self, goal: Convex) -> list[Claim]:
        require(all(w.free.isdisjoint(goal.variables) for w, _, _ in self.parts), "a weight varies")
        rest = add(goal.term, *(-w * piece for w, g, q in self.parts for piece in (*summands(g), *summands(q))))
        require(total_degree(rest, goal.variables) in (0, 1, 2), "not a quadratic")
        room = Semidefinite(hessian(rest, goal.variables), goal.domain)
        signs = satisfied((Condition(w, ">=") for w, _, _ in self.parts), goal.domain)
        lifted = (Convex(g + q, goal.variables, goal.domain) for _, g, q in self.parts)
        return [room, *lifted, *signs, *defined(goal.term, goal.domain)]


class Bordered(Rule):
    """½·(x, 1)ᵀM(x, 1) is not negative if M is semidefinite."""

    def premises(self, goal: Sign) -> list[Claim]:
        matrix = quadratic_matrix(goal.term, tuple(sorted(goal.term.free)))
        require(matrix and goal.relation == ">=", "not that a quadratic is at least 0")
        return [Semidefinite(matrix or (), goal.domain)]


class Variance(Rule):
    """c/2·‖x‖² − log Σ wᵢ·exp(aᵢᵀx + bᵢ) is convex if each ‖aᵢ − aⱼ‖² ≤ 4c, for the reason given in `LogSumExp`."""

    bend: Fraction

    def premises(self, goal: Convex) -> list[Claim]:
        names = tuple(name for name in goal.variables if name in goal.term.free)
        parts = exponents(bowl(self.bend, names) - goal.term, names) or []
        require(parts and names, "not a log-sum-exp")
        rows = rational(tuple(gradient(u, names) for _, u in parts))
        gram, most = (rows * rows.transpose()).tolist(), 4 * to_fmpq(self.bend)
        require(all(a[i] + gram[j][j] - 2 * a[j] <= most for i, a in enumerate(gram) for j in range(i)), "too wide")
        return [*satisfied((Condition(w, ">") for w, _ in parts), goal.domain), *defined(goal.term, goal.domain)]


class Magnitudes(Rule):
    """c/2·‖x‖² + g is convex if g is analytic, and ‖∇²g‖ ≤ c. The `facts` narrow the ranges of its parts."""

    bend: Fraction
    facts: tuple[Condition, ...] = ()

    def premises(self, goal: Convex) -> list[Claim]:
        part = goal.term - bowl(self.bend, tuple(name for name in goal.variables if name in goal.term.free))
        with precision(64):
            require(hessian_norm(part, goal.variables, goal.domain.where(*self.facts)) <= to_ball(self.bend), "too low")
        regular = [*analytic(part, goal.variables, goal.domain), *defined(goal.term, goal.domain)]
        return [*regular, *satisfied(self.facts, goal.domain)]


def hessian_norm(term: Term, variables: tuple[str, ...], domain: Domain) -> arb:
    """A bound, wherever the term is analytic, by the chain rule and the triangle inequality. It takes linear time."""
    ranges, names = Ranges.over(domain), frozenset(variables)

    @cache
    def norms(t: Term) -> tuple[arb, arb]:
        """Of the gradient and of the Hessian."""
        if t.op == "var" or t.free.isdisjoint(names):
            return arb(int(not t.free.isdisjoint(names))), arb(0)
        if t.op == "add":
            return sum(norms(a)[0] for a in t.args), sum(norms(a)[1] for a in t.args)
        args = (mul(*t.args[::2]), mul(*t.args[1::2])) if t.op == "mul" else t.args
        inner = {str(k): a for k, a in enumerate(args) if a.free}
        outer = rebuild(t, [var(str(k)) if a.free else a for k, a in enumerate(args)])
        box, slope, bend = {k: ranges(a) for k, a in inner.items()}, arb(0), arb(0)
        slopes = [norms(a)[0] for a in inner.values()]
        for a, partial in zip(inner.values(), gradient(outer, [*box]), strict=True):
            first, *second = (enclose(d, box).magnitude().high for d in (partial, *gradient(partial, [*box])))
            slope, bend = slope + first * norms(a)[0], bend + first * norms(a)[1] + norms(a)[0] * dot(second, slopes)
        return slope, bend

    with suppress(Nowhere):
        return norms(term)[1]
    return INFINITY
