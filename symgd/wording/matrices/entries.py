"""A formula as the text for one of its entries, where matrix notation has no way to say it."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence

from symgd.core.matrices.indexed import Hidden, dimension, opened
from symgd.core.printing import text
from symgd.core.rewriting import substitute
from symgd.core.terms import Term, var


def scalar_text(term: Term) -> str:
    """The text of a term without arrays, in which no power looks like a transpose."""
    return re.sub(r"\^T\b", "^(T)", text(term))


def by_index(term: Term, over: Sequence[Term], spare: Sequence[str], outer: Mapping[Term, str] | None = None) -> str:
    """`[entry]_{i, j}`, with names for the indices from `spare`."""
    own = dict(zip(over, spare, strict=False))
    shown = _entry(term, {**(outer or {}), **own}, spare[len(over) :])
    # An index that the entry does not use would have no size.
    ones = "".join(f"(1_{{{dimension(i)}}})_{{{name}}}*" for i, name in own.items() if i.value not in term.free)
    return f"[{f'{ones}({shown})' if ones else shown}]_{{{', '.join(own.values())}}}" if own else shown


def _entry(term: Term, names: Mapping[Term, str], spare: Sequence[str]) -> str:
    def subscript(at: Sequence[Term]) -> str:
        return f"_{{{', '.join(names[i] for i in at)}}}"

    def shown(atom: Term) -> str:
        if atom.op == "entry":
            return atom.args[0].value + subscript(atom.args[1:])
        if atom.op == "delta":
            return f"(I_{{{dimension(atom.args[0])}}}){subscript(atom.args)}"
        over, body = opened(atom, *names)
        if atom.op == "sum":
            own = dict(zip(over, spare, strict=False))
            signs = " ".join(f"sum_{{{name}=1}}^{{{dimension(i)}}}" for i, name in own.items())
            return f"({signs} ({_entry(body, {**names, **own}, spare[len(over) :])}))"
        matrix = by_index(body, over, spare, names)
        return f"det({matrix})" if atom.op == "det" else f"inv({matrix}){subscript(atom.args[3:])}"

    hidden = Hidden(term)
    return scalar_text(substitute(hidden.hide(term), {name: var(shown(atom)) for atom, name in hidden.names.items()}))
