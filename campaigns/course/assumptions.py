"""Each assumption as text, and as a test of a model."""

from fractions import Fraction as Q
from itertools import combinations

import numpy as np
import sympy

from campaigns.course.functions import root


def sq(x):
    return x @ x


def curved(f, low=None, high=None):
    least, most = f.curvature()
    return (low is None or least >= low) and (high is None or most <= high)


def smooth(f, high, low=None):
    return f.is_differentiable() and curved(f, low, high)


def semidefinite(matrix):
    minors = (rows for k in range(len(matrix)) for rows in combinations(range(len(matrix)), k + 1))
    return (matrix == matrix.T).all() and all(sympy.Matrix(matrix[np.ix_(r, r)]).det() >= 0 for r in minors)


def identity(m):
    return np.eye(m.size, dtype=object)


def minimises(f, x):
    return f.has_subgradient(x, 0 * x)


def noise_is_bounded(m):
    draws = (m.choices("g", t, path) for t in range(m.T + 1) for path in m.paths)
    return all(not sum(faces).any() and sum(map(sq, faces)) <= len(faces) * m.s**2 for faces in draws)


def takes_subgradients(m):
    return all(m.h.has_subgradient(m.it(t), m.choices("g", t)[0]) for t in range(m.T + 2))


def is_stationary(m):
    """For convex members, that is to minimise their mean."""
    return not m.averaged(lambda f: f.grad(m.xs)).any()


TESTS = {
    "assume f is L-smooth": lambda m: smooth(m.f, m.L),
    "assume f is L-smooth and convex": lambda m: smooth(m.f, m.L, 0),
    "assume f is L-smooth and mu-strongly convex": lambda m: smooth(m.f, m.L, m.mu),
    "assume f is convex": lambda m: smooth(m.f, None, 0),
    "assume f is mu-strongly convex": lambda m: smooth(m.f, None, m.mu),
    "assume k is K-smooth, K > 0": lambda m: smooth(m.k, m.K) and m.K > 0,
    "assume k is K-smooth and convex, K > 0": lambda m: smooth(m.k, m.K, 0) and m.K > 0,
    "assume f is mu-PL": lambda m: m.f.is_pl(m.mu),
    "assume ||grad f(w)||^2 >= 2*mu*(f(w) - f(xs)) for all w": lambda m: m.f.is_pl(m.mu),
    "assume ||grad f(w)||^2 >= mu*(f(w) - f(xs)) for all w": lambda m: m.f.is_pl(m.mu / 2),
    "assume xs minimizes f": lambda m: minimises(m.f, m.xs),
    "assume xs minimizes h": lambda m: minimises(m.h, m.xs),
    "assume xs minimizes f on C": lambda m: (m.C.proj(m.xs - m.f.grad(m.xs)) == m.xs).all(),
    "assume xs minimizes F": lambda m: m.h.has_subgradient(m.xs, -m.f.grad(m.xs)),
    "assume h is convex": lambda m: curved(m.h, 0),
    "assume h is mu-strongly convex": lambda m: curved(m.h, m.mu),
    "assume h is convex and B-Lipschitz, B > 0": lambda m: curved(m.h, 0) and m.h.steepest() <= m.B**2 and m.B > 0,
    "assume C is closed and convex": lambda m: bool(m.C.sides),
    "assume x_0 in C": lambda m: m.x0 in m.C,
    "assume y in C": lambda m: m.y in m.C,
    "take u in subgrad h(x)": lambda m: m.h.has_subgradient(m.x, m.u),
    "take v in subgrad h(y)": lambda m: m.h.has_subgradient(m.y, m.v),
    "take g_t in subgrad h(x_t)": takes_subgradients,
    "assume 0 < mu <= L": lambda m: 0 < m.mu <= m.L,
    "assume L > 0": lambda m: m.L > 0,
    "assume mu > 0": lambda m: m.mu > 0,
    "assume T >= 1": lambda m: m.T >= 1,
    "assume eta > 0": lambda m: m.eta > 0,
    "assume eta = 1/L": lambda m: m.eta * m.L == 1,
    "assume 0 < eta <= 1/L": lambda m: 0 < m.eta * m.L <= 1,
    "assume 0 < eta <= 2/L": lambda m: 0 < m.eta * m.L <= 2,
    "assume 0 < eta <= 1/(2*L)": lambda m: 0 < m.eta * m.L <= Q(1, 2),
    "assume 0 <= a <= 1": lambda m: 0 <= m.a <= 1,
    "assume 0 <= a <= 1/2": lambda m: 0 <= m.a <= Q(1, 2),
    "assume E_t[||g_t - grad f(x_t)||^2] <= s^2 for all t": noise_is_bounded,
    "assume each f_i is L-smooth": lambda m: m.n >= 1 and all(smooth(f, m.L) for f in m.members),
    "assume each f_i is L-smooth and convex": lambda m: m.n >= 1 and all(smooth(f, m.L, 0) for f in m.members),
    "assume each f_i is L-smooth and mu-strongly convex": lambda m: all(smooth(f, m.L, m.mu) for f in m.members),
    "assume grad f(xs) = 0": is_stationary,
    "assume mu*I <= A <= L*I": lambda m: all(map(semidefinite, (m.A - m.mu * identity(m), m.L * identity(m) - m.A))),
    "assume 0*I <= A <= L*I": lambda m: semidefinite(m.A) and semidefinite(m.L * identity(m) - m.A),
    "assume A <= L*I": lambda m: semidefinite(m.L * identity(m) - m.A),
    "assume A <= M": lambda m: semidefinite(m.M - m.A),
    "assume X' X xs = X' c": lambda m: not (m.X.T @ (m.X @ m.xs - m.c)).any(),
    "assume X' X <= L*I": lambda m: semidefinite(m.L * identity(m) - m.X.T @ m.X),
}
# The lines that only give names a meaning are tested by the arithmetic of the steps and quantities.
DECLARATIONS = ("points", "integers", "functions", "nonsmooth", "sets", "shapes", "random", "let", "assume f is the ")


def descent(m, t, path):
    return m.it(t, path) - m.eta * m.f.grad(m.it(t, path))


def ahead(m, t):
    return m.it(t) + m.a * (m.it(t) - m.it(t - 1))


STEPS = {
    "x_t - eta*grad f(x_t)": descent,
    "x_t - eta*g_t": lambda m, t, p: (
        descent(m, t, p) - m.eta * m.noise(t, p) if p else m.it(t) - m.eta * m.choices("g", t)[0]
    ),
    "x_t - eta/sqrt(T)*g_t": lambda m, t, p: m.it(t) - m.eta / root(Q(m.T)) * m.choices("g", t)[0],
    "proj(C, x_t - eta*grad f(x_t))": lambda m, t, p: m.C.proj(descent(m, t, p)),
    "prox(eta*h, x_t - eta*grad f(x_t))": lambda m, t, p: m.h.prox(m.eta, descent(m, t, p)),
    "x_t - eta*grad f(x_t) + a*(x_t - x_{t-1})": lambda m, t, p: ahead(m, t) - m.eta * m.f.grad(m.it(t)),
    "x_t + a*(x_t - x_{t-1}) - eta*grad f(x_t + a*(x_t - x_{t-1}))": lambda m, t, p: (
        ahead(m, t) - m.eta * m.f.grad(ahead(m, t))
    ),
    "x_t - eta*grad f_{j_t}(x_t)": lambda m, t, p: m.it(t, p) - m.eta * m.members[p[t]].grad(m.it(t, p)),
    "x_t - eta*A x_t": lambda m, t, p: m.it(t) - m.eta * m.A @ m.it(t),
}
