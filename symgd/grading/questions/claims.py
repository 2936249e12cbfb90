"""Yes or no, where a no needs a witness and every true witness will do."""

from __future__ import annotations

import re
from abc import abstractmethod
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any, ClassVar

from symgd.algebra.points import holds, value_at
from symgd.answers.forms import WITNESS, Form
from symgd.answers.showing import shown_points, shown_witness
from symgd.answers.witnesses import Counterexample
from symgd.checks.calculus import gradient_at, hessian_at
from symgd.checks.curvature import check_convex, check_smooth
from symgd.checks.descent_lemma import check_descent_lemma
from symgd.checks.examples import example_in
from symgd.checks.inequalities import check
from symgd.core.domain import Condition
from symgd.core.errors import DomainError, InputError
from symgd.core.rewriting import substitute
from symgd.core.terms import HALF, ZERO, Term, add, var
from symgd.grading.marks import RIGHT, Finding, Unclear
from symgd.grading.properties import IT_IS
from symgd.grading.questions.base import AboutFunction, Question, given_that, witness_points
from symgd.grading.questions.smoothness import BETA, exact_beta
from symgd.grading.reasons import Grounds
from symgd.grading.written import Claim, counterexample
from symgd.inputs.objective import Objective
from symgd.inputs.scope import Scope
from symgd.results.verdict import Verdict
from symgd.wording.formulas.arguments import place

Point = dict[str, Term]
_ENTRY = r"f_\{?\w\w|[d∂](?:\^2|²) ?f"
_CURVATURE = r"f(?:''|[\"″])|(?:∇|nabla|grad)(?:\^2|²) ?f|\bH\b|hessian|second|eigenvalue|λ|lambda"
_CHORD = r"(?:the|their) chord (?:between them )?(?:passes|lies|is|dips|goes) (?:under|below) (?:the graph(?: of f)?|f)"


@dataclass(frozen=True)
class YesOrNo(Question):
    property_asked: ClassVar[str] = ""
    witness_topic: ClassVar[str] = ""
    """A pattern for what a comparison must be about, to be a reason why one point is a witness."""

    @property
    @abstractmethod
    def scope(self) -> Scope: ...

    @abstractmethod
    def truth(self, timeout: float) -> Verdict: ...

    @abstractmethod
    def objection(self, points: Sequence[Point], witness: Counterexample, timeout: float) -> str:
        """Why points of the domain are no witness, or nothing if they are one. Raises `Undecided`."""

    @property
    def form(self) -> Form:
        return Form(WITNESS, self.scope.variables + self.scope.parameters)

    def solution(self, timeout: float) -> str:
        if verdict := self.truth(timeout):
            return "yes"
        points = [[point[name] for name in self.form.names] for point in witness_points(verdict)]
        return f"no, {shown_points(points)}".strip(", ")

    def judge(self, answer: Claim, timeout: float) -> Finding:
        if answer.verdict_on(self.property_asked) != bool(self.truth(timeout)):
            return Finding.wrong("", "wrong verdict")
        grounds = replace(self.grounds(answer, timeout), is_general=answer.yes)
        if answer.yes or not self.form.names:
            return given_that(answer.witness, grounds, timeout) or RIGHT
        if not answer.witness:
            return Finding.wrong("", "no witness")
        try:
            witness = counterexample(answer.witness, self.form.names)
        except InputError as error:
            return Finding.unsure(f"The witness could not be read: {error}")
        points = [dict(zip(self.form.names, point, strict=True)) for point in witness.points]
        outside = [point for point in points if not holds(self.scope.domain.conditions, point)]
        reason = f"{place(outside[0])} is outside the domain." if outside else self.objection(points, witness, timeout)
        finding = Finding.wrong(reason, "bad witness") if reason else RIGHT
        if not reason and witness.reason:
            chord = {_CHORD: lambda: len(points) == 2}
            grounds = replace(grounds, point=None if points[1:] else points[0], phrases={**grounds.phrases, **chord})
            grounds = grounds if points[1:] else replace(grounds, is_witness=True, topic=self.witness_topic)
            finding = given_that(witness.reason, grounds, timeout) or RIGHT
        return replace(finding, reading=str(shown_witness(witness)))

    def grounds(self, answer: Claim, timeout: float) -> Grounds:
        names = "|".join(map(re.escape, self.form.names))
        return Grounds(
            self.scope, topic=f"{names}|[^\\x00-\\x7f\\W]" * (answer.yes and bool(names)), phrases=echoes(answer)
        )

    def planted(self, timeout: float) -> Iterator[tuple[str, str]]:
        if self.truth(timeout):
            yield "wrong verdict", "no"
            return
        yield "wrong verdict", "yes"
        if self.form.names:
            yield "no witness", "no"
            point = example_in(self.scope.domain, self.form.names) or {}
            guess = shown_points([[point[name] for name in self.form.names]]) if point else ""
            if self.judge(Claim(False, guess), timeout).mistakes == ("bad witness",):
                yield "bad witness", f"no, {guess}"


