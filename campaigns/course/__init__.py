"""Claims from the rest of a course: nonsmooth and constrained methods, momentum, sums, SGD and matrices.

A proved claim is evaluated on drawn models that pass its assumptions. A counterexample is read from its public witness,
and passes the same tests. An assumption about every step is tested as far as the claim looks.
"""

import random
import re
from collections import Counter, defaultdict
from dataclasses import dataclass, replace
from fractions import Fraction as Q

import numpy as np

from campaigns.course.assumptions import DECLARATIONS, STEPS, TESTS
from campaigns.course.families import FAMILIES
from campaigns.course.models import Drawn, Witnessed
from campaigns.rechecking import rechecks
from symgd import check_proof

WEIGHTS = (Q(1), Q(1), Q(1, 2), Q(2), Q(1, 4), Q(4))
RECURRENCE = "let x_{t+1} = "


def _parts(text):
    return [part.strip() for part in re.split(r"[;\n]", text)]


@dataclass(frozen=True)
class Case:
    """The first term is at most the sum of the others. `steps` is the value of T, unless it is left open."""

    family: str
    lines: tuple
    terms: tuple
    steps: int | None = None

    @staticmethod
    def usual(name, theorem, choose=lambda lines: lines[0]):
        settings = (re.split(r" \|(?: +|$)", line) for line in _parts(FAMILIES[name].setting))
        terms = (term.split() for term in re.split(r"<=|\+", theorem))
        return Case(name, tuple(filter(None, map(choose, settings))), tuple((Q(*w or [1]), q) for *w, q in terms))

    @staticmethod
    def drawn(rng, name):
        """A theorem, or a neighbour of one with other assumptions, weights or quantities."""
        theorem, quantities = rng.choice(_parts(FAMILIES[name].theorems)), list(FAMILIES[name].quantities)
        case = Case.usual(name, theorem, lambda lines: rng.choice(lines) if rng.random() < 0.4 else lines[0])
        terms = tuple(
            (w * rng.choice(WEIGHTS), rng.choice((q, rng.choice(quantities)))) if rng.random() < 0.3 else (w, q)
            for w, q in case.terms
        )
        return replace(case, terms=terms, steps=rng.choice((None, None, 1, 2)))

    def tightened(self, factor):
        (weight, first), *others = self.terms
        return replace(self, terms=((weight * factor, first), *others))

    def __str__(self):
        left, *right = (f"({weight})*{FAMILIES[self.family].quantities[name][0]}" for weight, name in self.terms)
        text = "\n".join([*self.lines, f"show {left} <= {' + '.join(right)}"])
        if self.steps:
            text = re.sub(r"(integers T|assume T >= 1)\n", "", text)
            text = re.sub(r"(?<![A-Za-z])T(?![A-Za-z])", str(self.steps), text)
        return text

    def model(self, kind, source):
        step = next((STEPS[line.removeprefix(RECURRENCE)] for line in self.lines if RECURRENCE in line), None)
        model = kind(step, source, "\n".join(self.lines))
        if self.steps:
            model.T = self.steps
        if kind is Drawn and "assume xs minimizes" in model.family and "assume f is" in model.family:
            model.f = model.meaning("f")  # It may move xs, so it comes first.
        return model

    def allows(self, model):
        return all(TESTS[line](model) for line in self.lines if not line.startswith(DECLARATIONS))

    def holds(self, model):
        """At every outcome. Roots and exponentials are taken to 60 digits, so a tie is allowed for there."""
        left, *right = (weight * FAMILIES[self.family].quantities[name][1](model) for weight, name in self.terms)
        return bool(np.all(left <= sum(right) + (Q(1, 10**45) if re.search(r"sqrt|exp", str(self)) else 0)))


def survives(case, rng, trials):
    """Whether the claim holds in as many models as `trials`. It does not if too few pass the assumptions."""
    for _ in range(200 * trials):
        model = case.model(Drawn, rng)
        if case.allows(model):
            if not case.holds(model):
                return False
            if not (trials := trials - 1):
                return True
    return False


def is_counterexample(case, witness):
    """A witness that cannot be read is none."""
    try:
        model = case.model(Witnessed, witness)
        return case.allows(model) and not case.holds(model)
    except (ValueError, KeyError, ZeroDivisionError):
        return False


def verdicts(seed, trials=30, families=tuple(FAMILIES)):
    """Cases without end, each with its status and whether that is wrong. The families take turns."""
    rng = random.Random(seed)
    while True:
        for name in families:
            case = Case.drawn(rng, name)
            # A proved claim is made stronger until it fails, since a fault would show at the edge of the truth.
            for factor in (Q(1001, 1000), Q(2), Q(2), Q(1)):
                verdict = check_proof(str(case), timeout=20).verdict
                if verdict.status == "unknown":
                    yield case, "unknown", False
                    break
                own = random.Random(str(case))
                is_right = survives(case, own, trials) if verdict else is_counterexample(case, verdict.witness)
                yield case, str(verdict.status), not (is_right and rechecks(verdict))
                if not verdict:
                    break
                case = case.tightened(factor)


def run_course(cases, seed, **options):
    """Counts by family and verdict, the claims with a wrong one, and those left unknown."""
    counts, wrong, unknown = defaultdict(Counter), [], []
    for _, (case, status, is_wrong) in zip(range(cases), verdicts(seed, **options), strict=False):
        counts[case.family][status] += 1
        wrong += [case] * is_wrong
        unknown += [case] * (status == "unknown")
    return counts, wrong, unknown
