"""Problems with kinks and exponentials for `campaigns.user_code`, and code that is wrong at only a few points.

A family returns a formula and its tests: the kind of code, an assertion and the code.
Right code picks any side of a kink.
"""

from functools import partial

import numpy as np
from numpy.linalg import norm

import symgd as sg
from symgd.testing import assert_descends, assert_gradient, assert_hessian

GRADIENT, HESSIAN, STEP = "correct gradient, rough", "correct Hessian, rough", "correct step, rough"
JOINT, THRESHOLD = "wrong on a joint or cancelled kink", "threshold slightly off"
NAN, SUBGRADIENT, OVERFLOW = "nan at one point", "not a subgradient", "overflow"


def _numbers(rng, dtype, *shape):
    exact = np.round(rng.normal(size=shape) * 2, 2)
    return exact, exact.astype(dtype)


def _centred(rng, dtype):
    """The differences from a drawn point, as text and as code."""
    exact, centre = _numbers(rng, dtype, rng.integers(2, 5))
    return [f"(w{j} - ({c}))" for j, c in enumerate(exact)], centre


def _rows(rng, dtype):
    """A score as text, its columns, the matrix, and labels."""
    exact, X = _numbers(rng, dtype, rng.integers(3, 20), rng.integers(2, 4))
    labels, names = rng.choice([-1, 1], size=len(X)), range(X.shape[1])
    score = "(" + " + ".join(f"w{j}*a{j}" for j in names) + ")"
    return score, {f"a{j}": exact[:, j] for j in names} | {"y": labels}, X, labels.astype(dtype)


def _sigmoid(z):
    return 1 / (1 + np.exp(-z))


def huber(rng, dtype):
    k, names = round(float(rng.uniform(0.2, 30)), 3), [f"w{j}" for j in range(rng.integers(2, 5))]
    f = " + ".join(f"Piecewise(({w}^2/2, abs({w}) <= {k}), ({k}*(abs({w}) - {k}/2), True))" for w in names)
    inside, off = rng.choice([np.less, np.less_equal]), k * (1 + rng.choice([-1, 1]) * 10 ** rng.uniform(-3, -2))

    def open_ended(w):
        return (abs(w) < k) * w + (abs(w) > k) * np.sign(w) * k

    return f, [
        (GRADIENT, assert_gradient, lambda w: np.where(inside(abs(w), k), w, k * np.sign(w))),
        (HESSIAN, assert_hessian, lambda w: np.diag(inside(abs(w), k))),
        (STEP, partial(assert_descends, step=1), lambda w: w - np.clip(w, -k, k)),
        (JOINT, assert_gradient, open_ended),
        (JOINT, partial(assert_descends, step=1), lambda w: w - open_ended(w)),
        (THRESHOLD, assert_gradient, lambda w: np.where(abs(w) < off, w, k * np.sign(w))),
        (THRESHOLD, assert_hessian, lambda w: np.diag(abs(w) < off)),
    ]


def stable_logistic(rng, dtype):
    z, columns, X, y = _rows(rng, dtype)
    model = sg.FiniteSum(f"max({z}, 0) - (y + 1)/2*{z} + log(1 + exp(-abs({z})))", columns)
    eta = 4 * len(X) / float(norm(X, 2)) ** 2

    def gradient(w, link=_sigmoid):
        return (link(X @ w) - (y + 1) / 2) @ X / len(X)

    def hessian(w, link=lambda z: _sigmoid(z) * _sigmoid(-z)):
        return X.T * link(X @ w) @ X / len(X)

    return model, [
        (GRADIENT, assert_gradient, gradient),
        (HESSIAN, assert_hessian, hessian),
        (STEP, partial(assert_descends, step=eta), lambda w: w - eta * gradient(w)),
        (JOINT, assert_gradient, partial(gradient, link=lambda z: (z > 0) - np.sign(z) * _sigmoid(-abs(z)))),
        (JOINT, assert_hessian, partial(hessian, link=lambda z: (z != 0) * _sigmoid(z) * _sigmoid(-z))),
    ]


def hinge(rng, dtype):
    """With an L1 penalty."""
    z, columns, X, y = _rows(rng, dtype)
    penalty = " + ".join(f"abs(w{j})/10" for j in range(X.shape[1]))
    active = rng.choice([np.less, np.less_equal])

    def gradient(w, margin=1, sign=np.sign):
        return -(active(y * (X @ w), margin) * y) @ X / len(X) + sign(w) / 10

    return sg.FiniteSum(f"max(0, 1 - y*{z}) + {penalty}", columns), [
        (GRADIENT, assert_gradient, gradient),
        (THRESHOLD, assert_gradient, partial(gradient, margin=1.01)),
        (NAN, assert_gradient, partial(gradient, sign=lambda w: w / abs(w))),
        (SUBGRADIENT, assert_gradient, partial(gradient, sign=lambda w: np.sign(w) + 1.5 * (w == 0))),
    ]


