"""The search for a counterexample."""

from __future__ import annotations

import contextlib
from collections.abc import Callable, Mapping, Sequence
from functools import cached_property, partial
from typing import TypeVar, cast

from symgd.core.budget import Budget
from symgd.kernel.gram import forms
from symgd.kernel.gram.examples import Example
from symgd.kernel.gram.ratios import Ratio, Values
from symgd.kernel.gram.setting import Setting
from symgd.kernel.gram.statements import Compound
from symgd.kernel.theorems import Not, Rejected, Theorem, infer
from symgd.search.gram import signs
from symgd.search.gram.assertions import Assertion
from symgd.search.gram.functions import OneFunction
from symgd.search.gram.models.searching import ModelSearch

_STEP, _QUICK, _LIKELY, _THOROUGH = 2_000, 6_000, 50_000, 220_000
_TURNS = ((0.6, _LIKELY), (2.0, _THOROUGH // 2), (4.0, _THOROUGH))
R = TypeVar("R")
_BEYOND_F = ("function", "applied", "hole", "mean", "centre")


class _Found(Exception):
    """It carries an example out of the search for a proof."""


class Refuter:
    """Three stages, each bounded by counted work."""

    def __init__(
        self, budget: Budget, setting: Setting, claim: Assertion, solved: Mapping[str, Ratio] | None = None
    ) -> None:
        """The parameters in `solved` must get values too."""
        self.setting, self.claim, self._arguments = setting, claim, (budget, setting, claim, solved or {})
        self._plain = OneFunction(*self._arguments) if _is_plain(setting, claim) else None

    @cached_property
    def _models(self) -> ModelSearch:
        return ModelSearch(*self._arguments)

    def quick(self, is_a_step: bool = False) -> Example | None:
        """It runs before each proof. Steps are many, and the search for a proof of one soon ends."""
        if self._plain:
            return self._plain.quick()
        is_absurd = any(not part.form.free and not forms.atoms_in(part) for part in self.claim.parts)
        return self._models.run(_LIKELY if is_absurd else _STEP if is_a_step else _QUICK)

    def likely(self, stuck: Sequence[Values]) -> Example | None:
        return self._plain.likely(stuck) if self._plain else self._models.run(_LIKELY)

    def thorough(self, stuck: Sequence[Values]) -> Example | None:
        return self._plain.thorough(stuck) if self._plain else self._models.run(_THOROUGH)

    def alongside(self, attempt: Callable[[], R]) -> R | Example:
        """The result of an attempt at a proof, unless that is slow and the later stages find an example meanwhile."""

        def look(work: int) -> None:
            if example := self._models.run(work):
                raise _Found(example)

        turns = () if self._plain else ((seconds, partial(look, work)) for seconds, work in _TURNS)
        try:
            with self._arguments[0].sharing(turns):
                return attempt()
        except _Found as found:
            return cast(Example, found.args[0])

    def refutation(self, example: Example | None) -> Theorem | None:
        """The theorem that the claim is false, if the example shows it."""
        with contextlib.suppress(Rejected):
            return infer(Not(self.claim.under(self.setting)), example, signs.each) if example else None
        return None


def _is_plain(setting: Setting, claim: Assertion) -> bool:
    """Whether it is a comparison about f, points and recurrences of vectors, with rational coefficients."""
    if claim.statement or setting.general or setting.kinds or setting.sizes or not setting.order():
        return False
    parts = list(forms.walk(claim.left, claim.right, claim.needs, setting.statements, *setting.sequences.values()))
    return (
        all(isinstance(step, forms.Vector) for step in setting.sequences.values())
        and not any(isinstance(need, Compound) for need in claim.needs)
        and all(not p.held if isinstance(p, Ratio) else p is forms.F or p.kind not in _BEYOND_F for p in parts)
    )
