"""Each verdict in a report has a certificate, which states what was checked with all that it assumes."""

import json
from dataclasses import replace

import pytest

from symgd import check_proof, recheck
from symgd.core.errors import BadCertificate
from symgd.core.workers import inline
from symgd.proofs.checking import _stopped
from symgd.proofs.report import Progress
from symgd.wording.theorems import statement

OPENING = "assume f is beta-smooth and 0 < eta <= 2/beta\nlet w_{t+1} = w_t - eta*grad f(w_t)\n"
INDUCTION = (
    OPENING
    + """lemma descent: f(w_{t+1}) <= f(w_t)
show f(w_T) <= f(w_0)    by induction on T
f(w_{T+1}) <= f(w_T)     by descent
           <= f(w_0)     by hypothesis
"""
)


@pytest.fixture(autouse=True)
def _in_this_process():
    with inline():
        yield


@pytest.mark.parametrize(
    "text",
    [
        INDUCTION,
        INDUCTION.replace("<= f(w_T)  ", "< f(w_T)  "),
        OPENING + "f(w_1) <= f(w_0) <= f(w_0) + 1\n||w_1|| >= 0",
        "points x\nassume ws minimizes f\nshow sqrt(f(x) - f*) >= 0",
        "points x\nassume f is 1-smooth, ws minimizes f\nshow f(x) - f* <= ||grad f(x)||^2 + ||x - ws||^2/9",
    ],
    ids=["induction", "false step", "no goal", "root", "spline"],
)
def test_every_decided_verdict_rechecks(text):
    report = check_proof(text, timeout=60)
    for verdict in (report.verdict, report.goal, *(step.verdict for step in report.steps)):
        assert verdict.status != "unknown" and recheck(verdict.certificate()).status == verdict.status


def test_a_false_step_refutes_itself_and_not_the_goal():
    report = check_proof(OPENING + "show f(w_1) <= f(w_0)\nf(w_1) <= f(w_0) - 1 <= f(w_0)")
    assert recheck(report.verdict.certificate()).claim.startswith("f(w_1) <= f(w0) - 1, for every differentiable f")
    assert recheck(report.goal.certificate()).status == "proved"


def test_a_step_states_its_hypothesis_and_the_goal_proves_its_lemma():
    report = check_proof(INDUCTION)
    step, goal = (recheck(verdict.certificate()) for verdict in (report.steps[-1].verdict, report.verdict))
    assert "f(w0) >= f(w_T)" in step.claim and "f(w0) >= f(w_T)" not in goal.claim
    assert "f is beta-smooth" in goal.claim and "w_{k+1} = w_k - eta*grad f(w_k)" in goal.claim
    assert "[smoothness]" in goal.explain() and "[the induction hypothesis]" in goal.explain()


def test_each_assumption_shows_in_the_statement():
    claim = check_proof(OPENING + "assume ws minimizes f, f(w_0) <= 1\nshow f(w_T) >= f*").verdict.theorem.claim
    changes = {"curvatures": (), "signs": (), "assumed": (), "orders": {"f": 2}, "integers": {"T": 1}}
    others = (replace(claim, setting=replace(claim.setting, **{name: v})) for name, v in changes.items())
    assert len({statement(said, None) for said in (claim, *others)}) == len(changes) + 1


@pytest.mark.parametrize(("sign", "status"), [("<=", "proved"), ("<", "refuted")])
def test_a_stored_claim_is_decided_afresh_under_other_rules(sign, status):
    content = json.loads(check_proof(f"{OPENING}show f(w_T) {sign} f(w_0)").verdict.certificate())
    content["theorems"][0]["proof"] = None
    with pytest.raises(BadCertificate):
        recheck(json.dumps(content))
    assert recheck(json.dumps({**content, "rules": "0.0.0"})).status == status


def test_a_check_that_was_stopped_gives_the_cause_for_each_open_line():
    report = _stopped(Progress("a <= b", {3: "a <= b"}, {}, (), (), False), "Memory ran out.").report()
    assert report.steps[0].verdict.reasons == ("Memory ran out.",) and "Time" not in report.explain()
