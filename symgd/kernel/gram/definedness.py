"""When a formula has a meaning in a setting, and what it then needs in order to have a value.

The size of a vector is a numeral, the name of a whole number, or empty for the default space.
"""

from collections.abc import Iterable, Iterator, Mapping
from functools import lru_cache
from typing import Any

from symgd.kernel.gram import forms
from symgd.kernel.gram.forms import BINDERS, BOUND, CALLS, FIXED, INDEXED, MEANS, Atom, Form, Vector
from symgd.kernel.gram.ratios import Ratio
from symgd.kernel.gram.setting import Entailed, Follows, Satisfied, Setting, implied
from symgd.kernel.gram.statements import Compound, Constraint, Curvature, Inequality, Quantified
from symgd.kernel.gram.substitution import Substitution, is_known, opened
from symgd.kernel.theorems import Claim, require


def size(setting: Setting, *parts: Any) -> str:
    """The one size of these vectors, of the arguments of these functions, and of the columns of these matrices."""
    first, *others = _sizes(setting, *parts) or {""}
    require(not others, "the sizes do not fit")
    return first


def _sizes(setting: Setting, *parts: Any) -> set[str]:
    found: set[str] = set()
    for a in (b for part in parts for b in (part.terms if isinstance(part, Vector) else [part]) if isinstance(b, Atom)):
        if a.kind in ("point", "minimizer", "element", "function", "applied"):
            names = (name := a.args[0].rstrip("'"), name.rstrip("0123456789"), "")
            found |= {*next(filter(None, map(setting.sizes.get, names)), [""])}
        elif a.kind in ("unit", "matrix"):
            found.add(a.args[a.kind == "matrix"])
        else:  # Any other has the size of its parts. For `HOLE`, that is every size.
            is_turned = a.kind == "image" and a.args[0].kind == "matrix"
            found |= _sizes(setting, *(a.args[:1] if is_turned else a.args[1:] if a.kind == "gradient" else a.args))
    return found


def require_existing(setting: Setting, a: Atom) -> None:
    """The setting has such an atom, and its parts have the sizes that it needs."""
    if a.kind == "matrix":
        name, rows, columns, how = a.args
        sides = (columns, rows) if how == "T" else (rows, columns)
        require(sides == setting.sizes.get(name) and how in ("", "T", "S" * (rows == columns)), "no such matrix")
    elif a.kind == "unit":
        require(a.args[0] in setting.dimensions, "no such size")
    elif a.kind in ("image", "iterated"):
        size(setting, *((forms.transposed(a.args[0]), a.args[1]) if a.kind == "image" else (a, forms.transposed(a))))
    elif setting.sizes:
        size(setting, *a.args, *[a] * (a.kind == "applied"))
    require(a.kind != "minimizer" or a in setting.minimizers, "no such minimiser is assumed")
    require(a.kind != "between" or setting.order() == 2, "f need not have a Hessian")
    require(a.kind != "hessian" or setting.order(a.args[2]) == 2, "it need not have a Hessian")
    require(a.kind != "call" or a.args[0] in CALLS, "no such function")
    if a.kind in ("element", "number"):
        name, _, kind = a.args
        require(kind == setting.kinds.get(name, name in setting.sequences and FIXED), "there is no such sequence")
        step = setting.sequences.get(name)
        require(step is None or isinstance(step, Ratio) == (a.kind == "number"), "another sort of sequence")


def require_meaningful(setting: Setting, *parts: Any, bound: Mapping[str, str] = {}) -> None:
    """They speak of what is there, with whole indices. Only `bound` names, given with sorts, have primes."""
    for part in parts:
        if isinstance(part, Quantified):
            require(part.name[:1].isalpha() and part.name.endswith("'") and part.name not in bound, "not a bound name")
            require_meaningful(setting, part.body, bound={**bound, part.name: part.sort})
        elif isinstance(part, Compound | tuple):
            require_meaningful(setting, *(part if isinstance(part, tuple) else vars(part).values()), bound=bound)
        elif isinstance(part, Curvature):
            require(part.of.kind == "function" and (part.side < 0 or setting.order(part.of)), "it may have kinks")
        elif isinstance(part, Constraint):
            require(part.relation in (">", ">=", "==", "!="), "not a relation")
    leaves = [part for part in parts if not isinstance(part, Compound | tuple)]
    integers = {*setting.integers, *(name for name, sort in bound.items() if sort == "whole")}
    for name in forms.parameters(*leaves):
        require(bound.get(name) in ("real", "whole") if name.endswith("'") else name[:1] > BOUND, "not a parameter")
    for a in forms.atoms_in(*leaves):
        require_existing(setting, a)
        require(a.kind != "point" or not a.args[0].endswith("'") or bound.get(a.args[0]) == "point", "not a point")
        has_index = a.kind in (*INDEXED, "function", "unit")
        require(not has_index or forms.is_index(a.args[1], integers), "an index is not whole")
        require(a.kind != "power" or forms.is_index(Ratio.symbol(a.args[1]), integers), "an exponent is not whole")
        times = a.args[1:] if a.kind in (*MEANS, "draw") else ()
        require(all(forms.is_index(time, integers) and not time.held for time in times), "not a time")


