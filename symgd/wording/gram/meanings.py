"""What the functions, sets, maps, matrices and sequences of a counterexample are."""

from __future__ import annotations

from collections.abc import Collection, Iterator, Sequence
from typing import Any

from symgd.core.terms import Term, add, branch, num, var
from symgd.kernel.gram import forms
from symgd.kernel.gram.evaluation import Coordinates, Evaluation, Interpolant, Spline
from symgd.kernel.gram.forms import BOUND, Atom, Vector
from symgd.kernel.gram.ratios import Ratio
from symgd.kernel.gram.setting import term_of
from symgd.kernel.gram.substitution import opened
from symgd.printing import layout as lay
from symgd.printing.terms import Scalars
from symgd.wording.gram import chance
from symgd.wording.gram.notation import Names, single
from symgd.wording.gram.sets import described
from symgd.wording.text import Text, joined, say


def coordinates(x: Coordinates) -> Text:
    return say("{}", num(x[0])) if len(x) == 1 else say("$({})$", joined(", ", map(num, x)))


def _pieces(spline: Spline, x: Term) -> list[Term]:
    return [add(*(num(c) * x**k for k, c in enumerate(piece))) for piece in spline.pieces]


def _term(spline: Spline, x: Term) -> Term:
    *pieces, term = _pieces(spline, x)
    for piece, end in zip(reversed(pieces), reversed(spline.breaks), strict=True):
        term = branch(num(end) - x, ">=", piece, term)
    return term


def _by_cases(head: Text, x: Term, breaks: Sequence[Term], pieces: Sequence[Term]) -> Text:
    if not breaks:
        return say("${} = {}$", head, pieces[-1])
    cases = (say("{} if ${} <= {}$", piece, x, end) for piece, end in zip(pieces, breaks, strict=False))
    return say("${} =$ {}, and {} otherwise", head, joined(", else ", cases), pieces[-1])


def _column(x: Coordinates) -> tuple[tuple[Term], ...]:
    return tuple((num(c),) for c in x)


