"""Writing the certificates of a command's results."""

from __future__ import annotations

import json
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

import typer

from symgd.cli.inputs import text_of
from symgd.core.errors import InputError, Undecided
from symgd.core.files import write_atomically
from symgd.core.seals import refusal

if TYPE_CHECKING:
    from symgd.results.bound import Bound
    from symgd.results.verdict import Verdict


def write_certificates(results: Mapping[Path, Verdict | Bound]) -> None:
    """Write each result that has a certificate, or none of them if one would replace anything but a certificate."""
    texts: dict[Path, str] = {}
    for path, result in results.items():
        try:
            texts[path] = result.certificate()
        except Undecided:
            kept = " The existing file of that name was left as it is." * path.is_file()
            typer.echo(f"Did not write {path}: an unknown answer has no certificate.{kept}", err=True)
    for path in texts:
        if path.is_file() and path.stat().st_size and not _is_untouched(path):
            raise refusal(path, "is not a certificate as symgd wrote it")
    for path, text in texts.items():
        write_atomically(path, text.encode())
        typer.echo(f"Wrote {path}", err=True)


def _is_untouched(path: Path) -> bool:
    """Whether the file is laid out as symgd does it, and still checks."""
    from symgd.checks.rechecking import MAX_SIZE, recheck
    from symgd.results.certificates import laid_out

    with suppress(InputError):
        recheck(text := text_of(path, MAX_SIZE))
        return laid_out(json.loads(text)) == text.replace("\r\n", "\n")
    return False
