"""Krawczyk's test for the common zeros of n analytic terms in n names."""

from collections.abc import Mapping, Sequence

from flint import arb, arb_mat

from symgd.algebra.series import Singular, unit
from symgd.algebra.taylor_models import BallSeries
from symgd.core.balls import ball
from symgd.core.terms import Term


def krawczyk(equations: Sequence[Term], box: Mapping[str, arb]) -> dict[str, arb] | None:
    """A box that holds every zero in `box`, if ‖I − C·J‖ < 1 shows that there is at most one.

    If it lies within `box`, there is one.
    """
    names, size = list(box), range(len(box))
    series, centre = BallSeries(box, dict.fromkeys(names, arb(1))), {x: box[x].mid() for x in names}
    try:
        rows = [series.part(equation, 1) for equation in equations]
        jacobian = arb_mat([[row.get(unit(j), 0) for j in size] for row in rows])
        inverse = jacobian.mid().inv().mid()
    except (Singular, ZeroDivisionError):
        return None
    residual = arb_mat([[int(i == j) for j in size] for i in size]) - inverse * jacobian
    if not all(sum(residual[i, j].abs_upper() for j in size) < 1 for i in size):
        return None
    values = arb_mat([[ball(equation, centre)] for equation in equations])
    step = residual * arb_mat([[box[x] - centre[x]] for x in names]) - inverse * values
    return {x: centre[x] + step[i, 0] for i, x in enumerate(names)}
