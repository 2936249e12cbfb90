"""What a closing `for all` says of each name."""

from __future__ import annotations

import contextlib
from collections.abc import Sequence
from itertools import pairwise, product

from symgd.core.errors import AmbiguousInput, InputError, ParseError
from symgd.kernel.gram import forms
from symgd.kernel.gram.forms import Form, Vector
from symgd.kernel.gram.ratios import Ratio
from symgd.kernel.gram.statements import Constraint
from symgd.proofs.formulas import claims_in, declare_integer, index_names, tree, with_indices
from symgd.proofs.reader import Reader
from symgd.proofs.statement import Statement
from symgd.search.gram.assertions import Assertion
from symgd.syntax.proofs.clauses import FOR_SOME, for_all
from symgd.syntax.proofs.lines import RELATION, Line, Span
from symgd.syntax.tree import Node
from symgd.wording.gram.notation import single

_COUNTERS = (*"ijkmnt", *"KMNT")
_MOST_NEW_NAMES = 6


class Quantifiers:
    """Every name that no assumption speaks of is arbitrary anyway, so `for all` only checks that, and declares."""

    def __init__(self, statement: Statement) -> None:
        self.statement, self.scope = statement, statement.scope
        self.bounded: dict[str, tuple[Line, int]] = {}
        """The names that a `for all` has given a least value, and where."""

    def without(self, body: Span, line: Line) -> Span:
        body, quantified = for_all(body)
        for part, name, least in quantified:
            if name in self.scope:
                self._require_free(part, name, least, line)
        if new := [entry for entry in quantified if entry[1] not in self.scope]:
            self._declare(new, body, line)
        for (part, name, least), (_, _, shared) in pairwise(quantified):
            is_scalar = isinstance(self.scope.values[name], Form)
            if least is None and shared is not None and is_scalar and self.scope.integers.get(name) != shared:
                raise part.error(
                    "the next bound may be meant for this name too: give each its own", kind=AmbiguousInput
                )
        return body

    def after_reason(self, reason: Span, line: Line) -> Span:
        """A `for all` may follow the reason too. Of new names it can only say where that reason is applied."""
        words, quantified = for_all(reason)
        for part, name, least in quantified:
            if name in self.scope:
                self._require_free(part, name, least, line)
            elif len(name) > 1:
                raise part.error(f"{name} is not declared")
        return words

    def _require_free(self, part: Span, name: str, least: int | None, line: Line) -> None:
        value, context = self.scope.values.get(name), self.statement.context()
        if value is None or name in self.scope.needs or (isinstance(value, Vector) and not single(value)):
            raise part.error(f"{name} is defined above, so it is not arbitrary: use another letter")
        if name in self.bounded and name not in context.integers and least == self.bounded[name][1]:
            return
        if least is not None and (start := context.integers.get(name, -1)) != least:
            advice = f"assume {part.tidy}" if start < least else f"start at {start}"
            if start < least or line.kind != "step":
                raise part.error(f"{name} is in use without this bound: use another letter, or {advice}")
        assumed: list[object] = [
            *(s.ratio for s in context.signs),
            *(c.bound for c in context.curvatures),
            *context.minimizers,
        ]
        assumed += [*(k.inequality.form for k in context.assumed), *(s.statement for s in context.general)]
        if any(a.kind == "element" for a in forms.atoms_in(*assumed)):
            assumed += [*context.sequences.values(), *(forms.atom("point", f"{w}0") for w in context.sequences)]
        fixed = {*forms.parameters(*assumed), *context.solved, *forms.atoms_in(*assumed)}
        if (single(value) if isinstance(value, Vector) else name) in fixed:
            advice = "use another letter, or leave `for all` out if that assumption is meant to hold"
            raise part.error(f"something is assumed about {name}, so it is not arbitrary: {advice}")

    def _declare(self, new: Sequence[tuple[Span, str, int | None]], body: Span, line: Line) -> None:
        some = body.match(FOR_SOME)
        node = self._tree(some[1] if some else body)
        limit = [part.value for part in tree(some[4], self.scope).walk()] if some else []
        raised = {name.value for part in node.walk() if part.op == "power" for name in part.args[1].walk()}
        by_induction = line.reason is not None and line.reason.match("induction.*")
        others = []
        for part, name, least in new:
            if name in (*index_names(node), *limit) or (name in _COUNTERS and (name in raised or by_induction)):
                declare_integer(name, self.scope, may_narrow=False)
            elif not any(other.op == "name" and other.value == name for other in node.walk()):
                raise part.error(f"{name} is not a name of its own in this formula: leave it out")
            elif least is None:
                others.append((part, name))
            else:
                self._add_scalar(part, name)
            if least is not None and name in self.scope.integers:
                self.scope.integers[name] = least
            elif least is not None:
                self.statement.signs.append(Constraint(Ratio.symbol(name) - least, ">="))
            if least or (least is not None and name not in self.scope.integers):
                self.bounded[name] = line, least
        if others:
            self._by_use(others, some[1] if some else body)

    def _tree(self, body: Span) -> Node:
        try:
            return tree(body, self.scope)
        except ParseError:
            if not (continued := body.match(rf"(?:{RELATION})(.*)")):
                raise
            return tree(continued[1], self.scope)

    def _add_scalar(self, part: Span, name: str) -> None:
        self.scope.add_scalar(name)
        if name in _COUNTERS:
            problem = (
                f"{name} may be whole or real, and that matters here: say `integers {name}`, or use another letter"
            )
            self.statement.doubts.append(part.error(problem, kind=AmbiguousInput))
            if self.statement.generous:
                self.scope.integers[name] = 0

    def _by_use(self, names: Sequence[tuple[Span, str]], body: Span) -> None:
        """Each is a point or a real number, if the formula can be read in only one way."""
        choices: list[tuple[Form | Vector, ...]] = [
            (Form.of(Ratio.symbol(name)), Vector.of(forms.atom("point", name))) for _, name in names
        ]
        readings = []
        for values in product(*choices) if len(names) <= _MOST_NEW_NAMES else ():
            given = {name: value for (_, name), value in zip(names, values, strict=True)}
            scope = self.scope.draft(given)
            with contextlib.suppress(InputError):
                claims_in(with_indices(tree(body, scope), scope), Reader(scope))
                readings.append(given)
        if len(readings) != 1:
            part, name = names[0]
            raise part.error(f"{name} is not declared: declare it with `points` or `integers`, or in an `assume`")
        for part, name in names:
            if isinstance(readings[0][name], Form):
                self._add_scalar(part, name)
            else:
                self.scope.values[name] = readings[0][name]

    def doubt_single_indices(self, node: Node) -> None:
        """An assumption about w_t is about one t. Beside a formula about other members, it may be meant for all."""
        running = {part.value for part in node.walk() if part.op in ("sum", "least")}
        for name, part in self.statement.indexed.items():
            if name in running or (
                name in self.statement.running and set(index_names(node)) != {name} and _has_members(node)
            ):
                problem = f"this is assumed of one {name} only: if it is meant for each, end it with `for all {name}`"
                error = part.error(problem, kind=AmbiguousInput)
                if self.statement.generous:
                    raise error
                self.statement.doubts.append(error)

    def require_own_bounds(self, line: Line, body: Span, claims: Sequence[Assertion]) -> None:
        """The bound in a `for all` holds for its own statement, and for the lemmas of a goal that has it."""
        used = forms.parameters(*(side for claim in claims for side in (claim.left, claim.right)))
        for name in sorted(used & self.bounded.keys() - {n for _, n, least in for_all(body)[1] if least is not None}):
            origin, least = self.bounded[name]
            if (origin.kind, line.kind) != ("show", "lemma"):
                raise body.error(
                    f"{name} is in use `for all {name} >= {least}`: say that here too, or use another letter"
                )


def _has_members(node: Node) -> bool:
    return any(part.op == "index" or (part.op == "name" and part.value[-1].isdigit()) for part in node.walk())
