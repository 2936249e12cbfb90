"""What the fingerprint of a sheet in format 1 hashes. Sheets that are out depend on every character made here.

This is a stored format, not a display: it has its own text for terms, so that symgd's printers can change, and it must
not be tidied to look like them. The sheets in `tests/data/grading/` pin it.
"""

from __future__ import annotations

import hashlib
import json
import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import fields
from fractions import Fraction
from itertools import starmap
from typing import Any

import gmpy2

from symgd.checks.equality import check_equal
from symgd.core.domain import Condition, Domain, Span
from symgd.core.errors import SymgdError
from symgd.core.matrices.shapes import Shape
from symgd.core.terms import ONE, E, Term, add, factors, natural, node, split_coefficient, split_power, summands, var
from symgd.inputs.finite_sum import FiniteSum
from symgd.inputs.matrices.expression import MatrixExpression
from symgd.inputs.objective import Objective
from symgd.inputs.sources import as_list, is_sequence
from symgd.results.verdict import Status


def fingerprint(student: str, questions: Sequence[Any]) -> str:
    """A hash of the student and of each question's arguments. Unused options and the wording are left out."""
    return _hash(student, list(map(essence, questions)))


def fits(stored: str, student: str, questions: Sequence[Any], wording: Mapping[int, str]) -> bool:
    """Whether a sheet with this fingerprint, and this wording by question number, was made from these questions.

    A formula that was not given as text is hashed as the sheet shows it. So any text there will do that is proved to be
    the same formula, however terms and matrix notation come to be arranged.
    """
    records = list(map(essence, questions))
    if _hash(student, records) == stored:
        return True
    shown = [_as_shown(q, records[k], wording.get(k + 1, "")) for k, q in enumerate(questions)]
    changed = [(q.f, text) for q, old, (new, text) in zip(questions, records, shown, strict=True) if new != old]
    return _hash(student, [record for record, _ in shown]) == stored and all(starmap(_is_formula, changed))


def _hash(student: str, records: Sequence[dict[str, Any]]) -> str:
    return hashlib.sha256(json.dumps([1, student, records], sort_keys=True).encode()).hexdigest()[:16]


def _as_shown(question: Any, record: dict[str, Any], wording: str) -> tuple[dict[str, Any], str]:
    f, found = getattr(question, "f", None), re.search(r"Let `f(?:\([^`()]*\))? = ([^`]+)`", wording)
    if not found or not isinstance(f, Objective | MatrixExpression):
        return record, ""
    text = " ".join(found[1].split())
    return record | {"f": [text, *record["f"][1:]] if isinstance(f, Objective) else text}, text


def _is_formula(f: Objective | MatrixExpression, text: str) -> bool:
    with suppress(SymgdError):
        if isinstance(f, Objective):
            return check_equal(text, f, variables=f.variables, parameters=f.parameters, on=f.on).status is Status.PROVED
        for row in (name for name, shape in f.shapes.items() if shape.columns and not shape.rows):
            text = re.sub(rf"\b{row}\b", f"({row}^T)", text)  # Release 0.1.0 showed a row as a column.
        return check_equal(f, text).status is Status.PROVED
    return False


def essence(question: Any) -> dict[str, Any]:
    asked = (f for f in fields(question) if not f.metadata.get("unseen"))
    given = {f.name: value for f in asked if (value := getattr(question, f.name)) is not f.default}
    said = {name: value for name, value in given.items() if not (isinstance(value, str) and not value)}
    return {"kind": type(question).__name__} | {name: _plain(value) for name, value in said.items()}


def _plain(value: Any) -> Any:
    match value:
        case FiniteSum(written_parts=(loss, regularizer)):
            return [_text(value.mean(loss) + regularizer), value.variables, value.parameters, _region(value.on)]
        case Objective():
            return [_text(value.written.term), value.variables, value.parameters, _region(value.on)]
        case Term():
            return _text(value)
        case Domain():
            return _region(value)
        case Shape():
            return f"{value.rows or 1} x {value.columns or 1}" if value.dimensions else "scalar"
        case Mapping():
            return {str(key): _plain(item) for key, item in value.items()}
        case set() | frozenset():
            return sorted(map(str, value))
    return list(map(_plain, as_list(value))) if is_sequence(value) else " ".join(str(value).split())


def _region(domain: Domain) -> str:
    box = [_span(name, domain.spans[name]) for name in sorted(domain.spans, key=natural)]
    return ", ".join([*box, *map(_condition, domain.others)]) or "all real values"


