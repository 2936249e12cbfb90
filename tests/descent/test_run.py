import dataclasses

import mpmath
import pytest
import sympy

import symgd as sg


@pytest.fixture(scope="module")
def run():
    return sg.gradient_descent("x^2 + 2y^2 + 1", ["1/3", 1], "1/8")


def test_numbers_print_and_compute_at_the_digits_of_the_run(run):
    third = run.points[0][0]
    assert str(third) == "0." + "3" * 50
    assert abs(third * 3 - 1) < 1e-55
    assert abs(sympy.sympify(third) - sympy.Rational(1, 3)) < 1e-50
    assert mpmath.mp.dps == 15


def test_zero_and_negative_numbers_survive_conversion():
    run = sg.gradient_descent("x^2 + (y + 0.75)^2", [1, 1], "1/2")
    assert (run.point, run.value, str(run.point[0])) == ((0, -0.75), 0, "0.0")


def test_sequences_index_like_lists(run):
    assert run.points[-1] == run.point and run.values[-1] == run.value
    assert run.values[1:6:2] == list(run.values)[1:6:2]
    assert run.gradients[0][1] == 4 and run.step_sizes[0] == 0.125
    assert len(repr(run.points)) < 400
    with pytest.raises(IndexError):
        run.points[run.steps + 1]
    with pytest.raises(dataclasses.FrozenInstanceError):
        run.stopped_by = "value"


def test_the_table_sets_the_predicted_decrease_beside_the_actual_one(run):
    table = run.table()
    assert table.header[-2:] == ("predicted drop", "actual drop")
    assert [row[0] for row in table.rows[:2]] == ["0", "1"] and table.rows[-1][0] == str(run.steps)
    assert table.rows[1][-2:] == ("2.06", "1.55")
    # In the end only x is left, and its step achieves 1 − η of the prediction, far below the rounding of f.
    predicted, actual = map(float, table.rows[-1][-2:])
    assert actual / predicted == pytest.approx(7 / 8, rel=0.01) and actual < 1e-80
    assert len(table.splitlines()) == 7 and max(map(len, table.splitlines())) <= 80


def test_exports(run, tmp_path):
    assert run.to_numpy().shape == (run.steps + 1, 2)
    assert run.to_numpy()[1].tolist() == [0.25, 0.5]
    run.to_csv(tmp_path / "run.csv")
    assert (tmp_path / "run.csv").read_text() == run.to_csv()
    assert run.to_csv().splitlines()[:3:2] == ["step,x,y,value", "1,0.25,0.5,1.5625"]


def test_a_name_stays_text_in_generated_code_and_in_a_spreadsheet():
    run = sg.gradient_descent(sympy.Symbol("=1+1") ** 2, 1, "1/2")
    assert run.to_csv().splitlines()[::2] == ["step,'=1+1,value", "1,0.0,0.0"]


def test_the_repr_is_one_short_line(run):
    assert repr(run).startswith(f"<run of {run.steps} steps to (") and len(repr(run)) < 100
