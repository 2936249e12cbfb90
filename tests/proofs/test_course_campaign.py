import random
from dataclasses import replace
from fractions import Fraction

import pytest

from campaigns.course import Case, is_counterexample, run_course, survives
from symgd import check_proof


def test_no_verdict_is_wrong():
    counts, wrong, _ = run_course(cases=3, seed=1, trials=5, families=["projection"])
    assert not wrong and counts["projection"]["proved"] and counts["projection"]["refuted"]


@pytest.mark.parametrize(
    ("family", "theorem", "symbol"),
    [("projection", "images <= apart", "C"), ("subgradient method", "move <= noise", "h")],
)
def test_campaign_would_see_a_wrong_verdict(family, theorem, symbol):
    true = replace(Case.usual(family, theorem), steps=1)
    assert survives(true, random.Random(0), 10)
    assert not survives(true.tightened(Fraction(1001, 1000)), random.Random(0), 30)
    false = true.tightened(100)
    witness = check_proof(str(false), timeout=60).verdict.witness
    assert is_counterexample(false, witness) and not is_counterexample(true.tightened(0), witness)
    outside = {**witness.values, symbol: -witness.values[symbol]}
    assert not is_counterexample(false, replace(witness, values=outside))
