"""Answers with labels, left sides, reasons and conventions: `python -m campaigns.answers [--rounds N] [--seed S]`.

Each round draws questions, works out their answers with SymPy, and dresses those in ways whose worth is known by
construction. A mark is wrong if it is certain and should not be, and needless if a plain right answer goes to review.
"""

import argparse
import random
import sys
from collections import Counter
from collections.abc import Iterator

import sympy

from symgd import grading as g
from symgd.core.workers import inline

RIGHT, FLAWED, OTHER_CONVENTION = "right", "flawed", "other convention"
"""A right answer earns the points, a flawed one must not, and one in another convention is never a certain zero."""
FORBIDDEN = {RIGHT: "incorrect", FLAWED: "correct", OTHER_CONVENTION: "incorrect"}
Case = tuple[g.Question, str, str]
x, y = sympy.symbols("x y")


def function(rng: random.Random) -> sympy.Expr:
    """None of these equals its own derivative, nor does its derivative."""
    a, b = rng.sample(range(2, 9), 2)
    return rng.choice([sympy.sin(a * x) + b * x**2, x * sympy.exp(a * x), a * x**3 + b * x, sympy.log(a + x**2)])


def labels(rng: random.Random) -> Iterator[Case]:
    f, a, k = function(rng), rng.randint(2, 9), rng.randint(1, 5)
    first = ["f'(x)", "df/dx", r"\frac{df}{dx}", "∇f", "y'", f"d/dx({f})"]
    second = ["f''(x)", "d^2f/dx^2", "∇²f", "H"]
    for question, value, own, others in (
        (g.Gradient(f), f.diff(x), first, [*second, "f(x)", f"f'({k})"]),
        (g.Hessian(f), f.diff(x, 2), second, first),
        (g.Gradient(f, at=k), f.diff(x).subs(x, k), [f"f'({k})"], [f"f'({k + 1})", f"f({k})", f"f''({k})"]),
        (g.SmallestBeta(a * x**2), 2 * a, ["β", "L", r"\beta^*"], ["1/β", "η", "2β", "μ"]),
        (g.StepSize(a * x**2), f"1/{2 * a}", ["η", "alpha", "1/β"], ["β", "1/η", "L"]),
        (g.Schedule(), f"{a}/t", ["η(t)", "eta_t"], ["1/η(t)", "eta(t)^2", "t"]),
        (g.TaylorPolynomial(f"exp({a}*x)", 0, 1), 1 + a * x, ["T_1(x)", "L(x)"], ["T_2(x)", "R(x)", "f'(x)"]),
        (g.Number(f"Let `s = {a}`. Find the loss `s^2`.", a * a), a * a, ["loss", "L"], ["s", "1/L", "gradient"]),
        (g.Number(f"Find the minimiser of `f(x) = (x - {a})^2`.", a), a, ["x", "x*"], ["f*", "f(x)", "x_max"]),
        (g.MatrixGradient(f"{a}*||w||^2", "w", shapes={"w": "d"}), f"{2 * a} w", ["∇f", "∇_w f"], ["f", "∇²f", "w"]),
    ):
        yield question, f"{rng.choice(own)} = {value}", RIGHT
        yield question, f"{rng.choice(others)} = {value}", FLAWED
    yield g.SmallestBeta(a * x**2), f"1/β = 1/{2 * a}", OTHER_CONVENTION
    spectrum = g.Eigenvalues(a * x**2 + (a + k) * y**2)
    yield spectrum, f"λ_min = {2 * a}, λ_max = {2 * (a + k)}", RIGHT
    yield spectrum, f"λ_max = {2 * a}, λ_min = {2 * (a + k)}", FLAWED
    run = g.Iterates("x^2", 4 * a, "1/4")
    yield run, f"x1 = {2 * a}, x2 = {a}", RIGHT
    yield run, f"x{k + 2} = {2 * a}, x{k + 3} = {a}", FLAWED


def left_sides(rng: random.Random) -> Iterator[Case]:
    f, a = function(rng), rng.randint(2, 9)
    question, slope = g.Gradient(f), f.diff(x)
    yield question, f"{sympy.factor(slope)} = {slope}", RIGHT
    yield question, f"{rng.choice([f, f.diff(x, 2), sympy.cos(a * x) ** 2])} = {slope}", FLAWED
    yield question, f"{slope} = 0", OTHER_CONVENTION
    loss = f"log(1 + exp(-{a}/10))"
    number = g.Number(f"Find `{loss}`.", loss, digits=3)
    yield number, f"{loss} ≈ {sympy.N(sympy.sympify(loss), 5)}", RIGHT
    yield number, rng.choice([loss, f"ln(1 + e^(-0.{a}))"]), FLAWED
    yield g.Number(f"Work out `{a}^5`.", a**5), f"{a}^5", FLAWED


