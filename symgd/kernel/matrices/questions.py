"""Equality, convexity, β and μ with shapes: for all sizes by their definitions, or written out at given sizes."""

import math
from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import Any

from symgd.core.atoms import conditions_of
from symgd.core.domain import Condition, Domain, Kind
from symgd.core.function import Function
from symgd.core.matrices import indexed, shapes
from symgd.core.matrices.indexed import dimension, indices, opened, renamed, rewritten, summed
from symgd.core.matrices.instances import Instance, of_kind, truth
from symgd.core.matrices.shapes import Declared, MatrixFormula, Shape, dimensions, is_whole, requirements
from symgd.core.terms import ONE, Term, add, subterms, summands, var
from symgd.kernel.formulas.claims import Equal, Sign, satisfied
from symgd.kernel.formulas.curvature import Beta, Constant, IsConvex, Mu
from symgd.kernel.matrices.conditions import AtEveryIndex, Indexed, Setting
from symgd.kernel.matrices.convexity import ConvexPiece, bend, degree, linear_growth, rayleigh, smooth, spread
from symgd.kernel.theorems import AtLeast, AtMost, Claim, Compared, Not, Rejected, Rule, require

Values = tuple[tuple[str, Term], ...]
Edges = tuple[tuple[Condition, Term], ...]
_Bending = IsConvex | AtMost[Constant] | AtLeast[Constant] | Not[IsConvex] | Not[AtMost[Beta]]


class EqualArrays(Claim):
    """At all sizes and scalars in `on`, the two have one shape. For all arrays of the declared shapes at which the
    reference is defined, so is the answer, and they are equal."""

    answer: MatrixFormula
    reference: MatrixFormula
    shapes: Declared
    on: Domain
    public = is_indexed = True

    def __post_init__(self) -> None:
        for formula in (self.answer, self.reference):
            conditions = (*formula.conditions, *self.on.conditions)
            shapes.require_well_formed(self.shapes, (formula.term, *conditions), formula.shape)

    @property
    def sides(self) -> list[tuple[Term, Term]]:
        """The numbers of rows, and those of columns, where they are not written alike."""
        a, b = self.answer.shape, self.reference.shape
        pairs = ((a.rows, b.rows), (a.columns, b.columns))
        return [(indexed.size(x or "1"), indexed.size(y or "1")) for x, y in pairs if x != y]


class EntryByEntry(Rule):
    """Arrays are equal if their entries are. Where their shapes are not written alike, a size must be 1."""

    def premises(self, claim: EqualArrays) -> list[Claim]:
        whole, answer, reference = Setting.of(claim.shapes, claim.on), claim.answer, claim.reference
        setting = whole.where(*requirements(reference.term, reference.conditions, whole.domain))
        needs = requirements(answer.term, answer.conditions, whole.domain)
        ones = [whole.holds(2 - side, ">") for pair in claim.sides for side in pair]
        return [*ones, setting.where(*needs).holds(reference.term - answer.term, "=="), *setting.goals(needs)]


class OtherSizes(Rule):
    """Arrays differ if their numbers of rows or of columns do, at some sizes and scalars that the claim is about."""

    def premises(self, claim: Not[EqualArrays]) -> list[Claim]:
        answer, reference = (tuple((pair[k],) for pair in claim.of.sides) for k in (0, 1))
        return [Not(Equal(answer, reference, Setting.of(claim.of.shapes, claim.of.on).domain, ()))]


