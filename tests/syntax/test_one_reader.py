"""The same text means the same in written-out form, with shapes and in a proof, or is refused in the same way."""

import math
import random
from fractions import Fraction

import pytest

import symgd as sg
from symgd.core.balls import ball
from symgd.core.errors import InputError, ParseError
from symgd.core.formula import Formula
from symgd.core.matrices.instances import Instance
from symgd.core.matrices.shapes import Shape
from symgd.core.terms import num
from symgd.kernel.gram.forms import Form, Vector, atom
from symgd.proofs.reader import Reader
from symgd.proofs.scope import Scope
from symgd.syntax.algebras.algebra import SCALAR
from symgd.syntax.algebras.tables import table
from symgd.syntax.explicit import ExplicitReader
from symgd.syntax.matrices.reader import Conventions, ShapesReader
from symgd.syntax.matrices.text import EVERYWHERE
from symgd.syntax.names import Vocabulary
from symgd.syntax.parsing import parse_tree

SCALARS = {"a": Fraction(3, 7), "b": Fraction(11, 5), "t": Fraction(2)}
VECTORS = {"u": (2, -3), "v": (5, 7), "x": (1, 4)}
NAMES = Vocabulary((*SCALARS, *VECTORS), closed=True, arrays=tuple(VECTORS))


class AtAPoint(ExplicitReader):
    def name(self, node):
        if node.value == "T":
            return super().name(node)
        entries = VECTORS.get(node.value) or (SCALARS[node.value],)
        return table(len(entries), 1, [Formula(num(entry)) for entry in entries])


def written_out(tree):
    reader = AtAPoint(NAMES)
    reader.arrays = VECTORS
    return [float(ball(entry.term)) for entry in reader.read(tree).entries]


def with_shapes(tree):
    shapes = dict.fromkeys(SCALARS, SCALAR) | dict.fromkeys(VECTORS, Shape("d"))
    formula = ShapesReader(shapes, EVERYWHERE, Conventions()).whole(tree, None)
    scalars = {name: num(value) for name, value in {**SCALARS, "d": 2}.items()}
    arrays = {name: tuple((num(entry),) for entry in entries) for name, entries in VECTORS.items()}
    return [float(ball(entry)) for row in Instance(scalars, arrays).rows(formula) for entry in row]


def in_a_proof(tree):
    values = {
        name: Form.of(value.numerator).scaled(Form.of(value.denominator).ratio.inverse())
        for name, value in SCALARS.items()
    }
    values |= {name: Vector.of(atom("point", name)) for name in VECTORS}
    found = evaluated(Reader(Scope(values)).value(tree))
    return found if isinstance(found, list) else [found]


def evaluated(part):
    if isinstance(part, Vector):
        return [sum(float(c.at({})) * VECTORS[a.args[0]][k] for a, c in part.terms.items()) for k in (0, 1)]
    if isinstance(part, Form):
        return sum(float(c.at({})) * math.prod(map(evaluated, atoms)) for atoms, c in part.terms.items())
    if part.kind == "inner":
        return sum(p * q for p, q in zip(*(VECTORS[a.args[0]] for a in part.args), strict=True))
    return {"norm": lambda v: math.hypot(*v), "abs": abs, "root": math.sqrt}[part.kind](evaluated(part.args[0]))


NOTATIONS = (written_out, with_shapes, in_a_proof)
# P is a positive parameter, S any scalar and V a vector.
RULES = {
    "P": (
        "(P + P)",
        "(P*P)",
        "(P/P)",
        "(P)^2",
        "(P)^-1",
        r"\frac{P}{P}",
        "pow(P, 2)",
        "(P)²",
        "[P + P]",
        "Rational(P, 3)",
    ),
    "S": (
        *(
            "(S + S)",
            "(S - S)",
            "(P*S)",
            "(S/P)",
            "(-S)",
            "(S)^2",
            "|(S)|",
            "max(S, S)",
            "min(S, P)",
            "sqrt(P)",
            "(P)^(1/2)",
        ),
        *(
            "⟨V, V⟩",
            "(V^T V)",
            "(V' V)",
            "(V·V)",
            r"(V \cdot V)",
            "dot(V, V)",
            "‖V‖",
            "norm(V)",
            "‖V‖²",
            r"(V^\top (P) V)",
        ),
        *("(transpose(V)*V)", "((V^T + V^T) V)", "(V^T V)'", "(3!*S)"),
    ),
    "V": ("(V + V)", "(V - V)", "(P*V)", "(V*P)", "(V/P)", "(-V)", "(V^T)^T", "(V + 0)", "[V - V]"),
}
LEAVES = {"P": ("a", "b", "2", "0.5"), "S": ("a", "b", "3"), "V": ("u", "v")}