@dataclass(frozen=True)
class Convex(YesOrNo, AboutFunction):
    """Is f convex? A witness is a point of negative curvature, or the ends of a chord that dips under the graph."""

    property_asked = "convex"
    witness_topic = f"{_CURVATURE}|{_ENTRY}"

    @property
    def scope(self) -> Scope:
        return self.objective

    @property
    def task(self) -> str:
        return (
            f"Is {self.function} convex? If not, give a point where the Hessian has a negative eigenvalue, "
            "or two points whose chord passes under the graph."
        )

    @property
    def convex_part(self) -> Term:
        """The function whose convexity is in question."""
        return self.objective.term

    @property
    def limit(self) -> tuple[str, Term]:
        """What a yes says of the curvature."""
        return ">=", ZERO

    def truth(self, timeout: float) -> Verdict:
        return check_convex(self.objective, timeout=timeout)

    def grounds(self, answer: Claim, timeout: float) -> Grounds:
        # In several variables, single entries of the Hessian do not bound its eigenvalues.
        topic = _CURVATURE + f"|{_ENTRY}" * (len(self.objective.variables) == 1)
        limit = self.limit if answer.yes else None
        return Grounds(self.objective, topic=topic * answer.yes, limit=limit, phrases=echoes(answer))

    def objection(self, points: Sequence[Point], witness: Counterexample, timeout: float) -> str:
        direction, share = witness.direction, witness.share
        if len(points) > 2 or (direction if len(points) == 2 else share):
            raise Unclear("Give one point, or the two ends of a chord.")
        if len(points) == 1:
            bends = self._bends(points[0], direction, timeout)
            return "" if bends else f"The curvature at {place(points[0])} does not break the claim."
        if self._dips(points[0], points[1], share, timeout):
            return ""
        if any(self._bends(point, None, timeout) for point in points):
            raise Unclear("The chord between these points is no witness, but one of the points is.")
        return "Neither these points nor the chord between them break the claim."

    def _bends(self, point: Point, direction: Sequence[Term] | None, timeout: float) -> bool:
        try:
            rows = hessian_at(Objective.of(self.convex_part, self.objective), point)
        except DomainError:
            raise Unclear(f"f has no Hessian at {place(point)}; two points and their chord would settle it.") from None
        if direction is None:
            return not check_smooth([[-entry for entry in row] for row in rows], 0, timeout=timeout)
        size = range(len(rows))
        return holds(
            [Condition(-add(*(direction[i] * rows[i][j] * direction[j] for i in size for j in size)), ">")], {}
        )

    def _dips(self, a: Point, b: Point, share: Term | None, timeout: float) -> bool:
        if not holds([Condition(a[name] - b[name], "==") for name in self.objective.parameters], {}):
            raise Unclear("Both ends of a chord have the same parameters.")
        g, t = self.convex_part, var("t")
        graph = substitute(g, {name: a[name] + t * (b[name] - a[name]) for name in a})
        gap = (1 - t) * value_at(g, a) + t * value_at(g, b) - graph
        dip = [Condition(t * (1 - t), ">"), Condition(-gap, ">")]
        # Books count t from either end.
        if any(holds(dip, {"t": at}) for at in ((HALF,) if share is None else (share, 1 - share))):
            return True
        if check(f"{gap} >= 0", variables="t", on="0 <= t <= 1", timeout=timeout):
            return False
        if share is not None:
            raise Unclear(f"The chord does not pass under the graph at {share}: give its two ends alone.")
        return True


