"""The rules for the sign of a term."""

from dataclasses import field, replace

from symgd.algebra.derivatives import derivative
from symgd.algebra.limits import T, limit
from symgd.algebra.normal import normal, same
from symgd.algebra.points import sign, value_at
from symgd.algebra.series import MAX_ORDER
from symgd.core.atoms import conditions_of, log
from symgd.core.domain import Condition, Domain, three_ways
from symgd.core.rewriting import substitute
from symgd.core.terms import ZERO, Term, add, factors, split_power, var
from symgd.kernel.formulas import claims
from symgd.kernel.formulas.cell_tests import LEFT_OPEN, UNCUT, Cover, Summits, check_cover, is_empty, sign_tests
from symgd.kernel.formulas.claims import Sign, analytic, continuous, defined, is_affine, satisfied, settled
from symgd.kernel.formulas.solver import refute_negation
from symgd.kernel.theorems import Claim, Rejected, Rule, require

ORDERS = (">", ">=")


class Intervals(Rule):
    """Interval arithmetic on each cell of a cover. On a cell with k sides, a Taylor model has the k-th of `orders`."""

    cover: Cover = UNCUT
    bits: int = 128
    orders: tuple[int, ...] = (8,)
    summits: Summits = ()

    def premises(self, goal: Sign) -> list[Claim]:
        require(self.orders and all(0 < order <= 2 * MAX_ORDER for order in self.orders), "not an order")
        if is_empty(goal.domain):
            return []
        tests = sign_tests(goal, self.bits, self.orders, self.summits)
        cells = check_cover(tests.whole, self.cover, tests.test)
        return [replace(goal, domain=goal.domain.where(*box.conditions)) for box, test in cells if test == LEFT_OPEN]


class Solver(Rule):
    """z3, on the polynomial form; with `lemmas`, also on standard bounds such as exp(u) ≥ 1 + u."""

    lemmas: bool
    work: int
    seconds: float = field(default=10.0, compare=False)

    def premises(self, goal: Sign) -> list[Claim]:
        refute_negation(goal, self.lemmas, self.work, self.seconds)
        return []


class Simplify(Rule):
    """A term has the sign of its normal form."""

    def premises(self, goal: Sign) -> list[Claim]:
        return [replace(goal, term=normal(goal.term, goal.domain))]


class Sides(Rule):
    """A term is zero if it is both ≥ 0 and ≤ 0, and is not zero if it keeps the sign `side`."""

    side: int = 1

    def premises(self, goal: Sign) -> list[Claim]:
        require(goal.relation in ("==", "!=") and self.side in (1, -1), "not an equation")
        if goal.relation == "!=":
            return [Sign(self.side * goal.term, ">", goal.domain)]
        return [Sign(side * goal.term, ">=", goal.domain) for side in (1, -1)]


class Factors(Rule):
    """The sign of a product, from the sign in `sides` of each factor with an odd exponent."""

    sides: tuple[int, ...]

    def premises(self, goal: Sign) -> list[Claim]:
        parts = [split_power(factor) for factor in factors(goal.term)]
        require(goal.relation != "==" and len(self.sides) == len(parts), "no sign for each factor")
        goals: list[Claim] = []
        total = 1
        for (base, exponent), side in zip(parts, self.sides, strict=True):
            nonzero = goal.relation != ">=" and exponent > 0
            if goal.relation != "!=" and exponent % 2 == 1:
                total *= side
                goals.append(Sign(side * base, ">" if nonzero else ">=", goal.domain))
            elif nonzero:
                goals.append(Sign(base, "!=", goal.domain))
        require(total == 1, "the signs do not multiply to +")
        return goals


class Summands(Rule):
    """A sum of parts that are not negative, the first with the goal's own relation."""

    parts: tuple[Term, ...]

    def premises(self, goal: Sign) -> list[Claim]:
        require(goal.relation in ORDERS and self.parts, "not an inequality")
        require(same(add(*self.parts), goal.term, goal.domain), "the parts do not add up")
        signs = [Sign(part, ">=" if i else goal.relation, goal.domain) for i, part in enumerate(self.parts)]
        return [*signs, *(g for part in self.parts for g in defined(part, goal.domain, goal.term))]


class Divide(Rule):
    """Division by something positive keeps the sign."""

    divisor: Term
    quotient: Term

    def premises(self, goal: Sign) -> list[Claim]:
        require(same(self.quotient * self.divisor, goal.term, goal.domain), "not the quotient")
        needed = [g for part in (self.divisor, self.quotient) for g in defined(part, goal.domain, goal.term)]
        return [replace(goal, term=self.quotient), Sign(self.divisor, ">", goal.domain), *needed]


