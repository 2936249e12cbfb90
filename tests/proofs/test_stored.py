"""Proof files that release 0.1.0 read rightly keep the verdict, the fault and the line that it gave."""

import json
from pathlib import Path

import pytest

from symgd import check_proof

STORED = Path(__file__).parents[1] / "data/proofs"


@pytest.mark.parametrize("path", sorted(STORED.glob("*.txt")), ids=lambda path: path.stem)
def test_stored_proof_keeps_its_verdict(path):
    report = check_proof(path.read_text("utf-8"), timeout=60)
    assert [report.verdict.status, report.fault, report.line] == json.loads((STORED / "verdicts.json").read_text())[
        path.name
    ]
