"""Proofs as people write them, for `python -m campaigns.proofs`.

Each kind builds a text whose meaning is known from the way it was built, with the results that would be wrong.
"""

import random
from collections import Counter
from dataclasses import dataclass

from campaigns.rechecking import rechecks
from symgd import SymgdError, check_proof
from symgd.grading import Proof
from symgd.grading.marking import mark

TRUE, FALSE = frozenset({"refuted"}), frozenset({"proved"})
RIGHT, WORTHLESS = frozenset({"incorrect"}), frozenset({"correct"})
TAGS = ("    ({})", " ({})", "\t({})", r" \quad ({})", r" \tag{{{}}}", "  ...({})", "   [{}]", " - ({})")


@dataclass(frozen=True)
class Text:
    text: str
    wrong: frozenset
    question: Proof | None = None

    def result(self):
        try:
            if self.question:
                return str(mark(self.question, self.text, timeout=60).outcome)
            verdict = check_proof(self.text, timeout=60).verdict
            assert rechecks(verdict), self.text
            return str(verdict.status)
        except SymgdError:
            return "refused"

    def __str__(self):
        return f"{self.question.statement}\n--- answer ---\n{self.text}" if self.question else self.text


def for_all(rng):
    """The quantified name is real, is constrained by an assumption, or is free."""
    words, k = rng.choice((" for all", ", for every", " for each", " ∀")), rng.randint(1, 5)
    s, x = rng.choice(("s", "a", "r", "alpha", "t")), rng.choice("xyz")
    steps = "assume f is convex\nlet w_{k+1} = w_k - eta*grad f(w_k)\n"
    uphill = f"show f(w_0 + {k}*{s}*grad f(w_0)) >= f(w_0){words} {s}"
    best = f"points {x}\nassume ws minimizes f\nshow f(ws) <= f({x})"
    return rng.choice(
        (
            Text(steps + uphill, FALSE),
            Text(f"{steps}{uphill} >= 0", TRUE),
            Text(f"show {k}*{s}^2 >= {s}{words} {s} >= 0", FALSE),
            Text(f"{best}{words} ws, {x}", FALSE),
            Text(f"{best}{words} {x}", TRUE),
            Text(f"assume {s} >= {k}\nshow {s} > 0{words} {s}", FALSE),
            Text(f"points {x}\nassume f({x}) <= {k}\nshow f({x}) <= {k + 1}{words} {x}", FALSE),
            Text(f"points {x}\nassume f({x}) >= {k}{words} {x}\nshow f(2*{x}) >= {k}", TRUE),
            Text(f"points {x}\nassume {k} <= f({x}) {rng.choice(('everywhere', 'always'))}\nshow {k} <= f({x})", TRUE),
        )
    )


def equation_numbers(rng):
    """‖x + y‖² − 2‖x‖² ≤ c‖y‖² holds exactly when c ≥ 2."""
    c, number = rng.choice(("1", "3/2", "2", "3")), rng.choice(("1", "2", "3", "7", "2.1", "4.10"))
    small, large, tag = "||x + y||^2 - 2*||x||^2", f"{c}*||y||^2", rng.choice(TAGS).format(number)
    lines = (f"show {small} <= {large}{tag}", f"show {large} - ({small}) >= 0{tag}", f"({number})  {large} >= {small}")
    lines += (f"{number[0]}. {large} >= {small}", f"show -{large} <= 2*||x||^2 - ||x + y||^2{tag}")
    return Text(f"points x, y\n{rng.choice(lines)}", TRUE if c in ("2", "3") else FALSE)


def undeclared_names(rng):
    """Each claim holds for a scalar, and fails for some matrix or function."""
    a, b = rng.sample(("A", "B", "H", "Q", "M", "Sigma"), 2)
    g, by = rng.choice(("g", "h", "prox", "proj", "phi", "P", "clip", "prox_h")), rng.choice((" ", "*"))
    return Text(
        "points x, y\n"
        + rng.choice(
            (
                f"assume x^T {a} x = 0\nshow {a}{by}x = 0",
                f"let z = {a}{by}{b}{by}x\nshow z = {b}{by}{a}{by}x",
                f"let z = {a}{by}x\nshow <z, y> = <x, {a}{by}y>",
                f"let z = {g}(x + y)\nshow z = {g}(x) + {g}(y)",
                f"let z = {g}(x + y) - {g}(x - y)\nshow z = {g}(2*y)",
                f"assume {g}(a + b) = 0\nshow {g}(2*a + 2*b) = 0",
                "assume E[x] = 0\nshow E[||x||^2] = 0",
            )
        ),
        FALSE,
    )


def assumptions(rng):
    """True claims, under assumptions in their usual wordings. Those with a capital must still be read."""
    c, k = rng.choice("LBGRM"), rng.randint(1, 4)
    smooth = rng.choice(
        ("is {}-Lipschitz smooth", "is {}-Lipschitz-smooth", "is a {}-smooth", "is an {}-smooth function")
    )
    bound = f"f(y) <= f(x) + <grad f(x), y - x> + {c}/2*||y - x||^2"
    shown = rng.choice((f"{c} > 0", f"f is {c}-smooth", f"||y|| <= {c}", f"0 < eta <= 1/{c}"))
    return rng.choice(
        (
            Text(f"points x, y\nassume {c} > 0\nassume f {smooth.format(c)}\nshow {bound}", TRUE),
            Text(f"assume {rng.choice(('', 'f is convex, '))}0 <= a, b <= {k}\nshow a*b <= {k * k}", TRUE),
            Text(f"points x\nassume eta*{c} = {k}\nshow {k}*||x||^2/{c} = eta*||x||^2", TRUE | {"unknown"}),
            Text(f"points x, y\nassume {shown}\nshow <{c} x, y> = {c}*<x, y>", TRUE | {"refused"}),
        )
    )


