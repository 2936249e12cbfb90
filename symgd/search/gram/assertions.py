"""A comparison as someone wrote it."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any, cast

from symgd.kernel.gram.forms import Form, Vector
from symgd.kernel.gram.setting import Follows, Satisfied, Setting
from symgd.kernel.gram.statements import Inequality, Statement


@dataclass(frozen=True)
class Assertion:
    """`left relation right`, for one of `< <= = >= >`."""

    left: Form
    relation: str
    right: Form
    text: str = ""
    needs: tuple[Statement, ...] = ()
    """What must hold for the claim, as written, to be defined."""
    vectors: tuple[Vector, ...] = ()
    """Those written inside norms and inner products. They guide the search."""
    measure: str = ""
    """What `left` is, where the claim as written was brought to a comparison with zero."""
    statement: Statement | None = None
    """What is claimed, if that is more than one comparison. The sides are then 0."""

    @staticmethod
    def of(statement: Statement, text: str = "", vectors: tuple[Vector, ...] = ()) -> Assertion:
        return Assertion(Form(), "=", Form(), text, vectors=vectors, statement=statement)

    @property
    def parts(self) -> tuple[Inequality, ...]:
        return self.under(Setting()).parts if self.statement is None else ()

    def under(self, setting: Setting) -> Any:
        if self.statement is not None:
            return Satisfied(setting, self.statement)
        return Follows(setting, self.left, cast(Any, self.relation), self.right, self.needs)
