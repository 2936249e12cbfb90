"""What people type, in plain text, Unicode and LaTeX."""

import json
from pathlib import Path

import pytest
import sympy

import symgd as sg
from campaigns.rechecking import rechecks
from symgd.core.workers import inline
from symgd.inputs.reading import read_array

ANSWERS = [json.loads(line) for line in (Path(__file__).parents[1] / "cases/answers.jsonl").open(encoding="utf-8")]

# Each line is a formula in fully explicit notation, and other ways to type it.
SAME = r"""
x/2 ;; 0.5x ;; .5 x ;; ½x ;; (1/2)x ;; 1/2*x ;; \frac12x ;; \frac x2 ;; \dfrac{x}{2} ;; x ÷ 2 ;; 5e-1x ;; x^1/2
x**2*y ;; x^2y ;; x²y ;; x^{2}\,y ;; yx^2 ;; 𝑥²𝑦 ;; $x^2 \cdot y$ ;; \(x^2 \times y\) ;; \[ y x x \] ;; ｘ＾２ｙ
x*exp(-x) ;; xe^-x ;; xe^{-x} ;; xe⁻ˣ ;; x\mathrm{e}^{-x} ;; x*E**-x ;; x\exp\{-x\} ;; xexp(−x) ;; x e^(–x)
exp(x)/(1+exp(x)) ;; e^x/(1+e^x) ;; \frac{e^x}{1+e^x}
exp(x)/2 ;; (e^x)/2 ;; e^{x}/2 ;; eˣ/2 ;; e^x / 2 ;; e**x/2
exp(x)*(1+x) ;; e^x(1+x) ;; e^x (x+1) ;; [1+x]e^x ;; \left\{1+x\right\}e^x
exp(x**2) ;; e^x^2 ;; e^{x^2} ;; exp x²
2*sin(x)*cos(x) ;; 2 sin x cos x ;; 2sinxcosx ;; 2\sin x\cos x ;; 2Sin(x)Cos(x) ;; 2\sin{x}\cos\left(x\right)
sin(2*x) ;; sin 2x ;; sin2x ;; \sin 2x
cos(2*pi*x) ;; \cos 2\pi x ;; cos(2πx) ;; cos(2pix)
sin(x)**2 ;; sin^2 x ;; sin²x ;; sin^2(x) ;; \sin^{2}\!x ;; (sin x)^2
sin(x)/cos(x) ;; sin x/cos x
atan(x) ;; arctan x ;; \tan^{-1}(x) ;; tan⁻¹x
2**x*log(2) ;; 2^x ln 2 ;; 2^xln2 ;; 2ˣ\ln 2
log(x)/log(2) ;; log_2 x ;; log2(x) ;; \log_{2}(x) ;; log(x, 2) ;; log₂x
log(x)+1 ;; ln x + 1
log(Abs(x)) ;; ln|x| ;; \ln\left|x\right| ;; \log\lvert x\rvert
Abs(Abs(x)-Abs(y)) ;; ||x|-|y|| ;; | |x| - |y| |
Abs(x+2*Abs(y)) ;; |x+2|y||
Abs(x)-2*Abs(y) ;; |x| - 2|y|
Abs(x)*Abs(y) ;; |x||y|
sqrt(x)/2 ;; √x/2 ;; \frac{\sqrt x}2 ;; x^.5/2 ;; x^\frac12/2
sqrt(2)*x ;; \sqrt{2}x ;; √2 x ;; x√2 ;; √(2)x
1/(1+exp(-x)) ;; sigmoid(x) ;; σ(x) ;; \sigma\left(x\right) ;; \operatorname{sigmoid}(x) ;; (1+e^-x)^-1
Max(0,x) ;; max{0, x} ;; (x)_+ ;; (x)₊ ;; \max\{0, x\} ;; ReLU(x) ;; max([0, x])
3*x/2000 ;; 1.5e-3x ;; 1.5×10⁻³x ;; 1.5E-3*x ;; 1.5 \cdot 10^{-3} x
1+x+x**2/2+x**3/6 ;; 1 + x + x^2/2! + x^3/3! ;; \sum_{k=0}^3\frac{x^k}{k!} ;; Sum(x**k/factorial(k), (k, 0, 3))
-x**2 ;; -(x^2) ;; −x² ;; 0 + -x^2 ;; x*-x
x**2+y**2 ;; ‖[x, y]‖₂² ;; \lVert (x, y) \rVert^2_2 ;; [x, y]·[x, y] ;; <[x, y], [x, y]>
x**2+y**2 ;; [x, y] [[1, 0], [0, 1]] [x, y]^T
Matrix([2*x,y]) ;; [2x, y] ;; (2x, y) ;; ⟨2x, y⟩ ;; <2x, y> ;; [2x; y] ;; [2x, y]ᵀ ;; [[2x], [y]] ;; [[2x, y]]^\top
Matrix([x,y]) ;; \begin{pmatrix}x\\[2pt]y\\\end{pmatrix} ;; \left(\begin{array}{c} x \\ y \end{array}\right)
Matrix([[1,x],[y,0]]) ;; [1, x; y, 0] ;; \left[\begin{matrix}1 & x\\y & 0\end{matrix}\right] ;; [[1, y], [x, 0]]'
Piecewise((x,x>0)) ;; \begin{cases} x & x > 0 \end{cases}
sqrt(x**2+y**2) ;; norm((x, y)) ;; norm([x, y], 2)
Piecewise((x,x>0),(0,True)) ;; \begin{cases} x, & \text{if } x > 0, \\ 0 & \text{otherwise}\end{cases}
"""

