import pickle
from decimal import Decimal
from fractions import Fraction

import numpy as np
import pandas as pd
import pytest
import sympy
from hypothesis import given, settings
from hypothesis import strategies as st

from symgd import DomainError, InputError, LimitError
from symgd.core.rewriting import substitute
from symgd.core.terms import add, var
from symgd.inputs.data import read_column
from symgd.inputs.finite_sum import FiniteSum
from symgd.inputs.objective import as_objective

DATA = {"x": [1, "0.5", Fraction(-2, 3), 1], "y": [0.1, 3, -1, 0.1]}


@settings(derandomize=True, max_examples=150, deadline=None)
@given(
    st.lists(
        st.floats(allow_nan=False, allow_infinity=False) | st.floats(-99, 99).map(lambda v: round(v, 3)),
        min_size=1,
        max_size=4,
    )
)
def test_a_float_means_the_decimal_it_shows(values):
    assert list(read_column(np.array(values), "x")) == [Fraction(repr(value)) for value in values]


def test_every_kind_of_number_is_read_exactly():
    cells = [np.float32(0.1), Decimal("0.1"), "1/10", "1e-1", sympy.Rational(1, 10), sympy.Float(0.1)]
    assert set(read_column(cells, "x")) == {Fraction(1, 10)}
    assert read_column(np.array([0.1], dtype=np.float32), "x")[0] == Fraction(1, 10)
    assert list(read_column([2**63 + 1, 0.5, True], "x")) == [2**63 + 1, Fraction(1, 2), 1]
    assert read_column(np.array([2**64 - 1], dtype=np.uint64), "x")[0] == 2**64 - 1


@pytest.mark.parametrize("cell", [float("nan"), float("inf"), None, "abc", "", "sqrt(2)", 1j, pd.NA, "1e99999"])
def test_a_bad_cell_is_named(cell):
    with pytest.raises(InputError, match="row 2, column 'x'"):
        FiniteSum("w*x", {"x": [1.0, cell]})


def test_a_masked_cell_is_not_read_as_its_hidden_value():
    with pytest.raises(InputError, match="row 2"):
        read_column(np.ma.array([1, 2], mask=[False, True]), "x")


@pytest.mark.parametrize(
    "loss", ["(y - a*x - b)^2", "(y - a*x^2)^4 + b", "(y - exp(a)*x + pi*b)^2", "abs(y - a*x) + b"]
)
def test_the_term_is_the_mean_of_the_rows(loss):
    f = FiniteSum(loss, DATA, regularizer="a^2/3")
    by_hand = add(*(substitute(f.loss, f.row(i)) for i in range(4))) / 4 + var("a") ** 2 / 3
    assert sympy.expand(f.to_sympy(f.term - by_hand)) == 0
    assert (f.quadratic is not None) == ("exp" not in loss and "abs" not in loss)


def test_moments_do_not_overflow():
    f = FiniteSum("w*x^3 + x^2", {"x": np.array([2**62, 2**62])})
    assert f.term is 2**186 * var("w") + 2**124


@pytest.mark.parametrize(
    "loss", ["log(1 + exp(-y*(a*x + b)))", "softplus(a*x) - y*a*x", "cosh(2a*x^2 + 2b - y)", "(y - a)^2"]
)
def test_a_linear_form_gives_back_the_loss(loss):
    f = FiniteSum(loss, DATA, variables="a b")
    for i in range(f.rows):
        score = add(*(var(name) * column[i] for name, column in zip("ab", f.linear.features, strict=True)))
        assert substitute(f.linear.link, f.row(i) | {f.linear.score: score}) is substitute(f.loss, f.row(i))


@pytest.mark.parametrize(
    "loss", ["(a*x + b)^2 + a", "(a*x + b)^2 + (a*x - b)^2", "a*b*x", "(a*exp(x) + b)^2", "(a*x + b)^2*a/a"]
)
def test_other_losses_have_no_linear_form(loss):
    assert FiniteSum(loss, DATA).linear is None


def test_conditions_hold_in_every_row():
    assert str(FiniteSum("log(w - x)", DATA).domain) == "w > 1"
    assert str(FiniteSum("(y - b1*x^b2)^2", {"x": [0, 2], "y": [1, 2]}).domain) == "b2 > 0"
    with pytest.raises(DomainError, match="row 3"):
        FiniteSum("(y - b1*x^b2)^2", DATA)


def test_a_model_survives_rescoping_and_pickling():
    f = pickle.loads(pickle.dumps(FiniteSum("(y - a*x - b)^2", DATA)))
    assert f.variables == ("a", "b") and not f.domain.conditions
    g = as_objective(f, parameters="b", on="a > 0")
    assert (type(g), g.variables, str(g.domain), g.term) == (FiniteSum, ("a",), "a > 0", f.term)
    assert not f.domain.conditions


def test_only_named_columns_are_read_and_symbols_are_the_callers():
    w, x = sympy.Symbol("w", positive=True), sympy.Symbol("x")
    f = FiniteSum((w - x) ** 2, pd.DataFrame({"x": [1, 3], "full name": ["a", "b"]}))
    assert (f.columns, f.expression, str(f.domain)) == (("x",), w**2 - 4 * w + 5, "w > 0")


def test_long_data_is_never_written_out():
    f = FiniteSum("softplus(w*x)", {"x": np.arange(100_000)})
    assert not f.domain.conditions and f.linear.gram == ((Fraction(99_999 * 199_999, 6),),)
    with pytest.raises(LimitError, match="100,000 rows"):
        _ = f.term


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (("w*x", [1, 2]), "dict of columns"),
        (("w*x", {"x": []}), "no rows"),
        (("w*x*y", {"x": [1], "y": [1, 2]}), "has 1 rows"),
        (("w^2", {"x": [1]}), "none of the data's columns"),
        (("w*x", {"x": [1]}, "w x"), "is a column"),
        (("w*x", {"x": [1]}, "w", "x*w"), "regularizer"),
        (("w*x", {"x": "12"}), "list of values"),
    ],
)
def test_bad_input(arguments, message):
    with pytest.raises(InputError, match=message):
        FiniteSum(*arguments)
