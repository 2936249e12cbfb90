"""Everything the theory of gradient descent says about one function."""

from __future__ import annotations

import textwrap
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cached_property
from typing import Any, TypeVar

import sympy

from symgd.calculus.derivatives import gradient, hessian
from symgd.calculus.jets import derivatives, total_degree
from symgd.checks import calculus
from symgd.checks.curvature import check_convex, smoothness
from symgd.checks.deciding import require_defined
from symgd.checks.eigenvalues import approximate_eigenvalues, eigenvalues
from symgd.checks.local import with_variables
from symgd.checks.taylor import Taylor, taylor
from symgd.core.balls import to_fraction
from symgd.core.bound import Bound
from symgd.core.budget import DEFAULT_TIMEOUT
from symgd.core.constants import decimal, shown
from symgd.core.domain import Domain
from symgd.core.errors import DomainError, LimitError, Undecided
from symgd.core.printing import brief
from symgd.core.rewriting import substitute
from symgd.core.terms import ONE, ZERO, Term, num, split_power, subterms, var
from symgd.core.verdict import Point, Verdict
from symgd.core.workers import seconds_in, within
from symgd.descent.gd import gradient_descent
from symgd.descent.loops import Progress
from symgd.descent.run import Run
from symgd.kernel.eigenvalues import closed_eigenvalues, tidied
from symgd.kernel.joints import essential, seams, sign_on
from symgd.kernel.points import sign
from symgd.kernel.steps import finite
from symgd.syntax.objective import Objective

T = TypeVar("T")
_MARGIN = 15
_SHOWN = 4
"""The most variables for which a gradient or a Hessian is written out."""


