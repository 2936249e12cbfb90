"""The syntax tree that `parsing.parse_tree` makes from text, in any notation, and that meaning/reader.py walks.

| `op` | `args` | `value` | Written |
|---|---|---|---|
| `number` | | a `Fraction` | `2`, `0.1`, `1e-3`, `½` |
| `name` | | its declared spelling | `x`, `θ₁`, `w0` or `w_0`; `w*` for `w^*`, `w^\\star`, `w*` |
| `constant` | | `pi`, `e`, `oo`, `True`, `False`, `R` | |
| `add` | two or more | | `a - b` is `add(a, neg(b))` |
| `polynomial` | | a `Run` | `3*x1 - x2^2 + 1`, only where `parse_tree` is asked for `runs` |
| `neg` | one | | |
| `mul` | two or more, in order | | `a/b` is `mul(a, reciprocal(b))` |
| `reciprocal` | one | | |
| `hadamard` | two or more | | `a ⊙ b`, `a .* b` |
| `kronecker` | two or more | | `A ⊗ B` |
| `power` | base, exponent | | also `w^T`, which only the reader can tell from a transpose: see `is_transpose` |
| `transpose`, `factorial` | one | | `w^\\top`, `w'`, `w.T`; `n!` |
| `index` | base, subscript | | `w_t`, `w_{t+1}`, `w_T`, when the vocabulary is `indexed` |
| `call` | the arguments | the function | `sin x`, `max(a, b)`, `f(w)` for one of the vocabulary's `functions` |
| `grad`, `hessian` | the point | the function | `grad f(w)`, `∇f(w)`, `\\nabla f(w)`; `∇²f(w)`, `hess f(w)` |
| `abs` | one | | `|x|` |
| `norm` | one; for `p` also the order | `2`, `_2`, `1`, `F`, `oo` or `p` | `||v||`, `norm(v)`; `‖v‖₂` for `_2` |
| `inner` | two or more | | `<a, b>`, `⟨a, b⟩`, `\\langle a, b \\rangle` |
| `sum` | body, or body, first, last | the index, or None | `sum_{t=0}^{T-1} a_t`, `Σ_i a_i`, `Sum(a, (t, 0, T))` |
| `max over`, `min over`, `prod over` | as for `sum` | the index | `max_i a_i`, `prod_{i=1}^n a_i`, with shapes |
| `derivative` | body, variables | `d`, `d at`, `grad`, `hess`, or primes | `d/dt a`, `∂F/∂t (y)`, `∇_x a`, `h'(t)` |
| `limit` | body, what moves, its target | the side, `+`, `-` or empty | `lim_{h -> 0^+} a`, in a proof |
| `tends` | formula, limit; or those, what moves and its target | the side | `a -> c`, `a -> c as h -> 0`, in a proof |
| `list` | the items | its brackets, such as `[)` | `[a, b]`, `(a, b)`; `""` for `a, b` in `parse_list` |
| `matrix` | a `list` for each row | | `[a, b; c, d]`, `pmatrix` |
| `compare` | two or more | the relations, of `< <= > >= == !=` | `a <= b = c` |
| `in` | member, set | | `x in [0, 1]` |
| `and`, `or`, `not` | | | `&`, `|`, `~` or the words |

A vocabulary with `functions` is that of a proof, which has these too (spellings.py):

| `op` | `args` | `value` | Written |
|---|---|---|---|
| `least`, `greatest` | body, first, last | the index | `min_{0 <= t < T} a_t`, `max_{i=1}^n a_i` |
| `extreme` | body, and any subscript | `max`, `min`, `sup`, `inf`, `argmin`, `argmax` | `inf f`, `max_{x != 0} s` |
| `bare` | | the function | the `f` of `inf f`, the `h` of `prox(eta*h, v)` |
| `member` | a `call`, `grad` or the like; the index | | `f_i(x)`, `grad f_{j_t}(x)` |
| `subgrad` | the point | the function | `subgrad f(x)`, and `∂f(x)` after `∈` |
| `call` | set or function, point | `proj`, `prox` | `proj(C, v)`, `P_C(v)`; `prox_{eta h}(v)` |
| `mean`, `variance` | body, any subscript, any conditions | `_`, `|` for each | `E_t[s]`, `E[s | x]`, `Var(s)` |

A reader passes a `Vocabulary` (names.py) that says which names and abstract functions exist, matches on `op`, and
reports a fault with `raise node.error(...)`, which puts a caret under the node. For written proofs:

>>> from symgd.syntax.names import Vocabulary
>>> from symgd.syntax.parsing import parse_tree
>>> known = Vocabulary(("w", "w*", "t"), functions=("f",), arrays=("w", "w*"), indexed=True)
>>> parse_tree("<∇f(w_t), w_{t+1} - w*> <= f*", known)
compare[<=](inner(grad[f](index(w, t)), add(index(w, add(t, 1)), neg(w*))), f*)
"""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, field
from fractions import Fraction
from typing import Any

from symgd.core.errors import AmbiguousInput, ParseError
from symgd.printing.names import numeral
from symgd.syntax.limits import MAX_HEIGHT, too_deep


class SeveralFormulas(ParseError):
    """A list, where one formula is expected."""


class ShapeMismatch(ParseError):
    """A formula in matrix notation whose parts do not fit together."""


@dataclass(unsafe_hash=True, repr=False, slots=True)
class Node:
    """One operation, and the part `text[start:end]` that wrote it. Nodes are equal when their structure is.

    It is never changed. Several are made for each token, and a frozen class is slower to make.
    """

    op: str
    args: tuple[Node, ...] = ()
    value: Any = None
    text: str = field(default="", compare=False)
    start: int = field(default=0, compare=False)
    end: int = field(default=0, compare=False)
    bracket: str = field(default="", compare=False)
    """The opening bracket, when the node was written inside a pair of its own."""
    height: int = field(default=1, compare=False, init=False)

    def __post_init__(self) -> None:
        if self.args:
            self.height = 1 + max([a.height for a in self.args])
            if self.height > MAX_HEIGHT:
                raise too_deep()

    @property
    def source(self) -> str:
        return self.text[self.start : self.end].strip()

    @property
    def is_transpose(self) -> bool:
        """Whether this transposes `args[0]`, provided that is a vector or a matrix."""
        return self.op == "transpose" or (
            self.op == "power" and self.args[1].op == "name" and self.args[1].value == "T"
        )

    def walk(self) -> Iterator[Node]:
        """This node and all below it, from left to right."""
        stack = [self]
        while stack:
            yield (node := stack.pop())
            stack.extend(reversed(node.args))

    def error(self, problem: str, kind: type[ParseError] = ParseError) -> ParseError:
        return kind(problem, self.text, self.start)

    def __repr__(self) -> str:
        if not self.args:
            return numeral(self.value) if isinstance(self.value, Fraction) else str(self.value)
        label = " ".join(self.value) if self.op == "compare" else self.value
        return f"{self.op}{f'[{label}]' if label else ''}({', '.join(map(repr, self.args))})"


def joined(op: str, *args: Node, value: Any = None) -> Node:
    """A node that covers the text of its arguments."""
    return Node(op, args, value, args[0].text, min([a.start for a in args]), max([a.end for a in args]))


def ambiguous(text: str, start: int, end: int, *readings: str) -> AmbiguousInput:
    problem = f"{text[start:end].strip()} has two readings: {' or '.join(readings)}. Write the one that you mean."
    return AmbiguousInput(problem, text, start)
