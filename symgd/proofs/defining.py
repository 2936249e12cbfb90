"""`let F(x) = ...`."""

from __future__ import annotations

import contextlib
from collections.abc import Sequence
from itertools import product

from symgd.core.errors import ParseError
from symgd.kernel.gram import forms
from symgd.kernel.gram.forms import Form
from symgd.kernel.gram.statements import Every, Sort
from symgd.proofs import binders, needs
from symgd.proofs.binders import MOST_NAMES, Binder
from symgd.proofs.formulas import declare_indices, tree
from symgd.proofs.functions import Function, value_of
from symgd.proofs.reader import Reader
from symgd.syntax.names import canonical, is_name
from symgd.syntax.proofs.clauses import name_of
from symgd.syntax.proofs.lines import Span


def head(left: Span) -> tuple[str, list[Span]] | None:
    """The name and the arguments, if the left side of a `let` has them."""
    found = left.match(r"([^^(]+?)\s*\(([^()]+)\)")
    if not found or not is_name(found[1].tidy):
        return None
    return canonical(found[1].tidy), list(found[2].split("[,;]"))


def function(name: str, arguments: Sequence[Span], left: Span, right: Span, reader: Reader) -> Function:
    """Each argument is a vector or a scalar, whichever the formula allows."""
    scope, names = reader.scope, list(map(name_of, arguments))
    is_f = name == "f" and "f(" in scope.pending and name not in scope.formulas
    if name in ("grad", "hess") or ((name in scope or name == "f") and not is_f):
        raise left.error(f"{name} already has a meaning: choose another name")
    if name[-2:-1] == "_" and binders.is_index(name[-1], right):
        raise left.error(
            f"a family of functions cannot be defined: define a function of {name[-1]} too, or write its formula"
        )
    if len(set(names)) != len(names) or not 0 < len(names) <= MOST_NAMES:
        raise left.error(f"a function has 1 to {MOST_NAMES} arguments, each with a name of its own")
    choices = [
        [s for s in binders.sorts(Binder(span, own), left, scope) if s != "whole"] or ["real"]
        for span, own in zip(arguments, names, strict=True)
    ]
    tried = sorted(product(*map(enumerate, choices)), key=lambda choice: sum(k for k, _ in choice))
    readings = []
    for sorts in ([sort for _, sort in choice] for choice in tried):
        with contextlib.suppress(ParseError):
            found = _read(name, names, sorts, right, Reader(scope.draft(), reader.declaring))
            readings.append(sorts)
            if isinstance(found.formula, Form):
                readings = [sorts] if len(readings) == 1 or names[0] not in scope.values else readings
                break
    return _read(name, names, readings[0] if readings else [sort for _, sort in tried[0]], right, reader)


def _read(name: str, names: Sequence[str], sorts: Sequence[Sort], right: Span, reader: Reader) -> Function:
    scope = reader.scope
    with contextlib.ExitStack() as stack:
        places = tuple(
            (stack.enter_context(scope.fresh(own, sort)), sort) for own, sort in zip(names, sorts, strict=True)
        )
        stack.enter_context(scope.binding({own: value_of(*place) for own, place in zip(names, places, strict=True)}))
        declare_indices(node := tree(right, scope), scope, may_narrow=reader.declaring)
        formula = reader.quantity(node)
    wanted = (need for need in reader.needs if forms.BOUND not in forms.free_in(need))
    kept = [need for need in dict.fromkeys(wanted) if not needs.is_plain(need, scope.integers)]
    scope.taken |= {need.name for need in kept if isinstance(need, Every)}  # No argument may hold these names.
    return Function(name, places, formula, tuple(needs.beyond(kept, formula)), body=node)
