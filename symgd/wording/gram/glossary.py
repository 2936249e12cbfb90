"""What things are called: by the proof that a theorem came from, or for want of one, by symgd."""

from __future__ import annotations

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from itertools import count

from symgd.core.errors import InputError
from symgd.kernel.gram import forms
from symgd.kernel.gram.forms import BOUND, Vector
from symgd.kernel.gram.ratios import Ratio
from symgd.kernel.gram.setting import Follows
from symgd.kernel.gram.statements import Curvature, Inequality
from symgd.wording.gram.notation import Names


@dataclass(frozen=True)
class Glossary:
    names: Names
    labels: Mapping[Curvature | Inequality | Follows, str] = field(default_factory=dict)
    """The reason that cites an assumption or an earlier result. A result that has none is proved on the spot."""
    solved: Mapping[str, Ratio] = field(default_factory=dict)
    """Parameters that an assumed equation has replaced."""
    measure: str = ""
    """What the left side is, where the claim as written was brought to a comparison with zero."""


def parts_of(claim: Follows) -> list[object]:
    setting = claim.setting
    starts = [forms.atom("point", f"{name}0") for name in setting.sequences]
    declared = [*setting.minimizers, *map(Ratio.symbol, setting.integers), *starts]
    assumed = setting.signs, setting.curvatures, setting.assumed
    return [claim.left, claim.right, claim.needs, *assumed, *setting.sequences.values(), *declared]


def own_names(claim: Follows) -> Names:
    """A name for each point that is made of gradients: written out in full, the n-th iterate has 2^n parts."""
    atoms, sequences = forms.atoms_in(*parts_of(claim)), claim.setting.sequences
    points = [a.args[0] for a in atoms if a.kind in ("point", "minimizer")]
    taken = [*points, *forms.parameters(*parts_of(claim)) - {BOUND}, *sequences, "f"]
    members = (name[:-2] in sequences and name[-2] == "_" for name in taken)
    if len(set(taken)) < len(taken) or any(members) or not all(re.match(r"[^\W\d]", name) for name in taken):
        raise InputError("two things in the claim could be taken for each other")
    places = (x for a in atoms if a.kind in ("value", "gradient", "hessian", "between") for x in a.args)
    long = (x for x in places if isinstance(x, Vector) and any(a.depth > 1 and a.kind != "element" for a in x.terms))
    letter = next(stem for i in count(1) if (stem := "p" * i) not in sequences)
    fresh = (name for i in count(1) if (name := f"{letter}{i}") not in taken)
    return Names({x: next(fresh) for x in dict.fromkeys(long) if BOUND not in forms.parameters(x)}, taken, whole=True)
