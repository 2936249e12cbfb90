"""Goals that the equations between vectors and matrices alone reduce to nothing, with no program to solve."""

from __future__ import annotations

from collections.abc import Sequence

from symgd.kernel.gram import forms
from symgd.kernel.gram.certificates import Certificate, Fact
from symgd.kernel.gram.forms import Form, Vector
from symgd.kernel.gram.ratios import ONE
from symgd.kernel.gram.statements import Inequality
from symgd.kernel.gram.substitution import Substitution
from symgd.search.gram.matrices.facts import equations_in, zero_of
from symgd.search.gram.matrices.laws import Law
from symgd.search.gram.matrices.relations import Equation, Reduction, relations

_OTHER = forms.atom("point", "·")


def rewritten(
    laws: Sequence[Law], goal: Inequality, given: Sequence[Inequality]
) -> tuple[list[tuple[Law, Vector]], Certificate] | None:
    """The cases of laws that it takes, and the certificate. For ‖g‖² = 0, it is ⟨z, g⟩ that is reduced, for any z."""
    equations = [*equations_in(given), *filter(None, (law.equation for law in laws if not law.clause.guards))]
    if goal.strict or not equations:
        return None
    form, change, weight = goal.form, Substitution(), ONE
    if zero := zero_of(goal):
        key, c = next(iter(forms.square(zero).terms.items()))
        weight = goal.form.terms[key] / c
        form, change = forms.inner(Vector.of(_OTHER), zero), Substitution(atoms={_OTHER: zero})
    rest, used = _reduced(equations, form)
    if rest:
        return None
    cases, facts = [], []
    for (equation, fixed), moving in used.items():
        vector, against = change(moving), change(moving)
        if equation.variable is None:
            known, vector = equation.source, equation.vector
        else:
            cases.append((equation.source, vector))
            vector, against = Substitution(atoms={equation.variable: vector})(equation.vector), change(Vector.of(fixed))
            known = Inequality(equation.source.at(cases[-1][1]))
        facts += [(ONE, Fact("vanishing", (known, vector, against.scaled(weight))))] if vector else []
    return cases, Certificate(tuple(facts))


def _reduced(equations: Sequence[Equation], form: Form) -> tuple[Form, dict[tuple[Equation, forms.Atom], Vector]]:
    """What is left, and for each equation the vector that it is multiplied by or, if it is a law, is taken at."""
    for lengthenings in (0, 2):
        rest, weights = Reduction(relations(equations, [form], lengthenings)).reduced(form)
        if not rest:
            break
    used: dict[tuple[Equation, forms.Atom], Vector] = {}
    for (equation, value, against), c in weights.items():
        key = equation, against if value else _OTHER
        used[key] = used.get(key, Vector()) + Vector([(value or against, c)])
    return rest, used
