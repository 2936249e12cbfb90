"""The examples in `symgd.core` print terms, which takes the printer."""

import symgd.printing.values  # noqa: F401
