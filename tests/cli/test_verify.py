from dataclasses import replace

import pytest

from symgd import verification
from symgd.cli.main import main


def run(capsys, *arguments):
    with pytest.raises(SystemExit) as stop:
        main(["verify", *arguments])
    return stop.value.code, capsys.readouterr().out


@pytest.mark.long
def test_the_theorems_hold_and_each_dropped_hypothesis_has_a_counterexample(capsys):
    status, output = run(capsys, "--cases", "3", "--seed", "1")
    assert status == 0 and "No theorem failed" in output
    for line in output.splitlines()[1:6]:
        held, failed, undecided = map(int, line.split()[-3:])
        assert held >= 1 and failed == 0 and held + undecided == 3
    assert output.count("is false for") == 4


def test_the_printed_command_repeats_the_run(capsys, monkeypatch):
    monkeypatch.setattr(verification, "THEOREMS", [t for t in verification.THEOREMS if "convexity" in t.name])
    _, output = run(capsys, "--cases", "2")
    assert run(capsys, *output.split("symgd verify ")[-1].split()) == (0, output)


def test_a_theorem_that_fails_is_shown_and_sets_the_status(capsys, monkeypatch):
    false = next(t for t in verification.THEOREMS if t.dropped == "f not convex")
    monkeypatch.setattr(verification, "THEOREMS", [replace(false, dropped=None)])
    status, output = run(capsys, "--cases", "4", "--seed", "0")
    assert status == 1 and "FAILED: First-order convexity" in output


@pytest.mark.parametrize("arguments", [("--cases", "0"), ("--seed", "x"), ("--timeout", "0"), ("--cases", "9999999")])
def test_bad_options(capsys, arguments):
    assert run(capsys, *arguments)[0] == 2


def test_an_intermediate_point_may_be_the_root_of_a_polynomial():
    taylor = next(t for t in verification.THEOREMS if t.name == "Taylor's theorem")
    verdict = taylor.attempt("3:17", timeout=30).verdict
    assert verdict.status == "proved" and "root" in verdict.claim
