"""What is printed reads back as itself."""

import random

import pytest

from symgd import check_proof
from symgd.proofs.document import read_document
from symgd.syntax.proofs.lines import read_lines

OPENING = """\
points x, j
integers k, T
assume f is twice continuously differentiable, ws minimizes f, q > 0
let w_{t+1} = w_t - q*grad f(w_t)
let g = grad f(w_k)
"""
FACTORS = [
    *("sum_{i=0}^{k} ||w_i||^2", "sum_{t=1}^{T} (t + k)*f(w_t)", "sum_{t=0}^{T} q^t*<grad f(w_t), g + j>"),
    *("min_{0 <= t <= k} ||grad f(w_t)||", "q^T", "(1 - q)^k", "(q - 1)/(2*q)", "-3", "|f(x) - q|", "sqrt(q)"),
    *("<x, hess f(x) j>", "||x - ws||^2", "f(w_{k+1}) - f*"),
]


def read(formula):
    document = read_document(read_lines(f"{OPENING}show {formula} >= 0", "the proof"), None)
    return document.blocks[0].head.claims[0].left, document


@pytest.mark.parametrize("seed", range(25))
def test_form_reads_back(seed):
    rng = random.Random(seed)
    form, document = read(" + ".join("*".join(f"({f})" for f in rng.choices(FACTORS, k=2)) for _ in range(2)))
    assert read(document.names.form(form))[0] == form


def test_power_that_stands_as_a_parameter_is_written_as_a_power():
    words = check_proof("points x\nintegers T\nshow q^T*q^T*||x||^2 >= 0\nassume q != 1").explain()
    assert "((q)^T)^2*||x||^2 >= 0" in words


def test_index_of_a_sum_is_not_its_limit():
    text = "let x_{i+1} = x_i - grad f(x_i)\nassume sum_{i=0}^{k} ||x_i||^2 <= 1\nshow sum_{i=0}^{k} ||x_i||^2 <= 2"
    words = check_proof(text).explain()
    assert "sum_{i=0}^{k} (||x_i||^2)" in words and "k=0" not in words
