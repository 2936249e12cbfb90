"""The Robbins–Monro conditions on step sizes η(t), for t = 1, 2, 3...: η > 0, Σ η = ∞ and Σ η² < ∞."""

from collections.abc import Iterator
from functools import cached_property, lru_cache

from symgd.algebra.intervals import range_on
from symgd.algebra.limits import FAR, Lead, T, is_summable, leading_term
from symgd.algebra.points import holds
from symgd.core.atoms import conditions_of
from symgd.core.domain import Condition, Domain, Span
from symgd.core.rewriting import substitute, transform
from symgd.core.terms import PI, Term, factors, mul, num, subterms, var
from symgd.kernel.formulas.bends import without_turns
from symgd.kernel.formulas.claims import Sign
from symgd.kernel.theorems import Claim, Not, Rejected, Rule, require


class RobbinsMonro(Claim):
    """`step` is defined and positive at `name` = 1, 2, 3..., its sum diverges, and the sum of its squares converges."""

    step: Term
    name: str
    public = True

    def __post_init__(self) -> None:
        if not self.step.free <= {self.name}:
            raise ValueError("a schedule is a formula in the step number alone")

    @property
    def conditions(self) -> tuple[Condition, ...]:
        return (*conditions_of(self.step), Condition(self.step, ">"))

    @cached_property
    def leads(self) -> list[Lead]:
        """Of the odd and the even steps, if those differ. Every other term of a monotone series shares its fate."""
        terms = dict.fromkeys(at_parity(self.step, self.name, parity) for parity in (1, 0))
        return [_lead(substitute(term, {self.name: T})) for term in terms]

    def converges(self, power: int) -> bool:
        return all(lead.side == 0 or is_summable(lead.scale**power) for lead in self.leads)

    def diverges(self, power: int) -> bool:
        return any(lead.side and is_summable(lead.scale**power) is False for lead in self.leads)


class EveryStep(Claim):
    """The condition holds at each of `name` = 1, 2, 3... at which its term and its guards are defined."""

    condition: Condition
    name: str


class BothSums(Rule):
    """By comparison: the squares of all steps have a finite sum, and the odd or the even steps alone have none."""

    def premises(self, claim: RobbinsMonro) -> list[Claim]:
        require(claim.converges(2) and claim.diverges(1), "a sum is not as claimed")
        return [EveryStep(condition, claim.name) for condition in claim.conditions]


class SumFails(Rule):
    """By comparison: Σ η is finite or, without `summable`, Σ η² is infinite."""

    summable: bool

    def premises(self, claim: Not[RobbinsMonro]) -> list[Claim]:
        require(claim.of.converges(1) if self.summable else claim.of.diverges(2), "that sum may hold")
        return []


class BadStep(Rule):
    """A step that is undefined or not positive."""

    t: int

    def premises(self, claim: Not[RobbinsMonro]) -> list[Claim]:
        require(self.t >= 1 and not holds(claim.of.conditions, {claim.of.name: num(self.t)}), "a good step")
        return []


class OddAndEven(Rule):
    """Each whole number is the t-th odd one or the t-th even one."""

    def premises(self, claim: EveryStep) -> list[Claim]:
        return [self.half(claim, parity) for parity in (1, 0)]

    def half(self, claim: EveryStep, parity: int) -> EveryStep:
        name, place = claim.name, {claim.name: 2 * var(claim.name) - parity}
        return EveryStep(claim.condition.mapped(lambda term: substitute(at_parity(term, name, parity), place)), name)


class Stretches(Rule):
    """The whole numbers are cut before each of `starts`. A stretch is one good number, or has the sign all along."""

    starts: tuple[int, ...] = ()

    def premises(self, claim: EveryStep) -> Iterator[Sign]:
        c, name = claim.condition, claim.name
        for first, after in zip((1, *self.starts), (*self.starts, None), strict=True):
            if after != first + 1 or not holds([c], {name: num(first)}):
                span = Span(num(first), None if after is None else num(after - 1))
                yield Sign(c.term, c.relation, Domain((*span.conditions(name), *c.when)))


@lru_cache(maxsize=256)
def at_parity(term: Term, name: str, parity: int) -> Term:
    """The term for whole numbers of one parity, at which a wave such as cos(πt) is a constant."""

    def settled(part: Term) -> Term | None:
        if part.op not in ("sin", "cos") or PI not in subterms(part):
            return None
        return None if (value := without_turns(substitute(part, {name: 2 * T - parity}), Domain())).free else value

    return transform(term, settled)


def _lead(step: Term) -> Lead:
    """Where the step is defined. A factor that oscillates between two positive constants joins the coefficient."""
    waves = (f for f in factors(step) if any(t.op in ("sin", "cos") and t.free for t in subterms(f)))
    wave = mul(*(f for f in waves if (values := range_on(f, FAR)).bounded and values.low > 0))
    lead = leading_term(step / wave)
    if lead is None or not lead.scale.free <= T.free:
        raise Rejected("it has no leading term")
    return lead._replace(coefficient=lead.coefficient * wave)
