"""No rule takes a statement at a vector of another size, and the normal forms of matrices keep their values."""

import pytest

from symgd.kernel.gram import forms
from symgd.kernel.gram.forms import HOLE, Form, Vector, atom, image, square, transposed, unit
from symgd.kernel.gram.logic import Arbitrary, Induction, Lemma, Lemmas, Rewritten, Specialised, WellDefined
from symgd.kernel.gram.ratios import Ratio
from symgd.kernel.gram.setting import Entailed, Follows, Satisfied, Setting
from symgd.kernel.gram.statements import Every, Inequality
from symgd.kernel.gram.substitution import bound, inner, series
from symgd.kernel.theorems import Rejected, premises

A, B = atom("matrix", "A", "n", "d", ""), atom("matrix", "B", "d", "n", "")
x, y, v = (Vector.of(atom("point", name)) for name in ("x", "y", "v'"))
d, n, i, j = map(Ratio.symbol, "dnij")
SIZES = {"A": ("n", "d"), "B": ("d", "n"), "x": ("d",), "v": ("d",), "y": ("n",)}
SETTING = Setting(integers={"d": 1, "n": 1, "j": 0}, sizes=SIZES)
SHORT = Every("v'", "point", Inequality(Form.of(1) - square(v)))


def uses(point):
    name, at = next(iter(point.terms)).args[0], SHORT.at(point)
    yield Satisfied(SETTING, at), Specialised(SHORT, (point,))
    yield Satisfied(SETTING, SHORT), Arbitrary(name)
    lemma = Lemma(Follows(SETTING, square(x), "<=", Form.of(1)), points=((atom("point", "x"), point),))
    yield Entailed(SETTING, (at,)), Lemmas((lemma,))
    yield Follows(SETTING, square(image(A, point)), ">=", Form()), WellDefined()
    yield Follows(SETTING, inner(x, point), ">=", Form()), WellDefined()


@pytest.mark.parametrize(("fitting", "other"), list(zip(uses(x), uses(y), strict=True)))
def test_vector_must_have_the_size(fitting, other):
    assert premises(*fitting)
    with pytest.raises(Rejected, match="sizes"):
        premises(*other)


def test_no_induction_on_a_size():
    claim = Entailed(SETTING, (Inequality(Form.of(d + j)),))
    assert premises(claim, Induction("j"))
    with pytest.raises(Rejected):
        premises(claim, Induction("d"))


def test_map_of_a_power_is_not_rewritten():
    power = atom("iterated", image(B, image(A, Vector.of(HOLE))), j)
    with pytest.raises(Rejected, match="linear map"):
        premises(Entailed(SETTING, (Inequality(-square(image(power, x))),)), Rewritten(HOLE, Vector()))


def summed(body, count):
    return series(bound(body, "i"), count)


def test_only_a_whole_basis_contracts():
    entry = inner(x, unit("d", i))
    assert summed(entry * entry, d) == square(x) != summed(entry * entry, d - 1)
    delta = inner(unit("d", i), unit("d", j))
    assert summed(entry * delta, d) == inner(x, unit("d", j))
    # The index j may be past the size, and is then not the i at which the term is not 0.
    assert summed(delta.scaled(i), d) != Form.of(j)


def test_transposes_and_traces():
    assert inner(y, image(A, x)) == inner(image(transposed(A), y), x) != inner(image(B, y), x)
    rows, columns = unit("n", i), unit("d", i)
    trace = summed(inner(rows, image(A, image(B, rows))), n)
    assert trace == summed(inner(columns, image(B, image(A, columns))), d)
    assert trace != summed(forms.square(image(A, columns)), d)
