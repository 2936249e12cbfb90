"""What things are called: by the proof that a theorem came from, or for want of one, by symgd."""

from __future__ import annotations

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from itertools import count

from symgd.core.errors import InputError
from symgd.kernel.gram import forms
from symgd.kernel.gram.forms import BOUND, FIXED, Vector, element
from symgd.kernel.gram.ratios import ZERO, Ratio
from symgd.kernel.gram.setting import Follows, Satisfied
from symgd.kernel.gram.statements import Statement
from symgd.wording.gram.notation import Names


@dataclass(frozen=True)
class Glossary:
    names: Names
    labels: Mapping[Statement | Follows | Satisfied, str] = field(default_factory=dict)
    """The reason that cites an assumption or an earlier result. A result that has none is proved on the spot."""
    solved: Mapping[str, Ratio] = field(default_factory=dict)
    """Parameters that an assumed equation has replaced."""
    measure: str = ""
    """What the left side is, where the claim as written was brought to a comparison with zero."""


def parts_of(claim: Follows | Satisfied) -> list[object]:
    setting = claim.setting
    starts = [
        Ratio.symbol(f"{n}0") if isinstance(step, Ratio) else element(n, ZERO, setting.kinds.get(n, FIXED))
        for n, step in setting.sequences.items()
    ]
    declared = [*setting.minimizers, *map(Ratio.symbol, setting.integers), *starts]
    said = [claim.left, claim.right, claim.needs] if isinstance(claim, Follows) else [claim.statement]
    return [*said, setting.statements, *setting.sequences.values(), *declared]


def own_names(claim: Follows | Satisfied) -> Names:
    """A name for each point that is made of gradients: written out in full, the n-th iterate has 2^n parts."""
    atoms, sequences = forms.atoms_in(*parts_of(claim)), {**claim.setting.sequences, **claim.setting.kinds}
    points = [a.args[0] for a in atoms if a.kind in ("point", "minimizer") and not a.args[0].endswith("'")]
    maps = {"f", *(a.args[0] for a in atoms if a.kind in ("function", "applied"))}
    taken = [*points, *forms.parameters(*parts_of(claim)) - {BOUND}, *sequences, *maps]
    members = (name[:-2] in sequences and name[-2] == "_" for name in taken)
    if (
        len(set(taken)) < len(taken)
        or any(members)
        or not all(re.match(r"[^\W\d]|\|\|.+\|\|_2$", name) for name in taken)
    ):
        raise InputError("two things in the claim could be taken for each other")
    places = (x for a in atoms if a.kind in ("value", "gradient", "hessian", "between") for x in a.args)
    long = (x for x in places if isinstance(x, Vector) and any(a.depth > 1 and a.kind != "element" for a in x.terms))
    letter = next(stem for i in count(1) if (stem := "p" * i) not in sequences)
    fresh = (name for i in count(1) if (name := f"{letter}{i}") not in taken)
    return Names({x: next(fresh) for x in dict.fromkeys(long) if _is_closed(x)}, taken, whole=True)


def _is_closed(x: Vector) -> bool:
    names = (*x.free, *(a.args[0] for a in forms.atoms_in(x) if a.kind == "point"))
    return not any(name == BOUND or name.endswith("'") for name in names)
