"""Faults in the rules for sums and minima, and in what a problem knows of powers and whole numbers."""

from campaigns.faults import Fault

_SUMS, _RULES = ("tests/proofs/test_sums.py",), ("tests/kernel/test_rules.py",)

FAULTS = tuple(
    Fault(name, f"kernel/gram/{module}", right, wrong, tests)
    for name, module, right, wrong, tests in (
        ("empty-sum-positive", "logic", "self.count - int(self.term.strict)", "self.count", _RULES),
        ("any-sum-by-terms", "logic", 'require(statement == self.whole, "not that sum")', "pass", _RULES),
        ("minimum-past-its-range", "certificates", "Constraint(count - 1 - i, ", "Constraint(count - i, ", _SUMS),
        ("last-member-at-a-pole", "certificates", " if _can_open(body, i, known))", ")", _SUMS),
        ("any-power-below-exp", "certificates", 'if Constraint(q, ">=") in known:', "if True:", _SUMS),
        ("positive-is-at-least-one", "setting", " and forms.is_index(s.ratio, self.integers)]", "]", _SUMS),
    )
)
