"""Faults in the test of a counterexample to a written proof."""

from campaigns.faults import Fault

FAULTS = tuple(
    Fault(name, f"kernel/gram/{module}", right, wrong, ("tests/kernel/gram/test_models.py",))
    for name, module, right, wrong in (
        ("only-early-indices-are-tested", "examples", ", (beyond, first + u)]", "]"),
        ("a-formula-may-see-the-future", "examples", "require(is_known and not", "require(not"),
        ("a-sequence-may-leave-its-range", "evaluation", "require(not tail or", "require(True or"),
        ("noise-may-be-biased", "evaluation", 'require(kind != "noise" or', "require(True or"),
        ("a-kink-may-bend-the-wrong-way", "evaluation", "side * (a - b) >= 0 for", "True for"),
    )
)
