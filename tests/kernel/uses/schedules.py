"""The Robbins–Monro conditions."""

from symgd.core.domain import Condition
from symgd.kernel.descent.convergence import BadStep, BothSums, EveryStep, OddAndEven, RobbinsMonro, Stretches, SumFails
from symgd.kernel.theorems import Not
from tests.kernel.uses import Use, t


def schedule(text):
    return RobbinsMonro(t(text), "x")


def positive(text):
    return EveryStep(Condition(t(text), ">"), "x")


WHOLE = Stretches()
USES = [
    Use(BothSums(), schedule("1/x"), schedule("x^(-1 - 10^-30)"), (WHOLE,)),
    Use(BothSums(), schedule("x^(-1/2 - 10^-30)"), schedule("x^(-1/2)"), (WHOLE,)),
    Use(BothSums(), schedule("1/(x - 1/2)"), schedule("1/(x - 3/2)"), (WHOLE,)),
    Use(BothSums(), schedule("(2 + sin(x))/x"), schedule("(1 + sin(2*pi*x + 3*pi/2 + 1/x))/x + 1/x^2"), (WHOLE,)),
    Use(BothSums(), schedule("x^(-1 + cos(pi*x)/4)"), schedule("x^(-1 + cos(pi*x)/2)"), (WHOLE,)),
    Use(SumFails(True), Not(schedule("1/(x*log(x + 1)^1.001)")), Not(schedule("1/(x*log(x + 1))"))),
    Use(SumFails(True), Not(schedule("x^(-2 + cos(pi*x)/2)")), Not(schedule("x^(-2 + cos(pi*x))"))),
    Use(SumFails(False), Not(schedule("1/sqrt(x*log(x + 1))")), Not(schedule("1/(sqrt(x)*log(x + 1))"))),
    Use(SumFails(False), None, Not(schedule("sin(pi*x*(x + 1)/2)^2 + 1/x"))),
    Use(BadStep(2), Not(schedule("(x - 2)^2/x^3")), Not(schedule("(x - 5/2)^2/x^3"))),
    Use(BadStep(0), None, Not(schedule("1/x"))),
    Use(OddAndEven(), positive("x + cos(pi*x) + 1/2"), positive("x + cos(pi*x)"), (WHOLE,)),
    Use(OddAndEven(), positive("x - 2*cos(pi*x) + 1/2"), positive("x - 2*cos(pi*x)"), (WHOLE,)),
    Use(WHOLE, positive("x - 1/2"), positive("x - 1")),
    Use(Stretches((3, 4)), positive("(x - 5/2)^2"), positive("(x - 3)^2")),
    Use(Stretches((3, 4)), positive("(x - 7/2)^2"), positive("(x - 2)^2")),
    Use(Stretches((5, 3, 4)), None, positive("(x - 4)^2")),
    Use(WHOLE, positive("x^2 - 3x + 3"), positive("x^2 - 3x + 2")),
]
