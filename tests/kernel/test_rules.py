"""The kernel accepts a certificate for what it shows, and for nothing else.

A rule is sound if a false goal always leaves a false premise. So each corrupt use below is of a false goal, and must be
rejected outright or leave a premise that the prover cannot prove.
"""

import ast
import dataclasses
import math
from pathlib import Path

import pytest

import symgd
from symgd.algebra.limits import T
from symgd.core.budget import Budget
from symgd.core.conditions import Condition
from symgd.core.domain import Domain, Span
from symgd.core.terms import ONE, PI, ZERO, num
from symgd.inputs.objective import Objective
from symgd.kernel.descent.lemma import DescentLemma
from symgd.kernel.formulas import calculus, signs
from symgd.kernel.formulas import convexity as convex
from symgd.kernel.formulas import semidefinite as matrix
from symgd.kernel.formulas.bends import Bend, Chord, Corner
from symgd.kernel.goals import (
    Convex,
    Curved,
    Differentiable,
    Proof,
    Rejected,
    Rule,
    Semidefinite,
    Sign,
    check,
    premises,
)
from symgd.kernel.verdicts import Curvature, Ends, proved, refuted_at
from symgd.search.effort import LIGHT, MEDIUM
from symgd.search.prover import Prover


def t(text):
    return Objective(text, variables="x y u a").term


def on(text):
    return Objective("0", variables="x y u a", on=text).on if text else Domain()


def sign(text, relation, where=""):
    return Sign(t(text), relation, on(where))


def psd(rows, where=""):
    return Semidefinite(tuple(tuple(t(str(entry)) for entry in row) for row in rows), on(where))


def cvx(text, where="", variables="x"):
    return Convex(t(text), tuple(variables), on(where))


def argument(text, trend, span=Span()):  # noqa: B008
    return (convex.Argument("u", t(text), span, trend),)


def closes(goal, rule, effort):
    try:
        needed = premises(goal, rule)
    except Rejected:
        return False
    prover = Prover(Budget(120))
    return all(prover.insist(premise, effort) for premise in needed)


