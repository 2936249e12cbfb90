"""The layout of each value of `core`: terms, conditions and domains. Loading this makes them print as formulas."""

from __future__ import annotations

from functools import lru_cache, singledispatch

from symgd.core import printing
from symgd.core.domain import Condition, Domain, Kind, Span
from symgd.core.terms import Term, natural, var
from symgd.printing import layout as lay
from symgd.printing.layout import Layout
from symgd.printing.plain import plain
from symgd.printing.terms import Scalars


@singledispatch
def laid_out(value: object) -> Layout:
    """The layout of a formula of any kind."""
    raise TypeError(f"{type(value).__name__} is not a formula")


@laid_out.register
def _as_it_is(layout: Layout) -> Layout:
    return layout


@laid_out.register
def _term(term: Term) -> Layout:
    return Scalars(term.free)(term)


@laid_out.register
def _condition(condition: Condition) -> Layout:
    return _required(condition, Scalars(condition.free))


@laid_out.register
def _domain(domain: Domain) -> Layout:
    scalars = Scalars(domain.free)
    box = [_interval(name, domain.spans[name], scalars) for name in sorted(domain.spans, key=natural)]
    others = [_required(condition, scalars) for condition in domain.others + domain.kinds]
    return lay.listed([*box, *others] or [lay.words("all real values")])


def _required(condition: Condition, scalars: Scalars) -> Layout:
    if isinstance(condition, Kind):
        return lay.row(scalars(condition.subject), lay.words(f" {'' if condition.wanted else 'not '}{condition.kind}"))
    shown = scalars.comparison(condition.term, condition.relation)
    parts = ((guard.when, _required(guard, scalars)) for guard in condition.when)
    closed = (lay.row(lay.words("("), part, lay.words(")")) if is_nested else part for is_nested, part in parts)
    guards = lay.listed(closed, lay.words(" and "))
    return lay.row(shown, lay.words(" where "), guards) if condition.when else shown


def _interval(name: str, span: Span, scalars: Scalars) -> Layout:
    shown = scalars(var(name))
    if span.low is not None and span.low is span.high and not (span.low_open or span.high_open):
        return lay.compared(shown, "=", scalars(span.low))
    if span.low is not None and span.high is None:
        return lay.compared(shown, ">" if span.low_open else ">=", scalars(span.low))
    if span.low is not None:
        shown = lay.compared(scalars(span.low), "<" if span.low_open else "<=", shown)
    return shown if span.high is None else lay.compared(shown, "<" if span.high_open else "<=", scalars(span.high))


@printing.text.register(Term)
@printing.text.register(Condition)
@printing.text.register(Domain)
@lru_cache(maxsize=1024)
def _text(value: Term | Condition | Domain) -> str:
    return plain(laid_out(value))
