"""Matrices and index notation: each claim holds, and its neighbour fails."""

import re

import pytest

from symgd import ParseError, check_proof, recheck
from symgd.core.workers import inline

BAND = "shapes H: d x d symmetric | assume mu*I <= H <= L*I and 0 < mu <= L | "

# The first of the two options between « and » makes the text true, and the second false.
NEIGHBOURS = [
    "shapes A: d x d psd; B: m x d | show B A B^T is positive «semi¦»definite",
    "shapes A: d x d positive definite | assume lam is an eigenvalue of A | show lam > «0¦1»",
    "shapes A: d x d symmetric; x: d | show x^T A x «>=¦<=» lambda_min(A)*||x||^2",
    "shapes X: n x d; y: n; w: d | assume X^T X w = X^T y | show w = (X^T X + «0¦1»*I)^-1 X^T y"
    " | assume X has full column rank",
    "shapes A: n x d; x: d | show sum_i (sum_j A_ij x_j)^2 = ||A x||^2«¦/n»",
    "shapes A: n x d; B: d x n | show tr(A B) = tr(B A)«¦*d/n»",
    "shapes A, B: n x d; u: d | assume A e_i = B e_i for all i «¦>= 2» | show A u = B u",
    "shapes A: m x d; b: m | assume f is L-smooth and L > 0 | let F(x) = f(A x + b)"
    " | show F is (L*||A||_2«^2¦»)-smooth",
    BAND + "let u_{t+1} = (I - H/L) u_t | show u_T = (I «-¦+» H/L)^(T) u_0",
]
REFUSED = [
    ("sizes do not fit", "shapes A: n x d; x: n | show ||A x|| >= 0"),
    ("sizes do not fit", "shapes x: n; y: d | show x = y"),
    ("two readings", "shapes A: d x d | let u_{t+1} = A u_t | show u_T = A^T u_0"),
    ("not known to have an inverse", "shapes A: d x d psd; b: d | show A A^-1 b = b"),
    ("symmetric", "shapes A: d x d | show lambda_max(A) >= 0"),
    ("symmetric", "shapes A, B: d x d | assume A >= B*I | show lambda_max(A) >= 0"),
    ("square", "shapes A: n x d | show A is symmetric"),
    ("which norm", "shapes A: d x d | show ||A|| >= 0"),
    ("which rank", "shapes A: n x d | assume A has full rank | show A^T A >= 0"),
    ("does not vary", "shapes A: d x d symmetric | show lambda_max(c*A) >= 0 for all real c"),
]


def checked(text, **options):
    with inline():
        return check_proof(text.replace(" | ", "\n"), timeout=120, **options)


@pytest.mark.parametrize("text", NEIGHBOURS)
def test_claim_and_its_neighbour(text):
    for option, status in ((r"\1", "proved"), (r"\2", "refuted")):
        assert checked(re.sub("«(.*?)¦(.*?)»", option, text)).goal.status.value == status


@pytest.mark.parametrize(("words", "text"), REFUSED)
def test_refusal_names_its_cause(words, text):
    with pytest.raises(ParseError, match=words):
        checked(text)


def test_certificate_states_what_a_norm_is():
    verdict = checked("shapes A: m x d; x: d | show ||A x||^2 <= ||A||_2^2*||x||^2").verdict
    with inline():
        assert recheck(verdict.certificate(), timeout=120).status.value == "proved"


def test_step_cannot_narrow_the_space_of_the_goal():
    with pytest.raises(ParseError, match="sizes do not fit"):
        checked("<x, y> = <y, x>", statement="shapes y: 2\npoints x\nshow ||x|| >= 0")


def test_proof_cannot_add_a_matrix_with_properties():
    with pytest.raises(ParseError, match="can only name"):
        checked("shapes B: m x m psd | x^T A x >= 0", statement="shapes A: d x d; x: d\nshow x^T A x >= 0")
