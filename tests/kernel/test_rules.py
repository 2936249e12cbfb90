"""The kernel accepts evidence for what it shows, and for nothing else.

A rule is sound if a false claim always leaves a false premise. So each false use must be rejected outright, or leave a
premise that the prover cannot prove.
"""

import copy
import pickle

import pytest

from symgd import kernel
from symgd.core.budget import Budget
from symgd.kernel.encoding import kinds_of
from symgd.kernel.formulas.convexity import Affine
from symgd.kernel.formulas.signs import Intervals, Sides
from symgd.kernel.theorems import Claim, Proof, Rejected, Rule, Theorem, check, given, infer
from symgd.search.effort import LIGHT
from symgd.search.prover import Prover
from symgd.wording.topics import load_all
from tests.kernel.uses import every_use
from tests.kernel.uses.formulas import cvx, sign

USES = every_use()
load_all(kernel)


@pytest.mark.parametrize("use", USES, ids=[f"{type(use.rule).__name__}{i}" for i, use in enumerate(USES)])
def test_a_rule_proves_its_theorem_and_not_a_false_neighbour(use):
    assert use.true is None or use.theorem.claim == use.true
    assert use.false is None or use.closed(use.false, LIGHT) is None


def test_every_rule_has_a_false_neighbour():
    rules = {rule for rule in kinds_of(Rule) if rule.premises is not Rule.premises}
    assert {type(use.rule) for use in USES if use.false} == rules


def test_no_two_claims_or_rules_share_a_name():
    for base in (Claim, Rule):
        names = [kind.__name__ for kind in set(kinds_of(base))]
        assert len(set(names)) == len(names)


def test_every_step_of_a_proof_is_checked():
    proof = Proof(Sides(), (Proof(Intervals()),))
    assert check(sign("x^2 + 1", "!="), proof).premises[0].claim == sign("x^2 + 1", ">")
    for claim, corrupt in ((sign("x^2", "!="), proof), (sign("x^2 + 1", "!="), Proof(Sides()))):
        with pytest.raises(Rejected):
            check(claim, corrupt)


def test_a_premise_needs_a_theorem_of_that_very_claim():
    theorem = Prover(Budget(120)).insist(cvx("exp(x) - x^3/6 + abs(x)"))
    assert infer(theorem.claim, theorem.rule, given(*theorem.premises)).claim == theorem.claim
    other = infer(cvx("x"), Affine())
    lookalike = type("Theorem", (), {"claim": theorem.premises[0].claim})()
    for first in ([], [other], [lookalike], [None]):
        with pytest.raises(Rejected):
            infer(theorem.claim, theorem.rule, lambda _, first=first: [*first, *theorem.premises[1:]])


def test_a_theorem_cannot_be_built_or_changed():
    theorem = infer(cvx("x"), Affine())
    assert pickle.loads(pickle.dumps(theorem)).claim == copy.copy(theorem).claim == cvx("x")
    with pytest.raises(TypeError):
        Theorem(cvx("-x^2"), Affine(), ())
    with pytest.raises(TypeError):
        theorem.claim = cvx("-x^2")


def test_a_rule_serves_only_its_own_kind_of_claim():
    with pytest.raises(Rejected, match="another kind"):
        infer(sign("x", ">"), Affine())


def test_a_rule_from_outside_the_kernel_is_rejected():
    class Trust(Rule):
        def premises(self, claim: Claim):
            return []

    with pytest.raises(Rejected, match="kernel's own"):
        infer(sign("-1", ">"), Trust())
