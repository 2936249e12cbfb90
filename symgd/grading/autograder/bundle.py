"""The zip for Gradescope. It holds a copy of the symgd that is running, and pins the versions that this runs on."""

from __future__ import annotations

import io
import json
import sys
import zipfile
from collections.abc import Iterator, Sequence
from importlib import metadata, resources
from importlib.resources.abc import Traversable
from pathlib import Path

from symgd.core.errors import InputError
from symgd.core.seals import seal

VISIBILITIES = ("visible", "hidden", "after_due_date", "after_published")
DEPENDENCIES = (
    "beautifulsoup4",
    "clarabel",
    "gmpy2",
    "lark",
    "lazy-loader",
    "mpmath",
    "numpy",
    "openpyxl",
    "python-flint",
    "rich",
    "scipy",
    "sympy",
    "typer",
    "z3-solver",
)
"""All that symgd needs, but for plots, reports and property tests."""
_SCRIPTS = ("setup.sh", "run_autograder")


def bundle(script: Path, include: Sequence[Path] = (), visibility: str = "after_due_date", owner: str = "") -> bytes:
    """The zip for an exercise, sealed for `owner`. `include` is what the script uses from its own folder."""
    if visibility not in VISIBILITIES:
        raise InputError(f"the visibility is one of {', '.join(VISIBILITIES)}, not {visibility!r}")
    files = dict(_tree(resources.files("symgd"), "symgd"))
    for path in include:
        if not path.resolve().is_relative_to(folder := script.resolve().parent):
            raise InputError(f"{path} is not in the folder of {script.name}: move it there")
        files |= _tree(path, (Path("exercise") / path.resolve().relative_to(folder)).as_posix())
    files["exercise/main.py"] = script.read_bytes()
    # A checkout on Windows may have changed the line ends, which bash does not forgive.
    files |= {name: files[f"symgd/grading/autograder/{name}"].replace(b"\r\n", b"\n") for name in _SCRIPTS}
    pins = (f"{name}=={metadata.version(name).partition('+')[0]}\n" for name in DEPENDENCIES)
    files["requirements.txt"] = "".join(pins).encode()
    files["python-version"] = "{}.{}\n".format(*sys.version_info).encode()
    files["settings.json"] = json.dumps({"visibility": visibility}).encode()
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w") as archive:
        for name in sorted(files):
            entry = zipfile.ZipInfo(name)
            entry.create_system, entry.external_attr = 3, (0o100755 if name in _SCRIPTS else 0o100644) << 16
            archive.writestr(entry, files[name], zipfile.ZIP_DEFLATED)
        # A zip ends with its comment, whose length is written before it.
        archive.comment = seal(b"", owner)
    body = content.getvalue().removesuffix(archive.comment)
    return body + seal(body, owner)


def _tree(item: Traversable, name: str) -> Iterator[tuple[str, bytes]]:
    if not item.is_dir():
        yield name, item.read_bytes()
        return
    for child in item.iterdir():
        if child.name != "__pycache__" and not child.name.startswith("."):
            yield from _tree(child, f"{name}/{child.name}")
