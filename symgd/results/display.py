"""How a result shows itself in a notebook. These two imports are the only ones that go up the layers."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from symgd.core.errors import InputError


class Typeset:
    """A result that Jupyter shows with its formulas set."""

    def _repr_markdown_(self) -> str:
        from symgd.report.results import markdown

        return markdown(self)


@dataclass(frozen=True)
class Picture:
    """A call, not yet made, of the function in `symgd.plot` that has this name."""

    name: str
    subject: Any
    options: Mapping[str, Any] = field(default_factory=dict)


class Drawn(Typeset):
    """A result that may have a `picture`."""

    def plot(self, ax: Any = None, **options: Any) -> Any:
        """Draw the picture that fits this result, and return the axes. The options are those in `symgd.plot`."""
        picture: Picture | None = getattr(self, "picture", None)
        if picture is None:
            raise InputError(
                "this result has no picture: those of check_convex, check_smooth, check_descent_lemma, smoothness "
                "and a Taylor error have one. See .explain(), or draw with symgd.plot"
            )
        from symgd import plot

        return getattr(plot, picture.name)(picture.subject, ax=ax, **{**picture.options, **options})
