"""Whether steps derive a derivative or a limit.

Once it is read, a right derivative is an identity, which no other line makes any easier. So this looks at what is
written: a derivation works on parts of the formula, or on the formula in another form.
"""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from typing import Any

from symgd.proofs.blocks import WrittenStep
from symgd.proofs.calculus.varying import reached
from symgd.proofs.formulas import DISTANCE
from symgd.proofs.scope import Scope
from symgd.search.gram.limits import as_limit
from symgd.search.gram.statements import inside
from symgd.syntax.names import canonical
from symgd.syntax.tree import Node

_NABLA = r"(?:grad|hess|nabla|∇)\W*"


def _operators(scope: Scope, nodes: Sequence[Node]) -> Iterator[tuple[Any, int]]:
    """What each is applied to, and its order. A defined function stands for its formula, and a limit has order 0."""
    for part in (part for node in nodes for part in node.walk()):
        if part.op in ("grad", "hessian") and part.value in scope.formulas:
            yield scope.formulas[part.value].body, 1 + (part.op == "hessian")
        elif part.op == "limit":
            yield part.args[0], 0
        elif part.op == "derivative":
            body, order = part.args[0], max(len(part.args) - 1, part.value.count("'"), 2 * (part.value == "hess"))
            is_named = body.op in ("call", "name", "bare") and body.value in scope.formulas
            if operand := scope.formulas[body.value].body if is_named else body:
                yield operand, order


def _limits(step: WrittenStep) -> list[Any]:
    parts = (part for claim in step.claims if claim.statement for part in inside(claim.statement))
    return [limit.body for limit in map(as_limit, parts) if limit]


def _spoken(scope: Scope, step: WrittenStep) -> set[str]:
    """The points, functions and matrices of a step, also behind the names that it uses."""
    words = {canonical(word).lower() for word in re.findall(r"[^\W\d_]+", step.text)}
    named = [name for name in (*scope.values, *scope.formulas, *scope.functions) if name.lower() in words]
    behind = reached(scope, *step.nodes, *(Node("name", value=name) for name in named))
    return {name.lower() for name in behind if name in scope and name not in scope.integers} - {
        *map(str.lower, scope.formulas)
    }


def _shape(node: Node) -> Any:
    """The same for formulas that differ in the order of their terms."""
    parts = map(_shape, node.args)
    return node.op, node.value, frozenset(parts) if node.op == "add" else tuple(parts)


def _chains(steps: Sequence[WrittenStep]) -> list[list[WrittenStep]]:
    chains: list[list[WrittenStep]] = []
    for step in steps:
        chains += [[]] if step.starts_chain or not chains else []
        chains[-1].append(step)
    return chains


def _is_of_calculus(scope: Scope, head: WrittenStep) -> bool:
    """Whether it is about a limit, or about a derivative of a formula."""
    is_sentence = any(re.search(rf"{_NABLA}(?:_|{re.escape(name)}\b)", head.text) for name in scope.formulas)
    return bool(any(_operators(scope, head.nodes)) or _limits(head) or (is_sentence and not head.nodes))


def is_derived(scope: Scope, steps: Sequence[WrittenStep], head: WrittenStep, last: WrittenStep) -> bool:
    """Whether the `last` step, which says the head again, is an equation or a limit that the others work out."""
    is_equation = all(claim.relation == "=" or claim.measure == DISTANCE for claim in last.claims)
    is_equation &= not (last.compared and re.search(r"[≤≥⪯⪰]|[<>]=|\s[<>]\s|\\[lg]e|prec|succ", last.text))
    return is_equation and _is_of_calculus(scope, head) and _has_work(scope, steps, head)


def is_only_respelt(scope: Scope, steps: Sequence[WrittenStep], head: WrittenStep) -> bool:
    """Whether the head gives the value of a derivative or a limit, and no step works towards it."""
    is_identity = all(claim.statement is None and not claim.parts[0].form for claim in head.claims)
    return is_identity and any(_operators(scope, head.nodes)) and not _has_work(scope, steps, head)


def is_by_entries(scope: Scope, steps: Sequence[WrittenStep], head: WrittenStep) -> bool:
    """Whether a chain leads from an entry of the head's derivative to that entry of its answer."""
    own, answers = set(_operators(scope, head.nodes)), [n for n in head.nodes if not any(_operators(scope, [n]))]
    for sides in ([node for step in chain for node in step.nodes] for chain in _chains(steps)):
        if any(side.op == "index" and side.args[0] in answers for side in sides) and own & {*_operators(scope, sides)}:
            return _has_work(scope, steps, head)
    return False


def _has_work(scope: Scope, steps: Sequence[WrittenStep], head: WrittenStep) -> bool:
    """Whether some chain works on what the head is about, and does more than put it in other signs."""
    own, about = set(_operators(scope, head.nodes)), _spoken(scope, head)
    bodies = {body for body, _ in own}
    for chain in _chains(steps):
        if len(about & set().union(*(_spoken(scope, step) for step in chain))) < min(2, len(about)):
            continue
        sides = list({_shape(node): node for step in chain for node in step.nodes}.values())
        used = set(_operators(scope, sides))
        plain = [side for side in sides if not any(_operators(scope, [side])) and side not in bodies]
        calls = any(part.op == "call" and part.value in scope.formulas for side in plain for part in side.walk())
        limits = {body for step in chain for body in _limits(step)}
        is_other = bool((sides[1:] and used - own) or limits - {*_limits(head)})
        if (is_other and (own or _limits(head) or sides[2:])) or (plain[1:] and (used or (calls and own))):
            return True
    return False
