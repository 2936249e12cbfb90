import io
import sys
from types import SimpleNamespace
from unittest.mock import Mock

import pytest

import symgd as sg
from symgd.descent import loops, progress


class Terminal(io.StringIO):
    def isatty(self):
        return True


def descend(monkeypatch, stream, quiet=0, **options):
    monkeypatch.setattr(progress, "QUIET_SECONDS", quiet)
    monkeypatch.setattr(loops, "_OPERATIONS", 100)
    monkeypatch.setattr(sys, "stderr", stream)
    sg.gradient_descent("x^4", 1, step=0.1, stop=None, max_steps=3000, **options)
    return stream.getvalue()


def test_a_terminal_gets_a_bar_that_is_erased(monkeypatch):
    shown = descend(monkeypatch, Terminal())
    assert "of at most 3,000" in shown
    assert shown.endswith(" \r")


@pytest.mark.parametrize(
    ("stream", "options"), [(io.StringIO, {}), (Terminal, {"progress": False}), (Terminal, {"quiet": 60})]
)
def test_a_pipe_and_a_short_run_get_nothing(monkeypatch, stream, options):
    assert descend(monkeypatch, stream(), **options) == ""


def test_a_notebook_gets_one_display_that_is_emptied(monkeypatch):
    ipython = Mock(get_ipython=lambda: SimpleNamespace(kernel=None))
    monkeypatch.setitem(sys.modules, "IPython", ipython)
    assert descend(monkeypatch, Terminal()) == ""
    handle = ipython.display.DisplayHandle()
    handle.display.assert_called_once()
    handle.update.assert_called_with({"text/plain": ""}, raw=True)