def _span(name: str, span: Span) -> str:
    low, high = (end and _text(end) for end in (span.low, span.high))
    if low == high and not (span.low_open or span.high_open):
        return f"{name} = {low}"
    if high is None:
        return f"{name} {'>' if span.low_open else '>='} {low}"
    left = "" if low is None else f"{low} {'<' if span.low_open else '<='} "
    return f"{left}{name} {'<' if span.high_open else '<='} {high}"


def _condition(condition: Condition) -> str:
    left = add(*(part for part in summands(condition.term) if split_coefficient(part)[0] > 0))
    right, relation = left - condition.term, condition.relation
    if right.free and not left.free:
        left, right, relation = right, left, relation.replace(">", "<")
    shown = f"{_text(left)} {relation} {_text(right)}"
    return f"{shown} where {' and '.join(map(_condition, condition.when))}" if condition.when else shown


def _text(term: Term) -> str:
    match term.op:
        case "exp" if term is E:
            return "e"
        case "var":
            return str(term.value)
        case "pi":
            return "pi"
        case "root":
            polynomial = add(*(c * var("t") ** k for k, c in enumerate(term.value[0])))
            return f"(real root {term.value[1] + 1} of {_text(polynomial)})"
        case "add":
            first, *rest = map(_text, _ordered(term))
            return first + "".join(f" - {part[1:]}" if part.startswith("-") else f" + {part}" for part in rest)
        case "num" | "mul":
            return _product(term)
        case "pow":
            base, exponent = split_power(term)
            return _product(term) if exponent < 0 else _power(base, exponent) if exponent != 1 else _raised(*term.args)
        case "if":
            test, then, otherwise = term.args
            return f"Piecewise(({_text(then)}, {_condition(Condition(test, term.value))}), ({_text(otherwise)}, True))"
    return f"{term.op}({', '.join(map(_text, term.args))})"


def _ordered(term: Term) -> list[Term]:
    parts = sorted(term.args, key=lambda t: (not t.free, -sum(split_power(f)[1] for f in factors(t) if f.free)))
    positive = [part for part in parts if split_coefficient(part)[0] > 0]
    positive.sort(key=lambda part: part.op == "if" and part is not parts[0])
    is_polynomial = all(split_power(f)[0].op == "var" for part in parts for f in factors(part) if f.free)
    if parts[-1] is ONE and all(part.op == "exp" for part in parts[:-1]):
        leader = ONE
    else:
        leader = parts[0] if not positive or (is_polynomial and len(parts) > 2 and len(term.free) == 1) else positive[0]
    return [leader, *(part for part in parts if part is not leader)]


def _product(term: Term) -> str:
    def place(factor: Term) -> tuple[Any, ...]:
        is_call = split_power(factor)[0].op not in ("var", "add", "mul", "pow")
        return bool(factor.free), sorted(map(natural, factor.free)) if is_call else []

    coefficient, rest = split_coefficient(term)
    above, below = ([_digits(abs(n))] if abs(n) != 1 else [] for n in coefficient.as_integer_ratio())
    for base, exponent in () if rest is ONE else map(split_power, sorted(factors(rest), key=place)):
        (above if exponent > 0 else below).append(_power(base, abs(exponent)))
    shown = ("-" if coefficient < 0 else "") + ("*".join(above) or "1")
    return shown if not below else f"{shown}/{below[0]}" if len(below) == 1 else f"{shown}/({'*'.join(below)})"


def _digits(whole: int) -> str:
    shown = str(gmpy2.mpz(whole))
    return f"10^{len(shown) - 1}" if len(shown) > 9 and shown.rstrip("0") == "1" else shown


def _power(base: Term, exponent: Fraction) -> str:
    if exponent == 1:
        return f"({_text(base)})" if base.op == "add" else _text(base)
    if base.op == "exp" and exponent.denominator == 1:
        return _text(node("exp", (base.args[0] * exponent,)))
    return f"sqrt({_text(base)})" if exponent == Fraction(1, 2) else _raised(base, ONE * exponent)


def _raised(base: Term, exponent: Term) -> str:
    def tight(term: Term) -> str:
        shown = _text(term)
        return f"({shown})" if term.op in ("add", "mul", "pow") or (term.op == "num" and not shown.isdigit()) else shown

    return f"{tight(base)}^{tight(exponent)}"
