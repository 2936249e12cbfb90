"""Terms, numbers, points and domains as they stand in a sentence."""

from __future__ import annotations

import hashlib
from collections import Counter
from collections.abc import Iterable, Mapping
from decimal import Decimal
from typing import TYPE_CHECKING, NamedTuple

from symgd.core.domain import Condition, Domain
from symgd.core.rewriting import substitute
from symgd.core.terms import ZERO, Term, natural, node, split_power, subterms, var
from symgd.printing.layout import Layout, matrix
from symgd.printing.plain import shortened
from symgd.printing.terms import Scalars, in_order
from symgd.printing.values import laid_out
from symgd.wording.decimals import decimal
from symgd.wording.text import Math, Text, joined, say

if TYPE_CHECKING:
    from symgd.core.function import Function, Mean

_LARGEST = 2000
"""The most operations in a term of which any part is shown."""
_LONG = 70


class _Cut(NamedTuple):
    term: Term
    width: int


@laid_out.register
def _shortened(cut: _Cut) -> Layout:
    return shortened(laid_out(cut.term), cut.width)


def brief(term: Term, width: int | None = 90) -> Text:
    """The term for an explanation, cut short if it is wider than `width`. None is for a certificate, which is exact."""
    if width is None:
        return say("{}", term)
    sizes: dict[Term, int] = {}
    term = _opening(term, width + 10, {})[0] if is_long(term) else term

    def size(t: Term) -> int:
        if t not in sizes:
            sizes[t] = 1 + sum(map(size, t.args))
        return sizes[t]

    if size(term) > _LARGEST:
        return Text("(a long expression)")
    if any(map(_is_raised_exponential, sizes)):
        term = _with_merged_powers(term)
    whole = str(term)
    return Text(Math(whole, (term,)) if len(whole) <= width else Math(whole[: width - 1] + "…", (_Cut(term, width),)))


def _opening(term: Term, room: int, done: dict[Term, tuple[Term, int]]) -> tuple[Term, int]:
    """The term without the summands that are printed after `room` characters of their sum, and its least width."""
    if term.op == "num":
        parts = (abs(n) for n in term.value.as_integer_ratio())
        return term, sum(len(str(min(n, 999))) for n in parts if n != 1)
    if not term.args:
        return term, len(term.value) if term.op == "var" else 1
    if term not in done and term.op in ("max", "min"):
        # It is held as nested pairs, whose first argument is printed first.
        first, width = _opening(term.args[0], room, done)
        second, more = (var("…"), 0) if width > room else _opening(term.args[1], room, done)
        done[term] = node(term.op, (first, second)), width + more + 2
    if term not in done:
        is_long_sum = term.op == "add" and len(term.args) > 3
        kept, width = [], 3 * (term.op in ("log", "exp"))
        for part in in_order(term) if is_long_sum else term.args:
            if is_long_sum and width > room:
                break
            shorter, its_width = _opening(part, room, done)
            kept.append(shorter)
            width += its_width + (3 if term.op == "add" and kept[1:] else 0)
        is_whole = set(kept) == set(term.args)
        done[term] = term if is_whole else node(term.op, tuple(kept), term.value), width
    return done[term]


def is_long(term: Term) -> bool:
    """Whether it holds too many operations for a line to show more than its start."""
    stack, count = [term], 0
    while stack and (count := count + 1) <= _LONG:
        stack += stack.pop().args
    return count > _LONG


def _is_raised_exponential(term: Term) -> bool:
    return term.op == "pow" and term.args[0].op == "exp" and abs(term.args[1].integer or 0) > 1


def _with_merged_powers(term: Term) -> Term:
    """exp(2*x) for exp(x)^2, which is how algebra leaves it. Nothing else moves."""
    done: dict[Term, Term] = {}
    for t in subterms(term):
        done[t] = node(t.op, tuple(done[a] for a in t.args), t.value)
        if _is_raised_exponential(t):
            base, k = split_power(done[t])
            done[t] = node("exp", (base.args[0] * abs(k),)) ** (1 if k > 0 else -1)
    return done[term]


def array(rows: Iterable[Iterable[Term]]) -> Text:
    """A matrix, written out."""
    rows = [list(entries) for entries in rows]
    scalars = Scalars(frozenset().union(*(entry.free for entries in rows for entry in entries)))
    return say("{}", matrix(map(scalars, entries) for entries in rows))


def shown(constant: Term) -> Text:
    """A constant: exact when that is short, with its decimal value when that helps."""
    exact = say("{}", constant)
    if constant.op == "num" and len(exact) <= 12:
        return exact
    digits = decimal(constant, 6 if len(exact) <= 48 else 10)
    if digits == "0":
        digits = f"0 ± {max(decimal(constant, 1, -1).lstrip('-'), decimal(constant, 1, 1), key=Decimal)}"
    return say("${} ≈ {}$", exact, digits) if len(exact) <= 48 else say("about ${}$", digits)


