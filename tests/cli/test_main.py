import json
import subprocess
import sys

import pytest

from symgd.cli.main import main
from symgd.cli.output import console, progress


@pytest.fixture
def command(capsys):
    def run(*arguments):
        with pytest.raises(SystemExit) as stopped:
            main(arguments)
        return stopped.value.code, *capsys.readouterr()

    return run


def test_the_example_as_a_module():
    arguments = [sys.executable, "-m", "symgd", "analyze", "log(1+exp(-x)) + x^2/2", "--start", "3"]
    done = subprocess.run(arguments, capture_output=True, check=True, encoding="utf-8")
    assert "convex: proved" in done.stdout and "β = 5/4" in done.stdout and "descent lemma: proved" in done.stdout
    assert len(done.stdout.splitlines()) <= 24 and not done.stderr


def test_json_holds_numbers_as_strings(command):
    status, out, _ = command("analyze", "x^2/4", "--start", "-3", "--step", "1", "--digits", "30", "--json")
    data = json.loads(out)
    assert status == 0 and data["smoothness"]["exact"] == "1/2" and data["start"] == {"x": "-3"}
    assert data["gradient"] == ["x/2"] and abs(float(data["run"]["point"][0])) < 1e-24


@pytest.mark.parametrize(
    ("arguments", "status", "said"),
    [
        (["check", "exp(x) >= 1 + x"], 0, "Proved"),
        (["check", "-h^2 <= 0"], 0, "Proved"),
        (["analyze", "-h"], 0, "Usage"),
        (["analyze", "--json", "-x^2", "--seed", "1", "--start", "-1"], 0, '"formula": "-x**2"'),
        (["analyze", "x^2 + 1/x^2", "--start", "1"], 0, '--on "x > 0"'),
        (["check", "--on", "-1 <= x <= 1", "-x^2 >= -1"], 0, "Proved"),
        (["check", "exp(x) > 1 + x"], 1, "x = 0"),
        (["analyze", "-log(x) + x", "--start", "2", "--on", "x >= 1/2"], 0, "β = 4"),
    ],
)
def test_exit_status_and_formulas_that_begin_with_a_minus_sign(command, arguments, status, said):
    code, out, _ = command(*arguments)
    assert code == status and said in out


@pytest.mark.parametrize(
    ("arguments", "said"),
    [
        (["analyze", "x^^2"], "^"),
        (["analyze", "[/bold]x"], "[/bold]x"),
        (["analyze", "x^2", "--start", "1, 2"], "2 coordinates"),
        (["analyze", "x^2", "--strat", "1"], "--start"),
        (["analyze", "--strat"], "No such option"),
        (["analyze", "x^2", "+", "y^2"], "quotes"),
        (["analyze", "7"], '--variables "x"'),
        (["analyze", "a*x^2", "--parameters", "a"], '--start "x=1, a=1"'),
        (["check", "x^2"], "Error"),
    ],
)
def test_bad_input_exits_2_without_a_traceback(command, arguments, said):
    status, out, err = command(*arguments)
    assert status == 2 and said in err and "Traceback" not in err and not out


def test_ctrl_c_is_quiet(command, monkeypatch):
    def interrupt(*arguments, **options):
        raise KeyboardInterrupt

    monkeypatch.setattr("symgd.analysis.analyze", interrupt)
    status, _, err = command("analyze", "x^2")
    assert status == 130 and not err.strip()


def test_text_is_not_markup_and_a_pipe_gets_no_progress_bar(capsys):
    with progress("[bold]", total=2) as advance:
        advance()
        console().print("x[i] [/b] :x:")
    assert capsys.readouterr() == ("x[i] [/b] :x:\n", "")
