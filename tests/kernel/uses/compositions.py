"""The rules for extremes, means, perspectives and matrix fractions."""

import math
from dataclasses import replace

from symgd.core.domain import Condition
from symgd.core.matrices.indexed import entry, index
from symgd.core.matrices.shapes import Shape
from symgd.core.terms import HALF, ONE, ZERO, num, var
from symgd.kernel.formulas.bends import Corner
from symgd.kernel.formulas.curvature import Beta, IsConvex, Reached
from symgd.kernel.matrices.compositions import (
    ArrayPerspective,
    MatrixFraction,
    PointwiseSupremum,
    PowerMean,
    ProductOfPowers,
)
from symgd.kernel.matrices.conditions import AtEveryIndex, EachEntry, widened
from symgd.kernel.matrices.convexity import ConvexPiece, OuterOnDomain
from symgd.kernel.matrices.questions import AtSizes, OnConvexSet
from symgd.kernel.theorems import AtLeast
from tests.kernel.uses import Use
from tests.kernel.uses.matrices import IDENTITY, function, m, of_vector, setting, values


def where(*positive, on=None):
    return setting(on=on).where(*(Condition(m(text), ">") for text in positive))


def piece(text, *positive, variables="w", on=None):
    return ConvexPiece(m(text), tuple(variables), where(*positive, on=on))


def edge(text, concave=None):
    return OnConvexSet(((Condition(m(text), ">"), m(concave or text)),))


def unbounded(text, uniform=True):
    return AtLeast(Beta(of_vector(text), uniform), math.inf)


W, T, S = entry("w", index("d", 0)), var("t"), var(widened(setting(), Shape())[0])
ROOM = (Condition(m("1 - w^T w"), ">"),)
TIE = (Reached(Corner({"w[1]": ZERO, "w[2]": ZERO}, {"w[1]": ONE, "w[2]": ZERO}, 0)),)
OVER_T = {"variables": "wt", "on": "t > 0"}

USES = [
    Use(
        EachEntry(),
        AtEveryIndex(Condition(m("prod(w)"), ">"), where("w")),
        AtEveryIndex(Condition(m("prod(w)"), ">"), where("w + 1")),
    ),
    Use(EachEntry(), None, AtEveryIndex(Condition(m("sum(w)"), "!="), setting("w"))),
    Use(PointwiseSupremum(), piece("max(A w)"), piece("min(A w)")),
    Use(PointwiseSupremum(), piece("-min(w - w^2)"), piece("-max(w)")),
    Use(PointwiseSupremum(), piece("λmax(S)", variables="S"), piece("λmin(S)", variables="S")),
    Use(PointwiseSupremum(), piece("||A||_2", variables="A"), piece("λmax(S)^2", variables="S")),
    Use(PointwiseSupremum(), None, piece("max(w)^2")),
    Use(PowerMean(num(3)), piece("||w||_3"), piece("sum(abs(w)^3)^(1/4)")),
    Use(PowerMean(num(3)), None, piece("sum(w^3)^(1/3)")),
    Use(PowerMean(HALF), piece("-sum(sqrt(w))^2", "w"), piece("sum(sqrt(w))^2", "w")),
    Use(PowerMean(HALF), None, piece("-||w||_{1/2}")),
    Use(PowerMean(-ONE), piece("-1/sum(1/w)", "w"), piece("-1/sum(1/w)^2", "w")),
    Use(PowerMean(num(2)), piece("sqrt(sum(v .* w^2))", "v"), piece("sqrt(sum(v .* w^2))")),
    Use(ProductOfPowers(), piece("-prod(w)^(1/d)", "w"), piece("-prod(w)^(2/d)", "w")),
    Use(ProductOfPowers(), piece("1/prod(w)", "w"), piece("1/prod(w)")),
    Use(ProductOfPowers(), piece("-log(prod(1 - w^2))", "1 - w^2"), piece("-log(prod(1 + w^2))")),
    Use(ProductOfPowers(), piece("-det(P)^(1/d)", variables="P"), piece("-det(S)^(1/d)", variables="S")),
    Use(ProductOfPowers(), None, piece("-det(Q)", variables="Q")),
    Use(ProductOfPowers(), None, piece("-t exp(mean(log(w)))", "w")),
    Use(
        MatrixFraction(m("det(Q)"), IDENTITY, ONE), piece("tr(Q^-1)", variables="Q"), piece("-tr(Q^-1)", variables="Q")
    ),
    Use(
        MatrixFraction(m("det(Q)"), m("det(1_d 1_d^T)"), W),
        piece("w^T Q^-1 w", variables="wQ"),
        piece("w^T Q^-1 v", variables="wQ"),
    ),
    Use(MatrixFraction(m("det(Q)"), m("det(S)"), ONE), None, piece("tr(S Q^-1)", variables="Q")),
    Use(
        MatrixFraction(m("det(S)"), IDENTITY, ONE),
        None,
        replace(piece("tr(S^-1)", variables="S"), setting=setting("det(S)")),
    ),
    Use(ArrayPerspective(T, m("w^T w")), piece("w^T w/t", **OVER_T), piece("w^T w/t", variables="wt", on="t != 0")),
    Use(ArrayPerspective(T, m("w^T w") + S**2), piece("(w^T w + 1)/t", **OVER_T), piece("w^T w/t^2", **OVER_T)),
    Use(
        ArrayPerspective(T, m("sum(w^3)"), (Condition(W, ">"),)),
        piece("sum(w^3)/t^2", "w", **OVER_T),
        piece("sum(w^3)/t^2", **OVER_T),
    ),
    Use(OuterOnDomain((), (Condition(m("sum(w)"), ">"),)), piece("sum(w)^3", "w"), piece("sum(w)^3")),
    Use(
        OuterOnDomain(((m("w^T w"), "square"),), ROOM),
        piece("-log(1 - w^T w)", "1 - w^T w"),
        piece("log(1 - w^T w)", "1 - w^T w"),
    ),
    # The function is convex in the size where that is above 1, but falls there.
    Use(
        OuterOnDomain(((m("w^T w"), "square"),), (Condition(m("w^T w - 1"), ">"),)),
        None,
        piece("1/(w^T w)", "w^T w - 1"),
    ),
    Use(edge("1 - w^T w"), IsConvex(function("-log(1 - w^T w)")), IsConvex(function("log(1 - w^T w)"))),
    Use(edge("w^T w - 1"), None, IsConvex(function("0 log(w^T w - 1)"))),
    Use(edge("w^T w - 1", "1 - w^T w"), None, IsConvex(function("0 log(w^T w - 1)"))),
    Use(AtSizes(values(d=2)), unbounded("max(w)"), unbounded("max(w)", uniform=False), TIE),
]
