import pytest

from campaigns.exercises import SCRIPTS, failures
from symgd.core.workers import inline
from symgd.grading import AnyBeta, Example, Gradient, Proof, SmallestBeta, TaylorPolynomial, exercise
from symgd.grading.variants import try_variants


@pytest.mark.parametrize("script", SCRIPTS, ids=lambda path: path.stem)
@pytest.mark.long
def test_solutions_earn_all_a_blank_sheet_nothing_and_mistakes_are_diagnosed(script):
    found, planted = failures(script, 1)
    assert found == []
    assert planted >= 8


def test_flawed_variants_are_found():
    @exercise("Flawed")
    def flawed(draw):
        yield Gradient("x^2", at=draw.integer(0, 1))
        yield TaylorPolynomial("x^2 + x^3 - 1", at=draw.integer(1, 2), order=2)
        yield AnyBeta("x^4")
        yield Example("x^2 < 0")
        yield Proof("points w\nassume f is convex\nshow f(w) <= f(w) + 1", "f(w) <= f(w) - 1")
        yield SmallestBeta("3x^2")

    with inline():
        questions = try_variants(flawed, list("abcdef"), jobs=1)
    flaws = [{(flaw.kind, flaw.cause) for flaw in question.flaws} for question in questions]
    assert ("degenerate", "the answer is 0") in flaws[0]
    assert ("degenerate", "the mistake 'constant term' gives the right answer") in flaws[1]
    assert [{kind for kind, _ in found} & {"broken", "undecidable"} for found in flaws[2:]] == [
        {"broken"},
        {"undecidable"},
        {"broken"},
        set(),
    ]
