"""Assumptions that name something, or that work together: minimisers, infima, finite sums, `proj` and `prox`."""

from __future__ import annotations

import contextlib
import re
from collections.abc import Iterator
from itertools import product
from typing import Any

from symgd.kernel.gram import forms
from symgd.kernel.gram.forms import FIXED, OUTCOME, Form, Vector
from symgd.kernel.gram.ratios import ONE, Ratio
from symgd.kernel.gram.statements import Constraint, Every, Statement
from symgd.kernel.gram.substitution import series
from symgd.proofs import meanings
from symgd.proofs.connectives import dot, over, related
from symgd.proofs.functions import Function, value_of
from symgd.proofs.meanings import Meanings
from symgd.proofs.properties import BELOW, DOMINATED, MINIMIZES, ONCE, TWICE
from symgd.proofs.readers import OfDeclarations
from symgd.proofs.said import Said
from symgd.proofs.sets import Set
from symgd.proofs.splitting import FAMILY, IFF, IMPLIES, OR, PROVIDED, has_words
from symgd.search.gram.context import CONTINUITY, MINIMALITY, PROJECTION, PROX, Stated
from symgd.syntax.algebras.algebra import Unable
from symgd.syntax.names import canonical, is_name
from symgd.syntax.proofs.clauses import name_of
from symgd.syntax.proofs.fixing import worded
from symgd.syntax.proofs.lines import Span

_MEAN = rf"(\S+) is the (mean|average|sum) of (?:the functions )?{FAMILY}"
_EVERYWHERE = r"(?:R|ℝ|\\R|\\mathbb\s*\{?R\}?)(?:\^\{?[a-z]\}?|[ᵈⁿ])?"
_HAS_AN_INFIMUM = (
    rf"(.+?) (?:(?:is|are) {BELOW}(?: by .+)?|has an? (?:global )?minimi[sz]er"
    rf"|(?:is|satisfies|obeys) (?:an? )?{DOMINATED}(?: function)?)"
)


def _require_certain(name: str, what: str, meaning: Any, span: Span | None = None) -> None:
    """What is named after a function or a set is the same at every outcome."""
    if OUTCOME in forms.free_in(meaning):
        problem = f"{name} is random, and {what} needs a function or a set that is not"
        raise span.error(problem) if span else Unable(problem)


