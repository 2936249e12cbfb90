"""Which rules to try for convexity in index notation."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from itertools import islice

from symgd.algebra.derivatives import derivative
from symgd.algebra.matrices.normal import standard
from symgd.algebra.matrices.scalars import plainly
from symgd.core.atoms import apply
from symgd.core.domain import Condition, Span
from symgd.core.errors import SymgdError
from symgd.core.matrices.indexed import (
    OPS,
    Hidden,
    atoms,
    dimension,
    fresh,
    outside_sums,
    parted,
    renamed,
    rewritten,
    size,
    summed,
)
from symgd.core.matrices.shapes import needed
from symgd.core.rewriting import substitute
from symgd.core.terms import ONE, ZERO, Term, add, mul, summands, var
from symgd.kernel.formulas.convexity import Argument, Composition
from symgd.kernel.matrices.conditions import AtEveryIndex
from symgd.kernel.matrices.convexity import (
    ConstantHessian,
    ConvexPiece,
    LogDeterminant,
    OuterFunction,
    OuterOnDomain,
    RayleighQuotient,
    Role,
    TermByTerm,
    WeightedParts,
    degree,
    everywhere,
    rayleigh,
    scaled,
)
from symgd.kernel.theorems import Rejected, Rule
from symgd.search.effort import LIGHT, Search
from symgd.search.matrices import compositions, logarithms
from symgd.search.matrices.pieces import ARGUMENT, Piece, as_curve, lifted, split
from symgd.search.matrices.signs import bounds_entries, first_by, pieces, pinning, placed, stored
from symgd.search.matrices.spectra import Spectrum

Parts = list[tuple[Term, Term]]


def rules(goal: ConvexPiece, search: Search) -> Iterator[Rule]:
    term, variables = goal.term, goal.variables
    weight, piece = parted(term, variables)
    if degree(term, variables) <= 1:
        yield ConstantHessian()
        return
    is_plain = all(degree(atom, variables) <= 1 for atom in atoms(term))
    if is_plain:
        _in_one_argument(goal, search)
        yield from _outer(goal, (), search)
    else:
        yield from compositions.rules(goal)
    if piece.op == "add":
        yield from _sums(goal, search)
    elif piece.op == "sum" or (term.op == "log" and term.args[0].op in ("sum", "product", "largest")):
        yield TermByTerm()
    elif (-term).op == "log" and (-term).args[0].op == "det":
        yield from map(LogDeterminant, range(len(pieces((-term).args[0], goal.setting)[2])))
    if piece.op != "add" and (not is_plain or any(atoms(weight))):
        signed = Piece(weight, piece, ()).with_sign_inside(search, goal.setting)
        yield from [] if signed.weight is ONE else [WeightedParts(((signed.weight, signed.body),))]
    if degree(term, variables) == 2:
        yield ConstantHessian()
    elif not is_plain and piece.op != "sum":
        yield from _compositions(goal, search)
        yield from _positive_terms(goal)
        yield from compositions.simplified(goal)
    if not is_plain and piece.op != "add":
        yield from compositions.perspectives(goal)
    if term.op == "product":
        yield OuterFunction(((term, "log-convex"),))
    if piece.op == "sum":
        yield from _regrouped(goal, search)
    yield from logarithms.rules(goal)
    yield from pinning(goal, term)
    if search.effort is not LIGHT and piece.op in ("add", "sum"):
        yield from borrowing(goal, search)


def _in_one_argument(goal: ConvexPiece, search: Search) -> None:
    """Show the scalar prover that g(z + b) is a function of one affine argument, which it might not see."""
    if (found := as_curve(goal.term, goal.variables)) is not None and found[1].op == "add":
        g, u, hidden = found
        first_by(search, goal, OuterFunction(), Composition(g, (Argument(ARGUMENT, hidden.hide(u), Span(), 0),)))


def _sums(goal: ConvexPiece, search: Search) -> Iterator[Rule]:
    weight, piece = parted(goal.term, goal.variables)
    yield WeightedParts(tuple((ONE, weight * part) for part in summands(piece)))
    yield from _regrouped(goal, search)


def _regrouped(goal: ConvexPiece, search: Search) -> Iterator[Rule]:
    """The pieces that are not convex alone, with the quadratic ones or with those that are summed alike."""
    found = list(split(goal.term, goal.variables, avoid=goal.term))
    if len(found) < 2:
        return
    doubtful = [p for p in found if not search.prove(goal.about(p.term), search.effort)]
    quadratic = [p for p in found if degree(p.body, goal.variables) <= 2]
    alike = [p for p in found if doubtful and _sides(p) == _sides(doubtful[0])]
    options = [
        (group, add(*(p.term for p in group))) for group in (doubtful, quadratic) if set(group) <= set(quadratic)
    ]
    if len(alike) > 1:
        over = fresh(_sides(alike[0]), goal.term, *(i for p in alike for i in p.over))
        bodies = (p.weight * renamed(p.body, dict(zip(p.over, over, strict=True))) for p in alike)
        options.append((alike, summed(add(*bodies), *over)))
    for group, together in options:
        if set(doubtful) <= set(group):
            yield WeightedParts((*((ONE, p.term) for p in found if p not in group), (ONE, together)))


def _sides(piece: Piece) -> list[str]:
    return list(map(dimension, piece.over))


def _compositions(goal: ConvexPiece, search: Search) -> Iterator[Rule]:
    """With the best role that each sum has, and then with the arguments of the outermost operation."""
    term, variables = parted(goal.term, goal.variables)[1], goal.variables
    has_logarithm = any(part.op == "log" for part in outside_sums(term))
    for layer in (list(atoms(term)), [] if term.op in ("add", "mul", *OPS) else list(term.args)):
        curved = [part for part in layer if degree(part, variables) > 1]
        roles = [
            (part, role)
            for part in curved
            if part is not term and (role := _role(search, goal.about(part), has_logarithm))
        ]
        if roles and len(roles) == len(curved):
            yield from _outer(goal, tuple(roles), search)


def _outer(goal: ConvexPiece, roles: tuple[tuple[Term, Role], ...], search: Search) -> Iterator[Rule]:
    """With what is given of the parts of the term, and with the sign of each concave one and of each affine sum."""
    setting, own = goal.setting, {part: var(f"~r{k}") for k, (part, _) in enumerate(roles)}
    facts = [
        c
        for c in placed(AtEveryIndex(Condition(goal.term, "=="), setting), False)
        if not c.when and c.relation != "!=" and not plainly(c.term, c.relation, setting.domain)
        if all(degree(atom, goal.variables) <= 1 for atom in atoms(rewritten(c.term, own.get)))
    ]
    affine = (part for part in atoms(goal.term) if part.op == "sum" and degree(part, goal.variables) <= 1)
    for part in (*(part for part, role in roles if role == "concave"), *(affine if bounds_entries(setting) else ())):
        signs = (Condition(part, rel) for rel in (">", ">=") if search.prove(setting.holds(part, rel), search.effort))
        facts += islice(signs, 1)
    is_plain = not facts or (not roles and set(facts) <= set(needed(goal.term, setting.domain)))
    if is_plain or roles:
        yield OuterFunction(roles)
    if not is_plain:
        yield OuterOnDomain(roles, tuple(dict.fromkeys(facts)))


def _positive_terms(goal: ConvexPiece) -> Iterator[Rule]:
    """Under a logarithm, share a positive part out among the terms that may be 0, so that each has a logarithm."""
    inside, domain = goal.term.args[0], goal.setting.domain
    found = list(split(inside, goal.variables, avoid=goal.term)) if goal.term.op == "log" else []
    weak = [p for p in found if p.over and not plainly(p.term, ">", domain)]
    if weak and (positive := next((p.term for p in found if plainly(p.term, ">", domain)), None)):
        shares = [positive / mul(len(weak), *map(size, _sides(p))) for p in weak]
        sums = (summed(share + p.weight * p.body, *p.over) for share, p in zip(shares, weak, strict=True))
        whole = add(*sums, *(p.term for p in found if p not in weak), -positive)
        yield WeightedParts(((ONE, apply("log", whole)),))


def _role(search: Search, goal: ConvexPiece, has_logarithm: bool) -> Role | None:
    term, variables, setting = goal.term, goal.variables, goal.setting
    if degree(term, variables) == 2 and search.prove(
        everywhere(setting, variables).holds(scaled(term, variables, 1), ">="), search.effort
    ):
        return "square"
    is_positive = has_logarithm and plainly(term, ">", setting.domain)
    if is_positive and search.prove(goal.about(apply("log", term)), search.effort):
        return "log-convex"
    if search.prove(goal, search.effort):
        is_size = bounds_entries(setting) and search.prove(setting.holds(term, ">="), search.effort)
        return "size" if is_size or plainly(term, ">=", setting.domain) else "convex"
    return "concave" if search.prove(goal.about(-term), search.effort) else None


def borrowing(goal: ConvexPiece, search: Search) -> Iterator[Rule]:
    """Move to each piece the curvature that it lacks. What is left is a quadratic, which may hold eigenvalues."""
    if (found := lifted(search, goal)) is None:
        return
    parts, left = found
    for bounds in _eigenvalue_bounds(goal.about(left)):
        gaps = [(weight, rule.gap(goal.variables, goal.setting)) for weight, rule in bounds]
        rest = left - add(*(weight * gap for weight, gap in gaps))
        if theorem := search.by(goal.about(rest), ConstantHessian(), search.effort):
            pairs = zip(gaps, bounds, strict=True)
            known = (search.by(goal.about(gap), rule, search.effort) for (_, gap), (_, rule) in pairs)
            search.learn(theorem, *filter(None, known))
            yield WeightedParts((*parts, *gaps, (ONE, rest)))


def _eigenvalue_bounds(goal: ConvexPiece) -> Iterator[list[tuple[Term, RayleighQuotient]]]:
    """A bound for each eigenvalue that the quadratic holds, with its weight; or else the bound by the trace."""
    hidden, bounds = Hidden(goal.term), []
    for atom, name in hidden.names.items():
        with suppress(Rejected, SymgdError):
            length, _ = rayleigh(atom, goal.variables, goal.setting)
            slope = hidden.reveal(substitute(derivative(hidden.hide(goal.term), name), {name: ZERO}))
            weight = stored(standard(slope / length, goal.setting.domain))
            bounds.append((weight if atom.op == "λmax" else -weight, RayleighQuotient(atom)))
    yield bounds
    if not bounds and (top := Spectrum.of(-goal.term, goal.variables, goal.setting)) and top.core is not ZERO:
        yield [(top.scale / 2, RayleighQuotient(top.eigenvalue("λmax"), by_trace=True))]
