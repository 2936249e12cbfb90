"""The forms of an argument, given results and allowed facts: each sound proof beside the nearest one that is not."""

import pytest

from symgd import ParseError, check_proof, recheck
from symgd.core.workers import inline
from symgd.grading import Proof
from symgd.grading.fingerprints import fingerprint
from symgd.grading.marking import mark
from symgd.syntax.proofs.lines import read_lines

MEAN = "points x, y;show max(f(x), f(y)) >= (f(x) + f(y))/2"
FIRST, SECOND = (f"max(f(x), f(y)) = f({p}) >= (f(x) + f(y))/2" for p in "xy")
RIGHT_ANGLE = "points x, y;show ||x + y||^2 = ||x||^2 + ||y||^2 iff <x, y> = 0"
FORWARD = "2<x, y> = ||x + y||^2 - ||x||^2 - ||y||^2 = 0"
BACKWARD = "||x + y||^2 = ||x||^2 + 2<x, y> + ||y||^2 = ||x||^2 + ||y||^2"
SUM = "functions g;assume f is convex, g is convex;let F(x) = f(x) + g(x);show F is convex"
CHORD = "F(t*x + (1-t)*y) = f(t*x + (1-t)*y) + g(t*x + (1-t)*y);<= t*F(x) + (1-t)*F(y) by convexity"
TANGENT = "fix x, y;F(y) = f(y) + g(y);>= F(x) + <grad f(x) + grad g(x), y - x>"
LEAST = "points x;assume f is mu-strongly convex, mu > 0, xs minimizes f;assume f(x) = f*;show x = xs"
NEAR = "scalars c;show for all eps > 0 there is d > 0 such that for all real s: if s < c + d then 3*s < 3*c + eps"
FALLS = "let x_{t+1} = x_t - grad f(x_t);given falls: f(x_{t+1}) <= f(x_t);show f(x_{}) <= f(x_0)"
SEGMENT = "points x, y;assume f is convex, 0 <= a <= 1;show f(a*x + (1-a)*y) <= a*f(x) + (1-a)*f(y)"
BY_CONVEXITY = "f(a*x + (1-a)*y) <= a*f(x) + (1-a)*f(y) by convexity"


@pytest.fixture(autouse=True)
def in_this_process():
    with inline():
        yield


def checked(statement, proof, **options):
    texts = (text.replace(";", "\n") for text in (proof, statement))
    return check_proof(next(texts), statement=next(texts), automatic=False, timeout=120, **options)


@pytest.mark.parametrize(
    ("statement", "proof"),
    [
        (MEAN, f"Case 1: f(x) >= f(y).;{FIRST};Case 2: f(x) < f(y). Then {SECOND}"),
        (RIGHT_ANGLE, f"(=>);{FORWARD};(<=);{BACKWARD}"),
        (RIGHT_ANGLE, f"Assume <x, y> = 0.;{BACKWARD};Conversely,;{FORWARD}"),
        (SUM, f"Let x, y be points and t in [0, 1].;{CHORD};So F is convex."),
        (SUM, TANGENT),
        ("points c;show for all x != 0: <c, x>/||x|| <= ||c||", "<c, x>/||x|| <= ||c||*||x||/||x|| = ||c||"),
        (LEAST, "Suppose not.;f(x) >= f* + mu/2*||x - xs||^2 by strong convexity;> f*, a contradiction."),
        (NEAR, "Given eps > 0, choose d = eps/3.;Let s < c + d.;3*s < 3*(c + d) = 3*c + eps"),
        (FALLS.replace("{}", "2"), "f(x_2) <= f(x_1) by falls;<= f(x_0) by the given result"),
    ],
)
def test_sound_argument(statement, proof):
    report = checked(statement, proof)
    assert report.fault is None
    assert recheck(report.verdict.certificate()).status == "proved"


