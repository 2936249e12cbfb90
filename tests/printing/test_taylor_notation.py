"""The notation of Taylor's theorem, typeset."""

import symgd as sg


def test_the_order_of_a_polynomial_is_no_factor():
    verdict = sg.check_taylor_bound("cos(x)", 0, 2, "x^4/25")
    assert "|f - T2|" in verdict.explain()
    assert verdict._repr_markdown_().count("T^{2}") == 3


def test_a_factorial_stays_in_the_denominator_and_a_derivative_keeps_its_brackets():
    bound = sg.taylor("exp(x)", 0, 2).lagrange_bound(on={"x": (0, 1)})
    assert "sup|f^(3)|·r^3/3!" in bound.explain()
    typeset = bound._repr_markdown_().replace(" ", "")
    assert r"\frac{r^{3}}{3!}" in typeset and "f^{(3)}" in typeset
