"""Faults in the rule for limits."""

from campaigns.faults import Fault

FAULTS = tuple(
    Fault(name, "kernel/gram/limits", right, wrong, (tests,))
    for name, right, wrong, tests in (
        ("limit-from-one-side", "else [1, -1]", "else [1]", "tests/kernel/gram/test_limits.py"),
        (
            "kink-has-a-slope",
            "self.setting.order(last) >",
            "1 + self.setting.order(last) >",
            "tests/kernel/gram/test_limits.py",
        ),
        ("limit-at-a-pole", "(*expand.needs, *(to", "(*(), *(to", "tests/kernel/test_rules.py"),
    )
)
