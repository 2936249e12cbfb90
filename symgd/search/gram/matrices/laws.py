"""Statements about a matrix, which hold at every vector, and the vectors at which a goal needs them."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache

from symgd.kernel.gram import forms
from symgd.kernel.gram.forms import Atom, Form, Vector, Word, peeled
from symgd.kernel.gram.setting import Setting
from symgd.kernel.gram.statements import Both, Inequality, Statement
from symgd.search.gram.clauses import Clause, names_in, substitution
from symgd.search.gram.context import Stated
from symgd.search.gram.matrices.directions import Directions, distinct, operands, size_of
from symgd.search.gram.matrices.facts import equations_in, zero_of
from symgd.search.gram.matrices.relations import Equation, relations
from symgd.search.gram.matrices.words import cuts, height, products, rank

_FEW, _MOST_OF_ONE = 4, 8


@dataclass(frozen=True)
class Law:
    """A clause that compares squared lengths, or lengths, of matrices times one arbitrary vector."""

    source: Stated
    clause: Clause
    variable: Atom
    form: Form

    @cached_property
    def quadratic(self) -> Form:
        """With each length squared."""
        squared = ((c, Form([(m, c / c)])) for m, c in self.form.terms.items())
        return Form.total((c, part * part if next(part.atoms()).kind == "norm" else part) for c, part in squared)

    @cached_property
    def word(self) -> Word:
        """The longest."""
        top = max(products(self.quadratic), key=rank)
        return next(peeled(b)[0] for a, b in cuts(top) if a is self.variable)

    @cached_property
    def equation(self) -> Equation | None:
        zero = zero_of(self.clause.conclusion)  # type: ignore[arg-type]
        return Equation(self, zero, self.variable) if zero else None

    def at(self, v: Vector) -> Form:
        return substitution({self.variable: v})(self.form)


@lru_cache(maxsize=1024)
def is_law(clause: Clause) -> bool:
    if [*clause.sorts.values()] != ["point"] or not isinstance(clause.conclusion, Inequality):
        return False
    (variable,), terms = clause.sorts, clause.conclusion.form.terms
    if any(len(m) != 1 or m[0].kind not in ("inner", "norm") or names_in(c) for m, c in terms.items()):
        return False
    ends = [peeled(b) for (a,) in terms for b in (a.args if a.kind == "inner" else a.args[0].terms)]
    is_linear = all(root is variable and not names_in(word) for word, root in ends)
    return is_linear and any(letter[0] == "image" for word, _ in ends for letter in word)


def law(source: Stated, clause: Clause) -> Law:
    return Law(source, clause, next(iter(clause.sorts)), clause.conclusion.form)  # type: ignore[arg-type, attr-defined]


def inverses(laws: Sequence[Law], word: Word) -> Iterator[Word]:
    """The matrices G of which an equation says that G times the word, or times a sum that holds it, is I."""
    for equation in filter(None, (law.equation for law in laws)):
        words = [peeled(a)[0] for a in equation.vector.terms]
        yield from (own[-1:] for own in words if () in words and own[:-1] == word)


def values(
    setting: Setting, laws: Sequence[Law], goal: Form, given: Sequence[Inequality], hints: Sequence[Vector], wide: bool
) -> list[tuple[Law, Vector]]:
    """First for the bounds, and then for the equations that bring all the words to their normal form."""
    equations = equations_in(given)
    sources = {equation.source for equation in equations}
    others = [known.form for known in given if known not in sources]
    squared = [forms.square(equation.vector) for equation in equations] if wide else []
    directions = Directions(setting, goal, [*others, *squared], hints)
    bounds, found = [law for law in laws if not law.equation], dict[tuple[Law, Vector], Form]()
    parts = [goal, *others, *map(forms.square, directions.written)]
    universal = [law.equation for law in laws if law.equation]
    reached = [relation.form for relation in relations([*equations, *universal], parts)]
    directions.given = [*directions.given, *reached[:_FEW]]
    zero = zero_of(Inequality(goal)) if Inequality(-goal, strict=True) not in given else None
    sides = [v for equation in equations for v in operands(equation.vector)][1:]
    matrices = _matrices(goal, *given, *(law.form for law in laws if law.equation))
    present = {*forms.atoms_in(*parts, *reached, *squared, closed=True)}
    present |= {a for v in directions.written for a in forms.norm(v).atoms()}
    for law in (law for law in bounds if not matrices.isdisjoint(_matrices(law.form))):
        wanted, spare = size_of(setting, law.variable) or "", _FEW * wide
        if zero:  # Only a bound from below at the vector itself shows that it is 0.
            found |= {(law, v): law.at(v) for v in directions.sized(wanted, [*operands(zero), *sides])[:_FEW]}
            continue
        vectors = directions.near(wanted, law.word)
        vectors = [*directions.completed(law.word, inverses(laws, law.word)), *vectors]
        for v in distinct([*vectors, *directions.further(wanted)] if wide else vectors):
            # Unless the problem holds its longest terms, they can only cancel against a square or an equation.
            form = law.at(v)
            is_met = present.issuperset(_longest(form))
            if (is_met or spare) and sum(other is law for other, _ in found) < _MOST_OF_ONE * (1 + wide):
                found[law, v], spare = form, spare - (not is_met)
    for law in () if zero else bounds:  # One bound may leave what another is about, as in the norm of a product.
        left = [form for (other, _), form in found.items() if other.word != law.word]
        left = [Form((m, c) for m, c in form.terms.items() if not present.issuperset(m)) for form in left]
        more = distinct(v for form in left for v in Directions.beside(form, law.word))
        more.sort(key=lambda v: (max(map(height, v.terms)), len(v.terms)))
        found |= {(law, v): law.at(v) for v in more[: _FEW // 2] if (law, v) not in found}
    equations += universal
    parts += found.values()
    needed = ((r.equation.source, Vector.of(r.value)) for r in relations(equations, parts) if r.value)
    return [*found, *dict.fromkeys(needed)]


def _matrices(*parts: object) -> set[str]:
    return {a.args[0] for a in forms.atoms_in(*parts) if a.kind == "matrix"}


def _longest(form: Form) -> list[Atom]:
    def length(a: Atom) -> int:
        return height(a) if a.kind == "inner" else max(map(height, a.args[0].terms))

    atoms = [a for a in form.atoms() if a.kind in ("inner", "norm")]
    return [a for a in atoms if length(a) == max(map(length, atoms))]


@lru_cache(maxsize=512)
def is_attained(statement: Statement) -> bool:
    """Whether it says of one named vector that it is not 0, and then what a matrix does to it."""
    first = statement.parts[0] if isinstance(statement, Both) and statement.parts else None
    points = [a for a in forms.atoms_in(first) if a.kind == "point"]
    return len(points) == 1 and first == Inequality(forms.square(Vector.of(*points)), strict=True)
