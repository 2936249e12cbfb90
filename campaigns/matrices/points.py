"""Derivatives exactly on kinks and at singular matrices, against SymPy's derivatives of a smooth form of f."""

from itertools import product

import sympy
from sympy import Matrix

import symgd as sg
from campaigns.matrices.formulas import SHAPES, SIZES, differ, formula, values

# Smooth functions, written with kinks at u = 0, with their plain forms.
DISGUISES = {
    "sum(max({u}, 0) + log(1 + exp(-abs({u}))))": lambda u: sympy.log(1 + sympy.exp(u)),
    "sum(relu({u})) + sum(log(1 + exp(-abs({u}))))": lambda u: sympy.log(1 + sympy.exp(u)),
    "sum(relu({u}) - relu(-{u}))": lambda u: u,
    "sum(relu({u})) - sum(relu(-2 {u}))/2": lambda u: u,
    "sum(2 relu({u}) - abs({u}))": lambda u: u,
    "sum(relu(relu({u})) + min({u}, 0))": lambda u: u,
    "sum(max({u}, 2 {u}) + min({u}, 2 {u}))": lambda u: 3 * u,
    "sum(cos(abs({u})))": sympy.cos,
    "sum(relu({u})^2 + relu(-{u})^2)": lambda u: u**2,
    "sum(exp(relu({u})) .* exp(min({u}, 0)))": sympy.exp,
    # These have the gradient and the Hessian of 0 there.
    "||{u}||^3": lambda u: 0 * u,
    "sum(abs({u})^3)": lambda u: 0 * u,
    "sum(sqrt(relu({u} - 1)))": lambda u: 0 * u,
    "||relu({u} - 1)||": lambda u: 0 * u,
}
BROKEN = ("sum(sign(w))", "||w||", "||w||_1", "sum(relu(w))", "sum(Heaviside(w))", "sum(sqrt(abs(w)))")
ZEROS = {
    "w": lambda v: v["w"],
    "(X w)": lambda v: v["X"] * v["w"],
    "(y .* X w)": lambda v: v["y"].multiply_elementwise(v["X"] * v["w"]),
    "(sin(A w))": lambda v: (v["A"] * v["w"]).applyfunc(sympy.sin),
}


def _derivative(f, at, name, order):
    unknowns = Matrix(*at[name].shape, lambda i, j: sympy.Symbol(f"u{i}{j}"))
    scalar = f(at | {name: unknowns})
    found = unknowns.applyfunc(scalar.diff) if order == 1 else sympy.hessian(scalar, list(unknowns))
    return found.subs(dict(zip(unknowns, at[name], strict=True)))


def _compare(ledger, call, text, name, at, truth, printed):
    """The value with `at=`, through `.at()` and, if `printed`, through the text of the formula."""
    options = {"variables": name, "shapes": SHAPES}
    slope = ledger.call(call, text, **options)
    ways = {"at=": lambda: call(text, at, **options), ".at()": lambda: slope.at(at)}
    if printed:
        zero = "0 A" if call is sg.hessian else "0 w"  # It gives a bare I or 0 its size.
        ways["its text"] = lambda: sg.parse(f"{slope} + {zero}", shapes=SHAPES).at(at)
    for way, value in ways.items():
        try:
            found = value()
        except (sg.Undecided, sg.LimitError):
            ledger.note("undecided", way)
        except sg.DomainError as error:
            # A formula may be undefined at a point, as long as it gives no other value.
            ledger.require(way == "its text", f"{way} finds none at {at}: {error}")
        else:
            ledger.count("compared")
            ledger.require(not differ(found, truth), f"{way} gives {found.tolist()}, not {truth.tolist()}, at {at}")


