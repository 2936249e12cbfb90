"""A run of monomials is one token, and means what its tokens mean one by one."""

import random

import pytest

from symgd.core.errors import LimitError, SymgdError
from symgd.inputs.objective import Objective
from symgd.syntax import parsing
from symgd.syntax.parsing import parse_tree

MONOMIALS = [
    "x",
    "y",
    "x1",
    "x_1",
    "x10",
    "theta1",
    "eta",
    "2eta",
    "3",
    "0",
    "0.25",
    "1e-3",
    "2e1",
    "007",
    "(2)",
    "(-3)*x",
    "(1/2)*y",
    "3/4*x",
    "3/4 x",
    "2x",
    "2 x1",
    "2x10^3",
    "x^2",
    "x**3*y",
    "x/2",
    "3*x*y/7",
    "x/y",
    "x^23",
    "-x",
    "0*z",
    "e",
    "pi",
    "xy",
    "2 x 3",
    "x*",
    "x^-1",
    "sin x",
    "f(x)",
    "x (2)",
    "x^T",
    "1.",
]
PLACES = [
    "{}",
    "exp({})",
    "({})^2 - {}",
    "2*-{}",
    "x^{}",
    "|{}| + {}",
    "max({}, {})",
    "f({})",
    "1/({})({})",
    "sin {}",
    "<{}, y>",
    "norm({})",
    "(2) {}",
    "{}   (3)",
    "sqrt({}) {}",
    "Piecewise(({}, {} > 0), (0, True))",
    "-({})/2",
    "x/{}",
    "log_2({})",
    "||{}||",
]


def outcome(text, variables):
    try:
        f = Objective(text, variables)
    except SymgdError as error:
        return type(error), str(error)
    return f.term, f.conditions, f.variables


def test_runs_change_no_reading(monkeypatch):
    draw = random.Random(0)

    def run():
        parts = [draw.choice(MONOMIALS[: draw.choice((12, 26, None))]) for _ in range(draw.randint(2, 4))]
        return "".join(part + draw.choice((" + ", " - ", "+", "-", " +\n")) for part in parts[1:]) + parts[0]

    cases = [
        (draw.choice(PLACES).format(run(), run()), draw.choice((None, None, "x y x_1 x10 θ1 η z"))) for _ in range(300)
    ]
    whole = [outcome(*case) for case in cases]
    assert sum(len(found) == 3 for found in whole) > 80
    monkeypatch.setattr(parsing, "may_hold_runs", lambda *_: False)
    assert dict(zip(cases, whole, strict=True)) == {case: outcome(*case) for case in cases}


def test_a_run_is_one_leaf():
    (run,) = parse_tree("exp(2*x1 - (3/2)*x2^2 + 1)", runs=True).args
    assert (run.op, run.value.names) == ("polynomial", {"x1", "x2"})


def test_runs_do_not_count_towards_the_limit_on_length():
    text = " + ".join(f"1.000000000000000000000000001*x{k % 3}" for k in range(9000))
    assert len(text) > 200_000
    assert Objective(text).variables == ("x0", "x1", "x2")
    with pytest.raises(LimitError, match="2,000,000"):
        Objective(" + ".join([text] * 8))


def test_a_long_maximum_is_not_too_deep():
    assert len(Objective("max(" + ", ".join(f"x{k}" for k in range(300)) + ")").variables) == 300
