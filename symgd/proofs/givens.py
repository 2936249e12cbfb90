"""A `given` line, read as a lemma that needs no proof."""

from __future__ import annotations

from collections.abc import Sequence

from symgd.core.errors import AmbiguousInput
from symgd.kernel.gram import forms
from symgd.kernel.gram.ratios import Ratio
from symgd.kernel.gram.statements import Constraint
from symgd.kernel.gram.statements import Statement as Sentence
from symgd.proofs.blocks import Given
from symgd.proofs.formulas import claims_in, tree, with_indices
from symgd.proofs.reader import Reader
from symgd.proofs.references import lemma_key
from symgd.proofs.sentences import read_sentence, statement_of
from symgd.proofs.statement import Statement
from symgd.search.gram.assertions import Assertion
from symgd.search.gram.statements import both, every, provided
from symgd.syntax.proofs.clauses import FOR_SOME, for_all, located
from symgd.syntax.proofs.lines import Line, Span

_NAMED = r"([^:=<>,|]+):(?!=)(.*)"


def name_of_given(line: Line) -> tuple[str, Span]:
    """The key that cites it, and its claim. One with no name is cited by its number, or as `given`."""
    found = line.body.match(_NAMED)
    if not found or found[1].match(r"(?:for|there) .*"):
        return f"given on line {line.number}", line.body
    if not (name := lemma_key(str(found[1]))):
        raise found[1].error("write given name: statement")
    return name, found[2]


def read_claims(line: Line, statement: Statement) -> tuple[Assertion, ...]:
    scope, body = statement.scope, name_of_given(line)[1]
    if line.reason is not None or not body:
        raise (line.reason or line.body).error("write one result after given, with no reason")
    with located(body), scope.roles.reading(body):
        if sentence := read_sentence(body, scope):
            return (sentence,)
        if body.match(FOR_SOME) or for_all(body)[1]:
            return (Assertion.of(statement_of(body, scope), body.tidy),)
        return tuple(claims_in(with_indices(tree(body, scope), scope), Reader(scope)))


def generalised(line: Line, claims: Sequence[Assertion], statement: Statement) -> Given:
    """At every index and point about which nothing is assumed, wherever it is defined."""
    (name, body), context = name_of_given(line), statement.context()
    said: Sentence = both(
        *(part.plain for c in claims for part in c.parts), *(c.statement for c in claims if c.statement)
    )
    needs = [need for claim in claims for need in claim.needs]
    indices = sorted(forms.parameters(said) & context.integers.keys() - context.pinned)
    points = [a.args[0] for a in forms.atoms_in(said) if a.kind == "point" and a not in context.pinned]
    data = forms.atoms_in(*(function.formula for function in statement.scope.formulas.values()))
    points = [point for point in points if not point.endswith("'") and forms.atom("point", point) not in data]
    if points and body == line.body:
        problem = f"this may be given of one {points[0]} or of all: write `assume`, or end it in `for all`"
        statement.doubts.append(body.error(problem, kind=AmbiguousInput))
        points = points if statement.generous else []
    least = [Constraint(Ratio.symbol(k) - context.integers[k], ">=") for k in indices if context.integers[k]]
    said = provided(said, *least, *needs) if indices or points else both(*needs, said)
    for bound in points:
        said = every(bound, "point", said)
    for bound in indices:
        said = every(bound, "whole", said)
    for topic in statement.scope.topics:
        said = topic.assumed(said)
    return Given(name, name if body == line.body else f"given {name}", tuple(claims), said)