def require_statement(claim: Follows | Satisfied) -> None:
    """Every other claim of this topic is a premise on the way from one that has passed this."""
    _require_setting(claim.setting, tuple(claim.setting.sequences))
    require_meaningful(claim.setting, *((claim.left, claim.right) if isinstance(claim, Follows) else claim.parts))


@lru_cache(maxsize=256)
def _require_setting(setting: Setting, order: tuple[str, ...]) -> None:
    """A recurrence may use members up to its own index, and the next ones of the recurrences before it."""
    require(min(setting.integers.values(), default=0) >= 0, "not a whole number")
    require(all(best.kind == "minimizer" for best in setting.minimizers), "not a minimiser")
    require_meaningful(setting, *setting.region, *setting.statements)
    require(all(setting.integers.get(n) or (n.isdigit() and int(n)) for n in setting.dimensions), "not a size")
    for name in (*setting.sequences, *setting.kinds):
        size(setting, forms.atom("point", name), forms.atom("point", f"{name}0"), setting.sequences.get(name))
    now = Ratio.symbol("t'")
    for place, name in enumerate(order):
        require(not any(n.endswith("'") for n in forms.free_in(setting.sequences[name])), "not a parameter")
        require_meaningful(setting, step := opened(setting.sequences[name], now), bound={"t'": "whole"})
        kind = setting.kinds.get(name, FIXED)
        require(kind in (FIXED, "state") and is_known(step, (now + 1) * int(kind != FIXED)), "it is not yet known")
        for other, index, its_kind in (a.args for a in forms.atoms_in(step) if a.kind in ("element", "number")):
            is_next = index == now + 1 and its_kind in (FIXED, "state") and other not in order[place:]
            require(index == now or is_next or (other not in order and its_kind == FIXED), "not a recurrence")


def constraints_of(parts: Iterable[Atom | Ratio]) -> Iterator[Constraint]:
    """No denominator is zero, no index is negative, no minimum is over nothing, and each logarithm exists."""
    for part in parts:
        if isinstance(part, Ratio) and part.bottom is not None:
            yield Constraint(part.denominator, "!=")
        elif isinstance(part, Atom) and part.kind in (*INDEXED, *MEANS, "draw"):
            yield Constraint(part.args[1] - int(part.kind == "least"), ">=")
            yield from (Constraint(count - 1, ">=") for count in part.args[3:])
        elif isinstance(part, Atom) and (part.kind, part.args[0]) == ("call", "log"):
            yield Constraint(part.args[1], ">")


def holding(setting: Setting, need: Constraint | Inequality) -> list[Claim]:
    """Premises for: it is true, given that it is defined."""
    if isinstance(need, Inequality):
        return [Entailed(setting, (need,))]
    if not need.ratio.held:
        return [*implied(setting.region, [need])]
    form = Form.of(need.ratio**2 if need.relation == "!=" else need.ratio)
    return [] if need in setting.signs else [Entailed(setting, (Inequality(form, need.relation != ">="),))]


def defined(setting: Setting, *new: Any, old: Iterable[Inequality] = ()) -> Iterator[Claim]:
    """Premises for: the new vectors and forms are defined in every model, given that the `old` inequalities are."""
    require_meaningful(setting, *new)
    known = set(forms.walk(*old, setting.assumed, closed=True))
    parts = [part for part in forms.walk(*new, closed=True) if part not in known]
    yield from (claim for need in dict.fromkeys(constraints_of(parts)) for claim in holding(setting, need))
    for a in (part for part in parts if isinstance(part, Atom)):
        if a.kind == "root":
            yield from holding(setting, Inequality(a.args[0]).plain)
        elif a.kind in BINDERS:
            inside, index = setting.below(a.args[1], None, a)
            yield from defined(inside, opened(a.args[0], index))
        elif a.kind in MEANS and setting.sure != setting:
            yield from defined(setting.sure, a.args[0])


def admitted(setting: Setting, parts: Any, values: Mapping[str, Ratio]) -> Iterator[Claim]:
    """Premises for: the parts may be taken at these values of whole numbers."""
    for name, value in values.items():
        require(forms.is_index(value, setting.integers), "not an index")
        yield from holding(setting, Constraint(value - setting.integers.get(name, 0), ">="))
        if any(c < 0 for _, c in value.terms()):  # A power at n - 1 is written as a quotient, which has a new pole.
            for a in (a for a in forms.atoms_in(parts) if a.kind == "power" and a.args[1] == name):
                yield from defined(setting, base := Substitution(values)(a.args[0]))
                yield from holding(setting, Constraint(base, "!="))
