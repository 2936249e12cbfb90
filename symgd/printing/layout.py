"""The one tree that the printers know: a formula as it stands on the page, with its order and brackets settled.

| `kind` | `parts` | `value` | Plain | Set |
|---|---|---|---|---|
| `name`, `number` | | as written | `eta_1`, `1e-9` | η₁, 10⁻⁹ |
| `operator` | | a function's name | `log` | upright |
| `sign`, `words` | | as written, with its spaces | ` <= `, ` where ` | ≤; as text |
| `row` | any | | one after the other | |
| `sum` | two or more | | `a + b`, and `a - b` for a `minus` | |
| `minus` | one | | `-a` | |
| `product` | two or more | what stands between them | `a*b`, `A x`, `a ⊙ b` | |
| `quotient` | above, below | `/` or `./` | `a/b` | stacked |
| `power` | base, exponent | `^` or `.^` | `a^b` | |
| `exponential` | the exponent | | `exp(a)` | eᵃ |
| `transpose` | one | `^T`, `'` or `^-T` | `A^T` | |
| `subscript` | base, index | `{` to have braces always | `w_t`, `w_{t+1}` | |
| `group` | one | | `(a)` | without the brackets where the setting groups it |
| `fence` | one | a key of `CLOSING` | `[a]`, `||a||`, `<a, b>` | |
| `call` | the function, then its arguments | | `max(a, b)` | |
| `cases` | a value and its condition, in turn | | `Piecewise(...)` | with a brace |
| `matrix` | a `row` of entries for each row | | `[[a, b], [c, d]]` | as a table |
| `series` | below, above, body | `sum` or `min` | `sum_{k=0}^{n} a` | |
| `spelt` | one | its plain text | the value | the part |
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

CLOSING = {"(": ")", "[": "]", "{": "}", "|": "|", "||": "||", "<": ">"}


class Layout(NamedTuple):
    kind: str
    parts: tuple[Layout, ...] = ()
    value: str = ""

    def walk(self) -> Iterator[Layout]:
        yield self
        for part in self.parts:
            yield from part.walk()

    def rewritten(self, rule: Callable[[Layout], Layout]) -> Layout:
        """With the rule applied to each node, from the leaves up."""
        return rule(Layout(self.kind, tuple(part.rewritten(rule) for part in self.parts), self.value))


def name(text: str) -> Layout:
    return Layout("name", (), text)


def number(text: str) -> Layout:
    return minus(number(text[1:])) if text.startswith("-") else Layout("number", (), text)


def sign(text: str) -> Layout:
    return Layout("sign", (), text)


def words(text: str) -> Layout:
    return Layout("words", (), text)


NOTHING, ZERO, ONE = Layout("row"), Layout("number", (), "0"), Layout("number", (), "1")
COMMA, DOTS, OTHERWISE = sign(", "), sign("…"), words("True")


def row(*parts: Layout) -> Layout:
    flat = tuple(inner for part in parts for inner in (part.parts if part.kind == "row" else (part,)))
    return flat[0] if len(flat) == 1 else Layout("row", flat)


def listed(items: Iterable[Layout], between: Layout = COMMA) -> Layout:
    return row(*[part for item in items for part in (between, item)][1:])


def compared(left: Layout, relation: str, right: Layout) -> Layout:
    return row(left, sign(f" {relation} "), right)


def total(parts: Iterable[Layout]) -> Layout:
    flat = tuple(inner for part in parts for inner in (part.parts if part.kind == "sum" else (part,)))
    return Layout("sum", flat) if len(flat) > 1 else flat[0] if flat else ZERO


def minus(part: Layout) -> Layout:
    return Layout("minus", (part,))


def signed(part: Layout) -> tuple[bool, Layout]:
    """Whether it begins with a minus sign, and the rest."""
    return (True, part.parts[0]) if part.kind == "minus" else (False, part)


def product(parts: Iterable[Layout], times: str = "*") -> Layout:
    """`NOTHING` if there are no factors."""
    flat: list[Layout] = []
    for part in parts:
        flat += part.parts if part == NOTHING or (part.kind == "product" and part.value == times) else (part,)
    return Layout("product", tuple(flat), times) if len(flat) > 1 else flat[0] if flat else NOTHING


def scaled(weight: Layout, part: Layout, times: str = "*") -> Layout:
    """`weight*part`, with the weight's sign in front, and without a factor of 1."""
    is_negative, size = signed(group(weight) if weight.kind == "sum" else weight)
    whole = part if size == ONE else product((size, part), times)
    return minus(whole) if is_negative else whole


def quotient(above: Layout, below: Layout, slash: str = "/") -> Layout:
    return Layout("quotient", (above, below), slash)


def power(base: Layout, exponent: Layout, caret: str = "^") -> Layout:
    return Layout("power", (base, exponent), caret)


def transpose(base: Layout, mark: str = "^T") -> Layout:
    return Layout("transpose", (base,), mark)


def subscript(base: Layout, index: Layout, braced: bool = False) -> Layout:
    return Layout("subscript", (base, index), "{" * braced)


def group(part: Layout) -> Layout:
    return Layout("group", (part,))


def bare(part: Layout) -> Layout:
    return part.parts[0] if part.kind == "group" else part


def tight(part: Layout) -> Layout:
    """In brackets, unless it can be a base, an exponent or a divisor as it is."""
    is_loose = part.kind in ("sum", "minus", "product", "quotient", "power", "transpose", "series", "row")
    return group(part) if is_loose else part


def fence(opening: str, part: Layout) -> Layout:
    return Layout("fence", (part,), opening)


def call(function: str | Layout, *arguments: Layout) -> Layout:
    return Layout("call", (Layout("operator", (), function) if isinstance(function, str) else function, *arguments))


def cases(then: Layout, condition: Layout, otherwise: Layout) -> Layout:
    return Layout("cases", (then, condition, otherwise, OTHERWISE))


def matrix(rows: Iterable[Iterable[Layout]]) -> Layout:
    return Layout("matrix", tuple(Layout("row", tuple(entries)) for entries in rows))


def series(operation: str, index: Layout, first: Layout, last: Layout, body: Layout) -> Layout:
    return Layout("series", (row(index, sign("="), first), last, body), operation)


def spelt(text: str, part: Layout) -> Layout:
    return Layout("spelt", (part,), text)
