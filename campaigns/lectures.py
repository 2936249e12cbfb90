"""The proofs in `exercises/proofs/`, and each with one line falsified: `python -m campaigns.lectures [NAME ...]`."""

import argparse
import re
import sys
from pathlib import Path

from symgd import check_proof

FOLDER = Path(__file__).parents[1] / "exercises" / "proofs"
_LAST_SIDE = re.compile(r"(?P<before>.*(?:^|\s)(?P<relation><=|>=|=)\s)(?P<side>.*?)(?P<reason>\s+(?:by|for all)\s.*)?")


def falsified(line):
    """With its last side moved the wrong way, or doubled in an equation. None if it is no step of a chain."""
    formula, by, reason = line.partition("  by ")
    if re.match(r"\s*(lemma|show)\b", line) or not (found := _LAST_SIDE.fullmatch(formula.rstrip())):
        return None
    side = {"<=": "({}) - 1000", ">=": "({}) + 1000", "=": "2*({})"}[found["relation"]].format(found["side"])
    return f"{found['before']}{side}{found['reason'] or ''}  {by}{reason}"


def run(name, timeout=30):
    """Whether the proof is accepted, the falsified lines that are named, and those that are not."""
    lines = (FOLDER / f"{name}.txt").read_text("utf-8").splitlines()
    report, named, missed = check_proof("\n".join(lines), automatic=False, timeout=timeout), [], []
    for number in (step.line for step in report.steps):
        if slip := falsified(lines[number - 1]):
            found = check_proof("\n".join([*lines[: number - 1], slip, *lines[number:]]), timeout=timeout)
            (named if found.line == number else missed).append(number)
    return report.verdict.status == "proved", named, missed


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "names", nargs="*", default=sorted(p.stem for p in FOLDER.glob("*.txt") if "slip" not in p.stem)
    )
    failed = False
    for name in parser.parse_args().names:
        is_accepted, named, missed = run(name)
        print(
            f"{name}: {'accepted' if is_accepted else 'NOT ACCEPTED'}, {len(named)} named, missed {missed}", flush=True
        )
        failed |= bool(missed) or not is_accepted
    sys.exit(failed)


if __name__ == "__main__":
    main()
