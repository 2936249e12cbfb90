import json

import pytest

from symgd.cli.main import main


@pytest.fixture
def command(capsys, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def run(*arguments):
        with pytest.raises(SystemExit) as stopped:
            main(arguments)
        return stopped.value.code, *capsys.readouterr()

    return run


@pytest.mark.parametrize(("statement", "status"), [("exp(x) >= 1 + x", 0), ("exp(x) > 1 + x", 1)])
def test_recheck_prints_what_check_did(command, statement, status):
    checked = command("check", statement, "--certificate", "c.json")
    assert checked[0] == status and command("recheck", "c.json")[:2] == checked[:2]


def test_a_file_that_does_not_check_exits_with_2(command, tmp_path):
    command("check", "x^2 + 1 > 0", "--certificate", "c.json")
    file = tmp_path / "c.json"
    for text in (file.read_text("utf-8").replace('"num", "1"', '"num", "-1"'), "{", ""):
        file.write_text(text, "utf-8")
        status, out, error = command("recheck", "c.json")
        assert (status, out) == (2, "") and error.startswith("Error: the certificate")
    assert command("recheck", "missing.json")[0] == 2


def test_only_an_untouched_certificate_is_replaced(command, tmp_path):
    file = tmp_path / "c.json"
    for statement in ("x^2 >= 0", "x^4 >= 0"):
        assert command("check", statement, "--certificate", "c.json")[0] == 0 and statement in file.read_text("utf-8")
    whole = file.read_text("utf-8")
    for text in ("my notes", whole.replace("Proved", "Seen"), json.dumps(json.loads(whole))):
        file.write_text(text, "utf-8")
        status, _, error = command("check", "x^6 >= 0", "--certificate", "c.json")
        assert status == 2 and "would replace" in error and file.read_text("utf-8") == text


def test_an_unknown_answer_writes_nothing(command, tmp_path):
    status, _, error = command("check", "sin(x^2) + sin(exp(x)) < 2", "--certificate", "c.json", "--timeout", "0.2")
    assert status == 3 and "no certificate" in error and not list(tmp_path.iterdir())
