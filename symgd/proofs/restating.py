"""Whether a proof only says its goal again.

Once expanded, the last line of many a right proof is its goal. So this compares what is written: the terms of each
side, in any order, with nothing multiplied out. A copy is certain; `rewording` finds the goal in other words.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cached_property
from itertools import chain, count
from typing import Any, TypeAlias

from symgd.kernel.gram import forms
from symgd.kernel.gram.forms import Form
from symgd.kernel.gram.substitution import Substitution
from symgd.proofs.blocks import WrittenStep
from symgd.proofs.citing import forgetting, has_own_results, own_results_free, without_own_results
from symgd.proofs.deciding import Decider, one_step
from symgd.proofs.formulas import Side
from symgd.proofs.reader import Reader
from symgd.proofs.relevance import is_multiple, is_rescaling
from symgd.proofs.report import Rules
from symgd.proofs.rewording import Wording, has_gradient, instances, is_cosmetic, rewords
from symgd.proofs.scope import Scope
from symgd.proofs.searching import unaided
from symgd.search.gram.assertions import Assertion
from symgd.search.gram.context import Context
from symgd.search.gram.reductions import Effort
from symgd.syntax.tree import Node

Terms: TypeAlias = dict[Any, Fraction]
"""The number before each product of written factors."""
_DEEPEST = 3


@dataclass(frozen=True)
class Link:
    """One comparison, as it was written."""

    step: WrittenStep
    claim: Assertion
    sides: tuple[Side, ...]
    context: Context
    aliases: Mapping[str, Node]
    """What the proof's own `let` lines stand for."""
    scope: Scope
    is_general: bool = False
    """Whether it is part of a lemma, and so holds in other letters too."""

    @cached_property
    def nodes(self) -> list[Node]:
        """Its sides, without the names and the functions that the proof has made up."""
        return [self._spelt_out(side.node) for side in self.sides]

    @cached_property
    def terms(self) -> Terms:
        """Those of the left side less the right, other than a number."""
        if not self.sides:
            return {(self.claim.parts, 0): Fraction(1)}
        left, right = map(_listed, self.nodes)
        common = left & right
        listed = sorted(
            [*(left - common).elements(), *((f, -c) for f, c in (right - common).elements())], key=lambda t: abs(t[1])
        )
        found: Terms = {}
        for factors, c in listed:  # Like terms stay apart: collecting them is a step.
            found[next((factors, i) for i in count() if (factors, i) not in found)] = c
        return found

    @cached_property
    def quantities(self) -> set[Any]:
        """What its terms are made of, other than names."""
        return set(_quantities(factors for factors, _ in self.terms)) if self.sides else set()

    @cached_property
    def wording(self) -> Wording | None:
        return self._worded(multiplied_out=True)

    def _worded(self, multiplied_out: bool) -> Wording | None:
        nodes = [side.node for side in self.sides]
        return Wording.of(nodes, Reader(self.scope.draft()), multiplied_out) if nodes else None

    @property
    def is_cosmetic(self) -> bool:
        return (said := self._worded(multiplied_out=False)) is not None and is_cosmetic(said, self.sides)

    @property
    def is_about_a_gradient(self) -> bool:
        return self.wording is None or any(map(has_gradient, (*self.wording.left, *self.wording.right)))

    def rewords(self, goal: Link) -> bool:
        said, asked = self.wording, goal.wording
        if (
            said is None
            or asked is None
            or self._shows_a_square(goal)
            or (said.is_a_tangent and not asked.is_a_tangent)
        ):
            return False
        if self.context.hypotheses and rewords(said, asked, self.context, iter([Substitution()])):
            return False  # It only quotes the induction hypothesis.
        is_general = self.is_general or self.context.hypotheses
        renamings = instances(said, asked, self.context) if is_general else ()
        return rewords(said, asked, self.context, chain([Substitution()], renamings))

    def _shows_a_square(self, goal: Link) -> bool:
        """To write the goal's one term as a square is the whole of its proof."""
        powers = [any(f[0] == "power" for factors, _ in link.terms for f, _ in factors) for link in (self, goal)]
        return len(self.terms) == len(goal.terms) == 1 and powers == [True, False]

    def _spelt_out(self, node: Node, depth: int = 0) -> Node:
        if node.op == "name" and node.value in self.aliases and depth < _DEEPEST:
            return self._spelt_out(self.aliases[node.value], depth + 1)
        parts = tuple(self._spelt_out(part, depth) for part in node.args)
        function = self.scope.formulas.get(node.value) if node.op == "call" else None
        if function and (body := self.aliases.get(f"{node.value}(")) and depth < _DEEPEST:
            return _placed(self._spelt_out(body, depth + 1), dict(zip(function.parameters, parts, strict=False)))
        return replace(node, args=parts)

    @property
    def is_idle(self) -> bool:
        """Whether its sides are the same, or hold only numbers."""
        nodes = [side.node for side in self.sides]
        return bool(nodes) and (nodes[0] == nodes[1] or all(part.op != "name" for n in nodes for part in n.walk()))

    def share_of(self, goal: Link) -> Fraction | None:
        """The multiple of the goal's terms that it holds, if it holds them all."""
        shares = {self.terms.get(factors, 0) / c for factors, c in goal.terms.items()}
        return (shares.pop() or None) if len(shares) == 1 else None

    def is_copy_of(self, goal: Link) -> bool:
        if not goal.terms:  # They all cancel, as in f(w) <= f(w) + 1.
            return [side.node for side in self.sides] == [side.node for side in goal.sides]
        return self.share_of(goal) is not None and len(self.terms) == len(goal.terms)


