"""What a statement assumes, filed as a context keeps it."""

from __future__ import annotations

from collections.abc import Callable, Sequence

from symgd.kernel.gram import forms
from symgd.kernel.gram.forms import BOUND
from symgd.kernel.gram.ratios import Ratio
from symgd.kernel.gram.setting import conjuncts
from symgd.kernel.gram.statements import Constraint, Curvature, Every, Inequality, Statement
from symgd.kernel.gram.substitution import bound
from symgd.proofs import needs
from symgd.proofs.functions import Function
from symgd.proofs.scope import Need, Scope
from symgd.search.gram.context import SMOOTH, STRONGLY_CONVEX, Known, Property, Stated
from symgd.search.gram.signs import implies
from symgd.syntax.proofs.lines import Span


class Assumptions:
    def __init__(self, scope: Scope) -> None:
        self.scope = scope
        self.signs: list[Constraint] = []
        self.curvatures: list[Property] = []
        self.assumed: list[Known] = []
        self.general: list[Stated] = []
        self.recurrences: list[tuple[Span, Constraint]] = []
        """What each recurrence needs at every index."""
        self.subgradients: list[tuple[Function, Callable[[Ratio], Statement]]] = []
        """For each that is taken by itself: that its length is at most a bound."""
        self.words: dict[str, str] = {}
        """What is assumed of each set and each defined function, such as `closed convex`."""

    def is_convex(self, function: Function) -> bool:
        lows = (c.bound for c in self.curvatures if c.side < 0 and c.of is function.atom)
        return "convex" in self.words.get(function.name, "") or any(
            self.is_known(Constraint(low, ">=")) for low in lows
        )

    def is_known(self, sign: Constraint) -> bool:
        return implies(tuple(self.signs), sign)

    def suppose(self, statement: Statement, label: str, reason: str = "") -> None:
        """With the kind of fact that it is, if a step must cite that to use it."""
        parts = conjuncts(statement)
        for topic in self.scope.topics:
            parts = conjuncts(*map(topic.assumed, parts))
        self.scope.comparisons += [part for part in parts if isinstance(part, Constraint | Inequality)]
        for part in parts:
            if isinstance(part, Constraint):
                self.signs.append(part)
            elif isinstance(part, Inequality):
                self.assumed.append(Known(label, part))
            elif isinstance(part, Curvature):
                kind = reason or (SMOOTH if part.side > 0 else STRONGLY_CONVEX)
                self.curvatures.append(Property(kind, part.side, part.bound, part.of))
            elif all(part != known.statement for known in self.general):
                line = self.scope.roles.line
                cited_as = frozenset[str | int]([line.number] if line else [])
                standard = self.scope.standard.get(part) if reason else None
                self.general.append(Stated(label, part, reason, cited_as=cited_as, kind=standard))

    def presuppose(self, wanted: Sequence[Need], span: Span | None = None) -> None:
        """An assumption says, among other things, that what it mentions is defined."""
        for need in wanted:
            if not isinstance(need, Constraint):
                self.suppose(need, "a square root is defined" if isinstance(need, Inequality) else "it is defined")
            elif BOUND not in need.ratio.free:
                self.suppose(need, "it is defined")
            elif span is not None:
                self.recurrences.append((span, need))

    def at_every_index(self, wanted: Sequence[Need], own: str, span: Span, is_assumed: bool) -> None:
        """What a formula in the index `own` needs. A need of the parameters alone must follow from their signs."""
        for need in wanted:
            if own not in forms.free_in(need):
                if is_assumed:
                    self.presuppose([need], span)
                elif isinstance(need, Constraint):
                    self.recurrences.append((span, need))
                else:
                    raise span.error("this may be undefined: define it above the `show`")
            elif is_about_members(need):
                if not is_assumed:
                    raise span.error("this may be undefined at some index: define it above the `show`")
                self.suppose(Every(own, "whole", need), "it is defined at every index")
            elif isinstance(need, Constraint) and not needs.is_plain(need, [own]):
                self.recurrences.append((span, bound(need, own)))


def is_about_members(need: Need) -> bool:
    """Whether it speaks of more than parameters and indices."""
    return any(a.kind not in ("root", "call", "abs", "power") for a in forms.atoms_in(need)) or not isinstance(
        need, Constraint
    )
