"""No change to a number, a rule or the claim in a certificate gets a false claim accepted, for any rule."""

import copy
import json
import random
import re
from contextlib import suppress

import pytest

from symgd import kernel
from symgd.kernel.encoding import Reader, kinds_of
from symgd.kernel.theorems import Claim, Not, Proof, Rule, check
from symgd.results.certificates import proof_of
from symgd.results.writing import Writer
from symgd.wording.topics import load_all
from tests.kernel.uses import every_use

load_all(kernel)
RULES = sorted({type(use.rule).__name__ for use in every_use()})
CHANGES = 12


def places(value):
    """Each container and key under which a leaf stands."""
    for key, item in value.items() if isinstance(value, dict) else enumerate(value):
        yield from places(item) if isinstance(item, dict | list) and item else [(value, key)]


def changed(leaf, table, draw):
    if isinstance(leaf, bool):
        return not leaf
    if isinstance(leaf, int):
        return draw.choice([-leaf, leaf + 1, leaf - 1, 0])
    if not isinstance(leaf, str):
        return draw.choice([0, None, [], *table])
    if leaf in table:
        return draw.choice([key for key, entry in table.items() if type(entry) is type(table[leaf])])
    if re.fullmatch(r"-?\d+(/\d+)?", leaf):
        return draw.choice(["0", "1", "-1", "1/2", f"-{leaf}".removeprefix("--"), f"{leaf}1"])
    if leaf in (">", ">=", "==", "!="):
        return draw.choice([">", ">=", "==", "!="])
    return draw.choice([kind.__name__ for kind in kinds_of(Rule)] if leaf in RULES else ["x", "y", "add", "mul"])


def accepted(table, claim, proof):
    with suppress(Exception):
        return check(Reader(table).read(claim, Claim), Reader(table).read(proof, Proof))
    return None


def tampered(table, keys, draw):
    """The table with one or two leaves changed, in the entries that have these keys."""
    table = copy.deepcopy(table)
    leaves = [place for key in keys for place in places(table[key])]
    for holder, key in draw.sample(leaves, min(len(leaves), draw.choice([1, 1, 2]))):
        holder[key] = changed(holder[key], table, draw)
    return table


@pytest.mark.parametrize("name", RULES)
@pytest.mark.long
def test_a_changed_proof_never_shows_a_false_claim(name):
    """The proof of a true claim is put under its false neighbour, and then altered."""
    draw, uses = random.Random(name), [use for use in every_use() if type(use.rule).__name__ == name]
    proofs = [proof_of(use.theorem) for use in uses if use.true]
    assert proofs, "each rule needs a true use"
    for use in (use for use in uses if use.false):
        writer = Writer()
        claim, stated = writer.write(use.false), len(writer.table)
        proof = writer.write(Proof(use.rule, (proof_of(use.theorem) if use.true else draw.choice(proofs)).premises))
        assert accepted(writer.table, claim, proof) is None
        for _ in range(CHANGES):
            table = tampered(writer.table, list(writer.table)[stated:], draw)
            assert accepted(table, claim, proof) is None, json.dumps(table)


@pytest.mark.parametrize("name", RULES)
def test_a_changed_claim_is_accepted_only_if_it_is_still_true(name):
    """What the kernel accepts, it must not also accept the opposite of, from any proof that the search can find."""
    draw, use = random.Random(name), next(u for u in every_use() if type(u.rule).__name__ == name and u.true)
    writer = Writer()
    claim, proof = writer.write(use.true), writer.write(proof_of(use.theorem))
    assert accepted(json.loads(json.dumps(writer.table)), claim, proof).claim == use.true
    for _ in range(CHANGES):
        theorem = accepted(tampered(writer.table, list(writer.table), draw), claim, proof)
        if theorem is not None and theorem.claim != use.true:
            opposite = theorem.claim.of if isinstance(theorem.claim, Not) else Not(theorem.claim)
            assert not use.shows(opposite), theorem.claim
