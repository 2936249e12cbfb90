"""Jacobians of vectors, and log |det| with its gradient, against mpmath's matrices."""

import random

import mpmath
import sympy
from mpmath import det, diag, eye, log, matrix, norm

import symgd as sg
from campaigns.soundness.oracles import number

SIDES = {"x": "n1", "y": "n1", "b": "m1", "A": "nn", "X": "nn", "U": "mn", "W": "mm"}
SHAPES = {name: " x ".join(sides.removesuffix("1")) for name, sides in SIDES.items()} | {"t": "scalar"}
DIGITS, STEP, NOISE = 120, mpmath.mpf(10) ** -40, mpmath.mpf(10) ** -35
MARGINS = ("0", "0", "1/2", "10^-8", "10^-30", "-10^-30")


def _kron(a, b):
    cell = (
        a[i, j] * b[k, r] for i in range(a.rows) for k in range(b.rows) for j in range(a.cols) for r in range(b.cols)
    )
    return matrix([[next(cell) for _ in range(a.cols * b.cols)] for _ in range(a.rows * b.rows)])


def _volume(square):
    return log(abs(det(square)))


# A map from vectors of size n to others, and its value.
MAPS = (
    ("A {0} + y", lambda u, A, y, **_: A * u + y),
    ("U^T tanh(U {0} + b)", lambda u, U, b, **_: U.T * (U * u + b).apply(mpmath.tanh)),
    ("{0} .* sin({0})", lambda u, **_: diag(u) * u.apply(mpmath.sin)),
    ("softmax({0})", lambda u, **_: u.apply(mpmath.exp) / sum(u.apply(mpmath.exp))),
    ("{0}/sqrt(1 + ||{0}||^2)", lambda u, **_: u / mpmath.sqrt(1 + norm(u) ** 2)),
    ("prod({0}) y", lambda u, y, **_: mpmath.fprod(u) * y),
    ("(I + {0} {0}^T)^-1 y", lambda u, y, **_: (eye(len(u)) + u * u.T) ** -1 * y),
    ("log(abs(det(A + diag({0})))) y", lambda u, A, y, **_: _volume(A + diag(u)) * y),
)
LAST = (
    ("{0}", lambda u, **_: u),
    ("(U {0})^T", lambda u, U, **_: U * u),
    ("kron({0}, b)", lambda u, b, **_: _kron(u, b)),
    ("y^T {0}", lambda u, y, **_: y.T * u),
)
# A matrix in X, its value, log |det| of it in other words, and the gradient of that.
SQUARES = (
    ("X", lambda X, **_: X, "log(det(X)^2)/2", "X^-T"),
    ("t X", lambda X, t, **_: t * X, "n log(abs(t)) + log(abs(det(X)))", "X^-T"),
    ("-X^T A", lambda X, A, **_: -X.T * A, "log(abs(det(A))) + log(abs(det(X)))", "X^-T"),
    ("X^-1", lambda X, **_: X**-1, "-log(abs(det(X)))", "-X^-T"),
    ("A + X", lambda X, A, **_: A + X, "log(abs(det(A^T + X^T)))", "(A + X)^-T"),
    ("kron(X, W)", lambda X, W, **_: _kron(X, W), "m log(abs(det(X))) + n log(abs(det(W)))", "m X^-T"),
)


def _drawn(choices):
    """Exact values of both signs, at which hardly any matrix is singular, and the same for mpmath."""
    rng = random.Random(choices.pick(range(10**6)))
    sizes = {"n": rng.randint(1, 3), "m": rng.randint(1, 2), "1": 1}

    def cell(*_):
        return sympy.Rational(2 * rng.randint(-1000, 1000) + 1, 1024)

    exact = {name: sympy.Matrix(sizes[a], sizes[b], cell) for name, (a, b) in SIDES.items()}
    near = {name: matrix([[mpmath.mpf(x.p) / x.q for x in row] for row in m.tolist()]) for name, m in exact.items()}
    t = cell()
    return exact | {"t": t}, near | {"t": mpmath.mpf(t.p) / t.q}


def _slopes(value, at):
    """By central differences: a row for each entry of the value, and a column for each of `at`."""
    columns = []
    for i in range(at.rows):
        for j in range(at.cols):
            step = mpmath.zeros(at.rows, at.cols)
            step[i, j] = STEP
            columns.append(list((value(at + step) - value(at - step)) / (2 * STEP)))
    return [cell for row in zip(*columns, strict=True) for cell in row]


def _compare(ledger, found, expected):
    cells = list(found) if isinstance(found, sympy.MatrixBase) else [found]
    fits = len(cells) == len(expected)
    fits = fits and all(abs(number(a) - b) <= NOISE * (1 + abs(b)) for a, b in zip(cells, expected, strict=True))
    ledger.require(fits, f"differences give {mpmath.nstr(matrix(expected).T, 8)}")
    ledger.count("compared")


def jacobians(choices, ledger):
    """With shapes, as it is and as it prints; and for a list of formulas."""
    layers, text = [choices.pick(MAPS) for _ in range(1 + choices.one_in(3))] + [choices.pick(LAST)], "x"
    for form, _ in layers:
        text = f"({form.format(text)})"

    def value(u):
        for _, layer in layers:
            u = layer(u, **near)
        return u

    with mpmath.workdps(DIGITS):
        exact, near = _drawn(choices)
        expected = _slopes(value, near["x"])
        slope = ledger.call(sg.jacobian, text, variables="x", shapes=SHAPES)
        _compare(ledger, ledger.call(sg.jacobian, text, at=exact, variables="x", shapes=SHAPES), expected)
        if len(layers) == 2:
            _compare(ledger, ledger.call(sg.parse, str(slope), shapes=SHAPES).at(exact), expected)
            names = sympy.symbols(f"z:{len(exact['x'])}")
            outputs = sg.parse(text, shapes=SHAPES).at(exact | {"x": sympy.Matrix(names)})
            _compare(ledger, ledger.call(sg.jacobian, outputs, at=list(exact["x"]), variables=names), expected)


def log_determinants(choices, ledger):
    """The gradient at matrices with a determinant of either sign, and identities that are off by a margin."""
    (text, square, other, slope), margin = choices.pick(SQUARES), choices.pick(MARGINS)
    f = f"log(abs(det({text})))"
    with mpmath.workdps(DIGITS):
        exact, near = _drawn(choices)
        expected = _slopes(lambda X: matrix([_volume(square(**near | {"X": X}))]), near["X"])
        _compare(ledger, ledger.call(sg.gradient, f, at=exact, variables="X", shapes=SHAPES), expected)
    if choices.one_in(2):
        f, other = ledger.call(sg.gradient, f, variables="X", shapes=SHAPES), slope
    ledger.expect(ledger.ask(sg.check_equal, f, f"(1 + ({margin})) ({other})", shapes=SHAPES), margin == "0")
