"""The descent lemma: its proof, and two places where it is easy to claim too much."""

from symgd.grading import DescentLemma, Holds, Proof, SmallestBeta, exercise


@exercise("The descent lemma")
def descent_lemma(draw):
    k = draw.integer(2, 9)
    statement = f"""
        points w0
        assume f is beta-smooth
        assume beta > 0
        let w1 = w0 - 1/({k}*beta)*grad f(w0)
        show f(w1) <= f(w0) - 1/({2 * k}*beta)*||grad f(w0)||^2"""
    model = f"""
        f(w1) <= f(w0) + <grad f(w0), w1 - w0> + beta/2*||w1 - w0||^2    by smoothness
               = f(w0) - {2 * k - 1}/({2 * k * k}*beta)*||grad f(w0)||^2
              <= f(w0) - 1/({2 * k}*beta)*||grad f(w0)||^2"""
    yield Proof(statement, model, points=4)

    # The drop of ||grad f||^2/(2 beta) is reached only at eta = 1/beta.
    beta = draw.integer(2, 9)
    yield Holds(f"-eta + eta^2*{beta}/2 <= -1/{2 * beta}", on=f"0 < eta <= 1/{beta}", points=2)
    yield DescentLemma(f"{beta}*x^2/2 + y^2/2", step=f"1/{beta + draw.integer(-1, 1)}", points=2)

    # A beta that holds on a box covers only the steps that stay in the box.
    low = draw.integer(2, 5)
    box = {"x": (low, low + 1)}
    yield SmallestBeta("x - log(x)", on=box)
    yield DescentLemma("x - log(x)", step=low**2, on=box, text="This step size is 1/beta for that beta.", points=2)
