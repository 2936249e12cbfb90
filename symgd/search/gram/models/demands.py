"""What a counterexample must satisfy, as statements without negations or existence, and the symbols that they need."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from functools import cached_property
from typing import Any, NamedTuple

from symgd.kernel.gram import forms
from symgd.kernel.gram.definedness import size as size_of
from symgd.kernel.gram.examples import minimality
from symgd.kernel.gram.forms import BOUND, FIXED, OUTCOME, Atom, Form, Vector
from symgd.kernel.gram.ratios import Ratio
from symgd.kernel.gram.setting import Setting, conjuncts
from symgd.kernel.gram.statements import (
    FALSE,
    Both,
    Constraint,
    Curvature,
    Either,
    Every,
    Implies,
    Inequality,
    Quantified,
    Some,
    Statement,
    Surely,
    symbol,
)
from symgd.kernel.gram.substitution import Substitution, bound, opened
from symgd.search.gram.assertions import Assertion
from symgd.search.gram.covering import ordered
from symgd.search.gram.matrices.laws import is_attained
from symgd.search.gram.statements import inside, is_met
from symgd.wording.gram.sets import sets_in

_OPPOSITE = {">": ">=", ">=": ">", "==": "!=", "!=": "=="}
_NOW = Ratio.symbol("t'")
_KINDS: tuple[str, ...] = (
    "dimension",
    "scalar",
    "matrix",
    "numbers",
    "family",
    "function",
    "map",
    "point",
    "vectors",
    "noise",
)
_KINDS += ("witness",)
"""In the order in which they are chosen."""


class Symbol(NamedTuple):
    kind: str
    name: Any


DIMENSION = Symbol("dimension", "")


class Demands:
    """A witness gets a name of its own, and is then a point or a parameter like any other. Only one that may depend on
    a real number, as δ does on ε, stays a witness."""

    def __init__(self, setting: Setting, claim: Assertion, solved: Mapping[str, Ratio]) -> None:
        self.setting, self.claim = setting, claim
        self.witnesses: dict[Quantified, str] = {}
        self.dependent: dict[Quantified, Some] = {}
        self.reals: set[str] = set()
        least = map(minimality, setting.minimizers)
        self.sources = {s: self._positive(s, True) for s in (*setting.region, *setting.statements, *least)}
        self.assumed_witnesses = {*self.witnesses.values()}
        steps = (forms.square(v) if isinstance(v, Vector) else Form.of(v) for v in setting.sequences.values())
        self.endless = Both(tuple(Inequality(step) for step in steps))
        """Stands for: the recurrences are always defined. It has their symbols."""
        parts = claim.parts if claim.statement is None else (claim.statement,)
        self.statement = Implies(Both(claim.needs), Both(parts))
        *conditions, last = conjuncts(self._positive(self.statement, False)) or [Both(())]
        wanted = [*conjuncts(*self.sources.values()), *conditions, *self._implicit()]
        self.conditions = list(dict.fromkeys(s for s in wanted if OUTCOME not in forms.free_in(s)))
        self.target = Both((*(s for s in wanted if OUTCOME in forms.free_in(s)), last))
        """What must hold at one outcome. Its last part breaks the claim."""
        self.integers = {*setting.integers, *(name for s, name in self.witnesses.items() if s.sort == "whole")}
        self._parts = (*self.conditions, self.target, *setting.sequences.values(), *solved.values(), claim.left)
        self.atoms = forms.atoms_in(*self._parts, claim.right)

    def _positive(self, s: Any, truth: bool, renamed: tuple[Substitution, ...] = ()) -> Statement:
        if isinstance(s, Both | Either | Implies):
            signed = (
                [(s.given, not truth), (s.then, truth)] if isinstance(s, Implies) else [(p, truth) for p in s.parts]
            )
            parts = tuple(self._positive(*part, renamed) for part in signed)
            parts = parts if isinstance(s, Both) == truth else tuple(p for p in parts if not _is_false(p))
            return parts[0] if len(parts) == 1 else Both(parts) if isinstance(s, Both) == truth else Either(parts)
        if isinstance(s, Surely):
            body = self._positive(s.body, truth, renamed)
            return Both(tuple(map(Surely, conjuncts(body)))) if truth else body
        if isinstance(s, Quantified) and isinstance(s, Every) == truth:
            outer, self.reals = self.reals, self.reals | ({s.name} if s.sort == "real" else set())
            body, self.reals = self._positive(s.body, truth, renamed), outer
            return Both(tuple(Every(s.name, s.sort, part) for part in conjuncts(body)))
        if isinstance(s, Quantified) and s.sort != "whole" and self.reals & forms.free_in(s):
            return self.dependent.setdefault(s, Some(s.name, s.sort, self._positive(s.body, truth, renamed)))
        if isinstance(s, Quantified):
            name = self.witnesses.setdefault(s, s.name.rstrip("'") + "'" * (8 + len(self.witnesses)))
            value = symbol(name, s.sort)
            return self._positive(s.body, truth, (*renamed, s.change(value)))
        for change in renamed:
            s = change(s)
        if truth or isinstance(s, Curvature):
            return s if truth else Implies(s, FALSE)
        if isinstance(s, Constraint):
            return Constraint(-s.ratio, _OPPOSITE[s.relation])
        return Inequality(-s.form, not s.strict)

    def _implicit(self) -> Iterator[Statement]:
        """That no recurrence divides by zero."""
        for step in self.setting.sequences.values():
            below = (r.denominator for r in forms.walk(opened(step, _NOW), closed=True) if isinstance(r, Ratio))
            for ratio in dict.fromkeys(r for r in below if r.names):
                yield Every("t'", "whole", Surely(Constraint(ratio, "!=")))

    @cached_property
    def sets(self) -> set[str]:
        return sets_in(self.setting, self.statement)

    @cached_property
    def family_sizes(self) -> set[str]:
        """The whole numbers that count functions, or what is drawn from."""
        sums = (a for a in self.atoms if a.kind in forms.BINDERS)
        over = (a.args[1] for a in sums if any(b.kind == "function" and BOUND in b.free for b in forms.atoms_in(a)))
        return forms.parameters(*over, *(a.args[3] for a in self.atoms if a.kind == "draw"))

    @cached_property
    def is_a_step(self) -> bool:
        """A claim about one step fails at the first, where the sequences are anywhere. A rate says nothing there."""
        used, starts = forms.atoms_in(self.target), set(map(start_of, self.setting.sequences))
        return bool(starts) and not any(a in starts or a.kind in (*forms.BINDERS, "power", "call") for a in used)

    @cached_property
    def vector_sequences(self) -> set[str]:
        named = {a.args[0] for a in self.atoms if a.kind == "element"}
        starts = {a.args[0][:-1] for a in self.atoms if a.kind == "point" and a.args[0].endswith("0")}
        return named | starts | {n for n, step in self.setting.sequences.items() if isinstance(step, Vector)}

    def sequence(self, name: str) -> Symbol:
        """What is chosen for it: the members if it is free, and otherwise the start."""
        is_vector = name in self.vector_sequences
        if name in self.setting.sequences:
            return Symbol("point", forms.atom("point", f"{name}0")) if is_vector else Symbol("scalar", f"{name}0")
        is_drawn = self.setting.kinds[name] in ("drawn", "noise")
        return Symbol("noise" if is_drawn else "vectors" if is_vector else "numbers", name)

    def _named(self, kind: str, name: Any, text: str) -> Iterator[Symbol]:
        if text.endswith("0") and self.setting.kinds.get(text[:-1]) in (FIXED, "state"):
            yield self.sequence(text[:-1])
        elif not text.startswith(BOUND) and (not text.endswith("'") or text in self.witnesses.values()):
            yield Symbol(kind, name)

    def _direct(self, *parts: Any) -> Iterator[Symbol]:
        for name in sorted(forms.parameters(*parts)):
            yield from self._named("scalar", name, name)
        statements = (s for part in parts if isinstance(part, Statement) for s in inside(part))
        yield from (Symbol("witness", s) for s in statements if isinstance(s, Some))
        for a in forms.atoms_in(*parts):
            name = a.args[0]
            if a.kind in ("point", "minimizer"):
                yield from self._named("point", a, name)
            elif a.kind in ("element", "number"):
                yield self.sequence(name)
            elif a.kind == "function":
                yield Symbol("family" if a.args[1] else "function", name)
            elif a.kind in ("applied", "matrix"):
                yield Symbol("map" if a.kind == "applied" else "matrix", name)
            elif a.kind == "between":
                yield Symbol("function", "f")

    def needs(self, *parts: Any) -> dict[Symbol, None]:
        """The symbols on which their values depend."""
        sizes = (Symbol("scalar", size) for size in sorted(self.setting.dimensions) if not size.isdigit())
        found, met = dict.fromkeys([DIMENSION, *sizes]), set[str]()
        while parts:
            found |= dict.fromkeys(self._direct(*parts))
            names = [a.args[0] for a in forms.atoms_in(*parts) if a.kind in ("element", "number")]
            names += [s.name for s in found if s.kind in ("vectors", "noise")]
            new = [name for name in dict.fromkeys(names) if name not in met]
            met.update(new)
            steps = self.setting.sequences
            parts = tuple(part for n in new for part in ((steps[n],) if n in steps else self.formulas.get(n, ())))
        return found

    @cached_property
    def formulas(self) -> dict[str, list[Vector]]:
        """For each free sequence, the gradients at the members that the assumptions put beside it."""
        found: dict[str, dict[Vector, None]] = {}
        for s in (s for c in self.conditions for s in inside(c) if isinstance(s, Every) and s.sort == "whole"):
            atoms = forms.atoms_in(s)
            slopes = [forms.gradient(*a.args) for a in atoms if a.kind in ("value", "gradient") and s.name in a.free]
            free = {a.args[0] for a in atoms if a.kind == "element"} - {*self.setting.sequences}
            for slope in slopes:
                used = {a.args[0] for a in forms.atoms_in(slope) if a.kind in ("point", "element")} | {*slope.free}
                if not any(name.endswith("'") or name.startswith(BOUND) for name in used - {s.name}):
                    for name in free - used:
                        found.setdefault(name, {})[bound(slope, s.name)] = None
        return {name: list(slopes)[:3] for name, slopes in found.items()}

    @cached_property
    def late(self) -> set[str]:
        """Parameters that only bound something. They are chosen last, as tight as the rest allows."""
        shaping = [s.bound for c in self.conditions for s in inside(c) if isinstance(s, Curvature)]
        early = forms.parameters(*shaping, *self.setting.sequences.values()) | self.integers
        early |= {name for a in self.atoms if a.kind in ("value", "gradient", "applied") for name in a.free}
        early |= forms.parameters(*(s for s in self.conditions if any(map(_is_derived, forms.atoms_in(s)))))
        bounded = forms.parameters(*(s for s in self.conditions if forms.atoms_in(s) and not is_numeric(s)))
        return bounded - early

    @cached_property
    def eigenvectors(self) -> set[Atom]:
        """The points at which a norm or an eigenvalue is attained. Any that does so is as good as another."""
        return {a for a in forms.atoms_in(*filter(is_attained, self.setting.general)) if a.kind == "point"}

    @cached_property
    def symbols(self) -> list[Symbol]:
        starts = [
            *map(self.sequence, self.setting.sequences),
            *[Symbol("function", "f")] * bool(size_of(self.setting, forms.F)),
        ]
        found = [*{**self.needs(*self._parts, self.claim.right), **dict.fromkeys(starts)}]
        uppers = sorted(self.setting.curvatures, key=lambda c: -c.side)
        scalars = {s.name for s in found if s.kind == "scalar"}
        names = ordered(scalars, [c.bound for c in uppers])
        # A bound on a late parameter must not be met by narrowing an early one, so those that follow it are late too.
        for s in self.setting.region:
            free = forms.parameters(s)
            if free & self.late:
                self.late.update(free - forms.parameters(*uppers, *self.setting.sequences.values()) - self.integers)

        def place(s: Symbol) -> tuple[Any, ...]:
            if s.kind == "scalar":
                rank = (s.name not in self.setting.dimensions) + (s.name not in self.integers)
                return len(_KINDS) if s.name in self.late else 1, rank, names.index(s.name)
            if s.kind == "witness":
                return _KINDS.index(s.kind), found.index(s)
            if s.kind == "matrix":  # One that is defined by others, as an inverse is, is met after them.
                return _KINDS.index(s.kind), list(self.setting.sizes).index(s.name), s.name
            is_later = s.name.kind != "minimizer" if s.kind == "point" else s.name in self.formulas
            is_later += 2 * (s.name in self.eigenvectors)
            return _KINDS.index(s.kind), is_later, s.name.args[0] if s.kind == "point" else s.name

        return sorted(found, key=place)


def is_numeric(s: Statement) -> bool:
    """Whether it speaks of parameters alone."""
    return all(a.kind in ("root", "abs", "call", "power") for a in forms.atoms_in(s))


def _is_false(s: Statement) -> bool:
    plain = s.plain if isinstance(s, Inequality) else s
    return isinstance(plain, Constraint) and not plain.ratio.names and not is_met(plain)


def _is_derived(a: Atom) -> bool:
    """Whether it is a matrix that is named by a formula, as an inverse is. What defines it bounds nothing."""
    return a.kind == "matrix" and "(" in a.args[0]


def as_form(s: Inequality | Constraint) -> Form:
    return s.form if isinstance(s, Inequality) else Form.of(s.ratio)


def direction_of(s: Quantified) -> Atom:
    """A point of length 1, of which the witness may be a multiple."""
    return forms.atom("point", s.name.rstrip("'") + "'" * 7)


def start_of(name: str) -> Atom:
    return forms.atom("point", f"{name}0")
