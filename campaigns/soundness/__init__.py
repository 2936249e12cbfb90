"""Soundness of every verdict and bound: `python -m campaigns.soundness [--cases N] [--seed S]`.

Questions are drawn at random, typed in plain text, Unicode, LaTeX or SymPy, and judged without symgd's own arithmetic:
by construction, by differences in mpmath, by a dense search in NumPy, and by substituting each witness.
"""

import itertools
from contextlib import suppress

from campaigns.soundness import (
    constants,
    contacts,
    curvature,
    inputs,
    inverses,
    jacobians,
    machinery,
    matrices,
    statements,
    structure,
    taylor,
)
from campaigns.soundness.ledger import Ledger
from symgd.strategies.choices import Choices

FAMILIES = {
    family.__name__: family
    for family in (
        curvature.known_constants,
        curvature.composed_convex,
        curvature.seams,
        curvature.random_curvature,
        curvature.descent_lemma,
        constants.composed_constants,
        constants.crude_constants,
        constants.constants_in_parameters,
        structure.structured,
        statements.known_inequalities,
        statements.random_inequalities,
        statements.identities,
        statements.derivatives,
        contacts.touching_inequalities,
        contacts.exact_zeros,
        matrices.matrix_identities,
        inverses.inverse_identities,
        jacobians.jacobians,
        jacobians.log_determinants,
        taylor.known_expansions,
        taylor.random_expansions,
        inputs.rounded_floats,
        inputs.whole_exponents,
        inputs.assumptions,
        inputs.other_readings,
        inputs.tiny_values,
        machinery.engines,
        machinery.notations,
        machinery.fuzzing,
    )
}


def run(cases, seed, timeout=2.0, families=tuple(FAMILIES), report=lambda line: None):
    """Go round the families until `cases` verdicts and bounds are in, or for `cases` rounds if they give none."""
    ledger = Ledger(timeout, report)
    with suppress(KeyboardInterrupt):  # The counts so far are still worth having.
        for turn in itertools.takewhile(lambda k: max(k, ledger.answers) < cases, itertools.count()):
            for name in families:
                with ledger.case(name, f"{seed}:{turn}"):
                    FAMILIES[name](Choices.seeded(f"{seed}:{turn}:{name}"), ledger)
            if turn % 10 == 9 and ledger.answers:
                report(ledger.summary())
    return ledger
