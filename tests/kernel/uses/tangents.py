"""Signs from a tangent and from a chord."""

from symgd.core.terms import ONE, ZERO
from symgd.kernel.formulas.signs import AboveChord, AboveTangent
from tests.kernel.uses import Use, on, t
from tests.kernel.uses.formulas import sign

LINE = on("")
USES = [
    Use(AboveTangent("x", ZERO, LINE), sign("exp(x) - 1 - x", ">="), sign("exp(x) - 1 - x - 10^-30", ">=")),
    Use(AboveTangent("x", t("y"), LINE), sign("(x - y)^2", ">="), sign("-(x - y)^2", ">=")),
    Use(AboveTangent("x", ZERO, LINE), sign("x^2 + x", ">=", "x >= 0"), sign("x^2 + x", ">=")),
    Use(AboveTangent("x", ONE, LINE), None, sign("1 - abs(x)", ">=", "x <= 1")),
    Use(AboveTangent("x", ZERO, LINE, strictly=True), sign("x^2", ">", "x != 0"), sign("x^2", ">")),
    Use(AboveTangent("x", ZERO, on("x >= 0")), sign("x^3", ">=", "x >= 0"), sign("x^3", ">=")),
    Use(AboveTangent("x", -ONE, on("x >= 0")), None, sign("x^3 - 3*x - 2", ">=", "x >= 0")),
    Use(AboveTangent("x", ONE, on("x != 0")), None, sign("1/x^2 + 2*x - 3", ">=", "x != 0")),
    Use(AboveTangent("x", t("x"), LINE), None, sign("x", ">=")),
    Use(AboveChord("x", ZERO, ONE), sign("x - x^2", ">=", "0 <= x <= 1"), sign("x^2 - x", ">=", "0 <= x <= 1")),
    Use(AboveChord("x", ZERO, ONE), sign("sqrt(x) - x", ">=", "0 <= x <= 1"), sign("sqrt(x) - x", ">=", "x >= 0")),
    Use(AboveChord("x", ZERO, ONE), None, sign("x - x^2 - 10^-30*x", ">=", "0 <= x <= 1")),
    Use(AboveChord("x", ZERO, ONE, True), sign("x - x^2", ">", "0 < x < 1"), sign("x - x^2", ">", "0 < x <= 1")),
    Use(AboveChord("x", -ONE, ONE), None, sign("abs(x) - 1", ">=", "-1 <= x <= 1")),
    Use(AboveChord("x", ZERO, ONE), None, sign("Piecewise((0, x <= 0), (x - 1, True))", ">=", "0 <= x <= 1")),
]
