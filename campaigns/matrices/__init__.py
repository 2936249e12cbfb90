"""Soundness of the results with `shapes=`: `python -m campaigns.matrices [--cases N] [--seed S]`.

A proof for all sizes is rechecked on explicit matrices of several sizes, and a witness by substitution, at 120 digits.
"""

import random

import sympy
from sympy import Matrix, diag, eye

import symgd as sg
from campaigns.matrices.extremes import extreme_slopes, thresholds
from campaigns.matrices.formulas import DIGITS, FUNCTIONS, NOISE, SHAPES, SIZES, differ, formula, values
from campaigns.matrices.points import kinks, singular, ties
from campaigns.matrices.reading import printing, restrictions
from campaigns.soundness.ledger import Ledger
from campaigns.soundness.oracles import Undefined

STEP = sympy.Rational(1, 10**30)


def _inv(a):
    if abs(a.det("berkowitz")) < NOISE * (1 + a.norm(1)) ** a.rows:
        raise Undefined
    # Elimination would pivot on an entry that is zero but for rounding.
    return a.adjugate("berkowitz") / a.det("berkowitz")


def _shifted(a):
    return _inv(a + eye(a.rows))


def _tr(a):
    return Matrix([a.trace()])


def _det(a):
    return Matrix([a.det("berkowitz")])


def _logistic(u):
    return u.applyfunc(FUNCTIONS["sigmoid({})"])


# In square a and b and a column u. Any two forms in a group have one shape, and some of them are equal.
GROUPS = (
    {
        "{a} {u}": lambda a, b, u: a * u,
        "{a}^T {u}": lambda a, b, u: a.T * u,
        "{b}^-1 {b} {a} {u}": lambda a, b, u: _inv(b) * b * a * u,
        "{b}^-1 {a} {b} {u}": lambda a, b, u: _inv(b) * a * b * u,
        "{a} {b}^T {b}^-1 {u}": lambda a, b, u: a * b.T * _inv(b) * u,
        "{a} diag({u}) 1_d": lambda a, b, u: a * u,
    },
    {
        "({a} {b} + I)^-1 {a}": lambda a, b, u: _shifted(a * b) * a,
        "{a} ({b} {a} + I)^-1": lambda a, b, u: a * _shifted(b * a),
        "{a} ({a} {b} + I)^-1": lambda a, b, u: a * _shifted(a * b),
        "{a} - {a} {b} ({a} {b} + I)^-1 {a}": lambda a, b, u: a - a * b * _shifted(a * b) * a,
    },
    {
        "tr({a} {b})": lambda a, b, u: _tr(a * b),
        "tr({b}^T {a}^T)": lambda a, b, u: _tr(b.T * a.T),
        "sum({a} .* {b})": lambda a, b, u: Matrix([sum(a.multiply_elementwise(b))]),
        "sum({a} .* {b}^T)": lambda a, b, u: Matrix([sum(a.multiply_elementwise(b.T))]),
        "diag({a})^T diag({b})": lambda a, b, u: a.diagonal() * b.diagonal().T,
    },
    {
        "det({a} + I)": lambda a, b, u: _det(a + eye(a.rows)),
        "det({a}^T + I)": lambda a, b, u: _det(a.T + eye(a.rows)),
        "-det(-{a} - I)": lambda a, b, u: -_det(-a - eye(a.rows)),
    },
    {
        "{a} sigmoid({u})": lambda a, b, u: a * _logistic(u),
        "{a} (1 - sigmoid(-{u}))": lambda a, b, u: a * _logistic(u),
        "{a} (1 + tanh({u}/2))/2": lambda a, b, u: a * _logistic(u),
        "{a} diag(1 + exp({u}))^-1 exp({u})": lambda a, b, u: a * _logistic(u),
        "{a} diag(1 + exp({u}))^-1 1_d": lambda a, b, u: a * _logistic(-u),
        "diag(sigmoid({u})) {a} 1_d": lambda a, b, u: diag(*_logistic(u)) * a * sympy.ones(a.rows, 1),
    },
)


def _rounded(point):
    return {
        name: (value if isinstance(value, sympy.MatrixBase) else Matrix([value])).evalf(DIGITS)
        for name, value in point.items()
    }


def _samples(rng):
    return [_rounded(values(rng, sizes)) for sizes in (*SIZES, {"n": 2, "d": 1}, {"n": 5, "d": 4})]


def _witnessed(rng, point):
    """A witness leaves out the names that cancel, so any values serve for those."""
    return _rounded(values(rng, {"n": int(point.get("n", 1)), "d": int(point.get("d", 1))}) | dict(point))


