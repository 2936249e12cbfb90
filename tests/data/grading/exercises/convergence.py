"""Convergence needs convexity, smoothness, a small step and a minimiser. Here each is taken away in turn."""

from symgd.grading import Convex, Example, Holds, Proof, exercise


@exercise("When gradient descent converges")
def convergence(draw):
    a, b = draw.sample(range(2, 8), 2)

    # Convex and smooth is not enough: there must be a minimiser to converge to.
    softplus = f"log(1 + exp({a}*x))"
    yield Convex(softplus)
    yield Holds(f"{a}*sigmoid({a}*x) > 0", prompt="Is its derivative positive everywhere, so that it has no minimiser?")
    yield Example(f"{softplus} < 1/{100 * b}")

    well = f"x^4 - {2 * a * a}*x^2"
    prompt = f"Give a start from which descent on `f(x) = {well}` never reaches a minimiser, whatever the step size."
    yield Example("x = 0", prompt=prompt, example=0)
    prompt = f"Give a start from which one step of size 1/{b * b} on `f(x) = x^4`, which is not smooth, increases f."
    yield Example(f"(x - 4*x^3/{b * b})^4 > x^4", prompt=prompt, points=2)
    prompt = f"Give a step size `eta > 0` for which descent on `f(x) = {b}*x^2` from 1 runs off to infinity."
    yield Example(f"abs(1 - {2 * b}*eta) > 1 and eta > 0", prompt=prompt)

    goal = f"{a}*beta/2*(||w - ws||^2 - ||v - ws||^2)"
    statement = f"""
        points w
        assume f is convex
        assume f is beta-smooth
        assume beta > 0
        assume ws minimizes f
        let v = w - grad f(w)/({a}*beta)
        show f(v) - f(ws) <= {goal}"""
    model = f"""
        f(v) - f(ws) <= f(w) - f(ws) + <grad f(w), v - w> + beta/2*||v - w||^2    by smoothness
                     <= <grad f(w), v - ws> + beta/2*||v - w||^2                  by convexity
                     <= {goal}"""
    yield Proof(statement, model, points=3)
