"""Faults in the rules for critical points, and in the encoder for z3."""

from campaigns.faults import Fault

RULES = ("tests/kernel/test_rules.py",)

FAULTS = [
    Fault(
        "a box need not hold a zero", "kernel/critical/locations", "require(self.is_isolated,", "require(True,", RULES
    ),
    Fault(
        "a slope that may be 0 divides",
        "kernel/critical/zeros",
        'return [*cases, Sign(slope, "!=", claim.domain)]',
        "return [*cases]",
        RULES,
    ),
    Fault(
        "any point is listed", "kernel/critical/zeros", "require(self.point in claim.points,", "require(True,", RULES
    ),
    Fault("a zero counts as double unseen", "kernel/critical/zeros", "range(order - 1)", "range(0)", RULES),
    Fault("any point is a corner", "kernel/critical/points", " and is_corner(f, corner) for", " for", RULES),
    Fault(
        "a ray may leave the domain",
        "kernel/critical/points",
        "require(lies_inside(f, point, ray),",
        "require(True,",
        RULES,
    ),
    Fault(
        "a semidefinite Hessian counts as definite",
        "kernel/critical/points",
        'Condition(minor, ">")',
        'Condition(minor, ">=")',
        RULES,
    ),
    Fault(
        "Krawczyk's step need not contract",
        "kernel/critical/locations",
        "for j in size) < 1 for",
        "for j in size) < 1e99 for",
        RULES,
    ),
    Fault("z3 takes >= for >", "kernel/formulas/solver", '">=": ">="', '">=": ">"', ("tests/kernel/test_solver.py",)),
    Fault(
        "z3's unknown counts as unsat",
        "kernel/formulas/solver",
        '"unsat" if outcome == z3.unsat else "unknown"',
        '"unsat"',
        ("tests/kernel/test_solver.py",),
    ),
]
