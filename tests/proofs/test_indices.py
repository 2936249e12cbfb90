"""What an index ranges over, and what varies with it."""

import pytest

from symgd import ParseError, check_proof
from symgd.kernel.gram import forms
from symgd.kernel.gram.forms import BOUND, Form
from symgd.kernel.gram.ratios import ZERO, Ratio
from symgd.kernel.gram.substitution import Substitution, series

SMOOTH = "assume f is beta-smooth; assume 0 < eta <= 1/beta;"
FORWARD = SMOOTH + "let w_{t+1} = w_t - eta*grad f(w_t);"
BACKWARD = SMOOTH + "let w_t = w_{t-1} - eta*grad f(w_{t-1});"
FALSE_AT_ZERO = "show f(w_t) <= f(w_0) - eta/2*||grad f(w_0)||^2"
DECAYING = "let eta_t = 1/(t + 1); let w_{t+1} = w_t - eta_t*grad f(w_t);"


def report(text):
    return check_proof(text.replace(";", "\n"), timeout=60)


@pytest.mark.parametrize(
    ("claim", "true", "false"),
    [
        (FORWARD + "let g_t = grad f(w_t); show @*sum_{t=0}^{T-1} ||g_t||^2 <= f(w_0) - f(w_T)", "eta/2", "eta"),
        (FORWARD + "let D_t = f(w_t); show D_T <= D_@", "0", "1"),
        (FORWARD + "assume t = 2; let g_t = grad f(w_t); show g_@ = g_t", "2", "3"),
        (DECAYING + "show w_2 = w_1 - @*grad f(w_1)", "1/2", "eta_t"),
        (FORWARD + "let S = sum_{t=0}^{1} f(w_t); show sum_{k=0}^{0} |S - f(w_k)| = |f(w_@)|", "1", "0"),
        (BACKWARD + "assume t >= @;" + FALSE_AT_ZERO, "1", "0"),
        (FORWARD + "assume T >= 1; show f(w_t) @ f(w_0) for some 0 <= t < T", "<=", "<"),
    ],
    ids=range(7),
)
def test_claim_and_its_neighbour(claim, true, false):
    assert report(claim.replace("@", true)).verdict.status == "proved"
    assert report(claim.replace("@", false)).verdict.status == "refuted"


def test_sum_keeps_its_own_index():
    total = series(Form.of(Ratio.symbol(BOUND)), Ratio.of(3))
    assert Substitution({BOUND: ZERO})(total) == total and not forms.parameters(total)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (BACKWARD + FALSE_AT_ZERO + " for all t >= 0", "start at 1"),
        (FORWARD + "lemma a: f(w_t) <= f(w_{t-1}) for all t >= 1;" + FALSE_AT_ZERO, "say that here too"),
        (FORWARD + "let g = grad f(w_t); show sum_{t=0}^{T-1} ||g||^2 = T*||g||^2", "call it g_t"),
        ("assume eta_t > 0; show sum_{t=0}^{T-1} eta_t = T*eta_t", "single value"),
        (FORWARD + "let g = grad f(w_t); assume ||g|| <= f(w_t) for all t; show ||g|| <= 1", "call it g_t"),
        (FORWARD + "points w_T; show f(w_T) <= f(w_0)", "member of the sequence"),
    ],
    ids=range(6),
)
def test_index_is_not_silently_narrowed_or_frozen(text, message):
    with pytest.raises(ParseError, match=message):
        report(text)


@pytest.mark.parametrize("claim", ["sum_{t=0}^{T-1} 1/(T - t) >= 0", "q^(T-1) >= 0"])
def test_defined_formula_is_not_called_undefined(claim):
    assert report(f"integers T; assume T >= 1, q >= 0; show {claim}").fault != "undefined"
