"""Convexity, β and μ of a function with shapes, by their definitions. An end is a term in the data."""

from collections.abc import Iterator

from symgd.algebra.derivatives import derivative
from symgd.algebra.matrices.scalars import named, plainly
from symgd.core.atoms import apply
from symgd.core.definedness import conditions_of
from symgd.core.domain import Domain
from symgd.core.function import Function
from symgd.core.kinds import Kind
from symgd.core.matrices.formula import requirements
from symgd.core.matrices.indexed import BINDERS, Hidden, entry, indices, opened, outside_sums, rewritten, summed
from symgd.core.terms import HALF, ONE, ZERO, Term, add, var
from symgd.kernel.formulas.claims import Differentiable, Sign
from symgd.kernel.formulas.curvature import Beta, IsConvex, Mu
from symgd.kernel.formulas.regularity import analytic
from symgd.kernel.logic import AtLeast, AtMost, Compared
from symgd.kernel.matrices.claims import ConvexPiece, Indexed, Setting, degree
from symgd.kernel.matrices.convexity import form, rayleigh, scaled, spread, weighted
from symgd.kernel.matrices.signs import for_proofs
from symgd.kernel.theorems import Claim, Rejected, Rule, require

_STEP = var("~t")


def convex_domain(f: Function, may_end: bool) -> tuple[Setting, list[Claim]]:
    """Where f is defined, and what shows that to be all values or, if it `may_end`, cut out by linear inequalities."""
    require(f.shapes, "no shapes")
    whole = Setting.of(f.shapes, f.on)
    needs = requirements(f.term, f.conditions, whole.domain)
    moving = [c for c in (*f.on.conditions, *needs) if not c.free.isdisjoint(f.variables)]
    ends = (c for c in moving if may_end and c.relation != "!=" and not c.when and not isinstance(c, Kind))
    others = set(moving) - {c for c in ends if degree(c.term, f.variables) <= 1}
    require(others.isdisjoint(f.on.conditions), "`on` is not of that form")
    cut_out = whole.where(*(c for c in needs if c not in others))
    return whole.where(*needs), cut_out.goals(c for c in needs if c in others)


def _end(claim: Compared[Beta | Mu]) -> tuple[Term, Term, Setting, list[Claim]]:
    """The end of a constant, ‖w‖², the setting, and what shows the function and the end to be defined for all w."""
    f, value, shapes = claim.of.f, claim.value, dict(claim.of.f.shapes)
    if not isinstance(value, Term) or degree(value, f.variables) or indices(value) or claim.of.uniform:
        raise Rejected("not a finite end in the data")
    setting, goals = convex_domain(f, may_end=False)
    require(not any(shapes[name].kind for name in f.variables), "a variable is symmetric")
    cells = ((entry(n, *at) if (at := shapes[n].indices) else var(n), shapes[n].indices) for n in f.variables)
    return value, add(*(summed(x**2, *over) for x, over in cells)), setting, [*goals, *setting.admit(value)]


class ForAllSizes(Rule):
    """The definitions of convexity, β and μ."""

    def premises(self, claim: IsConvex | AtMost[Beta] | AtLeast[Mu]) -> list[Claim]:
        if isinstance(claim, IsConvex):
            setting, goals = convex_domain(claim.f, may_end=True)
            return [ConvexPiece(claim.f.term, claim.f.variables, setting), *goals]
        f, (value, length, setting, goals) = claim.of.f, _end(claim)
        if isinstance(claim.of, Mu):
            return [ConvexPiece(f.term - value * length / 2, f.variables, setting), *goals]
        piece = ConvexPiece(value * length / 2 - f.term, f.variables, setting)
        return [piece, *goals, *_smooth(piece.about(f.term), kinks=True)]


def _smooth(piece: ConvexPiece, kinks: bool) -> Iterator[Claim]:
    """What shows a term that is defined everywhere to be analytic or, if it may have `kinks`, differentiable."""
    term, (weight, rest) = piece.term, weighted(piece.term, piece.variables)
    if degree(term, piece.variables) < float("inf"):
        return
    if rest.op in BINDERS or (rest.op == "add" and not indices(term)):
        require(rest.op not in ("λmax", "λmin"), "an eigenvalue moves")
        for part in rest.args if rest.op == "add" else [opened(rest, weight)[1]]:
            yield from _smooth(piece.about(part), kinks)
        return
    scalar, inner, domain = _outer(piece)
    for atom in inner.values():
        require(atom.op != "pow", "a whole power moves")
        yield from _smooth(piece.about(atom), kinks)
    if kinks and all(degree(atom, piece.variables) == 1 for atom in inner.values()):
        yield Differentiable(scalar, tuple(inner), domain)
    else:
        yield from analytic(scalar, inner, domain)