def identities(rng, ledger):
    parts = [formula(rng, "d", columns, rng.choice([0, 0, 1]), "A") for columns in "dd1"]
    forms = rng.sample(list(rng.choice(GROUPS).items()), 2)
    texts = {name: f"({text})" for name, (text, _) in zip("abu", parts, strict=True)}
    verdict = ledger.ask(sg.check_equal, *(pattern.format(**texts) for pattern, _ in forms), shapes=SHAPES)

    def holds(at):
        """None where the reference is undefined."""
        sides = []
        for _, meaning in forms:
            try:
                sides.append(meaning(*(explicit(at).evalf(DIGITS) for _, explicit in parts)))
            except Undefined:
                return False if sides else None
        return not differ(*sides)

    if verdict.status == "proved":
        ledger.require(False not in map(holds, _samples(rng)), "it fails on explicit matrices")
    elif verdict.status == "refuted":
        ledger.require(holds(_witnessed(rng, verdict.witness.points[0])) is False, "it holds at the witness")


def gradients(rng, ledger):
    """The gradient as it prints, or that times a number a hair above 1, typed back as an answer."""
    text, explicit = formula(rng, "1", "1", rng.choice([2, 3]), name := rng.choice("wwA"))
    gradient = ledger.call(sg.gradient, text, variables=name, shapes=SHAPES, may_refuse=sg.LimitError)
    at = values(rng, rng.choice(SIZES))

    def slope(i, j):
        move = Matrix(*at[name].shape, lambda r, c: STEP * int((r, c) == (i, j)))
        above, below = (explicit(_rounded(at | {name: at[name] + side * move}))[0] for side in (1, -1))
        return (above - below) / (2 * STEP)

    slopes, scale = Matrix(*at[name].shape, slope), rng.choice(["1", "(1 + 10^-20)"])
    ledger.require(not differ(gradient.at(at).evalf(DIGITS), slopes, STEP), "central differences disagree")
    verdict = ledger.ask(sg.check_equal, gradient, f"{scale}*({gradient})", shapes=SHAPES, may_refuse=sg.LimitError)
    ledger.expect(verdict, True if scale == "1" else False if differ(slopes, 0 * slopes, STEP) else None)


def curvature(rng, ledger):
    (inner, explicit), (outer, function) = (
        formula(rng, "n", "1", rng.choice([0, 1]), "w"),
        rng.choice(list(FUNCTIONS.items())),
    )
    (more, extra), side = formula(rng, "1", "1", rng.choice([0, 1, 2]), "w"), rng.choice([-1, 0, 0, 1])
    text = f"sum({outer.format(f'X w + {inner}')}) + ({side})*{more}"
    verdict = ledger.ask(sg.check_convex, text, variables="w", shapes=SHAPES)

    def f(at):
        return (sum(map(function, at["X"] * at["w"] + explicit(at))) + side * extra(at)[0]).evalf(DIGITS)

    if verdict.status == "proved":
        chords = ((at, at["w"].applyfunc(lambda _: rng.randint(-3, 3))) for at in _samples(rng) for _ in range(3))
        ledger.require(not any(_bulges(f, *chord) for chord in chords), "a chord lies under the graph")
    elif verdict.status == "refuted":
        ledger.require(shows_not_convex(rng, f, verdict.witness), "the graph does not curve down at the witness")


def _bulges(f, at, w):
    """Whether the chord from the point to the one with another w lies under the graph at its middle."""
    return 2 * f(at | {"w": (at["w"] + w) / 2}) - f(at) - f(at | {"w": w}) > NOISE


def shows_not_convex(rng, f, witness):
    """A witness is a chord, or one point with a direction, along which some second difference must be negative."""
    at = _witnessed(rng, witness.points[0])
    if len(witness.points) == 2:
        return bool(_bulges(f, at, witness.points[1]["w"]))
    direction = Matrix([dict(witness.direction).get(f"w[{i + 1}]", 0) for i in range(at["w"].rows)])
    steps = (direction / 10**k for k in (3, 10, 20, 30))
    return any(_bulges(f, at | {"w": at["w"] - step}, at["w"] + step) for step in steps)


FAMILIES = (thresholds, identities, gradients, curvature, restrictions)
VALUES = (extreme_slopes, printing, kinks, singular, ties)
"""The families that judge values and texts, and ask for no verdict."""


def run(cases, seed, timeout=2.0, report=lambda line: None, families=FAMILIES + VALUES):
    ledger = Ledger(timeout, report)
    for turn in range(cases):
        for family in families:
            with ledger.case(family.__name__, f"{seed}:{turn}"):
                family(random.Random(f"{seed}:{turn}:{family.__name__}"), ledger)
    return ledger