@dataclass(frozen=True, repr=False, eq=False)
class Analysis:
    """A part that does not apply is None, and `skipped` says why, under the same name."""

    objective: Objective
    convex: Verdict | None
    smoothness: Bound | None
    taylor: Taylor | None
    """Of order 2, at the start."""
    run: Run
    audit: Verdict
    """The descent lemma at every step of the run."""
    start_was_drawn: bool
    skipped: Mapping[str, str]

    @property
    def domain(self) -> str:
        conditions = essential(self.objective.domain).conditions
        plain = (replace(c, term=split_power(c.term)[0]) if c.relation == "!=" else c for c in conditions)
        return str(Domain(tuple(plain)))

    @property
    def start(self) -> Point:
        return self.run.start

    @cached_property
    def gradient(self) -> sympy.Matrix:
        return calculus.gradient(self.objective)

    @cached_property
    def hessian(self) -> sympy.Matrix:
        return calculus.hessian(self.objective)

    @cached_property
    def eigenvalues(self) -> list[sympy.Expr] | None:
        """Of the Hessian at the start, ascending."""
        return None if self.taylor is None else eigenvalues(self.objective, at=self.taylor.centre)

    def to_dict(self) -> dict[str, Any]:
        """Plain data for JSON. Formulas, and exact and long numbers, are strings."""
        run, beta, expansion = self.run, self.smoothness, self.taylor
        written = "formula" not in self.skipped
        return {
            "formula": str(self.objective.expression) if written else repr(self.objective),
            "variables": list(self.objective.variables),
            "parameters": list(self.objective.parameters),
            "domain": self.domain,
            "gradient": _strings(list(self.gradient)) if written else None,
            "hessian": _strings(self.hessian.tolist()) if written else None,
            "start": _strings(self.start),
            "eigenvalues": _strings(self.eigenvalues),
            "convex": None if self.convex is None else _verdict_data(self.convex),
            "smoothness": beta
            and _strings({key: getattr(beta, key) for key in ("lower", "upper", "exact", "reasons")}),
            "taylor": expansion
            and {
                "order": 2,
                **_strings({key: getattr(expansion, key) for key in ("polynomial", "remainder", "lagrange")}),
            },
            "run": {
                **{key: getattr(run, key) for key in ("digits", "steps", "stopped_by", "stop_reason", "step_rule")},
                **_strings({key: getattr(run, key) for key in ("step", "point", "value", "gradient_norm", "warnings")}),
                "table": [dict(zip(table.header, row, strict=True)) for table in [run.table()] for row in table.rows],
            },
            "audit": _verdict_data(self.audit),
            "skipped": dict(self.skipped),
        }

    def text(self, width: int = 100) -> str:
        """One screen. Long formulas and arguments are cut; the attributes hold them whole."""
        room = max(width - _MARGIN, 40)
        two_lines = 2 * room - 12

        def entries(rows: Iterator[tuple[str, str]]) -> Iterator[str]:
            for label, body in rows:
                lines = textwrap.wrap(body, room, max_lines=2, placeholder=" …", break_on_hyphens=False)
                yield from (f"{label * (i == 0):>{_MARGIN - 1}} {line}" for i, line in enumerate(lines))

        top = [
            *entries(self._calculus(two_lines)),
            *entries(self._curvature(two_lines)),
            *entries(self._expansion(room)),
        ]
        start = _place(self.run.variables, self.run.trace.start) + " (random)" * self.start_was_drawn
        heading = f"Gradient descent from {start}, {self.run.step_reason}, at {self.run.digits} digits"
        ending = [line for said in (self.run.stop_reason, *self.run.warnings) for line in textwrap.wrap(said, width)]
        return "\n".join(
            [
                *top,
                "",
                *textwrap.wrap(heading, width),
                self.run.table(4 + (width > 80)),
                *ending,
                *entries(self._end(two_lines)),
            ]
        )

    def __repr__(self) -> str:
        return self.text()

    def _calculus(self, room: int) -> Iterator[tuple[str, str]]:
        objective, names = self.objective, self.objective.variables
        plain = type(objective) is Objective
        yield "f:", brief(objective.term, room) if plain else repr(objective)[1:-1]
        yield "domain:", self.domain
        if len(names) > _SHOWN or "formula" in self.skipped or not _is_small(objective.term):
            yield "gradient:", "too long for the screen, like the Hessian; --json and the attributes have both"
        else:
            kinks = seams(objective.term, objective.domain)
            caveat = f", where {' and '.join(f'{brief(seam, 30)} != 0' for seam in kinks)}" if kinks else ""
            slopes = [self._short(slope, room // len(names)) for slope in gradient(objective.term, names)]
            yield "gradient:", (slopes[0] if len(names) == 1 else f"({', '.join(slopes)})") + caveat
            each = room // len(names) if len(names) < 3 else room // (2 * len(names)) - 2
            rows = [[self._short(t, each) for t in row] for row in hessian(objective.term, names)]
            for i, row in enumerate(rows):
                yield (
                    "Hessian:" * (i == 0),
                    (row[0] if len(row) == 1 else f"[{', '.join(row)}]") + caveat * (i == len(rows) - 1),
                )
        yield "eigenvalues:", self._spectrum()

    def _short(self, term: Term, room: int) -> str:
        return brief(tidied(term, self.objective.domain) if _is_small(term) else term, room)

    def _spectrum(self) -> str:
        if self.taylor is None:
            return "none shown, for want of a Hessian at the start"
        matrix = calculus.hessian_at(self.objective, self.taylor.centre)
        small = len(matrix) <= _SHOWN and _is_small(*(entry for row in matrix for entry in row))
        exact = closed_eigenvalues(matrix, self.objective.domain) if small else None
        if exact is None:
            balls = approximate_eigenvalues(matrix)
            values = ["≈ " + ("0" if v.contains(0) else decimal(num(to_fraction(v.mid())))) for v in balls]
        else:
            values = [shown(v) if len(repr(v)) <= 24 else f"≈ {decimal(v)}" for v in exact]
        listed = ", ".join(values if len(values) <= 6 else [*values[:2], "…", *values[-2:]])
        constant = total_degree(self.objective.term, self.objective.variables) in (0, 1, 2)
        return f"{listed} {'everywhere' if constant else 'at the start'}"

    def _curvature(self, room: int) -> Iterator[tuple[str, str]]:
        if self.convex is None or self.smoothness is None:
            yield "convex, β:", self.skipped.get("convex") or self.skipped["smoothness"]
            return
        yield "convex:", _argued(f"{self.convex.status}.", self.convex.reasons, room)
        yield "smoothness:", _argued(f"{self.smoothness}.", self.smoothness.reasons, room)

    def _expansion(self, room: int) -> Iterator[tuple[str, str]]:
        if self.taylor is None:
            yield "Taylor:", self.skipped["taylor"]
            return
        t, names = self.taylor, self.objective.variables
        yield "Taylor:", f"T2 {_series(t)}"
        term = substitute(self.objective.term, {x: t.centre[x] for x in self.objective.parameters})
        proviso = ", if f has no kink between them" if seams(term, self.objective.domain) else ""
        degree = total_degree(term, names)
        if t.remainder_term is ZERO:
            yield "remainder:", "f - T2 = 0, as f is a polynomial of degree 2 at most"
        elif degree is not None and degree <= 6 and len(names) <= _SHOWN:
            whole = taylor(self.objective, t.centre, degree)
            yield (
                "remainder:",
                f"f - T2 {_series(replace(whole, jet={k: c for k, c in whole.jet.items() if sum(k) > 2}))}",
            )
        elif len(names) > 1:
            yield "remainder:", f"f - T2 = D³f(p)[d, d, d]/6 for some p between the start and the start + d{proviso}"
        else:
            (x,), z = names, t.intermediate.name
            third = 6 * derivatives(term, names, 3, sign_on(self.objective.domain)).get((3,), ZERO)
            between = f"for some {z} between {_number(t.centre[x])} and {x}{proviso}"
            form = f"f - T2 = f'''({z})*{_monomial(t, (3,))}/6 {between}"
            third = tidied(third, self.objective.domain) if _is_small(third) else third
            yield "remainder:", f"{form}, with f'''({z}) = {brief(substitute(third, {x: var(z)}), room)}"

    def _end(self, room: int) -> Iterator[tuple[str, str]]:
        run = self.run
        for i, (name, value) in enumerate(zip(run.variables[:_SHOWN], run.point, strict=False)):
            more = ", …" * (i == _SHOWN - 1 and len(run.variables) > _SHOWN)
            yield "last point:" * (i == 0), f"{name} = {value}{more}"
        yield "", f"f = {run.value}"
        yield "descent lemma:", _argued(f"{self.audit.status}.", self.audit.reasons, room)


def analyze(
    f: Any,
    start: Any = None,
    *,
    step: Any = None,
    digits: int = 50,
    max_steps: int = 10_000,
    seed: int = 0,
    variables: Any = None,
    parameters: Any = None,
    on: Any = None,
    timeout: float = DEFAULT_TIMEOUT,
    progress: Progress | None = None,
) -> Analysis:
    """The derivatives, convexity, β, a Taylor polynomial, a descent from `start`, and the descent lemma at its steps.

    Without a start, one is drawn from the domain. `timeout` is shared by the proofs; `max_steps` limits the run.

    >>> found = analyze("log(1 + exp(-x)) + x^2/2", start=3)
    >>> found.convex.status, found.smoothness, found.run.stopped_by, found.audit.status
    (<Status.PROVED: 'proved'>, <β = 5/4>, 'gradient', <Status.PROVED: 'proved'>)
    """
    objective, seconds = with_variables(f, variables, parameters, on), seconds_in(timeout)
    deadline = time.monotonic() + seconds
    # Taking no steps reports bad arguments before any time is spent on proofs.
    begun = gradient_descent(objective, start, "backtracking" if step is None else step, digits, max_steps=0, seed=seed)
    centre = dict(zip(objective.variables, begun.trace.start, strict=True)) if start is None else objective.point(start)
    if objective.on.conditions:
        within(seconds / 4, False, require_defined, objective)
    skipped: dict[str, str] = {}

    def attempt(part: str, compute: Callable[[], T]) -> T | None:
        try:
            return compute()
        except (DomainError, LimitError, Undecided) as error:
            skipped[part] = str(error)
            return None

    def share(part: float) -> float:
        return max((deadline - time.monotonic()) * part, 0.01)

    attempt("formula", lambda: objective.term)
    beta = attempt("smoothness", lambda: smoothness(objective, timeout=share(0.45)))
    convex = attempt("convex", lambda: check_convex(objective, timeout=share(0.7)))
    for_audit = share(1)
    ceiling = None if beta is None or objective.parameters else finite(beta.upper)
    if step is None and ceiling is not None and sign(ceiling) == 1:
        run = gradient_descent(objective, centre, 1 / ceiling, digits, max_steps=max_steps, progress=progress)
        run = replace(run, step_rule="1/β", smoothness=beta)
    else:
        size = "backtracking" if step is None and not objective.parameters else step
        run = gradient_descent(
            objective, centre, size, digits, max_steps=max_steps, progress=progress, timeout=share(0.5)
        )
    expansion = attempt("taylor", lambda: taylor(objective, centre, 2))
    return Analysis(objective, convex, beta, expansion, run, run.audit(timeout=for_audit), start is None, skipped)


def _is_small(*terms: Term) -> bool:
    return len(list(subterms(*terms))) <= 120


def _number(constant: Term) -> str:
    """Exact if that is short, and 1.2 rather than 6/5."""
    digits, value = decimal(constant), constant.rational
    is_decimal = value is not None and value.denominator % 5 == 0 and Fraction(digits) == value
    return digits if is_decimal or len(repr(constant)) > 10 else repr(constant)


def _argued(opening: str, reasons: Sequence[str], room: int) -> str:
    """The first reason, and as many whole ones after it as fit."""
    said = [opening, *(reason.strip() for reason in reasons)]
    while len(said) > 2 and len(" ".join(said)) > room:
        said.pop()
    return " ".join(said).rstrip(":.") + "."


def _place(names: Sequence[str], values: Sequence[Term]) -> str:
    if len(names) == 1:
        return f"{names[0]} = {_number(values[0])}"
    return f"({', '.join([*map(_number, values[:_SHOWN]), *'…' * (len(values) > _SHOWN)])})"


def _monomial(expansion: Taylor, powers: Sequence[int]) -> str:
    parts = []
    for name, k in zip(expansion.objective.variables, powers, strict=True):
        if k:
            centre = expansion.centre[name]
            step = name if centre is ZERO else f"({name} + {_number(-centre)})".replace("+ -", "- ")
            parts.append(step + f"^{k}" * (k > 1))
    return "*".join(parts)


def _series(expansion: Taylor) -> str:
    """`= …` or `≈ …`, in ascending powers of x − x₀, which a term would multiply out and reorder."""
    parts, is_exact = [], True
    for powers, coefficient in list(expansion.jet.items())[:30]:
        size, monomial = _number(coefficient), _monomial(expansion, powers)
        is_exact &= size == repr(coefficient) or (coefficient.op == "num" and Fraction(size) == coefficient.value)
        size = f"({size})" if " " in size and monomial else size
        parts.append(
            size[:-1] + monomial
            if monomial and coefficient in (ONE, -ONE)
            else "*".join(filter(None, (size, monomial)))
        )
    return f"{'=' if is_exact else '≈'} {' + '.join(parts).replace('+ -', '- ') or 0}"


def _strings(value: Any) -> Any:
    if isinstance(value, Mapping):
        return {str(key): _strings(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return list(map(_strings, value))
    return None if value is None else str(value)


def _verdict_data(verdict: Verdict) -> dict[str, Any]:
    witness = verdict.witness and vars(verdict.witness)
    return _strings({"status": verdict.status, "claim": verdict.claim, "reasons": verdict.reasons, "witness": witness})