@dataclass(frozen=True)
class Restatement:
    step: WrittenStep
    has_reason: bool
    is_all: bool
    """Whether it has the goal's own terms, and no other line says anything."""


def _placed(node: Node, values: Mapping[str, Node]) -> Node:
    if node.op == "name":
        return values.get(node.value, node)
    return replace(node, args=tuple(_placed(part, values) for part in node.args))


def links_of(
    step: WrittenStep, context: Context, aliases: Mapping[str, Node], scope: Scope, is_general: bool = False
) -> list[Link]:
    pairs = ((claim, step.sides[2 * i : 2 * i + 2]) for i, claim in enumerate(step.claims))
    return [Link(step, claim, sides, context, aliases, scope, is_general) for claim, sides in pairs]


def restatement(decider: Decider, links: Sequence[Link], head: WrittenStep, rules: Rules) -> Restatement | None:
    """The step at which the goal is reached with no help from the others, if that is so for each of its claims."""
    links = [link for link in links if link.claim.statement is None]
    goals = links_of(head, links[0].context, {}, links[0].scope) if links else []
    found = [_restatement(decider, links, goal, goals, rules) for goal in goals]
    return min(filter(None, found), key=lambda r: r.is_all) if found and all(found) else None


def _restatement(
    decider: Decider, links: Sequence[Link], goal: Link, goals: Sequence[Link], rules: Rules
) -> Restatement | None:
    # To prove an identity may be no more than to reword it, and only a model proof can show that it is more.
    by_value = rules.by_value and not (rules.in_one_step and _is_tidying(goal))

    def says_again(link: Link) -> bool:
        decider.budget.check()
        return by_value and link.rewords(goal)

    work = [link for link in links if link.terms and not any(map(link.is_copy_of, goals))]
    if by_value and len(work) == 1 and _is_squared(work[0], goal):
        return Restatement(work[0].step, work[0].step.citation is not None, False)
    for link in links:
        is_reworded = says_again(link)
        if is_reworded or (not link.context.hypotheses and (link.is_copy_of(goal) or _has_value_of(link, goal))):
            break
        if not link.context.hypotheses and _is_padded_with_sums(decider, link, goal):
            return Restatement(link.step, False, False)
    else:
        return None if work or links[-1].context.hypotheses else Restatement(links[-1].step, False, False)
    is_all = all(other.is_idle or any(map(other.is_copy_of, goals)) for other in links) and not link.aliases
    found = Restatement(link.step, link.step.citation is not None, is_all)
    if not work and not has_own_results(link.context):
        return found
    cost = _cost(decider, without_own_results(link.context), link.claim, rules.limit)
    if cost is None or (link.context.hypotheses and not cost and any(other is not link for other in work)):
        return None
    free = own_results_free(link.context)
    if cost and has_own_results(free) and _cost(decider, free, link.claim, cost - 1) is not None:
        return None
    work = [other for other in work if other is not link and not says_again(other)]
    # The goal may stand as a heading above the lines that give it.
    later = [part for other in work if not _has_value_of(other, goal) for part in other.claim.parts]
    alone = replace(forgetting(link.context), hypotheses=())
    if (
        cost
        and goal.claim.parts[0].form.ratio is None
        and decider.add_up(alone.supposing("a step", *later), goal.claim)
    ):
        return None
    if cost > 1:
        return found
    # One fact in its own terms, which the proof names, or from which it goes on to the goal.
    citation, goes_on = link.step.citation, any(other.is_copy_of(goal) for other in links)
    if not is_reworded and link.quantities != goal.quantities and (goes_on or (citation and citation.reasons)):
        return None
    bridges = (other for other in work if other.claim.relation == "=" or _is_tidying(other))
    if is_reworded:
        # Algebra alone may lead to a square, but to no fact about f.
        is_algebra = not cost or _cost(decider, unaided(alone), link.claim, cost) is not None
        bridges = (other for other in bridges if not other.is_cosmetic and (is_algebra or other.is_about_a_gradient))
    shared = {factors for factors, _ in (*goal.terms, *link.terms)}
    return None if any(factors in shared for other in bridges for factors, _ in other.terms) else found


