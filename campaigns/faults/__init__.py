"""Faults to plant in the trusted code. Each module here has a list `FAULTS` for one topic."""

import pkgutil
from dataclasses import dataclass
from importlib import import_module
from pathlib import Path

ROOT = Path(__file__).parents[2]


@dataclass(frozen=True)
class Fault:
    name: str
    module: str
    """Under `symgd/`."""
    right: str
    wrong: str
    tests: tuple[str, ...] = (
        "tests/kernel/test_guards.py",
        "tests/kernel/test_evidence.py",
        "tests/kernel/test_rules.py",
    )
    """The tests that should notice."""

    def path(self, root):
        return root / "symgd" / f"{self.module}.py"


def every_fault():
    topics = (found.name for found in pkgutil.iter_modules(__path__) if found.name != "__main__")
    return [fault for topic in topics for fault in import_module(f"{__name__}.{topic}").FAULTS]
