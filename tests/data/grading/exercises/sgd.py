"""Stochastic gradient descent: one row's gradient, a minibatch, and schedules of step sizes."""

from fractions import Fraction

from symgd.grading import Gradient, Iterates, Number, Schedule, ScheduleConverges, exercise


@exercise("Stochastic gradient descent")
def sgd(draw):
    xs, ys = draw.sample(range(2, 7), 3), draw.sample(range(7, 15), 3)
    rows = f"The loss is the mean of `(w*x_i - y_i)^2` for `x = {xs}` and `y = {ys}`."
    i, j = draw.sample(range(3), 2)
    yield Gradient(f"({xs[i]}*w - {ys[i]})^2", text=f"{rows} SGD draws row {i + 1}.")

    slope = Fraction(sum(2 * xs[k] * (xs[k] - ys[k]) for k in (i, j)), 2)
    yield Number(
        f"From `w = 1`, take one step of size 1/100 with the minibatch of rows {i + 1} and {j + 1}. What is w then?",
        1 - slope / 100,
        mistakes={"ascent": 1 + slope / 100, "mean": 1 - slope / 50},
        points=2,
    )

    delay = draw.integer(2, 9)
    yield Iterates(f"(w - {ys[0]})^2/2", draw.integer(1, 5), step=f"1/({delay} + t)", steps=3, points=2)
    yield ScheduleConverges(f"({delay} + t)^(-{draw.choice(['1/3', '1/2', '2/3', '3/4', '1', '3/2'])})")
    yield Schedule(first=Fraction(1, draw.integer(2, 20)), points=2)
