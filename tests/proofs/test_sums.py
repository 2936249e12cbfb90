"""Sums, means and minima over an index, and coefficients with roots, exponentials and norms."""

import pytest

from symgd import check_proof, recheck
from symgd.core.workers import inline
from symgd.kernel.gram import forms
from symgd.kernel.gram.certificates import pose
from symgd.kernel.gram.forms import BOUND, Form
from symgd.kernel.gram.ratios import Ratio
from symgd.kernel.gram.setting import Setting
from symgd.kernel.gram.statements import Constraint, Inequality
from symgd.search.gram.signs import Signs, implies

BOUNDED = """assume f is convex; assume xs minimizes f; assume ||grad f(x)|| <= B for all x; assume B > 0, R > 0, T >= 1
assume ||x_0 - xs|| <= R; let x_{t+1} = x_t - R/(B*sqrt(T))*grad f(x_t)"""
WEIGHTS = "sequences x; scalar sequences p; assume sum_{i=1}^m p_i = 1; assume p_i >= 0 for all i"
POLYAK = """points x; assume f is convex; assume xs minimizes f; assume grad f(x) != 0
let y = x - (f(x) - f*)/||grad f(x)||^2*grad f(x)"""
NUMBERS = "scalar sequences a"

# Each has the assumptions, the claim, and a part of it with what makes it false.
THEOREMS = [
    (BOUNDED, "f(1/T*sum_{t=0}^{T-1} x_t) - f* <= R*B/sqrt(T)", "R*B/sqrt(T)", "R*B/(4*T)"),
    (f"{WEIGHTS}; assume f is convex", "f(sum_{i=1}^m p_i*x_i) <= sum_{i=1}^m p_i*f(x_i)", "<=", ">="),
    ("sequences x", "||sum_{i=1}^n x_i||^2 <= n*sum_{i=1}^n ||x_i||^2", "n*sum", "sum"),
    ("sequences x", "||sum_{i=1}^n x_i|| <= sum_{i=1}^n ||x_i||", "<=", ">="),
    (POLYAK, "||y - xs||^2 <= ||x - xs||^2 - (f(x) - f*)^2/||grad f(x)||^2", "- (f(x)", "- 5*(f(x)"),
    ("integers T; assume 0 < c <= 1, eps > 0, T >= log(1/eps)/c", "(1 - c)^T <= eps", "eps", "eps/2"),
    (f"{NUMBERS}; assume m <= n", "sum_{t=0}^{n-1} a_t = sum_{t=0}^{m-1} a_t + sum_{t=m}^{n-1} a_t", "t=m", "t=m+1"),
    (f"{NUMBERS}; assume T >= 1; assume a_t >= c for all t", "min_{0 <= t < T} a_t >= c", ">= c", "> c"),
]


def checked(assumed, claim):
    with inline():
        return check_proof(assumed.replace("; ", "\n") + f"\nshow {claim}", timeout=120)


@pytest.mark.parametrize(("assumed", "claim", "part", "slip"), THEOREMS, ids=[case[1] for case in THEOREMS])
def test_theorem_and_its_false_neighbour(assumed, claim, part, slip):
    assert checked(assumed, claim).verdict.status.value == "proved"
    assert checked(assumed, claim.replace(part, slip)).verdict.status.value == "refuted"


def test_a_count_that_an_assumption_fixes_telescopes():
    steps = "let x_{t+1} = x_t - grad f(x_t)/L; assume f is L-smooth; assume xs minimizes f; assume L > 0, T >= L"
    report = checked(steps, "sum_{t=0}^{T-1} ||grad f(x_t)||^2 <= 2*L*(f(x_0) - f*)")
    assert "The terms 2*L*(f(x_k) - f(xs)) telescope" in report.explain()
    assert recheck(report.verdict.certificate())


def test_a_power_is_tied_to_an_exponential_only_for_a_base_that_is_not_negative():
    q, n = map(Ratio.symbol, "qn")
    bound = forms.call("exp", n * (q - 1)) - forms.power(q, n)
    for signs, is_bounded in (((Constraint(q, ">="),), True), ((), False)):
        setting = Setting(signs=signs, integers={"n": 0})
        problem = pose(setting, Inequality(bound), Signs(setting.region))
        assert implies(problem.region, problem.goal.plain) is is_bounded


def test_a_minimum_is_below_only_the_members_in_its_range():
    n, j = map(Ratio.symbol, "nj")
    least = Form.of(forms.atom("least", forms.value(forms.element("x", Ratio.symbol(BOUND))), n))
    goal = Inequality(forms.value(forms.element("x", j)) - least)
    for relation, is_member in ((">", True), (">=", False)):
        setting = Setting(signs=(Constraint(n - j, relation),), integers={"n": 1, "j": 0}, kinds={"x": "fixed"})
        assert (goal in pose(setting, goal, Signs(setting.region)).given) is is_member


def test_the_last_member_of_a_minimum_does_not_make_its_base_nonzero():
    q, n = map(Ratio.symbol, "qn")
    least = forms.held(Form.of(forms.atom("least", forms.power(q, Ratio.symbol(BOUND)), n)))
    setting = Setting(integers={"n": 1})
    problem = pose(setting, Inequality(Form.of(least)), Signs(setting.region))
    assert implies(problem.region, Constraint(1 - least, ">="))
    assert not implies(problem.region, Constraint(q, "!="))


def test_only_a_whole_number_that_is_positive_is_at_least_one():
    n = Ratio.symbol("n")
    for integers in ({"n": 0}, {}):
        region = Setting(signs=(Constraint(n, ">"),), integers=integers).region
        assert implies(region, Constraint(n - 1, ">=")) is bool(integers)
