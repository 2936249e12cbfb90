import pytest
import sympy

import symgd as sg

VECTORS = (
    r"w^T w ;; x^T*A*x/2 ;; a^T x + b ;; θᵀθ ;; w^{T} w ;; w^\top w ;; w'w ;; (X w - y)^T (X w - y)"
    r" ;; (w - 1)^T (w + 1)"
    r" ;; x y^T ;; A^T ;; w^t w ;; w^T w/T ;; ‖x‖ ;; norm(x - y)^2 ;; \lVert w\rVert_1 ;; <x, y> ;; <2x, y> + 1"
    r" ;; dot(x, y) ;; X @ w ;; \vec{x}\cdot\vec{y} ;; 𝐰·𝐰 ;; logsumexp(w) ;; tr(A)"
    r" ;; (w - 1)^T x ;; (w/n)^T x ;; (1 - y)^T log(1 - p) ;; (b + 1)^T*c ;; w^T x + T ;; 1^T x"
    r" ;; w^t x + b ;; gamma^T x ;; 1 - x^T"
)
NUMBERS = {
    "(1 - mu/L)^T (a - b)": "(1 - mu/L)**T*(a - b)",
    "(1 - a)^T*b": "b*(1 - a)**T",
    "((L - m)/(L + m))^T D": "D*((L - m)/(L + m))**T",
    "C rho^T": "C*rho**T",
    "rho^T * C": "C*rho**T",
    "(1 - q^T)/(1 - q)": "(1 - q**T)/(1 - q)",
    "x^t y^(1 - t)": "x**t*y**(1 - t)",
    "x^*_1 - x_1^*": "0",
    "x^+2 + e^- x": "x**2 + exp(-x)",
    "Δ*x + 2*x10^3": "Delta*x + 2*x10**3",
    "x1 + 2x10^3": "x1 + 2*x10**3",
    "L(x - y) + x(2)": "L*(x - y) + 2*x",
    "2^T x": "2**T*x",
    "x^(T) + y**T": "x**T + y**T",
    "r^T/T": "r**T/T",
    "x^t*x": "x*x**t",
    "‖(x, y)‖": "sqrt(x**2 + y**2)",
    "⟨2x, 2y⟩": "Matrix([[2*x], [2*y]])",
    "<[x, y], [1, 2]>": "x + 2*y",
}


@pytest.mark.parametrize("text", VECTORS.split(" ;; "))
def test_vector_notation_needs_shapes(text):
    with pytest.raises(sg.ParseError, match="shapes="):
        sg.parse(text)


@pytest.mark.parametrize("text", NUMBERS)
def test_a_formula_with_one_reading_is_read(text):
    assert str(sg.parse(text)) == NUMBERS[text]


OTHER_READINGS = (
    r"x^+ - x ;; (1 - x)^+ + y ;; x^+ y ;; x^- - y ;; \mathbb{E}[x^2] ;; E(x^2) ;; E\left[x\right] ;; \mathcal{L}(w)"
    r" ;; L\left(w\right) ;; L(w, b) ;; L(1) - L(0) ;; F(x + y) ;; \ell(y w) ;; o(h^2) ;; (x + Δx)^2 ;; 2x10^3"
)


@pytest.mark.parametrize("text", OTHER_READINGS.split(" ;; "))
def test_other_notation_is_not_taken_for_a_product_or_a_power(text):
    with pytest.raises(sg.ParseError):
        sg.parse(text)


def test_with_shapes_a_superscript_keeps_its_meaning():
    shapes = {"w": "d", "A": "d x d", "t": "scalar", "rho": "scalar"}
    for text in ("w^{(t)}", "w^{(t+1)}", "A^{(2)}", "e^{t A}", "(1 - t)^T w", "rho^T w", "2^T", "E[w^T w]"):
        with pytest.raises(sg.ParseError):
            sg.parse(text, shapes=shapes)
    values = {"w": [2], "A": [[3]], "t": 2}
    for text, value in {"w^{t}": 4, "(2).^(A) w": 16, "(w^T w)^T w": 8, "t^T w": 4, "1^T w w": 4}.items():
        assert list(sg.parse(text, shapes=shapes).at(values)) == [value]
    assert list(sg.parse("(1 - t)^T w", shapes=shapes | {"T": "scalar"}, on="T = 3").at(values, T=3)) == [-2]


def test_a_declared_or_bounded_t_is_a_number():
    power = sympy.Symbol("r") ** sympy.Symbol("T")
    assert sg.parse("r^T", parameters="T") == sg.parse("r^T", on="T >= 1") == power
    assert sg.parse(sg.Objective(power).subject) == power


def test_every_call_refuses_it():
    for call in (
        lambda: sg.gradient("w^T w"),
        lambda: sg.check("‖x‖*‖y‖ <= abs(x*y)", variables="x y"),
        lambda: sg.check_equal("w^2", "w^T w"),
        lambda: sg.check_convex("x^2", on="x^T x <= 1"),
        lambda: sg.lambdify("norm(w)"),
        lambda: sg.FiniteSum("(w^T x - y)^2", {"x": [1], "y": [2]}),
        lambda: sg.FiniteSum("(w1*x + w2 - y)^2", {"x": [1], "y": [2]}, regularizer="‖w‖^2"),
        lambda: sg.check_taylor_bound("sin(x)*cos(y)", (0, 0), 1, "‖x‖^2/2"),
    ):
        with pytest.raises(sg.ParseError, match="shapes="):
            call()


def test_the_norm_of_a_known_number_is_its_absolute_value():
    assert sg.check_equal("abs(x)", "‖x‖").status == "proved"