def convex_domain(f: Function, may_end: bool, edges: Edges = ()) -> tuple[Setting, list[Claim]]:
    """Where f is defined, and what shows that to be all values or, if it `may_end`, cut out by linear inequalities
    and by `edges`: each a condition with a concave term that is positive, or not negative, just where it holds."""
    require(f.shapes, "no shapes")
    whole = Setting.of(f.shapes, f.on)
    needs = requirements(f.term, f.conditions, whole.domain)
    moving = [c for c in (*f.on.conditions, *needs) if not c.free.isdisjoint(f.variables)]
    ends = (c for c in moving if may_end and c.relation != "!=" and not c.when and not isinstance(c, Kind))
    others = set(moving) - {c for c in ends if degree(c.term, f.variables) <= 1}
    require(others.isdisjoint(f.on.conditions), "`on` is not of that form")
    cut_out, goals = whole.where(*(c for c in needs if c not in others)), list[Claim]()
    for c in (c for c in needs if c in others):
        if (h := dict(edges).get(c)) is None:
            goals += cut_out.goals([c])
        else:
            edge = Condition(h, ">" if c.relation == ">" else ">=")
            is_root = h.op == "pow" and h.args[0] is c.term and c == Condition(c.term, edge.relation)
            back = [cut_out.holds(h.args[1], ">"), cut_out.holds(c.term, ">=")] if is_root else None
            goals += [*cut_out.admit(h), *cut_out.where(c).goals([edge]), *(back or cut_out.where(edge).goals([c]))]
            goals.append(ConvexPiece(-h, f.variables, cut_out))
        cut_out = cut_out.where(c)
    return whole.where(*needs), goals


def _end(claim: Compared[Beta | Mu], may_end: bool = False) -> tuple[Term, Term, Setting, list[Claim]]:
    """The end of a constant, ‖w‖², the setting, and what shows the function and the end to be defined on it."""
    f, value, shapes = claim.of.f, claim.value, dict(claim.of.f.shapes)
    if not isinstance(value, Term) or degree(value, f.variables) or indices(value) or claim.of.uniform:
        raise Rejected("not a finite end in the data")
    setting, goals = convex_domain(f, may_end)
    require(not any(shapes[name].kind for name in f.variables), "a variable is symmetric")
    cells = ((indexed.entry(n, *at) if (at := shapes[n].indices) else var(n), shapes[n].indices) for n in f.variables)
    return value, add(*(summed(x**2, *over) for x, over in cells)), setting, [*goals, *setting.admit(value)]


class ForAllSizes(Rule):
    """The definitions of convexity, β and μ."""

    def premises(self, claim: IsConvex | AtMost[Beta] | AtLeast[Mu]) -> list[Claim]:
        if isinstance(claim, IsConvex):
            setting, goals = convex_domain(claim.f, may_end=True)
            return [ConvexPiece(claim.f.term, claim.f.variables, setting), *goals]
        f, (value, length, setting, goals) = claim.of.f, _end(claim, may_end=True)
        piece, bowl = ConvexPiece(f.term, f.variables, setting), value * length / 2
        if isinstance(claim.of, Mu):
            return [piece.about(f.term - bowl), *goals]
        return [piece.about(bowl - f.term), *goals, *smooth(piece, kinks=True)]


class OnConvexSet(Indexed):
    """The definition of convexity, on a domain with curved `edges`."""

    edges: Edges

    def premises(self, claim: IsConvex) -> list[Claim]:
        setting, goals = convex_domain(claim.f, True, self.edges)
        return [ConvexPiece(claim.f.term, claim.f.variables, setting), *goals]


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
            curve, more = bend(f.term, f.variables), smooth(piece, kinks=False)
        else:
            require(not indices(*self.split) and degree(self.split[0], f.variables) <= 2, "not a quadratic and a rest")
            curve, more = bend(self.split[0], f.variables), linear_growth(piece.about(self.split[1]))
            goals.append(setting.holds(spread(f.term - add(*self.split), f.variables), "=="))
        expected = self.shift * length + self.scale * rayleigh(self.eigenvalue, f.variables, setting)[1]
        return [setting.holds(curve - expected, "=="), *goals, *more]


def _forced(values: Values, setting: Setting) -> Iterator[Claim]:
    """That the domain leaves each name no other value. A size is whole, so it need only be nearer than 1."""
    shapes, domain = dict(setting.shapes), setting.domain
    for name, value in values:
        if name in dimensions(shapes) and value.integer:
            yield from (Sign(1 + side * (var(name) - value), ">", domain) for side in (1, -1))
        else:
            require(shapes.get(name) == Shape() and not value.free and not conditions_of(value), "not a scalar")
            require(value.integer is not None or not is_whole(var(name), domain), "a whole exponent must stay one")
            yield Sign(var(name) - value, "==", domain)


