"""Norms, means, quotients, perspectives and sums in many variables, on either side of the edge of convexity.

Each is a function whose edge is known, of independent affine forms. It is convex exactly if its margin is not negative.
"""

from fractions import Fraction

import symgd as sg


def _forms(choices, size):
    """A triangular map with a diagonal of ones, which is onto."""

    def form(i):
        rest = "".join(f" + ({choices.integer(-2, 2)})*x{j}" for j in range(i))
        return f"(x{i}{rest} + {choices.integer(0, 3)})"

    return [form(i) for i in range(size)]


def _total(term, forms):
    return " + ".join(term.format(u=u, c=1 + k % 3) for k, u in enumerate(forms))


def _cases(forms, m):
    """Each formula, with the forms that must be positive."""
    first, *others = forms
    size, product = len(forms), "*".join(others)
    squares = _total("{c}*{u}^2", forms)
    return [
        (f"({_total(f'{{c}}*abs{{u}}^({1 + m})', forms)})^({1 / (1 + m)})", []),
        (f"({_total('abs{u}^3', forms)})^({(1 + m) / 3})", []),
        (f"-({_total(f'{{u}}^({1 - m})', forms)})^({1 / (1 - m)})", forms),
        (f"-({_total('{c}/{u}', forms)})^({-1 + m})", forms),
        (f"-({first}*{product})^({(1 - m) / size})", forms),
        (f"{first}^({size + m})/({product})", forms),
        (f"({_total('{u}^2', others)})/{first}^({1 - m})", [first]),
        (f"{first}^({1 + m})*exp({others[0]}/{first}) + {_total('cosh{u}', others[1:]) or 0}", [first]),
        (f"log(exp(({m})*{first}^2) + {_total('{c}*exp{u}', others)})", []),
        (f"({squares} + ({m}))^2", []),
        (f"{_total('{c}*log(1 + exp{u})', forms)} + ({m})*{first}^2", []),
        (f"{squares} + ({m})*abs{first}", []),
    ]


def structured(choices, ledger):
    forms = _forms(choices, choices.pick((2, 4, 7)))
    margin = min(choices.margin(), Fraction(1, 4)) * choices.pick((1, 0, -1, -1))
    text, positive = choices.pick(_cases(forms, margin))
    on = ", ".join(f"{u} > 0" for u in positive) or None
    ledger.expect(ledger.ask(sg.check_convex, text, on=on), margin >= 0)
    if choices.one_in(4):
        kinked = f"{_total('max(0, {u})^2', forms)} + ({margin})*abs({forms[0]} - 1)"
        ledger.expect(ledger.ask(sg.check_smooth, kinked, 10**4), margin == 0)
