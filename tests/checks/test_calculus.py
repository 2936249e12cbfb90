import pytest
import sympy
from sympy import Matrix, Rational, nan, sqrt

import symgd as sg

x, y, x1, x2, x3 = sympy.symbols("x y x1 x2 x3")
SINC = "Piecewise((sin(x)/x, x != 0), (1, True))"


def test_textbook_derivatives():
    assert sg.gradient("x1^2 + 2x2^2") == Matrix([2 * x1, 4 * x2])
    assert sg.hessian("x1^3 + x1*x2 - x2^2") == Matrix([[6 * x1, 1], [1, -2]])
    assert sg.gradient("x1^2*x2 + 3*x1*x3", at=[1, 2, 3]) == Matrix([13, 1, 3])
    assert sg.linearize("x1^2 + x2^2 + 1", at=(1, 0.5)) == 2 * x1 + x2 - Rational(1, 4)


def test_the_gradient_is_the_steepest_direction():
    slope = sg.directional_derivative("x^2 + 2y^2", [2, 4], at=[1, 1], normalize=True)
    assert sympy.simplify(slope - sqrt(20)) == 0
    assert sg.directional_derivative("x^2 + 2y^2", [0, 2]) == 8 * y


def test_symbols_keep_their_assumptions_and_sympys_names_are_ordinary():
    real = sympy.Symbol("x", real=True)
    assert sg.gradient(real**2)[0] == 2 * real
    assert sg.gradient("x^2")[0] == 2 * x
    assert sg.gradient("gamma*beta^2 + N*S", variables="beta N", parameters="gamma S") == Matrix(
        [2 * sympy.Symbol("gamma") * sympy.Symbol("beta"), sympy.Symbol("S")]
    )


def test_vectors_written_out_have_their_true_gradient():
    w = Matrix([x1, x2])
    assert sg.gradient((w.T * w)[0, 0]) == 2 * w
    assert sg.gradient(Matrix([[x1, x3], [x3, x2]]).trace() + 1) == Matrix([1, 1])


def test_abs_has_plain_derivatives_off_its_kink():
    assert sg.gradient(sympy.Abs(x))[0] == sympy.sign(x)
    assert sg.hessian("abs(x)")[0].subs(x, 1) == 0
    assert sg.hessian("abs(x)")[0].subs(x, 0) is nan


def test_formulas_are_right_where_branches_meet():
    assert sg.hessian(SINC)[0].subs(x, 0) == sg.hessian(SINC, at=0)[0] == Rational(-1, 3)
    assert sg.hessian(f"{SINC} + y^2").subs(x, 0) == sympy.diag(Rational(-1, 3), 2)
    assert sg.hessian(f"{SINC}*y")[0, 0].subs({x: 0, y: 1}) == Rational(-1, 3)
    assert sg.gradient("relu(x) - relu(-x)")[0].subs(x, 0) == 1
    assert sg.gradient("Piecewise((x, x < 0), (0, True))")[0].subs(x, 0) is nan


@pytest.mark.parametrize(
    ("f", "at"), [("abs(x)", 0), ("x/x", 0), ("sqrt(x)^2", -1), ("0*log(x)", 0), ("x/y", (0, 0)), ("sqrt(x)", 0)]
)
def test_no_gradient(f, at):
    with pytest.raises(sg.DomainError):
        sg.gradient(f, at=at)


def test_a_point_outside_on():
    with pytest.raises(sg.DomainError, match="outside the domain"):
        sg.linearize("x^2", at=3, on="x <= 1")


def test_a_direction_of_the_wrong_size():
    with pytest.raises(sg.InputError, match="the direction has 1 coordinate"):
        sg.directional_derivative("x + y", [1], at=[0, 0])
