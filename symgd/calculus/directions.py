"""Expansions about a point that hold uniformly in all directions, and those of a quotient 0/0."""

from __future__ import annotations

from symgd.algebra.expansions import Near
from symgd.algebra.series import Expansion, Singular, exponents
from symgd.core.rewriting import as_branch
from symgd.core.terms import Term


class Around(Near):
    """Also knows the sign and the least size of a term whose first coefficient depends on the direction."""

    def side(self, term: Term) -> int | None:
        if self.expand(term).leading is None:
            return 1 if self._least(term) else -1 if self._least(-term) else None
        return super().side(term)

    def _power(self, base: Term, exponent: Term) -> Expansion:
        p = exponent.rational
        if p is not None and p < 0 and self.expand(base).leading is None:
            side = self.side(base)
            if side and (side == 1 or p.denominator == 1):
                return Expansion({}, self._least(side * base) * p)
        return super()._power(base, exponent)

    def _least(self, term: Term) -> int:
        """A power w such that the term is at least c·tʷ in every direction, for some c > 0, as x² + y⁴ is with w = 4.

        It is 0 if none is found. Where w is above the valuation, a quotient by the term can be small and yet have a
        steep gradient.
        """
        u, size = self.expand(term), self._series.dimension
        powers = {(degree, key): exponents(key, size) for degree, key in u.terms}
        if any(degree != sum(k) for (degree, _), k in powers.items()):
            return 0
        axes = [min((k[i] for k in powers.values() if 0 < k[i] == sum(k)), default=0) for i in range(size)]
        least = max(axes)
        if not all(axes) or (least > u.valuation and not self.oscillating):
            return 0
        first = [key for key in powers if key[0] <= least]
        even = not any(n % 2 for key in first for n in powers[key])
        return least if even and all(self._sign(u.terms[key]) == 1 for key in first) else 0


class Quotients(Near):
    """The only singular operation that it allows is division."""

    def _operation(self, term: Term) -> Expansion:
        if as_branch(term) is not None:
            raise Singular(term)
        if term.op not in ("add", "mul") and (term.op != "pow" or term.args[1].integer is None):
            u = self.expand(term.args[0])
            positive = term.op != "pow" or (u.valuation == 0 and self.side(term.args[0]) == 1)
            if u.valuation < 0 or u.error <= 0 or not positive or (term.op == "log" and u.valuation > 0):
                raise Singular(term)
        return super()._operation(term)