class Logarithms(Rule):
    """The goal's term is `larger − smaller`, and positive numbers compare as their logarithms do."""

    larger: Term
    smaller: Term

    def premises(self, goal: Sign) -> list[Claim]:
        require(self.larger - self.smaller is goal.term, "not the difference")
        positive = satisfied([Condition(self.larger, ">"), Condition(self.smaller, ">")], goal.domain)
        return [replace(goal, term=log(self.larger) - log(self.smaller)), *positive]


class Cases(Rule):
    """`test` is ≥ 0 or ≤ 0; or, if `strict`, it is positive, zero or negative. Kinks take their branch in each case."""

    test: Term
    strict: bool = False

    def premises(self, goal: Sign) -> list[Claim]:
        cases = three_ways(self.test) if self.strict else (Condition(self.test, ">="), Condition(-self.test, ">="))
        parts = [goal.domain.where(case) for case in cases]
        signs = [Sign(settled(goal.term, part), goal.relation, part) for part in parts]
        return [*signs, *defined(self.test, goal.domain, goal.term)]


class Instance(Rule):
    """The goal is `general` with `values` put in for some names. This also changes variables and drops conditions."""

    general: Sign
    values: tuple[tuple[str, Term], ...] = ()

    def premises(self, goal: Sign) -> list[Claim]:
        general, values = self.general, dict(self.values)
        require(general.relation == goal.relation, "another relation")
        require(same(substitute(general.term, values), goal.term, goal.domain), "not an instance")
        own = conditions_of(general.term) if general.term is not goal.term or values else ()
        goals = [g for value in values.values() for g in defined(value, goal.domain)]
        return [general, *goals, *satisfied((*general.domain.conditions, *own), goal.domain, values)]


def solved_for(name: str, domain: Domain) -> Term | None:
    """The value that the domain forces on `name`, by a span of one point or by a linear equation."""
    span = domain.span(name)
    if span.low is not None and span.high is not None and sign(span.high - span.low) == 0:
        return span.low
    plain = [c for c in domain.others if not c.when]
    for c in plain:
        pinched = c.relation == ">=" and Condition(-c.term, ">=") in plain
        if (c.relation == "==" or pinched) and (slope := constant_slope(c.term, name)):
            return -substitute(c.term, {name: 0}) / slope
    return None


def constant_slope(term: Term, name: str) -> Term | None:
    """The slope of a term that is affine in `name`, if that is a constant other than zero."""
    slope = derivative(term, name) if name in term.free and is_affine(term, [name]) else ZERO
    return slope if not slope.free and sign(slope) else None


def eliminated(name: str, domain: Domain) -> tuple[dict[str, Term], Domain]:
    """The forced value of `name`, and the domain of the other names."""
    value = solved_for(name, domain)
    require(value is not None, "the domain does not determine that name")
    values = {name: value or ZERO}
    conditions = (claims.substituted(c, values) for c in domain.conditions)
    trivial = [Condition(ZERO, ">="), Condition(ZERO, "==")]
    return values, Domain(tuple(c for c in dict.fromkeys(conditions) if c not in trivial))


class Eliminate(Rule):
    """Put in the value that the domain forces on a name."""

    name: str

    def premises(self, goal: Sign) -> list[Claim]:
        values, domain = eliminated(self.name, goal.domain)
        return [Sign(substitute(goal.term, values), goal.relation, domain)]


class Periodic(Rule):
    """A periodic function, or a matrix of them, takes all its values within one period."""

    name: str
    period: Term

    def premises(self, goal: Sign | claims.Semidefinite) -> list[Claim]:
        x, terms = var(self.name), [goal.term] if isinstance(goal, Sign) else [e for row in goal.matrix for e in row]
        line = Domain(tuple(c for c in goal.domain.conditions if self.name not in c.free))
        require(not self.period.free and sign(value_at(self.period, {})) == 1, "not a period")
        require(all(same(substitute(term, {self.name: x + self.period}), term, line) for term in terms), "not periodic")
        once = line.where(Condition(x + self.period / 2, ">="), Condition(self.period / 2 - x, ">="))
        return [replace(goal, domain=once), *(needed for term in terms for needed in defined(term, line))]


