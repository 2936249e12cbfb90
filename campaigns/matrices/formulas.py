"""Random formulas in matrices, each with its value on SymPy's explicit matrices."""

import sympy

DIGITS, NOISE = 120, sympy.Float("1e-70")
SIDES = {"X": "nd", "Y": "nd", "A": "dd", "S": "dd", "w": "d1", "b": "d1", "y": "n1", "c": "11"}
SHAPES = {name: " x ".join(sides) for name, sides in SIDES.items()} | {"S": "d x d symmetric"}
SIZES = [{"n": 1, "d": 2}, {"n": 3, "d": 2}, {"n": 2, "d": 3}]
FUNCTIONS = {
    "sin({})": sympy.sin,
    "tanh({})": sympy.tanh,
    "sigmoid({})": lambda u: 1 / (1 + sympy.exp(-u)),
    "log(1 + exp({}))": lambda u: sympy.log(1 + sympy.exp(u)),
    "({}).^2": lambda u: u**2,
    "(1./(1 + ({}).^2))": lambda u: 1 / (1 + u**2),
}


def formula(rng, rows, columns, depth, variable, functions=FUNCTIONS):
    """Text of the given shape, and a function from explicit matrices to its value."""

    def sub(r, c):
        return formula(rng, r, c, depth - 1, variable, functions)

    kind = rng.choice(["product"] * 4 + ["sum", "entrywise", "function", "scaled", "special", "special"])
    if depth <= 0:
        names = [name for name, sides in SIDES.items() if sides in (rows + columns, columns + rows)]
        if not names:
            return "(X Y^T)", lambda v: v["X"] * v["Y"].T
        name = variable if variable in names and rng.random() < 0.6 else rng.choice(names)
        if SIDES[name] == rows + columns and (rows != columns or rows == "1" or rng.random() < 0.5):
            return name, lambda v: v[name]
        return f"({name}^T)", lambda v: v[name].T
    if kind == "product":
        inner = rng.choice("nddd1")
        (a, f), (b, g) = sub(rows, inner), sub(inner, columns)
        return f"({a} * {b})", lambda v: f(v) * g(v)
    if kind == "special" and rows == columns == "1":
        side = rng.choice("nd")
        (a, f), (b, g) = sub(side, side), sub(side, "1")
        return rng.choice(
            [
                (f"tr({a})", lambda v: sympy.Matrix([f(v).trace()])),
                (f"||{a}||_F^2", lambda v: sympy.Matrix([sum(x**2 for x in f(v))])),
                (f"||{b}||^2", lambda v: g(v).T * g(v)),
                (f"(sum_i ({b})_i)", lambda v: sympy.Matrix([sum(g(v))])),
                (f"logsumexp({b})", lambda v: sympy.Matrix([sympy.log(sum(map(sympy.exp, g(v))))])),
            ]
        )
    if kind == "special" and rows == columns:
        a, f = formula(rng, rows, "1", 0, variable)
        if rng.random() < 0.5:
            return f"diag({a})", lambda v: sympy.diag(*f(v))
        return f"({a} {a}^T + 2 I)^-1", lambda v: (f(v) * f(v).T + 2 * sympy.eye(f(v).rows)).inv("LU")
    (a, f), (b, g) = sub(rows, columns), sub(rows, columns)
    if kind == "sum":
        return f"({a} - 2 {b})", lambda v: f(v) - 2 * g(v)
    if kind == "entrywise":
        return f"({a} .* {b})", lambda v: f(v).multiply_elementwise(g(v))
    if kind == "scaled":
        return f"(c/3 * {a})", lambda v: v["c"][0] / 3 * f(v)
    pattern = rng.choice(list(functions))
    return pattern.format(a), lambda v: f(v).applyfunc(functions[pattern])


def values(rng, sizes):
    sizes = sizes | {"1": 1}
    found = {
        name: sympy.Matrix(sizes[r], sizes[c], lambda i, j: sympy.Rational(rng.choice([-2, -1, 1, 2, 3]), 3))
        for name, (r, c) in SIDES.items()
    }
    return found | {"S": found["S"] + found["S"].T}


def differ(left, right, noise=NOISE):
    return any(abs(x - y).evalf(DIGITS) > noise * (1 + abs(x)) for x, y in zip(left, right, strict=True))
