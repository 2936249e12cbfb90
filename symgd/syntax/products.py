"""How far a slash, an exponent, a root, a sum or a function without brackets reaches along a product.

Where writers disagree, the text is refused with both readings. While a tree is being built, it also holds the
tokens `times` and `root`, the prefixes `head` and `big_sum`, and `array` for the name of a vector or a matrix.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from fractions import Fraction

from symgd.syntax.limits import MAX_NESTING, too_deep
from symgd.syntax.notation import INVERSES
from symgd.syntax.operators import operated
from symgd.syntax.scripts import index_range, with_indicators
from symgd.syntax.tree import Node, ambiguous, joined

_PREFIXES = ("head", "root", "big_sum")
_LOOSE = {"⊙": "hadamard", "⊗": "kronecker"}
_ARRAYS = ("array", "norm", "inner", "grad", "hessian", "sum", "least", "matrix", "derivative", "limit", "mean")
_EXTREMES = ("max", "min", "sup", "inf", "argmin", "argmax")


def finished(node: Node) -> Node:
    """The tree without the marks that only building it needed."""
    if node.op in _PREFIXES:
        raise node.error(f"{node.source} needs an argument")
    if not node.args:
        return replace(node, op="name") if node.op == "array" else node
    value = None if node.op == "power" and node.value != ".^" else node.value
    return Node(node.op, tuple(map(finished, node.args)), value, node.text, node.start, node.end, node.bracket)


def arguments(bracket: Node) -> tuple[Node, ...]:
    """What a function's brackets hold. Square ones around several items make one argument, a vector."""
    own = (
        bracket.bracket in ("(", r"\{") or bracket.value == "{}" or (bracket.bracket == "[" and len(bracket.args) == 1)
    )
    return bracket.args if bracket.op == "list" and own else (bracket,)


def call(head: Node, argument: Node) -> Node:
    """A function, with any base or power written on its name, applied to its argument."""
    name, base, power = head.value
    args = arguments(argument)

    def spanning(op: str, *parts: Node, value: object = None) -> Node:
        return Node(op, parts, value, head.text, head.start, argument.end)

    if base is not None:
        if name != "log":
            raise base.error(f"{name} takes no subscript")
        args += (base,)
    if power is not None and power.op == "neg" and power.args[0].value == 1:
        if name not in INVERSES:
            raise ambiguous(head.text, head.start, argument.end, f"the inverse of {name}", f"1/{name}(...)")
        name, power = INVERSES[name], None
    if name == "sum" and len(args) > 1:
        limits = args[1].args if len(args) == 2 else args[1:]
        if len(limits) != 3 or limits[0].op != "name":
            raise head.error("write a sum as sum(term, i, first, last) or sum_{i=1}^n term")
        result = spanning("sum", args[0], *limits[1:], value=limits[0].value)
    elif name == "norm":
        if len(args) > 2:
            raise head.error("write a norm as norm(v), norm(v, 1) or ||A||_F")
        result = spanning("norm", args[0], value="2")
        result = with_order(result, args[1]) if args[1:] else result
    else:
        result = spanning("call", *args, value=name)
    return result if power is None else spanning("power", result, power)


def with_order(norm: Node, order: Node) -> Node:
    """A norm with its subscript."""
    if kind := {"1": "1", "2": "_2", "F": "F", "oo": "oo"}.get(repr(order)):
        return replace(norm, args=norm.args[:1], value=kind)
    return replace(norm, args=(norm.args[0], order), value="p")


def product(items: Sequence[Node]) -> Node:
    """Factors, the signs between them and prefixes, as one node."""
    return _Product(with_indicators(items)).rest()


def _gathered(op: str, parts: list[Node]) -> Node:
    return parts[0] if len(parts) == 1 else joined(op, *parts)


def _is_array(node: Node) -> bool:
    return node.op in _ARRAYS or (node.op == "index" and node.args[0].op == "number")


def _is_plain(node: Node) -> bool:
    """A number, a name or a power of one, with no brackets of its own."""
    if node.bracket:
        return False
    if node.op in ("power", "index", "transpose", "factorial", "neg"):
        return _is_plain(node.args[0])
    return node.op in ("number", "name", "array", "constant")


def is_function(node: Node) -> bool:
    if node.op == "power" and not node.bracket:
        return _is_e(node.args[0]) or is_function(node.args[0])
    return node.op in _PREFIXES or (node.op == "call" and not node.bracket)


def _is_e(node: Node) -> bool:
    return node.op == "constant" and node.value == "e"


def _leftmost(node: Node) -> Node:
    while node.args and not node.bracket and node.args[0].start == node.start:
        node = node.args[0]
    return node


def _loose_power(node: Node) -> Node | None:
    """The power at the end of a factor, when no bracket shows where its exponent ends."""
    while node.op == "neg" and not node.bracket:
        node = node.args[0]
    if node.op != "power" or node.bracket or node.value is None:
        return None
    exponent = node.args[1]
    return node if _is_plain(exponent) and not (exponent.op == "name" and exponent.value == "T") else None


