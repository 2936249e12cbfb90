"""Answers as students write them. The right values and the mistakes here were worked out apart from the library."""

import pytest

from symgd.core.workers import inline
from symgd.grading import (
    AnyBeta,
    Convex,
    DescentLemma,
    DirectionalDerivative,
    Eigenvalues,
    Example,
    Expression,
    Gradient,
    Hessian,
    Holds,
    Iterates,
    MatrixAnswer,
    MatrixGradient,
    Number,
    Proof,
    Schedule,
    ScheduleConverges,
    SmallestBeta,
    Smooth,
    StepSize,
    TaylorBound,
    TaylorPolynomial,
)
from symgd.grading.marking import mark, solution

SHAPES = {"X": "n x d", "y": "n", "w": "d", "lam": "scalar"}
STATEMENT = """
    points w0
    assume f is beta-smooth
    assume 0 < eta <= 1/beta
    let w1 = w0 - eta*grad f(w0)
    show f(w1) <= f(w0) - eta/2*||grad f(w0)||^2"""
SMOOTH = "f(w1) <= f(w0) + <grad f(w0), w1 - w0> + beta/2*||w1 - w0||^2"
GOAL = "f(w0) - eta/2*||grad f(w0)||^2"
MODEL = f"{SMOOTH} by smoothness\n= f(w0) - eta*(1 - beta*eta/2)*||grad f(w0)||^2\n<= {GOAL}"