@dataclass(frozen=True)
class Smooth(Convex):
    """Is f β-smooth? A witness is one against the convexity of β/2·‖x‖² − f."""

    property_asked = "smooth"
    beta: Any

    @property
    def task(self) -> str:
        return (
            f"Is {self.function} beta-smooth for `beta = {self.objective.read(self.beta).term}`? "
            "If not, give a point where the Hessian has a larger eigenvalue."
        )

    @property
    def convex_part(self) -> Term:
        f = self.objective
        return f.read(self.beta).term * add(*(var(name) ** 2 for name in f.variables)) / 2 - f.term

    @property
    def limit(self) -> tuple[str, Term]:
        return "<=", self.objective.read(self.beta).term

    def truth(self, timeout: float) -> Verdict:
        return check_smooth(self.objective, self.beta, timeout=timeout)

    def grounds(self, answer: Claim, timeout: float) -> Grounds:
        smooth = {rf"{IT_IS}{'' if answer.yes else 'not '}(?:(?:\\?beta|β)-)?smooth": lambda: True}
        given = re.escape(str(self.objective.read(self.beta).term))
        smooth[rf"{IT_IS}{'' if answer.yes else 'not '}{given}-smooth"] = lambda: True
        beta = {"beta": lambda: self.objective.read(self.beta).term}
        return replace(super().grounds(answer, timeout), constants=beta, phrases=echoes(answer) | smooth)


@dataclass(frozen=True)
class DescentLemma(YesOrNo, AboutFunction):
    """Does the descent lemma hold with this step from every start in `on`? A witness is a start."""

    step: Any

    @property
    def scope(self) -> Scope:
        return self.objective

    @property
    def task(self) -> str:
        step = self.objective.read(self.step).term
        return f"Let `eta = {step}`. Does {descent_lemma(self.objective)}? If not, give a start from which it fails."

    def truth(self, timeout: float) -> Verdict:
        return check_descent_lemma(self.objective, self.step, timeout=timeout)

    def grounds(self, answer: Claim, timeout: float) -> Grounds:
        constants = {
            "eta": lambda: self.objective.read(self.step).term,
            BETA: lambda: exact_beta(self.objective, timeout),
        }
        return Grounds(self.objective, constants=constants, phrases=echoes(answer))

    def objection(self, points: Sequence[Point], witness: Counterexample, timeout: float) -> str:
        f, start = self.objective, only(points, witness)
        step, slopes = value_at(f.read(self.step).term, start), gradient_at(f, start)
        end = start | {name: start[name] - step * slope for name, slope in zip(f.variables, slopes, strict=True)}
        promised = value_at(f.term, start) - step * add(*(slope**2 for slope in slopes)) / 2
        kept = holds(f.conditions, end) and holds([Condition(promised - value_at(f.term, end), ">=")], {})
        return f"From {place(start)} the inequality holds." if kept else ""


def descent_lemma(f: Objective) -> str:
    starts = f" in `{f.on}`" if f.on.conditions else ""
    return (
        "the inequality `f(w - eta*grad f(w)) <= f(w) - eta/2*||grad f(w)||^2` hold "
        f"for `f({', '.join(f.variables)}) = {f.written.term}` from every start w{starts}"
    )


def echoes(answer: Claim) -> dict[str, Callable[[], object]]:
    """Phrases that only say the yes or the no again."""
    verb = r"is|does|do|holds?|are met|(?:is )?true" if answer.yes else r"(?:is|does|do)(?: not|n't)(?: hold)?|fails"
    return {
        rf"(?:(?:it|f|this|they|both|the (?:inequality|statement|lemma)|both conditions) )?(?:{verb})": lambda: True
    }


def only(points: Sequence[Point], witness: Counterexample | None = None) -> Point:
    if len(points) > 1 or (witness and (witness.direction or witness.share)):
        raise Unclear("Give just one point.")
    return points[0]
