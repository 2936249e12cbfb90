"""Faults in the rules for log-sum-exp, norms, means, quotients and perspectives."""

from campaigns.faults import Fault

PRODUCTS = "kernel/formulas/convexity"
FAULTS = (
    Fault("any-sign-in-a-product", PRODUCTS, "[*satisfied(signs, goal.domain)]", "[]"),
    Fault("log-sum-exp-taken-as-concave", PRODUCTS, "summands(inner) if side > 0 else (inner,)", "summands(inner)"),
    Fault("norm-of-order-below-one", PRODUCTS, ', Condition(1 - r, ">=")]', "]"),
    Fault("mean-of-order-above-one", PRODUCTS, '[Condition(r * (r - 1), ">=")]', "[]"),
    Fault("shares-above-one", PRODUCTS, "Condition(1 - add(", "Condition(2 - add("),
    Fault("quotient-of-too-low-a-degree", PRODUCTS, "1 / (1 - add(*(k for _, k in below)))", "ONE"),
    Fault("perspective-of-a-curved-scale", "kernel/formulas/convexity", "is_affine(self.scale, goal.variables)", "1"),
    Fault("inner-name-may-be-bounded", "kernel/formulas/calculus", " and fixed.free.isdisjoint(values)", ""),
)
