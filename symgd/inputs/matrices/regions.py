"""The `on` argument of a call with `shapes=`. A comparison of arrays holds for each entry."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import Any

import sympy

from symgd.core.domain import Condition, Domain
from symgd.core.errors import InputError
from symgd.core.formula import Formula
from symgd.core.matrices.indexed import atoms, entry, opened, rewritten
from symgd.core.matrices.shapes import Shapes, dimensions
from symgd.core.rewriting import substitute
from symgd.core.terms import Term
from symgd.inputs.regions import conditions_in, consistent, read_region
from symgd.inputs.sources import Link, is_sequence
from symgd.syntax.algebras.algebra import SCALAR
from symgd.syntax.matrices.reader import Conventions, ShapesReader
from symgd.syntax.matrices.shapes import vocabulary
from symgd.syntax.matrices.text import EVERYWHERE, check_length
from symgd.syntax.names import Vocabulary
from symgd.syntax.parsing import parse_list
from symgd.syntax.tree import Node

_CURLY = str.maketrans("⪰⪯≻≺", "≥≤><")
_AS_TEXT = 'with shapes, write a condition on {0} as text, as in on="{0} > 0"'
_SQUARE = "for a square matrix, {} may be about its entries or its eigenvalues: declare it positive definite in shapes"


def read_conditions(on: Any, shapes: Shapes) -> tuple[Condition, ...]:
    """Those about arrays are in index notation. Read as numbers, A B = B A or ||x|| < 1 would say something else."""
    names, arrays = (*shapes, *dimensions(shapes)), {name for name in shapes if shapes[name].dimensions}
    if isinstance(on, str) or (is_sequence(on) and all(isinstance(part, str) for part in on)):
        return _of_text(on, shapes, names, arrays)
    if is_sequence(on) and all(any(isinstance(part, kind) for part in on) for kind in (str, sympy.Rel)):
        texts, others = ([part for part in on if isinstance(part, str) == is_text] for is_text in (True, False))
        return (*read_conditions(others, shapes), *read_conditions(texts, shapes))
    found = read_region(on, names)
    for key, ends in on.items() if isinstance(on, Mapping) else ():
        in_ends = arrays & Domain(read_region({key: ends}, names)).free - {Vocabulary(names).find(str(key).strip())}
        if in_ends:
            raise InputError(_AS_TEXT.format(min(in_ends)))
    return tuple(_by_entry(c, shapes, arrays, isinstance(on, Mapping)) for c in found)


def _of_text(on: Any, shapes: Shapes, names: tuple[str, ...], arrays: set[str]) -> tuple[Condition, ...]:
    texts = [text.translate(_CURLY) for text in ([on] if isinstance(on, str) else on)]
    try:
        check_length(", ".join(texts))
        items = [item for text in texts for item in parse_list(text, vocabulary(shapes))]
    except InputError:
        # The reader of numbers knows more of what `on` may hold.
        if all(c.free.isdisjoint(arrays) for c in read_region(on, names)):
            return read_region(on, names)
        raise
    if not any(node.op == "name" and node.value in arrays for item in items for node in item.walk()):
        return read_region(on, names)
    reader = ShapesReader(shapes, EVERYWHERE, Conventions())
    found = conditions_in(items, lambda node: list(_links(reader, node)), names)
    ranges = (c for c in found if not c.when and [t.op for t in atoms(c.term)] == ["entry"])
    consistent(tuple(c.mapped(_as_one_number) for c in ranges))
    return found


def _as_one_number(term: Term) -> Term:
    return rewritten(term, lambda t: t.args[0] if t.op == "entry" else None)


def _links(reader: ShapesReader, node: Node) -> Iterator[Link]:
    for left, relation, right in reader.compared(node):
        sides = [side for side in (left, right) if side.shape != SCALAR]
        if left.identity or right.identity or (relation != "==" and any(side.is_square for side in sides)):
            raise node.error(_SQUARE.format(node.source))
        if len({side.shape for side in sides}) > 1:
            raise reader.mismatch(node, f"cannot compare {left.shape} and {right.shape}")
        if sides and relation == "!=":
            raise node.error("this may be about one entry or about each: write ||x|| > 0, or abs(x) > 0")
        first, second = left.entry, right.entry
        if not sides and relation[0] in "<>":
            first = _each(first, "largest" if "<" in relation else "least")
            second = _each(second, "least" if "<" in relation else "largest") if first is left.entry else second
        yield first, relation, second


def _each(side: Formula, extreme: str) -> Formula:
    """A bound from above on the largest entry of a vector is one on each, and likewise from below on the least."""
    is_of_vector = side.term.op == extreme and side.term.args[1].op != extreme
    return replace(side, term=opened(side.term)[1]) if is_of_vector else side


def _by_entry(condition: Condition, shapes: Shapes, arrays: set[str], is_range: bool) -> Condition:
    """A range for an array, or a comparison of it with a number."""
    if not (used := sorted(condition.free & arrays)):
        return condition
    shape = shapes[used[0]]
    if (
        used[1:]
        or condition.relation == "!="
        or type(condition) is not Condition
        or (condition.free - arrays and not is_range)
    ):
        raise InputError(_AS_TEXT.format(used[0]))
    if shape.rows == shape.columns:
        raise InputError(_SQUARE.format(f"a range of {used[0]}"))
    return condition.mapped(lambda term: substitute(term, {used[0]: entry(used[0], *shape.indices)}))
