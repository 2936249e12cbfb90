"""Faults in the check of a proof, and in the rules for written-out formulas."""

from campaigns.faults import Fault

FAULTS = (
    Fault("lower-end-rounded-inward", "algebra/intervals", "return value.lower() if", "return value.upper() if"),
    Fault("upper-end-rounded-inward", "algebra/intervals", "return value.upper() if", "return value.lower() if"),
    Fault("zero-taken-as-positive", "algebra/intervals", "return self.low > 0 or (", "return self.low >= 0 or ("),
    Fault("even-power-taken-as-monotone", "algebra/intervals", "(base if size % 2 else base.magnitude())", "base"),
    Fault("premise-may-be-missing", "kernel/theorems", "len(found) != len(needed) or ", ""),
    Fault("any-theorem-for-a-premise", "kernel/theorems", " or t.claim != c", ""),
    Fault(
        "looser-end-taken-as-tighter",
        "kernel/theorems",
        "order_of(low, high) in (0, 1)",
        "order_of(low, high) is not None",
    ),
    Fault("witness-outside-the-domain", "kernel/formulas/claims", "holds(claim.domain.conditions, point)", "True"),
    Fault("tie-taken-as-refutation", "kernel/formulas/curvature", "evidence.point)) == 1", "evidence.point)) != -1"),
    Fault("corner-taken-as-smooth", "kernel/formulas/curvature", "self.f if self.smooth else None", "None"),
    Fault("signs-of-factors-ignored", "kernel/formulas/signs", "require(total == 1,", "require(True,"),
    Fault("division-by-zero-allowed", "kernel/formulas/signs", 'Sign(self.divisor, ">",', 'Sign(self.divisor, ">=",'),
    Fault("slope-flipped", "kernel/formulas/signs", "Sign(side * derivative(piece", "Sign(-side * derivative(piece"),
    Fault(
        "negative-weight-allowed",
        "kernel/formulas/convexity",
        'satisfied([Condition(weight, ">=")], goal.domain)',
        "[]",
    ),
    Fault("outer-function-may-fall", "kernel/formulas/convexity", ", *self._monotone(a, box)]", "]"),
    Fault("span-may-move", "kernel/formulas/convexity", "not any(end.free for end in ends)", "True"),
    Fault("direction-may-turn", "kernel/formulas/bends", "_require_numbers((direction or {}).values())", "pass"),
    Fault(
        "point-may-be-undefined", "kernel/formulas/bends", "_require_numbers(self.point.values(), moving=True)", "pass"
    ),
    Fault("only-leading-minors", "kernel/formulas/semidefinite", '">" if self.leading and k < size else ">="', '">="'),
    Fault(
        "eigenvalue-test-flipped",
        "kernel/formulas/semidefinite",
        "rational(goal.matrix), 1)",
        "rational(goal.matrix), -1)",
    ),
    Fault("step-twice-too-long", "kernel/descent/lemma", "at_most(1 / lemma.size)", "at_most(2 / lemma.size)"),
)
