"""Certificates by semidefinite programming: any sum of squares may be left over, not only listed ones.

A solver gives multipliers at one sample. Those that exact equations fix are then solved for as functions of the
parameters: function values must cancel, and the remainder must vanish on every tight case. The others are rounded.
"""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from symgd.core.budget import Budget
from symgd.kernel.gram.certificates import Certificate, Fact
from symgd.kernel.gram.forms import Atom, Form, Monomial
from symgd.kernel.gram.ratios import ONE, ZERO, Ratio, Values
from symgd.search.gram import tight
from symgd.search.gram.algebra import Equations, completed, gram, is_inner
from symgd.search.gram.candidates import Candidates
from symgd.search.gram.conic import Program, packed
from symgd.search.gram.costs import Priced
from symgd.search.gram.samples import fraction

_MARGIN = 1e-8
_MOST_FREE_TO_PRUNE = 24
_MOST_IMAGES = 10


@dataclass(frozen=True)
class _Solution:
    margin: float
    multipliers: np.ndarray
    remainder: np.ndarray


class _Search:
    def __init__(self, candidates: Candidates, facts: Mapping[Fact, Priced], values: Values) -> None:
        self.goal, self.values = candidates.problem.goal.form, values
        cases = tight.cases(candidates, (s.form for s in facts.values()), values)
        kept = [(fact, s) for i, (fact, s) in enumerate(facts.items()) if not any(slack[i] for _, slack in cases)]
        self.facts = [fact for fact, _ in kept]
        self.forms = [s.form for _, s in kept]
        self.program = Program(candidates, [*self.forms, self.goal], values)
        self.nulls: list[Mapping[Atom, Ratio]] = [case for case, _ in cases]
        self.support = list(range(len(kept)))

    def solve(self, support: Sequence[int]) -> _Solution | None:
        """Multipliers that leave the remainder as definite as can be, away from the directions where it must vanish."""
        p, columns = self.program, [*support, -1]
        nulls = np.array([[float(v.get(a, ZERO).at(self.values)) for a in p.atoms] for v in self.nulls])
        nulls = nulls.reshape(-1, len(p.atoms)) / p.units
        _, singular, basis = np.linalg.svd(nulls / np.maximum(np.linalg.norm(nulls, axis=1, keepdims=True), 1e-300))
        rank = int((singular > 1e-9).sum())
        grams = p.grams[columns]
        equations = np.vstack([p.linear[:, columns], (grams @ basis[:rank].T).reshape(len(columns), -1).T])
        _, singular, rows = np.linalg.svd(equations, full_matrices=False)
        rows = rows[singular > 1e-10]
        cone = packed(basis[rank:] @ grams @ basis[rank:].T).T
        size, count = len(p.atoms) - rank, len(support)

        def block(table: np.ndarray, margin: Any) -> tuple[np.ndarray, np.ndarray]:
            return np.column_stack([table[:, :-1], np.broadcast_to(margin, len(table))]), table[:, -1]

        signs = np.vstack([-np.eye(count, count + 1), p.constant[columns], np.append(np.ones(count) / 1e3, 1 + count)])
        found = p.solve(
            np.append(np.zeros(count), -1),
            block(rows, 0),
            block(np.vstack([signs, np.eye(count + 1)[-1]]), np.eye(len(signs) + 1)[-1]),
            block(cone, packed(np.eye(size))),
            size,
        )
        if found is None:
            return None
        multipliers = np.zeros(len(self.forms))
        multipliers[list(support)] = found[:-1]
        remainder = grams[-1] - np.tensordot(found[:-1], grams[:-1], 1)
        return _Solution(found[-1], multipliers, remainder)

    def interior(self) -> _Solution | None:
        """A solution with room to round, after finding any further directions in which the remainder must vanish."""
        for _ in range(3):
            found = self.solve(self.support)
            if found is None or found.margin < -1e-6:
                return None
            if found.margin > _MARGIN:
                return found
            self.support = [i for i in self.support if found.multipliers[i] > 1e-6]
            self.nulls += self._guessed_nulls(found.remainder)
        return None

    def _guessed_nulls(self, remainder: np.ndarray) -> list[dict[Atom, Ratio]]:
        eigenvalues, vectors = np.linalg.eigh(remainder)
        rows = vectors[:, eigenvalues < 1e-6].T.copy()
        for i in range(len(rows)):
            pivot = np.abs(rows[i]).argmax()
            rows[i] /= rows[i, pivot]
            others = np.arange(len(rows)) != i
            rows[others] -= np.outer(rows[others, pivot], rows[i])
        rounded = [[fraction(x, 12) for x in row] for row in rows]
        return [
            {a: self.program.unit(a) * q for a, q in zip(self.program.atoms, simple, strict=True)}
            for row, simple in zip(rows, rounded, strict=True)
            if np.abs(row - np.array([float(q) for q in simple])).max() < 1e-3
        ]

    def equations(self, support: Sequence[int]) -> Equations | None:
        system = Equations()
        columns = {i: self._conditions(self.forms[i]) for i in support}
        return system if system.match(columns, self._conditions(self.goal)) else None

    def _conditions(self, form: Form) -> dict[Any, Ratio]:
        found: dict[Any, Ratio] = {m: c for m, c in form.terms.items() if m and not is_inner(m)}
        for a, row in gram(form).items():
            for k, null in enumerate(self.nulls):
                found[k, a] = sum((c * null[b] for b, c in row.items() if null.get(b)), ZERO)
        return found

    def scales(self) -> dict[int, Ratio]:
        """For each multiplier, a function of the parameters with the same physical dimension."""
        sizes: dict[Monomial, Ratio] = dict(self.goal.terms)
        found: dict[int, Ratio] = {}
        for _ in range(len(self.forms)):
            before = len(found)
            for i, form in enumerate(self.forms):
                shared = [m for m in form.terms if m in sizes]
                if i not in found and shared:
                    found[i] = min((sizes[m] / form.terms[m] for m in shared), key=lambda r: len(repr(r)))
                    sizes = {m: c * found[i] for m, c in form.terms.items() if m not in sizes} | sizes
            if len(found) == before:
                break
        return found

    def exact(self, solution: _Solution, support: Sequence[int]) -> Iterator[Certificate]:
        system = self.equations(support)
        if system is None:
            return
        free = [i for i in support if i not in system.rows]
        scales = self.scales() if free else {}
        for denominator in (1, 4, 30, 10**3, 10**5, 10**8, 10**11) if free else (1,):
            fixed = system.copy()
            for i in free:
                scale = scales.get(i, ONE)
                size = solution.multipliers[i] * self.program.sizes[-1] / self.program.sizes[i]
                fixed.add({i: ONE}, scale * fraction(size / float(scale.at(self.values)), denominator))
            used = [(fixed.value(i), i) for i in support if fixed.value(i)]
            if all(m.at(self.values) > 0 for m, _ in used) and self._is_plausible(used):
                squares = completed(self.goal - Form.total((m, self.forms[i]) for m, i in used))
                if squares is not None and all(weight.at(self.values) > 0 for weight, _ in squares):
                    yield Certificate(tuple((m, self.facts[i]) for m, i in used), squares)
                    return

    def _is_plausible(self, used: Sequence[tuple[Ratio, int]]) -> bool:
        p = self.program
        rest = p.grams[-1] - sum(float(m.at(self.values)) * p.sizes[i] / p.sizes[-1] * p.grams[i] for m, i in used)
        return bool(np.linalg.eigvalsh(rest)[0] > -1e-11)

    def pruned(self, solution: _Solution, order: Sequence[int], budget: Budget) -> tuple[_Solution, list[int]]:
        """Without each fact that can be spared. Few facts leave few multipliers to guess."""
        support = list(self.support)
        for i in order:
            budget.check()
            fewer = [j for j in support if j != i]
            if (found := self.solve(fewer)) is not None and found.margin > _MARGIN:
                solution, support = found, fewer
        return solution, support


def certificates(
    candidates: Candidates, facts: Mapping[Fact, Priced], values: Values, budget: Budget, sparse: bool
) -> Iterator[Certificate]:
    """Certificates that hold at the sample. With `sparse`, those that use the fewest facts come first."""
    search = _Search(candidates, facts, values)
    is_small = not candidates.matrices or len(search.program.atoms) <= _MOST_IMAGES
    solution = search.interior() if search.program.atoms and is_small else None
    if solution is None:
        return
    support = [i for i in search.support if solution.multipliers[i] > 1e-7]
    if not sparse:
        yield from search.exact(solution, support)
    # With held values a sample may contradict the facts, and then nearly all of them could serve.
    is_plain = all(a.kind == "power" for a in candidates.problem.held)
    if len(search.support) <= _MOST_FREE_TO_PRUNE or (is_plain and not sparse):
        seen = []
        by_size = sorted(search.support, key=lambda i: solution.multipliers[i])
        for order in (by_size, search.support, search.support[::-1]):
            found, fewer = search.pruned(solution, order, budget)
            if fewer not in seen:
                seen.append(fewer)
                yield from search.exact(found, fewer)
    if sparse:
        yield from search.exact(solution, support)
