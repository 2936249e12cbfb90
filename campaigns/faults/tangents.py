"""Faults in signs from tangents and chords, and in the test for an exact zero."""

from campaigns.faults import Fault

_RULES, _ZEROS = "kernel/formulas/signs", ("tests/checks/test_textbook_inequalities.py",)
FAULTS = (
    Fault("tangent-across-a-gap", _RULES, "all(keeps_segments(c, name) for c in bounds)", "True"),
    Fault("tangent-from-outside", _RULES, "*satisfied(bounds, goal.domain, at),", ""),
    Fault("tangent-over-a-kink", _RULES, "*analytic(term, [name], self.region),", ""),
    Fault("chord-over-a-jump", _RULES, "*continuous(term, [name], fixed.where(*closed)),", ""),
    Fault("chord-beyond-its-ends", _RULES, "*satisfied(inner if strictly else closed, goal.domain),", ""),
    Fault("power-keeps-its-height", "algebra/normal", "abs(exponent) * self.height", "self.height", _ZEROS),
    Fault("degree-ignored", "algebra/normal", "field.degree * size + 1", "size // 4", _ZEROS),
)