@pytest.mark.parametrize(
    ("statement", "proof", "fault", "line"),
    [
        (MEAN, f"case f(x) > f(y):;{FIRST};case f(x) < f(y):;{SECOND}", "gap", 3),
        (MEAN, f"case f(x) >= f(y):;{FIRST}", "gap", 1),
        (MEAN, f"case f(x) >= f(y):;{FIRST};otherwise;{FIRST}", "false", 4),
        (RIGHT_ANGLE, f"(=>);{FORWARD}", "gap", 2),
        (RIGHT_ANGLE, f"(<=);{BACKWARD};(=>);<x, y> = ||x||^2 = 0", "false", 4),
        (SUM, f"fix x, y and t in [0, 1/2];{CHORD};So F is convex.", "gap", 1),
        (SUM, f"fix x, y and t >= 0;{CHORD}", "false", 3),
        (SUM, "fix x;||x||^2 >= 0;F is convex", "restated goal", 3),
        (SUM, "lemma a: F is convex", "restated goal", 1),
        ("points x, y;show <x, x> >= 0", "Suppose x != y.;||x - y||^2 > 0;This is a contradiction.", "gap", 3),
        (FALLS.replace("{}", "1"), "f(x_1) <= f(x_0)", "restated goal", 1),
    ],
)
def test_argument_that_fails(statement, proof, fault, line):
    report = checked(statement, proof)
    assert (report.fault, report.line) == (fault, line)


def test_supposition_below_a_goal_is_not_assumed_of_the_goal():
    text = f"points x, y;show if <x, y> >= 0 then ||x + y||^2 = ||x||^2 + ||y||^2;assume <x, y> = 0;{BACKWARD}"
    assert check_proof(text.replace(";", "\n"), timeout=120).goal.status == "refuted"


def test_only_the_allowed_definition_of_convexity():
    assert checked(SEGMENT, BY_CONVEXITY, max_facts=1, allowed="chord definition of convexity").fault is None
    assert checked(SEGMENT, BY_CONVEXITY, max_facts=1, allowed=["first-order condition"]).fault == "too many facts"
    report = checked(f"forbid convexity;{SEGMENT}", BY_CONVEXITY)
    assert (report.fault, report.goal.status) == ("wrong reason", "proved")


@pytest.mark.parametrize(
    ("statement", "proof", "words"),
    [
        (f"allow magic;{SEGMENT}", BY_CONVEXITY, "magic is not a fact"),
        (SEGMENT, f"allow convexity;{BY_CONVEXITY}", "only the statement"),
        (SEGMENT, f"assume x = y;{BY_CONVEXITY}", "a proof cannot add"),
        (SEGMENT, "1 <= 2, a contradiction", "nothing is supposed"),
        (SUM, "fix x with f(x) > 0;f(x) >= 0 for all x", "not arbitrary"),
    ],
)
def test_refusal(statement, proof, words):
    with pytest.raises(ParseError, match=words):
        checked(statement, proof)


def test_goal_in_words_earns_nothing_when_it_is_copied():
    question = Proof(SUM.replace(";", "\n"), TANGENT.replace(";", "\n"), max_facts=2)
    assert mark(question, question.model, timeout=120).outcome == "correct"
    assert mark(question, "So F is convex.", timeout=120).outcome == "incorrect"


def test_allowed_facts_are_on_the_sheet_and_in_its_fingerprint():
    plain, narrow = (Proof(SEGMENT, "", **options) for options in ({}, {"allowed": "tangents"}))
    assert "allow tangents" in narrow.task
    assert fingerprint("a", [plain]) != fingerprint("a", [narrow])


@pytest.mark.parametrize(
    ("row", "kinds"),
    [
        ("(=>) Assume f is convex. Then f(x) <= f(y) by convexity", "part assume step"),
        ("Case 2 (a < 0): |a| = -a", "case step"),
        ("Assume, for the sake of contradiction, that x != y. Let z = x - y", "deny let"),
        ("f(z) < f(x) by convexity, which contradicts minimality", "step absurd"),
        ("assume if a > 0, then b > 0", "assume"),
    ],
)
def test_sentences_of_a_row(row, kinds):
    assert [line.kind for line in read_lines(row, "it")] == kinds.split()
