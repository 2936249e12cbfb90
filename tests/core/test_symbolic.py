import pytest
import sympy

import symgd as sg

x = sympy.Symbol("x")


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("asin((tanh(x^444) + 2)/4)", sympy.asin((sympy.tanh(1) + 2) / 4)),
        ("log(cosh(x^900)) + sqrt(2 + sinh(x^301))", sympy.log(sympy.cosh(1)) + sympy.sqrt(2 - sympy.sinh(1))),
        ("x*((x^401 - 7)^2)^(1/3)", -4),
    ],
)
def test_sympy_is_not_made_to_expand_a_high_power(text, value, monkeypatch):
    def refuse(*_, **__):
        raise AssertionError("this takes minutes")

    with monkeypatch.context() as patch:
        patch.setattr(sympy.Pow, "as_real_imag", refuse)
        expression, _ = sg.parse(text), sg.gradient(text)
    assert expression.subs(x, -1) == value
