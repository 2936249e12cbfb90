"""The rules for formulas with shapes."""

from symgd.core.domain import Condition
from symgd.core.function import Function
from symgd.core.matrices.indexed import determinant, index
from symgd.core.matrices.shapes import MatrixFormula, Shape, dimensions
from symgd.core.matrices.values import names_in
from symgd.core.terms import ONE, ZERO, num, var
from symgd.inputs.matrices.calls import parse
from symgd.inputs.matrices.shapes import read_on, read_shapes
from symgd.kernel.formulas.bends import Bend, Chord
from symgd.kernel.formulas.claims import Counterexample
from symgd.kernel.formulas.curvature import Beta, Exceeded, IsConvex, Mu, Reached
from symgd.kernel.matrices.conditions import (
    AsNumbers,
    AtEveryIndex,
    DefiniteMatrix,
    EqualParts,
    Multiplied,
    NonzeroBase,
    NormalEntries,
    RegularProduct,
    Setting,
    SummedLast,
)
from symgd.kernel.matrices.convexity import (
    ConstantHessian,
    ConvexPiece,
    LogDeterminant,
    OuterFunction,
    RayleighQuotient,
    SoftmaxCurvature,
    TermByTerm,
    WeightedParts,
)
from symgd.kernel.matrices.questions import (
    AtSizes,
    EntryByEntry,
    EqualArrays,
    EqualEntries,
    ExtremeEigenvalue,
    ForAllSizes,
    OtherSizes,
    PinnedValues,
)
from symgd.kernel.theorems import AtLeast, AtMost, Not
from tests.kernel.uses import Use

SHAPES = read_shapes(
    {"w": "d", "v": "d", "t": "scalar", "A": "d x d", "B": "d x d"}
    | {"S": "d x d symmetric", "P": "d x d psd", "Q": "d x d positive definite"}
)


def formula(text, on=None):
    return parse(text, SHAPES, on=on).formula


def m(text):
    return formula(text).term


def declared(*formulas):
    used = frozenset().union(*(names_in(formula) for formula in formulas))
    return tuple((name, shape) for name, shape in SHAPES.items() if name in {"w", "t", *used})


def setting(*given, on=None):
    whole = Setting.of(tuple(SHAPES.items()), read_on(on, SHAPES))
    return whole.where(*(Condition(m(text), "!=") for text in given))


def sign(text, relation, *given, on=None):
    return AtEveryIndex(Condition(m(text), relation), setting(*given, on=on))


AT_ZERO = (Reached(Bend({"w[1]": ZERO}, {"w[1]": ONE})),)


def of_vector(text):
    return Function(m(text), ("w",), ("d",), (), read_on(None, SHAPES), (("w", SHAPES["w"]),))


def steep(text, beta):
    return AtLeast(Beta(of_vector(text)), num(beta))


def piece(term, variable="w", on=None):
    return ConvexPiece(m(term) if isinstance(term, str) else term, (variable,), setting(on=on))


def function(text, on=None, variable="w", conditions=None):
    read = formula(text, on)
    shapes = declared(read)
    others = tuple(name for name in (*dict(shapes), *dimensions(dict(shapes))) if name != variable)
    conditions = read.conditions if conditions is None else conditions
    return Function(read.term, (variable,), others, conditions, read_on(on, SHAPES), shapes)


def equal(answer, reference, on=None):
    """With no conditions, as a hand-made claim may be."""
    sides = [MatrixFormula(side.term, side.shape) for side in (formula(answer, on), formula(reference, on))]
    return EqualArrays(*sides, declared(*sides), read_on(on, SHAPES))


def eigenvalue(text, end="λmax"):
    return determinant(*Shape("d", "d").indices, m(text), end)


def values(**given):
    return tuple((name.replace("_", "[") + "]" * ("_" in name), num(x)) for name, x in given.items())


