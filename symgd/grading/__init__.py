"""Graded exercises: one script gives each student a sheet of their own, and marks it. See docs/grading.md."""

from symgd.grading.draws import Draw
from symgd.grading.exercises import Exercise, exercise, load
from symgd.grading.marks import Mark, Outcome, Result
from symgd.grading.questions.base import Question
from symgd.grading.questions.claims import Convex, DescentLemma, Smooth
from symgd.grading.questions.derivatives import DirectionalDerivative, Gradient, Hessian
from symgd.grading.questions.eigenvalues import Eigenvalues
from symgd.grading.questions.expressions import Expression, Number
from symgd.grading.questions.notation import MatrixAnswer, MatrixGradient
from symgd.grading.questions.proofs import Proof
from symgd.grading.questions.smoothness import AnyBeta, SmallestBeta
from symgd.grading.questions.statements import Example, Holds
from symgd.grading.questions.steps import Iterates, Schedule, ScheduleConverges, StepSize
from symgd.grading.questions.taylor import TaylorBound, TaylorPolynomial

__all__ = [
    "AnyBeta",
    "Convex",
    "DescentLemma",
    "DirectionalDerivative",
    "Draw",
    "Eigenvalues",
    "Example",
    "Exercise",
    "Expression",
    "Gradient",
    "Hessian",
    "Holds",
    "Iterates",
    "Mark",
    "MatrixAnswer",
    "MatrixGradient",
    "Number",
    "Outcome",
    "Proof",
    "Question",
    "Result",
    "Schedule",
    "ScheduleConverges",
    "SmallestBeta",
    "Smooth",
    "StepSize",
    "TaylorBound",
    "TaylorPolynomial",
    "exercise",
    "load",
]
