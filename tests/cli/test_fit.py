import json
from fractions import Fraction
from pathlib import Path

import pytest

from symgd.cli.main import main
from symgd.core.workers import inline

DATA = Path(__file__).parents[1] / "data"
LONGLEY = (DATA / "longley.csv", "--target", "employed")
DIABETES = (DATA / "diabetes.csv", "--target", "progression", "--lam", "0.1")
IRIS = (DATA / "iris-two-species.csv", "--target", "virginica", "--model", "logistic", "--lam", "0.01")


@pytest.fixture
def fit(capsys):
    def run(*arguments, status=0):
        with inline(), pytest.raises(SystemExit) as ending:
            main(["fit", *map(str, arguments)])
        printed = capsys.readouterr()
        assert ending.value.code == status, printed.err
        return printed.err if status else json.loads(printed.out) if "--json" in arguments else printed.out

    return run


def test_longley_prints_nists_coefficients(fit):
    lines = [line.split() for line in fit(*LONGLEY, "--lam", "0").splitlines()]
    assert lines[3:10] == [
        ["deflator", "15.0618722713733"],
        ["gnp", "-0.0358191792925910"],
        ["unemployed", "-2.02022980381683"],
        ["armed_forces", "-1.03322686717359"],
        ["population", "-0.0511041056535807"],
        ["year", "1829.15146461355"],
        ["(offset)", "-3482258.63459582"],
    ]
    assert ["β/μ", "2.36e19"] in lines


def test_constants_to_twenty_digits(fit):
    ridge, logistic = fit(*DIABETES, "--digits", 20, "--json"), fit(*IRIS, "--digits", 20, "--json")
    assert (ridge["beta"], ridge["mu"]) == ("147185.04341134087222", "0.0066446507827444753227")
    assert (logistic["beta"], logistic["mu"]) == ("19.118788704065254825", "0")
    assert float(Fraction(ridge["exact"]["age"])) == pytest.approx(-0.0196739875019657, rel=1e-14)


def test_the_loss_is_the_mean_square_with_the_penalty(fit, tmp_path):
    (tmp_path / "a.csv").write_text("x,y\n-1,0\n1,4\n")
    found = fit(tmp_path / "a.csv", "--target", "y", "--lam", 1, "--json")
    assert (found["coefficients"], found["loss"]) == ({"x": "1", "(offset)": "2"}, "2")


@pytest.mark.parametrize("method", ["gd", "sgd"])
def test_an_unconverged_run_is_not_the_answer(fit, method):
    arguments = (*LONGLEY, "--method", method, "--steps", 200)
    found = fit(*arguments, "--json")
    assert (found["converged"], found["coefficients"]) == (False, None)
    assert "Not converged" in fit(*arguments) and "deflator" not in fit(*arguments)


@pytest.mark.parametrize("data", [DIABETES, IRIS])
def test_a_converged_descent_shows_the_same_digits(fit, data):
    exact = fit(*data, "--standardize", "--digits", 8, "--json")
    descent = fit(*data, "--standardize", "--digits", 8, "--json", "--method", "gd")
    assert descent["converged"] and descent["coefficients"] == exact["coefficients"]


def test_a_step_that_is_too_long(fit):
    assert "diverged" in fit(*DIABETES, "--method", "gd", "--step", 1)


def test_standardizing_leaves_least_squares_unchanged(fit):
    assert fit(*LONGLEY, "--standardize", "--json")["original_units"] == fit(*LONGLEY, "--json")["coefficients"]


def test_compare_lists_every_method(fit):
    rows = fit(*DIABETES, "--standardize", "--compare", "--steps", 500, "--json")["comparison"]
    errors = {row["method"]: float(row["error"]) for row in rows}
    assert 0 == errors["closed form"] < errors["gradient descent"] < errors["stochastic gradient descent"] < 1


@pytest.mark.parametrize("method", ["exact", "gd"])
def test_separable_data_is_a_finding(fit, tmp_path, method):
    (tmp_path / "a.csv").write_text("x,y\n1,no\n2,no\n3,yes\n")
    found = fit(tmp_path / "a.csv", "--target", "y", "--model", "logistic", "--method", method, "--json")
    assert not found["converged"] and "separable" in found["problem"]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ((DATA / "none.csv", "--target", "y"), "No such file"),
        ((LONGLEY[0], "--target", "employd"), "Did you mean 'employed'"),
        ((*LONGLEY, "--lam", "-1"), "at least 0"),
        ((*LONGLEY, "--model", "logistic"), "row 4, column 'employed'"),
        ((*LONGLEY, "--step", "1"), "--method gd"),
        ((*LONGLEY, "--decimal", ";"), "decimal mark"),
    ],
)
def test_bad_input(fit, arguments, message):
    assert message in fit(*arguments, status=2)


def test_digits_that_cancel_in_the_files_units_are_not_shown(fit, tmp_path):
    (path := tmp_path / "even.csv").write_text("x,y\n1,0\n1,1\n0,0\n0,1\n1,1\n")
    found = fit(path, "--target", "y", "--model", "logistic", "--standardize", "--json")
    assert found["original_units"] == {"x": "0.693147180559945", "(offset)": "0"}
