"""A function with several outputs, as one objective for each."""

from __future__ import annotations

from typing import Any

from symgd.core.errors import InputError
from symgd.inputs.objective import Objective, as_objective, listed
from symgd.inputs.powers import Noting
from symgd.inputs.scope import Scope
from symgd.inputs.sources import Output, Source
from symgd.syntax.tables import Table, entries_of


def outputs(f: Any, variables: Any, parameters: Any, on: Any) -> list[Objective]:
    """The entries of a vector. They have the same variables, and are defined where all of them are."""
    if isinstance(f, Objective):
        return [as_objective(f, variables, parameters, on)]
    variables, parameters = listed(variables, "variables"), listed(parameters, "parameters")
    source = Source.declaring(variables, parameters, on)
    source.reader.algebra.raising = noting = Noting()
    found = source.value(f)
    if isinstance(found, Table) and 1 not in found.shape:
        raise InputError("a Jacobian needs a list, a column or a row, not a {} x {} matrix".format(*found.shape))
    entries = entries_of(found)
    if noting.met:  # Whether an exponent is whole depends on the scope, so each objective reads f again.
        return [Objective(Output(f, k), variables, parameters, on) for k in range(len(entries))]
    scope = Scope.gathered(source, (c for entry in entries for c in entry.conditions), variables, parameters, on)
    return [Objective.of(entry.term, scope) for entry in entries]
