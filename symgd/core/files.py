"""Writing a file without risk to the one that it replaces."""

from __future__ import annotations

import os
import secrets
from pathlib import Path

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
