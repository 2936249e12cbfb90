"""Checking a certificate, which is untrusted input."""

from __future__ import annotations

import json
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from typing import Any

from symgd import kernel
from symgd.core.budget import RECHECK_TIMEOUT, Budget, OutOfTime
from symgd.core.errors import BadCertificate, InputError, LimitError
from symgd.core.workers import within
from symgd.kernel.encoding import Reader
from symgd.kernel.taylor.remainders import Supremum
from symgd.kernel.theorems import AtLeast, AtMost, Claim, Not, Proof, Rejected, Theorem, check, require
from symgd.results.bound import LATE, Bound
from symgd.results.certificates import FORMAT, VERSION, in_full, rules, stated
from symgd.results.verdict import Verdict
from symgd.wording.names import about_names
from symgd.wording.text import say
from symgd.wording.theorems import meaning, symbol
from symgd.wording.topics import load_all, load_words

MAX_SIZE = 100_000_000
"""In characters."""
_WORDED = (Rejected, InputError, json.JSONDecodeError)
_AFRESH = (
    "The certificate was made under other rules, and its proof does not check under these. So this was decided afresh."
)


def recheck(text: str, *, timeout: float = RECHECK_TIMEOUT) -> Verdict | Bound:
    """The verdict or the bound that a certificate proves, worded from the claim that the kernel checked.

    It raises `BadCertificate` if the text is damaged, or does not check within `timeout`.

    >>> import symgd as sg
    >>> recheck(sg.check_convex("x^3").certificate())
    <refuted: x^3 is convex>
    """
    if not isinstance(text, str):
        raise InputError(f"recheck takes the text that .certificate() gives, not {type(text).__name__}")
    if len(text) > MAX_SIZE:
        raise LimitError(f"a certificate is limited to {MAX_SIZE // 10**6} million characters")
    late: Verdict | Bound | str = f"the certificate was not checked within {timeout} s; a longer time limit may help"
    found = within(timeout, late, _recheck, text, stopped=_stopped)
    if isinstance(found, str):
        raise BadCertificate(found)
    return found


def _stopped(answer: Any, cause: str) -> Verdict | Bound | str:
    return f"the certificate could not be checked. {cause}"


def _recheck(budget: Budget, text: str) -> Verdict | Bound | str:
    load_all(kernel)
    with _failing("the certificate is damaged"):
        content = _content(text)
        claims = _claims(content)
    try:
        with _failing("the certificate does not check"):
            return _viewed(content["kind"], claims, _theorems(content, claims))
    except BadCertificate:
        if content["rules"] == rules():
            raise
    with _failing("the certificate was made under other rules, and its claim could not be decided afresh"):
        return _afresh(budget, content["kind"], claims)


@contextmanager
def _failing(problem: str) -> Iterator[None]:
    """Hand-made evidence can break the kernel's code in any way, and each means that nothing is proved."""
    try:
        yield
    except (OutOfTime, MemoryError, BadCertificate):
        raise
    except Exception as error:
        cause = str(error) if isinstance(error, _WORDED) else "a part of it is malformed"
        raise BadCertificate(
            f"{problem}: {ascii(cause[:200])[1:-1] if not cause.isprintable() else cause[:200]}"
        ) from None


def _content(text: str) -> dict[str, Any]:
    content = json.loads(text.removeprefix("\ufeff"), object_pairs_hook=_once)
    if not isinstance(content, dict) or content.get("format") != FORMAT:
        raise BadCertificate("this is not a certificate of symgd")
    version = content.get("version")
    require(type(version) is int and version >= 1, "it has no format version")
    if version != VERSION:
        raise BadCertificate("the certificate is in the format of a later release; upgrade symgd to check it")
    require(content.keys() == {"format", "version", "rules", "kind", "theorems", "table"}, "it has other fields")
    return content


def _once(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    """With a key given twice, a person might read one value and the kernel another."""
    require(len(found := dict(pairs)) == len(pairs), "a key stands twice")
    return found


def _claims(content: dict[str, Any]) -> list[Any]:
    reader = Reader(content["table"], plain=True)
    claims = [reader.read(entry["claim"], Claim) for entry in content["theorems"]]
    require(claims and all(claim.public for claim in claims), "it states no claim of a public call")
    if content["kind"] == "bound":
        require(all(isinstance(c, AtLeast | AtMost) and c.of == claims[0].of for c in claims), "these are not two ends")
    else:
        require(content["kind"] == "verdict" and len(claims) == 1, "it is neither a verdict nor a bound")
    load_words(*claims)
    return claims


def _theorems(content: dict[str, Any], claims: list[Claim]) -> list[Theorem]:
    reader, settled, theorems = Reader(content["table"]), dict[Claim, Theorem](), []
    for entry, claim in zip(content["theorems"], claims, strict=True):
        theorems.append(check(claim, reader.read(entry["proof"], Proof), settled))
        require(content["rules"] != rules() or entry["statement"] == stated(claim), "its statement is not its claim")
    return theorems


def _viewed(kind: str, claims: list[Any], theorems: list[Theorem], *notes: str) -> Verdict | Bound:
    if kind == "bound":
        bound = Bound.of(of := claims[0].of, theorems, notes)
        said = say("This is {}{}.", meaning(of, None), about_names(tuple(claims)))
        # No rule checks that the term of a `LargestRemainder` is a remainder.
        name = symbol(Supremum(of.term, of.domain) if isinstance(of, Supremum) else of)
        return replace(bound, quantity=name, reasons=(said, *bound.reasons))
    said = in_full(_asked(claims[0]))
    verdict = Verdict.of(theorems[0], said) if theorems else Verdict.unknown(said)
    return replace(verdict, reasons=(*verdict.reasons, *notes))


def _asked(claim: Claim) -> Claim:
    return claim.of if isinstance(claim, Not) else claim


def _afresh(budget: Budget, kind: str, claims: list[Any]) -> Verdict | Bound:
    from symgd.search.prover import Prover
    from symgd.search.questions import enclose, settle

    def offer(theorems: list[Theorem]) -> None:
        budget.offer(_viewed(kind, claims, theorems, _AFRESH, LATE))

    offer([])
    if kind == "bound":
        return _viewed(kind, claims, enclose(Prover(budget), claims[0].of, offer), _AFRESH)
    theorem = settle(Prover(budget), _asked(claims[0]))
    return _viewed(kind, claims, [theorem] if theorem else [], _AFRESH)
