import json
from pathlib import Path

import pytest

from symgd.cli.main import main

SHIPPED = Path(__file__).parents[2] / "exercises/proofs"


def run(capsys, *arguments):
    with pytest.raises(SystemExit) as stop:
        main(["prove", *map(str, arguments)])
    return stop.value.code, "".join(capsys.readouterr())


def test_exit_status_follows_the_verdict(capsys, tmp_path):
    assert run(capsys, SHIPPED / "descent_lemma.txt")[0] == 0
    status, output = run(capsys, SHIPPED / "lecture_slip.txt")
    assert status == 1 and "Line 10 is false" in output
    (file := tmp_path / "goal.txt").write_bytes("assume η > 0\r\nshow η^2 > 0\r\n".encode("utf-8-sig"))
    assert run(capsys, file)[0] == 0
    assert run(capsys, file, "--no-automatic")[0] == 3


def test_statement_is_not_proved_by_an_empty_file(capsys, tmp_path):
    (statement := tmp_path / "statement.txt").write_text("assume η > 0\nshow η^2 > 0", "utf-16")
    (file := tmp_path / "proof.txt").write_text("# I ran out of time\n")
    for options in ((), ("--automatic",)):
        status, output = run(capsys, file, "--statement", statement, *options)
        assert status == 3 and "No steps are given" in output
    assert run(capsys, statement)[0] == 0


def test_json_and_details(capsys):
    found = json.loads(run(capsys, SHIPPED / "lecture_slip.txt", "--json")[1])
    assert (found["status"], found["line"], found["witness"]["point"]["eta"]) == ("refuted", 10, "1/2")
    assert "[Taylor's theorem]" in run(capsys, SHIPPED / "descent_lemma.txt", "--details")[1]


@pytest.mark.parametrize(
    ("content", "message"),
    [(b"", "nothing to check"), (b"%PDF-1.7", "binary"), (b"show x <", "line 1")],
)
def test_bad_files(capsys, tmp_path, content, message):
    (file := tmp_path / "proof.txt").write_bytes(content)
    status, output = run(capsys, file)
    assert status == 2 and message in output
    assert run(capsys, tmp_path / "missing.txt")[0] == 2
