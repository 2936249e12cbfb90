"""A meaning for each symbol, drawn at random or read from a public witness when it is first asked for."""

import re
from fractions import Fraction as Q
from functools import cached_property
from itertools import product
from math import inf

import numpy as np
import sympy

from campaigns.course.functions import Box, Function, Table, exact, root, vector


class Model:
    """`step(model, t, path)` gives x_{t+1}, where `path` has the result of each step's draw."""

    def __init__(self, step):
        self.step, self._iterates = step, {}

    def __getattr__(self, name):
        setattr(self, name, value := self.meaning(name))
        return value

    def it(self, t, path=()):
        key = t, path[: max(t, 0)]
        if key not in self._iterates:
            self._iterates[key] = self.step(self, t - 1, path) if t > 0 else self.before if t else self.x0
        return self._iterates[key]

    @cached_property
    def paths(self):
        """The equally likely results of the steps up to T."""
        return list(product(*(range(self.faces(t)) for t in range(self.T + 1))))

    def each(self, quantity):
        return np.array([quantity(path) for path in self.paths], dtype=object)

    def mean(self, quantity):
        return self.each(quantity).sum() / len(self.paths)

    def given_the_past(self, quantity):
        k = self.faces(self.T)
        return np.repeat(self.each(quantity).reshape(-1, k).sum(axis=1) / k, k)

    def averaged(self, quantity):
        return sum(map(quantity, self.members)) / self.n

    def noise(self, t, path):
        choices = self.choices("g", t, path)
        return choices[path[t] % len(choices)]


class Drawn(Model):
    """Constants are often as tight as the functions allow, and steps as long as the text allows."""

    def __init__(self, step, rng, family):
        super().__init__(step)
        self.rng, self.family, self._chosen = rng, family, {}
        self.size = rng.choice((1, 1, 2, 3))

    def meaning(self, name):
        if name == "y" and "y in C" in self.family:
            return self.C.proj(self.point())
        if name in ("x", "y", "xs", "before"):
            return self.xs if name == "x" and self.rng.random() < 0.1 else self.point()
        return getattr(Drawn, f"_{name}")(self)

    def point(self, size=None):
        return vector(Q(self.rng.randint(-12, 12), 4) for _ in range(size or self.size))

    def share(self):
        return self.rng.choice((Q(1), Q(1), Q(1), Q(1, 2), Q(1, 100), Q(self.rng.randint(1, 10), 10)))

    def smooth(self, centre, slope):
        low = self.rng.choice((self.mu, self.mu, 0, -self.L))
        return Function.drawn(self.rng, centre, slope, self.rng.choice(((low,), (self.L,), (low, self.L))))

    def _L(self):
        if "shapes X" in self.family:  # The trace bounds the largest eigenvalue, and equals it in one dimension.
            return (self.X * self.X).sum() or Q(1)
        return self.rng.choice((Q(1), Q(5), Q(2, 7)))

    def _mu(self):
        return self.L * self.share()

    def _x0(self):
        return self.C.proj(self.point()) if "x_0 in C" in self.family else self.point()

    def _K(self):
        return self.rng.choice((Q(1), Q(3)))

    def _eta(self):
        return self.share() * self.rng.choice((1, 1, 1, Q(1, 2), 2)) / self.L

    def _a(self):
        return Q(self.rng.randint(0, 4), 4)

    def _T(self):
        return self.rng.choice((1, 1, 2, 3) if "random" in self.family else (1, 1, 2, 3, 4, 9))

    def _n(self):
        return self.rng.randint(1, 3)

    _b = _n

    def _f(self):
        """Its slope at xs makes xs stationary for the set or the second term, if there is one."""
        if "proj" not in self.family and "prox" not in self.family:
            return self.smooth(self.xs, 0 * self.xs)
        z = self.point()
        self.xs = self.C.proj(z) if "proj" in self.family else self.h.prox(1, z)
        return self.smooth(self.xs, self.xs - z)

    def _k(self):
        return Function.drawn(self.rng, self.point(), self.point(), (self.K, self.rng.choice((self.K, 0, -self.K))))

    def _h(self):
        curvatures = self.rng.choice(((0,), (self.mu,), (self.mu, 3 * self.mu)))
        centre = self.point() if "prox" in self.family else self.xs
        return Function.drawn(self.rng, centre, 0 * centre, curvatures, self.rng.choice(((1,), (0, 1, 3))))

    def _B(self):
        return root(steepest) if 0 < (steepest := self.h.steepest()) < inf else Q(1)

    def _C(self):
        ends = [(a, a + self.rng.choice((0, 1, 3, inf))) for a in self.point()]
        return Box(ends, self.smooth(self.point(), self.point()).mirror)

    def _members(self):
        """The slopes at xs add up to 0."""
        slopes = [self.point() for _ in range(self.n)]
        return [self.smooth(self.xs, slope - sum(slopes) / self.n) for slope in slopes]

    def _s(self):
        return Q(self.rng.randint(0, 3))

    def subgradient(self, x):
        return self.h.grad(x, lambda left, right: self.rng.choice((left, right, (left + right) / 2)))

    def _u(self):
        return self.subgradient(self.x)

    def _v(self):
        return self.subgradient(self.y)

    def faces(self, t):
        return self.n if "j_t" in self.family else 2

    def choices(self, name, t, path=()):
        if (name, t) not in self._chosen:
            if name == "p":
                found = [self.point()]
            elif "random" in self.family:
                unit = self.smooth(self.point(), self.point()).mirror[0] * self.s * self.share()
                found = [unit, -unit]
            else:
                found = [self.subgradient(self.it(t))]
            self._chosen[name, t] = found
        return self._chosen[name, t]

    def definite(self, spectrum):
        mirror = self.smooth(self.point(), self.point()).mirror
        return mirror @ np.diag(vector(self.rng.choice(spectrum) for _ in range(self.size))) @ mirror

    def _A(self):
        return self.definite((self.mu, self.L, (self.mu + self.L) / 2, self.rng.choice((self.L, 0, -self.L))))

    def _M(self):
        return self.A + self.definite((0, 0, 1, 10))

    def _X(self):
        return np.array([self.point() for _ in range(self.n)])

    def _c(self):
        """The residual at xs is orthogonal to the columns."""
        across = sympy.Matrix(self.X.T).nullspace()
        return sum((vector(map(exact, r)) for r in across), self.X @ self.xs)


