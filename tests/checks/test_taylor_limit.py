import importlib

import symgd as sg


def test_the_expansion_is_made_within_the_time_limit(monkeypatch):
    """The worker has its own copy of the module, so only work that is done outside the limit meets the patch."""
    monkeypatch.delattr(importlib.import_module("symgd.checks.taylor"), "jet_at")
    assert sg.check_taylor_bound("sin(x)", 0, 1, "x^2/2").status == "proved"