def _monotone(rng):
    """A question, with the three lines of its proof."""
    x, y = rng.sample(("x", "y", "u", "v"), 2)
    lines = [f"f({b}) >= f({a}) + <grad f({a}), {b} - {a}>" for a, b in ((x, y), (y, x))]
    lines.append(f"<grad f({x}) - grad f({y}), {x} - {y}> >= 0")
    return Proof(f"points {x}, {y}\nassume f is convex\nshow {lines[2]}", "\n".join(lines), max_facts=2), lines


def _dressed(rng, lines, reasons):
    style = rng.choice(
        ("{line}{reason}", "{n}. {line}{reason}", "({n}) {line}{reason}", "{line}{tag}{reason}", "{line}{reason}{tag}")
    )
    tag = rng.choice(TAGS)
    rows = zip(lines, reasons, strict=True)
    return "\n".join(
        style.format(line=line, reason=reason and f" {reason}", n=n, tag=tag.format(n))
        for n, (line, reason) in enumerate(rows, 1)
    )


_TANGENT = ("", "by convexity", "since f is convex", "(convexity)", "by the first-order condition for convexity")
_SUM = ("by summing", "by adding", "by (1) and (2)", "by adding (1) and (2)", "by lines 1 and 2", "by the sum of both")


def true_reasons(rng):
    question, lines = _monotone(rng)
    return Text(_dressed(rng, lines, (*rng.choices(_TANGENT, k=2), rng.choice(_SUM))), RIGHT, question)


def false_reasons(rng):
    (question, lines), n = _monotone(rng), rng.randint(4, 99)
    denied = ("f is not convex", "f is non-convex", "-f is convex", "f is concave, not convex", "g is convex")
    nowhere = (f"by line {n}", f"by adding lines 1 and {n}", f"by adding ({n}) and (1)", "by line 3", "by line 1")
    reasons = [*rng.choices(_TANGENT, k=2), rng.choice(_SUM)]
    place = rng.randrange(3)
    lies = [f"because {words}" for words in denied] + [f"by convexity and {lines[0].replace('>=', '<')}"]
    reasons[place] = rng.choice(nowhere if place == 2 else lies)
    return Text(_dressed(rng, lines, reasons), WORTHLESS, question)


def padded_goals(rng):
    steps = "assume f is L-smooth, 0 < eta <= 1/L\nlet w_{t+1} = w_t - eta*grad f(w_t)\npoints x, y\n"
    descent = "by induction on T\nf(w_{T+1}) <= f(w_T) by smoothness\n<= f(w_0) by hypothesis"
    opening, small, large, model = rng.choice(
        (
            ("points x, y\n", "0", "<x, y>*<y, x>", "<x, y>*<y, x> = <x, y>^2 >= 0"),
            ("points x, y\n", "2<x, y>", "||x||^2 + ||y||^2", "0 <= ||x - y||^2 = ||x||^2 - 2<x, y> + ||y||^2"),
            (steps, "f(w_T)", "f(w_0)", descent),
        )
    )
    question = Proof(f"{opening}show {small} <= {large}", model, max_facts=3)
    pad = rng.choice(("0", "1", "f(x)", "||x - y||^2", *["sum_{t=0}^{T} f(w_t)"] * 4 * (opening == steps)))
    k = rng.randint(2, 9)
    goal = rng.choice(
        (
            f"{small} + {pad} <= {large} + {pad}",
            f"{pad} + {large} >= {small} + {pad}",
            f"{k}*({small}) - {k}*({large}) <= 0",
            f"{small} = {small} + {pad} - {pad} <= {large}",
        )
    )
    return Text(rng.choice(("{}", "1 < 2\n{}", "lemma a: {}", "f(x) = f(x)\n{}")).format(goal), WORTHLESS, question)


def reworded_goals(rng):
    """The descent lemma in other spellings or letters, with nothing that leads to it."""
    k = rng.randint(1, 4)
    opening = f"points w\nassume f is {k}*L-smooth, L > 0\nlet v = w - grad f(w)/({k}*L)\n"
    goal = f"f(v) <= f(w) - ||grad f(w)||^2/({2 * k}*L)"
    model = f"f(v) <= f(w) + <grad f(w), v - w> + {k}*L/2*||v - w||^2 by smoothness\n{goal}"
    x, ending = rng.choice((("w", " by smoothness"), ("w", f"\n{goal}"), ("z", "")))
    g = f"grad f({x})"
    square = rng.choice((f"<{g}, {g}>", f"||-{g}||^2", f"||{g}||*||{g}||", f"||2*{g}||^2/4"))
    pad = rng.choice(("", f" + <{x}, {x}> - ||{x}||^2"))
    said = f"f({x} - {g}/({k}*L)) <= f({x}) - {square}/({2 * k}*L){pad}{ending}"
    return Text(said if x == "w" else f"points z\nlemma a: {said}", WORTHLESS, Proof(f"{opening}show {goal}", model))


KINDS = (
    *(for_all, equation_numbers, undeclared_names, assumptions),
    *(true_reasons, false_reasons, padded_goals, reworded_goals),
)


def run_texts(cases, seed):
    """For each kind the counts by result, and the texts with a wrong one."""
    rng, counts, wrong = random.Random(seed), {kind.__name__: Counter() for kind in KINDS}, []
    for i in range(cases):
        text = (kind := KINDS[i % len(KINDS)])(rng)
        result = text.result()
        counts[kind.__name__]["wrong" if result in text.wrong else result] += 1
        wrong += [f"{text}\n-> {result}"] if result in text.wrong else []
    return counts, wrong
