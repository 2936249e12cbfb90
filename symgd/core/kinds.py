"""Assumptions that no inequality expresses, such as that a name is rational or prime."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace

from symgd.core.conditions import Condition
from symgd.core.constants import sign
from symgd.core.errors import Undecided
from symgd.core.terms import ONE, PI, Term, split_coefficient, subterms, summands


@dataclass(frozen=True)
class Kind(Condition):
    """`subject` is a number of some kind, or with `wanted` false, is not.

    As a comparison it is 1 > 0, so a proof cannot use it, and holds on a larger set. A point must pass `admits`.
    """

    term: Term = field(default=ONE, init=False, compare=False)
    relation: str = field(default=">", init=False, compare=False)
    when: tuple[Condition, ...] = field(default=(), init=False, compare=False)
    subject: Term = ONE
    kind: str = "rational"
    wanted: bool = True

    @property
    def free(self) -> frozenset[str]:
        return self.subject.free

    def admits(self, value: Term) -> bool:
        """Whether the subject may have this value. Raises `Undecided` if its form does not tell.

        A value with a name in it is a path. With rational coefficients, it is rational at rational times.
        """
        if value.free and self.wanted and self.kind in ("rational", "algebraic") and _is_rational_function(value):
            return True
        if value.free or (found := facts(value).get(self.kind)) is None:
            raise Undecided(f"it is not known whether {value} is {self.kind}")
        return found == self.wanted

    def mapped(self, change: Callable[[Term], Term]) -> Condition:
        return replace(self, subject=change(self.subject))


def facts(constant: Term) -> Mapping[str, bool]:
    """What the form of a constant shows, under SymPy's names for assumptions."""
    import flint

    side = sign(constant)
    found = {} if side is None else {"positive": side > 0, "negative": side < 0}
    found |= {} if side is None else {"nonnegative": side >= 0, "nonpositive": side <= 0}
    parts = [split_coefficient(part)[1] for part in summands(constant) if part.op != "num"]
    algebraic = True if not parts else _is_algebraic(parts[0]) if len(parts) == 1 else None
    if algebraic is None:
        return found
    n = constant.integer
    prime = n is not None and n > 1 and bool(flint.fmpz(n).is_prime())
    found |= {"rational": not parts, "algebraic": algebraic, "integer": n is not None, "prime": prime}
    found |= {"even": n is not None and n % 2 == 0, "odd": n is not None and n % 2 == 1}
    return found | {"composite": n is not None and n > 1 and not prime}


def _is_rational_function(term: Term) -> bool:
    plain = ("num", "var", "add", "mul")
    return all(t.op in plain or (t.op == "pow" and t.args[1].integer is not None) for t in subterms(term))


def _is_algebraic(u: Term) -> bool | None:
    """For a constant that is surely irrational, by Lindemann's theorem or as a root that did not fold. Else None."""
    of_rationals = bool(u.args) and all(a.op == "num" for a in u.args)
    if u is PI or (of_rationals and u.op in ("exp", "log", "sin", "cos")):
        return False
    return True if (of_rationals and u.op == "pow") or (u.op == "root" and len(u.value[0]) > 2) else None
