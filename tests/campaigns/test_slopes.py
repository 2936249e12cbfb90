import pytest

import symgd as sg
from campaigns import slopes


@pytest.mark.long
def test_nothing_is_wrong():
    counts = slopes.run(6, seed=0)
    assert counts["right"] >= 25 and not counts["WRONG"]


def test_the_oracle_catches_the_slope_of_one_piece(monkeypatch):
    monkeypatch.setattr(sg, "gradient", lambda *args, **options: sg.hessian("x*y").row(0))
    assert "WRONG" in dict(slopes.outcomes("relu(x) - relu(-x) + y", (0, 0))).values()
