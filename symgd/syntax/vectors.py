"""Vector notation in a formula whose names are all numbers. Read as it stands, it would be another formula."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Collection, Iterator
from itertools import pairwise

from symgd.core.errors import ParseError
from symgd.printing.names import RATES
from symgd.syntax.algebras.tables import ADVICE
from symgd.syntax.meaning.doubts import POINTS
from symgd.syntax.names import canonical
from symgd.syntax.notation import GREEK_NAMES
from symgd.syntax.tree import Node

_BOLD = re.compile(r"\\(?:vec|mathbf|boldsymbol|bm)\b\s*\{?\s*$")
_SUPERSCRIPT = re.compile(r"\{\s*\(\s*(?:(?!T)\w+|[tk]\s*[-+]\s*1)\s*\)\s*\}|⁽\w+(?:[⁺⁻]¹)?⁾")
_ONLY_RATES = ("eta", "gamma", "kappa", "rho", "tau")
_WRITTEN_OUT = ("list", "matrix", "inner")


def check_transposes(tree: Node, numbers: Collection[str]) -> None:
    """Refuse `w^T w`. `(1 - mu)^T` is a power, and so is any `x^T` where T is among the `numbers`."""
    for letter in ("T", "t"):
        if letter in numbers or (letter not in tree.text and "ᵀ" not in tree.text):
            continue
        powers = [(node, before, after) for node, before, after in _factors(tree) if _is_raised(node, letter)]
        is_number = sum(n.op == "name" and n.value == letter for n in tree.walk()) > len(powers)
        for node, before, after in powers:
            base = node.args[0]
            is_ones = letter == "T" and base.op == "number" and base.value == 1 and not is_number
            if not (_names(base) or is_ones) or _is_written_out(base):
                continue
            repeated = [other for other in (*before, *after) if _resembles(other, base)]
            if letter == "t":
                is_product = base.value in POINTS and any(other.value in POINTS for other in after[:1])
                is_transpose = (bool(repeated) or is_product) and not is_number and _touches(node, after)
            else:
                has_operand = any(factor.op != "reciprocal" and _names(factor) for factor in after)
                is_bare = has_operand and _touches(node, after)
                is_power = _is_rate(base, has_operand, is_bare) or (is_number and (not is_bare or _is_greek(base)))
                is_power = is_power or _is_geometric(node, tree)
                is_transpose = is_ones or bool(repeated) or not is_power
            if is_transpose:
                raise node.error(
                    f"{node.source} looks like a transpose: {ADVICE}. For a power, write {base.source}^({letter})"
                )


def check_numbers(tree: Node) -> None:
    """Refuse what only makes sense of vectors: `‖x‖`, `<x, y>`, `x @ y`, `logsumexp(x)` and a bold x."""
    for node in tree.walk():
        problem = ""
        if node.op == "name" and _is_bold(node):
            problem = f"{node.value} is written as a vector: {ADVICE}"
        elif node.op == "power" and node.args[0].op == "name" and _SUPERSCRIPT.fullmatch(node.args[1].source):
            problem = f"{node.source} looks like one of a sequence: write a subscript, or a power without the (...)"
        elif node.op == "norm" and _is_bare(node.args[0]):
            problem = f"{node.source} is the norm of a vector: {ADVICE}. For a number, write abs(...)"
        elif node.op == "inner" and len(node.args) == 2 and all(map(_is_combination, node.args)):
            problem = f"{node.source} looks like an inner product: {ADVICE}. For a vector, write [a, b]"
        elif node.op == "call" and node.value in ("logsumexp", "diag") and len(node.args) == 1:
            problem = f"{node.value} takes a vector: {ADVICE}" * _is_bare(node.args[0])
        elif node.op == "mul" and not _is_written_out(node):
            pairs = ((a, b) for a, b in pairwise(node.args) if node.text[a.end : b.start].strip() == "@")
            problem = f"@ multiplies matrices: {ADVICE}" * any(_names(a) and _names(b) for a, b in pairs)
        if problem:
            raise node.error(problem, ParseError)


def _factors(tree: Node) -> Iterator[tuple[Node, tuple[Node, ...], tuple[Node, ...]]]:
    """Each node, with the factors that stand before and after it in a product."""
    yield tree, (), ()
    for node in tree.walk():
        for i, part in enumerate(node.args):
            yield (
                (part, node.args[:i], node.args[i + 1 :]) if node.op == "mul" and part.op == "power" else (part, (), ())
            )


def _is_raised(node: Node, letter: str) -> bool:
    """`x^T` or `x^{T}`, but not `x^(T)` or `x**T`."""
    if node.op != "power" or (exponent := node.args[1]).op != "name" or exponent.value != letter:
        return False
    return "(" not in exponent.source and "**" not in node.text[node.args[0].end : exponent.start]


def _names(node: Node) -> set[str]:
    runs = (part.value.names for part in node.walk() if part.op == "polynomial")
    return {part.value for part in node.walk() if part.op == "name"}.union(*runs)


def _is_written_out(node: Node) -> bool:
    """Whether it holds a vector or a matrix that is given entry by entry."""
    if node.op == "call" and node.value == "Piecewise":
        return False
    is_table = node.op in _WRITTEN_OUT or (node.op == "call" and node.value in ("Matrix", "diag"))
    return is_table or (node.op != "norm" and any(map(_is_written_out, node.args)))


def _is_bare(node: Node) -> bool:
    return bool(_names(node)) and not _is_written_out(node)


def _resembles(factor: Node, base: Node) -> bool:
    """As the last factor of `x^T A x` or of `(w - 1)^T (w + 1)` resembles the base of the first."""
    return factor == base or (factor.op == base.op == "add" and _names(factor) == _names(base) and not _is_greek(base))


def _touches(node: Node, after: tuple[Node, ...]) -> bool:
    return bool(after) and not node.text[node.end : after[0].start].strip()


def _is_greek(node: Node) -> bool:
    return all(canonical(name) in GREEK_NAMES and name.islower() for name in _names(node))


def _is_rate(base: Node, has_operand: bool, is_bare: bool) -> bool:
    """Whether the base is a number by its look. That takes more before another name, and most with no `*` between."""
    parts = base.args if base.op in ("add", "mul") else ()
    divisors = [part.args[0] for part in base.walk() if part.op == "reciprocal" and _names(part)]
    is_shifted = base.op == "add" and any(not _names(part) for part in parts)
    is_ratio = base.op == "mul" and bool(divisors)
    if not has_operand:
        return is_shifted or is_ratio or _is_greek(base)
    if not (is_shifted or is_ratio):
        return base.op == "name" and canonical(base.value) in _ONLY_RATES and not is_bare
    stems = [{re.split(r"[\d_*]", canonical(name))[0] for name in _names(part)} for part in parts]
    if any(divisor.op == "add" for divisor in divisors):
        return True
    if any(names & POINTS for names in stems):
        return False
    starts_with_number = is_shifted and not stems[0]
    return any(names & RATES for names in stems) or (starts_with_number and (not is_bare or bool(divisors)))


def _is_geometric(power: Node, tree: Node) -> bool:
    """Whether it is taken from a number, as in (1 - q^T)/(1 - q)."""
    sums = (node.args for node in tree.walk() if node.op == "add" and len(node.args) == 2)
    is_scalar = _names(power.args[0]).isdisjoint(POINTS) and all(map(str.islower, _names(power.args[0])))
    return is_scalar and any(a.op == "number" and b.op == "neg" and b.args[0] is power for a, b in sums)


def _is_combination(node: Node) -> bool:
    """Names that are only added and multiplied. With numbers or functions, ⟨2x, cos y⟩ is a vector."""
    return all(part.op in ("name", "add", "neg", "mul") for part in node.walk())


def _is_bold(name: Node) -> bool:
    letter = name.source[:1]
    if not letter.isascii() and "BOLD" in unicodedata.name(letter, ""):
        return True
    return bool(_BOLD.search(name.text, max(0, name.start - 16), name.start))
