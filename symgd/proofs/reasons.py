"""What may follow `by`."""

from __future__ import annotations

import contextlib
import re
from collections.abc import Collection
from dataclasses import dataclass

from symgd.core.errors import InputError
from symgd.kernel.abstract.setting import CONVEX, LIPSCHITZ, MINIMALITY, NORMS, SMOOTH, STRONGLY_CONVEX, TAYLOR, Claim
from symgd.proofs.formulas import claims_in, tree
from symgd.proofs.lines import RELATION, Span
from symgd.proofs.reader import Reader
from symgd.proofs.scope import Scope
from symgd.syntax.names import canonical

_EARLIER, _ANY, _EITHER = "earlier lines", "any assumption", "convexity or minimality"
_PHRASES: dict[str, tuple[str, ...]] = {
    r"strong(ly)?\W+convex|polyak|\bp\W?[lł]\b|quadratic growth": (STRONGLY_CONVEX,),
    r"co\W?coerciv|interpolation": (SMOOTH, CONVEX, STRONGLY_CONVEX),
    r"convex|jensen": (CONVEX,),
    r"smooth|descent lemma|hessian|upper bound|eigenvalue": (SMOOTH,),
    r"lipschitz": (LIPSCHITZ,),
    r"minim|optimal|stationar": (MINIMALITY,),
    r"first\W+order": (_EITHER,),
    r"taylor": (TAYLOR,),
    r"cauchy|schwart?z|triangle|\bc\W?s\b": (NORMS,),
    r"hypothesis|\bih\b|induction|telescop|\bsum": (),
    r"above|previous|earlier|\blines?\b|^\W*\d+\W*$|algebra|rearrang|simplif|expan|substitut|arithmetic|comput|calculat"
    r"|adding|combin|multipl|divid|factor|cancel|collect|identity|linearity|symmetry": (_EARLIER,),
    rf"\bdef|\blet\b|update|step\W*size|choice|square|young|am\W*gm|negativ|positiv|drop|{RELATION}": (),
    r"assum": (_ANY,),
}
_BETWEEN = r"[,;&]|\b(?:and|with|plus)\b|(?<=[a-z]{4})\s*\+(?=\s*[a-z]{4})"
# A word, then a relation that does not open an inner product, then a formula about f or vectors.
_CHAIN_GOES_ON = rf".*?(?<![\w\\])([a-z]{{2,}})[)\]]?\s*((?!<[^=\s])(?:{RELATION}).*(?:f\s*\(|\|\||‖|\\\|).*)"
_ADVICE = (
    "the reasons are smoothness, convexity, strong convexity, Lipschitz, minimality, Taylor, Cauchy-Schwarz, "
    "triangle inequality, algebra, definition, telescoping, hypothesis, and the name of an earlier lemma"
)


@dataclass(frozen=True)
class Citation:
    text: str
    reasons: frozenset[str]
    lemmas: frozenset[str]
    earlier: bool
    """Whether the earlier chains of the same proof may be used."""
    comparisons: tuple[Claim, ...] = ()
    """Those of the parameters that it cites, such as `eta <= 1/beta`."""
    optional: frozenset[str] = frozenset()
    """Reasons that ambiguous words may mean, and that need not be assumed."""


def lemma_key(name: str) -> str:
    """What all ways to refer to a lemma share: `Descent`, `the descent lemma` and `lemma descent` are one."""
    return " ".join(word for word in re.findall(r"\w+", name.casefold()) if word not in ("the", "lemma"))


def read_citation(
    reason: Span | None, lemmas: Collection[str], later: Collection[str], scope: Scope
) -> Citation | None:
    """None where a step may use everything."""
    if reason is None:
        return None
    more = reason.match(_CHAIN_GOES_ON)
    if more and canonical(more[1].tidy) not in scope:
        raise more[2].error("a reason ends its line: continue the chain on the next one")
    found: set[str] = set()
    cited = set()
    for part in [reason] if lemma_key(str(reason)) in lemmas else reason.split(_BETWEEN):
        words = part.tidy.casefold()
        name = lemma_key(re.split(r" (?:at|for|applied) ", words)[0])
        if name in lemmas:
            cited.add(name)
            continue
        kinds = next((kinds for phrase, kinds in _PHRASES.items() if re.search(phrase, words)), None)
        if kinds is None or (name.isdigit() and "lemma" in words):
            if name in later:
                raise part.error(f"the lemma {part.tidy} can be used only after its proof")
            raise part.error(f"{part.tidy} is not a reason: {_ADVICE}")
        # The definition of a minimiser, by its name or spelt out, is minimality.
        names = {canonical(word) for word in re.findall(r"\w+\*?", part.tidy)}
        found.update(kinds or [MINIMALITY for best in scope.minimizers if names & {best.args[0], "f*"}])
    if _ANY in found:
        return None
    reasons = frozenset(found - {_EARLIER, _EITHER})
    optional = frozenset({CONVEX, MINIMALITY} if _EITHER in found else ())
    return Citation(reason.tidy, reasons, frozenset(cited), _EARLIER in found, _comparisons(reason, scope), optional)


def _comparisons(reason: Span, scope: Scope) -> tuple[Claim, ...]:
    """After `with`, `at` or `for`, a comparison says where a result is applied, and claims nothing."""
    claims: list[Claim] = []
    before = reason.match(r"(.*?) (?:with|at|for|applied) .*")
    for part in (before[1] if before else reason).split(r"[,;]|\band\b"):
        with contextlib.suppress(InputError):  # Any other part is in words.
            claims += claims_in(tree(part, scope), Reader(scope)) if re.search(RELATION, str(part)) else []
    return tuple(claim for claim in claims if (claim.left - claim.right).ratio is not None)