ORIGIN = (("x", ZERO),)
PLANE = (("x", ZERO), ("y", ZERO))
USES = [
    # The rule, a goal that it proves, and a false goal that it must not.
    (signs.Intervals(), sign("x^2", ">="), sign("x^2", ">")),
    (signs.Intervals(), sign("x - 1/10", ">", "x > 1/10"), sign("x - 1/10", ">", "x >= 1/10")),
    (
        signs.Intervals(500),
        sign("exp(x) - x - 0.999", ">", "-1 <= x <= 2"),
        sign("exp(x) - x - 1 - 10^-20", ">", "-1 <= x <= 2"),
    ),
    (
        signs.Intervals(500),
        sign("x^2 - x*y + 1", ">=", "0 <= x <= 1, 0 <= y <= 1"),
        sign("x^2 - x*y + 0.249", ">=", "0 <= x <= 1, 0 <= y <= 1"),
    ),
    (signs.Intervals(500), sign("x*x - x + 1", ">", "0 <= x <= 3"), sign("abs(x - 1/3) - x/10^9", ">", "0 <= x <= 3")),
    (signs.Intervals(500), sign("1 - x*exp(-x)", ">", "x >= 0"), sign("1 - x*exp(-x/3)", ">", "x >= 0")),
    (signs.Solver(False, 10**6), sign("x^2 - 2*x*y + y^2", ">="), sign("x^2 - 2*x*y + y^2", ">")),
    (signs.Solver(False, 10**6), sign("1/(1 - x)", ">", "x < 1"), sign("1/(1 - x)", ">", "x > 1")),
    (signs.Solver(True, 10**6), sign("exp(x) - 1 - x", ">="), sign("exp(x) - 1 - x - x^2/2", ">=")),
    (signs.Simplify(), sign("sqrt(x^2) - x", "==", "x >= 0"), sign("sqrt(x^2) - x", "==")),
    (signs.Sides(), sign("x^2 + 1", "!="), sign("x^2", "!=")),
    (signs.Sides(), sign("abs(x) - x", "==", "x >= 0"), sign("x^2", "==")),
    (signs.Factors((1, 1)), sign("x*y", ">", "x > 0, y > 0"), sign("x*y", ">", "x >= 0, y > 0")),
    (signs.Factors((1, 1)), sign("x^2*y", ">", "x < 0, y > 0"), sign("x^2*y", ">", "y > 0")),
    (signs.Factors((1, -1)), None, sign("x*y", ">=", "x > 0, y < 0")),
    (signs.Summands((t("x^2"), t("y^2"))), sign("x^2 + y^2", ">="), sign("x^2 + y^2 - 1", ">=")),
    (signs.Summands((t("x^2"), t("y^2"))), sign("x^2 + y^2", ">", "x > 0"), sign("x^2 + y^2", ">")),
    (signs.Divide(t("x"), t("x^2 + 1")), sign("x^3 + x", ">", "x > 0"), sign("x^3 + x", ">")),
    (signs.Divide(ONE, ONE), sign("1", ">"), sign("-1", ">")),
    (signs.Logarithms(t("x"), t("y")), sign("x - y", ">", "x > 2, 0 < y < 1"), sign("x - y", ">", "x < -2, 0 < y < 1")),
    (signs.Cases(t("x")), sign("abs(x) - x", ">="), sign("abs(x) - 2*x", ">=")),
    (signs.Cases(t("log(x)")), sign("x", ">", "x > 0"), sign("x", ">")),
    (signs.Cases(t("x"), strict=True), sign("sign(x)*x", ">="), sign("sign(x)^2", ">")),
    (
        signs.Instance(sign("u", ">=", "u >= 0"), (("u", t("x - y")),)),
        sign("x - y", ">=", "x >= y"),
        sign("x - y", ">="),
    ),
    (signs.Instance(sign("sqrt(x) + 1", ">")), sign("sqrt(x) + 1", ">", "x > 1"), sign("x + 1", ">")),
    (signs.Eliminate("x"), sign("x*y", ">=", "x = y"), sign("x*y", ">=", "x = -y")),
    (signs.Periodic("x", 2 * PI), sign("2 + sin(x)", ">"), sign("10 - x", ">")),
    (signs.Monotone("x", ZERO, 1), sign("x - sin(x)", ">=", "x >= 0"), sign("x - sin(x)", ">=")),
    (signs.Monotone("x", ZERO, 1), sign("x + 1", ">", "x >= 0"), sign("x - 1", ">", "x >= 0")),
    (signs.Monotone("x", ZERO, 1), sign("x", ">=", "x >= 0"), sign("1/(1 - x)", ">=", "x >= 2")),
    (signs.Monotone("x", ZERO, 1), None, sign("Piecewise((x, x < 1), (x - 5, True))", ">=", "x >= 0")),
    (signs.Monotone("x", ZERO, 1), None, sign("Piecewise((0, x <= 0), (x - 5, True))", ">=", "x >= 0")),
    (signs.Monotone("x", ZERO, 1, rising=True), sign("x^3", ">", "x > 0"), sign("x^3", ">", "x >= 0")),
    (signs.Monotone("x", None, 1, by_limit=True), sign("exp(x)", ">="), sign("exp(x) - 10^-30", ">=")),
    (signs.Periodic("x", 2 * PI), psd([[1, "sin(x)"], ["sin(x)", 1]]), psd([[9, "x"], ["x", 9]])),
    (matrix.Rational(), psd([[1, 1], [1, 1]]), psd([[1, 1], [1, "1 - 10^-30"]])),
    (matrix.Blocks(), psd([[1, 0], [0, "x^2"]]), psd([[1, 0], [0, "x"]])),
    (matrix.Spectrum(ZERO), psd([["pi", 3], [3, "pi"]]), psd([["pi", 4], [4, "pi"]])),
    (matrix.Minors(), psd([["x^2", "x*y"], ["x*y", "y^2"]]), psd([[0, 0], [0, -1]])),
    (matrix.Minors(leading=True), psd([[1, "x"], ["x", "x^2"]]), psd([[0, 0], [0, -1]])),
    (matrix.Invariants(), psd([[1, "x"], ["x", "x^2"]]), psd([[-1, 0], [0, -1]])),
    (matrix.Dominant(((ZERO, ONE), (ONE, ZERO))), psd([[1, "sin(x)"], ["sin(x)", 1]]), psd([[1, -2], [-2, 1]])),
    (matrix.Boxes(900), psd([[1, "x"], ["x", 1]], "-0.99 <= x <= 0.9"), psd([[1, "x"], ["x", 1]], "-1.01 <= x <= 0.9")),
    (
        matrix.Boxes(900),
        None,
        psd([[1, "1.01*exp(-10^4*(x - 1/3)^2)"], ["1.01*exp(-10^4*(x - 1/3)^2)", 1]], "0 <= x <= 1"),
    ),
    (convex.Affine(), cvx("2*x + sin(a)"), cvx("x*y", variables="xy")),
    (convex.Combination(((t("a"), t("x^2")),)), cvx("a*x^2", "a >= 0"), cvx("a*x^2")),
    (convex.Combination(((t("x^2"), t("exp(x)")),)), None, cvx("x^2*exp(x)")),
    (convex.Combination(((ONE, t("x^2")),)), cvx("x^2"), cvx("x^3")),
    (convex.Largest(), cvx("max(x, x^2)"), cvx("abs(x^2 - 1)")),
    (convex.Largest(), cvx("-min(x, -x^2)"), cvx("min(x, x^2)")),
    (
        convex.LogSumExp(ONE, t("log(1 + exp(x) + exp(2*x))")),
        cvx("x^2/2 - log(1 + exp(x) + exp(2*x))"),
        cvx("x^2/4 - log(1 + exp(x) + exp(2*x))"),
    ),
    (convex.LogSumExp(-ONE, t("log(1 + exp(x))")), None, cvx("log(1 + exp(x)) - x^2/8")),
    (convex.LogSumExp(ONE, t("log(1 + exp(x^2))")), None, cvx("x^4/8 - log(1 + exp(x^2))")),
    (convex.LogSumExp(t("x^2"), t("log(1 + exp(x))")), None, cvx("x^4/8 - x^2*log(1 + exp(x))")),
    (convex.Norm(), cvx("sqrt(x^2 + 1)"), cvx("sqrt(x^2 - 1)", "x >= 1")),
    (
        convex.Composition(t("u^2"), argument("x^2 + a", 1, Span(ZERO))),
        cvx("(x^2 + a)^2", "a >= 0"),
        cvx("(x^2 + a)^2"),
    ),
    (convex.Composition(t("u^2"), argument("x^2 - 1", 1)), None, cvx("(x^2 - 1)^2")),
    (convex.Composition(t("u^2"), argument("x^2 - 1", 1, Span(-ONE))), None, cvx("(x^2 - 1)^2")),
    (convex.Composition(t("u^2"), argument("x^2 - 1", 0)), None, cvx("(x^2 - 1)^2")),
    (convex.Composition(t("exp(u)"), argument("a*x^2", 1)), cvx("exp(a*x^2)", "a = 1"), cvx("exp(a*x^2)", "a = -1")),
    (calculus.Hessian(), cvx("x^4"), cvx("x^2 - sqrt(x^2 - 2*x + 1)")),
    (calculus.Hessian(), cvx("x^2 - abs(x)", "x > 0"), cvx("x^2 - abs(x)")),
    (calculus.Hessian((("x", ONE),)), cvx("-sqrt(x)", "x >= 0"), cvx("Piecewise((x, x > 0), (-1, True))", "x >= 0")),
    (calculus.Hessian(PLANE), None, cvx("x*y", "x + y >= 0, x + y <= 0", "xy")),
    (calculus.Hessian(PLANE, (t("x"), t("y"))), cvx("sqrt(x^2 + y^2)", variables="xy"), None),
    (calculus.Hessian(PLANE, (t("x"), t("2*x"))), None, cvx("y^2 - sqrt(x^2)", variables="xy")),
    (calculus.Pieces(ORIGIN), cvx("2*abs(x) - relu(x)"), cvx("abs(x) - 3*relu(x)")),
    (calculus.Pieces(ORIGIN), cvx("Piecewise((0, x < 0), (x, True))"), cvx("Piecewise((0, x < 0), (x + 1, True))")),
    (calculus.Pieces(ORIGIN), cvx("Piecewise((0, x^3 < 0), (x^2, True))"), cvx("Piecewise((0, x^3 < 0), (-x, True))")),
    (calculus.Pieces(ORIGIN), cvx("abs(x) + x^2"), cvx("abs(x) - x^2")),
    (calculus.Pieces(), Differentiable(t("x*abs(x)"), ("x",), on("")), Differentiable(t("abs(x)"), ("x",), on(""))),
    (
        calculus.Analytic(),
        Differentiable(t("sqrt(x^2 + 1)"), ("x",), on("")),
        Differentiable(t("sqrt(x^2)"), ("x",), on("")),
    ),
    (
        calculus.Chain(),
        Differentiable(t("abs(x)^(3/2)"), ("x",), on("")),
        Differentiable(t("abs(x)^(1/2)"), ("x",), on("")),
    ),
    (
        convex.Restate(on("x >= 0"), None),
        Curved(t("x^3"), None, ("x",), on("x^3 >= 0")),
        Curved(t("x^3"), None, ("x",), on("")),
    ),
    (convex.Restate(on("x^2 >= 1"), None), None, Curved(t("x^2"), None, ("x",), on("x^2 >= 1"))),
    (convex.Restate(on(""), None), None, Curved(t("x^2"), None, ("x",), on("x^2 >= 1"))),
    (
        convex.Restate(on(""), ORIGIN),
        Curved(t("x^2"), t("x^2"), ("x",), on("")),
        Curved(t("abs(x)"), t("-abs(x)"), ("x",), on("")),
    ),
    (
        convex.Fix("x"),
        Curved(t("x*y"), None, ("x", "y"), on("x = y")),
        Curved(t("x*y"), None, ("x", "y"), on("x = -y")),
    ),
    (convex.Fix("y"), None, Curved(t("y"), None, ("x", "y"), on("y = x^2"))),
]