# For each question: right answers, answers that need review, and wrong answers with their diagnoses.
CASES = {
    "gradient": (
        Gradient("x^2*y + sin(3y)"),
        [
            "[2xy, x^2 + 3cos(3y)]",
            "∇f(x, y) = (2xy, x² + 3 cos 3y)ᵀ",
            "2xy, x^2 + 3cos(3y)",
            "[[2xy, x^2 + 3cos(3y)]]",
            "“[2xy, x^2 + 3cos(3y)]”",
            "[2xy,\nx^2 + 3cos(3y)].",
            "∂f/∂y = x^2 + 3cos(3y), ∂f/∂x = 2xy",
            "f_x = 2xy\nf_y = x^2 + 3cos(3y)",
            r"$\nabla f = \begin{pmatrix} 2xy \\ x^2 + 3\cos(3y) \end{pmatrix}$",
        ],
        [
            "2xy\nx^2 + 3cos(3y)",
            "[2xy, z]",
            "[1/2x, 0]",
            "∇f is [2xy, x^2 + 3cos(3y)]",
            "[2xy x^2]",
            "I do not know",
            "[0,5x, 1]",
            "grad f(x, y) [2xy, x^2 + 3cos(3y)]",
            "gradient (2xy, x^2 + 3cos(3y))",
            "[2xy, x^2 + 3cos(3y)] (the gradient ∇f)",
            "∇f — [2xy, x^2 + 3cos(3y)]",
            "df/dx 2xy, df/dy x^2 + 3cos(3y)",
            "[2x^2y/x, x^2 + 3cos(3y)]",
        ],
        {
            "[2xy, x^2 + cos(3y)]": "chain rule",
            "[-2xy, -x^2 - 3cos(3y)]": "sign",
            "[2xy, x^2 - 3cos(3y)]": "sign",
            "[xy, x^2 + 3cos(3y)]": "factor 2",
            "[2xy, 3cos(3y)]": "missing term",
            "[x^2 + 3cos(3y), 2xy]": "order of entries",
            "2xy + x^2 + 3cos(3y)": "shape",
            "[diff(x^2*y, x), diff(x^2*y + sin(3y), y)]": "unevaluated",
            "Derivative(x^2*y + sin(3y), x)": "unevaluated",
            "[∂f/∂x, ∂f/∂y]": "unevaluated",
            "∇f": "unevaluated",
            "[2xy, x^2 + 3cos(3y) + 10^-30]": "rounding",
        },
    ),
    "entries without commas": (
        Gradient("3x^2 + 5y^2", at=[1, -2]),
        ["6,-20"],
        ["[6 -20]", "6 -20", "(6)(-20)", r"\begin{bmatrix} 6 \ -20 \end{bmatrix}"],
        {"6 - 20": "shape", "-14": "shape"},
    ),
    "working": (
        Gradient("x^2*y"),
        ["∇f = [∂f/∂x, ∂f/∂y] = [2xy, x^2]", "[2xy, x^2] because of the power rule"],
        ["(∂f/∂y, ∂f/∂x) = (2xy, x^2)", "d/dx 2xy, d/dy x^2"],
        {"∇f = [∂f/∂x, ∂f/∂y] = [xy, x^2]": "factor 2", "d/dx x^2*y, d/dy x^2*y": "unevaluated"},
    ),
    "exponent without brackets": (
        Gradient("x^(3/2)"),
        ["1.5x^(1/2)", "f'(x) = d/dx(x^(3/2)) = 1.5 sqrt(x)"],
        ["1.5x^1/2", "- 1.5 sqrt(x)", "f'(x) = d/dx(x^(3/2)) at x = 1"],
        {"3x^1/2": None, "-1.5 sqrt(x)": "sign", "- 3 sqrt(x)": None},
    ),
    "power of ten": (
        Number("?", "exp(-3)/1000", digits=3),
        ["4.98e-5", "4.98*10^-5"],
        ["4.98e^-5", "4.98 e-5", "4.98*10-5", "(2) 4.98e-5"],
        {"4.98e^-4": None},
    ),
    "rounded coarsely": (Number("?", "5/3"), ["5/3 = 1.7"], ["5/3 = 2", "5/3 = 1.6"], {}),
    "two signs": (
        Eigenvalues("x^2 + x*y + 2y^2"),
        ["λ = 3 ± √2", r"(6 \pm \sqrt{8})/2", "λ_max = 3 + √2, λ_min = 3 - √2"],
        ["3 +- sqrt(2)", "λ1 = 3 + √2, λ2 = 3 - √2, trace = 6"],
        {"3 ± √3": None},
    ),
    "twice": (Eigenvalues("x^2 + y^2"), ["λ = 2, 2"], ["λ1 = λ2 = 2", "[[2, 0], [0, 2]]", "λ = 2"], {"3": "shape"}),
    "derivative": (
        Gradient("x*log(x)"),
        ["f’(x) = ln(x) + 1", "log|x| + x/x", "d/dx(x log x) = 1 + log x", "`log(e*x)`", "log(x)\n+ 1"],
        ["log(x) + 1 = 2", "log(x)\n1", "__import__('os').getcwd()"],
        {"1/x": "product rule"}
        | dict.fromkeys(
            [
                "(x log x)'",
                r"\frac{d}{dx} x \log x",
                r"\frac{\partial f}{\partial x}",
                "f'(x)",
                "∂/∂x (x log x)",
                "log(x) + x*diff(log(x), x)",
            ],
            "unevaluated",
        ),
    ),
    "softplus": (
        Gradient("log(1 + exp(3x))"),
        ["3 sigmoid(3x)", "3e^(3x)/(1 + e^(3x))"],
        ["3e^3x/(1 + e^3x)"],
        {"sigmoid(3x)": "chain rule", "1/(1 + e^(3x))": "chain rule"},
    ),
    "kink": (Gradient("abs(x) + x^2"), ["x/|x| + 2x"], [], {"1 + 2x": None}),
    "hessian": (
        Hessian("x^3 + 2x*y", at=[2, 1]),
        ["[[12, 2], [2, 0]]", "[12, 2; 2, 0]", "2*[[6,1],[1,0]]", "H = [12, 2], [2, 0]"],
        ["[12 2; 2 0]", "12, 2,\n2, 0"],
        {"[[12, 0], [0, 0]]": "mixed partials", "[12, 0]": "shape"},
    ),
    "direction": (
        DirectionalDerivative("x^2 + 2y^2", at=[1, 1], direction=[3, 4], normalize=True),
        ["22/5", "4.4", "= 4.4", "22/5 = 4.4"],
        ["4,4", "4 2/5", "22/5 = 4.5", "4.4 (22/5)", "1/0", "D/2 = 2.2"],
        {"22": "direction length"},
    ),
    "eigenvalues": (
        Eigenvalues("3x^2/2 + 2xy + 3y^2/2"),
        ["5, 1", "[1, 5]", "5 and 1", "{1, 5}", "λ₁ = 5, λ₂ = 1"],
        [],
        {"[3, 3]": "diagonal"},
    ),
    "exact": (Number("?", "1/3"), ["2/6", "3^-1", "1/3 ≈ 0.333"], ["0.(3)"], {"0.3333": "rounding", "-1/3": "sign"}),
    "exact, then rounded": (
        Number("?", "sqrt(2)"),
        ["sqrt(2) ≈ 1.414", r"\sqrt{2} \approx 1.41", "E = sqrt(2) = 1.41"],
        ["sqrt(3) = sqrt(2)"],
        {"z ≈ 1.414": "rounding"},
    ),
    "digits": (
        Number("?", "2/3", digits=3),
        ["0.667", ".6667", "2/3", "6.67e-1", "≈ 0.667"],
        ["0,667", "0·667"],
        {"0.666": "rounding", "0.67": "rounding", "1.33": "factor 2", "0.6675": "rounding"},
    ),
    "point": (
        Number("?", [1, 2], coordinates="x y"),
        ["(1, 2)", "y = 2, x = 1"],
        ["a = 1, b = 2", "1"],
        {"y = 1, x = 2": None},
    ),
    "chain": (Gradient("(2x + 1)^2"), ["f'(x) = 2(2x + 1)*2 = 8x + 4"], ["4(2x + 1) = 8x + 1"], {}),
    "tie": (Number("?", "0.125", digits=2), ["0.12", "0.13"], [], {"0.11": None}),
    "formula": (
        Expression("?", "sqrt(x^2)", on="x >= 0", mistakes={"my hint": "x^2"}),
        ["x"],
        [],
        {"x*x": "my hint"},
    ),
    "not convex": (
        Convex("x^4 - 2x^2 + y^2"),
        [
            "no, (0, 0)",
            "No: y = 7, x = 0.5",
            "no, (-1, 0) and (1, 0)",
            "no, (-1, 0), (1, 0), t = 1/2",
            "no (-1, 0), (1.4, 0)",
            "NO. At (x, y) = (0, 3) in the direction (1, 0)",
            "not convex: (0, 0)",
            "Convex: no, (0, 0)",
            "No, it is not convex at (0, 0)",
            "f is not convex, e.g. (0, 0)",
            "no, (0, 0)\nbecause the Hessian there has the eigenvalue -4",
        ],
        [
            "no, since it has two wells",
            "maybe",
            "yes, it is not convex",
            "convex nowhere near (0, 0)",
            "not smooth, (0, 0)",
            "yes or no",
            "no, (0, 0, 0)",
            "no, x = 0,5 y = 1,5",
            "no, (0, 0), (0, 1)",
        ],
        {
            "yes": "wrong verdict",
            "no": "no witness",
            "no, (1, 0)": "bad witness",
            "no, x = 7, y = 0.5": "bad witness",
            "no, (1, 0) and (2, 0)": "bad witness",
            "no, (0, 0) along (0, 1)": "bad witness",
        },
    ),
    "convex": (
        Convex("x^4"),
        [
            "yes",
            "**Yes**, since f'' >= 0",
            "True",
            "convex",
            "Convex: yes",
            "yes, no negative curvature",
            "yes for all x",
        ],
        [
            "yes for all x > 0",
            "Yes, if x > 0",
            "yes except at 0",
            "no, it's fine: convex",
            "no counterexample exists",
            "no idea",
            "No local maxima so yes",
            "no, it is convex",
            "yes\nno, 0",
            "Yes. Actually no, x = 0",
            "convex is false",
            "smooth",
        ],
        {"no, 0": "wrong verdict", "Convex: no, x = 0": "wrong verdict", "convex = false": "wrong verdict"},
    ),
    "a chord that dips off its middle": (
        Convex("x^3"),
        ["no, -1 and 1", "no -0.5", "no, x=-.5", "No - x = -1"],
        ["no - 1", "no, -0,5", "no, f(-1) = 3", "no, H = 6"],
        {},
    ),
    "in a box": (Convex("x^3", on="-1 <= x <= 1"), ["no, -1"], [], {"no, -2": "bad witness", "no, 0": "bad witness"}),
    "concave kink": (Convex("-abs(x)"), ["no, -1, 1"], ["no, 0"], {"no, 1, 2": "bad witness"}),
    "smooth": (
        Smooth("sin(2x)", beta=3),
        ["no, -pi/4", "not smooth: -0.7"],
        ["not convex, -0.7"],
        {"no, pi/4": "bad witness"},
    ),
    "statement": (Holds("exp(x) > 1 + x"), ["no, x = 0"], ["no, 0, 1"], {"no, 10^-30": "bad witness"}),
    "lemma in a box": (
        DescentLemma("x - log(x)", step=4, on={"x": (2, 3)}),
        ["no, w = 3", "no, 2"],
        [],
        {"yes": "wrong verdict", "no, 4": "bad witness"},
    ),
    "example": (Example("x^2 < y"), ["(0, 1)", "y = 5, x = 2"], ["(0, 1), (1, 0)"], {"(1, 1)": None}),
    "any beta": (
        AnyBeta("log(1 + exp(4x))"),
        ["4", "β = 10^6", "2 pi", "4 (since f'' = 16 sigmoid(4x)(1 - sigmoid(4x)) <= 4)"],
        ["4 or 2", "beta <= 4", "4 (since f'' = 16 s(1 - s) <= 4)"],
        {"2": "factor 2", "1/4": "reciprocal", "4 - 10^-20": None},
    ),
    "tight beta": (AnyBeta("x^4", on="0 <= x <= 1", slack=2), ["12", "24"], [], {"25": "not tight", "0": "one point"}),
    "smallest beta": (SmallestBeta("x^2 - 5y^2"), ["2"], [], {"10": "two-sided", "3": "not tight", "1": "factor 2"}),
    "beta to digits": (SmallestBeta("sigmoid(x)", digits=3), ["0.0962", "sqrt(3)/18"], [], {"0.096": "rounding"}),
    "step": (
        StepSize("2x^2 + y^2"),
        ["1/4", "η = 0.001", "η = 1/β = 1/4", "1/4 since beta = 4"],
        ["4 since f'' = 4, so eta = 1/4"],
        {"4": "reciprocal", "1/2": "factor 2", "-1/4": "ascent", "0": None, "1/4 + 10^-30": None},
    ),
    "concave": (SmallestBeta("-x^2"), ["-2"], ["0"], {"1": "not tight"}),
    "every step": (StepSize("-x^2"), ["5"], [], {"-1": "ascent"}),
    "long step": (StepSize("2x^2", slack=2), ["1/8"], [], {"1/9": None}),
    "iterates": (
        Iterates("x^2 + 2y^2", [1, 1], step="0.1"),
        [
            "(0.8, 0.6), (0.64, 0.36)",
            "w1 = [4/5, 3/5]\nw2 = [16/25, 9/25]",
            "w₀ = (1, 1), w₁ = (0.8, 0.6), w₂ = (0.64, 0.36)",
            "[[0.8, 0.6], [0.64, 0.36]]",
            "(0.8, 0.6) -> (0.64, 0.36)",
            "1: (0.8, 0.6)\n2: (0.64, 0.36)",
            "1. (0.8, 0.6)\n2. (0.64, 0.36)",
            "x1 = 0.8, y1 = 0.6, x2 = 0.64, y2 = 0.36",
            "(0.8, 0.6) (0.64, 0.36)",
            "Step 1: (0.8, 0.6)\nStep 2: (0.64, 0.36)",
            "w1 = (1, 1) - 0.1(2, 4) = (0.8, 0.6)\nw2 = (16/25, 9/25) = (0.64, 0.36)",
        ],
        [
            "x = [0.8, 0.64], y = [0.6, 0.36]",
            "w1 = (0.8, 0.6), w2 = (16/25, 9/25) = (0.64, 0.46)",
            "(0.64, 0.36)",
            "w2 = (0.64, 0.36), w1 = (0.8, 0.6)",
            "(0,8; 0,6), (0,64; 0,36)",
            "1 (0.8, 0.6)\n2 (0.64, 0.36)",
            "1: (0.8, 0.6), 2: (0.64, 0.36)",
            "(0.8, 0.6)\n- (0.64, 0.36)",
        ],
        {
            "(1.2, 1.4), (1.44, 1.96)": "ascent",
            "(0.9, 0.8), (0.81, 0.64)": "factor 2",
            "(0.8, 0.6), (0.6, 0.2)": "stale gradient",
            "(-1, -3), (1, 9)": "step size",
        },
    ),
    "taylor": (
        TaylorPolynomial("exp(x/2)", at=1, order=2),
        ["sqrt(e)*(1 + (x-1)/2 + (x-1)^2/8)", "T2(x) = exp(1/2)*(x^2 + 2x + 5)/8"],
        ["sqrt(e)*(1 + (x-1)/2 + (x-1)^2/8) + O(x^3)"],
        {
            "sqrt(e)*(1 + (x-1)/2 + (x-1)^2/4)": "factorial",
            "sqrt(e)*(1 + x/2 + x^2/8)": "centre",
            "1 + x/2 + x^2/8": "centre",
            "1 + sqrt(e)*((x-1)/2 + (x-1)^2/8)": "constant term",
            "sqrt(e)*(1 + (x-1)/2)": "order",
            "exp(x/2)": None,
        },
    ),
    "error bound": (
        TaylorBound("exp(x)", at=0, order=2, on={"x": (0, 1)}),
        ["e/6", "1/2", "e - 5/2", "e*x^3/6", "|R| <= 0.22", "exp(x)*|x|^3/6"],
        ["|exp(x) - (1 + x + x^2/2)|", "3/2*(exp(x) - 1 - x - x^2/2)"],
        {"e": "factorial", "1/6": None, "100": "not tight", "0.218": None},
    ),
    "a sine bounded by 1": (
        TaylorBound("sin(x)", at=0, order=3, on={"x": (0, "1/2")}),
        ["(1/2)^4/24", "x^4/24", "|R| < 1/192"],
        [],
        {"1/191": "not tight"},
    ),
    "a cosine as a factor": (
        TaylorBound("exp(x)*cos(y)", at=[0, 0], order=1, on={"x": (0, "1/2"), "y": (0, "1/4")}),
        ["sqrt(e)*9/16"],
        [],
        {"sqrt(e)*9/16 + 1/1000": "not tight"},
    ),
    "schedule": (
        Schedule(first="1/2"),
        ["1/(t + 1)", "η(t) = t^(-3/4)/2"],
        ["1/2t", "0.5*t^-3/4"],
        {"1/2": "too slow", "1/(2 sqrt(t))": "too slow", "2^-t": "too fast", "1/t": "first step", "1/(t - 1)": None},
    ),
    "schedule check": (
        ScheduleConverges("t^(-1/2)"),
        ["no", "No: the squares diverge"],
        ["Yes for the first, no for the second"],
        {"yes": "wrong verdict"},
    ),
    "ridge": (
        MatrixGradient("1/n*||X w - y||^2 + lam*||w||^2", "w", shapes=SHAPES),
        ["2/n X^T (X w - y) + 2 lam w", "∇J = 2(Xᵀ X w − Xᵀ y)/n + 2λw", "(2/n) X’(Xw - y) + 2 lambda w"],
        ["2/n (X w - y)^T X + 2 lam w^T"],
        {
            "2 X^T (X w - y) + 2 lam w": "mean",
            "2/n X^T (y - X w) + 2 lam w": "sign",
            "2/n X^T (X w - y) + lam w": "factor 2",
            "2/n X^T (X w - y)": "missing term",
            "2/n X (X w - y) + 2 lam w": "shape",
        },
    ),
    "normal equations": (MatrixAnswer("?", "X^T X + lam I", shapes=SHAPES), ["lam I + X^T X"], [], {"X^T X": None}),
    "proof": (
        Proof(STATEMENT, MODEL),
        [
            MODEL,
            f"{SMOOTH}\n<= {GOAL}",
            f"{STATEMENT}\n{SMOOTH}\n≤ {GOAL}".replace("grad ", "∇"),
            f"1. {SMOOTH}\n2. <= {GOAL}",
            f"(1) {SMOOTH}\n(2) <= {GOAL}",
            f"{SMOOTH} (1)\n<= {GOAL} (2)",
            f"{SMOOTH}\n2. <= {GOAL}",
        ],
        [
            f"- {SMOOTH}\n- <= {GOAL}",
            "by the descent lemma",
            f"{SMOOTH} by definition\n<= {GOAL}",
            f"{SMOOTH}\n-eta + beta*eta^2/2 <= -eta/2",
            f"f(w1) = f(w1)\n<= {GOAL}",
            f"assume grad f(w0) = 0\nf(w1) <= {GOAL}",
        ],
        {
            f"f(w1) <= {GOAL}": "restated goal",
            SMOOTH: "gap",
            f"{SMOOTH} by algebra\n<= {GOAL}": "wrong reason",
            f"{SMOOTH}\n<= f(w0) - ||grad f(w0)||^2/(2*beta)\n<= {GOAL}": "false step",
        },
    ),
}