def generated(draw, kind, depth, slips=0.0):
    if draw.random() < slips:
        kind = "V" if kind != "V" else "P"
    if not depth:
        return draw.choice(LEAVES[kind])
    return "".join(generated(draw, c, depth - 1, slips) if c in RULES else c for c in draw.choice(RULES[kind]))


def outcomes(text):
    tree, found = parse_tree(text, NAMES), []
    for notation in NOTATIONS:
        try:
            found.append(notation(tree))
        except InputError as error:
            found.append(error)
    return found


def test_a_formula_has_one_value_in_every_notation():
    draw, count = random.Random(1), 0
    for _ in range(200):
        text = generated(draw, draw.choice("SV"), draw.randint(1, 3))
        first, *others = outcomes(text)
        if isinstance(first, InputError):
            assert [str(other) for other in others] == [str(first)] * 2, text
            continue
        count += 1
        assert others == [pytest.approx(first, abs=1e-6)] * 2, text
    assert count > 180


def test_a_slip_of_shape_is_never_read_in_two_ways():
    """Shapes let a scalar spread over a vector, and a proof takes |v| for a length. Nothing else may differ."""
    draw, refused = random.Random(2), 0
    for _ in range(250):
        text = generated(draw, draw.choice("SV"), draw.randint(1, 2), slips=0.25)
        written, shaped, proof = found = outcomes(text)
        values = [value for value in found if isinstance(value, list)]
        assert all(value == pytest.approx(values[0], abs=1e-6) for value in values), text
        if isinstance(shaped, ParseError):
            refused += 1
            assert isinstance(written, InputError) or "⟨" in text, text
            assert isinstance(proof, InputError) or "|" in text, text
    assert refused > 20


@pytest.mark.parametrize(
    ("text", "problem"),
    [
        ("x^{(t+1)}", "one of a sequence"),
        ("u^+v", r"\^\+ is not supported"),
        ("a^+b", r"\^\+ is not supported"),
        ("(a + b)'", "only a vector or a matrix has a transpose"),
        ("[a + b]'", "only a vector or a matrix has a transpose"),
        ("sqrt(u^T u)'", "For a derivative"),
        ("u v", "write a\\^T b"),
        ("<u, v, x>", "an inner product has two vectors"),
        ("sqrt(a, b)", "takes 1 argument, not 2"),
        ("a!", "a factorial needs a whole number"),
        ("u + u^T", "cannot add"),
        ("(u^T) (v^T)", "cannot multiply"),
        ("sum (a - b)^2", "two readings"),
    ],
)
def test_a_refusal_has_one_cause_and_one_caret(text, problem):
    errors = outcomes(text)
    for error in errors:
        with pytest.raises(ParseError, match=problem):
            raise error
    assert len({error.position for error in errors}) == 1


@pytest.mark.parametrize("text", ["x^t y", "x^{(t+1)} + 1", "w^{(k-1)}", "x⁽ᵗ⁺¹⁾", "max(0, [x, y])"])
def test_likely_vector_notation_is_not_read_as_scalars(text):
    with pytest.raises(ParseError):
        sg.parse(text)


@pytest.mark.parametrize("text", ["x^(t+1)", "x^t*y", "x^t y^(1-t)", "x^{(n+1)}", "diag([[x, 1], [2, y]])"])
def test_what_only_resembles_it_is_read(text):
    assert sg.parse(text).free_symbols


@pytest.mark.parametrize("text", ["log(3 - pi)", "Piecewise((sqrt(3 - pi), x > 0), (0, True))", "(3 - pi)^(1/2)"])
@pytest.mark.parametrize("shapes", [None, {"x": "d"}])
def test_an_undefined_constant_is_found_after_reading(text, shapes):
    with pytest.raises(sg.DomainError, match="undefined"):
        sg.parse(text, shapes=shapes)


def test_the_sign_of_a_constant_exponent_decides_the_domain():
    assert str(sg.Objective("x^(1 - pi) + y^(pi - 1)/log(2)").domain) == "x > 0, y >= 0"
