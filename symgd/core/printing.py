"""Where a term, a condition or a domain gets its text, as in the message of an error.

`symgd.printing.values` puts the printer here, and everything that reads or words a formula loads that. The kernel
alone does not, so nothing in it may depend on how a term prints.
"""

from functools import singledispatch
from typing import Any


@singledispatch
def text(value: Any) -> str:
    """Without the printer, the bare structure: `add(1, x)`."""
    if not hasattr(value, "op"):
        return repr(value)
    name = str(value.op if value.args or value.value is None else value.value)
    return f"{name}({', '.join(map(text, value.args))})" if value.args else name
