"""Text is read as the one formula that it can mean, and what is printed reads back as itself."""

import pytest
import sympy

import symgd as sg

MISREAD = (
    r"J(theta) ;; L(w + 1) - L(w) ;; x[i]^2 ;; E[x^2] ;; 1 + x + O(x^2) ;; x^{(i)} ;; x⁽¹⁾ ;; 2 x 10^3 ;; x* - 1"
    r" ;; x^2 ----(3) ;; CRootOf(x^2 - 1, 0) ;; CRootOf(x^3 - 2, 1)"
)
READ = {
    "a(x + 1)": "a*(x + 1)",
    "L(x) + L": "L*x + L",
    "x[1] + E*x": "E*x + x1",
    "x^{(1/2)}": "sqrt(x)",
    "2 x * 10^3": "2000*x",
    "x*-1 - (3)": "-x - 3",
    "t*(real root 1 of t^3 - 2)": "t*CRootOf(x**3 - 2, 0)",
}


@pytest.mark.parametrize("text", MISREAD.split(" ;; "))
def test_text_that_means_something_else_is_refused(text):
    with pytest.raises(sg.ParseError):
        sg.parse(text)


@pytest.mark.parametrize("text", READ)
def test_its_neighbour_is_read(text):
    assert str(sg.parse(text)) == READ[text]


def test_labels_and_shared_bounds():
    for statement, on in (("x^2 + 1 >= 1 (a)", None), ("x + y >= 0", "1 >= x, y >= 0"), ("x <= y", "-a < x, y < a")):
        with pytest.raises(sg.AmbiguousInput):
            sg.check(statement, on=on)
    assert str(sg.Objective("x + y", on="a < x, y < a").on) == "x > a, a > y"


def test_a_row_index_makes_no_new_variable():
    with pytest.raises(sg.InputError, match="the column 'x'"):
        sg.FiniteSum("(y - w*x_i)^2", {"x": [1], "y": [2]})


@pytest.mark.parametrize("text", ["x^* * y + x^* - 1", "(x + 1)^(T)*y", "x*CRootOf(t^3 - t - 1, 0)", "y - 3^10000*x"])
def test_a_formula_reads_back(text):
    f = sg.Objective(text)
    assert sg.Objective(str(f.term)).term is sg.Objective(str(sg.parse(text))).term is f.term


def test_a_derivative_with_gaps_reads_back():
    bend = sg.hessian("abs(x*y)")[0, 1]
    assert bend.has(sympy.nan)
    for text in (str(bend), sympy.latex(bend)):
        assert sg.Objective(text).domain == sg.Objective(bend).domain
