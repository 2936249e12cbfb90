"""Expectations, noise and draws, laid out. The name of something that is drawn only once ends in `ONCE`."""

from __future__ import annotations

from symgd.kernel.gram import forms
from symgd.kernel.gram.forms import Atom, Form, Vector
from symgd.kernel.gram.ratios import Ratio
from symgd.kernel.gram.substitution import is_known, mean
from symgd.printing import layout as lay
from symgd.printing.layout import Layout
from symgd.printing.plain import plain
from symgd.wording.gram.gathering import Product, gathered

ONCE = "_"


def scripted(name: str, *indices: Layout) -> Layout:
    place = lay.listed(indices)
    return lay.subscript(lay.name(name), lay.spelt(plain(place).replace(" ", ""), place)) if indices else lay.name(name)


def expectation(body: Layout, time: Layout) -> Layout:
    whole = lay.row(scripted("E", *[time] * (time != lay.ZERO)), lay.fence("[", body))
    return lay.spelt(plain(whole), whole)


def noise(name: str, time: Layout) -> Layout:
    """What is left of a random variable without its mean."""
    variable = scripted(name.removesuffix(ONCE), *[time] * (not name.endswith(ONCE)))
    return lay.total((variable, lay.minus(expectation(variable, time))))


def drawn(name: str, time: Layout, slot: Layout) -> Layout:
    return scripted(name.removesuffix(ONCE), *[time] * (not name.endswith(ONCE)), *[slot] * (slot != lay.ZERO))


def gathered_means(form: Form) -> tuple[list[tuple[Product, Ratio]], Form]:
    """Products whose means, at the times that come with them, are part of the form; and the rest of it."""
    found = []
    for time in dict.fromkeys(a.args[1] for a in form.atoms() if a.kind == "mean"):
        inside = Form.total((c, _opened(m[0], time)) for m, c in form.terms.items() if len(m) == 1)
        for product in gathered(inside)[0]:
            rest = form - mean(product.form, time)
            if not is_known(product.form, time) and len(rest.terms) < len(form.terms) - 1:
                found.append((product, time))
                form = rest
    return found, form


def _opened(a: Atom, time: Ratio) -> Form:
    """An inner product without the means of this time."""
    if a.kind == "mean" and a.args[1] == time:
        return a.args[0]
    sides = [
        b.args[0] if b.kind == "centre" and b.args[1] == time else Vector.of(b) for b in a.args if a.kind == "inner"
    ]
    return forms.inner(*sides) if sides and any(b.kind != "centre" for b in a.args) else Form()