def network(rng, dtype):
    """Two ReLU units and a squared error, which is not convex."""
    (exact, x), (targets, y), tie = _numbers(rng, dtype, 5), _numbers(rng, dtype, 5), dtype(rng.choice([0, 0.5, 1]))
    loss = "(v1*relu(u1*x + b) + v2*relu(u2*x - 1) - y)^2/2"

    def gradient(w, slope=lambda z: np.heaviside(z, tie)):
        b, u, v = w[0], w[1:3], w[3:]
        z = np.outer(x, u) + np.array([b, -1], dtype)
        errors = np.maximum(z, 0) @ v - y
        back = np.outer(errors, v) * slope(z)
        return np.concatenate([[back[:, 0].sum()], x @ back, errors @ np.maximum(z, 0)]) / len(x)

    return sg.FiniteSum(loss, {"x": exact, "y": targets}), [
        (GRADIENT, assert_gradient, gradient),
        (NAN, assert_gradient, partial(gradient, slope=lambda z: np.maximum(z, 0) / z)),
    ]


def distance(rng, dtype):
    differences, centre = _centred(rng, dtype)
    p, size = float(rng.choice([1, 1.5, 3])), len(centre)

    def gradient(w, tip=0):
        return p * norm(w - centre) ** (p - 2) * (w - centre) if (w != centre).any() else np.full(size, tip, dtype)

    return "(" + " + ".join(f"{d}^2" for d in differences) + f")^({p}/2)", [
        (GRADIENT, assert_gradient, gradient),
        (NAN, assert_gradient, partial(gradient, tip=np.nan)),
        (SUBGRADIENT if p == 1 else JOINT, assert_gradient, partial(gradient, tip=0.8)),
    ]


def softmax(rng, dtype):
    """A log-sum-exp, or else a maximum or a minimum."""
    differences, centre = _centred(rng, dtype)
    if rng.random() < 0.5:
        names = [f"w{j}" for j in range(len(centre))]
        name, extreme = [("max", np.argmax), ("min", np.argmin)][rng.integers(2)]
        return f"{name}({', '.join(names)})", [
            (GRADIENT, assert_gradient, lambda w: np.arange(len(w)) == extreme(w)),
            (SUBGRADIENT, assert_gradient, lambda w: w == w[extreme(w)]),
        ]
    scale = 1 if dtype is np.float32 else 10

    def gradient(w, shift=np.max):
        weights = np.exp(scale * (w - centre) - shift(scale * (w - centre)))
        return weights / weights.sum()

    return "log(" + " + ".join(f"exp({scale}*{d})" for d in differences) + f")/{scale}", [
        (GRADIENT, assert_gradient, gradient),
        (OVERFLOW, assert_gradient, partial(gradient, shift=lambda z: 0)),
        (OVERFLOW, assert_descends, lambda w: w - gradient(w, lambda z: 0) / scale),
    ]


def bowl(rng, dtype):
    """Steps towards a minimiser, and runs that are recorded."""
    differences, centre = _centred(rng, dtype)
    eta = float(rng.uniform(0.1, 1))

    def path(w, record, steps=(eta, eta, eta)):
        w, points = np.array(w), []
        for step in steps:
            w -= step * (w - centre)
            points.append(record(w))
        return points

    def shrunk(w):
        return np.sign(w) * np.maximum(abs(w) - eta / 2, 0)

    lasso = " + ".join(f"{d}^2/2 + abs(w{j})/2" for j, d in enumerate(differences))
    if rng.random() < 0.3:
        return lasso, [(STEP, assert_descends, lambda w: shrunk(w - eta * (w - centre)))]
    return " + ".join(f"{d}^2/2" for d in differences), [
        (STEP, partial(assert_descends, step=eta), partial(path, record=np.copy)),
        ("uphill in an aliased path", assert_descends, partial(path, record=np.asarray, steps=(3, 0.9))),
        ("uphill in an aliased path", assert_descends, lambda w: np.array(path(w, np.asarray, (3, 0.9)))),
        ("descent to the wrong point", assert_descends, lambda w: w - eta * (w - centre - 0.02)),
        (NAN, assert_descends, lambda w: w - eta * norm(w - centre) * (w - centre) / norm(w - centre)),
    ]


FAMILIES = (huber, stable_logistic, hinge, network, distance, softmax, bowl)
