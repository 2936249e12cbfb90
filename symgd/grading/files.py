"""The names of the files that are written for each student."""

from __future__ import annotations

from urllib.parse import quote


def file_stem(student: str) -> str:
    """A name that is different for each student, and cannot lead out of its folder.

    >>> file_stem("ada@example.edu"), file_stem("../a b")
    ('ada@example.edu', '%2E.%2Fa%20b')
    """
    stem = "".join(c if c.isalnum() else quote(c, safe="@+") for c in student)
    return f"%2E{stem[1:]}" if stem.startswith(".") else stem
