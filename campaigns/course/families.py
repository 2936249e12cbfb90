"""Families of claims. In a setting, `|` separates the usual line from its neighbours, and an empty one drops it.

Each quantity is a formula and a function of a model. The theorems are claims to start from. Most are
true under the usual lines, and a few are true only in the mean or with another step.
"""

from dataclasses import dataclass
from fractions import Fraction as Q
from itertools import product

import mpmath
import numpy as np

from campaigns.course.assumptions import identity, sq
from campaigns.course.functions import root, rounded


@dataclass(frozen=True)
class Family:
    setting: str
    theorems: str
    quantities: dict


def total(m, quantity):
    return sum(map(quantity, range(m.T)))


def gap(m, t, path=()):
    return m.f(m.it(t, path)) - m.f(m.xs)


def far(m, t, path=()):
    return sq(m.it(t, path) - m.xs)


def excess(m, t):
    return m.h(m.it(t)) - m.h(m.xs)


def centre(m):
    return total(m, m.it) / m.T


def listed(m):
    return [m.choices("p", i + 1)[0] for i in range(m.n)]


def slope(m, x):
    return m.averaged(lambda f: f.grad(x))


def batches(m):
    slopes = [f.grad(m.x) for f in m.members]
    return [sum(batch) / m.b for batch in product(slopes, repeat=m.b)]


def above(f, x, y):
    return f(y) - f(x) - f.grad(x) @ (y - x)


def power(m):
    return np.linalg.matrix_power(identity(m) - m.eta * m.A, m.T)


def residual(m, x):
    return m.X @ x - m.c