def _outer(piece: ConvexPiece, *more: Term) -> tuple[Term, dict[str, Term], Domain]:
    """A term as a scalar formula, the parts that move by their names in it, and a domain for those."""
    hidden, scalar, known = named(piece.term, piece.setting.domain, more=more)
    parts = {name: var(name) for name in piece.variables} | {name: atom for atom, name in hidden.names.items()}
    inner = {name: atom for name, atom in parts.items() if name in scalar.free and degree(atom, piece.variables)}
    fixed = (c for c in conditions_of(scalar) if c.free.isdisjoint(inner))
    affine = [name for name, atom in inner.items() if degree(atom, piece.variables) == 1]
    return (
        scalar,
        inner,
        for_proofs(Domain(tuple(c for c in known.conditions if c.free.isdisjoint(affine))).where(*fixed)),
    )


class ExtremeEigenvalue(Indexed):
    """β ≥ shift + scale·λmax(M), and μ ≤ shift + scale·λmin(M), if scale ≥ 0 and shift·I + scale·M is a Hessian.

    It is that of f at 0, or else that of a `quadratic` from which f differs by a `rest` that grows at most linearly.
    """

    shift: Term
    scale: Term
    eigenvalue: Term
    split: tuple[Term, Term] | None = None
    """The quadratic and the rest."""

    def premises(self, claim: AtLeast[Beta] | AtMost[Mu]) -> list[Claim]:
        f, (value, length, setting, goals) = claim.of.f, _end(claim)
        terms, piece = (self.shift, self.scale, self.eigenvalue), ConvexPiece(f.term, f.variables, setting)
        require(value is self.shift + self.scale * self.eigenvalue, "not the end")
        require(f.variables and not any(degree(t, f.variables) or indices(t) for t in terms), "not fixed numbers")
        require(self.eigenvalue.op == ("λmax" if isinstance(claim.of, Beta) else "λmin"), "the other end")
        goals += [*setting.admit(*terms, *self.split or ()), setting.holds(self.scale, ">=")]
        if self.split is None:
            ray = _slope(_slope(scaled(f.term, f.variables, _STEP)))
            curve, more = rewritten(ray, {_STEP: ZERO}.get), _smooth(piece, kinks=False)
        else:
            require(not indices(*self.split), "not a number")
            curve, more = form(self.split[0], f.variables), _linear_growth(piece.about(self.split[1]))
            goals.append(setting.holds(spread(f.term - add(*self.split), f.variables), "=="))
        expected = self.shift * length + self.scale * rayleigh(self.eigenvalue, f.variables, setting)[1]
        return [setting.holds(curve - expected, "=="), *goals, *more]


def _slope(term: Term) -> Term:
    """The derivative by `_STEP`, through sums."""
    hidden = Hidden(term)
    scalar, slopes = hidden.hide(term), {_STEP.value: ONE}
    for atom, name in hidden.names.items():
        if _STEP.value in atom.free:
            require(atom.op == "sum", "not a sum")
            over, body = opened(atom)
            slopes[name] = summed(_slope(body), *over)
    return add(*(hidden.reveal(derivative(scalar, name)) * slope for name, slope in slopes.items()))


def _linear_growth(piece: ConvexPiece) -> Iterator[Claim]:
    """What shows that |term| ≤ C·(1 + ‖w‖) for some C, given that the term is defined for every w."""
    variables, term = piece.variables, weighted(piece.term, piece.variables)[1]
    is_root = term.op == "pow" and term.args[1] is HALF
    if degree(term, variables) <= 1 or (is_root and degree(term.args[0], variables) <= 2):
        return
    whole = term.args[0] if term.op == "log" else term
    parts = [opened(whole)[1]] if whole.op == "sum" else whole.args
    if term.op == "log" and whole.op in ("add", "sum") and all(plainly(p, ">", piece.setting.domain) for p in parts):
        # The logarithm of a sum of positive terms lies within a constant of that of the largest.
        yield from (goal for part in parts for goal in _linear_growth(piece.about(apply("log", part))))
        return
    if term.op in ("add", "sum", "max", "min", "abs"):
        yield from (goal for part in parts for goal in _linear_growth(piece.about(part)))
        return
    scalar, inner, domain = _outer(piece.about(term), *(t for t in outside_sums(term) if degree(t, variables) == 1))
    require(all(degree(atom, variables) == 1 for atom in inner.values()), "not a function of affine terms")
    yield from analytic(scalar, inner, domain)
    yield from (Sign(1 - derivative(scalar, name) ** 2, ">=", domain) for name in inner)
