"""What a subgradient says of a strongly convex function. It takes a limit to see, so it is stated beside the rest."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace

from symgd.kernel.gram import forms
from symgd.kernel.gram.forms import Vector
from symgd.kernel.gram.statements import Constraint, Every, Implies, Inequality, Statement
from symgd.search.gram.context import MINIMALITY, PROX, STRONGLY_CONVEX, SUBGRADIENT, Property, Stated


def sharpened(
    general: Iterable[Stated], curvatures: Sequence[Property], is_known: Callable[[Constraint], bool]
) -> Iterator[Stated]:
    """If f(y) ≥ f(x) + ⟨g, y − x⟩ for all y, then g − μx is a subgradient of the convex function f − μ/2·‖·‖²."""
    for stated in (stated for stated in general if stated.reason in (SUBGRADIENT, PROX, MINIMALITY)):
        for low in (low for low in curvatures if low.side < 0 and low.bound):
            if (statement := _sharpened(stated.statement, low, is_known, ())) is not None:
                yield Stated(STRONGLY_CONVEX, statement, STRONGLY_CONVEX)


def _sharpened(
    statement: Statement, low: Property, is_known: Callable[[Constraint], bool], points: tuple[str, ...]
) -> Statement | None:
    """The innermost of the `points` is y. No condition may speak of a point."""
    match statement:
        case Every(name, sort, body):
            found = _sharpened(body, low, is_known, (*points, name) if sort == "point" else points)
            return found and replace(statement, body=found)
        case Implies(Constraint(ratio) as given, then) if not ratio.held:
            found = _sharpened(then, low, lambda sign: sign == given or is_known(sign), points)
            return found and Implies(given, found)
        case Inequality(form, False) if points:
            y = forms.atom("point", points[-1])
            values = {m[0].args[0]: c for m, c in form.terms.items() if len(m) == 1 and m[0].kind == "value"}
            if len(values) != 2 or (weight := values.pop(Vector.of(y), None)) is None:
                return None
            (x,), is_positive = values, is_known(Constraint(weight, ">")) or is_known(Constraint(weight, ">="))
            step = Vector.of(y) - x
            rest = form - (forms.value(Vector.of(y), low.of) - forms.value(x, low.of)).scaled(weight)
            pairs = ((m[0].args, c) for m, c in rest.terms.items() if len(m) == 1 and m[0].kind == "inner")
            g = Vector((a if b is y else b, c) for (a, b), c in pairs if y in (a, b))
            if is_positive and rest == forms.inner(g, step) and y not in forms.atoms_in(g, x, weight):
                return Inequality(form - forms.square(step).scaled(weight * low.bound / 2))
    return None
