"""An analysis as plain data."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

import sympy
from flint import arb

from symgd.algebra.series import polynomial
from symgd.analysis.findings import Findings
from symgd.checks.local import to_float
from symgd.checks.taylor import Taylor
from symgd.checks.taylor_bounds import rounded
from symgd.core.terms import ONE, Term
from symgd.results.verdict import Verdict
from symgd.symbolic.conversion import to_sympy


def as_data(found: Findings) -> dict[str, Any]:
    run, beta, written = found.run, found.smoothness, "formula" not in found.skipped
    return {
        "formula": str(found.objective.expression) if written else repr(found.objective)[1:-1],
        "variables": list(found.objective.variables),
        "parameters": list(found.objective.parameters),
        "domain": found.domain,
        "gradient": _strings(list(found.gradient)) if written else None,
        "hessian": _strings(found.hessian.tolist()) if written else None,
        "start": _strings(found.start),
        "eigenvalues": found.spectrum and list(map(_eigenvalue, found.spectrum)),
        "convex": None if found.convex is None else _verdict_data(found.convex),
        "smoothness": beta and _strings({key: getattr(beta, key) for key in ("lower", "upper", "exact", "reasons")}),
        "taylor": found.taylor and _strings(_taylor_data(found.taylor, written)),
        "run": {
            **{key: getattr(run, key) for key in ("digits", "steps", "stopped_by", "stop_reason", "step_rule")},
            **_strings({key: getattr(run, key) for key in ("step", "point", "value", "gradient_norm", "warnings")}),
            "table": [dict(zip(table.header, row, strict=True)) for table in [run.table()] for row in table.rows],
        },
        "audit": _verdict_data(found.audit),
        "skipped": dict(found.skipped),
    }


def _eigenvalue(value: Term | arb) -> str:
    if isinstance(value, Term):
        return str(to_sympy(value))
    return "≈ 0" if value.contains(0) and not value.is_zero() else str(to_float(value))


def _strings(value: Any) -> Any:
    if isinstance(value, Mapping):
        return {str(key): _strings(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return list(map(_strings, value))
    return value if value is None or isinstance(value, int) else str(value)


def _taylor_data(expansion: Taylor, written: bool) -> dict[str, Any]:
    if written:
        return {key: getattr(expansion, key) for key in ("order", "polynomial", "remainder", "lagrange")}
    names = expansion.objective.variables
    parts = (rounded(c) * to_sympy(polynomial({k: ONE}, names, expansion.centre)) for k, c in expansion.jet.items())
    return {"order": expansion.order, "polynomial": sympy.Add(*parts), "remainder": None, "lagrange": None}


def _verdict_data(verdict: Verdict) -> dict[str, Any]:
    witness = verdict.witness and vars(verdict.witness)
    return _strings({"status": verdict.status, "claim": verdict.claim, "reasons": verdict.reasons, "witness": witness})
