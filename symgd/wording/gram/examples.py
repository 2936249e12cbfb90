"""A counterexample to a comparison in Gram form: the function, the points, and the two sides."""

from __future__ import annotations

from typing import Any

from symgd.core.terms import Term, add, branch, var
from symgd.kernel.gram import forms
from symgd.kernel.gram.examples import Coordinates, Evaluation, Example, Interpolant, Separable, Spline, as_term
from symgd.kernel.gram.forms import BOUND, Vector
from symgd.kernel.gram.setting import Follows
from symgd.kernel.theorems import Theorem
from symgd.wording.gram.glossary import Glossary, own_names
from symgd.wording.gram.notation import Names
from symgd.wording.phrases import shown
from symgd.wording.text import Text, joined, say
from symgd.wording.theorems import Account, words


@words(Example)
def _example(theorem: Theorem) -> Account:
    return counterexample(theorem, Glossary(own_names(theorem.claim.of)))


def counterexample(theorem: Theorem, glossary: Glossary, scope: str = "assumption") -> Account:
    claim, example, names = theorem.claim.of, theorem.rule, glossary.names
    at, setting = Evaluation(claim.setting, example), claim.setting
    left, right = as_term(at.form(claim.left)), as_term(at.form(claim.right))
    idle = {*setting.integers} - forms.parameters(claim.left, claim.right) - setting.pinned
    scalars = {**example.scalars, **{name: r.at(example.scalars) for name, r in glossary.solved.items()}}
    scalars = {name: as_term(v) for name, v in sorted(scalars.items()) if name not in idle and name != BOUND}
    places = {names.atom(a): x for a, x in example.points.items()} | _named_places(at, claim, names)
    letter = "u" if {"x", "x1", "x2"} & {*places, *scalars} else "x"
    f = example.function
    lines, values = _formula(f, letter) if isinstance(f, Separable) else _table(f, var(letter))
    given = [say("${} = {}$", var(name), v) for name, v in scalars.items()]
    given += [say("${} = {}$", name, _tuple(x)) for name, x in places.items()]
    lines.append(
        say("With {}, every {} holds,", joined(", ", given), scope) if given else say("Every {} holds,", scope)
    )
    if glossary.measure:
        lines.append(say("but {} is {}.", glossary.measure, shown(left)))
    else:
        lines.append(say("but the left side is {} and the right side is {}.", shown(left), shown(right)))
    point = {str(n) if len(x) == 1 else f"{n}[{i}]": as_term(c) for n, x in places.items() for i, c in enumerate(x, 1)}
    return Account(lines, [scalars | point], values={**values, "left": left, "right": right})


def _named_places(at: Evaluation, claim: Follows, names: Names) -> dict[str, Coordinates]:
    """The vectors of the claim that a `let`, a sequence or Taylor's theorem gives a name."""
    present = forms.atoms_in(claim.left, claim.right, closed=True)
    used = [Vector.of(a) for a in present if a.kind in ("element", "between")]
    used += [a.args[0] for a in present if a.kind in ("value", "gradient") and a.args[0] in names.vectors]
    return {names.vector(v): at.vector(v) for v in used}


def _tuple(x: Coordinates) -> Text:
    return say("{}", as_term(x[0])) if len(x) == 1 else say("$({})$", joined(", ", map(as_term, x)))


def _pieces(spline: Spline, x: Term) -> list[Term]:
    return [add(*(as_term(c) * x**k for k, c in enumerate(piece))) for piece in spline.pieces]


def _term(spline: Spline, x: Term) -> Term:
    *pieces, term = _pieces(spline, x)
    for piece, end in zip(reversed(pieces), reversed(spline.breaks), strict=True):
        term = branch(as_term(end) - x, ">=", piece, term)
    return term


def _formula(f: Separable, letter: str) -> tuple[list[Text], dict[str, Any]]:
    xs = [var(letter if f.dimension == 1 else f"{letter}{i + 1}") for i in range(f.dimension)]
    term = add(*map(_term, f.splines, xs))
    if f.dimension > 1 or not f.splines[0].breaks:
        return [say("Take $f({}) = {}$", joined(", ", xs), term)], {"f": term}
    *pieces, last = _pieces(f.splines[0], xs[0])
    cases = (say("{} if ${} <= {}$", p, xs[0], as_term(b)) for p, b in zip(pieces, f.splines[0].breaks, strict=True))
    return [say("Take $f({}) =$ {}, and {} otherwise", xs[0], joined(", else ", cases), last)], {"f": term}


def _table(f: Interpolant, x: Term) -> tuple[list[Text], dict[str, Any]]:
    low, high = as_term(f.low), as_term(f.high)
    lines = [
        say("$f$ is the largest function with $f - ({})*||{}||^2$ convex that lies below each parabola", low / 2, x),
        say("$f(p) + <grad f(p), {} - p> + ({})*||{} - p||^2$ of this table, which it meets:", x, high / 2, x),
        *(say("  $p = {}$: $f(p) = {}$, $grad f(p) = {}$", _tuple(p), as_term(v), _tuple(g)) for p, v, g in f.table),
    ]
    rows = [[_column(p), as_term(v), _column(g)] for p, v, g in f.table]
    return lines, {"table": rows, "curvature": [low, high]}


def _column(x: Coordinates) -> tuple[tuple[Term], ...]:
    return tuple((as_term(c),) for c in x)
