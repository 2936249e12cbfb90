"""Faults in the bounds on Hessians, and in constants that are formulas."""

from campaigns.faults import Fault

FAULTS = (
    Fault("cap-of-negative-weight", "kernel/formulas/calculus", "*lifted, *signs, ", "*lifted, "),
    Fault("rows-too-far-apart", "kernel/formulas/calculus", "4 * to_fmpq(self.bend)", "8 * to_fmpq(self.bend)"),
    Fault("facts-unproved", "kernel/formulas/calculus", "[*regular, *satisfied(self.facts, goal.domain)]", "regular"),
    Fault("scale-not-squared", "kernel/formulas/curvature", "self.weight * self.scale**2", "self.weight * self.scale"),
    Fault(
        "point-outside-the-domain",
        "kernel/formulas/curvature",
        "(*domain.conditions, *strict_needs",
        "(*(), *strict_needs",
    ),
)
