"""Goals about a function of values, such as a square or a maximum, which no sum of facts can reach."""

from __future__ import annotations

from typing import Any

from symgd.kernel.gram import forms
from symgd.kernel.gram.certificates import Fact, pose
from symgd.kernel.gram.forms import Form
from symgd.kernel.gram.logic import EitherWay
from symgd.kernel.gram.setting import Entailed, Satisfied
from symgd.kernel.gram.statements import Inequality
from symgd.kernel.theorems import Rejected, premises
from symgd.search.gram import signs
from symgd.search.gram.context import Context
from symgd.search.gram.places import Places
from symgd.search.gram.proved import Effort, Proved, Proving
from symgd.search.gram.scenes import scene_of
from symgd.search.gram.specialising import Specialiser

_MOST_VALUES, _LAST = 6, 4


def by_composition(prover: Proving, context: Context, claim: Entailed, depth: int) -> Proved | None:
    if prover.level or depth > 1:
        return None
    return _as_numbers(prover, context, claim) or _by_a_known_maximum(prover, context, claim, depth)


def _as_numbers(prover: Proving, context: Context, claim: Entailed) -> Proved | None:
    """Suppose the chords between its points, and leave the rest to the prover for formulas."""
    (goal,) = claim.goals
    atoms = forms.atoms_in(goal)
    values = [a for a in atoms if a.kind == "value"]
    is_curved = any(len(m) > 1 for m in goal.form.terms) or any(a.kind == "call" for a in atoms)
    if not is_curved or not 0 < len(values) <= _MOST_VALUES or any(a.kind in ("inner", "norm", "abs") for a in atoms):
        return None
    problem = pose(claim.setting, Inequality(Form.total((1, Form.of(a)) for a in values)), ())
    chords = []
    for c in (c.curvature for c in context.usable if not c.bound):
        said = (Fact("chord", (c, *chord)).state(problem) for chord in Places(problem, c.of, atoms).chords())
        chords += [Inequality(s.form) for s in said if signs.implies(context.region, *s.provided)]
    lemmas = [
        found for s in chords if (found := prover.show(context, Satisfied(claim.setting, s), Effort.DIRECT, _LAST))
    ]
    held = Satisfied(claim.setting, Inequality(Form.of(forms.held(goal.form)), goal.strict))

    def directly(inner: Context, rest: Any) -> Proved | None:
        return prover.show(inner, rest, Effort.DIRECT, _LAST)

    found = prover.using(context, held, lemmas, directly)
    return found and prover.using(context, claim, [found], directly)


def _by_a_known_maximum(prover: Proving, context: Context, claim: Entailed, depth: int) -> Proved | None:
    """A bound by a maximum, or by an absolute value, is one of two bounds."""
    cases = Specialiser(prover, context).leaves(scene_of(context, claim.goals[0].form))
    given = [*(k.inequality for k in reversed(context.particular)), *(p.theorem.claim.statement for _, p in cases)]
    terms = (term for known in given if isinstance(known, Inequality) for term in known.form.terms.items())
    above = (m[0] for m, c in terms if len(m) == 1 and m[0].kind == "abs" and not c.names and c.top > 0)
    sizes = (a for a in above if a.args[0].ratio is None and Inequality(a.args[0]) not in claim.setting.assumed)
    if (size := next((a for a in sizes if Inequality(-a.args[0], True) not in claim.setting.assumed), None)) is None:
        return None
    rule, parts = EitherWay(size.args[0]), []
    try:
        needed: Any = premises(claim, rule)
    except (Rejected, ArithmeticError):
        return None
    for case, signed in zip(needed, (size.args[0], -size.args[0]), strict=False):
        inner = context.within(case.setting, "this case")
        exact = prover.show(inner, Satisfied(case.setting, Inequality(signed - Form.of(size))), Effort.DIRECT, 2)
        found = exact and prover.using(inner, case, [exact], lambda c, g: prover.show(c, g, Effort.DIRECT, depth + 1))
        if found is None:
            return None
        parts.append(found)
    return prover.by(context, claim, rule, *parts)
