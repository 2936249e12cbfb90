"""A comparison as someone wrote it."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any, cast

from symgd.kernel.gram.forms import Form, Vector
from symgd.kernel.gram.setting import Constraint, Follows, Inequality, Setting


@dataclass(frozen=True)
class Assertion:
    """`left relation right`, for one of `< <= = >= >`."""

    left: Form
    relation: str
    right: Form
    text: str = ""
    needs: tuple[Constraint | Inequality, ...] = ()
    """What must hold for the claim, as written, to be defined."""
    vectors: tuple[Vector, ...] = ()
    """Those written inside norms and inner products. They guide the search."""
    measure: str = ""
    """What `left` is, where the claim as written was brought to a comparison with zero."""

    @property
    def parts(self) -> tuple[Inequality, ...]:
        return self.under(Setting()).parts

    def under(self, setting: Setting) -> Follows:
        return Follows(setting, self.left, cast(Any, self.relation), self.right, self.needs)
