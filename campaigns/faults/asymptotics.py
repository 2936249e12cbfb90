"""Faults in expansions and limits, and in the rules for step schedules."""

from campaigns.faults import Fault

LIMITS = ("tests/algebra/test_limits.py",)
SCHEDULES = ("tests/kernel/test_rules.py", "tests/checks/test_schedules.py")
STEPS = "kernel/descent/convergence"
FAULTS = (
    Fault("dropped-terms-forgotten", "algebra/series", "(terms, key[0])", "(terms, error)", LIMITS),
    Fault("taylor-remainder-forgotten", "algebra/series", "min(u.error, raised.valuation)", "u.error", LIMITS),
    Fault("wave-may-touch-zero", "algebra/limits", "1 if values.low > 0 else", "1 if values.low >= 0 else", LIMITS),
    Fault("all-waves-in-phase", "algebra/limits", 'var(f"θ{len(phases)}")', 'var("θ")', LIMITS),
    Fault("harmonic-sum-finite", "algebra/limits", "return exponent < -1", "return exponent <= -1", LIMITS),
    Fault("squares-left-unchecked", STEPS, "claim.converges(2) and ", "", SCHEDULES),
    Fault("upper-bound-shows-divergence", STEPS, "any(lead.side and is_summable", "any(is_summable", SCHEDULES),
    Fault("step-zero-counts", STEPS, "self.t >= 1 and ", "", SCHEDULES),
    Fault("even-steps-left-out", STEPS, "parity) for parity in (1, 0)]", "parity) for parity in (1,)]", SCHEDULES),
)
