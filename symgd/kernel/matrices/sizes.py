"""Questions with shapes at given sizes, where they are questions about written-out formulas."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import Any

from symgd.core.conditions import Condition
from symgd.core.definedness import conditions_of
from symgd.core.domain import Domain
from symgd.core.function import Function
from symgd.core.kinds import Kind
from symgd.core.matrices.formula import MatrixFormula, requirements
from symgd.core.matrices.indexed import dimension, index, indices, opened, renamed, rewritten, summed
from symgd.core.matrices.instances import Instance, of_kind, truth
from symgd.core.matrices.shapes import Declared, Shape, dimensions
from symgd.core.matrices.sizes import is_whole_power
from symgd.core.terms import ONE, Term, subterms, var
from symgd.kernel.formulas.claims import Sign
from symgd.kernel.formulas.curvature import Beta, Constant, IsConvex
from symgd.kernel.formulas.regularity import satisfied
from symgd.kernel.formulas.statements import Equal
from symgd.kernel.logic import AtLeast, AtMost, Not
from symgd.kernel.matrices.claims import AtEveryIndex, ConvexPiece, Setting
from symgd.kernel.matrices.equality import EqualArrays
from symgd.kernel.matrices.signs import for_proofs
from symgd.kernel.theorems import Claim, Rule, require

Values = tuple[tuple[str, Term], ...]


def _forced(values: Values, setting: Setting) -> Iterator[Claim]:
    """That the domain leaves each name no other value. A size is whole, so it need only be nearer than 1."""
    shapes, domain = dict(setting.shapes), for_proofs(setting.domain)
    for name, value in values:
        if name in dimensions(shapes) and value.integer:
            yield from (Sign(1 + side * (var(name) - value), ">", domain) for side in (1, -1))
        else:
            require(shapes.get(name) == Shape() and not value.free and not conditions_of(value), "not a scalar")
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
            single = {i: index(dimension(i), 0) for i in indices(term) if values.get(dimension(i)) is ONE}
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
    """

    values: Values

    def premises(
        self,
        claim: EqualArrays
        | IsConvex
        | AtMost[Constant]
        | AtLeast[Constant]
        | Not[EqualArrays]
        | Not[IsConvex]
        | Not[AtMost[Beta]],
    ) -> list[Claim]:
        asked: Any = claim.of if isinstance(claim, Not) else claim
        f = asked if isinstance(asked, EqualArrays) else asked.f if isinstance(asked, IsConvex) else asked.of.f
        require(f.shapes and not any(value.free or conditions_of(value) for _, value in self.values), "not numbers")
        setting = Setting.of(f.shapes, f.on)
        instance, domain = self.instance(f.shapes), setting.domain
        kinds = (c for name, shape in f.shapes if shape.kind for c in of_kind(instance.arrays[name], shape.kind))
        goals = [] if isinstance(claim, Not) else list(_forced(self.values, setting))

        def conditions(term: Term, written: tuple[Condition, ...]) -> tuple[Condition, ...]:
            powers = (
                t for t in subterms(term, *(p.term for c in written for p in (c, *c.when))) if is_whole_power(t, domain)
            )
            require(all(t.args[1].free <= dict(self.values).keys() for t in powers), "a whole exponent has no value")
            return _open(instance.conditions(MatrixFormula(term, Shape(), tuple(requirements(term, written, domain)))))

        def value(term: Term) -> Term:
            return instance.rows(MatrixFormula(term, Shape()))[0][0]

        on = Domain(conditions(ONE, f.on.conditions)).where(*_open(kinds))
        if isinstance(f, EqualArrays):
            inside, needs = (conditions(side.term, side.conditions) for side in (f.reference, f.answer))
            # Where a need plainly fails, the answer has no entries, and any will do.
            answer = f.reference if needs and not needs[-1].when and truth(needs[-1]) is False else f.answer
            require(all(value(a) is value(b) for a, b in f.sides), "the shapes differ")
            result: Claim = Equal(instance.rows(answer), instance.rows(f.reference), on.where(*inside), needs)
        else:
            g = self._function(f, instance, value(f.term), conditions(f.term, f.conditions), on)
            result = IsConvex(g)
            if not isinstance(asked, IsConvex):
                require(not any(dict(f.shapes)[name].kind for name in f.variables), "a variable is symmetric")
                if isinstance(end := asked.value, Term):
                    require(end.free.isdisjoint(f.variables) and not indices(end), "not an end")
                    require(not (asked.of.uniform and end.free) and setting.admit(end) is not None, "not an end")
                    goals += [] if isinstance(claim, Not) else satisfied(conditions(end, ()), g.domain)
                result = replace(asked, of=replace(asked.of, f=g), value=value(end) if isinstance(end, Term) else end)
        return [Not(result) if isinstance(claim, Not) else result, *goals]

    def instance(self, shapes: Declared) -> Instance:
        """Each entry and scalar is its value or, if it has none, its name."""
        values, declared = dict(self.values), dict(shapes)
        require(all((values.get(name, var(name)).integer or 0) >= 1 for name in dimensions(declared)), "not a size")
        sized = Instance({name: values[name] for name in dimensions(declared)}, {})
        require(sum(sized.size(s.rows) * sized.size(s.columns) for s in declared.values()) <= 200_000, "too large")
        cells = {
            name: tuple(tuple(values.get(x) or var(x) for x in row) for row in entry_names(name, shape, sized))
            for name, shape in shapes
        }
        scalars = {name: cells.pop(name)[0][0] for name, shape in shapes if not shape.dimensions}
        return Instance({**sized.scalars, **scalars}, cells)

    def _function(self, f: Function, at: Instance, term: Term, needs: tuple[Condition, ...], on: Domain) -> Function:
        shapes = dict(f.shapes)
        names = {name: [x for row in entry_names(name, shapes[name], at) for x in row] for name in shapes}
        variables = tuple(dict.fromkeys(x for name in f.variables for x in names[name]))
        require(dict(self.values).keys().isdisjoint(variables), "a variable has a value")
        others = {x for own in names.values() for x in own} - {*variables, *dict(self.values)}
        return Function(term, variables, tuple(sorted(others)), needs, on)


def _open(conditions: Iterable[Condition]) -> tuple[Condition, ...]:
    """Those that are not plainly true, up to the first that is plainly false. Later ones might be undefined."""
    found = []
    for c in conditions:
        found += [c] if isinstance(c, Kind) or not truth(c) else []
        if not c.when and truth(c) is False:
            break
    return tuple(dict.fromkeys(found))
