"""Faults in the normal form of expectations, and in their rule."""

from campaigns.faults import Fault

_MEANS, _RULES = ("tests/kernel/gram/test_means.py",), ("tests/kernel/test_rules.py",)

FAULTS = tuple(
    Fault(name, f"kernel/gram/{module}", right, wrong, tests)
    for name, module, right, wrong, tests in (
        ("one-outcome-averaged", "logic", "Follows(setting.sure, ", "Follows(setting, ", _RULES),
        ("noise-orthogonal-to-all", "substitution", " and is_known((others, *beside), later)", "", _MEANS),
        ("tower-upside-down", "substitution", "if precedes(time, later) and", "if", _MEANS),
        ("draws-always-differ", "substitution", "return is_new and is_outside", "return is_outside", _MEANS),
        ("random-point-under-a-mean", "substitution", "self._require_known(a, self(a.args[1]))", "pass", _MEANS),
        ("random-point-holds-surely", "substitution", "None) == OUTCOME:", "None) == BOUND:", _MEANS),
    )
)
