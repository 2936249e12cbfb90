"""Faults in the rules for finite sums, the steps of a run and the convergence theorems."""

from campaigns.faults import Fault

RULES = ("tests/kernel/test_rules.py",)
FAULTS = [
    Fault("any-link-is-the-loss", "kernel/models/rows", "loss is mean.loss or", "True or", RULES),
    Fault("a-row-may-be-undefined", "kernel/models/rows", "in doubtful(mean_of(f).needs)", "in ()", RULES),
    Fault("the-origin-is-in-any-box", "kernel/models/properties", 'ends if where == "origin"', "[] if ends", RULES),
    Fault("a-row-may-rise", "kernel/models/properties", "not (margins < 0).any()", "True", RULES),
    Fault("a-weight-may-be-negative", "kernel/models/properties", " and weight >= 0", "", RULES),
    Fault("a-kink-has-a-gradient", "kernel/models/evaluation", "bool(self.meets(self._regular, box))", "True", RULES),
    Fault("an-exact-margin-always-passes", "kernel/descent/lemma", "both[0]) >= 0", "both[0]) >= -1", RULES),
    Fault("a-batch-has-no-variance", "kernel/descent/lemma", "- square) / batch", "- square) * 9", RULES),
    Fault(
        "newton-box-may-be-left",
        "kernel/models/properties",
        "abs_upper() <= radius",
        "abs_upper() <= 2 * radius",
        RULES,
    ),
    Fault(
        "the-gap-shrinks-twice-as-fast",
        "kernel/descent/convergence",
        "abs_upper() ** k",
        "abs_upper() ** (3 * k)",
        RULES,
    ),
    Fault(
        "a-mean-leaves-out-a-denominator",
        "core/function",
        "a * b * rows",
        "a * rows",
        ("tests/checks/test_finite_sums.py",),
    ),
    Fault(
        "the-wrong-end-of-the-spectrum",
        "kernel/formulas/semidefinite",
        '"max" if largest else "min"',
        '"min" if largest else "max"',
        ("tests/descent/test_certificates.py",),
    ),
]