TOP, LOW, IDENTITY = eigenvalue("S"), eigenvalue("S", "λmin"), m("det(I_d)")
HIDDEN_ONE = m("sin(1)^2 + cos(1)^2")
CHORD = Exceeded(Chord({"w[1]": ZERO}, {"w[1]": ONE}))


def gap(text, end="λmax", by_trace=False):
    return piece(RayleighQuotient(eigenvalue(text, end), by_trace).gap(("w",), setting()))


USES = [
    Use(AsNumbers(), sign("||w||^2 + det(Q)", ">"), sign("||w||^2 + det(P)", ">")),
    Use(AsNumbers((Condition(m("w"), "!="),)), sign("w^2", ">", "w"), sign("w^2", ">", "v")),
    Use(
        AsNumbers((Condition(m("det(A B)"), "!="),), True),
        sign("det(A)", "!=", "det(A B)"),
        sign("det(A)", ">", "det(A B)"),
    ),
    # Both facts hold wherever their terms are defined, which is nowhere.
    Use(AsNumbers(tuple(Condition(k * m("sum(log(-1 - w^2))"), ">") for k in (1, -1))), None, sign("t", ">")),
    Use(NonzeroBase(), sign("t^d", "!=", on="t < 0"), sign("t^d", ">", on="t < 0")),
    Use(SummedLast((0,)), sign("sum(w^2 - w + 1)", ">"), sign("sum(w^2 - 2 w + 1)", ">")),
    Use(SummedLast((0,)), None, sign("sum(w)", "!=", "w")),
    Use(SummedLast((0, 1), True), sign("sum_{i,j} w_i P_ij w_j", ">="), sign("sum_{i,j} w_i S_ij w_j", ">=")),
    Use(SummedLast((0, 1), True), None, sign("sum_{i,j} w_i P_ij v_j", ">=")),
    Use(SummedLast((0, 1), True), None, sign("sum_{i,j} w_i Q_ij w_j", ">")),
    Use(DefiniteMatrix(0), sign("det(t I + A^T A)", ">", on="t > 0"), sign("det(t I + A^T A)", ">", on="t >= 0")),
    Use(DefiniteMatrix(0), sign("det(Q)", "!="), sign("det(P)", "!=")),
    Use(
        RegularProduct(IDENTITY, m("det(A)"), m("det(B)")),
        sign("det(A B)", "!=", "det(A)", "det(B)"),
        sign("det(A B)", "!=", "det(A)"),
    ),
    Use(RegularProduct(m("det(A^-1)"), IDENTITY, IDENTITY), None, sign("det(A)", "!=")),
    Use(NormalEntries(), sign("tr(A B) - tr(B A)", "=="), sign("tr(A B) - tr(B^T A)", "==")),
    Use(EqualParts(((m("sign(w)^2"), ONE),)), sign("sum(sign(w)^2) - d", "==", "w"), sign("sum(sign(w)^2) - d", "==")),
    # An exponent that is no longer written as a whole number would leave out the negative bases.
    Use(EqualParts(((m("d"), m("abs(d)")),)), None, sign("t^d", ">=")),
    Use(EqualParts(((num(3), 2 + HIDDEN_ONE),)), None, sign("t^3", ">=")),
    Use(PinnedValues((("t", HIDDEN_ONE),)), None, sign("sum(w)^t", ">=", on="t = 1")),
    Use(EqualParts(((m("t"), m("exp(log(t))")),)), None, sign("t", ">")),
    Use(
        Multiplied(m("det(I + A B)"), index("d", 0)),
        sign("(I + A B)^-1 A - A (I + B A)^-1", "==", "det(I + A B)", "det(I + B A)"),
        sign("(I + A B)^-1 B - B (I + B A)^-1", "==", "det(I + A B)", "det(I + B A)"),
    ),
    Use(Multiplied(m("det(0 A)"), index("d", 0)), None, sign("w", "==")),
    Use(PinnedValues(values(d=1)), sign("A B - B A", "==", on="d < 2"), sign("A B - B A", "==", on="d <= 2")),
    Use(PinnedValues(values(t=2)), piece("t w^T w", on="t = 2"), piece("t w^T w", on="t <= 2")),
    Use(EntryByEntry(), equal("S^T", "S"), equal("A^T", "A")),
    Use(EntryByEntry(), equal("w", "exp(log(w))"), equal("exp(log(w))", "w")),
    Use(EntryByEntry(), equal("1_d", "1", on="d = 1"), equal("1_d", "1")),
    Use(OtherSizes(), Not(equal("w", "w^T")), Not(equal("w", "w^T", on="d = 1")), (Counterexample({"d": num(2)}),)),
    Use(OtherSizes(), None, Not(equal("w", "w^T", on="d < 2")), (Counterexample({"d": 3 * ONE / 2}),)),
    Use(OtherSizes(), None, Not(equal("w", "v")), (Counterexample({"d": num(2)}),)),
    Use(ConstantHessian(), piece("||A w - v||^2"), piece("w^T S w")),
    Use(ConstantHessian(), None, piece("tr(P P) - 2 ||P||_F^2 + tr(P)^2", "P")),
    Use(ConstantHessian(), None, piece("sum(w^4) - sum(w^3)")),
    Use(WeightedParts(((var("t"), m("||w||_1")),)), piece("t ||w||_1", on="t >= 0"), piece("t ||w||_1")),
    Use(WeightedParts(((m("w^T w"), m("1")),)), None, piece("-w^T w")),
    Use(WeightedParts(((m("sqrt(t)"), m("sqrt(t) w^T w")),)), None, piece("t w^T w")),
    Use(TermByTerm(), piece("sum(w^4 + w^3 + w^2)"), piece("sum(w^4 + 2 w^3 + w^2)")),
    Use(TermByTerm(), piece("log(sum(exp(A w)))"), piece("log(sum(w^2 + 1))")),
    Use(OuterFunction(), piece("exp(v^T w)"), piece("exp(-w^T w)")),
    Use(OuterFunction(((m("w^T w"), "square"),)), piece("sqrt(1 + w^T w)"), piece("log(1 + w^T w)")),
    Use(OuterFunction(((m("||w||_1"), "size"),)), piece("||w||_1^2"), piece("(||w||_1 - 1)^2")),
    Use(OuterFunction(((m("w^T w - 1"), "size"),)), None, piece("(w^T w - 1)^2")),
    Use(OuterFunction(((m("||w||_1"), "square"),)), None, piece("sqrt(||w||_1)")),
    Use(OuterFunction(((m("sum(w^4 - w)"), "convex"),)), piece("exp(sum(w^4 - w))"), piece("exp(-sum(w^4 - w))")),
    Use(OuterFunction(((m("sum(1 - w^2)"), "concave"),)), piece("exp(-sum(1 - w^2))"), piece("exp(sum(1 - w^2))")),
    Use(OuterFunction(((m("sum(exp(w))"), "log-convex"),)), piece("log(1 + sum(exp(w)))"), piece("-log(sum(exp(w)))")),
    Use(OuterFunction(((m("sum(1 + w^2)"), "log-convex"),)), None, piece("log(sum(1 + w^2))")),
    Use(LogDeterminant(0), piece("-log(det(Q))", "Q"), piece("-log(det(S))", "S")),
    Use(LogDeterminant(0), None, piece("-log(det(I + A - A^T))", "A")),
    Use(SoftmaxCurvature(), piece("sum(w^2)/4 - log(sum(exp(w)))"), piece("sum(w^2)/5 - log(sum(exp(w)))")),
    Use(RayleighQuotient(TOP), gap("S"), piece(-gap("S").term)),
    Use(RayleighQuotient(LOW), gap("S", "λmin"), piece(-gap("S", "λmin").term)),
    Use(RayleighQuotient(eigenvalue("A")), None, gap("A")),
    Use(RayleighQuotient(eigenvalue("P"), True), gap("P", by_trace=True), None),
    Use(RayleighQuotient(TOP, True), None, gap("S", by_trace=True)),
    Use(ForAllSizes(), IsConvex(function("-sum(log(w))")), IsConvex(function("sum(1/w^2)", conditions=()))),
    Use(ForAllSizes(), AtMost(Beta(function("-sum(cosh(w))")), ZERO), AtMost(Beta(function("-||w||_1")), ZERO)),
    Use(ForAllSizes(), None, AtMost(Beta(function("-||w||")), ZERO)),
    Use(ForAllSizes(), AtLeast(Mu(function("w^T w")), num(2)), AtLeast(Mu(function("w^T w")), num(3))),
    Use(ForAllSizes(), None, AtMost(Beta(function("w^T w")), 2 + m("sqrt(t)"))),
    Use(
        ExtremeEigenvalue(ONE, num(2), TOP),
        AtLeast(Beta(function("w^T S w - sum(cos(w))")), 1 + 2 * TOP),
        AtLeast(Beta(function("w^T S w - sum(cos(w))/2")), 1 + 2 * TOP),
    ),
    Use(ExtremeEigenvalue(ZERO, num(-2), LOW), None, AtLeast(Beta(function("-w^T S w - w^T w")), -2 * LOW)),
    Use(
        ExtremeEigenvalue(ZERO, num(2), TOP, (m("w^T S w"), ZERO)),
        None,
        AtMost(Mu(function("w^T S w + w^T w")), 2 * TOP),
    ),
    Use(
        ExtremeEigenvalue(ZERO, num(2), LOW, (m("w^T S w"), m("||w||_1"))),
        AtMost(Mu(function("w^T S w + ||w||_1")), 2 * LOW),
        AtMost(Mu(function("w^T S w + ||w||_1 + w^T w")), 2 * LOW),
    ),
    Use(
        ExtremeEigenvalue(ZERO, num(2), LOW, (m("w^T S w"), m("sum(cosh(w))"))),
        None,
        AtMost(Mu(function("w^T S w + sum(cosh(w))")), 2 * LOW),
    ),
    Use(EqualEntries(), steep("sum(w.^2)", 2), steep("mean(w.^2)", 2), AT_ZERO),
    Use(EqualEntries(), None, steep("sum(w.^2)", 3), AT_ZERO),
    Use(EqualEntries(), None, steep("2 w^T w - sum(w) sum(w)/d - d w^T w + w^T w", 2), AT_ZERO),
    Use(EqualEntries(), None, steep("2 w^T w - (w^T w) sum(exp(0 w))", 2), AT_ZERO),
    Use(EqualEntries(), None, AtMost(Mu(of_vector("(w^T w) sum(exp(0 w))")), num(2)), AT_ZERO),
    Use(AtSizes(values(d=1)), equal("A B", "B A", on="d = 1"), equal("A B", "B A")),
    Use(AtSizes((*values(d=1), ("t", HIDDEN_ONE))), None, equal("abs(w)", "w^t", on="d = 1, t = 1")),
    Use(AtSizes(values(d=1, t=0)), None, equal("t w", "0 w", on="d = 1")),
    Use(AtSizes(values(d=1, w_1=0)), None, equal("w", "0 w", on="d = 1")),
    Use(
        AtSizes(values(d=1, t=1, w_1=-1)),
        Not(equal("abs(w)", "w")),
        Not(equal("abs(w)", "exp(log(w))")),
        (Counterexample({}),),
    ),
    Use(AtSizes(values(d=1, t=1, w_1=-1)), None, Not(equal("t w", "0 w", on="t = 0")), (Counterexample({}),)),
    Use(
        AtSizes((*values(d=1, t=0), ("P[1, 1]", -ONE), ("S[1, 1]", -ONE))),
        Not(IsConvex(function("w^T S w"))),
        Not(IsConvex(function("w^T P w"))),
        (CHORD,),
    ),
]
