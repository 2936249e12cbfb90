"""A short campaign on runs, and evidence that its oracle can fail."""

import pytest

import symgd as sg
from campaigns import runs


@pytest.mark.parametrize("family", runs.FAMILIES, ids=lambda family: family.__name__)
def test_nothing_is_wrong(family):
    tallies, found = runs.run(2, families=[family])
    assert found == [] and tallies[family.__name__]["right"] == 2


@pytest.mark.parametrize("family", [runs.cancelled_kinks, runs.exact_landings, runs.cancellation])
def test_the_oracle_catches_a_start_that_is_off_by_a_hair(monkeypatch, family):
    def nudged(f, start, *args, honest=sg.gradient_descent, **options):
        start = {x: f"{a} + 10^-30" for x, a in start.items()} if isinstance(start, dict) else f"{start} + 10^-30"
        return honest(f, start, *args, **options)

    monkeypatch.setattr(sg, "gradient_descent", nudged)
    assert runs.run(3, families=[family])[0][family.__name__]["wrong"]