class _Product:
    def __init__(self, items: Sequence[Node]) -> None:
        self.items, self.place, self.depth = items, 0, 0

    def peek(self, ahead: int = 0) -> Node | None:
        return self.items[self.place + ahead] if self.place + ahead < len(self.items) else None

    def take(self) -> Node:
        item = self.peek()
        if item is None or item.op == "times":
            raise self.items[self.place - 1].error(f"{self.items[self.place - 1].source} needs an argument")
        self.place += 1
        return item

    def rest(self) -> Node:
        """All that is left. ⊙ and ⊗ bind less tightly than any other product, so `y ⊙ X w` is `y ⊙ (X w)`."""
        parts, sides, loose = [self.factor()], list[Node](), "⊙"
        while (item := self.peek()) is not None:
            sign = self.items[self.place].value if item.op == "times" else ""
            self.place += bool(sign)
            factor = self.factor()
            if sign == "/":
                _check_slash(parts[-1], item, factor)
                factor = replace(joined("reciprocal", factor), start=item.start)
            elif not sign:
                _check_neighbours(parts, factor)
            elif sign in _LOOSE:
                if sides and sign != loose:
                    raise item.error("use brackets to say which of ⊙ and ⊗ comes first")
                loose = sign
                sides.append(_gathered("mul", parts))
                parts = []
            parts.append(factor)
        return _gathered(_LOOSE[loose], [*sides, _gathered("mul", parts)])

    def factor(self) -> Node:
        item = self.take()
        if item.op == "neg" and item.args[0].op in _PREFIXES:
            self.items = [*self.items[: self.place - 1], item.args[0], *self.items[self.place :]]
            self.place -= 1
            return replace(joined("neg", self.factor()), start=item.start)
        if item.op not in _PREFIXES:
            return item
        self.depth += 1
        if self.depth > MAX_NESTING:
            raise too_deep()
        result = {"head": self.function, "root": self.root, "big_sum": self.sum}[item.op](item)
        self.depth -= 1
        return result

    def sum(self, sign: Node) -> Node:
        name, below, above = sign.value
        if name == "lim" or name.startswith("by "):
            return operated(sign, self.rest())
        if name in ("mean", "variance"):
            return self.mean(sign)
        if name in _EXTREMES:
            return self.extreme(sign)
        index, limits = below, list[Node]()
        if below is not None and below.op == "compare" and below.value == ("==",) and above is not None:
            index, limits = below.args[0], [below.args[1], above]
        elif above is not None:
            raise sign.error("write a sum as sum_{i=1}^n or sum_i")
        several = index.args if index is not None and index.op == "list" else (index,)
        if any(part is not None and part.op != "name" for part in several):
            raise sign.error("write a sum as sum_{i=1}^n or sum_i")
        body, fold = self.rest(), name.removesuffix(" over") if name.endswith(" over") else None
        for part in reversed(several):
            if fold and part is None:
                raise sign.error(f"write {fold}(x), or name the index, as in {fold}_i x_i")
            body = Node(name if fold else "sum", (body, *limits), part and part.value, sign.text, sign.start, body.end)
        return body

    def mean(self, sign: Node) -> Node:
        """An expectation without brackets, as in `E ||g||^2`."""
        (name, below, above), body, after = sign.value, self.factor(), self.peek()
        if above is not None or (after is not None and after.value != "/"):
            raise sign.error("put what the expectation is of in brackets, as in E[...]")
        return Node(name, (body, below) if below else (body,), "_" * bool(below), sign.text, sign.start, body.end)

    def extreme(self, sign: Node) -> Node:
        (name, below, above), body = sign.value, self.rest()
        if name in ("min", "max") and (span := index_range(below, above)):
            op = "least" if name == "min" else "greatest"
            return Node(op, (body, *span[1:]), span[0].value, sign.text, sign.start, body.end)
        if above is not None:
            raise sign.error(f"write {name}_{{0 <= t < T}}, {name}_{{t=0}}^{{T-1}} or {name}_{{x in C}}")
        return Node("extreme", (body, below) if below else (body,), name, sign.text, sign.start, body.end)

    def root(self, sign: Node) -> Node:
        degree = replace(sign, op="number", value=Fraction(sign.value))
        if sign.source == r"\sqrt" and (given := self.peek()) and given.bracket == "[" and self.peek(1):
            degree = self.take().args[0]
        body, after = self.factor(), self.peek()

        def rooted(inner: Node) -> Node:
            if degree.value in (2, 3):
                name = "sqrt" if degree.value == 2 else "cbrt"
                return Node("call", (inner,), name, sign.text, sign.start, inner.end)
            return Node("call", (inner, degree), "root", sign.text, sign.start, inner.end)

        if body.op == "power" and not body.bracket:
            base, exponent = body.args
            if base.bracket == "{":
                return joined("power", rooted(base), exponent)
            if not _is_e(base):
                readings = f"sqrt({body.source})", f"(sqrt({base.source})){body.text[base.end : body.end]}"
                raise ambiguous(sign.text, sign.start, body.end, *readings)
        if not body.bracket and after and after.op not in ("times", *_PREFIXES) and after.start <= body.end:
            readings = f"sqrt({body.source}*{after.source})", f"sqrt({body.source})*{after.source}"
            raise ambiguous(sign.text, sign.start, after.end, *readings)
        return rooted(body)

    def function(self, head: Node) -> Node:
        parts = [self.factor()]
        while (after := self.peek()) is not None and after.op != "times" and not is_function(after):
            spaced, plain = after.start > parts[-1].end, _is_plain(after)
            if spaced and not plain and parts[-1].op != "number":
                break
            leads = parts[-1].op == "constant" or (parts[-1].op == "number" and head.value[0] != "log")
            if not plain or head.value[0] == "sqrt" or (spaced and not leads and after.op != "array"):
                raise self.unclear(head, parts, "*", after)
            _check_neighbours(parts, after)
            parts.append(self.take())
        if after is not None and after.op == "times" and (other := self.peek(1)) is not None:
            has_function = any(is_function(part) for part in other.walk())
            if after.value == "/" and not has_function and [other] != parts:
                raise self.unclear(head, parts, "/", other)
            if after.value == "*" and parts[-1].op in ("number", "constant") and not has_function:
                raise self.unclear(head, parts, "*", other)
        return call(head, replace(_gathered("mul", parts), bracket=""))

    def unclear(self, head: Node, parts: list[Node], sign: str, other: Node) -> Exception:
        name, inner = head.source, head.text[parts[0].start : parts[-1].end].strip()
        readings = f"{name}({inner}{sign}{other.source})", f"{name}({inner}){sign}{other.source}"
        return ambiguous(head.text, head.start, other.end, *readings)


