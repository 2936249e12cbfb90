"""A comparison in Gram form, with all that it assumes, in words."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import chain, count

from symgd.core.terms import natural, var
from symgd.kernel.gram import forms
from symgd.kernel.gram.forms import BOUND, FIXED, element
from symgd.kernel.gram.ratios import Ratio
from symgd.kernel.gram.setting import Follows, Satisfied, Setting
from symgd.kernel.gram.statements import Compound, Constraint, Statement
from symgd.kernel.gram.substitution import opened
from symgd.wording.gram.glossary import own_names, parts_of
from symgd.wording.gram.notation import Names
from symgd.wording.gram.sentences import sentence
from symgd.wording.text import Text, joined, say
from symgd.wording.theorems import statement

_SEQUENCES = {
    "fixed": "sequences",
    "state": "random sequences, known at each index,",
    "drawn": "random sequences, known one step later,",
    "noise": "random sequences of conditional mean 0",
}


def comparison(claim: Follows | Satisfied, names: Names) -> Text:
    if isinstance(claim, Satisfied):
        return sentence(claim.statement, names)
    if not claim.right and claim.relation[0] == ">":
        return names.against_zero(claim.left, claim.relation)
    return say("${} {} {}$", names.form(claim.left), claim.relation, names.form(claim.right))


@statement.register(Follows)
@statement.register(Satisfied)
def _in_full(claim: Follows | Satisfied, width: int | None = 90) -> Text:
    setting, names = claim.setting, own_names(claim)
    index = next(name for name in chain("ktij", (f"k{i}" for i in count(1))) if name not in names.taken)
    needs = [n for n in getattr(claim, "needs", ()) if n not in (*setting.region, *setting.statements)]
    said = joined(" and ", [comparison(claim, names), *(_need(need, names, index) for need in needs)])
    if isinstance(claim, Satisfied) and isinstance(claim.statement, Compound):
        said = say("({})", said)
    said += say(", for {}", joined(", ", _arbitrary(claim, names)))
    if assumed := list(_assumptions(setting, names, index)):
        said += say(" such that {}", joined("; ", assumed))
    return said + (say("; with {}", joined(", ", _definitions(names))) if names.vectors else "")


def _arbitrary(claim: Follows | Satisfied, names: Names) -> Iterator[Text]:
    setting, atoms = claim.setting, forms.atoms_in(*parts_of(claim))
    functions = {a.args[0]: a for a in (forms.F, *atoms) if a.kind == "function"}
    for name, fn in functions.items():
        kind = ("function", "differentiable", "twice continuously differentiable")[setting.order(fn)]
        yield say("every {} {}", kind, say("${}_i$", name) if fn.args[1] else var(name))
    free = {kind: [var(n) for n in setting.kinds if setting.kinds[n] == kind] for kind in _SEQUENCES}
    real = forms.parameters(*parts_of(claim)) - {BOUND, *setting.integers}
    kinds: dict[str, Sequence[object]] = {
        "maps": list(dict.fromkeys(var(a.args[0]) for a in atoms if a.kind == "applied")),
        **{_SEQUENCES[kind]: found for kind, found in free.items()},
        "points": [names.atom(a) for a in atoms if a.kind == "point" and not a.args[0].endswith("'")],
        "whole numbers": [var(name) for name in sorted(setting.integers, key=natural)],
        "real numbers": [var(name) for name in sorted(real, key=natural)],
    }
    yield from (say("all {} {}", kind, joined(", ", found)) for kind, found in kinds.items() if found)


def _need(need: Statement, names: Names, index: str) -> Text:
    if isinstance(need, Constraint) and BOUND in forms.parameters(need):
        return say("{} for each ${} >= 0$", names.sign(opened(need, Ratio.symbol(index))), var(index))
    return names.sign(need) if isinstance(need, Constraint) else say("({})", sentence(need, names))


def _assumptions(setting: Setting, names: Names, index: str) -> Iterator[Text]:
    yield from (sentence(c, names) for c in setting.curvatures)
    yield from (say("{} minimizes $f$", names.atom(best)) for best in setting.minimizers)
    yield from map(names.sign, setting.signs)
    yield from (say("${} >= {}$", var(name), least) for name, least in setting.integers.items())
    for name, step in setting.sequences.items():
        member, formula = (
            element(name, Ratio.symbol(index) + 1, setting.kinds.get(name, FIXED)),
            opened(step, Ratio.symbol(index)),
        )
        shown = names.ratio(formula) if isinstance(formula, Ratio) else names.vector(formula)
        yield say("${} = {}$ for each ${} >= 0$", names.vector(member), shown, var(index))
    yield from (sentence(part, names) for part in (*setting.assumed, *setting.general))


def _definitions(names: Names) -> Iterator[Text]:
    earlier: dict[forms.Vector, str] = {}
    for x, name in names.vectors.items():
        yield say("${} = {}$", var(name), Names(dict(earlier), names.taken, whole=True).vector(x))
        earlier[x] = name
