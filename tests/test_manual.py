"""The manual's terminal sessions print what they show, and its links lead somewhere."""

import doctest
import re
import shlex
import shutil
from pathlib import Path

import pytest

from symgd.cli.main import main

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
SESSIONS = [
    pytest.param(command, shown, id=f"{page.name}: {command}")
    for page in PAGES
    for block in re.findall(r"(?s)```console\n(.*?)```", page.read_text("utf-8"))
    for command, _, shown in (part.partition("\n") for part in re.split(r"(?m)^\$ ", block)[1:])
]


@pytest.fixture
def run(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("COLUMNS", "100")

    def printed_by(command):
        program, *arguments = shlex.split(command)
        with pytest.raises(SystemExit) as ending:
            main(arguments)
        printed = capsys.readouterr()
        assert (program, ending.value.code) == ("symgd", 0), printed.out + printed.err
        return printed.out

    return printed_by


@pytest.mark.parametrize(("command", "shown"), SESSIONS)
def test_a_terminal_session(command, shown, tmp_path, run):
    shutil.copytree(ROOT / "tests/data", tmp_path / "tests/data")
    printed = run(command)
    flags = doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE
    assert doctest.OutputChecker().check_output(shown or "...", printed, flags), printed


def test_the_instructor_s_guide(tmp_path, run):
    guide = (ROOT / "docs/grading.md").read_text("utf-8").split("\n## ")[1]
    blocks = re.findall(r"(?s)```(\w+)\n(.*?)```", guide)
    (tmp_path / "week1.py").write_text(blocks[0][1], "utf-8")
    (tmp_path / "roster.csv").write_text(blocks[1][1], "utf-8")
    for command in (line for kind, block in blocks if kind == "sh" for line in block.splitlines()):
        run(command)
    assert "ada@example.edu" in (tmp_path / "marks.csv").read_text("utf-8")


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links(page):
    prose = re.sub(r"(?s)```.*?```|`[^`]*`", "", page.read_text("utf-8"))
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose):
        target = page.parent / path if path else page
        assert target.exists()
        if anchor:
            headings = re.findall(r"(?m)^#+ (.*)", target.read_text("utf-8"))
            assert anchor in [re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings]
