"""A right answer in another convention is no certain zero, and its false neighbour earns nothing."""

import pytest

from symgd import grading as g
from symgd.core.workers import inline


@pytest.mark.parametrize(
    ("question", "right", "wrong"),
    [
        (g.Eigenvalues("x^2 + y^2"), "λ = 2", "λ = 3"),
        (g.MatrixGradient("a^T x", "x", shapes={"x": "d", "a": "d"}), "sum_i a_i e_i", "sum_i x_i e_i"),
    ],
)
def test_another_way_to_write_the_answer(question, right, wrong):
    quiz = g.exercise("Quiz")(lambda draw: [question, question])
    with inline():
        first, second = quiz.mark("ada", [right, wrong]).marks
    assert first.outcome != "incorrect" and second.outcome != "correct"
