"""Faults in the rules for critical points, and in the encoder for z3."""

from campaigns.faults import Fault

RULES = ("tests/kernel/test_rules.py",)

FAULTS = [
    Fault("a box need not hold a zero", "kernel/critical/zeros", "require(self.is_isolated,", "require(True,", RULES),
    Fault(
        "a slope that may be 0 divides",
        "kernel/critical/zeros",
        "if not lead.rational:",
        "if False:",
        RULES,
    ),
    Fault(
        "any point is listed", "kernel/critical/zeros", "require(self.point in claim.points,", "require(True,", RULES
    ),
    Fault(
        "a zero counts as double unseen", "kernel/critical/zeros", "for k in range(order))", "for k in range(1))", RULES
    ),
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
        "kernel/critical/zeros",
        'Condition(minor, ">")',
        'Condition(minor, ">=")',
        RULES,
    ),
    Fault(
        "Krawczyk's step need not contract",
        "kernel/critical/zeros",
        "for j in size) < 1 for",
        "for j in size) < 1e99 for",
        RULES,
    ),
    Fault("slopes along the axes are enough", "kernel/critical/points", "len(part.free) > 1", "False", RULES),
    Fault(
        "any direction is a tangent",
        "kernel/critical/points",
        'Condition(dot(normal, ray), "==") for normal in normals',
        'Condition(dot(normal, ray), "==") for normal in ()',
        RULES,
    ),
    Fault(
        "constraints may be dependent",
        "kernel/critical/points",
        "for b in normals) for a in normals",
        "for b in normals) for a in ()",
        RULES,
    ),
    Fault(
        "a piece does not apply on its edge",
        "kernel/critical/points",
        'Condition(test, ">=")',
        'Condition(test, ">")',
        RULES,
    ),
    Fault("anything is implied", "kernel/critical/zeros", "satisfied(self.implied,", "satisfied((),", RULES),
    Fault("z3 takes >= for >", "kernel/formulas/solver", '">=": ">="', '">=": ">"', ("tests/kernel/test_solver.py",)),
    Fault(
        "z3's unknown counts as unsat",
        "kernel/formulas/solver",
        '"unsat" if outcome == z3.unsat else "unknown"',
        '"unsat"',
        ("tests/kernel/test_solver.py",),
    ),
]