SMOOTH = "assume f is L-smooth and convex | assume f is L-smooth and mu-strongly convex"
STEP = "assume 0 < eta <= 1/L | assume eta = 1/L | assume 0 < eta <= 2/L"
RUN = {
    "gap": ("(f(x_T) - f(xs))", lambda m: gap(m, m.T)),
    "next": ("(f(x_{T+1}) - f(xs))", lambda m: gap(m, m.T + 1)),
    "far": ("||x_T - xs||^2/eta", lambda m: far(m, m.T) / m.eta),
    "farther": ("||x_{T+1} - xs||^2/eta", lambda m: far(m, m.T + 1) / m.eta),
    "move": ("||x_{T+1} - x_T||^2/eta", lambda m: sq(m.it(m.T + 1) - m.it(m.T)) / m.eta),
    "rate": ("||x_0 - xs||^2/(eta*T)", lambda m: far(m, 0) / (m.eta * m.T)),
}
APART = {"apart": ("||x - y||^2", lambda m: sq(m.x - m.y))}
FAMILIES = {
    "PL": Family(
        f"""assume f is L-smooth | {SMOOTH}; assume xs minimizes f; assume 0 < mu <= L; assume T >= 1; {STEP}
        assume f is mu-PL | assume ||grad f(w)||^2 >= 2*mu*(f(w) - f(xs)) for all w | \
        assume ||grad f(w)||^2 >= mu*(f(w) - f(xs)) for all w; let x_{{t+1}} = x_t - eta*grad f(x_t)""",
        "gap <= linear; next <= shrunk; gap <= 1/2 steep; gap <= exponential; moves <= 2 first",
        {
            **{name: RUN[name] for name in ("gap", "next", "move")},
            "first": ("(f(x_0) - f(xs))", lambda m: gap(m, 0)),
            "linear": ("(1 - eta*mu)^T*(f(x_0) - f(xs))", lambda m: (1 - m.eta * m.mu) ** m.T * gap(m, 0)),
            "shrunk": ("(1 - eta*mu)*(f(x_T) - f(xs))", lambda m: (1 - m.eta * m.mu) * gap(m, m.T)),
            "steep": ("||grad f(x_T)||^2/mu", lambda m: sq(m.f.grad(m.it(m.T))) / m.mu),
            "exponential": (
                "exp(-eta*mu*T)*(f(x_0) - f(xs))",
                lambda m: rounded(mpmath.exp, -m.eta * m.mu * m.T) * gap(m, 0),
            ),
            "moves": (
                "eta*sum_{t=0}^{T-1} ||grad f(x_t)||^2",
                lambda m: m.eta * total(m, lambda t: sq(m.f.grad(m.it(t)))),
            ),
        },
    ),
    "subgradient method": Family(
        """nonsmooth functions h; assume h is convex and B-Lipschitz, B > 0; assume xs minimizes h; assume eta > 0
        assume T >= 1; take g_t in subgrad h(x_t); let x_{t+1} = x_t - eta*g_t | let x_{t+1} = x_t - eta/sqrt(T)*g_t""",
        """mean <= 1/2 rate + 1/2 noise; centre <= 1/2 rate + 1/2 noise; best <= mean; farther <= far + noise
        move <= noise; centre <= mean; mean <= 1/2 root""",
        {
            **{name: RUN[name] for name in ("far", "farther", "move", "rate")},
            "mean": ("1/T*sum_{t=0}^{T-1} (h(x_t) - h(xs))", lambda m: total(m, lambda t: excess(m, t)) / m.T),
            "centre": ("(h(1/T*sum_{t=0}^{T-1} x_t) - h(xs))", lambda m: m.h(centre(m)) - m.h(m.xs)),
            "best": ("(min_{0 <= t < T} (h(x_t) - h(xs)))", lambda m: min(excess(m, t) for t in range(m.T))),
            "last": ("(h(x_T) - h(xs))", lambda m: excess(m, m.T)),
            "noise": ("eta*B^2", lambda m: m.eta * m.B**2),
            "root": (
                "(||x_0 - xs||^2/eta + eta*B^2)/sqrt(T)",
                lambda m: (far(m, 0) / m.eta + m.eta * m.B**2) / root(Q(m.T)),
            ),
        },
    ),
    "subgradients": Family(
        """nonsmooth functions h; points x, y; assume h is mu-strongly convex | assume h is convex; assume mu > 0
        assume xs minimizes h; take u in subgrad h(x); take v in subgrad h(y)""",
        "apart <= monotone; apart <= 2 above; far <= 2 gap; gap <= 1/2 steep; monotone <= slopes; above <= monotone",
        {
            "apart": ("mu*||x - y||^2", lambda m: m.mu * sq(m.x - m.y)),
            "monotone": ("<u - v, x - y>", lambda m: (m.u - m.v) @ (m.x - m.y)),
            "above": ("(h(y) - h(x) - <u, y - x>)", lambda m: m.h(m.y) - m.h(m.x) - m.u @ (m.y - m.x)),
            "far": ("mu*||x - xs||^2", lambda m: m.mu * sq(m.x - m.xs)),
            "gap": ("(h(x) - h(xs))", lambda m: m.h(m.x) - m.h(m.xs)),
            "steep": ("||u||^2/mu", lambda m: sq(m.u) / m.mu),
            "slopes": ("||u - v||^2/mu", lambda m: sq(m.u - m.v) / m.mu),
        },
    ),
    "projection": Family(
        "sets C; points x, y; assume C is closed and convex; assume y in C | ",
        "images <= apart; images <= firm; moved <= apart; inside <= apart; inside <= firm",
        {
            **APART,
            "images": ("||proj(C, x) - proj(C, y)||^2", lambda m: sq(m.C.proj(m.x) - m.C.proj(m.y))),
            "firm": ("<proj(C, x) - proj(C, y), x - y>", lambda m: (m.C.proj(m.x) - m.C.proj(m.y)) @ (m.x - m.y)),
            "moved": ("||x - proj(C, x)||^2", lambda m: sq(m.x - m.C.proj(m.x))),
            "inside": ("||proj(C, x) - y||^2", lambda m: sq(m.C.proj(m.x) - m.y)),
        },
    ),
    "prox": Family(
        """nonsmooth functions h; points x, y; assume h is mu-strongly convex | assume h is convex; assume mu > 0
        assume eta > 0""",
        "images <= apart; strong <= firm; stronger <= apart; moved <= fall",
        {
            **APART,
            **{
                name: (
                    f"(1 + eta*mu)^{k}*||prox(eta*h, x) - prox(eta*h, y)||^2",
                    lambda m, k=k: (1 + m.eta * m.mu) ** k * sq(m.h.prox(m.eta, m.x) - m.h.prox(m.eta, m.y)),
                )
                for k, name in enumerate(("images", "strong", "stronger"))
            },
            "firm": (
                "<prox(eta*h, x) - prox(eta*h, y), x - y>",
                lambda m: (m.h.prox(m.eta, m.x) - m.h.prox(m.eta, m.y)) @ (m.x - m.y),
            ),
            "moved": ("||x - prox(eta*h, x)||^2", lambda m: sq(m.x - m.h.prox(m.eta, m.x))),
            "fall": ("eta*(h(x) - h(prox(eta*h, x)))", lambda m: m.eta * (m.h(m.x) - m.h(m.h.prox(m.eta, m.x)))),
        },
    ),
    "projected gradient": Family(
        f"""sets C; assume C is closed and convex; {SMOOTH}; assume xs minimizes f on C; assume 0 < mu <= L; {STEP}
        assume T >= 1; let x_{{t+1}} = proj(C, x_t - eta*grad f(x_t)); assume x_0 in C | """,
        "next <= gap; farther <= far; gap <= 1/2 rate; move <= 2 gap; next <= 1/2 far",
        RUN,
    ),
    "proximal gradient": Family(
        f"""nonsmooth functions h; assume h is convex | assume h is mu-strongly convex; {SMOOTH}; assume T >= 1
        let F(w) = f(w) + h(w); assume xs minimizes F; assume 0 < mu <= L; {STEP}
        let x_{{t+1}} = prox(eta*h, x_t - eta*grad f(x_t))""",
        "next <= gap; farther <= far; gap <= 1/2 rate; move <= 2 gap; next <= 1/2 far",
        {
            **RUN,
            "gap": ("(F(x_T) - F(xs))", lambda m: gap(m, m.T) + excess(m, m.T)),
            "next": ("(F(x_{T+1}) - F(xs))", lambda m: gap(m, m.T + 1) + excess(m, m.T + 1)),
        },
    ),
    "momentum": Family(
        f"""{SMOOTH}; assume xs minimizes f; assume 0 < mu <= L; {STEP}; assume 0 <= a <= 1 | assume 0 <= a <= 1/2
        assume T >= 1; let x_{{t+1}} = x_t - eta*grad f(x_t) + a*(x_t - x_{{t-1}}) | \
        let x_{{t+1}} = x_t + a*(x_t - x_{{t-1}}) - eta*grad f(x_t + a*(x_t - x_{{t-1}}))""",
        "next <= gap + 1/2 speed; move <= 4 gap + 2 speed; farther <= 2 far + 2 speed",
        {
            **{name: RUN[name] for name in ("gap", "next", "far", "farther", "move")},
            "speed": ("a^2*||x_T - x_{T-1}||^2/eta", lambda m: m.a**2 * sq(m.it(m.T) - m.it(m.T - 1)) / m.eta),
        },
    ),
    "Jensen": Family(
        "points p_1, ..., p_n; points y; assume f is convex | assume f is mu-strongly convex; assume mu > 0",
        "centre <= mean; tangent <= mean; square <= squares; tangent <= centre",
        {
            "centre": ("(f(1/n*sum_{i=1}^n p_i) - f(y))", lambda m: m.f(sum(listed(m)) / m.n) - m.f(m.y)),
            "mean": ("(1/n*sum_{i=1}^n f(p_i) - f(y))", lambda m: sum(map(m.f, listed(m))) / m.n - m.f(m.y)),
            "tangent": ("<grad f(y), 1/n*sum_{i=1}^n p_i - y>", lambda m: m.f.grad(m.y) @ (sum(listed(m)) / m.n - m.y)),
            "square": ("mu*||1/n*sum_{i=1}^n p_i||^2", lambda m: m.mu * sq(sum(listed(m)) / m.n)),
            "squares": ("mu/n*sum_{i=1}^n ||p_i||^2", lambda m: m.mu * sum(map(sq, listed(m))) / m.n),
        },
    ),
    "several functions": Family(
        f"""functions k; points x, y; {SMOOTH} | assume f is L-smooth; assume 0 < mu <= L; let F(w) = f(w) + k(w)
        assume k is K-smooth and convex, K > 0 | assume k is K-smooth, K > 0""",
        "above <= 1/2 apart; slopes <= 2 above; part <= above; slopes <= apart",
        {
            "apart": ("(L + K)*||x - y||^2", lambda m: (m.L + m.K) * sq(m.x - m.y)),
            "strong": ("mu*||x - y||^2", lambda m: m.mu * sq(m.x - m.y)),
            "above": ("(F(y) - F(x) - <grad F(x), y - x>)", lambda m: above(m.f, m.x, m.y) + above(m.k, m.x, m.y)),
            "part": ("(k(y) - k(x) - <grad k(x), y - x>)", lambda m: above(m.k, m.x, m.y)),
            "slopes": (
                "||grad F(x) - grad F(y)||^2/(L + K)",
                lambda m: sq(sum(f.grad(m.x) - f.grad(m.y) for f in (m.f, m.k))) / (m.L + m.K),
            ),
        },
    ),
    "SGD": Family(
        f"""{SMOOTH} | assume f is L-smooth; assume xs minimizes f; assume 0 < mu <= L; {STEP}; assume T >= 1
        random g_t with E_t[g_t] = grad f(x_t); let x_{{t+1}} = x_t - eta*g_t
        assume E_t[||g_t - grad f(x_t)||^2] <= s^2 for all t""",
        """expected <= gap + 1/2 noise; next <= gap + 1/2 noise; farther <= far + noise; gap <= mean
        slopes <= 2 first + noise; error <= noise; variance <= noise""",
        {
            "gap": ("(f(x_T) - f(xs))", lambda m: m.each(lambda p: gap(m, m.T, p))),
            "next": ("(f(x_{T+1}) - f(xs))", lambda m: m.each(lambda p: gap(m, m.T + 1, p))),
            "mean": ("E[f(x_T) - f(xs)]", lambda m: m.mean(lambda p: gap(m, m.T, p))),
            "expected": ("E_T[f(x_{T+1}) - f(xs)]", lambda m: m.given_the_past(lambda p: gap(m, m.T + 1, p))),
            "far": ("E[||x_T - xs||^2]/eta", lambda m: m.mean(lambda p: far(m, m.T, p)) / m.eta),
            "farther": ("E[||x_{T+1} - xs||^2]/eta", lambda m: m.mean(lambda p: far(m, m.T + 1, p)) / m.eta),
            "noise": ("eta*s^2", lambda m: m.eta * m.s**2),
            "first": ("(f(x_0) - f(xs))/T", lambda m: gap(m, 0) / m.T),
            "error": ("eta*||g_T - grad f(x_T)||^2", lambda m: m.eta * m.each(lambda p: sq(m.noise(m.T, p)))),
            "variance": ("eta*E[||g_T - grad f(x_T)||^2]", lambda m: m.eta * m.mean(lambda p: sq(m.noise(m.T, p)))),
            "slopes": (
                "eta/T*sum_{t=0}^{T-1} E[||grad f(x_t)||^2]",
                lambda m: m.eta / m.T * m.mean(lambda p: total(m, lambda t: sq(m.f.grad(m.it(t, p))))),
            ),
        },
    ),
    "finite sums": Family(
        """functions f_1, ..., f_n; assume f is the mean of f_1, ..., f_n; points xs; assume grad f(xs) = 0
        assume each f_i is L-smooth and convex | assume each f_i is L-smooth and mu-strongly convex
        assume 0 < mu <= L; assume 0 < eta <= 1/(2*L) | assume 0 < eta <= 1/L; assume T >= 1; random j_t in 1..n
        let x_{t+1} = x_t - eta*grad f_{j_t}(x_t)""",
        "farther <= far + 2 noise; farther <= far + moment; moment <= 2 gap + 2 noise; outcome <= far + 2 noise",
        {
            "far": ("||x_T - xs||^2/eta", lambda m: m.each(lambda p: far(m, m.T, p)) / m.eta),
            "farther": (
                "E_T[||x_{T+1} - xs||^2]/eta",
                lambda m: m.given_the_past(lambda p: far(m, m.T + 1, p)) / m.eta,
            ),
            "outcome": ("||x_{T+1} - xs||^2/eta", lambda m: m.each(lambda p: far(m, m.T + 1, p)) / m.eta),
            "gap": ("(f(x_T) - f(xs))", lambda m: m.each(lambda p: m.averaged(lambda f: f(m.it(m.T, p)) - f(m.xs)))),
            "noise": ("eta/n*sum_{i=1}^n ||grad f_i(xs)||^2", lambda m: m.eta * m.averaged(lambda f: sq(f.grad(m.xs)))),
            "moment": (
                "eta*E_T[||grad f_{j_T}(x_T)||^2]",
                lambda m: m.eta * m.each(lambda p: m.averaged(lambda f: sq(f.grad(m.it(m.T, p))))),
            ),
        },
    ),
    "minibatches": Family(
        """functions f_1, ..., f_n; assume f is the mean of f_1, ..., f_n; points x; assume L > 0
        assume each f_i is L-smooth; random j_1, ..., j_b in 1..n""",
        """moment <= full + spread; full <= moment; moment <= single; variance <= spread; spread <= variance
        one <= single""",
        {
            "full": ("||grad f(x)||^2", lambda m: sq(slope(m, m.x))),
            "single": ("1/n*sum_{i=1}^n ||grad f_i(x)||^2", lambda m: m.averaged(lambda f: sq(f.grad(m.x)))),
            "spread": (
                "1/(b*n)*sum_{i=1}^n ||grad f_i(x) - grad f(x)||^2",
                lambda m: m.averaged(lambda f: sq(f.grad(m.x) - slope(m, m.x))) / m.b,
            ),
            "one": ("||1/b*sum_{k=1}^b grad f_{j_k}(x)||^2", lambda m: np.array(list(map(sq, batches(m))))),
            "moment": ("E[||1/b*sum_{k=1}^b grad f_{j_k}(x)||^2]", lambda m: sum(map(sq, batches(m))) / m.n**m.b),
            "variance": (
                "E[||1/b*sum_{k=1}^b grad f_{j_k}(x) - grad f(x)||^2]",
                lambda m: sum(sq(g - slope(m, m.x)) for g in batches(m)) / m.n**m.b,
            ),
        },
    ),
    "matrix order": Family(
        """shapes A, M: d x d symmetric; shapes x, y: d; assume 0 < mu <= L; assume A <= M
        assume mu*I <= A <= L*I | assume 0*I <= A <= L*I | assume A <= L*I""",
        "low <= form; form <= high; form <= larger; image <= form; cross <= 1/2 form + 1/2 other; image <= images",
        {
            "low": ("mu*||x||^2", lambda m: m.mu * sq(m.x)),
            "high": ("L*||x||^2", lambda m: m.L * sq(m.x)),
            "form": ("<x, A x>", lambda m: m.x @ m.A @ m.x),
            "larger": ("<x, M x>", lambda m: m.x @ m.M @ m.x),
            "other": ("<y, M y>", lambda m: m.y @ m.M @ m.y),
            "cross": ("<x, A y>", lambda m: m.x @ m.A @ m.y),
            "image": ("||A x||^2/L", lambda m: sq(m.A @ m.x) / m.L),
            "images": ("||M x||^2/mu", lambda m: sq(m.M @ m.x) / m.mu),
        },
    ),
    "matrix powers": Family(
        f"""shapes A: d x d symmetric; shapes y: d; assume 0 < mu <= L; {STEP}; integers T; assume T >= 1
        assume mu*I <= A <= L*I | assume 0*I <= A <= L*I; let x_{{t+1}} = x_t - eta*A x_t""",
        "power <= rate; power <= size; last <= linear; next <= last",
        {
            "size": ("||y||^2", lambda m: sq(m.y)),
            "power": ("||(I - eta*A)^(T) y||^2", lambda m: sq(power(m) @ m.y)),
            "rate": ("(1 - eta*mu)^(2*T)*||y||^2", lambda m: (1 - m.eta * m.mu) ** (2 * m.T) * sq(m.y)),
            "last": ("||x_T||^2", lambda m: sq(m.it(m.T))),
            "next": ("||x_{T+1}||^2", lambda m: sq(m.it(m.T + 1))),
            "linear": ("(1 - eta*mu)^(2*T)*||x_0||^2", lambda m: (1 - m.eta * m.mu) ** (2 * m.T) * sq(m.x0)),
        },
    ),
    "least squares": Family(
        """shapes X: n x d; shapes c: n; shapes x, xs: d; assume L > 0; assume X' X xs = X' c |
        assume X' X <= L*I | """,
        "best <= loss; fit <= loss; loss <= best + fit; slope <= fit; fit <= far; stepped <= loss",
        {
            "loss": ("||X x - c||^2", lambda m: sq(residual(m, m.x))),
            "best": ("||X xs - c||^2", lambda m: sq(residual(m, m.xs))),
            "fit": ("||X (x - xs)||^2", lambda m: sq(m.X @ (m.x - m.xs))),
            "far": ("L*||x - xs||^2", lambda m: m.L * sq(m.x - m.xs)),
            "slope": ("||X' (X x - c)||^2/L", lambda m: sq(m.X.T @ residual(m, m.x)) / m.L),
            "stepped": (
                "||X (x - X' (X x - c)/L) - c||^2",
                lambda m: sq(residual(m, m.x - m.X.T @ residual(m, m.x) / m.L)),
            ),
        },
    ),
}