AMBIGUOUS = (
    r"1/2x ;; 1/2 x ;; x/2y ;; 1/2(x+1) ;; 1/(x+1)(x+2) ;; 1/2√x ;; 1/sin x cos x ;; e^2x ;; e^xy ;; e^-2x ;; 2^3x ;; "
    r"e^x/2 ;; e^-x^2/2 ;; √2x ;; √x² ;; sqrt 2x ;; sin x/2 ;; \ln x/y ;; sin x y ;; sin 2*x ;; ln x(1-x) ;; 2½ ;; "
    r"2\frac{1}{2} ;; (x+1)2 ;; |2|x|-1| ;; [2x 2y] ;; [x, y][x, y]^T ;; log^-1 x ;; log2x ;; "
    r"[[2x y], [y 2x]] ;; (2x y; y 2x) ;; [2x -y] ;; [2x y; y 2x] ;; [2x -y; -y 2x] ;; x/||x|| ||y|| ;; ||x - y||2"
)
REFUSED = (
    r"2 3 ;; x2 ;; ex ;; z ;; X ;; x' ;; f(x) ;; y = 2x ;; x, y ;; 1,000 ;; [1,000] ;; 1.2.3 ;; x + ;; x) ;; (x] ;; "
    r"$x ;; x//2 ;; x.y ;; np.exp(x) ;; __import__('os') ;; diff(x^2, x) ;; d/dx x ;; ∂f/∂x ;; ∇x ;; \int x ;; "
    r"x ± 1 ;; 1 + x + … ;; 50% ;; sin ;; sin() ;; max(x) ;; sin(x, y) ;; [x, y] + 1 ;; [[1, 2], [3]] ;; "
    r"x + 1 (x > 0) ;; (x > 0) ;; 0.(3) ;; \begin{pmatrix} x \ y \end{pmatrix} ;; (x + 1) \ y ;; [x, y]^-1 ;; "
    r"\frac{x} ;; x % y ;; |x ;; x! ;; 3!!"
)


def terms(text, variables="x y"):
    array = read_array(text, variables)
    return array.shape, [entry.term for entry in array.entries]


@pytest.mark.parametrize("line", SAME.strip().splitlines())
def test_spellings_of_one_formula(line):
    explicit, *others = line.split(" ;; ")
    x, y = sympy.symbols("x y")
    expected = sympy.parse_expr(explicit, {"x": x, "y": y}, evaluate="Abs(Abs" not in explicit)
    for text in (explicit, *others):
        assert terms(text) == terms(expected), text


@pytest.mark.parametrize("text", AMBIGUOUS.split(" ;; "))
def test_two_readings_are_refused(text):
    with pytest.raises(sg.AmbiguousInput, match=r"two readings: .+ or .+"):
        sg.parse(text, "x y")


@pytest.mark.parametrize(
    ("text", "first", "second"),
    [("1/2x", "x/2", "1/(2*x)"), ("e^x/2", "exp(x/2)", "exp(x)/2"), ("sin x/2", "sin(x/2)", "sin(x)/2")],
)
def test_the_readings_shown_can_be_typed(text, first, second):
    with pytest.raises(sg.AmbiguousInput) as caught:
        sg.parse(text)
    shown = caught.value.problem.partition(": ")[2].partition(". Write")[0].split(" or ")
    assert list(map(sg.parse, shown)) == [sg.parse(first), sg.parse(second)]


