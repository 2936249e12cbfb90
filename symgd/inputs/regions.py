"""The `on` argument, and the assumptions on symbols, as conditions."""

from __future__ import annotations

import math
import numbers
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import lru_cache
from itertools import pairwise
from typing import Any

import sympy

from symgd.core.atoms import apply
from symgd.core.domain import Condition, Domain, Kind, sign
from symgd.core.errors import DomainError, InputError
from symgd.core.formula import Formula
from symgd.core.terms import PI, compares, natural, var
from symgd.inputs.sources import Link, Source, as_list, is_sequence
from symgd.syntax.meaning.comparisons import infinity
from symgd.syntax.names import Vocabulary
from symgd.syntax.parsing import parse_list, parse_tree
from symgd.syntax.tree import Node, ambiguous, joined
from symgd.syntax.vectors import check_transposes
from symgd.wording.text import ON

Compare = Callable[[Node], list[Link]]
_ASSUMPTIONS = (("positive", 1, ">"), ("negative", -1, ">"), ("nonnegative", 1, ">="), ("nonpositive", -1, ">="))
_SIGNS = tuple(name for name, _, _ in _ASSUMPTIONS)
_KINDS = ("prime", "composite", "even", "odd", "integer", "rational", "algebraic", *_SIGNS)
"""The narrower come first, so that one assumption is stated, and not all that follow from it."""


def read_region(on: Any, names: Sequence[str], known: Collection[sympy.Symbol] = ()) -> tuple[Condition, ...]:
    """The conditions that `on` puts on `names`. It may use another name only to bound one of them.

    They include what its symbols assume, except for those that are `known` to the caller.
    """
    if on is None or isinstance(on, Domain):
        return on.conditions if on else ()
    source = Source(Vocabulary(tuple(names), words=True))
    links = list(_links(on, source, names))
    reached, waiting = set(names), [left.term.free | right.term.free for left, _, right in links]
    while joining := [group for group in waiting if not group.isdisjoint(reached)]:
        waiting = [group for group in waiting if group.isdisjoint(reached)]
        reached.update(*joining)
    if strangers := source.names - reached:
        raise _stranger(min(strangers, key=natural), names)
    keys = [key for key in on if isinstance(key, sympy.Symbol)] if isinstance(on, Mapping) else []
    symbols = source.symbols | {source.reader.vocabulary.find(key.name) or key.name: key for key in keys}
    new = {name: symbol for name, symbol in symbols.items() if symbol not in known}
    written = (condition for link in links for condition in _conditions(*link))
    return consistent(tuple(dict.fromkeys((*written, *assumed(new)))))


def conditions_in(items: Sequence[Node], compare: Compare, names: Sequence[str]) -> tuple[Condition, ...]:
    """What the items of `on` say, in the notation of the reader that can `compare`."""
    return consistent(tuple(dict.fromkeys(c for link in _written(items, compare, names) for c in _conditions(*link))))


def assumed_in(value: Any, vocabulary: Vocabulary) -> tuple[Condition, ...]:
    """What the symbols in a SymPy object, or in a list of them, assume, under a vocabulary's names for them."""
    if isinstance(value, list | tuple):
        return tuple(condition for item in value for condition in assumed_in(item, vocabulary))
    symbols = sorted(value.free_symbols, key=str) if isinstance(value, sympy.Expr | sympy.MatrixBase) else []
    return tuple(assumed({vocabulary.find(str(symbol)) or str(symbol): symbol for symbol in symbols}))


def assumed(symbols: Mapping[str, sympy.Symbol]) -> Iterator[Condition]:
    """What the caller's symbols assume, such as `positive=True`."""
    for name, symbol in symbols.items():
        if symbol.is_extended_real is False or symbol.is_finite is False or not symbol.is_commutative:
            raise InputError(f"the symbol {name} is not real")
        for assumption, side, relation in _ASSUMPTIONS:
            if getattr(symbol, f"is_extended_{assumption}"):
                gap = 1 if symbol.is_integer and relation == ">" else 0
                yield Condition(side * var(name) - gap, ">=" if gap else relation)
                break
        else:
            if symbol.is_zero is False:
                yield Condition(var(name), "!=")
        if symbol.is_zero:
            yield Condition(var(name), "==")
        elif symbol.is_integer:
            period = 2 if symbol.is_even or symbol.is_odd else 1
            yield Condition(apply("cos" if symbol.is_odd else "sin", PI * var(name) / period), "==")
        if symbol.assumptions0.keys() & _KINDS:
            yield from _kinds(name, symbol)


@lru_cache(maxsize=256)
def _kinds(name: str, symbol: sympy.Symbol) -> tuple[Kind, ...]:
    """The assumptions that do not follow from a symbol's sign and parity."""
    stated = {fact: True for fact in (*_SIGNS, "zero", "integer", "even", "odd") if getattr(symbol, f"is_{fact}")}
    stated |= {"real": True} | ({"zero": False} if symbol.is_zero is False else {})
    real, found = sympy.Symbol(name, **(symbol.assumptions0 | {"real": True})), []
    for kind, wanted in (*((kind, True) for kind in _KINDS), *((kind, False) for kind in reversed(_KINDS))):
        if getattr(real, f"is_{kind}") is wanted and getattr(sympy.Symbol(name, **stated), f"is_{kind}") is None:
            stated[kind] = wanted
            found.append(Kind(var(name), kind, wanted))
    return tuple(found)


