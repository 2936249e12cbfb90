"""The facts and squares that might appear in a certificate."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from itertools import combinations, combinations_with_replacement, islice, pairwise, permutations, product

from symgd.kernel.gram import forms
from symgd.kernel.gram.certificates import Fact, Problem
from symgd.kernel.gram.forms import Atom, F, Form, Vector
from symgd.kernel.gram.ratios import ONE, ZERO, Ratio
from symgd.kernel.gram.statements import Curvature
from symgd.search.gram.algebra import Equations, diagonalised, gram, is_inner
from symgd.search.gram.context import LIPSCHITZ, MINIMALITY, NORMS, REASONS, TAYLOR
from symgd.search.gram.costs import Priced, cost_of, prices
from symgd.search.gram.matrices.directions import fits
from symgd.search.gram.matrices.facts import MatrixFacts
from symgd.search.gram.matrices.words import has_matrices
from symgd.search.gram.names import symbols_of
from symgd.search.gram.places import FEW_POINTS, Places

_MOST, _FEW_ROOTS = 400, 3


def is_hopeless(problem: Problem) -> bool:
    """Whether the goal holds a value of a function of which nothing is given that could cancel it."""
    spoken = {*(c.of for c in problem.curvatures), *[F] * bool(problem.setting.minimizers)}
    given = {a for known in problem.given for a in known.form.atoms()}
    values = (m[0] for m, c in problem.goal.form.terms.items() if len(m) == 1 and m[0].kind == "value" and not c.names)
    is_linear = all(len(m) < 2 for m in problem.goal.form.terms)
    is_open = all(sign.relation != "==" for sign in problem.region)
    return is_linear and is_open and any(a.args[1] not in spoken and a not in given for a in values)


class Candidates:
    def __init__(
        self, problem: Problem, hints: Sequence[Vector], reasons: frozenset[str] = REASONS, costs: Sequence[int] = ()
    ) -> None:
        """`costs` are those of the first given inequalities."""
        self.problem, self.reasons, self.prices = problem, reasons, prices(problem, costs)
        self.forms = [problem.goal.form, *(k.form for k in problem.given)]
        self.atoms = forms.atoms_in(*self.forms, closed=True)
        self.hints = [v for v in dict.fromkeys(hints) if v]
        functions = dict.fromkeys((F, *(c.of for c in problem.curvatures)))
        self.at = {fn: Places(problem, fn, self.atoms) for fn in functions}
        self.best = [Vector.of(a) for a in problem.setting.minimizers]
        self.points = self.at[F].points
        """Those of f."""
        self.others = [x for x in self.points if x not in self.best]
        self.matrices = MatrixFacts(problem, self.hints) if has_matrices(*self.forms) else None
        self._stated: dict[Fact, Priced] = {}
        self._squared: dict[Vector | Form, Form] = {}

    @property
    def is_large(self) -> bool:
        return any(len(at.points) > FEW_POINTS for at in self.at.values())

    def stated(self, facts: Iterable[Fact]) -> dict[Fact, Priced]:
        found = {}
        for fact in facts:
            if fact not in self._stated:
                self._stated[fact] = Priced(*fact.state(self.problem), cost_of(fact, self.prices))
            if (said := self._stated[fact]).strict or (said.form and fits(self.problem.setting, said.form)):
                found[fact] = self._stated[fact]
        return found

    def squared(self, root: Vector | Form) -> Form:
        if root not in self._squared:
            self._squared[root] = forms.square(root) if isinstance(root, Vector) else root * root
        return self._squared[root]

    @cached_property
    def bands(self) -> list[tuple[Curvature, Curvature]]:
        pairs = product(self.problem.curvatures, repeat=2)
        return [(low, high) for low, high in pairs if low.side < high.side and low.of is high.of]

    @cached_property
    def _two_sided(self) -> list[Curvature]:
        """The Lipschitz constants of the gradient."""
        return [high for low, high in self.bands if LIPSCHITZ in self.reasons and low.bound == -high.bound]

    def _tangents(self, c: Curvature, pairs: Iterable[tuple[Vector, Vector]]) -> Iterator[Fact]:
        return (Fact("tangent", (c, x, y)) for x, y in pairs if self.at[c.of].has_tangent(x))

    def along(self) -> list[Fact]:
        """Smoothness for each step of the descent, and convexity from each point to the minimiser."""
        facts: list[Fact] = []
        for c in self.problem.curvatures:
            at = self.at[c.of]
            facts += self._tangents(c, pairwise(at.others) if c.side > 0 else product(at.others, at.best))
        return [*facts, *self._common]

    def plain(self) -> list[Fact]:
        """What a textbook proof uses."""
        facts = [fact for c in self.problem.curvatures for fact in self._tangents(c, self.at[c.of].pairs(near=True))]
        for c in self._two_sided:
            facts += [Fact("lipschitz", (c, x, y, True)) for x, y in combinations(self.at[c.of].points, 2)]
        return [*facts, *self._chords(self.at.values()), *self._common]

    def sharp(self, near: bool = True) -> list[Fact]:
        """Facts that imply all others about these points."""
        p, facts = self.problem, list[Fact]()
        for fn, at in self.at.items():
            bands, pairs = [band for band in self.bands if band[0].of is fn], at.pairs(near)
            own = [Fact("interpolation", (*band, x, y)) for band in bands if _is_open(band) for x, y in pairs]
            facts += own or [fact for c in at.curvatures for fact in self._tangents(c, pairs)]
            for band in (band for band in bands if not _is_open(band)):
                directions = [Vector.of(a).scaled(s) for a in self.vector_atoms for s in (1, -1)]
                facts += [Fact("quadratic", (*band, *pair, v)) for pair in pairwise(at.points) for v in directions]
        if MINIMALITY in self.reasons and not any(low.bound == ZERO and low.of is F for low, _ in self.bands):
            highs = [c for c in self.at[F].curvatures if c.side > 0]
            facts += [Fact("gap", (c, best, x)) for c in highs for best in p.setting.minimizers for x in self.others]
        return [*facts, *self._chords(at for at in self.at.values() if not at.is_smooth), *self._common]

    def backward(self) -> list[Fact]:
        """Half of the sharp facts, which bounds on f usually need: from each point to the last and to the minimiser."""
        pairs = {*((y, x) for x, y in pairwise(self.others)), *product(self.others, self.best)}
        return [fact for fact in self.sharp() if fact.rule != "interpolation" or fact.args[2:] in pairs]

    @cached_property
    def vector_atoms(self) -> list[Atom]:
        vectors = [x for at in self.at.values() for x in at.points]
        vectors += [at.gradient(x) for at in self.at.values() if at.is_smooth for x in at.points]
        paired = (b for a in self.atoms if a.kind == "inner" for b in a.args)
        return list(dict.fromkeys((*(a for v in vectors for a in v.terms), *paired)))

    @cached_property
    def _common(self) -> list[Fact]:
        p = self.problem
        facts = [Fact("given", (known,)) for known in p.given]
        if MINIMALITY in self.reasons:
            facts += [Fact("minimum", (best, x)) for best in p.setting.minimizers for x in self.points]
        return [*facts, *self._vanishing(), *self._second_order(), *islice(self._norms(), _MOST)]

    def _chords(self, places: Iterable[Places]) -> Iterator[Fact]:
        return (Fact("chord", (c, *chord)) for at in places for chord in at.chords() for c in at.curvatures)

    def _vanishing(self) -> Iterator[Fact]:
        if self.matrices:
            tangents = (fact for c in self.problem.curvatures for fact in self._tangents(c, self.at[c.of].pairs(True)))
            yield from self.matrices.vanishing([said.form for said in self.stated(tangents).values()])
            return
        for known in self.problem.given:
            if all(map(is_inner, known.form.terms)):
                found, done = diagonalised(gram(known.form))
                if done and len(found) == 1:
                    zero = Vector(found[0][1].items())
                    for a, side in product(self.vector_atoms, (1, -1)):
                        yield Fact("vanishing", (known, zero, Vector.of(a).scaled(side)))

    def _second_order(self) -> Iterator[Fact]:
        middles = [a for a in self.atoms if a.kind == "between"]
        if TAYLOR in self.reasons:
            yield from (Fact("taylor", (z, side)) for z in middles for side in (1, -1))
            paired = {b for a in self.atoms if a.kind == "inner" for b in a.args}
            paired |= {b for a in self.atoms if a.kind == "norm" for b in a.args[0].terms}
            yield from (Fact("segment", (z,)) for z in middles if z in paired)
        curved = [a for a in self.atoms if a.kind == "hessian"]
        places = dict.fromkeys((*(a.args[0] for a in curved), *map(Vector.of, middles)))
        directions = [*(z.args[1] - z.args[0] for z in middles), *(Vector.of(a.args[1]) for a in curved)]
        directions += [v for v in self.hints if all(a.kind != "hessian" for a in v.terms)]
        twice = [c for c in self.problem.curvatures if self.problem.setting.order(c.of) == 2]
        for c, x, v in product(twice, places, dict.fromkeys(directions)):
            yield Fact("hessian", (c, x, v))
        images = (a for a in self.atoms if a.kind == "norm" or (a.kind == "inner" and a.args[0] is a.args[1]))
        if any(b.kind == "hessian" for a in images for b in (a.args[0].terms if a.kind == "norm" else a.args)):
            for band, x, v in product([b for b in self.bands if b[0] in twice], places, dict.fromkeys(directions)):
                yield Fact("spectrum", (*band, x, v))
        for best in self.problem.setting.minimizers if MINIMALITY in self.reasons else ():
            yield from (Fact("valley", (best, v)) for v in dict.fromkeys(directions) if Vector.of(best) in places)

    @cached_property
    def roots(self) -> list[Atom]:
        return list(dict.fromkeys(a for form in self.forms for a in form.atoms() if a.kind in ("norm", "abs", "root")))

    def _norms(self) -> Iterator[Fact]:
        p = self.problem
        sizes = [Fact("size", (a,)) for a in self.roots]
        yield from sizes
        for known in p.given:  # ‖v‖ ≤ B gives B² − ‖v‖² = (B − ‖v‖)² + 2‖v‖(B − ‖v‖).
            own = list(known.form.atoms())
            if len(self.roots) > _FEW_ROOTS and len(own) == 1 and own[0] in self.roots and known.form.terms.get(()):
                bound = Fact("given", (known,))
                yield from (Fact("product", (bound, other)) for other in (Fact("size", tuple(own)), bound))
        yield from (Fact("product", pair) for pair in combinations(sizes, 2))
        lengths = [a.args[0] for a in self.roots if a.kind == "norm"]
        linear = [
            Fact("given", (k,)) for k in p.given if any(a in self.roots or a.kind == "least" for a in k.form.atoms())
        ]
        for c in self._two_sided if lengths else ():
            at = self.at[c.of]
            linear += [Fact("lipschitz", (c, x, y, False)) for x, y in combinations(at.points, 2)]
            for x, y in combinations(at.points, 2):
                sizes_of = (p.norm(x - y) + p.norm(at.gradient(x) - at.gradient(y))).atoms()
                lengths += [a.args[0] for a in sizes_of if a.kind == "norm" and a.args[0] not in lengths]
        if NORMS in self.reasons:
            if any(len(m) > 1 and any(a.kind == "inner" for a in m) for m in p.goal.form.terms):
                yield from (Fact("cauchy", (u, v, True)) for u, v in combinations(self.hints, 2))
            sides = dict.fromkeys((*lengths, *(self.hints if lengths else ())))
            yield from (Fact("cauchy", (u, v.scaled(s), False)) for u, v in combinations(sides, 2) for s in (1, -1))
            linear += self._triangles(lengths)
        yield from linear
        if any(len(m) > 1 or m[0] not in self.roots for m in p.goal.form.terms if m):
            yield from (Fact("product", pair) for pair in product(linear, sizes))
            assumed = [fact for fact in linear if fact.rule == "given"]
            yield from (Fact("product", pair) for pair in combinations_with_replacement(assumed, 2))

    def _triangles(self, lengths: list[Vector]) -> Iterator[Fact]:
        """For each length, the ways to write it as a combination of up to three others."""
        for whole in lengths[:8]:
            rest = [v for v in lengths[:8] if v != whole]
            for sides in (*combinations(rest, 2), *combinations(rest, 3)):
                system = Equations()
                if system.match({v: v.terms for v in sides}, whole.terms) and all(map(system.value, sides)):
                    yield Fact("triangle", tuple(v.scaled(system.value(v)) for v in sides))

    @cached_property
    def few_squares(self) -> list[Vector | Form]:
        """Gradients, what the claim itself measures, and the last distance. They leave little choice of multipliers."""
        smooth = [at for at in self.at.values() if at.is_smooth]
        slopes = (at.gradient(x) for at in smooth for x in at.points)
        last = (x - best for at in self.at.values() for x in at.others[-1:] for best in at.best)
        return [v for v in dict.fromkeys((*slopes, *self.hints, *last, *self._moves())) if v]

    def _moves(self) -> Iterator[Vector]:
        """How far a projection or a proximal map moves a point, and how two such moves differ."""
        maps = [a for a in self.atoms if a.kind == "applied"][:4]
        moves = [a.args[1] - Vector.of(a) for a in maps]
        yield from moves
        yield from (one - other for one, other in combinations(moves, 2))
        for (a, b), c in product(combinations(maps, 2), self.problem.curvatures):  # As for a parabola.
            if c.side < 0 and c.bound and a.args[2] and a.args[::2] == b.args[::2]:
                yield a.args[1] - b.args[1] - (Vector.of(a) - Vector.of(b)).scaled(1 + a.args[2] * c.bound)
        for move, best in product(moves, self.at[F].best):  # Against the move that leaves the best point in place.
            steps = (c for a, c in move.terms.items() if a.kind == "gradient" and a.args[1] is F)
            yield from (move - self.at[F].gradient(best).scaled(c) for c in steps)
        yield from (Vector.of(a) - x for a in maps for x in self.points[:FEW_POINTS])

    @cached_property
    def squares(self) -> list[Vector | Form]:
        """Vectors, and combinations of norms, whose squares a textbook proof might drop."""
        found = [*self.few_squares, *map(Vector.of, self.vector_atoms)]
        bounds = [c.bound for c in self.problem.curvatures if c.bound]
        for at in self.at.values():
            for x, y in (pair for pair in at.pairs(near=True) if at.points.index(pair[0]) < at.points.index(pair[1])):
                change = at.gradient(x) - at.gradient(y) if at.is_smooth else Vector()
                found += [
                    x - y,
                    change,
                    *(change - (x - y).scaled(c.bound) for c in at.curvatures if c.bound and change),
                ]
        for form in (self.problem.goal.form, *self.forms[1:6]):
            found += [Vector(row.items()) for _, row in diagonalised(gram(form))[0]]
        scales = dict.fromkeys((ONE, *map(Ratio.symbol, sorted(symbols_of(self.problem.goal.form))), *bounds))
        lengths = [Form.of(a) for a in self.roots[:5]]
        found += [a - b.scaled(scale) for a, b in permutations(lengths, 2) for scale in scales]
        if self.problem.goal.form.terms.get(()):  # A length may also be compared with a number.
            levels = (c for form in self.forms for m, c in form.terms.items() if len(m) == 1 and m[0] in self.roots)
            found += [a - Form.of(c * s) for c in dict.fromkeys(levels) for a in lengths for s in (1, -1) if c.names]
        found += self.matrices.squares if self.matrices else []
        return [root for root in dict.fromkeys(found) if root and fits(self.problem.setting, self.squared(root))]


def _is_open(band: tuple[Curvature, Curvature]) -> bool:
    return band[0].bound != band[1].bound
