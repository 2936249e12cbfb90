"""Does the suite notice a broken kernel? `python -m campaigns.faults [NAME...]`

Each fault is planted in a temporary copy of the tree, where the tests must then fail. They must pass there without it.
"""

import argparse
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from campaigns.faults import ROOT, every_fault

FAULTS = every_fault()


def first_failure(root, tests, named=()):
    """The name of the first test that fails, or None. With `named`, only tests that hold one of those words."""
    tests = [*tests, "-m", "long or not long", "-k", " or ".join(named)]
    command = [sys.executable, "-B", "-m", "pytest", "-x", "-q", "--tb=no", "-p", "no:cacheprovider", *tests]
    result = subprocess.run(command, cwd=root, capture_output=True, text=True, check=False)
    if result.returncode not in (0, 1, 5):
        sys.exit(f"pytest could not run:\n{result.stdout}{result.stderr}")
    return (
        re.search(r"^(?:FAILED|ERROR) ([^\s\[]+)", result.stdout, re.MULTILINE)[1] if result.returncode == 1 else None
    )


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
        if failed := first_failure(root, {path for fault in faults for path in fault.tests}):
            sys.exit(f"{failed} fails with no fault planted")
        print("| fault | first test that fails |\n|---|---|")
        for fault in faults:
            source = fault.path(root).read_text(encoding="utf-8")
            if source.count(fault.right) != 1:
                sys.exit(f"{fault.name}: {fault.module}.py must hold {fault.right!r} exactly once")
            fault.path(root).write_text(source.replace(fault.right, fault.wrong), encoding="utf-8")
            rules = re.findall(r"^class (\w+)", source, re.MULTILINE)  # Their own uses are quick, and likely to notice.
            failed = (rules and first_failure(root, fault.tests, rules)) or first_failure(root, fault.tests)
            fault.path(root).write_text(source, encoding="utf-8")
            survivors += failed is None
            print(f"| {fault.name} | {failed or 'NONE'} |", flush=True)
    print(f"\n{len(faults) - survivors} of {len(faults)} faults were caught")
    sys.exit(bool(survivors))


if __name__ == "__main__":
    main()
