"""Identities with inverses, determinants and Kronecker products, against SymPy's matrices of fractions."""

import random
import re

import sympy

import symgd as sg

SIDES = {"A": "nn", "B": "nn", "C": "nn", "U": "nm", "Y": "nm", "V": "mn", "Z": "mn", "W": "mm", "u": "n1", "v": "n1"}
SHAPES = {name: " x ".join(sides.removesuffix("1")) for name, sides in SIDES.items()} | {"t": "scalar"}
# Each is text for symgd and, with * for the product, Python for the oracle. Some hold only for special matrices.
CLAIMS = (
    ("det(I_n + U*V)", "det(I_m + V*U)"),
    ("det(t*I_n + A*B)", "det(t*I_n + B*A)"),
    ("det(t*I_n + U*V)", "det(t*I_m + V*U)"),
    ("t**m*det(t*I_n + U*V)", "t**n*det(t*I_m + V*U)"),
    ("det(I_n + A*B*C)", "det(I_n + B*A*C)"),
    ("det(A)*(1 + trace(u*transpose(v)*inv(A)))", "det(A + u*transpose(v))"),
    ("det(A)*det(W)*det(inv(W) + V*inv(A)*U)", "det(A + U*W*V)"),
    ("det(A - B)*det(A + B)", "det(A*A - B*B)"),
    ("inv(A) - inv(A)*U*inv(inv(W) + V*inv(A)*U)*V*inv(A)", "inv(A + U*W*V)"),
    ("inv(A) - inv(A)*U*inv(W + V*inv(A)*U)*V*inv(A)", "inv(A + U*W*V)"),
    ("inv(I_n + U*V)", "I_n - U*inv(I_m + V*U)*V"),
    ("inv(t*I_n + U*V)*U", "U*inv(t*I_m + V*U)"),
    ("inv(inv(A) + inv(B))", "B*inv(A + B)*A"),
    ("inv(inv(A) + inv(B))", "A*B*inv(A + B)"),
    ("trace(inv(I_n + U*V)) - n", "trace(inv(I_m + V*U)) - m"),
    ("transpose(u)*inv(I_n + A*B)*A*v", "transpose(u)*A*inv(I_n + B*A)*v"),
    ("kron(U, A)*kron(V, B)", "kron(U*V, A*B)"),
    ("kron(A, B)", "kron(B, A)"),
    ("transpose(kron(U, u, V))", "kron(transpose(U), transpose(u), transpose(V))"),
    ("inv(kron(A, W))", "kron(inv(A), inv(W))"),
    ("det(kron(A, W))", "det(A)**m*det(W)**n"),
    ("det(kron(A, W))", "det(A)**n*det(W)**m"),
)
STAND_INS = {
    "A": ("A", "transpose(A)", "(A + C)", "(2*A)", "inv(A)"),
    "B": ("B", "(-B)", "(B*C)", "(t*B)", "(B + I_n)"),
    "U": ("U", "(U + Y)", "(C*U)", "transpose(Z)"),
    "V": ("V", "transpose(U)", "(-V)", "(V - Z)"),
}
SLIPS = (("+", "-"), ("*A", "*transpose(A)"), ("*U", "*(1 + 10**-30)*U"), ("I_n", "(1 + 10**-30)*I_n"), ("B", "inv(B)"))


class Singular(Exception):
    pass


def _inverse(matrix):
    if matrix.det() == 0:
        raise Singular
    return matrix.inv()


def _value(text, values):
    """None where it is undefined."""
    functions = {"det": sympy.det, "inv": _inverse, "trace": sympy.trace, "transpose": sympy.Matrix.transpose}
    ones = {f"I_{side}": sympy.eye(values[side]) for side in "nm"}
    try:
        found = eval(text.replace("10**-30", "tiny"), functions | ones | values | _OTHERS)
    except Singular:
        return None
    return sympy.Matrix(found if isinstance(found, sympy.MatrixBase) else [found])


_OTHERS = {"kron": sympy.kronecker_product, "tiny": sympy.Rational(1, 10**30)}


def _drawn(rng, n, m, reach):
    sizes = {"n": n, "m": m, "1": 1}
    arrays = {k: sympy.Matrix(sizes[a], sizes[b], lambda *_: rng.randint(-reach, reach)) for k, (a, b) in SIDES.items()}
    return arrays | {"n": n, "m": m, "t": sympy.Integer(rng.randint(-reach, reach))}


def inverse_identities(choices, ledger):
    chosen = {name: choices.pick(options) if choices.one_in(2) else name for name, options in STAND_INS.items()}
    sides = [re.sub(r"\b[ABUV]\b", lambda found: chosen[found[0]], side) for side in choices.pick(CLAIMS)]
    if choices.one_in(3):
        sides[1] = sides[1].replace(*choices.pick(SLIPS), 1)
    reference, answer = sides[::-1] if choices.one_in(4) else sides
    verdict = ledger.ask(sg.check_equal, reference, answer, shapes=SHAPES)
    rng = random.Random(0)

    def fails(values):
        return (expected := _value(reference, values)) is not None and _value(answer, values) != expected

    if verdict.status == "proved":  # Entries of -1, 0 and 1 often make a matrix singular.
        plan = [(1, 2, 1), (2, 1, 1), (2, 2, 1)] * 4 + [(3, 2, 5), (2, 3, 5)]
        ledger.require(not any(fails(_drawn(rng, *sizes)) for sizes in plan), "it fails on random matrices")
    elif verdict.status == "refuted" and verdict.witness.points:
        witness = dict(verdict.witness.points[0])
        sizes = [int(witness.get(side, 1)) for side in "nm"]
        ledger.require(fails(_drawn(rng, *sizes, 1) | witness), f"it holds at {witness}")
