"""A certificate holds index notation only under declared shapes, and only where it is well formed."""

import json

import pytest

import symgd as sg
from symgd import kernel
from symgd.core.domain import Condition, Domain
from symgd.core.errors import InputError
from symgd.core.function import Function
from symgd.core.matrices.indexed import delta, entry, index, inverse, summed
from symgd.core.matrices.shapes import Shape
from symgd.core.terms import ZERO, node, var
from symgd.core.workers import inline
from symgd.kernel.encoding import Reader
from symgd.kernel.formulas.claims import Comparison, Equal, Holds, Sign
from symgd.kernel.formulas.convexity import Combination
from symgd.kernel.formulas.curvature import Beta, Bowl, IsConvex
from symgd.kernel.theorems import AtMost, Claim, Rejected, Rule, infer
from symgd.results.writing import Writer
from symgd.wording.topics import load_all
from tests.kernel.uses.matrices import function

load_all(kernel)
I, J, K = index("d", 0), index("d", 1), index("n", 0)  # noqa: E741
TOTAL, BOUND = summed(entry("w", I), I), var("d#1")
SHAPES = (("w", Shape("d")), ("A", Shape("d", "d")), ("y", Shape("n")))


def stored(value):
    writer = Writer()
    key = writer.write(value)
    return Reader(json.loads(json.dumps(writer.table))).read(key, Claim if isinstance(value, Claim) else Rule)


@pytest.mark.parametrize(
    "value",
    [
        Sign(TOTAL, ">=", Domain()),
        Holds((Comparison(1 + TOTAL, ">", ZERO),), Domain()),
        Holds((), Domain((Condition(var("t"), ">", (Condition(TOTAL, ">"),)),))),
        Equal(((TOTAL,),), ((ZERO,),), Domain()),
        IsConvex(Function(TOTAL, ("w",), ("d#1",))),
        AtMost(Beta(Function(var("x"), ("x",))), TOTAL),
        Combination(((TOTAL, ZERO),)),
    ],
)
def test_no_scalar_claim_or_rule_holds_index_notation(value):
    with pytest.raises(Rejected, match="index notation"):
        stored(value)


def test_a_function_with_shapes_is_no_subject_for_the_rules_of_formulas():
    claim = IsConvex(function("sum(w)"))
    assert stored(claim) == claim
    with pytest.raises(Rejected, match="written-out"):
        infer(claim, Bowl())


@pytest.mark.parametrize(
    "term",
    [
        entry("w", I),
        var("w"),
        summed(entry("y", I), I),
        summed(entry("A", I), I),
        summed(entry("A", I, I, kind="positive definite"), I),
        summed(delta(I, K), I, K),
        summed(entry("u", I), I),
        summed(I, I),
        summed(var("n"), index("0", 0)),
        node("sum", (BOUND, node("sum", (BOUND, entry("w", BOUND))))),
        node("sum", (I, entry("w", I))),
        node("det", (BOUND, var("n#2"), ZERO)),
    ],
)
def test_a_term_must_fit_its_shapes(term):
    Function(TOTAL, ("w",), ("A", "y", "d", "n"), shapes=SHAPES)
    with pytest.raises(InputError, match="declared shapes"):
        Function(term, ("w",), ("A", "y", "d", "n"), shapes=SHAPES)


def test_a_size_is_no_variable_and_no_inverse_is_taken_as_symmetric():
    with pytest.raises(InputError):
        Function(TOTAL, ("d",), ("A", "y", "w", "n"), shapes=SHAPES)
    term = summed(inverse(I, J, entry("A", I, J), I, J, symmetric=True), I, J)
    with pytest.raises(ValueError, match="not a term"):
        stored(IsConvex(Function(term, ("w",), ("A", "y", "d", "n"), shapes=SHAPES)))


def test_each_kind_of_result_rechecks():
    options = {"shapes": {"X": "n x d", "w": "d", "lam": "scalar"}, "variables": "w", "on": "lam > 0"}
    f, scalar = "mean(log(1 + exp(X w))) + lam ||w||^2", {"shapes": {"x": "scalar"}}
    with inline():
        verdicts = [
            sg.check_equal("w", "(X^T X + lam I)^-1 (X^T X w + lam w)", **options),
            sg.check_equal("w", "2 w", **options),
            sg.check_equal("w", "X w", **options),
            sg.check_equal(sg.gradient("sum(relu(w))", **options), "1[w > 0]"),
            sg.check_convex(f, **options),
            sg.check_convex("sum(w^3)", **options),
            sg.check_smooth(f, "||X||_2^2/n + 2 lam", **options),
            sg.check_smooth(f, "λmax(X^T X)/n", **options),
        ]
        bounds = [call(f, **options) for call in (sg.smoothness, sg.strong_convexity, sg.gradient_lipschitz)]
        for verdict in verdicts:
            assert sg.recheck(verdict.certificate()).status == verdict.status
        for bound in (*bounds, sg.strong_convexity("x^4 + x^3 + x^2", **scalar)):
            assert sg.recheck(bound.certificate()).exact == bound.exact is not None