def reasons(rng: random.Random) -> Iterator[Case]:
    a = rng.randint(2, 9)
    well, bowl, since = g.Convex(x**4 - a * x**2), g.Convex(a * x**2), rng.choice(["because", "since"])
    for question, answer, true, false in (
        (well, "no, x = 0", ["f''(0) < 0", f"f''(0) = {-2 * a}"], ["f''(0) > 0", f"f''(0) = {-a}", "it is concave"]),
        (bowl, "yes", [f"f'' = {2 * a} > 0", "the Hessian is positive definite"], ["it is concave", f"f'' = {a}"]),
        (g.SmallestBeta(a * x**2), 2 * a, [f"f''(x) = {2 * a}"], [f"f''(x) = {a}", f"f'(x) = {2 * a}"]),
        (g.StepSize(a * x**2), f"1/{2 * a}", [f"β = {2 * a}", "η <= 1/β"], [f"β = {a}", "η > 1/β"]),
        (g.ScheduleConverges(f"1/t^{a}"), "no", ["the sum converges"], ["the squares diverge", "the sum diverges"]),
        (g.Holds(f"x^2 > {a}*x"), "no, x = 1", [f"1 <= {a}"], [f"1 > {a}"]),
    ):
        yield question, f"{answer} {since} {rng.choice(true)}", RIGHT
        yield question, f"{answer} {since} {rng.choice(false)}", FLAWED


def conventions(rng: random.Random) -> Iterator[Case]:
    a, b = rng.sample(range(2, 9), 2)
    pair, fit = {"x": "d", "c": "d"}, {"X": "n x d", "y": "n"}
    zero = rng.choice(["0", r"\mathbf{0}", r"\vec{0}"])
    yield g.Gradient((x - a) ** 2 + (y - b) ** 2, at=(a, b)), zero, RIGHT
    yield g.Hessian(a * x + b * y), zero, RIGHT
    yield g.MatrixGradient(f"{a}*||c||^2", "x", shapes=pair), zero, RIGHT
    yield g.Gradient(a * x + b * y), zero, FLAWED
    linear = g.MatrixGradient(f"{a}*c^T x", "x", shapes=pair)
    yield linear, rng.choice([f"{a} c^T", f"{a} sum_i c_i e_i"]), OTHER_CONVENTION
    yield g.MatrixAnswer("Find the minimiser.", f"{a}*(X^T X)^-1 X^T y", shapes=fit), f"{a} X^+ y", OTHER_CONVENTION
    yield g.Eigenvalues(a * (x**2 + y**2)), f"λ = {2 * a}", OTHER_CONVENTION
    yield g.Gradient(f"{a}*x*log(x^2)"), f"{2 * a}*log(x) + {2 * a}", OTHER_CONVENTION
    yield g.Gradient(f"{3 * a}*cbrt(x)"), f"{a}*x^(-2/3)", OTHER_CONVENTION


def kinks(rng: random.Random) -> Iterator[Case]:
    a, step = rng.randint(1, 9), rng.choice([">", ">="])
    root = g.Gradient(f"2*relu(x - {a})^(3/2)")
    yield root, f"3 sqrt(relu(x - {a}))", RIGHT
    yield root, f"3 sqrt(abs(x - {a}))", FLAWED
    yield g.Gradient(f"relu(x - {a})"), f"1[x {step} {a}]", RIGHT
    yield g.MatrixGradient(f"{a}*sum(relu(w))", "w", shapes={"w": "d"}), f"{a}*1[w {step} 0]", RIGHT
    line = g.Gradient(f"relu(x - {a}) - relu({a} - x)")
    yield line, "1", RIGHT
    yield line, f"1[x > {a}] + 1[x < {a}]", FLAWED


FAMILIES = (labels, left_sides, reasons, conventions, kinks)


def run(rounds: int, seed: int) -> tuple[Counter[tuple[str, str]], list[str]]:
    """The counts by family of answers, wrong marks and needless reviews; and a line for each of the last two."""
    counts: Counter[tuple[str, str]] = Counter()
    found = []
    for number in range(rounds):
        for family in FAMILIES:
            for question, answer, worth in family(random.Random(f"{seed} {number} {family.__name__}")):
                with inline():
                    mark = g.exercise("Campaign")(lambda draw, q=question: [q]).mark("ada", [answer]).marks[0]
                counts[family.__name__, "answers"] += 1
                is_needless = worth == RIGHT and mark.outcome == "needs review"
                if fault := "wrong" if mark.outcome == FORBIDDEN[worth] else "needless" * is_needless:
                    counts[family.__name__, fault] += 1
                    asked = f"{type(question).__name__}({getattr(question, 'f', question.text)})"
                    found.append(f"{fault}: {asked}: {answer!r} is {worth}, and was marked {mark.outcome}")
    return counts, found


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=50)
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    counts, found = run(options.rounds, options.seed)
    print(*(f"{line}\n" for line in found[:40]), sep="", end="")
    for name in (family.__name__ for family in FAMILIES):
        answers, wrong, needless = (counts[name, key] for key in ("answers", "wrong", "needless"))
        print(f"{name}: {answers} answers, {wrong} wrong marks, {needless} needless reviews")
    sys.exit(bool(found))


if __name__ == "__main__":
    main()