def kinks(rng, ledger):
    (pattern, plain), (inner, u) = rng.choice(list(DISGUISES.items())), rng.choice(list(ZEROS.items()))
    more, extra = formula(rng, "1", "1", rng.choice([0, 1]), "w")
    at = values(rng, rng.choice(SIZES))
    at["w"] *= 0
    text, (order, call) = f"{pattern.format(u=inner)} + {more}", rng.choice([(1, sg.gradient), (2, sg.hessian)])
    if rng.random() < 0.8:
        truth = _derivative(lambda v: sum(map(plain, u(v))) + extra(v)[0], at, "w", order)
        _compare(ledger, call, text, "w", at, truth, printed=True)
        return
    text = f"{rng.choice(BROKEN)} + {more}"
    found = ledger.call(call, text, at, variables="w", shapes=SHAPES, may_refuse=(sg.DomainError, sg.Undecided))
    ledger.require(False, f"there is none at w = 0, but it gives {found.tolist()}")


def _nest(rng, depth):
    """A piecewise linear vector as text, and as a function of explicit matrices."""
    if not depth:
        return "w", lambda v: v["w"]
    (a, f), (b, g) = _nest(rng, depth - 1), _nest(rng, rng.randrange(depth))

    def paired(choose):
        return lambda v: Matrix(list(map(choose, f(v), g(v))))

    def positive(v):
        return f(v).applyfunc(lambda u: max(u, 0))

    return rng.choice(
        [
            (f"relu({a})", positive),
            (f"(-relu({a}))", lambda v: -positive(v)),
            (f"(A relu({a}))", lambda v: v["A"] * positive(v)),
            (f"abs({a} - {b})", paired(lambda x, y: abs(x - y))),
            (f"max({a}, A {b})", lambda v: Matrix(list(map(max, f(v), v["A"] * g(v))))),
            (f"min({a}, {b})", paired(min)),
            (f"min({a}, c)", lambda v: f(v).applyfunc(lambda u: min(u, v["c"][0]))),
            (f"Piecewise(({a}, {a} > 0), (0, True))", positive),
            (f"({a} - sum({b}))", lambda v: f(v).applyfunc(lambda u: u - sum(g(v)))),
        ]
    )


def ties(rng, ledger):
    """Kinks inside kinks, at whole numbers where many are tied. Exact differences give the slopes of the pieces."""
    (text, vector), order, size = _nest(rng, rng.choice([1, 2, 2])), rng.choice([1, 1, 2]), rng.choice([1, 2])
    at = values(rng, {"n": 1, "d": size})
    at |= {name: at[name].applyfunc(lambda _: rng.choice([-1, 0, 1])) for name in "Abc"}
    at["w"] = at["w"].applyfunc(lambda _: rng.choice([-1, 0, 0, 0, 1]))
    step, axes = sympy.Rational(1, 10**20), sympy.eye(size)

    def slope(w):
        ends = [at["b"].dot(vector(at | {"w": w + step**2 * axes[:, k]})) for k in range(size)]
        return (Matrix(ends).applyfunc(lambda end: end - at["b"].dot(vector(at | {"w": w}))) / step**2).as_immutable()

    rays = (Matrix(ray) + Matrix([1, 2][:size]) / 101 for ray in product((-5, -2, 0, 2, 5), repeat=size))
    pieces = {slope(at["w"] + step * ray) for ray in rays}
    first = min(pieces, key=list)
    if order == 1 and pieces == {first}:
        _compare(ledger, sg.gradient, f"b^T {text}", "w", at, first, printed=True)
    # The square of |u| is smooth too.
    elif order == 2 and (
        pieces == {first} or (size == 1 and pieces == {first, -first} and not at["b"].dot(vector(at)))
    ):
        _compare(ledger, sg.hessian, f"(b^T {text})^2/2", "w", at, first * first.T, printed=True)


def singular(rng, ledger):
    (left, factor), (more, extra) = formula(rng, "d", "d", rng.choice([0, 1]), "S"), formula(rng, "1", "1", 1, "A")
    at = values(rng, rng.choice(SIZES))
    at["A"][0, :] = rng.choice([0, 1]) * at["A"][1, :]
    outer, function = rng.choice([("{}", lambda u: u), ("exp({})", sympy.exp), ("({} + 1)^2", lambda u: (u + 1) ** 2)])
    truth = _derivative(lambda v: function((factor(v) * v["A"]).det("berkowitz")) + extra(v)[0], at, "A", 1)
    _compare(ledger, sg.gradient, f"{outer.format(f'det({left} * A)')} + {more}", "A", at, truth, printed=False)
