"""Arguments by cases and by contradiction, and the use of equations between vectors."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from itertools import islice
from typing import Any

from symgd.kernel.gram import forms
from symgd.kernel.gram.certificates import Certificate, Certificates, Fact, pose
from symgd.kernel.gram.forms import Form, Vector
from symgd.kernel.gram.logic import Absurd, ByCases, EitherWay, Rewritten, Unpacked, WellDefined
from symgd.kernel.gram.ratios import ONE, ZERO
from symgd.kernel.gram.setting import Entailed, Follows, Satisfied, conjuncts
from symgd.kernel.gram.statements import FALSE, Constraint, Either, Inequality, Some, Statement
from symgd.kernel.theorems import Rejected, Rule, premises
from symgd.search.gram import signs
from symgd.search.gram.algebra import zero_in
from symgd.search.gram.context import MINIMALITY, PROJECTION, PROX, SETS, Context, unfolding
from symgd.search.gram.limits import in_the_limit
from symgd.search.gram.matrices.eigenvectors import at_an_eigenvector
from symgd.search.gram.matrices.entries import by_entries
from symgd.search.gram.proved import Effort, Proved, Proving
from symgd.search.gram.scenes import scene_of
from symgd.search.gram.specialising import BRANCHES, LEAVES, Specialiser, available
from symgd.search.gram.statements import fresh, negated

_NOTHING = Constraint(ZERO, ">")
_DEEPEST = 3
_ABOUT_SETS = (MINIMALITY, PROJECTION, PROX, SETS)


def indirectly(prover: Proving, context: Context, claim: Entailed, effort: Effort, depth: int) -> Proved | None:
    """For a comparison that does not follow as it stands from the cases of what is known."""
    if found := at_an_eigenvector(prover, context, claim, _from_opposites) or by_entries(prover, context, claim):
        return found
    if found := rewriting(prover, context, claim, effort, depth):
        return found
    if not (prover.level or depth) and (found := in_the_limit(prover, context, claim)):
        return found
    if prover.level or depth >= _DEEPEST or not any(available(context)):
        return None
    for known in islice(branches(prover, context, claim.goals[0]), 1):
        if found := by_cases(prover, context, claim, known, Effort.DIRECT, depth + 1):
            return found
    for condition in islice(_open_conditions(prover, context, claim.goals[0]), 2 if depth < 2 else 0):
        if found := _split(prover, context, claim, EitherWay(condition), Effort.DIRECT, depth + 2):
            return found
    return None


def branches(prover: Proving, context: Context, goal: Statement) -> Iterator[Proved]:
    """Alternatives, and things that exist, which have not been gone into yet."""
    specialiser, stated = Specialiser(prover, context), set(context.setting.statements)
    for case in specialiser.candidates(scene_of(context, goal), BRANCHES):
        known: Any = case.statement
        is_settled = isinstance(known, Either) and any(stated >= {*conjuncts(part)} for part in known.parts)
        # What a definition says to exist, such as a point near an infimum, is of use only to a goal that seeks one.
        is_aside = (
            bool(case.source.reason and case.binding) and isinstance(known, Some) and isinstance(goal, Inequality)
        )
        is_aside = is_aside or (isinstance(goal, Inequality) and goal != FALSE and _is_bare(known))
        if known not in context.opened and not is_settled and not is_aside and (found := specialiser.proved(case)):
            yield found


def _is_bare(known: Statement) -> bool:
    """Whether it says only that a set is not empty."""
    return isinstance(known, Some) and isinstance(known.body, Inequality) and len(known.body.form.terms) == 1


def by_cases(prover: Proving, context: Context, claim: Any, known: Proved, effort: Effort, depth: int) -> Proved | None:
    statement = known.theorem.claim.statement
    name = fresh(claim.setting, statement.name, statement, claim) if isinstance(statement, Some) else ""
    context = replace(context, opened=context.opened | {statement})
    return _split(prover, context, claim, ByCases(statement, name), effort, depth, known)


def _split(
    prover: Proving, context: Context, claim: Any, rule: Rule, effort: Effort, depth: int, *given: Proved
) -> Proved | None:
    """A case may also be one that cannot occur."""
    try:
        needed: Any = premises(claim, rule)
    except (Rejected, ArithmeticError):
        return None
    parts = list(given)
    for case in needed:
        if type(case) is type(claim) and replace(case, setting=claim.setting) == claim and case != claim:
            inner = context.within(case.setting, "this case")
            found = prover.show(inner, case, effort, depth) or contradiction(prover, inner, case, _DEEPEST)
            if found is None:
                return None
            parts.append(found)
    return prover.by(context, claim, rule, *parts)


def _edge(statement: Statement) -> Form | None:
    """What to take the sign of, so that the comparison holds in one case and fails in the other."""
    match statement:
        case Inequality(form, strict):
            return -form if strict else form
        case Constraint(ratio, relation):
            return Form.of({">=": ratio, ">": -ratio}.get(relation, -(ratio**2)))
    return None


def either_way(prover: Proving, context: Context, claim: Satisfied, effort: Effort, depth: int) -> Proved | None:
    """One of some alternatives: suppose that the first comparison in them fails, and that it holds."""
    alternatives: Any = claim.statement
    edges = [edge for part in alternatives.parts for edge in map(_edge, conjuncts(part)) if edge]
    if any(len(monomial) > 1 for edge in edges for monomial in edge.terms):  # Then it is for the scalar prover.
        edges = [Form.of(forms.held(edge)) for edge in edges]
    for edge in (edge for edge in edges if _is_open(context, edge) and depth < 2 * _DEEPEST):
        return _split(prover, context, claim, EitherWay(edge), effort, depth + 1)
    return None


def _open_conditions(prover: Proving, context: Context, goal: Inequality) -> Iterator[Form]:
    """Comparisons on which a stated implication turns, and which may or may not hold."""
    specialiser, scene, seen = Specialiser(prover, context), scene_of(context, goal), set()
    for case in specialiser.candidates(scene, LEAVES, [x for x in scene.further if x not in scene.rare]):
        if case.source.reason not in _ABOUT_SETS and case.guards and not specialiser.proved(case):
            unmet = [guard for guard in case.guards if not specialiser.guard(context, guard)]
            edge = _edge(unmet[0]) if len(unmet) == 1 else None
            if edge and scene.atoms.keys() >= {*forms.atoms_in(edge)} and _is_open(context, edge) and edge not in seen:
                seen.add(edge)
                yield edge


def _is_open(context: Context, edge: Form) -> bool:
    cases = Inequality(edge).plain, Inequality(-edge, strict=True).plain
    return {*context.setting.statements}.isdisjoint(cases)


def contradiction(prover: Proving, context: Context, claim: Any, depth: int) -> Proved | None:
    """Anything, where nothing satisfies what is supposed."""
    if signs.covered(context.region, []):
        return _vacuous(prover, context, claim)
    if found := _impossible(prover, context, depth):
        return prover.using(context, claim, [found], lambda inner, rest: _vacuous(prover, inner, rest))
    for known in islice(branches(prover, context, FALSE), 1 if depth < _DEEPEST else 0):
        return by_cases(prover, context, claim, known, Effort.DIRECT, depth + 1)
    return None


def _vacuous(prover: Proving, context: Context, claim: Any) -> Proved | None:
    """Where no values of the parameters are allowed."""
    if isinstance(claim, Entailed):
        return prover.by(context, claim, Certificates(()))
    rule = WellDefined() if isinstance(claim, Follows) else Unpacked() if claim.statement == FALSE else Absurd()
    first: Any = premises(claim, rule)[0]
    found = _vacuous(prover, context.within(first.setting), first)
    return found and prover.by(context, claim, rule, found)


def _impossible(prover: Proving, context: Context, depth: int) -> Proved | None:
    """That 0 > 0: by showing the opposite of something strict that is supposed, or else that -1 >= 0."""
    setting = context.setting
    goal = Entailed(setting, (Inequality(Form(), strict=True),))
    strict: list[Any] = [k.inequality for k in reversed(context.particular) if k.inequality.strict]
    strict += [
        s for s in reversed(context.signs) if s.relation in (">", "!=") and (s.ratio.held or s == context.signs[-1])
    ]
    scene = scene_of(context, FALSE)
    specialiser = Specialiser(prover, context)
    cases = specialiser.candidates(scene, (Inequality,), [x for x in scene.further if x not in scene.rare])
    derived = {p.theorem.claim.statement: p for c in cases if c.statement.strict and (p := specialiser.proved(c))}  # type: ignore[attr-defined]

    def closing(inner: Context, rest: Entailed) -> Proved | None:
        return _vacuous(prover, inner, rest) if signs.covered(inner.region, []) else _opposed(prover, inner, rest)

    for statement in (*list(derived)[:2], FALSE, *strict[:3]):
        if statement == FALSE:
            found = prover.show(context, goal, Effort.DIRECT, max(depth, _DEEPEST))
        else:
            opposite = prover.show(context, Satisfied(setting, negated(statement)), Effort.DIRECT, max(depth, _DEEPEST))  # type: ignore[arg-type]
            both = [*([derived[statement]] if statement in derived else []), opposite]
            found = opposite and prover.using(context, goal, both, closing)  # type: ignore[arg-type]
        if found and (found := prover.by(context, Follows(setting, Form(), ">", Form()), WellDefined(), found)):
            return prover.by(context, Satisfied(setting, _NOTHING), Unpacked(), found)
    return None


def _from_opposites(prover: Proving, context: Context, claim: Entailed) -> Proved | None:
    """Anything, where the last supposition is the opposite of another."""
    setting = context.setting
    found = _opposed(prover, context, Entailed(setting, (Inequality(Form(), strict=True),)))
    found = found and prover.by(context, Follows(setting, Form(), ">", Form()), WellDefined(), found)
    found = found and prover.by(context, Satisfied(setting, _NOTHING), Unpacked(), found)
    return found and prover.using(context, claim, [found], lambda inner, rest: _vacuous(prover, inner, rest))


def _opposed(prover: Proving, context: Context, claim: Entailed) -> Proved | None:
    """0 > 0 is the sum of the last supposition and its opposite."""
    last = claim.setting.assumed[-1]
    if negated(last) not in claim.setting.assumed:
        known = [k.theorem for k in context.known if k.theorem and k.inequality == negated(last)]
        if not known:
            return None
        lemma = [Proved(known[0], 0, frozenset(known[:1]))]
        return prover.using(context, claim, lemma, lambda inner, rest: _opposed(prover, inner, rest))
    given = pose(claim.setting, claim.goals[0], ()).given
    facts = (Fact("given", (given[claim.setting.assumed.index(part)],)) for part in (last, negated(last)))
    return prover.by(context, claim, Certificates((((), Certificate(tuple((ONE, fact) for fact in facts))),)))


def rewriting(prover: Proving, context: Context, claim: Entailed, effort: Effort, depth: int) -> Proved | None:
    """With a vector replaced by what it equals, where it stands inside a function, a map or a norm."""
    (goal,) = claim.goals
    starts = {a for k in context.assumed if zero_in(k.inequality) for a in forms.atoms_in(k.inequality)}
    if starts and not prover.level and (written := unfolding(context, goal.form)(goal)) != goal:
        # A start that is given a value stands inside the gradient only once the members are written out.
        inside = (a.args for a in forms.atoms_in(written, closed=True) if a.kind in ("value", "gradient", "applied"))
        lemma = Satisfied(claim.setting, written)
        if not starts.isdisjoint(forms.atoms_in(*inside)) and (
            found := prover.show(context, lemma, Effort.DIRECT, depth + 1)
        ):
            return prover.using(context, claim, [found], lambda inner, rest: prover.show(inner, rest, Effort.DIRECT, 4))
    around = (*claim.goals, *(k.inequality for k in context.particular))
    nested = {b for a in forms.atoms_in(*around, closed=True) if a.kind != "inner" for b in forms.atoms_in(a.args)}
    nested |= {a for a in forms.atoms_in(*around, closed=True) if a.kind == "applied"}
    stated = Specialiser(prover, context).equations(claim.goals[0]) if nested and any(available(context)) else ()
    for known in (*around[1:], *stated) if nested and not prover.level else ():
        if known in context.opened or (zero := zero_in(known)) is None:
            continue
        for old in sorted(zero.terms, key=lambda a: (a in nested, a.kind != "minimizer", a.order), reverse=True)[:1]:
            new = Vector.of(old) - zero.scaled(zero.terms[old].inverse())
            if old in nested and old not in forms.atoms_in(new):
                inner = replace(context, opened=context.opened | {known})
                if found := _rewritten(prover, inner, claim, Rewritten(old, new), effort, depth):
                    return found
    return None


def _rewritten(
    prover: Proving, context: Context, claim: Entailed, rule: Rewritten, effort: Effort, depth: int
) -> Proved | None:
    def directly(inner: Context, rest: Entailed) -> Proved | None:
        try:
            first, equation, *_ = premises(rest, rule)
        except (Rejected, ArithmeticError):
            return None
        found = prover.show(inner, first, Effort.DIRECT, depth + 1)
        equal = found and prover.show(inner, equation, Effort.DIRECT, _DEEPEST)
        return found and equal and prover.by(inner, rest, rule, found, equal)

    # The rule rewrites what is supposed, and so the results that speak of the vector are supposed first.
    results = (k.theorem for k in context.particular if k.theorem and rule.old in forms.atoms_in(k.inequality))
    lemmas = [Proved(t, 0, frozenset([t])) for t in dict.fromkeys(results)]
    specialiser, scene = Specialiser(prover, context), scene_of(context, claim.goals[0].form)
    for case in specialiser.candidates(scene, (Inequality,)) if rule.old.kind == "applied" else ():
        if rule.old in forms.atoms_in(case.statement) and (found := specialiser.proved(case)):
            lemmas.append(replace(found, cost=case.source.cost))
    return prover.using(context, claim, lemmas, directly)
