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
from symgd.kernel.encoding import Writer
from symgd.kernel.logic import Not
from symgd.kernel.theorems import Claim, Proof, Theorem
from symgd.wording.theorems import statement
from symgd.wording.topics import load_words

FORMAT, VERSION = "symgd certificate", 1


def certificate(kind: Literal["verdict", "bound"], theorems: Sequence[Theorem]) -> str:
    load_words(*theorems)
    writer, proofs = Writer(), dict[Theorem, Proof]()

    def proof(theorem: Theorem) -> Proof:
        if theorem not in proofs:
            proofs[theorem] = Proof(theorem.rule, tuple(map(proof, theorem.premises)))
        return proofs[theorem]

    claims = [writer.write(theorem.claim) for theorem in theorems]
    listed = [
        {"statement": stated(theorem.claim), "claim": claim, "proof": writer.write(proof(theorem))}
        for theorem, claim in zip(theorems, claims, strict=True)
    ]
    head = {"format": FORMAT, "version": VERSION, "rules": rules(), "kind": kind}
    fields = [f" {_json(name)}: {_json(value)}" for name, value in head.items()]
    fields.append(' "theorems": [\n' + ",\n".join(f"  {_json(entry)}" for entry in listed) + "\n ]")
    fields.append(' "table": {\n' + ",\n".join(f'  "{k}": {_json(v)}' for k, v in writer.table.items()) + "\n }")
    return "{\n" + ",\n".join(fields) + "\n}\n"


def _json(value: Any) -> str:
    return json.dumps(value, ensure_ascii=False)


def stated(claim: Claim) -> str:
    """The line of a certificate that is for people to read."""
    return f"Refuted: {statement(claim.of, None)}" if isinstance(claim, Not) else f"Proved: {statement(claim, None)}"


@cache
def rules() -> str:
    """The release, and a digest of the code that checks and words a theorem. Another one may have other rules."""
    digest = hashlib.sha256()

    def add(entry: Traversable) -> None:
        for part in sorted(entry.iterdir(), key=lambda part: part.name) if entry.is_dir() else ():
            add(part)
        if entry.name.endswith(".py"):
            digest.update(entry.read_text("utf-8").encode())

    for folder in ("core", "algebra", "kernel", "wording"):
        add(files(symgd) / folder)
    return f"{symgd.__version__}+{digest.hexdigest()[:12]}"
