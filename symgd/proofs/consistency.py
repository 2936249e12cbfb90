"""Whether anything satisfies the assumptions. If nothing does, every claim follows from them and none is a result."""

from __future__ import annotations

import random
from dataclasses import replace

from symgd.kernel.gram import forms
from symgd.kernel.gram.forms import Form
from symgd.proofs.report import Fault
from symgd.proofs.searching import Searcher
from symgd.search.gram.assertions import Assertion
from symgd.search.gram.context import Context
from symgd.search.gram.names import symbols_of
from symgd.search.gram.reductions import Effort
from symgd.search.gram.samples import Sampler, inside, left_out
from symgd.search.gram.signs import covered
from symgd.wording.gram.notation import sign_text
from symgd.wording.text import joined, say

FALSEHOOD = Assertion(Form.of(1), "<=", Form())
UNWITNESSED = "Nothing was found that satisfies all the assumptions, so they may contradict each other."
_OF_F = {"point", "minimizer", "element", "gradient", "hessian", "between", "value", "inner", "function"}
_OF_F |= {"norm", "abs", "root", "power", "sum", "least"}


def is_about_f_alone(context: Context) -> bool:
    """Whether all that is assumed is comparisons about one differentiable function, and bounds on its curvature."""
    setting = context.setting
    parts = (*setting.statements, *setting.sequences.values())
    if setting.general or setting.kinds or not setting.order() or setting.sizes:
        return False
    return all(a.kind in _OF_F and (a.kind != "function" or a is forms.F) for a in forms.atoms_in(*parts))


def inconsistency(searcher: Searcher, context: Context) -> tuple[str, Fault] | None:
    """Why the assumptions may prove too much, unless something satisfies them all."""
    names = sorted(symbols_of(*(sign.ratio for sign in context.region)))
    samples = Sampler(names, context.region, ()).generic(2, random.Random(0))
    has_values = any(inside(context.region, values) for values in samples)
    if not has_values and covered(context.region, []):
        words = "The assumptions contradict each other: no values of the parameters satisfy them"
        extra = [sign_text(s) for s in context.constraints if s not in context.signs]
        if not covered(replace(context, curvatures=()).region, []):
            words += say(", since such an $f$ exists only where {}", joined(" and ", extra))
        return words + ".", Fault.CONTRADICTORY
    is_free = not (context.assumed or context.general or any(sign.ratio.held for sign in context.region))
    is_free = is_free and not context.pinned & set(context.integers)
    if is_free and (has_values or left_out((), context.region, []) is not None):
        return None  # A parabola satisfies the rest.
    if searcher.has_example(context, FALSEHOOD, thorough=False):
        return None
    is_simple = is_about_f_alone(context)
    strict = (Assertion(k.inequality.form, "<=", Form()) for k in context.assumed if k.inequality.strict)
    effort = Effort.STRONGER_INDUCTION if is_simple else Effort.DIRECT
    if any(searcher.prove(context, claim, effort=effort) for claim in (FALSEHOOD, *strict)):
        return "The assumptions contradict each other: no function and points satisfy them.", Fault.CONTRADICTORY
    if is_simple and searcher.has_example(context, FALSEHOOD, thorough=True):
        return None
    return UNWITNESSED, Fault.UNDECIDED