@pytest.mark.parametrize(
    ("rule", "true", "false"), USES, ids=[f"{type(use[0]).__name__}{i}" for i, use in enumerate(USES)]
)
def test_a_rule_proves_its_theorem_and_not_a_false_neighbour(rule, true, false):
    assert true is None or closes(true, rule, MEDIUM)
    assert false is None or not closes(false, rule, LIGHT)


def test_every_rule_has_a_false_neighbour():
    def leaves(kind):
        return {leaf for child in kind.__subclasses__() for leaf in leaves(child)} or {kind}

    modules = {module.__name__ for module in (signs, matrix, convex, calculus)}
    assert {type(rule) for rule, _, false in USES if false} == {
        rule for rule in leaves(Rule) if rule.__module__ in modules
    }


def test_a_proof_is_checked_against_the_goal_and_in_full():
    goal = cvx("exp(x) - x^3/6 + abs(x)")
    proof = Prover(Budget(120)).insist(goal)
    assert proved("claim", [goal], [proof], []).status == "proved"
    hollow = Proof(proof.premises[0].goal, convex.Affine())
    for corrupt in (
        dataclasses.replace(proof, premises=proof.premises[1:]),
        dataclasses.replace(proof, premises=(hollow,) * len(proof.premises)),
    ):
        with pytest.raises(Rejected):
            proved("claim", [goal], [corrupt], [])
    with pytest.raises(Rejected):
        proved("claim", [cvx("exp(x) - x^3 + abs(x)")], [proof], [])


