"""The `shapes` line, and what matrices add to the assumptions."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import replace
from typing import Any, NamedTuple

from symgd.core.budget import Budget
from symgd.core.errors import InputError, LimitError
from symgd.kernel.gram import forms
from symgd.kernel.gram.forms import Form
from symgd.kernel.gram.ratios import Ratio
from symgd.kernel.gram.statements import Compound, Constraint, Every, Implies, Inequality, Statement
from symgd.proofs.assumptions import Assumptions
from symgd.proofs.matrices.arrays import Arrays
from symgd.proofs.matrices.gaps import with_gaps
from symgd.proofs.matrices.sentences import DESCRIBED, KIND, SYMMETRIC, Sentences, having, kinds_in
from symgd.proofs.matrices.symbols import point
from symgd.proofs.reader import Reader
from symgd.proofs.scope import Scope
from symgd.proofs.topic import Topic
from symgd.search.gram.assertions import Assertion
from symgd.search.gram.clauses import Clause
from symgd.search.gram.context import Context, Stated
from symgd.search.gram.covering import Means
from symgd.search.gram.matrices.facts import zero_of
from symgd.search.gram.matrices.laws import is_attained, is_law
from symgd.search.gram.matrices.words import as_square, is_inner
from symgd.search.gram.proved import Effort
from symgd.search.gram.proving import Prover
from symgd.search.gram.statements import both
from symgd.syntax.algebras.algebra import Unable
from symgd.syntax.matrices.shapes import written_shape
from symgd.syntax.names import canonical
from symgd.syntax.notation import GREEK_NAMES
from symgd.syntax.proofs.clauses import name_of
from symgd.syntax.proofs.lines import Line, Span
from symgd.syntax.tree import Node

_EXAMPLE = "write shapes A: n x d; H: d x d symmetric; w: d; eta: scalar"
_IN_A_SPACE = r"(.+?)(?: in |\s*(?:∈|\\in)\s*)(?:R|ℝ|\\mathbb\s*\{?R\}?)(?:\^\{(.+?)\}|\^\((.+?)\)|\^(\w+)|)(.*)"
_CONDITIONAL = r"\b(?:if|iff|or|not|for|there|exists|implies|when\w*)\b|[⇒⇔∀∃]|=>"
_MULTIPLE = r"(?:0|[\w\\*/. ]*\bI(?:_\w)?(?:\s*/\s*\w+)?)"
_ORDER = r"\s*(?:<=?|>=?|[≤≥⪯⪰≼≽≺≻]|\\(?:prec|succ)(?:eq)?|\\[lg]eq?)\s*"
_SECONDS = 60.0
"""To show that a matrix is invertible. The search ends far sooner, by counted work."""


class Item(NamedTuple):
    name: Span
    sides: tuple[str, ...]
    kinds: list[str]


def items(line: Line) -> Iterator[Item]:
    if line.reason is not None or not line.body:
        raise (line.reason or line.body).error(_EXAMPLE)
    for group in line.body.split(";"):
        for part in _declarations(group):
            if found := part.match(r"(.+?):(.+)"):
                names, text = found[1], str(found[2])
            elif found := part.match(_IN_A_SPACE):
                names, text = found[1], " ".join(map(str, found[2:])).strip() or "scalar"
            else:
                raise part.error(_EXAMPLE)
            kinds, sides = kinds_in(text), re.sub(rf"(?i)\b(?:{KIND}|and|with)\b|[{{}}]", " ", text)
            for name in names.split(r",|\band\b"):
                try:
                    shape = written_shape(name.tidy, sides, text.strip())
                except LimitError:
                    raise
                except InputError as error:
                    raise found[2].error(str(error)) from None
                if shape.columns and not shape.rows:
                    raise name.error("a vector is a column: declare it as `a: d`, and write a^T for the row")
                dimensions = tuple(map(canonical, shape.dimensions))
                if kinds and not dimensions:
                    raise name.error(f"only a matrix is {kinds[0]}: {_EXAMPLE}")
                yield Item(name, dimensions * 2 if kinds and len(dimensions) == 1 else dimensions, kinds)


def _declarations(group: Span) -> Iterator[Span]:
    """`A, B: n x d, y: n` is two."""
    start, text = 0, str(group)
    colons = [found.start() for found in re.finditer(":", text)]
    for colon in colons[:-1]:
        comma = re.compile(rf",(?!\s*(?:{KIND})\b)", re.I).search(text, colon)
        if comma and comma.start() >= start:
            yield group.part(start, comma.start())
            start = comma.end()
    yield group.part(start)


class Matrices(Topic):
    def __init__(self) -> None:
        self._assumed: list[Span] = []
        """The assumptions that hold outright, from which a matrix may be known to be symmetric before it is named."""
        self._read: dict[Statement, Statement] = {}
        self._scope: Scope | None = None

    @property
    def arrays(self) -> Arrays:
        assert self._scope is not None
        return self._scope.topic(Arrays)

    def announce(self, statement: Assumptions, line: Line) -> None:
        self._scope = scope = statement.scope
        self.arrays.spaces.is_sequence = scope.is_sequence
        if line.kind == "assume" and not re.search(_CONDITIONAL, str(line.body), re.I):
            self._assumed.append(line.body)
        for name, sides, _ in items(line) if line.kind == "shapes" else ():
            if self.arrays.declared.setdefault(name_of(name), sides) != sides:
                raise name.error(f"{name.tidy} already has another shape")
            for size in sides:
                self.arrays.spaces.sizes[size] = None
                if not size.isdigit():
                    scope.add_scalar(size)
                    scope.integers[size] = 1

    def declare(self, statement: Assumptions, line: Line, assumed: bool) -> bool:
        if line.kind != "shapes":
            return False
        self._scope = statement.scope
        for item in items(line):
            is_new = any(size not in self.arrays.spaces.sizes for size in item.sides)
            if not assumed and (is_new or item.kinds or name_of(item.name) in statement.scope.pending):
                raise item.name.error(
                    "a proof can only name arbitrary vectors and matrices, of the sizes that are given"
                )
            try:
                self._name(statement, item, line.number)
            except Unable as problem:
                raise item.name.error(str(problem)) from None
        return True

    def _name(self, statement: Assumptions, item: Item, number: int) -> None:
        scope, arrays, name = statement.scope, self.arrays, name_of(item.name)
        known, symbols = scope.values.get(name), arrays.symbols
        is_member = scope.is_sequence(name) or scope.member(name) is not None
        is_same = isinstance(known, forms.Vector if item.sides else Form) and len(item.sides) < 2
        is_other = is_member or name in scope.pending
        if (
            name in arrays.spaces.sizes
            or (name in scope and not (is_same or is_member))
            or (is_other and item.sides[1:])
        ):
            raise Unable(f"{name} already has a meaning: choose another name")
        if len(item.sides) == 2:
            matrices = {other for other, sides in arrays.declared.items() if sides[1:]}
            said = {canonical(found) for body in self._assumed for found in _said_to_be_symmetric(body, matrices)}
            is_symmetric = name in said or any(kind in SYMMETRIC for kind in item.kinds)
            matrix = symbols.named(name, *item.sides, symmetric=is_symmetric and len(set(item.sides)) == 1)
            scope.values[name] = matrix  # type: ignore[assignment]
            arrays.rows |= {name.lower(): matrix} if name.lower() not in (name, "e", *arrays.declared) else {}
            for kind in item.kinds:
                statement.suppose(having(symbols, matrix, kind), f"assumed on line {number}")
        elif item.sides:
            arrays.spaces.unite(arrays.spaces.named(name), *item.sides)
            scope.values |= {} if is_other or known else {name: point(name)}
        else:
            scope.roles.shown.add(name)
            if not (is_other or name in scope):
                scope.add_scalar(name)
        arrays.declared[name] = item.sides

    def sentence(self, reader: Reader, span: Span) -> Statement | None:
        return Sentences(reader).read(span)

    def comparison(self, reader: Reader, node: Node) -> Statement | None:
        return Sentences(reader).comparison(node)

    def assumed(self, statement: Any) -> Any:
        if self._scope is None or not self.arrays.declared:
            return statement
        if statement not in self._read:
            self._read[statement] = self.arrays.spaces.sized(_by_entry(self._with_room(statement)))
        return self._read[statement]

    def _with_room(self, statement: Statement) -> Statement:
        """A quadratic form that is positive away from 0 is at least a positive multiple of the squared length."""
        match statement:
            case Every(name, "point", Implies(Inequality(length, True), Inequality(form, True))):
                pass
            case Every(name, "point", Implies(Inequality(zero, False), Inequality(then, False))):
                length, form = -then, -zero if zero_of(Inequality(zero)) else Form()
            case _:
                return statement
        is_quadratic = all(map(is_inner, form.terms)) and is_law(Clause(Inequality(form), (statement,)))
        if length != forms.square(point(name)) or not is_quadratic:
            return statement
        stem = "".join(filter(str.isalpha, next(a.args[0] for a in forms.atoms_in(form) if a.kind == "matrix")))
        room = Ratio.symbol(self.arrays.symbols.new_name(f"c_{stem}", self._scope.values if self._scope else ()))
        return both(Constraint(room, ">"), Every(name, "point", Inequality(form - length.scaled(room))))

    def context(self, context: Context) -> Context:
        if self._scope is None or (not self.arrays.declared and not self.arrays.symbols.definitions):
            return context
        spaces, symbols = self.arrays.spaces, self.arrays.symbols
        for name, step in context.sequences.items():
            spaces.common(point(name), step)
        for best in context.minimizers:
            spaces.common(forms.F, best)
        spare = spaces.spare
        sizes = {**(spaces.table() if spaces.sizes else {}), **symbols.matrices}
        integers = {**context.integers, **({spare: 1} if (spare,) in sizes.values() else {})}
        context = replace(context, sizes=sizes, integers=integers)
        context = with_gaps(context, symbols.extremes)
        for symbol, said in symbols.definitions.items():
            if (inverse := symbols.inverses.get(symbol)) and not _is_shown(context, inverse.existence):  # type: ignore[call-overload]
                problem = f"{inverse.written} is not known to have an inverse: assume that it is invertible"
                raise inverse.line.error(problem) if inverse.line else InputError(problem)
            for label, statement in said:
                context = _defining(context, label, statement, cost=int(not inverse))
            context = with_gaps(context, symbols.extremes)
        return context


def _said_to_be_symmetric(body: Span, arrays: set[str]) -> Iterator[str]:
    for part in (body, *body.split(r";|,|\band\b")):
        if (found := part.match(DESCRIBED)) and not found[2] and any(k in SYMMETRIC for k in kinds_in(str(found[3]))):
            names = [name.tidy for name in found[1].split(r",|\band\b")]
            yield from names if all(re.fullmatch(r"\\?\w+", name) for name in names) else ()
        turned = r"(\w+)(?:\^\{?(?:T|\\top)\}?|'|ᵀ)"
        if (found := part.match(rf"{turned}\s*=\s*(\w+)") or part.match(rf"(\w+)\s*=\s*{turned}")) and found[
            1
        ].tidy == found[2].tidy:
            yield found[1].tidy
        between = rf"{_MULTIPLE}{_ORDER}(\w+)(?:{_ORDER}{_MULTIPLE})?|(\w+){_ORDER}{_MULTIPLE}"
        words = (word for word in re.findall(r"[^\W\d]\w*", part.tidy) if word not in GREEK_NAMES)
        if (bounded := re.fullmatch(between, part.tidy)) and sum(any(n in w for n in arrays) for w in words) == 1:
            yield bounded[1] or bounded[2]


def _by_entry(part: Any) -> Any:
    """A comparison of single entries as one of scalars, whose signs the scalar prover can then use."""
    if isinstance(part, Inequality) and any(part.form.terms) and not as_square(part.form):
        is_entry = (
            a.kind == "inner" and "unit" in (forms.peeled(b)[1].kind for b in a.args) for a in part.form.atoms()
        )
        return Constraint(forms.held(part.form), ">" if part.strict else ">=") if all(is_entry) else part
    if isinstance(part, Compound):
        return type(part)(*map(_by_entry, vars(part).values()))
    return tuple(map(_by_entry, part)) if isinstance(part, tuple) else part


def _defining(context: Context, label: str, statement: Statement, cost: int) -> Context:
    if isinstance(statement, Constraint):
        return replace(context, signs=(*context.signs, statement))
    return replace(
        context, general=(*context.general, Stated(label, statement, cost=0 if is_attained(statement) else cost))
    )


def _is_shown(context: Context, statement: Statement) -> bool:
    return Prover(Budget(_SECONDS), Means()).establish(context, Assertion.of(statement), Effort.DIRECT) is not None
