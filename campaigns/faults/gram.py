"""Faults in the rules for inequalities in Gram form."""

from campaigns.faults import Fault

_EVIDENCE, _RULES = ("tests/kernel/gram/test_evidence.py",), ("tests/kernel/test_rules.py",)

FAULTS = tuple(
    Fault(name, f"kernel/gram/{module}", right, wrong, tests)
    for name, module, right, wrong, tests in (
        ("pole-of-a-multiplier-ignored", "certificates", "if isinstance(c, Ratio) and", "if False and", _EVIDENCE),
        ("cases-need-not-cover", "regions", "if not all(rest):", "if True:", _EVIDENCE),
        ("floor-may-be-negative", "certificates", "for floor in self.floors", "for floor in ()", _EVIDENCE),
        ("parabola-on-the-wrong-side", "facts", "y, c.bound).scaled(-c.side)", "y, c.bound).scaled(c.side)", _EVIDENCE),
        ("index-may-be-negative", "definedness", "and part.kind in INDEXED:", "and False:", _EVIDENCE),
        ("induction-on-a-fixed-number", "arguments", " and name not in setting.pinned", "", _EVIDENCE),
        ("lemma-taken-on-trust", "arguments", "(lemma.claim, *lemma.needs(claim))", "lemma.needs(claim)", _RULES),
        ("lemma-may-assume-more", "arguments", "require(setting.extends(own),", "require(True,", _RULES),
        ("spline-may-have-a-kink", "functions", "range(order + 1)", "range(order)", _EVIDENCE),
    )
)
