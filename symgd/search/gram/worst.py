"""Counterexamples in any dimension, from the semidefinite program for the worst case at one sample."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import reduce

import numpy as np
from flint import fmpq

from symgd.kernel.gram import forms
from symgd.kernel.gram.certificates import Problem, Unfolding, pose
from symgd.kernel.gram.evaluation import Coordinates, Interpolant, moved
from symgd.kernel.gram.examples import Example
from symgd.kernel.gram.forms import Atom, Form, Vector
from symgd.kernel.gram.ratios import Ratio, Values
from symgd.kernel.gram.setting import Setting
from symgd.kernel.gram.statements import Curvature, Inequality
from symgd.kernel.gram.substitution import Substitution
from symgd.search.gram.candidates import Candidates
from symgd.search.gram.conic import Program, packed
from symgd.search.gram.samples import fraction
from symgd.search.gram.signs import Signs

_MOST_POINTS = 16


def _concrete(setting: Setting, goal: Inequality, values: Values) -> Problem:
    change = Substitution({name: Ratio(value) for name, value in values.items()})

    tidy = Unfolding({}, ())

    def fixed(inequality: Inequality) -> Inequality:
        return Inequality(_squared(tidy(change(inequality.form))), inequality.strict)

    assumed = tuple(map(fixed, setting.assumed))
    sequences = {name: change(step) for name, step in setting.sequences.items()}
    return pose(Setting(minimizers=setting.minimizers, assumed=assumed, sequences=sequences), fixed(goal), Signs(()))


def _squared(form: Form) -> Form:
    """a·‖u‖ − b as its two sides squared, since the program knows no roots. The kernel tests the claim as written."""
    parts = [Form([term]) for term in form.terms.items()]
    if len(parts) != 2 or not any(a.kind == "norm" for a in form.atoms()):
        return form
    smaller, larger = sorted(parts, key=lambda part: bool(next(iter(part.terms.values())).terms()[0][1] > 0))
    return larger * larger - smaller * smaller


def examples(
    setting: Setting, goal: Inequality, values: Values, band: tuple[fmpq, fmpq], free: Sequence[Atom]
) -> Iterator[Example]:
    """Roundings of a configuration that breaks the goal with room to spare in every interpolation inequality."""
    if any(values.get(name, 0) > _MOST_POINTS for name in setting.integers):
        return
    low, high = band
    try:
        problem = _concrete(setting, goal, values)
    except ArithmeticError:
        return
    curvatures = (Curvature(-1, Ratio(low)), Curvature(1, Ratio(high)))
    candidates = Candidates(replace(problem, curvatures=curvatures), ())
    if low == high or not 0 < len(candidates.points) <= _MOST_POINTS:
        return
    facts = candidates.stated(f for f in candidates.sharp(near=False) if f.rule in ("interpolation", "gap", "given"))
    program = Program(candidates, [*(s.form for s in facts.values()), -problem.goal.form], {})
    if not program.atoms or any(len(m) > 1 or m[0].kind != "value" for m in program.scalars):
        return
    solution = _deepest(program)
    if solution is None:
        return
    coordinates, heights = solution
    for denominator in (1, 4, 20, 100, 10**3, 10**5, 10**8):
        rounded = {
            a: tuple(fmpq(round(x * denominator), denominator) * program.unit(a).top for x in row)
            for a, row in zip(program.atoms, coordinates, strict=True)
        }
        zero = (fmpq(0),) * coordinates.shape[1]

        levels = {m[0].args[0]: fraction(h, denominator**2) for m, h in zip(program.scalars, heights, strict=True)}
        table = tuple(
            (_place(x, rounded, zero), levels.get(x, fmpq(0)), _place(forms.gradient(x), rounded, zero))
            for x in candidates.points
        )
        points = {a: rounded.get(a, zero) for a in (*free, *setting.minimizers)}
        yield Example(Interpolant(low, high, table), values, points)


def _place(v: Vector, known: Mapping[Atom, Coordinates], zero: Coordinates) -> Coordinates:
    return reduce(lambda x, term: moved(x, term[1].top, known.get(term[0], zero)), v.terms.items(), zero)


def _deepest(program: Program) -> tuple[np.ndarray, np.ndarray] | None:
    """Coordinates of the vector atoms, and values of f, that make the least of the forms as large as can be."""
    size, count = len(program.atoms), len(program.scalars)
    cells = size * (size + 1) // 2
    rows = np.column_stack([-packed(program.grams), -program.linear.T, np.ones(len(program.grams))])
    trace = np.concatenate([packed(np.eye(size)), np.zeros(count + 1)])
    box = np.eye(count, cells + count + 1, cells)
    limit = 100.0 if program.constant.any() else 1.0
    found = program.solve(
        -np.eye(cells + count + 1)[-1],
        (np.zeros((0, cells + count + 1)), np.zeros(0)),
        (np.vstack([rows, trace, box, -box]), np.concatenate([program.constant, np.full(1 + 2 * count, limit)])),
        (-np.eye(cells, cells + count + 1), np.zeros(cells)),
        size,
    )
    if found is None or found[-1] < 1e-11:
        return None
    matrix = np.zeros((size, size))
    matrix[np.tril_indices(size)] = found[:cells] / packed(np.ones((size, size)))
    eigenvalues, vectors = np.linalg.eigh(matrix)
    kept = eigenvalues > min(found[-1] / (4 * size), eigenvalues[-1] / 2)
    # Without constants the configuration may be scaled, and larger numbers round to shorter ones.
    zoom = 1 if program.constant.any() else 10
    return vectors[:, kept] * np.sqrt(eigenvalues[kept]) * zoom, found[cells:-1] * program.value_unit * zoom**2
