"""Output files."""

from __future__ import annotations

import os
import secrets
from pathlib import Path
from urllib.parse import quote

from symgd.core.errors import InputError


def write_atomically(path: Path, content: bytes) -> None:
    """A reader finds the old file or the new one, never a part of either."""
    if path.exists() and not path.is_file():
        raise InputError(f"{path} is not a regular file: name a file to write")
    path = path.resolve()
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{secrets.token_hex(8)}.tmp")
    try:
        with draft.open("xb") as file:
            if path.exists():  # A gradebook that was made private stays so.
                draft.chmod(path.stat().st_mode)
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def file_stem(student: str) -> str:
    """A name that is different for each student, and cannot lead out of its folder.

    >>> file_stem("ada@example.edu"), file_stem("../a b")
    ('ada@example.edu', '%2E.%2Fa%20b')
    """
    stem = "".join(c if c.isalnum() else quote(c, safe="@+") for c in student)
    return f"%2E{stem[1:]}" if stem.startswith(".") else stem