def _is_squared(link: Link, goal: Link) -> bool:
    """Whether its sides are the squares of the goal's."""
    sides = [side.value for side in goal.sides]
    squares = {side * side for side in sides if isinstance(side, Form)}
    return len(squares) == 2 and squares == {side.value for side in link.sides}


def _is_tidying(link: Link) -> bool:
    """An identity, though it may be written as an inequality."""
    return not link.claim.parts[0].form


def _cost(decider: Decider, context: Context, claim: Assertion, limit: int | None) -> int | None:
    """The fewest facts that the claim was proved with, if that is within the limit."""
    found = decider.prove(context, claim, limit, one_step(context, claim))
    if found is None or (limit is not None and found.cost > limit):
        return None
    fewer = _cost(decider, context, claim, found.cost - 1) if found.cost else None
    return found.cost if fewer is None else fewer


def _has_value_of(link: Link, goal: Link) -> bool:
    """Whether it says the same once expanded. All identities do, so one must also have a side of the goal."""
    if not link.terms:
        return False
    if said := goal.claim.parts[0].form:
        return is_multiple(link.claim.parts[0].form, said) or is_rescaling(link.claim.parts[0].form, said)
    return _is_tidying(link) and any(is_multiple(a.value, b.value) for a in link.sides for b in goal.sides)


def _is_padded_with_sums(decider: Decider, link: Link, goal: Link) -> bool:
    """Whether it holds the goal's terms, and others that telescope to nothing. Sums would let it use induction."""
    said, asked = link.claim.parts[0].form, goal.claim.parts[0].form
    if (share := link.share_of(goal)) is None or not any(a.kind == "sum" for a in forms.atoms_in(said)):
        return False
    rest = said.scaled(share.denominator) - asked.scaled(abs(share.numerator))
    bare = unaided(forgetting(link.context))
    return decider.prove(bare, Assertion(rest, "=", Form()), effort=Effort.INDUCTION) is not None


def _listed(side: Node) -> Counter[tuple[Any, Fraction]]:
    """The terms of one side, without numbers, and without any that is taken away as soon as it is added."""
    parts: list[Node] = []
    for part in side.args if side.op == "add" else [side]:
        if parts and (part == Node("neg", (parts[-1],)) or parts[-1] == Node("neg", (part,))):
            parts.pop()
        else:
            parts.append(part)
    return Counter((factors, c) for part in parts for factors, c in _sum([(1, part)]).items() if factors)


def _quantities(products: Iterable[Any]) -> Iterator[Any]:
    for factor in (factor for factors in products for factor, _ in factors):
        if factor[0] == "bracket":
            yield from _quantities(factors for factors, _ in factor[1])
        elif factor[0] != "name":
            yield factor


def _sum(parts: Sequence[tuple[Fraction | int, Node]]) -> Terms:
    total: Terms = {}
    for weight, node in parts:
        for factors, c in _terms(node).items():
            total[factors] = total.get(factors, 0) + weight * c
    return {factors: c for factors, c in total.items() if c}


def _terms(node: Node) -> Terms:
    if node.op == "number":
        return {frozenset(): node.value}
    if node.op in ("add", "neg"):
        return _sum([(1 if node.op == "add" else -1, part) for part in node.args])
    parts = [_sum([(1, part)]) for part in node.args]
    if node.op == "reciprocal" and len(parts[0]) == 1:
        ((below, c),) = parts[0].items()
        return {frozenset((factor, -k) for factor, k in below): 1 / c}
    if node.op == "mul":
        return _product(parts)
    keys = [frozenset(part.items()) for part in parts]
    key = node.op, node.value, frozenset(keys) if node.op == "inner" else tuple(keys)
    return {frozenset([(key, 1)]): Fraction(1)}


def _product(parts: Sequence[Terms]) -> Terms:
    """Only a number is multiplied into a sum."""
    scale, powers = Fraction(1), Counter[Any]()
    for part in parts:
        if len(part) != 1:
            scale *= bool(part)
            powers["bracket", frozenset(part.items())] += 1
        else:
            ((factors, c),) = part.items()
            scale *= c
            powers.update(dict(factors))
    left = frozenset((factor, k) for factor, k in powers.items() if k)
    match list(left):
        case [(("bracket", inside), 1)]:
            return {factors: scale * c for factors, c in inside}
    return {left: scale}
