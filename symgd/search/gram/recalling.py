"""What is assumed or was shown earlier, as a theorem about the present setting."""

from __future__ import annotations

import contextlib
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

from symgd.kernel.gram import forms
from symgd.kernel.gram.logic import Arbitrary, Assumed, Lemma, Lemmas, Specialised, Unpacked
from symgd.kernel.gram.ratios import Ratio
from symgd.kernel.gram.setting import Satisfied, Setting
from symgd.kernel.gram.statements import Both, Constraint, Every, Inequality, Statement
from symgd.kernel.gram.substitution import Substitution
from symgd.kernel.theorems import Rejected, Theorem, infer
from symgd.search.gram import signs
from symgd.search.gram.context import (
    Context,
    Stated,
)
from symgd.search.gram.proved import Effort, Proved, Proving
from symgd.search.gram.statements import every, fresh, provided


def recalled(setting: Setting, statement: Statement, *lemmas: tuple[Lemma, Theorem]) -> Theorem:
    """What is assumed or is said by a lemma whose side conditions are signs, as a theorem about this setting."""
    claim = Satisfied(setting, statement)
    if isinstance(statement, Both) and statement not in setting.general:
        return infer(claim, Unpacked(), lambda parts: [recalled(setting, p.statement, *lemmas) for p in parts])  # type: ignore[attr-defined]
    if not lemmas:
        return infer(claim, Assumed())
    ((lemma, theorem),) = lemmas
    if theorem.claim == claim:
        return theorem

    def each(needed: Sequence[Any]) -> list[Theorem | None]:
        return [infer(needed[0], Assumed()), theorem, *map(signs.prove, needed[2:])]

    return infer(claim, Lemmas((lemma,)), each)


def available(context: Context) -> Iterator[Stated]:
    """The statements that the context's reasons allow."""
    for stated in () if context.is_literal else (*context.general, *context.results):
        if not stated.reason or stated.reason in context.reasons:
            yield stated


def generalised(stated: Stated, setting: Setting) -> Stated:
    """A result for all values of the points and whole numbers about which it assumes nothing."""
    assert stated.theorem is not None
    own, body = stated.theorem.claim.setting, stated.statement
    points = [a for a in forms.atoms_in(body) if a.kind == "point" and a not in own.pinned and a.args[0][-1] != "'"]
    wholes = sorted(n for n in forms.parameters(body) if n in own.integers and n not in own.pinned)
    body = provided(body, *(Constraint(Ratio.symbol(n) - own.integers[n], ">=") for n in wholes if own.integers[n]))
    names = [*((a.args[0], "point") for a in points), *((n, "whole") for n in wholes)]
    for name, sort in reversed(names):
        body = every(name, sort, body)

    def proof(claim: Any, values: tuple[Any, ...]) -> Theorem:
        if len(values) < len(names):
            name = fresh(claim.setting, names[len(values)][0], claim.statement, stated.statement)
            value = claim.setting.with_any(claim.statement.sort, name)[1]
            return infer(claim, Arbitrary(name), lambda needed: [proof(needed[0], (*values, value))])
        indices, places = zip(wholes, values[len(points) :], strict=True), zip(points, values, strict=False)
        lemma = Lemma(stated.theorem.claim, tuple(indices), tuple(places))  # type: ignore[union-attr]
        if claim.statement != lemma.parts[0]:
            return infer(claim, Unpacked(), lambda needed: [proof(needed[0], values)])
        return recalled(claim.setting, claim.statement, (lemma, stated.theorem))  # type: ignore[arg-type]

    with contextlib.suppress(Rejected, ArithmeticError):
        if names:
            return replace(stated, statement=body, theorem=proof(Satisfied(setting, body), ()), general=False)
    return replace(stated, general=False)


def remembered(
    prover: Proving, context: Context, statement: Statement, prove: Callable[[], Proved | None]
) -> Proved | None:
    """The statement, here or with less supposed. A proof that cites no result serves later steps too."""
    shown, key = prover.roots.setdefault((remembered, statement), []), (remembered, statement, context.reasons)
    for reasons, found in (*shown, *prover.memory.get(key, ())):
        own = found.theorem.claim.setting
        is_within = {*own.statements} <= {
            *context.setting.statements
        } and own.integers.items() <= context.integers.items()
        if is_within and reasons <= context.reasons:
            return found
    pending = prover.memory.setdefault(remembered, set())
    if (key, context.setting) in prover.memory or statement in pending:  # It has failed, or its own proof asks for it.
        return None
    prover.memory[key, context.setting] = None
    pending.add(statement)
    found = prove()
    pending.remove(statement)
    if found:
        (prover.memory.setdefault(key, []) if found.cites else shown).append((context.reasons, found))
    return found


def invariant(prover: Proving, context: Context, guard: Statement) -> Proved | None:
    """What is said of one member of a sequence, by showing it of them all."""
    atoms = forms.atoms_in(guard, closed=True)
    members = [a for a in atoms if a.kind in ("element", "number") and a.args[0] in context.sequences]
    if len(members) != 1 or not isinstance(guard, Inequality | Constraint):
        return None
    member, setting = members[0], context.setting
    is_alone = (
        a.kind == "value" and a.args[0] == forms.alone(member) for a in atoms if member in forms.atoms_in(a.args)
    )
    if not all(is_alone):
        return None
    name = fresh(setting, "k", guard)
    build = forms.element if member.kind == "element" else forms.number
    each = Substitution(atoms={member: build(member.args[0], Ratio.symbol(name), member.args[2])})(guard)
    statement = Every("k'", "whole", Substitution({name: Ratio.symbol("k'")})(each))
    base = replace(context, hypotheses=(), known=tuple(k for k in context.known if k.general))
    prover.level = 1
    prove = partial(prover.show, base, Satisfied(base.setting, statement), Effort.INDUCTION)
    if (found := remembered(prover, base, statement, prove)) is None:
        return None
    with contextlib.suppress(Rejected):
        whole = replace(found, theorem=recalled(setting, statement, (Lemma(found.theorem.claim), found.theorem)))
        return prover.by(context, Satisfied(setting, guard), Specialised(statement, (member.args[1],)), whole)
    return None