class PinnedValues(Rule):
    """Put in the values that the domain forces. Along a size of 1, all indices are one, and a sum has one term."""

    values: Values

    def premises(self, claim: AtEveryIndex | ConvexPiece) -> list[Claim]:
        values = dict(self.values)

        def rule(t: Term) -> Term | None:
            over, body = opened(t) if t.op in ("sum", "det", "inverse") else ([], t)
            if (kept := [i for i in over if values.get(dimension(i)) is not ONE]) == over:
                return values.get(t.value) if t.op == "var" else None
            return summed(changed(body), *kept) if t.op == "sum" else changed(body) ** (1 if t.op == "det" else -1)

        def changed(term: Term) -> Term:
            single = {i: indexed.index(dimension(i), 0) for i in indices(term) if values.get(dimension(i)) is ONE}
            return rewritten(renamed(term, single), rule)

        goals = list(_forced(self.values, claim.setting))
        setting = replace(claim.setting, given=()).where(*(c.mapped(changed) for c in claim.setting.given))
        if isinstance(claim, AtEveryIndex):
            return [*setting.goals([claim.condition.mapped(changed)]), *goals]
        return [ConvexPiece(changed(claim.term), claim.variables, setting), *goals]


def entry_names(name: str, shape: Shape, sized: Instance) -> list[list[str]]:
    """As `w[2]` and `X[1, 2]`, in rows. A vector has one column, and a symmetric matrix one name for both places."""
    height, width = (*map(sized.size, shape.dimensions), 1, 1)[:2]
    places = ([(i + 1, j + 1)[: len(shape.dimensions)] for j in range(width)] for i in range(height))
    return [[f"{name}{sorted(at) if shape.kind else list(at) or ''}" for at in row] for row in places]


