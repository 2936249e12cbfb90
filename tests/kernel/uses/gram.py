"""Inequalities in Gram form."""

from dataclasses import replace

from flint import fmpq

from symgd.kernel.gram import forms
from symgd.kernel.gram.certificates import Certificate, Certificates, Fact
from symgd.kernel.gram.evaluation import Interpolant, Separable, Spline
from symgd.kernel.gram.examples import Example
from symgd.kernel.gram.forms import Form, Vector, gradient, square, value
from symgd.kernel.gram.logic import Directions, EitherSign, Induction, Lemma, Lemmas, Squaring, WellDefined
from symgd.kernel.gram.ratios import ONE, Ratio
from symgd.kernel.gram.setting import Entailed, Follows, Setting
from symgd.kernel.gram.statements import Constraint, Curvature, Inequality
from symgd.kernel.theorems import Not
from tests.kernel.uses import Use

beta, eta, n = map(Ratio.symbol, ("beta", "eta", "n"))
start, best = forms.atom("point", "x"), forms.atom("minimizer", "ws")
x, z = Vector.of(start), Vector.of(forms.atom("point", "z"))
y = x - gradient(x).scaled(eta)
smooth = Curvature(1, beta)
SHORT, LONG = (Setting((smooth,), signs=(Constraint(eta, ">"), Constraint(k - eta * beta, ">="))) for k in (1, 2))
DESCENT = Follows(SHORT, value(y), "<=", value(x) - square(gradient(x)).scaled(eta / 2))
PROOF = Certificate(((ONE, Fact("tangent", (smooth, x, y))),), ((eta * (1 - eta * beta) / 2, gradient(x)),))


def goal(*sides, setting=None, strict=False):
    return Entailed(setting or Setting(), tuple(Inequality(side, strict) for side in sides))


def alone(certificate):
    return Certificates((((), certificate),))


def adding(*facts, squares=()):
    return alone(Certificate(tuple((ONE, fact) for fact in facts), tuple((ONE, root) for root in squares)))


def given(form):
    return Fact("given", (Inequality(form),))


def spline(breaks, *pieces):
    return Spline(tuple(map(fmpq, breaks)), tuple(tuple(map(fmpq, piece)) for piece in pieces))


def example(f, step=1, **points):
    places = {{"x": start, "ws": best}[name]: (fmpq(c),) for name, c in points.items()}
    return Example(Separable((f,)) if isinstance(f, Spline) else f, {"beta": fmpq(1), "eta": fmpq(step)}, places)


def table(height):
    zero, one = (fmpq(0),), (fmpq(1),)
    return Interpolant(fmpq(0), fmpq(1), ((zero, fmpq(0), zero), (one, fmpq(height), one)))


ZERO_AT_X = Setting(assumed=(Inequality(value(x)), Inequality(-value(x))))
SIZE, LENGTH = forms.absolute(value(x)), forms.norm(x)
SIGNED = Certificates(tuple(((Constraint(s, ">="),), Certificate()) for s in (beta, -beta)))
ABOVE = Follows(Setting((), (best,)), value(x), ">=", value(Vector.of(best)))
ASSUMED = Setting(assumed=(Inequality(value(x)),))
GROWS = Setting(integers={"n": 1})
EVEN, POWER = Setting(integers={"m": 0, "n": 1}), forms.power(beta**2, Ratio.symbol("m"))
STEEP = Follows(SHORT, square(gradient(x)), "<=", Form())

USES = [
    Use(WellDefined(), DESCENT, replace(DESCENT, needs=(Constraint(beta, "!="),)), (alone(PROOF),)),
    Use(
        WellDefined(),
        *(Follows(Setting(signs=(Constraint(eta, r),)), Form.of(eta**-2), ">=", Form()) for r in (">", ">=")),
        (alone(Certificate()),),
    ),
    Use(alone(PROOF), Entailed(SHORT, DESCENT.parts), Entailed(LONG, DESCENT.parts)),
    Use(SIGNED, *(goal(Form.of(beta**k)) for k in (2, 3))),
    Use(
        Directions(),
        *(goal(value(x), -value(x), setting=setting) for setting in (ZERO_AT_X, ASSUMED)),
        (adding(given(value(x))), adding(given(-value(x)))),
    ),
    Use(
        Squaring(LENGTH),
        *(goal(LENGTH - LENGTH.scaled(k)) for k in (1, 2)),
        (adding(Fact("size", tuple(LENGTH.atoms()))), adding()),
    ),
    Use(Squaring(-LENGTH), None, goal(LENGTH.scaled(-2)), (adding(Fact("size", tuple(LENGTH.atoms()))), adding())),
    Use(
        EitherSign(*SIZE.atoms()),
        goal(SIZE),
        goal(SIZE - value(x).scaled(2)),
        (adding(given(value(x))), adding(given(-value(x))), alone(Certificate(((ONE * 3, given(-value(x))),)))),
    ),
    Use(
        Induction("n"),
        *(goal(Form.of(n - k), setting=GROWS) for k in (1, 2)),
        (adding(), adding(given(Form.of(n - 2)))),
    ),
    Use(
        Lemmas((Lemma(ABOVE, points=((start, z),)),)),
        *(goal(value(z).scaled(k) - value(Vector.of(best)), setting=ABOVE.setting) for k in (1, 2)),
        (adding(given(value(z) - value(Vector.of(best)))),),
    ),
    # What is assumed of x is not so of every point, a lemma must be true, and it may not assume more.
    *(
        Use(Lemmas((lemma,)), None, goal(lemma.parts[0].form, setting=setting), (adding(given(lemma.parts[0].form)),))
        for setting, lemma in (
            (ASSUMED, Lemma(Follows(ASSUMED, value(x), ">=", Form()), points=((start, z),))),
            (Setting(), Lemma(Follows(Setting(), value(x), ">=", Form()))),
            (Setting(), Lemma(Follows(ASSUMED, value(x), ">=", Form()))),
            (GROWS, Lemma(Follows(GROWS, Form.of(n - 1), ">=", Form()), (("n", n - 1),))),
        )
    ),
    # At n - 1 the power has a pole at beta = 0, and to assume it would leave out that value.
    Use(
        Lemmas((Lemma(Follows(EVEN, POWER, ">=", Form()), (("m", n - 1),)),)),
        None,
        goal(Form.of(beta**2), setting=EVEN, strict=True),
        (EitherSign(forms.atom("abs", Form.of(beta**-2))), adding()),
    ),
    Use(example(spline([], [0, 0, "1/2"]), 2, x=1), Not(replace(DESCENT, setting=LONG)), Not(DESCENT)),
    Use(example(table("1/2"), x=1), Not(STEEP), Not(replace(STEEP, relation=">="))),
]
