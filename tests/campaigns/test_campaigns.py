"""Short seeded campaigns, and evidence that their oracles can fail."""

import random
from dataclasses import replace

import pytest
import sympy

import symgd as sg
from campaigns import faults, matrices, rough_code, soundness, user_code
from campaigns.soundness.curvature import Subject
from campaigns.soundness.ledger import Ledger
from campaigns.soundness.questions import LINE
from symgd.strategies.trees import Tree


@pytest.mark.parametrize("family", soundness.FAMILIES)
@pytest.mark.long
def test_nothing_is_wrong(family):
    ledger = soundness.run(3, seed=0, timeout=1, families=[family])
    assert ledger.faults == [] and ledger.answers + ledger.totals["compared"] > 0


def forged(result, **parts):
    """What no call can return: an answer with no theorem behind it."""
    vars(result).update(parts)
    return result


def always_proved(*args, **options):
    return forged(sg.Verdict("anything"), status=sg.Status.PROVED)


def refuted_at_one(*args, **options):
    point = dict.fromkeys(options["variables"].split(), sympy.S.One)
    return forged(sg.Verdict("anything"), status=sg.Status.REFUTED, witness=sg.Witness([point], point))


@pytest.mark.parametrize("liar", [always_proved, refuted_at_one])
@pytest.mark.parametrize(
    ("family", "call"),
    [("random_curvature", "check_convex"), ("random_inequalities", "check"), ("descent_lemma", "check_descent_lemma")],
)
def test_the_oracles_catch_a_wrong_verdict(monkeypatch, liar, family, call):
    monkeypatch.setattr(sg, call, liar)
    found = soundness.run(9, seed=0, families=[family]).faults
    assert any(line.startswith("WRONG") and "by construction" not in line for line in found)


@pytest.mark.parametrize(("shift", "wrong"), [(sympy.S.Zero, 0), (sympy.Rational(1, 10**30), 1)])
def test_the_dense_search_catches_a_bound_that_is_off_by_a_hair(monkeypatch, shift, wrong):
    monkeypatch.setattr(sg, "smoothness", lambda *args, **options: forged(sg.Bound("β"), upper=2 - shift))
    ledger = Ledger(1, lambda line: None)
    Subject(Tree("x") ** 2, {"x": LINE}, "x^2").bound(ledger, sg.smoothness)
    assert ledger.totals["wrong"] == wrong


def test_planted_bugs_are_caught_and_correct_code_passes():
    counts, found = user_code.run(8, seed=0, points=15)
    assert found == []
    assert all(counts[bug]["failed"] for bug in ("sign", "factor 2", "missing 1/n", "transposed matrix"))
    rough = (rough_code.JOINT, rough_code.THRESHOLD, rough_code.NAN, rough_code.SUBGRADIENT)
    assert all(counts[bug]["failed"] for bug in rough)


@pytest.mark.parametrize("fault", faults.every_fault(), ids=lambda fault: fault.name)
def test_each_fault_still_has_its_place_in_the_kernel(fault):
    assert fault.path(faults.ROOT).read_text(encoding="utf-8").count(fault.right) == 1


@pytest.mark.long
def test_nothing_is_wrong_with_shapes():
    ledger = matrices.run(4, seed=0)
    assert ledger.faults == [] and ledger.totals["proved"] and ledger.totals["refuted"]
    assert ledger.totals["compared"] > 20


def test_a_witness_of_one_point_is_judged_along_its_direction():
    def f(at):
        return 1 / (1 + sympy.exp(-(at["X"] * at["w"] + at["y"])[0])) + at["w"][0] ** 2

    shapes = {"X": "n x d", "w": "d x 1", "y": "n x 1"}
    witness = sg.check_convex("sum(sigmoid(X w + y)) + w^T w", variables="w", shapes=shapes, timeout=60).witness
    assert len(witness.points) == 1 and matrices.shows_not_convex(random.Random(0), f, witness)
    flat = dict(witness.points[0]) | {"X": sympy.Matrix([1])}
    for wrong in (replace(witness, points=[flat]), replace(witness, direction={"w[1]": 0})):
        assert not matrices.shows_not_convex(random.Random(0), f, wrong)


@pytest.mark.parametrize("family", matrices.FAMILIES)
def test_explicit_matrices_catch_a_false_proof(monkeypatch, family):
    monkeypatch.setattr(sg, "check_equal", always_proved)
    monkeypatch.setattr(sg, "check_convex", always_proved)
    assert matrices.run(8, seed=0, families=[family]).totals["wrong"]