class Meanings:
    """`phrases` says what each symbol in `atoms` is. `values` has the same for a program to read."""

    def __init__(self, at: Evaluation, atoms: Sequence[Atom], names: Names, taken: Collection[str]) -> None:
        self.at, self.model, self.atoms, self.names = at, at.model, atoms, names
        self.letter = "u" if {"x", "x1", "x2"} & {*taken} else "x"
        self.index = next(n for n in ("t", "k", "s", "j", "t1") if n not in taken or n == "t1")
        self.values: dict[str, Any] = {}
        self._dice: dict[str, str] = {}
        """The first sequence that each die decides."""

    def phrases(self, sets: Collection[str]) -> list[Text]:
        named = dict.fromkeys(a.args[0] for a in self.atoms if a.kind == "function")
        self._function(Text("f"), self.model.function)
        found = [p for name in sorted(named) for p in self._family(name, name in sets)]
        found += [self._map(name) for name in self.model.maps]
        found += [self._matrix(name) for name in self.model.matrices]
        return found + [self._sequence(name) for name in self.model.members]

    def _family(self, name: str, is_set: bool) -> Iterator[Text]:
        own = [a for a in self.atoms if a.kind == "function" and a.args[0] == name]
        members: list[Any] = [self.model.function] * (name == "f") + [*self.model.functions.get(name, ())]
        has_others = any(a.args[1] for a in own)
        for k, f in enumerate(members[:1] if not has_others else members):
            if k or not has_others or not all(a.args[1] for a in own):
                shown = self.names.atom(forms.function(name, Ratio.of(k)))
                said = self._function(shown, f)  # In `values`, a set is a function that is at most 0 on it.
                said = say("{} = {}", shown, told) if is_set and (told := described(f)) else said
                counts = (self.model.scalars[n] for n in self.at.setting.integers if n in self.at.setting.pinned)
                is_last = has_others and k == len(members) - 1 and k < max(counts, default=k + 1)
                yield say("{}, and the same for any later one", said) if is_last else said

    def _function(self, name: Text, f: Any) -> Text:
        xs = [var(self.letter if f.dimension == 1 else f"{self.letter}{i + 1}") for i in range(f.dimension)]
        self.values[str(name)] = term = add(*map(_term, f.splines, xs))
        head = say("{}({})", name, joined(", ", xs))
        if f.dimension > 1:
            return say("${} = {}$", head, term)
        return _by_cases(head, xs[0], list(map(num, f.splines[0].breaks)), _pieces(f.splines[0], xs[0]))

    def table(self, f: Interpolant) -> list[Text]:
        low, high, x = num(f.low), num(f.high), var(self.letter)
        self.values |= {"table": [[_column(p), num(v), _column(g)] for p, v, g in f.table], "curvature": [low, high]}
        row = "  $p = {}$: $f(p) = {}$, $grad f(p) = {}$"
        return [
            say(
                "$f$ is the largest function with $f - ({})*||{}||^2$ convex that lies below each parabola", low / 2, x
            ),
            say("$f(p) + <grad f(p), {} - p> + ({})*||{} - p||^2$ of this table, which it meets:", x, high / 2, x),
            *(say(row, coordinates(p), num(v), coordinates(g)) for p, v, g in f.table),
        ]

    def _map(self, name: str) -> Text:
        scales = {a.args[2] for a in self.atoms if a.kind == "applied" and a.args[0] == name}
        scale = scales.pop() if len(scales) == 1 and not next(iter(scales)).names else Ratio.symbol("r")
        change = {"x": Ratio.symbol(self.letter), "r": scale}
        breaks, pieces = ([term_of(r.substituted(change)) for r in part] for part in self.model.maps[name])
        image = forms.atom("applied", name, Vector.of(forms.atom("point", self.letter)), scale)
        said = _by_cases(self.names.atom(image), var(self.letter), breaks, pieces)
        return say("{}, in each coordinate", said) if len(self.at.fitted((), image)) > 1 else said

    def _matrix(self, name: str) -> Text:
        self.values[name] = rows = tuple(tuple(map(num, row)) for row in self.model.matrices[name])
        shown = lay.matrix(map(Scalars(), row) for row in rows) if rows[1:] or rows[0][1:] else rows[0][0]
        how = forms.atom("matrix", name, *self.at.setting.sizes[name], "")
        return say("${} = {}$", self.names.atom(how), shown)

    def member(self, name: str, index: Ratio) -> Text:
        place = Scalars()(term_of(index))
        is_noise = self.at.setting.kinds[name] == "noise"
        return say("{}", chance.noise(name, place) if is_noise else chance.scripted(name, place))

    def _sequence(self, name: str) -> Text:
        members = self.model.members[name][: 1 if name.endswith(chance.ONCE) else None]
        said = [self._choices(name, Ratio.of(k), choices) for k, choices in enumerate(members)]
        if not name.endswith(chance.ONCE):
            last = self._choices(name, Ratio.symbol(self.index), members[-1])
            scope = (
                say("for ${} >= {}$", var(self.index), len(members) - 1)
                if said[1:]
                else say("for each {}", var(self.index))
            )
            said[-1] = say("{} {}", last, scope)
        self.values[name.removesuffix(chance.ONCE)] = [[self._plain(name, x) for x in choices] for choices in members]
        return joined(", ", said)

    def _plain(self, name: str, x: Any) -> Any:
        if isinstance(x, tuple):
            return _column(self.at.fitted(x, forms.atom("point", name)))
        x = opened(x, Ratio.symbol(self.index))
        return term_of(x) if isinstance(x, Ratio) else str(self.names.vector(x))

    def _choices(self, name: str, index: Ratio, choices: Sequence[Any]) -> Text:
        shown = [self.meaning(name, opened(x, index) if BOUND in forms.free_in(x) else x) for x in choices]
        if len(shown) == 1:
            return say("{} = {}", self.member(name, index), *shown)
        die = "coin" if len(shown) == 2 else f"die of {len(shown)} faces"
        die = f"a fair {die}" if self._dice.setdefault(die, name) == name else f"the same {die}"
        return say("{} = {} or {} by {}", self.member(name, index), joined(", ", shown[:-1]), shown[-1], die)

    def meaning(self, name: str, x: Any) -> Text:
        if isinstance(x, tuple):
            return coordinates(self.at.fitted(x, forms.atom("point", name)))
        slope = single(x) if isinstance(x, Vector) else None
        if slope and slope.kind == "gradient" and not self.at.setting.order(slope.args[1]):
            of, where = self.names.atom(slope.args[1]), self.names.vector(slope.args[0])
            return say("the slope of {} at {} (at a kink, the one nearest 0)", of, where)
        return self.names.ratio(x) if isinstance(x, Ratio) else self.names.vector(x)

    def outcome(self) -> dict[Text, Coordinates]:
        """The results of the dice that the example names."""
        found: dict[Text, Coordinates] = {}
        for (time, name, slot, size), face in sorted(self.model.outcome.items()):
            if name:
                drawn = chance.drawn(name, *(Scalars()(num(k)) for k in (time, slot)))
                found[say("{}", drawn)] = (face % size + 1,)
            for other, members in self.model.members.items() if not name else ():
                if len(members[min(int(time), len(members) - 1)]) == size and (not time or other[-1] != chance.ONCE):
                    is_vector = not isinstance(members[0][0], Ratio)
                    found[self.member(other, Ratio(time))] = self.at.member(other, time, is_vector)
        return found
