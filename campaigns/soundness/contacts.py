"""Named inequalities that touch along a curve, and constants that are exactly zero. The truth is by construction."""

from fractions import Fraction

import symgd as sg

# Each holds with 0 in the place of m, and somewhere with equality. `a` is any positive number.
THEOREMS = (
    ("{a}*x*y <= ({a}*x)^p/p + (1 - 1/p)*y^(p/(p - 1)) - {m}", "x > 0, y > 0, p > 1"),
    ("x*y <= exp(x) + y*log(y) - y - {m}", "y > 0"),
    ("(1 + {a}*x)^r >= 1 + r*{a}*x + {m}", "x > -1/({a}), r >= 1"),
    ("(1 + x)^r <= 1 + r*x - {m}", "x > -1, 0 <= r <= 1"),
    ("x^t*y^(1 - t) <= t*x + (1 - t)*y - {m}", "x > 0, y > 0, 0 <= t <= 1"),
    ("exp({a}*(t*x + (1 - t)*y)) <= t*exp({a}*x) + (1 - t)*exp({a}*y) - {m}", "0 <= t <= 1"),
    ("log(1 - p + p*exp({a}*h)) <= p*{a}*h + ({a}*h)^2/8 - {m}", "0 <= p <= 1"),
    ("p*log(p/q) + (1 - p)*log((1 - p)/(1 - q)) >= 2*(p - q)^2 + {m}", "0 < p < 1, 0 < q < 1"),
    ("abs(sin({a}*x) - sin({a}*y)) <= {a}*abs(x - y) - {m}", None),
    ("cos(y) <= cos(x) - sin(x)*(y - x) + (y - x)^2/2 - {m}", None),
    ("log(1 + t*x) >= t*log(1 + x) + {m}", "0 <= t <= 1, 0 <= x <= {a}"),
)


def touching_inequalities(choices, ledger):
    statement, on = choices.pick(THEOREMS)
    a = f"({choices.weight()})"
    on = on and on.format(a=a)
    ledger.expect(ledger.ask(sg.check, statement.format(a=a, m=0), on=on), True)
    ledger.expect(ledger.ask(sg.check, statement.format(a=a, m=f"({choices.margin()})"), on=on), False)
    strict = statement.format(a=a, m=0).replace("<=", "<").replace(">=", ">")
    ledger.expect(ledger.ask(sg.check, strict, on=on), False)


def _zero(choices, nudge):
    """Two equal constants, unless `nudge` moves one number in the first."""
    a, b, n = Fraction(1, choices.integer(2, 300)), Fraction(1, choices.integer(2, 9)), choices.integer(2, 7)
    p, q = choices.integer(1, 9), choices.pick((2, 3, 5, 7))
    cosines = " + ".join(f"cos({2 * k}*pi/{2 * n + 1})" for k in range(1, n + 1))
    pairs = (
        (f"atan({a + nudge}) + atan({b})", f"atan({(a + b) / (1 - a * b)})"),
        (f"2*acos({b + nudge})", f"acos({2 * b * b - 1})"),
        (f"cos(acos({a + nudge})/2)", f"sqrt({(1 + a) / 2})"),
        (f"({1 + nudge})*({cosines})", "-1/2"),
        (f"({p**3 + 3 * p * q + nudge} + {3 * p * p + q}*sqrt({q}))^(1/3)", f"{p} + sqrt({q})"),
        (f"log({p * p + q + nudge} + {2 * p}*sqrt({q}))", f"2*log({p} + sqrt({q}))"),
    )
    return choices.pick(pairs)


def exact_zeros(choices, ledger):
    ledger.expect(ledger.ask(sg.check_equal, *_zero(choices, 0)), True)
    ledger.expect(ledger.ask(sg.check_equal, *_zero(choices, choices.margin() ** choices.pick((1, 10, 40)))), False)
