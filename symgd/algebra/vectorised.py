"""One operation of a term, on NumPy arrays of floats. It serves pictures and guesses."""

from collections.abc import Mapping
from functools import reduce
from typing import Any

import numpy as np
import scipy.special

from symgd.core.terms import ONE, Term, compares, split_coefficient


def applied(term: Term, known: Mapping[Term, Any]) -> Any:
    """The term's values, where `known` has those of its subterms."""
    values = [known[argument] for argument in term.args]
    if term.op == "if":
        return np.where(compares(values[0], term.value), *values[1:])
    if term.op in ("add", "mul", "pow", "max", "min"):
        operations = {"add": np.add, "mul": np.multiply, "pow": np.power, "max": np.maximum, "min": np.minimum}
        return reduce(operations[term.op], values)
    inner = term.args[0]
    if term.op == "log" and inner.op == "add" and all(part is ONE or part.op == "exp" for part in inner.args):
        return reduce(np.logaddexp, (0 if part is ONE else known[part.args[0]] for part in inner.args))
    if term.op == "log" and (rest := split_coefficient(inner))[1].op == "erfc":
        return np.log(2 * float(rest[0])) + scipy.special.log_ndtr(-np.sqrt(2) * known[rest[1].args[0]])
    return (getattr(np, term.op, None) or getattr(scipy.special, term.op))(*values)
