"""Faults in index notation, its normal form, and the rules for formulas with shapes."""

from campaigns.faults import Fault

RULES = ("tests/kernel/test_rules.py",)
NOTATION = ("tests/kernel/test_index_notation.py",)
IDENTITIES = ("tests/checks/test_matrices.py",)

FAULTS = (
    Fault("entry-of-any-kind", "core/matrices/shapes", " and t.value == shape.kind", "", NOTATION),
    Fault("index-bound-twice", "core/matrices/shapes", "len(set(bound) - scope)", "len(set(bound))", NOTATION),
    Fault("needs-of-a-term-left-out", "core/matrices/shapes", "[*found, *needed(term, domain)]", "found", RULES),
    Fault(
        "inverse-written-transposed", "core/matrices/instances", "_minor(rows, j, i)", "_minor(rows, i, j)", IDENTITIES
    ),
    Fault(
        "any-inverse-taken-as-symmetric",
        "algebra/matrices/normal",
        "straight == turned",
        "True",
        IDENTITIES,
    ),
    Fault(
        "semidefinite-taken-as-definite", "algebra/matrices/scalars", 'SEMIDEFINITE: ">="}', 'SEMIDEFINITE: ">"}', RULES
    ),
    Fault(
        "negative-weight-allowed", "kernel/matrices/convexity", 'holds(weight, ">=")', 'holds(weight**2, ">=")', RULES
    ),
    Fault(
        "signed-term-taken-as-a-size", "kernel/matrices/convexity", '[setting.holds(term, ">="), claim', "[claim", RULES
    ),
    Fault("kink-taken-as-smooth", "kernel/matrices/questions", ", *smooth(piece, kinks=True)]", "]", RULES),
    Fault(
        "one-size-taken-for-all",
        "kernel/matrices/questions",
        "else list(_forced(self.values, setting))",
        "else []",
        RULES,
    ),
    Fault("any-mean-taken-as-convex", "kernel/matrices/compositions", "for k in (p, q))", "for k in (q,))", RULES),
    Fault("exponents-add-up-past-1", "kernel/matrices/compositions", "1 - add(*counts)", "2 - add(*counts)", RULES),
    Fault("any-edge-taken-as-concave", "kernel/matrices/questions", "ConvexPiece(-h,", "ConvexPiece(0 * h,", RULES),
    Fault("whole-exponent-rewritten", "kernel/matrices/conditions", "not is_whole(old, setting.domain)", "True", RULES),
    Fault("entries-may-interact", "kernel/matrices/questions", 'and "#" not in "".join(t.free)', "", RULES),
    Fault("any-term-is-zero", "kernel/matrices/conditions", 'holds(zero, "==")', 'holds(zero - zero, "==")', RULES),
    Fault("shift-at-any-size", "kernel/matrices/conditions", "n is m or self.shift is ONE", "True", RULES),
    Fault("zero-case-left-out", "kernel/matrices/conditions", 'in ("!=", "==")', 'in ("!=",)', RULES),
    Fault("witness-of-another-kind", "kernel/matrices/questions", ".where(*_open(kinds))", "", RULES),
)