class Monotone(Rule):
    """The mean value theorem: the term starts at or above 0 at `start`, and rises from there in the direction `side`.

    A `start` of None is infinite. With `by_limit` the term need only have a limit there. With `rising`, a strict goal
    owes its strictness to the slope and not to the start.
    """

    name: str
    start: Term | None
    side: int
    by_limit: bool = False
    rising: bool = False

    def premises(self, goal: Sign) -> list[Claim]:
        name, start, side, term = self.name, self.start, self.side, goal.term
        require(goal.relation != "!=" and side in (1, -1), "not an inequality")
        require(self.by_limit if start is None else name not in start.free, "not a start")
        # The conditions that stay true on the way back to the start.
        fixed = [c for c in goal.domain.conditions if name not in c.free]
        bounds = [c for c in goal.domain.conditions if not c.when and c.relation in ORDERS]
        behind = [c for c in bounds if (slope := constant_slope(c.term, name)) and sign(slope) == -side]
        past = [] if start is None else [Condition(side * (var(name) - start), ">")]
        reach = past if self.by_limit else [Condition(c.term, ">=") for c in past]
        between = Domain((*fixed, *(Condition(c.term, ">") for c in behind), *past))
        rising = self.rising and goal.relation == ">"
        slope_relation = "==" if goal.relation == "==" else ">" if rising else ">="
        piece = settled(term, between)
        return [
            Sign(self._first_value(term), ">=" if rising else goal.relation, goal.domain),
            Sign(side * derivative(piece, name), slope_relation, between),
            *analytic(piece, [name], between),
            *continuous(term, [name], Domain((*fixed, *behind, *reach))),
            *(defined(start, goal.domain) if start else ()),
            *satisfied(past if rising else reach, goal.domain),
        ]

    def _first_value(self, term: Term) -> Term:
        if self.start is not None and not self.by_limit:
            return substitute(term, {self.name: self.start})
        require(term.free == {self.name} and not (self.start or ZERO).free, "a limit needs a single variable")
        value = limit(substitute(term, {self.name: self.start + self.side / T if self.start else -self.side * T}))
        if not isinstance(value, Term):
            raise Rejected("no finite limit")
        return value


def keeps_segments(condition: Condition, name: str) -> bool:
    """Whether it holds between any two points at which it holds, if they differ only in `name`."""
    is_bound = not condition.when and condition.relation in ORDERS and is_affine(condition.term, [name])
    return is_bound or name not in condition.free


class AboveTangent(Rule):
    """A term that is convex in `name` on a `region` that holds the domain lies above its tangent at `start`.

    With `strictly`, here and for a chord, a strict goal owes its strictness to the second derivative.
    """

    name: str
    start: Term
    region: Domain
    strictly: bool = False

    def premises(self, goal: Sign) -> list[Claim]:
        name, term, bounds, at = self.name, goal.term, self.region.conditions, {self.name: self.start}
        require(goal.relation in ORDERS and name not in self.start.free, "not an inequality and a start")
        require(all(keeps_segments(c, name) for c in bounds), "the region may have gaps")
        slope, step, strictly = derivative(term, name), var(name) - self.start, self.strictly and goal.relation == ">"
        return [
            Sign(substitute(term, at) + substitute(slope, at) * step, ">=" if strictly else goal.relation, goal.domain),
            Sign(derivative(slope, name), ">" if strictly else ">=", self.region),
            *analytic(term, [name], self.region),
            *defined(self.start, goal.domain),
            *satisfied([*bounds, *[Condition(step, "!=")] * strictly], goal.domain),
            *satisfied(bounds, goal.domain, at),
        ]


class AboveChord(Rule):
    """A term that is concave in `name` between `low` and `high` is there at least the smaller of its two end values."""

    name: str
    low: Term
    high: Term
    strictly: bool = False

    def premises(self, goal: Sign) -> list[Claim]:
        name, term, ends = self.name, goal.term, (self.low, self.high)
        require(goal.relation in ORDERS and all(name not in end.free for end in ends), "not an inequality and two ends")
        strictly, gaps = self.strictly and goal.relation == ">", (var(name) - self.low, self.high - var(name))
        fixed = Domain(tuple(c for c in goal.domain.conditions if name not in c.free))
        inner, closed = ([Condition(gap, relation) for gap in gaps] for relation in ORDERS)
        return [
            *(Sign(substitute(term, {name: end}), ">=" if strictly else goal.relation, goal.domain) for end in ends),
            Sign(-derivative(derivative(term, name), name), ">" if strictly else ">=", fixed.where(*inner)),
            *analytic(term, [name], fixed.where(*inner)),
            *continuous(term, [name], fixed.where(*closed)),
            *(needed for end in ends for needed in defined(end, goal.domain)),
            *satisfied(inner if strictly else closed, goal.domain),
        ]