@pytest.mark.parametrize("text", REFUSED.split(" ;; "))
def test_other_text_is_refused_with_a_caret(text):
    with pytest.raises(sg.ParseError) as caught:
        sg.parse(text, "x y")
    assert not isinstance(caught.value, sg.AmbiguousInput)
    assert str(caught.value).endswith("^")


def test_the_caret_is_under_the_cause_in_the_text_as_typed():
    with pytest.raises(sg.ParseError) as caught:
        sg.parse(r"$\mathbf{x}² + ½z$", "x")
    *_, line, caret = str(caught.value).splitlines()
    assert line[len(caret) - 1] == "z"


@pytest.mark.parametrize("text", ["0/0", "x + log(0)", "sqrt(-1)", "tan(pi/2)", "oo", "1/(x - x)", "(-8)^(1/3)"])
def test_an_undefined_constant(text):
    with pytest.raises(sg.DomainError):
        sg.parse(text)


def test_an_odd_root_sign_takes_negative_numbers():
    assert sg.parse(r"\sqrt[3]{-8}") == sg.parse("∛(-8)") == -2


def test_spellings_of_one_name():
    assert sg.parse("lambda + lam + λ + x1 + x_1 + x₁ + x_{1} + x[1]") == sympy.sympify("3*lam + 5*x1")
    assert sg.parse(r"θ₁\theta_1", ["θ_1"]) == sympy.Symbol("θ_1") ** 2


def test_a_declared_name_wins_over_a_constant_or_a_function():
    e, pi, gamma = sympy.symbols("e pi gamma")
    assert sg.parse("e^2 + pi + gamma(e + 1)", "e pi gamma") == e**2 + pi + gamma * (e + 1)


def test_runs_of_letters():
    assert sg.parse("x^2 + 2xy + y^2") == sg.parse("x^2 + 2*x*y + y^2")
    assert sg.parse("2ab", "ab a b") == 2 * sympy.Symbol("ab")
    assert sg.parse("etax", "x", parameters="eta") == sympy.sympify("eta*x")
    with pytest.raises(sg.AmbiguousInput, match=r"ab\*c or a\*bc"):
        sg.parse("abc", "a ab bc c")
    with pytest.raises(sg.ParseError, match="variables"):
        sg.parse("2xy")


@pytest.mark.parametrize("case", ANSWERS, ids=[case["id"] for case in ANSWERS])
def test_labelled_answers(case):
    try:
        with inline():
            verdict = sg.check_equal(case["reference"], case["typed"], variables=case["variables"], on=case["on"])
        outcome = {"proved": "equal", "refuted": "different"}[verdict.status]
        assert rechecks(verdict)
    except sg.SymgdError as error:
        outcome = "ambiguous" if isinstance(error, sg.AmbiguousInput) else "refuse"
    assert outcome == case["expect"]


@pytest.mark.parametrize(
    ("reference", "equal", "different"),
    [
        ("max(0, x)", r"x \mathbb{1}[x > 0]", "x*(x < 0)"),
        ("Piecewise((-y, x*y < 1), (0, True))", r"-y \mathbf{1}_{\{xy < 1\}}", r"-y 1(xy \le 1)"),
        ("max(0, 1 - x)^2", "(1 - x)_+^2", "((1 - x)^2)_+"),
        ("log((1 + x)/(1 - x))/2", "arctanh(x)", "tanh(x)"),
        ("log(x + sqrt(x^2 - 1))", "cosh^-1(x)", "asinh(x)"),
        ("softplus(x)", "log1p(e^x)", "log1p(expm1(x))"),
        ("[x - y, y]", "[[1, 1], [0, 1]]^-1 [x, y]", "inv([[1, 0], [1, 1]]) [x, y]"),
        ("[[1, 2x], [0, 1]]", "[[1, x], [0, 1]]^2", "[[1, x], [0, 1]]^-2"),
        ("x y - 2", "det([[x, 0, 1], [0, 1, 0], [2, 0, y]])", "det([[x, -1], [2, y]])"),
    ],
)
def test_indicators_inverses_and_other_shorthands(reference, equal, different):
    assert sg.check_equal(reference, equal, variables="x y").status == "proved"
    assert sg.check_equal(reference, different, variables="x y").status == "refuted"


def test_a_name_before_a_function_is_not_silently_its_inverse():
    with pytest.raises(sg.AmbiguousInput, match=r"a\*cos or arccos"):
        sg.check_equal("a*cos(a*x)", "acos(ax)", variables="a x")
    assert sg.check_equal("atan(x/a)", "-atan(-x/a)", variables="a x").status == "proved"
