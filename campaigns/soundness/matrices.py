"""Identities between matrices of every size, against NumPy on matrices of whole numbers."""

from dataclasses import dataclass

import numpy as np

import symgd as sg

SIDES = {"X": "nd", "Y": "nd", "A": "dd", "B": "dd", "S": "dd", "w": "d1", "v": "d1", "y": "n1"}
SHAPES = {name: " x ".join(sides.removesuffix("1")) for name, sides in SIDES.items()} | {"S": "d x d symmetric"}
# Plain text, Unicode, LaTeX and the meaning.
OPERATIONS = {
    "+": ("({} + {})", "({} + {})", r"\left({} + {}\right)", np.add),
    "-": ("({} - {})", "({} − {})", r"\left({} - {}\right)", np.subtract),
    "@": ("({} * {})", "({} {})", r"\left({} \, {}\right)", np.matmul),
    "entrywise": ("({} .* {})", "({} ⊙ {})", r"\left({} \odot {}\right)", np.multiply),
    "T": ("({}^T)", "({}ᵀ)", r"\left({}^\top\right)", np.transpose),
    "trace": ("tr({})", "tr({})", r"\operatorname{{tr}}\left({}\right)", lambda a: np.array([[a.trace()]], object)),
    "norm": (
        "(||{}||_F^2)",
        "(‖{}‖_F²)",
        r"\left(\lVert {} \rVert_F^2\right)",
        lambda a: np.array([[(a * a).sum()]], object),
    ),
}


@dataclass(frozen=True)
class Matrix:
    head: str
    parts: tuple = ()

    def __add__(self, other):
        return Matrix("+", (self, other))

    def __sub__(self, other):
        return Matrix("-", (self, other))

    def __matmul__(self, other):
        return Matrix("@", (self, other))

    def __mul__(self, other):
        return Matrix("entrywise", (self, other))

    def of(self, operation):
        return Matrix(operation, (self,))

    @property
    def T(self):
        return self.of("T")

    def text(self, notation):
        parts = [part.text(notation) for part in self.parts]
        return OPERATIONS[self.head][notation].format(*parts) if parts else self.head

    def value(self, arrays):
        parts = [part.value(arrays) for part in self.parts]
        return OPERATIONS[self.head][-1](*parts) if parts else arrays[self.head]


# Of square a, b and c, and a column u. Some are identities, and the others only for special matrices.
CLAIMS = (
    lambda a, b, c, u: ((a @ b).T, b.T @ a.T),
    lambda a, b, c, u: ((a @ b).T, a.T @ b.T),
    lambda a, b, c, u: ((a @ b @ c).of("trace"), (c @ a @ b).of("trace")),
    lambda a, b, c, u: ((a @ b @ c).of("trace"), (b @ a @ c).of("trace")),
    lambda a, b, c, u: ((a @ u).of("norm"), u.T @ a.T @ a @ u),
    lambda a, b, c, u: ((a @ u).of("norm"), u.T @ a @ a.T @ u),
    lambda a, b, c, u: (u.T @ a @ u, (a.T @ u @ u.T).of("trace")),
    lambda a, b, c, u: ((a + b) @ (a - b), a @ a - b @ b),
    lambda a, b, c, u: ((a * b).T @ u, (b.T * a.T) @ u),
    lambda a, b, c, u: ((a * b) @ c, a * (b @ c)),
    lambda a, b, c, u: ((a + a.T) @ u, (a + a) @ u),
)


def _drawn(choices, rows, columns, depth):
    names = [Matrix(name) for name, sides in SIDES.items() if sides == rows + columns]
    names += [Matrix(name).T for name, sides in SIDES.items() if sides == columns + rows]
    if depth == 0 or choices.one_in(3):
        return choices.pick(names)
    if choices.one_in(2):
        inner = choices.pick("nd")
        return _drawn(choices, rows, inner, 0) @ _drawn(choices, inner, columns, 0)
    return Matrix(choices.pick(("+", "-", "entrywise")), tuple(_drawn(choices, rows, columns, depth - 1) for _ in "ab"))


def _arrays(rng, n, d):
    sizes = {"n": n, "d": d, "1": 1}
    arrays = {name: rng.integers(-9, 10, [sizes[s] for s in sides]).astype(object) for name, sides in SIDES.items()}
    return arrays | {"S": arrays["S"] + arrays["S"].T}


def matrix_identities(choices, ledger):
    parts = [_drawn(choices, "d", columns, choices.integer(0, 2)) for columns in "ddd1"]
    left, right = choices.pick(CLAIMS)(*parts)
    verdict = ledger.ask(sg.check_equal, *(side.text(choices.integer(0, 2)) for side in (left, right)), shapes=SHAPES)
    rng = np.random.default_rng(0)
    if verdict.status == "proved":
        samples = (_arrays(rng, n, d) for n, d in ((1, 2), (3, 2), (2, 3), (6, 5)))
        ledger.require(all((left.value(a) == right.value(a)).all() for a in samples), "it fails on random matrices")
    elif verdict.status == "refuted":
        witness = verdict.witness.points[0]
        arrays = {name: np.array(witness[name].tolist(), object) for name in SIDES if name in witness}
        is_fair = "S" not in arrays or (arrays["S"] == arrays["S"].T).all()
        ledger.require(is_fair and (left.value(arrays) != right.value(arrays)).any(), f"it holds at {witness}")
