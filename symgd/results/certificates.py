"""A certificate: the theorems behind a verdict or a bound, as JSON text. docs/certificates.md has the format."""

from __future__ import annotations

import hashlib
import json
from collections.abc import Sequence
from functools import cache
from importlib.resources import files
from importlib.resources.abc import Traversable
from typing import Any, Literal

import symgd
from symgd.core.errors import InputError
from symgd.kernel.encoding import NAME
from symgd.kernel.theorems import Claim, Not, Proof, Theorem
from symgd.results.writing import Writer
from symgd.wording.names import about_names
from symgd.wording.text import Text
from symgd.wording.theorems import statement
from symgd.wording.topics import load_words

FORMAT, VERSION = "symgd certificate", 1


def certificate(kind: Literal["verdict", "bound"], theorems: Sequence[Theorem]) -> str:
    load_words(*theorems)
    writer, proofs = Writer(), dict[Theorem, Proof]()
    claims = [writer.write(theorem.claim) for theorem in theorems]
    for entry in writer.table.values():
        if isinstance(entry, list) and entry[0] == "var" and not NAME.fullmatch(entry[1]):
            raise InputError(f"a certificate cannot state the name {entry[1]!r}, which could be misread; rename it")
    listed = [
        {"statement": stated(theorem.claim), "claim": claim, "proof": writer.write(proof_of(theorem, proofs))}
        for theorem, claim in zip(theorems, claims, strict=True)
    ]
    head = {"format": FORMAT, "version": VERSION, "rules": rules(), "kind": kind}
    return laid_out({**head, "theorems": listed, "table": writer.table})


def proof_of(theorem: Theorem, made: dict[Theorem, Proof] | None = None) -> Proof:
    """Its rules without its claims, which the kernel derives again. Calls may share what was `made`."""
    made = {} if made is None else made
    if theorem not in made:
        made[theorem] = Proof(theorem.rule, tuple(proof_of(premise, made) for premise in theorem.premises))
    return made[theorem]


def laid_out(content: dict[str, Any]) -> str:
    """JSON with a line for each theorem and for each entry of the table."""
    theorems = ",\n".join(f"  {_json(entry)}" for entry in content["theorems"])
    table = ",\n".join(f"  {_json(key)}: {_json(entry)}" for key, entry in content["table"].items())
    head = "".join(f" {_json(name)}: {_json(content[name])},\n" for name in ("format", "version", "rules", "kind"))
    return f'{{\n{head} "theorems": [\n{theorems}\n ],\n "table": {{\n{table}\n }}\n}}\n'


def _json(value: Any) -> str:
    return json.dumps(value, ensure_ascii=False)


def stated(claim: Claim) -> str:
    """The line of a certificate that is for people to read."""
    return f"Refuted: {in_full(claim.of)}" if isinstance(claim, Not) else f"Proved: {in_full(claim)}"


def in_full(claim: Claim) -> Text:
    return statement(claim, None) + about_names(claim)


@cache
def rules() -> str:
    """The release, and a digest of the code that checks and words a theorem. Another one may have other rules."""
    digest = hashlib.sha256()

    def add(entry: Traversable) -> None:
        for part in sorted(entry.iterdir(), key=lambda part: part.name) if entry.is_dir() else ():
            add(part)
        if entry.name.endswith(".py"):
            digest.update(entry.read_text("utf-8").encode())

    for folder in ("core", "algebra", "kernel", "printing", "wording"):
        add(files(symgd) / folder)
    return f"{symgd.__version__}+{digest.hexdigest()[:12]}"
