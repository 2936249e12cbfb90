"""The names by which an explanation calls the vectors of a proof."""

from __future__ import annotations

from collections.abc import Mapping

from symgd.kernel.gram.certificates import Unfolding
from symgd.kernel.gram.forms import ALWAYS_HELD, Held, Vector
from symgd.kernel.gram.ratios import ZERO, Ratio
from symgd.proofs.scope import Scope
from symgd.search.gram.context import Context
from symgd.search.gram.names import symbols_of
from symgd.wording.gram.notation import BESIDE, Names, ratio_text


def names_in(context: Context, scope: Scope, defined: Mapping[Vector, str]) -> Names:
    """With the first few members after each index, as they look once unfolded."""
    named = dict(defined)
    vectors = [name for name in context.sequences if name not in scope.numbers]
    # Where a step size depends on the iterate, the coefficients soon grow too long.
    has_held = any(
        isinstance(n, Held) and n.atom.kind not in ALWAYS_HELD for n in symbols_of(*context.sequences.values())
    )
    for start in (ZERO, *map(Ratio.symbol, context.integers)) if context.sequences else ():
        unfold = Unfolding(context.sequences, (), [start])
        named |= {unfold(v): name for v, name in defined.items()}
        steps = range(1, (2 if has_held else 3) if start or has_held or context.kinds or scope.lagged else 13)
        for name, k in ((n, k) for n in vectors if n[-5:] not in BESIDE for k in steps):
            shown = f"{name}_{{{ratio_text(start)}+{k}}}" if start else f"{name}{k}"
            named.setdefault(unfold(scope.sequence(name, start + k)), shown)
    names = Names(named, {*scope.values, *scope.sequences, *scope.kinds, *scope.families, *scope.sets})
    names.sets = tuple(scope.sets)
    return names
