"""Commands whose argument is a formula."""

from __future__ import annotations

import re
from typing import Any

from typer.core import TyperCommand

from symgd.core.errors import InputError


class FormulaCommand(TyperCommand):
    """The formula may begin with a minus sign, and advice names the command's options."""

    allow_extra_args = True

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        valued = {name for option in self.params if not getattr(option, "is_flag", True) for name in option.opts}
        # Behind a space, -x^2 does not look like an option, while a mistyped --strat still does.
        shielded = [
            " " + word if re.match(r"-(?!h$|-)", word) and before not in valued else word
            for before, word in zip(["", *args], args, strict=False)
        ]
        if extra := super().parse_args(ctx, shielded):
            ctx.fail(
                f'"{" ".join(map(str.strip, extra))}" is left over. Put quotes round a formula or a value with spaces.'
            )
        return extra

    def invoke(self, ctx: Any) -> Any:
        try:
            return super().invoke(ctx)
        except InputError as error:
            from symgd.wording.text import at_command_line, message

            raise InputError(at_command_line(message(error))) from None
