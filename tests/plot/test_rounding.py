"""Rounding and ties put nothing false in a picture."""

import pytest
from matplotlib.figure import Figure

from symgd import plot


@pytest.mark.parametrize(
    ("f", "middle"),
    [("log(1+exp(x))", 40), ("-log(1-sigmoid(x))", 40), ("log(exp(x)+exp(-x))", 30), ("sqrt(1+x^2)", 1e9)],
)
def test_a_convex_function_is_not_painted_red(f, middle):
    for side, labels in (("", []), ("-", ["negative: not convex"])):
        ax = plot.eigenvalues(f"{side}({f})", at={"x": middle}, ax=Figure().subplots())
        assert ax.get_legend_handles_labels()[1] == labels


@pytest.mark.parametrize(
    ("f", "at", "step", "numbers"),
    [("max(x,0) + log(1+exp(-abs(x)))", 0, 4, ("0.1931", "0.1269")), ("-log(1-sigmoid(x))", 100, 1, ("99.5", "99"))],
)
def test_the_lemma_is_drawn_with_the_true_slope(f, at, step, numbers):
    (note,) = plot.descent_lemma(f, at, step, ax=Figure().subplots()).texts
    assert note.get_text().endswith("at most ${}$, and the step reaches ${}$".format(*numbers))
