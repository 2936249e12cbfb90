"""A formula laid out by one of its entries, where matrix notation has no way to say it."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

from symgd.core.matrices.indexed import Hidden, dimension, opened
from symgd.core.terms import Term, var
from symgd.printing import layout as lay
from symgd.printing.layout import Layout
from symgd.printing.terms import Scalars
from symgd.wording.matrices.chains import size, sized
from symgd.wording.matrices.extremes import FOLD_NAMES


def by_index(
    term: Term, over: Sequence[Term], spare: Sequence[str], identity: bool, outer: Mapping[Term, str] | None = None
) -> Layout:
    """`[entry]_{i, j}`, with names for the indices from `spare`. Unless `identity`, I is the name of something else."""
    own = dict(zip(over, spare, strict=False))
    shown = _entry(term, {**(outer or {}), **own}, spare[len(over) :], identity)
    # An index that the entry does not use would have no size.
    unused = [(sized(lay.ONE, dimension(i), True), name) for i, name in own.items() if i.value not in term.free]
    if unused:
        shown = lay.product([*(_at(lay.group(ones), [name]) for ones, name in unused), lay.group(shown)])
    return _at(lay.fence("[", shown), list(own.values())) if own else shown


def _at(array: Layout, indices: Sequence[str]) -> Layout:
    return lay.subscript(array, lay.listed(map(lay.name, indices)), braced=True)


def _entry(term: Term, names: Mapping[Term, str], spare: Sequence[str], identity: bool) -> Layout:
    def at(array: Layout, indices: Sequence[Term]) -> Layout:
        return _at(array, [names[i] for i in indices])

    def shown(atom: Term) -> Layout:
        if atom.op == "entry":
            return at(lay.name(atom.args[0].value), atom.args[1:])
        if atom.op == "delta":
            base = sized(lay.name("I") if identity else lay.ONE, dimension(atom.args[0]), True)
            return at(lay.group(base if identity else lay.call("diag", base)), atom.args)
        over, body = opened(atom, *names)
        if atom.op in FOLD_NAMES:
            own = dict(zip(over, spare, strict=False))
            whole = lay.group(_entry(body, {**names, **own}, spare[len(over) :], identity))
            for i, name in reversed(own.items()):
                whole = lay.series(FOLD_NAMES[atom.op], lay.name(name), lay.ONE, size(dimension(i)), whole)
            return lay.group(whole)
        matrix = by_index(body, over, spare, identity, names)
        whole, ends = lay.call("inv" if atom.op == "inverse" else atom.op, matrix), atom.args[len(over) + 1 :]
        return at(whole, ends) if ends else whole

    hidden = Hidden(term)
    return Scalars(standing={var(name): shown(atom) for atom, name in hidden.names.items()}, arrays=True)(
        hidden.hide(term)
    )