class Witnessed(Model):
    """A symbol that the witness leaves out is given a plain value, which the assumptions must then allow."""

    def __init__(self, step, witness, family):
        super().__init__(step)
        self.point, self.values, self.family = witness.points[0], witness.values, family
        places = (re.fullmatch(r"(?!c\[).*\[(\d+)\]", name) for name in self.point)
        letters = (x.name for v in self.values.values() if isinstance(v, sympy.Expr) for x in v.free_symbols)
        sizes = [int(found[1]) for found in places if found] + [int(x[1:]) for x in letters if x[1:].isdigit()]
        sizes += [
            column.rows
            for name in "gp"
            for choices in self.values.get(name, ())
            for column in choices
            if column.is_Matrix
        ]
        self.size = int(self.point.get("d", max(sizes, default=1)))

    def meaning(self, name):
        if name in ("x", "y", "u", "v", "c", "x0", "xs", "before"):
            name, size = "x_{-1}" if name == "before" else name, self.n if name == "c" else self.size
            found = [exact(c) for key, c in self.point.items() if key.split("[")[0] == name]
            return vector(found or [0] * size)
        if name == "f" and "table" in self.values:
            return Table(self.values["table"], self.values["curvature"])
        if name in ("f", "h", "k"):
            return Function.read(self.values.get(name, 0), self.size)
        if name == "C":
            return Box.where(Function.read(self.values[name], self.size))
        if name == "members":
            listed = [v for key, v in self.values.items() if re.fullmatch(r"f_\d+", key)]
            return [Function.read(listed[min(i, len(listed) - 1)], self.size) for i in range(self.n)]
        if name in ("A", "M", "X"):
            return np.array([vector(map(exact, row)) for row in self.values[name].tolist()])
        value = exact(self.point.get(name, sympy.S.One))
        if name in ("T", "n", "b") and value.denominator != 1:
            raise ValueError(f"{name} is not whole")
        return int(value) if name in ("T", "n", "b") else value

    def faces(self, t):
        return self.n if "j_t" in self.family else len(self.listed("g", t))

    def listed(self, name, t):
        members = self.values.get(name, [[sympy.zeros(self.size, 1)]])
        return members[min(t, len(members) - 1)]

    def choices(self, name, t, path=()):
        def chosen(member):
            if member.is_Matrix:
                return vector(map(exact, member))
            slope = re.fullmatch(r"(-?)(?:sub)?grad (f|h)\(x_[a-z]\)", str(member))
            if not slope:
                raise ValueError(f"{member} cannot be read")
            return getattr(self, slope[2]).grad(self.it(t, path)) * (-1 if slope[1] else 1)

        return list(map(chosen, self.listed(name, t)))
