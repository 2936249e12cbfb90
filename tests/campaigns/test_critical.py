"""A short run of the campaign on critical points, and evidence that it can fail."""

from dataclasses import replace
from types import SimpleNamespace

import pytest

import symgd as sg
from campaigns import critical


@pytest.mark.long
def test_nothing_is_wrong():
    counts, faults = critical.run(4, seed=0)
    assert faults == [] and sum(found["complete"] for found in counts.values()) >= 24


def shifted(found):
    points = (replace(p, point={name: value + 1 for name, value in p.point.items()}) for p in found)
    return replace(found, points=tuple(points))


@pytest.mark.parametrize(
    ("spoil", "complaint"),
    [
        (shifted, "is not a critical point"),
        (lambda found: replace(found, points=()), "not complete"),
        (
            lambda found: replace(found, points=tuple(SimpleNamespace(**vars(p), kind="maximum") for p in found)),
            "is a minimum",
        ),
    ],
)
def test_a_spoiled_list_is_caught(monkeypatch, spoil, complaint):
    honest = sg.critical_points
    monkeypatch.setattr(sg, "critical_points", lambda *args, **options: spoil(honest(*args, **options)))
    assert any(complaint in fault for fault in critical.run(1, seed=0)[1])