def place(point: Mapping[str, Term]) -> Text:
    """`x = 1, y = 2`, with `t` for a path's parameter."""
    from symgd.algebra.limits import T  # Algebra needs flint, which showing an answer must do without.

    return assignments({name: substitute(point[name], {T.value: var("t")}) for name in sorted(point, key=natural)})


def assignments(values: Mapping[str, object]) -> Text:
    """`x = 1/2, y = e`, in the given order."""
    return joined(", ", (say("${} = {}$", Layout("name", (), name), value) for name, value in values.items()))


def sparse_place(point: Mapping[str, Term]) -> Text:
    """As `place`. Of many coordinates, only those that differ from the most usual value, if they are few."""
    if len(point) <= 6:
        return place(point)
    ((usual, _),) = Counter(point.values()).most_common(1)
    others = {name: x for name, x in point.items() if x is not usual}
    if len(others) > 6:
        return say("{}, …", place({name: point[name] for name in sorted(point, key=natural)[:4]}))
    if not others:
        return say("the point whose coordinates are all {}", usual)
    return say("{} with every other coordinate {}", place(others), usual)


def vector(direction: Mapping[str, Term], names: Iterable[str]) -> Text:
    return say("$({})$", joined(", ", (direction.get(name, ZERO) for name in names)))


def region(domain: Domain) -> Text:
    """ " on x > 0", or nothing."""
    return say(" on {}", domain) if domain.conditions else Text()


def brief_region(domain: Domain) -> Text:
    """`region`, with only the first few of very many or long conditions. It is not for a certificate."""
    parts: list[Domain | Condition]
    parts = [*(Domain(span.conditions(name)) for name, span in domain.spans.items()), *domain.others, *domain.kinds]
    long = [c for c in domain.others if len(c.free) > 8 or is_long(c.term)]
    if len(parts) <= 8 and not long:
        return region(domain)

    def short(part: Domain | Condition) -> Text:
        if isinstance(part, Condition) and part in long:
            return say("${} {} 0$", brief(part.term, 40), part.relation.replace("==", "="))
        return say("{}", part)

    named = [*parts[:2], *parts[2:][-1:]]
    more = say(" ({} conditions)", len(parts)) if len(parts) > 3 else ""
    return say(" on {}{}", joined(", ", [*map(short, named[:2]), *["…"] * bool(more), *map(short, named[2:])]), more)


def claimed_on(domain: Domain) -> Text:
    """`region`, without the conditions that plainly hold."""
    from symgd.algebra.hulls import essential

    return region(essential(domain))


def subject(f: Function, width: int | None = 90) -> Text:
    """What a claim calls the function."""
    if f.shapes:
        from symgd.wording.matrices.formulas import formula

        return formula(f.term, dict(f.shapes), width=width)
    return brief(f.term, width) if f.mean is None else _finite_sum(f.mean, f.term, width)


def _finite_sum(mean: Mean, penalty: Term, width: int | None) -> Text:
    """In full, it names the data by a digest of its columns."""
    rows = say("{:,} row{}", mean.data.rows, "s" * (mean.data.rows > 1))
    if width is not None:
        return "the mean loss over " + rows + " plus the penalty" * bool(penalty.free)
    columns = sorted(mean.data.columns.items(), key=lambda pair: natural(pair[0]))
    cells = ((name, hex(column.denominator), *map(hex, column.integers())) for name, column in columns)
    digest = hashlib.sha256(";".join(map(",".join, cells)).encode()).hexdigest()[:32]
    needs = say(" (which needs {})", Domain(mean.conditions)) if mean.conditions else ""
    names = joined(", ", (var(name) for name, _ in columns))
    said = say("the mean of {}{} over {} of {} (data {})", brief(mean.loss, None), needs, rows, names, digest)
    return said if penalty is ZERO else say("{} plus {}", said, brief(penalty, None))


def in_variables(f: Function, width: int | None = 90) -> Text:
    """ " in x, y" for a function that also has parameters or, in full, whose formula does not show its variables."""
    used = f.term.free | (f.mean.free if f.mean else frozenset())
    is_plain = not f.parameters and (width is not None or f.shapes or (used and used == set(f.variables)))
    return Text() if is_plain else say(" in {}", joined(", ", map(var, f.variables)) or "no variable")


def curved_on(f: Function, width: int | None) -> Text:
    """The region of a claim about curvature. In full, it is without an assumption such as `rational` on a variable."""
    loose = [kind for kind in f.domain.kinds if width is None and not kind.free.isdisjoint(f.variables)]
    return claimed_on(Domain(tuple(c for c in f.domain.conditions if c not in loose)))