def test_a_rule_from_outside_the_kernel_is_rejected():
    @dataclasses.dataclass(frozen=True)
    class Trust(Rule):
        serves = Sign

        def premises(self, goal):
            return []

    with pytest.raises(Rejected):
        check([sign("-1", ">")], [Proof(sign("-1", ">"), Trust())])


def concavity(text, where="", smooth=False):
    f = -t(text)
    return Curvature(f, tuple(sorted(f.free)), on(where), smooth)


X = {"x": ONE}
WITNESSES = [
    (concavity("x^3"), Bend({"x": -ONE}, X), Bend({"x": ZERO}, X)),
    (concavity("x^3", "x <= 1"), Bend({"x": -ONE}, X), Bend({"x": -ONE}, {"x": ZERO})),
    (concavity("x^3", "x >= 0"), None, Bend({"x": -ONE}, X)),
    (concavity("x*y", "y = 1"), None, Bend({"x": ONE, "y": ONE}, {"x": ONE, "y": -ONE})),
    (concavity("x*y", "x = y"), None, Bend({"x": ONE, "y": ONE}, {"x": ONE, "y": -ONE})),
    (concavity("Piecewise((-x^2, x == 0), (0, True))"), None, Bend({"x": ZERO}, X)),
    (concavity("-abs(x)"), Chord({"x": ZERO}, X), Chord({"x": ONE}, X)),
    (concavity("-abs(x)", "x >= 0"), None, Chord({"x": ZERO}, X)),
    (concavity("abs(x)", smooth=True), Corner({"x": ZERO}, X), Corner({"x": ONE}, X)),
    (concavity("abs(x)"), None, Corner({"x": ZERO}, X)),
    (concavity("abs(x)", "x >= 0", smooth=True), None, Corner({"x": ZERO}, X, 1)),
    (concavity("abs(x)^(3/2)", smooth=True), None, Corner({"x": ZERO}, X)),
]


