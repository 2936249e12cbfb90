"""Reading a text file however it was saved, and writing one without risk to the one that it replaces."""

import os
import secrets
from pathlib import Path

from symgd.core.errors import InputError


def decode(content: bytes, source: object) -> str:
    """The text of a file in UTF-8, UTF-16 or Windows' cp1252. `source` names the file in an error.

    >>> {decode("Zoë²".encode(encoding), "a.txt") for encoding in ("utf-8", "utf-8-sig", "utf-16", "cp1252")}
    {'Zoë²'}
    """
    from bs4.dammit import UnicodeDammit

    # A byte-order mark decides, and then the first of these that fits. Guessing by statistics fails on short files.
    # The last fits any bytes, so nothing depends on which detectors are installed.
    text = UnicodeDammit(content, user_encodings=["utf-8", "cp1252", "latin-1"]).unicode_markup if content else ""
    if text is None or "\0" in text or text.startswith(("%PDF", "{\\rtf")):
        raise InputError(
            f"{source} is binary, as PDF, Word, RTF and zip files are, or is UTF-16 without a byte-order mark: "
            "save it as plain text in UTF-8"
        )
    return text.removesuffix("\x1a")


def write_atomically(path: Path, content: bytes) -> None:
    """A reader finds the old file or the new one, never a part of either."""
    if path.exists() and not path.is_file():
        raise InputError(f"{path} is not a regular file: name a file to write")
    if path.exists() and not os.access(path, os.W_OK):
        raise InputError(f"{path} is read-only: write to another place, or allow writing to it")
    path = Path(os.path.realpath(path))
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
    except PermissionError:  # Windows locks a file while a spreadsheet shows it.
        raise InputError(f"{path} cannot be written: close any program that has it open, or write elsewhere") from None
    finally:
        draft.unlink(missing_ok=True)
