"""Does the suite notice a broken kernel? `python -m campaigns.faults [NAME...]`

Each fault is planted in a temporary copy of the tree, where the tests must then fail. They must pass there without it.
"""

import argparse
import re
import shutil
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).parent.parent
TESTS = ("tests/kernel/test_guards.py", "tests/kernel/test_evidence.py")


@dataclass(frozen=True)
class Fault:
    name: str
    module: str
    """Under `symgd/kernel/`."""
    right: str
    wrong: str

    def path(self, root):
        return root / "symgd" / "kernel" / f"{self.module}.py"


FAULTS = (
    Fault("lower-end-rounded-inward", "arithmetic/intervals", "return value.lower() if", "return value.upper() if"),
    Fault("upper-end-rounded-inward", "arithmetic/intervals", "return value.upper() if", "return value.lower() if"),
    Fault("zero-taken-as-positive", "arithmetic/intervals", "return self.low > 0 or (", "return self.low >= 0 or ("),
    Fault("even-power-taken-as-monotone", "arithmetic/intervals", "(base if size % 2 else base.magnitude())", "base"),
    Fault("premises-not-checked", "goals", "check(premises(goal, proof.rule), proof.premises, settled)", "pass"),
    Fault("proof-not-checked", "verdicts", "    check(goals, proofs)\n", ""),
    Fault("witness-outside-the-domain", "verdicts", "holds(domain.conditions, exact) and not", "not"),
    Fault("tie-taken-as-refutation", "verdicts", "evidence.point)) == 1", "evidence.point)) != -1"),
    Fault("corner-taken-as-smooth", "verdicts", "self.f if self.smooth else None", "None"),
    Fault("signs-of-factors-ignored", "rules/signs", "require(total == 1,", "require(True,"),
    Fault("division-by-zero-allowed", "rules/signs", 'Sign(self.divisor, ">",', 'Sign(self.divisor, ">=",'),
    Fault("slope-flipped", "rules/signs", "Sign(side * derivative(piece", "Sign(-side * derivative(piece"),
    Fault("negative-weight-allowed", "rules/convexity", 'satisfied([Condition(weight, ">=")], goal.domain)', "[]"),
    Fault("outer-function-may-fall", "rules/convexity", ", *self._monotone(a, box)]", "]"),
    Fault("span-may-move", "rules/convexity", "not any(end.free for end in ends)", "True"),
    Fault("direction-may-turn", "rules/bends", "_require_numbers((direction or {}).values())", "pass"),
    Fault("point-may-be-undefined", "rules/bends", "_require_numbers(self.point.values(), moving=True)", "pass"),
    Fault("only-leading-minors", "rules/semidefinite", '">" if self.leading and k < size else ">="', '">="'),
    Fault("eigenvalue-test-flipped", "rules/semidefinite", "to_fmpq(-entry.value)", "to_fmpq(entry.value)"),
    Fault("step-twice-too-long", "descent/lemma", "at_most(1 / self.size)", "at_most(2 / self.size)"),
)


def first_failure(root):
    """The name of the first test that fails, or None."""
    command = [sys.executable, "-B", "-m", "pytest", "-x", "-q", "--tb=no", "-p", "no:cacheprovider", *TESTS]
    result = subprocess.run(command, cwd=root, capture_output=True, text=True, check=False)
    if result.returncode not in (0, 1):
        sys.exit(f"pytest could not run:\n{result.stdout}{result.stderr}")
    return re.search(r"^(?:FAILED|ERROR) ([^\s\[]+)", result.stdout, re.MULTILINE)[1] if result.returncode else None


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", metavar="NAME", help="by default, all of them")
    names = parser.parse_args().names
    if unknown := set(names) - {fault.name for fault in FAULTS}:
        parser.error(f"there is no fault {min(unknown)}; choose among {', '.join(fault.name for fault in FAULTS)}")
    faults, survivors = [fault for fault in FAULTS if fault.name in names or not names], 0
    with tempfile.TemporaryDirectory() as folder:
        root = Path(folder)
        for part in ("symgd", "tests", "campaigns"):
            shutil.copytree(ROOT / part, root / part)
        shutil.copy(ROOT / "pyproject.toml", root)
        if failed := first_failure(root):
            sys.exit(f"{failed} fails with no fault planted")
        print("| fault | first test that fails |\n|---|---|")
        for fault in faults:
            source = fault.path(root).read_text(encoding="utf-8")
            if source.count(fault.right) != 1:
                sys.exit(f"{fault.name}: {fault.module}.py must hold {fault.right!r} exactly once")
            fault.path(root).write_text(source.replace(fault.right, fault.wrong), encoding="utf-8")
            failed = first_failure(root)
            fault.path(root).write_text(source, encoding="utf-8")
            survivors += failed is None
            print(f"| {fault.name} | {failed or 'NONE'} |", flush=True)
    print(f"\n{len(faults) - survivors} of {len(faults)} faults were caught")
    sys.exit(bool(survivors))


if __name__ == "__main__":
    main()
