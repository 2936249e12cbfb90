"""A comparison in Gram form, with all that it assumes, in words."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import chain, count

from symgd.core.terms import natural, var
from symgd.kernel.gram import forms
from symgd.kernel.gram.forms import BOUND
from symgd.kernel.gram.ratios import Ratio
from symgd.kernel.gram.setting import Follows, Setting
from symgd.kernel.gram.statements import Constraint, Inequality
from symgd.kernel.gram.substitution import Substitution
from symgd.wording.gram.glossary import own_names, parts_of
from symgd.wording.gram.notation import Names, ratio_text, sign_text
from symgd.wording.text import Text, joined, say
from symgd.wording.theorems import statement


def inequality(part: Inequality, names: Names) -> Text:
    return say("${} {} 0$", names.form(part.form), ">" if part.strict else ">=")


def comparison(claim: Follows, names: Names) -> Text:
    return say("${} {} {}$", names.form(claim.left), claim.relation, names.form(claim.right))


@statement.register(Follows)
def _follows(claim: Follows, width: int | None = 90) -> Text:
    setting, names = claim.setting, own_names(claim)
    index = next(name for name in chain("ktij", (f"k{i}" for i in count(1))) if name not in names.taken)
    needs = [_need(need, names, index) for need in claim.needs if need not in (*setting.region, *setting.assumed)]
    said = joined(" and ", [comparison(claim, names), *needs])
    smooth = "twice continuously differentiable" if setting.order() == 2 else "differentiable"
    points = [names.atom(a) for a in forms.atoms_in(*parts_of(claim)) if a.kind == "point"]
    whole = [var(name) for name in sorted(setting.integers, key=natural)]
    real = [var(name) for name in sorted(forms.parameters(*parts_of(claim)) - {BOUND, *setting.integers}, key=natural)]
    kinds: dict[str, Sequence[object]] = {"points": points, "whole numbers": whole, "real numbers": real}
    arbitrary = (say(", all {} {}", kind, joined(", ", found)) for kind, found in kinds.items() if found)
    said += say(", for every {} $f$", smooth) + joined("", arbitrary)
    if assumed := list(_assumptions(setting, names, index)):
        said += say(" such that {}", joined("; ", assumed))
    return said + (say("; with {}", joined(", ", _definitions(names))) if names.vectors else "")


def _need(need: Constraint | Inequality, names: Names, index: str) -> Text:
    if isinstance(need, Inequality):
        return inequality(need, names)
    sign = sign_text(Constraint(need.ratio.substituted({BOUND: Ratio.symbol(index)}), need.relation))
    return say("{} for each ${} >= 0$", sign, var(index)) if BOUND in need.ratio.free else Text(sign)


def _assumptions(setting: Setting, names: Names, index: str) -> Iterator[Text]:
    for c in setting.curvatures:
        bound = ratio_text(c.bound) if len(c.bound.terms()) < 2 else say("$({})$", ratio_text(c.bound))
        if c.side < 0 and not c.bound:
            yield say("$f$ is convex")
        else:
            yield say("$f$ is {}-{}", bound, "smooth" if c.side > 0 else "strongly convex")
    yield from (say("{} minimizes $f$", names.atom(best)) for best in setting.minimizers)
    yield from (Text(sign_text(sign)) for sign in setting.signs)
    yield from (say("${} >= {}$", var(name), least) for name, least in setting.integers.items())
    for name, step in setting.sequences.items():
        member = names.vector(forms.element(name, Ratio.symbol(index) + 1))
        formula = names.vector(Substitution({BOUND: Ratio.symbol(index)})(step))
        yield say("${} = {}$ for each ${} >= 0$", member, formula, var(index))
    yield from (inequality(part, names) for part in setting.assumed)


def _definitions(names: Names) -> Iterator[Text]:
    earlier: dict[forms.Vector, str] = {}
    for x, name in names.vectors.items():
        yield say("${} = {}$", var(name), Names(dict(earlier), names.taken, whole=True).vector(x))
        earlier[x] = name
