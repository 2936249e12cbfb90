"""When a formula has a meaning in a setting, and what it then needs in order to have a value."""

from collections.abc import Iterable, Iterator
from typing import Any

from symgd.kernel.formulas.claims import Sign
from symgd.kernel.gram import forms
from symgd.kernel.gram.forms import BOUND, INDEXED, Atom
from symgd.kernel.gram.ratios import Ratio
from symgd.kernel.gram.setting import Constraint, Entailed, Follows, Inequality, Region, Setting, implied
from symgd.kernel.theorems import Claim, require

_INDEX = Ratio.symbol(BOUND)


def require_existing(setting: Setting, a: Atom) -> None:
    require(a.kind != "minimizer" or a in setting.minimizers, "no such minimiser is assumed")
    require(a.kind not in ("hessian", "between") or setting.twice_differentiable, "f need not have a Hessian")
    require(a.kind != "element" or a.args[0] in setting.sequences, "there is no such sequence")


def require_meaningful(setting: Setting, *parts: Any, running: bool = False) -> None:
    """They speak of what is there, with whole indices. Only if `running` is `BOUND` free."""
    integers, names = {**setting.integers, BOUND: 0}, forms.parameters(*parts)
    # Unfolding names a parameter after each power, with a bar in it.
    require((running or BOUND not in names) and "|" not in "".join(names), "that is not a parameter")
    for a in forms.atoms_in(*parts):
        require_existing(setting, a)
        require(a.kind not in INDEXED or forms.is_index(a.args[1], integers), "an index is not whole")
        require(a.kind != "power" or a.args[1] in integers, "an exponent is not whole")
        require(a.kind != "root" or BOUND not in forms.parameters(a), "a square root varies with an index")
        require(a.kind not in ("sum", "least") or BOUND not in a.args[1].free, "a limit varies with an index")


def require_statement(claim: Follows) -> None:
    """Every other claim of this topic is a premise on the way from one that has passed this."""
    setting, sequences = claim.setting, list(claim.setting.sequences)
    require(BOUND not in setting.integers and min(setting.integers.values(), default=0) >= 0, "not a whole number")
    require(all(best.kind == "minimizer" for best in setting.minimizers), "not a minimiser")
    require_meaningful(setting, claim.left, claim.right, setting.region, setting.curvatures, setting.assumed)
    require_meaningful(setting, *setting.sequences.values(), running=True)
    for place, name in enumerate(sequences):
        members = (a.args for a in forms.atoms_in(setting.sequences[name]) if a.kind == "element")
        require(all(m[0] in sequences[:place] or m == (name, _INDEX) for m in members), "not a recurrence")


def constraints_of(parts: Iterable[Atom | Ratio]) -> Iterator[Constraint]:
    """No denominator is zero, no index is negative, and no minimum is over nothing."""
    for part in parts:
        if isinstance(part, Ratio) and part.bottom is not None:
            yield Constraint(part.denominator, "!=")
        elif isinstance(part, Atom) and part.kind in INDEXED:
            yield Constraint(part.args[1] - int(part.kind == "least"), ">=")


def at_every_index(region: Region, constraints: Iterable[Constraint]) -> list[Sign]:
    """Premises for: on the region the constraints hold, wherever a sum or a recurrence has got to."""
    running = (*region, Constraint(_INDEX, ">="))
    distinct = dict.fromkeys(constraints)
    return [sign for c in distinct for sign in implied(running if BOUND in c.ratio.free else region, [c])]


def defined(setting: Setting, *new: Any, old: Iterable[Inequality] = ()) -> list[Claim]:
    """Premises for: the new vectors and forms are defined in every model, given that the `old` inequalities are."""
    require_meaningful(setting, *new)
    known = set(forms.walk(*old, setting.assumed, closed=True))
    parts = [part for part in forms.walk(*new) if part not in known]
    roots = [a.args[0] for a in parts if isinstance(a, Atom) and a.kind == "root"]
    signs = [*constraints_of(parts), *(Constraint(s.ratio, ">=") for s in roots if s.ratio is not None)]
    others = (Entailed(setting, (Inequality(s),)) for s in roots if s.ratio is None)
    return [*at_every_index(setting.region, signs), *others]
