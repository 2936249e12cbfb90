"""Faults in the rules for inequalities in Gram form."""

from campaigns.faults import Fault

_EVIDENCE, _RULES = ("tests/kernel/gram/test_evidence.py",), ("tests/kernel/test_rules.py",)
_SIZES = ("tests/kernel/gram/test_sizes.py",)

FAULTS = tuple(
    Fault(name, f"kernel/gram/{module}", right, wrong, tests)
    for name, module, right, wrong, tests in (
        ("pole-of-a-multiplier-ignored", "certificates", "if isinstance(c, Ratio) and", "if False and", _EVIDENCE),
        ("instance-of-another-size", "logic", 'size(setting, forms.atom("point", statement.name), value)', "", _SIZES),
        ("point-of-another-size", "logic", "size(setting, *pair)", "pass", _SIZES),
        ("size-may-grow", "setting", "*self.dimensions, ", "", _SIZES),
        ("part-of-a-basis-contracted", "substitution", "(_INDEX, count)", "(_INDEX, forms.length(e.args[0]))", _SIZES),
        ("cases-need-not-cover", "setting", "if not all(rest):", "if True:", _EVIDENCE),
        ("floor-may-be-negative", "certificates", '">=") for floor in self.floors', '">=") for floor in ()', _EVIDENCE),
        ("parabola-on-the-wrong-side", "certificates", "y, c).scaled(-", "y, c).scaled(", _EVIDENCE),
        (
            "index-may-be-negative",
            "definedness",
            'and part.kind in (*INDEXED, *MEANS, "draw"):',
            "and False:",
            _EVIDENCE,
        ),
        ("induction-on-a-fixed-number", "logic", " and name not in setting.pinned", "", _EVIDENCE),
        ("lemma-taken-on-trust", "logic", "(lemma.claim, *lemma.needs(claim))", "lemma.needs(claim)", _RULES),
        ("lemma-may-assume-more", "logic", "require(is_alike and has_all", "require(is_alike", _RULES),
        ("power-lowered-at-a-pole", "definedness", "if any(c < 0 for _, c in value.terms()):", "if False:", _RULES),
        ("power-unfolded-at-a-pole", "certificates", "for q in bases", "for q in ()", _EVIDENCE),
        ("any-name-is-arbitrary", "setting", "require(is_new and is_any and", "require(is_any and", _RULES),
        ("one-outcome-stands-for-all", "logic", "Satisfied(setting.sure, body)", "Satisfied(setting, body)", _RULES),
        ("condition-of-a-case-dropped", "logic", "needs.append(Satisfied(setting, given))", "pass", _RULES),
        ("spline-may-have-a-kink", "evaluation", "range(order + 1)", "range(order)", _EVIDENCE),
    )
)