@pytest.mark.parametrize(("question", "right", "wrong"), WITNESSES)
def test_a_witness_of_curvature(question, right, wrong):
    assert right is None or question.refuted("claim", ZERO, right, []).status == "refuted"
    with pytest.raises(Rejected):
        question.refuted("claim", ZERO, wrong, [])


def test_a_lower_end_must_be_reached():
    question, ray = Curvature(t("x^2 - sqrt(1 + x^2)"), ("x",), on(""), True), Bend({"x": T}, X)
    assert question.raised(Ends(), ray, num(2)).low is num(2)
    for value in (t("2 + 10^-30"), math.inf):
        with pytest.raises(Rejected):
            question.raised(Ends(), ray, value)
    with pytest.raises(Rejected):
        dataclasses.replace(question, domain=on("x <= 10^50")).raised(Ends(), ray, num(2))


def test_an_upper_end_needs_its_own_proof():
    question = Curvature(t("sin(x)"), ("x",), on(""), True)
    proof = Prover(Budget(120)).insist(question.at_most(ONE))
    assert question.lowered(Ends(), ONE, proof).high is ONE
    with pytest.raises(Rejected):
        question.lowered(Ends(), t("0.999"), proof)


def test_a_counterexample_lies_in_the_domain_and_breaks_the_claim():
    claim = [Condition(t("x"), ">=")]
    assert refuted_at("claim", claim, on(""), {"x": -ONE}, []).witness.points == [{"x": -1}]
    for domain, point in ((on("x > -1"), {"x": -ONE}), (on(""), {"x": ZERO}), (on(""), {})):
        with pytest.raises(Rejected):
            refuted_at("claim", claim, domain, point, [])


def test_the_descent_lemma_is_not_refuted_by_a_tie_or_at_a_kink():
    for f, start in (("x^2", ONE), ("abs(x)", ZERO)):
        with pytest.raises(Rejected):
            DescentLemma(t(f), (), ("x",), on(""), t("1/2")).refuted("claim", {"x": start}, [], {})


def test_only_the_kernel_makes_verdicts():
    package = Path(symgd.__file__).parent
    for path in package.rglob("*.py"):
        calls = (n for n in ast.walk(ast.parse(path.read_text("utf-8"))) if isinstance(n, ast.Call))
        makes = any(getattr(call.func, "id", "") == "Verdict" and "UNKNOWN" not in ast.dump(call) for call in calls)
        assert not makes or "kernel" in path.relative_to(package).parts, path
