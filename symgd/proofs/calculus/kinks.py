"""The chain rule needs the inside of a root or a norm not to be 0. That is enough for a derivative, but `sqrt(t^4)`
has one without it, so it must not become part of what a sentence says."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import Any

from symgd.kernel.gram import forms
from symgd.kernel.gram.forms import Atom, Form, Vector
from symgd.kernel.gram.ratios import Ratio
from symgd.kernel.gram.statements import Constraint, Inequality, Statement
from symgd.proofs.calculus.derivatives import depends
from symgd.search.gram.signs import implies


def doubtful(body: Any, moves: str | Atom, divides: bool) -> Iterator[Form]:
    """The insides at whose zeros the body may have a derivative. A norm counts if the derivative `divides`."""
    kinks = {a for a in forms.atoms_in(body) if a.kind in ("norm", "root") and depends(a, moves)}
    for a in kinks:
        if a.kind == "root":
            if not (isinstance(moves, str) and _is_linear(a.args[0], Form.of(Ratio.symbol(moves)), moves)):
                yield a.args[0]
        elif divides and not (len(kinks) == 1 and _is_a_corner(body, a, moves)):
            yield forms.square(a.args[0])


def _is_linear(whole: Any, part: Any, moving: str | Atom) -> bool:
    """Whether it is a number times the part, plus what does not move."""
    ((key, unit),) = part.terms.items()
    weight = whole.terms.get(key, Ratio.of(0))
    if isinstance(moving, str):
        weight = Ratio.of(0) if weight.held else weight.substituted({moving: unit + 1}) - weight
    return bool(weight) and not weight.names and not depends(whole - part.scaled(weight), moving)


def _is_a_corner(body: Any, norm: Atom, moves: str | Atom) -> bool:
    """Whether the norm is a distance from the point that moves, and is only added to the rest."""
    is_distance = isinstance(moves, Atom) and _is_linear(norm.args[0], Vector.of(moves), moves)
    return is_distance and isinstance(body, Form) and _is_linear(forms.released(body), Form.of(norm), norm)


def is_positive(inside: Form, known: Sequence[Statement]) -> bool:
    """By the known comparisons, and the signs of squares and exponentials."""
    signs = [fact for fact in known if isinstance(fact, Constraint)]
    signs += [Constraint(forms.held(f.form), ">" if f.strict else ">=") for f in known if isinstance(f, Inequality)]
    wanted = Constraint(forms.held(inside), ">")
    held = {name for sign in (wanted, *signs) for name in sign.ratio.held}
    for name in sorted(held):
        a, symbol = name.atom, Ratio.symbol(name)
        if a.kind in ("norm", "root", "abs") or (a.kind == "inner" and a.args[0] == a.args[1]):
            signs.append(Constraint(symbol, ">="))
        elif a.kind == "call" and a.args[0] in ("exp", "sigmoid", "softplus"):
            signs.append(Constraint(symbol, ">"))
        if a.kind == "norm":
            signs.append(Constraint(symbol**2 - forms.held(forms.square(a.args[0])), "=="))
    return wanted in signs or implies(tuple(signs), wanted)
