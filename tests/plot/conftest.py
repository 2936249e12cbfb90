import matplotlib
import pytest
from matplotlib import pyplot

matplotlib.use("agg")


@pytest.fixture(autouse=True)
def never_shown(monkeypatch):
    monkeypatch.setattr(pyplot, "show", lambda: pytest.fail("a plot called show"))
    yield
    pyplot.close("all")
