from pathlib import Path

import pytest

from symgd.grading import load

DATA = Path(__file__).parents[1] / "data" / "grading"


@pytest.fixture
def script():
    return DATA / "quiz.py"


@pytest.fixture
def quiz(script):
    return load(script)


@pytest.fixture
def stored():
    """Ada's sheet in format 1, with every answer right. It must stay markable, so it is never made afresh."""
    return (DATA / "ada-format-1.md").read_text(encoding="utf-8")
