"""Reading the file that a command is given."""

from __future__ import annotations

import sys
from pathlib import Path

from symgd.core.files import decode


def text_of(path: Path, limit: int) -> str:
    """The text of a file, or of standard input for `-`, far enough to see if it is over `limit` characters."""
    with open(sys.stdin.fileno() if str(path) == "-" else path, "rb", closefd=str(path) != "-") as file:
        return decode(file.read(4 * limit + 8), path)  # No character takes over four bytes.
