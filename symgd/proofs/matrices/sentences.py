"""What is said of matrices: their properties, their eigenvalues, and comparisons between them."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import Any

from symgd.kernel.gram import forms
from symgd.kernel.gram.forms import Form, Vector
from symgd.kernel.gram.ratios import ZERO, Ratio
from symgd.kernel.gram.statements import Statement
from symgd.proofs.connectives import negation
from symgd.proofs.formulas import tree, trees
from symgd.proofs.matrices.arrays import Arrays
from symgd.proofs.matrices.maps import IDENTITY, PLACE, Matrix, as_matrix
from symgd.proofs.matrices.symbols import Symbols, point
from symgd.proofs.reader import Reader
from symgd.search.gram.statements import both, compared, some
from symgd.syntax.algebras.algebra import Unable
from symgd.syntax.proofs.lines import Span
from symgd.syntax.tree import Node

KINDS = {
    "symmetric": r"symmetric|symm?",
    "semidefinite": r"positive[\s-]*semi[\s-]*definite|non-?negative[\s-]+definite|s?psd",
    "definite": r"(?:strictly\s+)?positive[\s-]*definite|s?pd",
    "negative semidefinite": r"negative[\s-]*semi[\s-]*definite|nsd",
    "negative definite": r"negative[\s-]*definite",
    "invertible": r"invertible|non[\s-]?singular",
    "singular": r"singular",
    "orthogonal": r"orthogonal",
    "columns": r"(?:of\s+)?full[\s-]+column[\s-]+rank|(?:linearly\s+)?independent\s+columns|injective",
    "rows": r"(?:of\s+)?full[\s-]+row[\s-]+rank|(?:linearly\s+)?independent\s+rows",
    "full": r"(?:of\s+)?full[\s-]+rank",
    "orthonormal": r"orthonormal\s+columns",
}
SYMMETRIC = ("symmetric", "semidefinite", "definite", "negative semidefinite", "negative definite")
KIND = "|".join(KINDS.values())
_LISTED = rf"(?:{KIND})(?:,? (?:and )?(?:{KIND}))*"
DESCRIBED = rf"(.+?) (?:is|are|has|have)((?: not)?)(?: an?)?(?: real)? ({_LISTED})(?: matrix| matrices)?"
_VALUE, _VECTOR = r"eigen[\s-]?value", r"eigen[\s-]?vector"
_ALL = rf"(?:all |every |each )?(?:of )?(?:the )?{_VALUE}s? of (.+?) (?:is|are|lies?) "


def kinds_in(words: str) -> list[str]:
    found = re.findall(rf"\b(?:{KIND})\b", words, re.I)
    return [next(kind for kind, pattern in KINDS.items() if re.fullmatch(pattern, word, re.I)) for word in found]


def having(symbols: Symbols, matrix: Matrix, kind: str) -> Statement:
    match kind:
        case "symmetric":
            return symbols.symmetric(matrix)
        case _ if "definite" in kind:
            return symbols.positive(matrix.scaled(-1 if "negative" in kind else 1), strict="semi" not in kind)
        case "full" if len(set(symbols.spaces.sides(matrix))) > 1:
            raise Unable("say which rank is full: write `has full column rank` or `has full row rank`")
        case "columns" | "rows" | "full":
            return symbols.injective(matrix.transposed if kind == "rows" else matrix)
        case "orthonormal":
            return symbols.equal(matrix.transposed.after(matrix), IDENTITY)
    symbols.order(matrix)
    if kind == "orthogonal":
        return both(*(having(symbols, each, "orthonormal") for each in (matrix, matrix.transposed)))
    return symbols.injective(matrix) if kind == "invertible" else negation(symbols.injective(matrix))


def matrix_of(reader: Reader, node: Node, found: Any = None) -> Matrix:
    """What multiplies the identity is a scalar."""
    found = reader.value(node) if found is None else found
    try:
        found = as_matrix(found)
    except Unable as problem:
        raise node.error(str(problem)) from None
    reader.scope.roles.shown.update(found.forward.terms.get(PLACE, ZERO).free)
    return found


class Sentences:
    def __init__(self, reader: Reader) -> None:
        self.reader, self.scope, self.symbols = reader, reader.scope, reader.scope.topic(Arrays).symbols

    def matrix(self, span: Span) -> Matrix:
        span = (span.match(r"(?:the )?matrix (.+)") or [span] * 2)[1]
        return matrix_of(self.reader, tree(span, self.scope))

    def read(self, span: Span) -> Statement | None:
        if found := span.match(DESCRIBED):
            return self._described(found[1], bool(found[2]), kinds_in(str(found[3])))
        if found := span.match(r"the (column|row)s of (.+) are linearly independent"):
            return having(self.symbols, self.matrix(found[2]), f"{found[1].tidy.lower()}s")
        if found := span.match(r"(.+) has rank (\w+)") or span.match(r"\\?rank\s*\((.+)\)\s*=\s*(\w+)"):
            sides = self.symbols.spaces.sides(matrix := self.matrix(found[1]))
            if found[2].tidy not in sides:
                raise found[2].error("only a full rank can be stated, as in `X has full column rank`")
            return having(self.symbols, matrix, "columns" if found[2].tidy == sides[1] else "rows")
        return self._eigen(span) if re.search("eigen", str(span), re.I) else None

    def _described(self, subjects: Span, is_denied: bool, kinds: list[str]) -> Statement | None:
        spans = [part for part in subjects.split(r"\band\b") if not part.match("both")]
        spans = [(part.match(r"(?:both |(?:the )?matrix )?(.+)") or [part] * 2)[1] for part in spans]
        read = [(node, self.reader.value(node)) for part in spans for node in trees(part, self.scope)]
        if kinds == ["orthogonal"] and all(isinstance(value, Vector) for _, value in read) and len(read) == 2:
            said: Statement = compared(forms.inner(read[0][1], read[1][1]), "=", Form())
            return negation(said) if is_denied else said
        each = (both(*(having(self.symbols, matrix_of(self.reader, *pair), k) for k in kinds)) for pair in read)
        return both(*(map(negation, each) if is_denied else each))

    def _eigen(self, span: Span) -> Statement:
        reader, beside = self.reader, r"(?:,? (?:with|for)(?: the)?(?: corresponding| associated)? {} (.+))?"
        if found := span.match(rf"(.+?) is an? {_VALUE} of (.+?)" + beside.format(_VECTOR)):
            _, value, matrix, vector = found
        elif found := span.match(rf"(.+?) has (?:the |an )?{_VALUE} (.+?)" + beside.format(_VECTOR)):
            _, matrix, value, vector = found
        elif found := span.match(rf"(.+?) is an? {_VECTOR} of (.+?)" + beside.format(_VALUE)):
            _, vector, matrix, value = found
        else:
            return both(*self._spectrum(span))
        size = self.symbols.order(of := self.matrix(matrix))
        v = reader.vector(tree(vector, self.scope)) if vector else point(self.symbols.probe(size))
        scale = reader.ratio(tree(value, self.scope)) if value else Ratio.symbol("eigenvalue")
        self.scope.roles.shown.update(scale.free)
        said = both(compared(v, "!=", Vector()), compared(of.times(v), "=", v.scaled(scale)))
        if not vector:
            return some(self.symbols.probe(size), "point", said)
        return said if value else some("eigenvalue", "real", said)

    def _spectrum(self, span: Span) -> Iterator[Statement]:
        """Bounds on all the eigenvalues of a symmetric matrix."""
        bounds: list[tuple[str, Span | None]] = []
        if found := span.match(_ALL + r"in ([(\[])(.+),(.+)([)\]])"):
            bounds = [(">" + "=" * (found[2].tidy == "["), found[3]), ("<" + "=" * (found[5].tidy == "]"), found[4])]
        elif found := span.match(_ALL + r"(at (?:least|most)|[<>]=?)\s*(.+)"):
            bounds = [({"at least": ">=", "at most": "<="}.get(words := found[2].tidy.lower(), words), found[3])]
        elif found := span.match(_ALL + r"(positive|non-?negative)"):
            bounds = [(">" if found[2].match("positive") else ">=", None)]
        if not found:
            raise span.error("write `lam is an eigenvalue of A`, or `all eigenvalues of A lie in [mu, L]`")
        if not (matrix := self.matrix(found[1])).is_symmetric:
            raise found[1].error("this needs a symmetric matrix: declare one as in `shapes A: d x d symmetric`")
        for relation, edge in bounds:
            scale = self.reader.ratio(tree(edge, self.scope)) if edge else ZERO
            self.scope.roles.shown.update(scale.free)
            yield self.symbols.ordered(matrix, relation, IDENTITY.scaled(scale))

    def comparison(self, node: Node) -> Statement | None:
        """A chain with a matrix among its sides."""
        reader = self.reader
        if node.op != "compare" or not any(map(self._may_hold_a_matrix, node.walk())):
            return None
        before = len(reader.needs), len(reader.vectors)
        values = [reader.value(side) for side in node.args]
        if not any(isinstance(value, Matrix) for value in values):
            del reader.needs[before[0] :], reader.vectors[before[1] :]
            return None
        sides = [matrix_of(reader, *pair) for pair in zip(node.args, values, strict=True)]
        return both(*(self.symbols.ordered(*link) for link in zip(sides, node.value, sides[1:], strict=False)))

    def _may_hold_a_matrix(self, node: Node) -> bool:
        is_named = node.op == "name" and (node.value == "I" or isinstance(self.scope.values.get(node.value), Matrix))
        is_outer = node.op == "mul" and node.args[-1].is_transpose and node.args[-1].args[0].op != "number"
        return is_named or is_outer or node.op == "hessian" or node.value in ("diag", "outer", "hess", "eye")