@pytest.fixture(autouse=True)
def in_this_process():
    with inline():
        yield


@pytest.mark.parametrize("name", CASES)
def test_each_answer_gets_its_mark(name):
    question, right, doubtful, wrong = CASES[name]
    expected = dict.fromkeys([solution(question), *right], "correct") | dict.fromkeys(doubtful, "needs review")
    expected |= dict.fromkeys(wrong, "incorrect")
    marks = {answer: mark(question, answer) for answer in expected}
    assert not "\n".join(repr(m) for answer, m in marks.items() if m.outcome != expected[answer])
    assert [(a, marks[a].mistakes) for a, slip in wrong.items() if slip and slip not in marks[a].mistakes] == []


@pytest.mark.parametrize(
    ("question", "answer"),
    [
        (Number("Two?", 2), "{}"),
        (AnyBeta("x^2"), "{}"),
        (Iterates("x^2 + y^2", [4, 0], "1/4", 1), "({}, 0)"),
        (Convex("-x^2"), "no, x = {}"),
    ],
)
def test_a_division_by_a_zero_in_disguise_earns_nothing(question, answer):
    assert mark(question, answer.format("2 + 0/(log(4) - 2*log(2))")).outcome.value == "needs review"
    assert mark(question, answer.format("2 + 0/(log(5) - 2*log(2))")).outcome.value == "correct"


