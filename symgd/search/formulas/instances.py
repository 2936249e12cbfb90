"""Changes of variable that turn a claim about a sign into an instance of a plainer one."""

from __future__ import annotations

import itertools
from collections.abc import Iterator

from symgd.algebra.normal import normal
from symgd.core.atoms import ATOMS
from symgd.core.domain import Domain
from symgd.core.rewriting import substitute
from symgd.core.terms import natural, subterms, var
from symgd.kernel.formulas.claims import Sign
from symgd.kernel.formulas.signs import Instance
from symgd.kernel.theorems import Rule
from symgd.search.formulas.counterexamples import looks_true
from symgd.search.formulas.isolating import solutions
from symgd.search.formulas.renaming import direction_of, fresh_names, own_form, replaced, span_of

ALGEBRAIC = ("num", "var", "add", "mul", "pow", "pi", "root", "abs")


def recentred(goal: Sign) -> Rule | None:
    """Undo a shift of the only name."""
    term, domain = goal.term, goal.domain
    if len(term.free) != 1 or domain.others:
        return None
    (name,), (new,) = term.free, fresh_names(1, domain.free | term.free)
    if (form := own_form(term, name)).op != "add":
        return None
    centred = substitute(term, {name: solutions(form, name, var(new))[0]})
    return Instance(Sign(centred, goal.relation, Domain(span_of(form, domain).conditions(new))), ((new, form),))


def substitutions(goal: Sign) -> Iterator[Rule]:
    """A term that depends on several names only through one expression, such as x − y or x² + y², is one in that."""
    term, domain = goal.term, goal.domain
    (new,) = fresh_names(1, term.free | domain.free)
    inner = [t.args[0] for t in subterms(term) if t.op not in ("add", "mul") and t.args and len(t.args[0].free) > 1]
    ratios = [
        a.args[0] - b.args[0]
        for a, b in itertools.combinations([t for t in subterms(term) if t.op == "exp" and t.free][:3], 2)
    ]
    for u in [u for u in dict.fromkeys([*inner, *ratios]) if len(u.free) > 1][:5]:
        name = min(u.free, key=natural)
        candidates = [replaced(term, {u: var(new)})] + [
            substitute(term, {name: x}) for x in solutions(u, name, var(new))[:1]
        ]
        for general in map(normal, candidates):
            if len(general.free) < len(term.free):
                kept = (c for c in domain.conditions if c.free <= general.free)
                yield Instance(
                    Sign(general, goal.relation, Domain((*kept, *span_of(u, domain).conditions(new)))), ((new, u),)
                )
                break


def outer_part(goal: Sign) -> Rule | None:
    """If every name stands within one part that occurs more than once, ask about a new name in its place."""
    term, (new,) = goal.term, fresh_names(1, goal.term.free | goal.domain.free)
    parts = list(subterms(term))
    cores = (direction_of(t.args[0], t.free)[0] for t in parts if t.op in ATOMS and t.args[0].free)
    arguments = {core for core in cores if core.op in ("mul", "pow")}
    for u in reversed(parts[:-1] if len(parts) < 200 else []):
        if (
            u.free
            and u.free == term.free
            and (u.op not in ALGEBRAIC or u in arguments)
            and any(t.op not in ALGEBRAIC and u in subterms(t) for t in parts if t is not u)
        ):
            general = Sign(
                replaced(term, {u: var(new)}), goal.relation, Domain(span_of(u, goal.domain).conditions(new))
            )
            if general.term.free == {new} and looks_true(general):
                return Instance(general, ((new, u),))
    return None
