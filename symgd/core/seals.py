"""Telling symgd's own untouched output, which a command may replace, from every other file.

Output carries a seal: a digest of whom it belongs to, and one of what it said. The seal is inside the file, so it holds
wherever the file is moved. It guards against accidents, not against forgery.
"""

import hashlib
import re
from collections.abc import Mapping
from enum import StrEnum
from pathlib import Path

from symgd.core.errors import InputError
from symgd.core.files import write_atomically

SEAL = re.compile(r"(?:<!-- )?symgd seal ([0-9a-f]{8})-([0-9a-f]{8})(?: -->)?")
_LINE = re.compile(SEAL.pattern.encode() + rb"\n")


class Obstacle(StrEnum):
    """Why a file must stay."""

    FOREIGN = "has no seal to show that symgd wrote it"
    EDITED = "was edited after symgd wrote it"
    OTHER = "belongs to another exercise"


def digest(content: str | bytes) -> str:
    return hashlib.sha256(content.encode() if isinstance(content, str) else content).hexdigest()[:8]


def seal(content: bytes, owner: str, markup: bool = False) -> bytes:
    """The line to add to `content`, at any place. With `markup` it is a comment in HTML and Markdown."""
    words = f"symgd seal {digest(owner)}-{digest(_unsealed(content))}"
    return f"<!-- {words} -->\n".encode() if markup else f"{words}\n".encode()


def obstacle(path: Path, owner: str, content: bytes = b"") -> Obstacle | None:
    """What stands against writing to a path. A file that is empty, or says what `content` does, has nothing to lose."""
    if not path.exists():
        return None
    if not path.is_file():
        return Obstacle.FOREIGN
    old = path.read_bytes()
    if not old or _unsealed(old) == _unsealed(content):
        return None
    if not (seals := _LINE.findall(old.replace(b"\r\n", b"\n"))):
        return Obstacle.FOREIGN
    if seals[-1][0].decode() != digest(owner):
        return Obstacle.OTHER
    return None if seals[-1][1].decode() == digest(_unsealed(old)) else Obstacle.EDITED


def require_free(path: Path, owner: str, content: bytes = b"") -> None:
    if found := obstacle(path, owner, content):
        raise refusal(path, found)


def refusal(path: Path, why: str) -> InputError:
    return InputError(f"this would replace {path}, which {why}: write to another place, or remove that file")


def write_sealed(files: Mapping[Path, bytes], owner: str) -> None:
    """Write files that hold their seals, or none of them if any would replace what is not the owner's own output."""
    for path, content in files.items():
        require_free(path, owner, content)
    for path, content in files.items():
        write_atomically(path, content)


def _unsealed(content: bytes) -> bytes:
    # Git and some editors change the line ends without anyone's asking.
    return _LINE.sub(b"", content.replace(b"\r\n", b"\n"))
