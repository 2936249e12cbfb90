import pytest

import symgd as sg

SCRIPTS = r"\sin^23x ;; \cos^22\theta ;; sin^23x ;; \log_23x ;; \sin^23 x ;; \sin^-12x ;; \sqrt23 ;; $x^23y$"
LABELS = r"x^2 >= 0   (2) ;; x^2 >= 1 (2) ;; (2) x^2 >= 1 ;; x >= y \quad (2.1) ;; x >= 1   (a) ;; x >= 1 [3]"
LABELS += " ;; 2. x^2 >= x^2 ;; x^2 >= 1 (3a)"
PLAIN = {
    r"\sin^2 3x": "sin(3*x)**2",
    r"\sin^{23}x": "sin(x)**23",
    r"\log_10 x": "log(x)/log(10)",
    r"\log_2 (8)": "log(8)/log(2)",
    r"\frac{x^21}{21}": "x**21/21",
    "$x^10y$": "x**10*y",
    "sin (2) + 2 (3)": "sin(2) + 6",
    "x*(2) + x(3)": "5*x",
    "x^2 (y)": "x**2*y",
}


@pytest.mark.parametrize("text", [*SCRIPTS.split(" ;; "), "x^2 + y^2 (2)"])
def test_digits_with_two_readings_are_refused(text):
    with pytest.raises(sg.AmbiguousInput):
        sg.parse(text)


@pytest.mark.parametrize("text", LABELS.split(" ;; "))
def test_an_equation_number_is_not_a_factor(text):
    with pytest.raises(sg.AmbiguousInput, match="number the equation"):
        sg.check(text)


@pytest.mark.parametrize("text", PLAIN)
def test_their_neighbours_are_read(text):
    assert str(sg.parse(text)) == PLAIN[text]


def test_words_in_a_region_are_not_parameters():
    with pytest.raises(sg.ParseError, match="no meaning"):
        sg.Objective("x + y", on="x > 1 for all y")
