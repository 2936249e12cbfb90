"""Certificates in format 1 keep their meaning, whatever becomes of the rules."""

import json
from pathlib import Path

import pytest
import sympy

import symgd as sg
from symgd import kernel
from symgd.core.workers import inline
from symgd.kernel.descent.convergence import Offset
from symgd.kernel.encoding import kinds_of
from symgd.kernel.formulas.curvature import Constant
from symgd.kernel.theorems import Claim, Compared, Quantity
from symgd.wording.topics import load_all

FOLDER = Path(__file__).parents[1] / "data" / "certificates"
RESULTS = json.loads((FOLDER / "results.json").read_text("utf-8"))


@pytest.mark.parametrize("with_proof", [True, False])
@pytest.mark.parametrize("name", RESULTS)
def test_a_stored_claim_gives_its_status_or_ends(name, with_proof):
    content = json.loads((FOLDER / f"{name}.json").read_text("utf-8"))
    if not with_proof:
        content |= {"rules": "0.0.1", "theorems": [entry | {"proof": None} for entry in content["theorems"]]}
    with inline():
        found = sg.recheck(json.dumps(content))
    if isinstance(found, sg.Verdict):
        assert found.status == RESULTS[name]
    else:
        low, high = map(sympy.S, RESULTS[name])
        assert low <= found.lower <= found.upper <= high


def test_each_public_claim_and_quantity_is_stored():
    load_all(kernel)
    public = {*(kind for kind in kinds_of(Claim) if kind.public), *kinds_of(Quantity)}
    tables = (json.loads((FOLDER / f"{name}.json").read_text("utf-8"))["table"] for name in RESULTS)
    stored = {entry["is"] for table in tables for entry in table.values() if isinstance(entry, dict)}
    assert {kind.__name__ for kind in public - {Compared, Quantity, Constant, Offset}} <= stored