def _stranger(name: str, names: Sequence[str]) -> InputError:
    return InputError(ON + f" restricts {name}, which is not among the formula's names ({', '.join(names) or 'none'})")


def _links(on: Any, source: Source, names: Sequence[str]) -> Iterator[Link]:
    if isinstance(on, str):
        if on.strip():
            items = parse_list(on, source.reader.vocabulary)
            check_transposes(joined("and", *items), names)
            yield from _written(items, source.reader.comparisons, names)
    elif isinstance(on, Mapping):
        keys = {key: key.name if isinstance(key, sympy.Symbol) else str(key).strip() for key in on}
        for key, ends in on.items():
            yield from _between(source.reader.vocabulary.find(keys[key]) or keys[key], ends, source)
    elif is_sequence(on) and all(isinstance(part, str | sympy.Rel) and _is_comparison(part) for part in on):
        for part in on:
            yield from _links(part, source, names)
    elif is_sequence(on) or isinstance(on, sympy.Interval):
        if len(names) != 1:
            raise InputError('say which name each range is for, as in on={"x": (0, 1)}')
        yield from _between(names[0], on, source)
    elif isinstance(on, sympy.Basic):
        yield from source.links(on)
    else:
        raise InputError(ON + f' is a dict such as {{"x": (0, 1)}} or text such as "x > 0", not {on!r}')


def _is_comparison(part: Any) -> bool:
    return not isinstance(part, str) or any(mark in part for mark in ("<", ">", "=", "≤", "≥", "∈", " in "))


def _between(name: str, ends: Any, source: Source) -> Iterator[Link]:
    relations = ["<=", "<="]
    if isinstance(ends, sympy.Interval):
        relations = ["<" if is_open else "<=" for is_open in (ends.left_open, ends.right_open)]
        ends = (ends.start, ends.end)
    if not is_sequence(ends) or len(ends := as_list(ends)) != 2:
        raise InputError(f"the range of {name} must be a pair (low, high), not {ends!r}")
    inside = source.scalar(var(name))
    for end, side, relation in zip(ends, (-1, 1), relations, strict=True):
        if isinstance(end, str):
            infinite = infinity(parse_tree(end, source.reader.vocabulary))
        else:
            real = isinstance(end, numbers.Real | sympy.Number) or hasattr(end, "_mpf_")
            infinite = side if end is None else int(end == math.inf) - int(end == -math.inf) if real else 0
        if infinite == -side:
            raise DomainError(f"the range of {name} is empty: give the lower end first")
        if not infinite:
            yield (source.scalar(end), relation, inside) if side < 0 else (inside, relation, source.scalar(end))


def _written(items: Sequence[Node], compare: Compare, names: Sequence[str]) -> Iterator[Link]:
    for a, b in pairwise(items):
        if a.op == b.op == "compare" and len(a.args) == len(b.args) == 2 and a.value[0][0] == b.value[0][0] in "<>":
            (low, x), (y, high) = a.args, b.args
            below, above = ({n.value for n in end.walk() if n.op == "name"} for end in (low, high))
            if x.op == y.op == "name" and x != y and below == above and (not below or low != high):
                both = ", ".join(f"{low.source} {a.value[0]} {n.source} {b.value[0]} {high.source}" for n in (x, y))
                raise ambiguous(a.text, a.start, b.end, both, f"{a.source} and {b.source}")
    if len(items) == 1 and items[0].op == "list" and len(names) == 1:
        items = [replace(items[0], op="in", args=(Node("name", value=names[0]), items[0]))]
    sharing: list[Node] = []
    for item in items:
        if item.op == "name":  # As in "x, y > 0".
            sharing.append(item)
        elif item.op == "and" or (item.op, item.value) == ("call", "And"):
            for part in item.args:
                yield from _written([part], compare, names)
        elif item.op == "or":
            raise item.error(ON + " is a list of comparisons that all hold: ask about each alternative in turn")
        else:
            yield from compare(item)
            while sharing and item.args[0].op == "name":
                yield from compare(replace(item, args=(sharing.pop(), *item.args[1:])))
    if sharing:
        raise sharing[0].error("a comparison is expected here, such as x >= 0 or x in [0, 1]")


def _conditions(left: Formula, relation: str, right: Formula) -> Iterator[Condition]:
    yield from left.conditions
    yield from right.conditions
    small, large = (right.term, left.term) if ">" in relation else (left.term, right.term)
    if small.op == "abs" and relation[0] in "<>":
        yield from (Condition(large - side * small.args[0], relation.replace("<", ">")) for side in (-1, 1))
    else:
        yield Condition.comparing(left.term, relation, right.term)


def consistent(conditions: tuple[Condition, ...]) -> tuple[Condition, ...]:
    """The conditions that say something, unless they plainly exclude every point."""
    kept = []
    for condition in conditions:
        side = None if condition.free or condition.when else sign(condition.term)
        if side is None:
            kept.append(condition)
        elif not compares(side, condition.relation):
            raise DomainError(ON + f" is empty: {condition} is false")
    for name, span in Domain(tuple(kept)).spans.items():
        if span.low is not None and span.high is not None:
            width = sign(span.high - span.low)
            if width == -1 or (width == 0 and (span.low_open or span.high_open)):
                raise DomainError(ON + f" is empty: no number satisfies {Domain(span.conditions(name))}")
    return tuple(kept)