class AtSizes(Rule):
    """With a value for each size, a claim with shapes is one about formulas in the entries.

    To prove it so, the domain must force the `values`. To refute it, any will do, also for the entries of the data.
    Any will also do to show that no one β serves all sizes and data.
    """

    values: Values

    def premises(self, claim: EqualArrays | Not[EqualArrays] | _Bending) -> list[Claim]:
        asked: Any = claim.of if isinstance(claim, Not) else claim
        f = asked if isinstance(asked, EqualArrays) else asked.f if isinstance(asked, IsConvex) else asked.of.f
        require(f.shapes and not any(value.free or conditions_of(value) for _, value in self.values), "not numbers")
        setting = Setting.of(f.shapes, f.on)
        instance, domain = self.instance(f.shapes), setting.domain
        kinds = (c for name, shape in f.shapes if shape.kind for c in of_kind(instance.arrays[name], shape.kind))
        is_unbounded = isinstance(claim, AtLeast) and claim == AtLeast(Beta(claim.of.f, uniform=True), math.inf)
        goals = [] if isinstance(claim, Not) or is_unbounded else list(_forced(self.values, setting))

        def conditions(term: Term, written: tuple[Condition, ...]) -> tuple[Condition, ...]:
            parts = subterms(term, *(part.term for c in written for part in (c, *c.when)))
            exponents = (t.args[1] for t in parts if shapes.is_whole_power(t, domain))
            require(all(instance.value(k, {}).integer is not None for k in exponents), "not a whole exponent")
            return _open(instance.conditions(MatrixFormula(term, Shape(), tuple(requirements(term, written, domain)))))

        on = Domain(conditions(ONE, f.on.conditions)).where(*_open(kinds))
        if isinstance(f, EqualArrays):
            inside, needs = (conditions(side.term, side.conditions) for side in (f.reference, f.answer))
            # Where a need plainly fails, the answer has no entries, and any will do.
            answer = f.reference if needs and not needs[-1].when and truth(needs[-1]) is False else f.answer
            require(all(instance.value(a, {}) is instance.value(b, {}) for a, b in f.sides), "the shapes differ")
            result: Claim = Equal(instance.rows(answer), instance.rows(f.reference), on.where(*inside), needs)
        else:
            g = self._function(f, instance, instance.value(f.term, {}), conditions(f.term, f.conditions), on)
            result = IsConvex(g)
            if not isinstance(asked, IsConvex):
                require(not any(dict(f.shapes)[name].kind for name in f.variables), "a variable is symmetric")
                if isinstance(end := asked.value, Term):
                    require(end.free.isdisjoint(f.variables) and not indices(end), "not an end")
                    require(not (asked.of.uniform and end.free) and setting.admit(end) is not None, "not an end")
                    goals += [] if isinstance(claim, Not) else satisfied(conditions(end, ()), g.domain)
                    end = instance.value(end, {})
                result = replace(asked, of=replace(asked.of, f=g), value=end)
        return [Not(result) if isinstance(claim, Not) else result, *goals]

    def instance(self, shapes: Declared) -> Instance:
        """Each entry and scalar is its value or, if it has none, its name."""
        values, declared = dict(self.values), dict(shapes)
        require(all((values.get(name, var(name)).integer or 0) >= 1 for name in dimensions(declared)), "not a size")
        sized = Instance({name: values[name] for name in dimensions(declared)}, {})
        require(sum(sized.size(s.rows) * sized.size(s.columns) for s in declared.values()) <= 200_000, "too large")
        names = {name: entry_names(name, shape, sized) for name, shape in shapes}
        cells = {name: tuple(tuple(values.get(x) or var(x) for x in row) for row in names[name]) for name in names}
        scalars = {name: cells.pop(name)[0][0] for name, shape in shapes if not shape.dimensions}
        return Instance({**sized.scalars, **scalars}, cells)

    def _function(self, f: Function, at: Instance, term: Term, needs: tuple[Condition, ...], on: Domain) -> Function:
        names = {name: [x for row in entry_names(name, shape, at) for x in row] for name, shape in f.shapes}
        variables = tuple(dict.fromkeys(x for name in f.variables for x in names[name]))
        require(dict(self.values).keys().isdisjoint(variables), "a variable has a value")
        others = {x for own in names.values() for x in own} - {*variables, *dict(self.values)}
        return Function(term, variables, tuple(sorted(others)), needs, on)


class EqualEntries(Rule):
    """Σ g(wᵢ) bends at least as far as g: where each of the n entries is t, it is n·g(t), and ‖w‖² is n·t²."""

    def premises(self, claim: AtLeast[Beta] | AtMost[Mu]) -> list[Claim]:
        f, shapes = claim.of.f, [shape for _, shape in claim.of.f.shapes]
        require(len(shapes) == len(shapes[0].dimensions) == 1 and not (f.on.conditions or shapes[0].kind), "no vector")
        n, sums = shapes[0].dimensions[0], [indexed.parted(part, part.free)[1] for part in summands(f.term)]
        bodies = [opened(t)[1] if t.op == "sum" else t for t in sums if t.free]
        for t in (*bodies, *(part.term for c in f.conditions for part in (c, *c.when))):
            require(len(indices(t)) <= 1 and n not in t.free and "#" not in "".join(t.free), "not about one entry")
        require(all(len(opened(t)[0]) == 1 for t in sums if t.op == "sum"), "a double sum")
        require(not n.isdigit() and not (isinstance(claim.value, Term) and claim.value.free), "not a number")
        single, *goals = AtSizes(((n, ONE),)).premises(claim)
        return [single, *goals[2:]]  # The size need not be forced to be 1.


def _open(conditions: Iterable[Condition]) -> tuple[Condition, ...]:
    """Those that are not plainly true, up to the first that is plainly false. Later ones might be undefined."""
    found = []
    for c in conditions:
        found += [c] if isinstance(c, Kind) or not truth(c) else []
        if not c.when and truth(c) is False:
            break
    return tuple(dict.fromkeys(found))
