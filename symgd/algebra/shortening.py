"""The form of a constant that is easiest to read."""

import contextlib
from functools import lru_cache

from symgd.algebra.normal import expanded, normal, standard
from symgd.algebra.rings import Unwieldy
from symgd.core.domain import Domain
from symgd.core.errors import SymgdError
from symgd.core.terms import Term


@lru_cache(maxsize=1024)
def shortest(constant: Term) -> Term:
    """The shortest form that algebra finds for a constant."""
    forms = [normal(constant), standard(constant), constant]
    with contextlib.suppress(SymgdError, Unwieldy):
        forms.append(expanded(constant))
    return min((form for form in forms if form is not None), key=lambda t: len(repr(t)))


def tidied(term: Term, domain: Domain) -> Term:
    """The shorter of a term and its normal form."""
    return min(term, normal(term, domain), key=lambda t: len(repr(t)))
