"""The normal form of a mean, and what may be put under one."""

import pytest

from symgd.kernel.gram import forms
from symgd.kernel.gram.forms import Form, Vector, inner, value
from symgd.kernel.gram.ratios import ZERO, Ratio
from symgd.kernel.gram.statements import Inequality, Surely
from symgd.kernel.gram.substitution import Substitution, bound, draw, is_known, mean, series
from symgd.kernel.theorems import Rejected

t, s, n, k = map(Ratio.symbol, "tsnk")
y = forms.atom("point", "y")


def x(index):
    return forms.element("x", index, "state")


def noise(index):
    return forms.element("g", index, "noise")


def test_noise_is_orthogonal_to_the_past_and_to_nothing_else():
    assert not mean(inner(noise(t), x(t) + noise(t - 1)), ZERO)
    assert all(mean(inner(noise(t), other), ZERO) for other in (x(t + 1), x(s), noise(t)))
    assert mean(noise(t), t + 1) == noise(t)
    assert mean(noise(t), s)


def test_the_tower_rule_needs_the_later_time_inside():
    body = value(x(t + 2))
    assert mean(mean(body, t + 1), t) == mean(body, t) == mean(mean(body, t), t + 1)
    assert mean(mean(body, t), s) != mean(body, s)


def test_a_sum_is_known_when_its_last_term_is():
    total = series(bound(noise(k), "k"), t)
    assert is_known(total, t)
    assert not is_known(total, t - 1)
    assert not is_known(series(bound(noise(t - k), "k"), n), t)


def test_a_draw_is_averaged_only_apart_from_what_may_depend_on_it():
    def row(time, at):
        return value(at, forms.function("f", draw("j", time, ZERO, n).ratio))

    def has_a_draw(form):
        return any(a.kind == "draw" for a in forms.atoms_in(form))

    assert not has_a_draw(mean(row(t, x(t)) * row(t + 1, x(t)), ZERO))
    assert has_a_draw(mean(row(t, x(t + 1)), ZERO))
    assert has_a_draw(mean(row(t, Vector.of(y)) * row(s, Vector.of(y)), ZERO))
    assert mean(row(t, x(t)), t + 1) == row(t, x(t))


def test_only_what_is_known_at_its_time_is_put_under_a_mean():
    average = mean(value(Vector.of(y) + noise(t)), t)
    assert Substitution(atoms={y: x(t)})(average) == mean(value(x(t) + noise(t)), t)
    with pytest.raises(Rejected):
        Substitution(atoms={y: noise(t)})(average)
    with pytest.raises(Rejected):
        Substitution(atoms={y: x(t)})(Surely(Inequality(value(Vector.of(y) - x(t)))))
    size = forms.absolute(value(noise(t)))
    with pytest.raises(Rejected):
        Substitution(atoms={next(size.atoms()): Form()})(mean(size, t))