def test_feedback_shows_the_reading_a_point_and_the_mistake_but_not_the_solution():
    assert mark(Gradient("sin(37x)"), "cos 37x").feedback == (
        "Read as: cos(37*x)\n"
        "At x = 0, the value is 1, which is not right.\n"
        "Likely mistake: the chain rule's inner derivative is missing."
    )


@pytest.mark.parametrize(
    ("question", "answer", "secret"),
    [
        (Number("?", 4711), "1", "4711"),
        (SmallestBeta("4711*x^2/2"), "1", "4711"),
        (AnyBeta("4711*x^2/2"), "1", "4711"),
        (StepSize("4711*x^2/2"), "1", "4711"),
        (Convex("(x - 4711)^3", on="x >= 4710"), "yes", "471"),
        (Expression("?", "4711*x +"), "1", "4711"),
        (MatrixGradient("4711/2*||w||^2", "w", shapes=SHAPES), "w", "4711"),
    ],
)
def test_feedback_keeps_the_solution(question, answer, secret):
    given = mark(question, answer)
    assert given.score == 0
    assert secret not in given.feedback


def test_a_question_without_an_answer_costs_no_student_a_mark():
    for question in (
        AnyBeta("x^4"),
        SmallestBeta("x^4"),
        Gradient("abs(x)", at=0),
        Number("?", "1/0"),
        AnyBeta("-x^2", slack=2),
    ):
        assert {mark(question, answer).outcome for answer in ("1", "∞")} == {"needs review"}


def test_a_reference_that_python_has_rounded_is_not_held_against_a_student():
    assert "use a Fraction" in mark(Number("?", 1 / 3), "1/3").note
    assert mark(Expression("?", f"{1 / 3}*x"), "x/3").outcome == "needs review"
    assert mark(Number("?", 1 / 3, digits=3), "1/3").score == mark(Number("?", 0.25), "1/4").score == 1


def test_a_false_goal_is_not_the_students_fault():
    assert mark(Proof(STATEMENT.replace("eta/2", "eta"), MODEL), MODEL).outcome == "needs review"
