import random
from dataclasses import replace
from fractions import Fraction

from campaigns.proof_texts import FALSE, Text, run_texts
from campaigns.proofs import Case, is_counterexample, run, survives
from symgd import check_proof

GAP = ((Fraction(1), "||grad f(w{i})||^2/beta", 0, 0), (Fraction(2), "(f(w{i}) - f(ws))", 0, 0))
TRUE = Case("f is beta-smooth", 1, 0, Fraction(1), GAP)


def test_no_verdict_is_wrong():
    counts, wrong, _ = run(cases=10, seed=3, trials=10)
    assert not wrong and counts["proved"] and counts["refuted"]


def test_no_text_is_misread_or_marked_wrongly():
    counts, wrong = run_texts(cases=8, seed=1)
    assert not wrong and counts["true_reasons"]["correct"]
    assert Text("show 1 < 2", FALSE).result() in FALSE


def test_campaign_would_see_a_wrong_verdict():
    false = TRUE.tightened(Fraction(1_000_001, 1_000_000))
    assert survives(TRUE, random.Random(0), 40) and not survives(false, random.Random(0), 40)
    witness = check_proof(str(false)).verdict.witness
    assert is_counterexample(false, witness) and not is_counterexample(TRUE, witness)
    assert not is_counterexample(false, replace(witness, values={"f": 2 * witness.values["f"]}))