class Optima:
    def __init__(self, statement: OfDeclarations) -> None:
        self.statement, self.scope = statement, statement.scope
        self._read: set[Span] = set()
        self._points: list[tuple[str, str, bool]] = []
        """Each minimiser that has no value yet, its function, and whether it is global."""
        self._infima: dict[str, Span] = {}
        self._best: list[Said] = []
        self._slopes: list[tuple[Function, Ratio]] = []
        self._given: set[tuple[str, str]] | None = None
        """The maps that the assumptions use, once those are all read."""

    def announce(self, part: Span) -> None:
        """Takes what declares a name, since any line may use it."""
        scope = self.scope
        if re.search(f"{PROVIDED}|{IFF}|{IMPLIES}|{OR}|\\bnot\\b", str(part), re.I):
            return
        if found := part.match(_MEAN):
            self._mean(
                found[1], found[2].tidy.lower() != "sum", self.statement.family(found[3], found[4], found[5], True)
            )
            self._read.add(part)
        elif found := part.match(
            rf"(?:(?:each |every )?(.+?) (?:is|are) (?:both |an? )?)?(?:({TWICE})|{ONCE})(?: functions?)?"
        ):
            names = [re.split(r"[_:\s(]", canonical(name.tidy))[0] for name in found[1].split(r",|\band\b")] or ["f"]
            for name in (name for name in names if name in (*scope.functions, *scope.counts)):
                scope.functions[name] = max(scope.functions.get(name, 1), 2 if found[2] else 1)
        elif (found := part.match(_HAS_AN_INFIMUM)) and not re.search(r"\b(?:on|over)\b", str(part)):
            self._infima |= {canonical(name.tidy): part for name in found[1].split(r",|\band\b")}
        elif (found := part.match(MINIMIZES)) and (found[2] or found[4]).tidy.lower() == "in":
            self._minimizer(part, found[1], canonical(found[5].tidy or "f"), found[6], "unique" in found[3].tidy)
        found = part.match(r"(?:each|every) \S+?_\{?(\w)\}? is .*?(\\?\w+?)_\{?\1\}?[\s-].*")
        name = canonical(found[2].tidy) if found else ""
        if name and name not in scope and not any(other.startswith(f"{name}_") for other in scope.pending):
            scope.numbers.add(name)  # The L_i of `each f_i is L_i-smooth`.
            scope.kinds[name] = FIXED

    def is_read(self, part: Span) -> bool:
        return part in self._read

    def _minimizer(self, part: Span, point: Span, of: str, where: Span, says_more: bool) -> None:
        scope, is_global = self.scope, not where or bool(where.match(_EVERYWHERE))
        if has_words(worded(part, of)) or not (is_name(re.sub(r"\\(?:mathbf|bm|boldsymbol)", "", point.tidy))):
            return
        name = name_of(point)
        if name in scope or name in scope.pending or scope.is_sequence(name.rpartition("_")[0]):
            return
        if of != "f" or not is_global or "f(" in scope.pending:
            self._points.append((name, of, is_global))
            return
        scope.minimizers.append(best := forms.atom("minimizer", name))
        scope.values[name] = Vector.of(best)
        scope.lowest.setdefault(of, (Vector.of(best), True))
        self._read |= set() if says_more else {part}

    def name_points(self) -> None:
        """Gives a value to each minimiser and each infimum, once its function is known."""
        scope = self.scope
        for name, of, is_global in [point for point in self._points if f"{point[1]}(" not in scope.pending]:
            sort = scope.formulas[of].places[0][1] if of in scope.formulas else "point"
            value = scope.values.setdefault(name, value_of(name, sort))
            if is_global or of not in scope.lowest:
                scope.lowest[of] = value, is_global
        self._points = [point for point in self._points if f"{point[1]}(" in scope.pending]
        for of in self._infima:
            is_waiting = f"{of}(" in scope.pending or not scope.is_function(of)
            if of not in scope.lowest and not is_waiting and f"{of}_inf" not in scope:
                scope.add_scalar(f"{of}_inf")
                scope.lowest[of] = f"{of}_inf", True

    def takes(self, said: Said) -> bool:
        """Notes a property that is assumed, and says whether that is all there is to do."""
        if "slope" in said.details:
            self._slopes.append((said.subject.function, said.details["slope"]))
        if "best" in said.details:
            if said.subject.function.atom is None and OUTCOME not in forms.free_in(said.details["best"]):
                _require_certain(said.subject.function.name, "one minimiser", said.subject.function.formula)
            self._best.append(said)
            self.scope.lowest.setdefault(said.subject.function.name, (said.details["best"], said.subject.where is None))
        return bool(said.details.get("is_vague") and self.scope.lowest.get(said.subject.function.name, ("", False))[1])

    def _mean(self, span: Span, is_mean: bool, family: str) -> None:
        scope, name, count = self.scope, canonical(span.tidy), self.scope.counts[family]
        if (name in scope and not scope.is_function(name)) or f"{name}(" in scope.pending or not is_name(name):
            raise span.error(f"{span.tidy} already has a meaning: choose another name")
        order = min(scope.functions.setdefault(name, 1), scope.functions.get(family, 1))
        scope.functions[name] = scope.functions[name] if name == family else order
        whole, member = forms.function(name), forms.function(family, Ratio.symbol(forms.BOUND) + 1)
        for make in (forms.value, forms.gradient)[: order + 1]:

            def tie(x: Vector, make: Any = make) -> Statement:
                return related(
                    make(x, whole), "=", series(make(x, member), count).scaled(count.inverse() if is_mean else ONE)
                )

            with scope.roles.reading(span):
                self.statement.suppose(over(Every, scope, [("x", "point")], tie), f"the definition of {name}")

    def conclude(self) -> None:
        """What needs all the assumptions."""
        scope, suppose = self.scope, self.statement.suppose
        for name, (where, _) in scope.lowest.items():
            if isinstance(where, str):
                function = scope.formulas.get(name) or Function.abstract(forms.function(name))
                level: Any = scope.values[where]
                _require_certain(name, "an infimum", function.formula, self._infima[name])
                with scope.roles.reading(self._infima[name]):
                    suppose(Meanings(scope, function).above(level), f"the infimum of {name}", MINIMALITY)
                    suppose(Meanings(scope, function).approaches(level), f"the infimum of {name}", MINIMALITY)
        self._given = set(scope.maps)
        for said in self._best:
            with contextlib.suppress(Unable):
                self._first_order(said.subject, said.details["best"])

    def _first_order(self, of: Meanings, best: Any) -> None:
        """At a minimiser of S + N on a convex set, for S differentiable and N convex, −∇S is a subgradient of N."""
        scope, function, place = self.scope, of.function, value_of(*of.function.places[0])
        if of.where and "convex" not in self.statement.words.get(of.where.name, ""):
            return
        kinked = Form((m, c) for m, c in of.value(place).terms.items() if self._is_convex(m, c, place))
        smooth = Function(
            function.name, function.places, of.value(place) - kinked, atom=None if kinked else function.atom
        )
        if (
            function.needs
            or not smooth.formula
            or any(a.kind in ("norm", "root") for a in forms.atoms_in(smooth.formula))
        ):
            return
        slope = smooth.derivative(scope).at(best)
        if not kinked and not of.where:
            self.statement.suppose(
                related(slope, "=", type(slope)()), f"the gradient of {function.name} is 0 at a minimiser"
            )
            return

        def at(y: Any) -> Statement:
            return related(
                function.placed(kinked, [y]) - function.placed(kinked, [best]) + dot(slope, y - best), ">=", Form()
            )

        condition = scope.as_standard(of.at_all(1, at), ("minimum", 0))
        self.statement.suppose(condition, "the first-order condition", MINIMALITY)

    def _is_convex(self, monomial: tuple[forms.Atom, ...], weight: Ratio, place: Any) -> bool:
        """Whether the term is a multiple of the norm, or of a convex function with kinks."""
        if len(monomial) != 1 or weight.held or (a := monomial[0]).kind not in ("value", "norm") or a.args[0] != place:
            return False
        if a.kind == "value" and (
            self.scope.functions.get(a.args[1].args[0], 1) or not self.statement.is_convex(Function.abstract(a.args[1]))
        ):
            return False
        return self.statement.is_known(Constraint(weight, ">="))

    def of_maps(self) -> Iterator[Stated]:
        """The meaning of each `proj` and `prox` in use. That these exist follows from the assumptions."""
        scope = self.scope
        for (function, bounded), (other, bound) in product(self.statement.subgradients, self._slopes):
            if function == other:  # No subgradient is longer than a Lipschitz constant.
                yield Stated(CONTINUITY, bounded(bound), CONTINUITY)
        for (kind, name), span in scope.maps.items():
            if kind == "proj":
                if not all(word in self.statement.words.get(name, "") for word in ("closed", "convex")):
                    raise span.error(f"a projection needs `assume {name} is closed and convex`")
                is_new = self._given is not None and (kind, name) not in self._given
                if is_new and scope.sets[name] != Set.abstract(name) and "empty" not in self.statement.words[name]:
                    raise span.error(f"a projection needs `assume {name} is nonempty`")
                _require_certain(name, "a projection", scope.sets[name].condition, span)
                lies, obtuse = meanings.projection(scope, scope.sets[name], name)
                yield from (Stated(f"a projection is in {name}", lies, cost=0), Stated(PROJECTION, obtuse, PROJECTION))
                continue
            function = scope.formulas.get(name) or Function.abstract(forms.function(name))
            _require_certain(name, "a proximal map or a subgradient here", function.formula, span)
            if not self.statement.is_convex(function):
                raise span.error(
                    f"{'a proximal map' if kind == 'prox' else 'a subgradient'} needs `assume {name} is convex`"
                )
            if kind == "prox":
                yield Stated(PROX, meanings.proximal(scope, function), PROX)