def _check_slash(before: Node, slash: Node, below: Node) -> None:
    """Refuse e^x/2, which is also how exp(x/2) comes out of a slide."""
    power = _loose_power(before)
    if power is None or power.value == "**" or not _is_plain(below) or is_function(below):
        return
    base, exponent = power.args
    size = exponent.args[0] if exponent.op == "neg" else exponent
    if _is_e(base) and slash.start <= before.end and below != size:
        readings = f"{base.source}^({exponent.source}/{below.source})", f"({power.source})/{below.source}"
        raise ambiguous(power.text, power.start, below.end, *readings)


def _check_neighbours(parts: list[Node], factor: Node) -> None:
    """Refuse a product without a sign where it may have been meant otherwise."""
    before, first, text = parts[-1], _leftmost(factor), factor.text
    spaced = factor.start > before.end
    if before.op == "reciprocal":
        # Nobody divides by a vector, and "1/2 ‖w‖²" or "1/n Σ" is never read as a quotient.
        is_scalar = not any(map(_is_array, (factor if spaced else first).walk())) and first.op != "list"
        if is_scalar or first.op == _leftmost(before.args[0]).op == "norm":
            above, below = parts[-2].source, before.args[0].source
            readings = f"({above}/{below})*{factor.source}", f"{above}/({below}*{factor.source})"
            raise ambiguous(text, parts[-2].start, factor.end, *readings)
        return
    if first.op == "number" and not first.bracket and not text.startswith("_", first.end):
        if before.op == "number" and not before.bracket and not (spaced and first.value == 1 and factor.is_transpose):
            raise factor.error("an operator is missing between two numbers")
        count = parts[-2] if len(parts) > 1 else before
        if spaced and count.op == "number" and text[count.end : factor.start] == " x ":
            readings = f"{count.source}*{factor.source}", f"{count.source}*x*{factor.source}"
            raise ambiguous(text, count.start, factor.end, *readings)
        if not spaced and (before.bracket == "(" or before.op == "norm") and factor is first:
            readings = f"{before.source}*{factor.source}", f"{before.source}^{factor.source}"
            raise ambiguous(text, before.start, factor.end, *readings)
    if before.op == "number" and not before.bracket and factor.bracket == "frac" and before.value.denominator == 1:
        top, bottom = factor.args[0], factor.args[1].args[0]
        if top.op == bottom.op == "number" and top.value < bottom.value:
            part = f"{top.source.strip('{}')}/{bottom.source.strip('{}')}" if factor.source[1:] else factor.source
            raise ambiguous(text, before.start, factor.end, f"{before.source} + {part}", f"{before.source}*({part})")
    if not spaced and (power := _loose_power(before)) is not None and not is_function(factor):
        base, exponent = power.args
        is_number = (exponent.args[0] if exponent.op == "neg" else exponent).op == "number"
        constant_base = base.op == "number" or _is_e(base)
        if (constant_base and is_number) or (not is_number and not first.bracket):
            readings = f"{base.source}^({exponent.source}*{factor.source})", f"({power.source})*{factor.source}"
            raise ambiguous(text, power.start, factor.end, *readings)
