"""One form for the many ways to write the logistic function, so that sums of them can be compared."""

from __future__ import annotations

from typing import Any

from symgd.kernel.gram import forms
from symgd.kernel.gram.ratios import ONE, Ratio


def by_sigmoids(ratio: Ratio) -> Ratio:
    """With exp(u) written as s/(1 - s), for s = sigmoid(u), where it meets s or divides as 1 + exp(u)."""
    powers = [name for name in ratio.held if name.atom.kind == "call" and name.atom.args[0] == "exp"]
    if not powers:
        return ratio
    shares = {name: forms.held(forms.call("sigmoid", name.atom.args[1])) for name in powers}
    below = (shares[name].free for name in powers if not ratio.denominator.substituted({name: -ONE}))
    met = set(ratio.held).union(*below)
    return ratio.substituted({name: s / (1 - s) for name, s in shares.items() if met.issuperset(s.free)})


def logistic(part: Any) -> Any:
    """The same, in each coefficient of a form or a vector."""
    if not isinstance(part, forms.Combination) or not any(c.held for c in part.terms.values()):
        return part
    return type(part)((key, by_sigmoids(c)) for key, c in part.terms.items())
