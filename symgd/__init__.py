"""The mathematics of gradient descent, with every answer proved, refuted with a witness, or marked unknown."""

from importlib import import_module
from typing import Any

__version__ = "0.1.0"

# Each public name loads its module on first use, which keeps `import symgd` and every command quick.
_HOMES = {
    "AmbiguousInput": "core.errors",
    "Bound": "core.bound",
    "DomainError": "core.errors",
    "FiniteSum": "models.model",
    "InputError": "core.errors",
    "LimitError": "core.errors",
    "NoUniqueMinimiser": "core.errors",
    "MatrixExpression": "calculus.matrices.expression",
    "Objective": "syntax.objective",
    "ParseError": "core.errors",
    "Run": "descent.run",
    "Status": "core.verdict",
    "SymgdError": "core.errors",
    "Undecided": "core.errors",
    "Verdict": "core.verdict",
    "Witness": "core.verdict",
    "analyze": "analysis",
    "check_taylor_bound": "checks.taylor",
    "critical_points": "checks.critical_points",
    "directional_derivative": "checks.calculus",
    "eigenvalues": "checks.eigenvalues",
    "gradient": "checks.calculus",
    "hessian": "checks.calculus",
    "linearize": "checks.calculus",
    "taylor": "checks.taylor",
    "convergence": "descent.convergence",
    "gradient_descent": "descent.gd",
    "check_minimiser": "checks.finite_sums",
    "check_proof": "proofs.checking",
    "check_schedule": "checks.schedules",
    "least_squares": "models.regression",
    "logistic": "models.regression",
    "ridge": "models.regression",
    "lambdify": "descent.lambdify",
    "parse": "syntax.reading",
    "sgd": "descent.sgd",
    "check": "checks.inequalities",
    "check_convex": "checks.curvature",
    "check_smooth": "checks.curvature",
    "smoothness": "checks.curvature",
    "gradient_lipschitz": "checks.curvature",
    "strong_convexity": "checks.curvature",
    "check_equal": "checks.equality",
    "check_descent_lemma": "checks.descent_lemma",
}
_MODULES = ("plot", "strategies", "testing")
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name in _MODULES:
        return import_module(f"symgd.{name}")
    if name not in _HOMES:
        raise AttributeError(f"module 'symgd' has no attribute {name!r}")
    value = globals()[name] = getattr(import_module(f"symgd.{_HOMES[name]}"), name)
    return value


def __dir__() -> list[str]:
    return sorted({*globals(), *_HOMES, *_MODULES})
