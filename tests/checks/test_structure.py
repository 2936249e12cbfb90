"""Convexity from the form of a formula, in more variables than a Hessian in symbols allows."""

import random

import pytest

import symgd as sg
from campaigns.losses import LOSSES
from symgd.core.workers import inline

NAMES = [f"x{k}" for k in range(1, 10)]
FORMS = [f"({a} - 2*{b} + {k})" for k, (a, b) in enumerate(zip(NAMES, [*NAMES[1:], NAMES[0]], strict=True))]
POSITIVE = ", ".join(f"{name} > 0" for name in NAMES)


def total(term, parts=FORMS):
    return " + ".join(term.format(u=u) for u in parts)


def verdict(f, **options):
    with inline():
        return sg.check_convex(f, timeout=120, **options)


@pytest.mark.parametrize("name", LOSSES)
def test_losses(name):
    found = verdict(LOSSES[name].text(LOSSES[name].rows(random.Random(name), 10)))
    assert found
    assert len(found.explain()) < 600


@pytest.mark.parametrize(
    ("convex", "near", "on"),
    [
        (total("-log(sigmoid{u})"), total("-log(sigmoid{u})") + " - x1^2/100", None),
        (total("{u}^2/2 - max(abs{u} - 1, 0)^2/2"), total("{u}^2") + " - abs(x1 + x2)/100", None),
        (f"sqrt({total('max(0, {u})^2')})", f"log(1 + {total('{u}^2')})", None),
        (f"-({'*'.join(NAMES)})^(1/9)", f"-({'*'.join(NAMES)})^(1/8)", POSITIVE),
        (f"x1*log({total('exp({u}/x1)', NAMES[1:])})", f"-log({total('exp{u}')})", "x1 > 0"),
        (f"max({', '.join(FORMS)})", f"min({', '.join(FORMS)})", None),
        (total("{u}*log({u})", NAMES), total("sqrt({u})", NAMES), f"{POSITIVE}, {' + '.join(NAMES)} = 1"),
    ],
    ids=["logistic", "Huber", "norm", "geometric mean", "perspective", "maximum", "simplex"],
)
def test_a_form_and_its_false_neighbour(convex, near, on):
    assert verdict(convex, on=on)
    assert not verdict(near, on=on)


def test_like_terms_are_one_sentence():
    found = verdict(total("log(1 + exp{u})"))
    assert found.reasons[0] == "It is a sum of 9 convex terms, each log(1 + exp(u)) for an affine u."
    with inline():
        assert sg.recheck(found.certificate())


def test_a_witness_names_few_coordinates():
    assert "with every other coordinate 0, the second derivative in x" in verdict(total("log(1 + {u}^2)")).explain()
