"""Loads the words for the parts of the kernel that a theorem uses, so that a question does not wait for the others."""

from __future__ import annotations

import pkgutil
from collections.abc import Iterator
from functools import cache
from importlib import import_module
from types import ModuleType

from symgd.kernel.theorems import All, Compared, Not, Theorem


def load_words(*subjects: object) -> None:
    """For these theorems, claims and quantities."""
    for subject in subjects:
        if isinstance(subject, Theorem):
            load_words(subject.claim, *(step.rule for step in steps_of(subject)))
        elif isinstance(subject, All | Not | Compared):
            load_words(*(subject.claims if isinstance(subject, All) else [subject.of]))
        else:
            _load(type(subject).__module__)


@cache
def _load(module: str) -> None:
    _, _, *path = module.split(".")
    if len(path) > 1:
        load_all(import_module(f"symgd.wording.{path[0]}"))


def load_all(package: ModuleType) -> None:
    """Import every module in a package."""
    for found in pkgutil.walk_packages(getattr(package, "__path__", []), f"{package.__name__}."):
        import_module(found.name)


def steps_of(theorem: Theorem) -> Iterator[Theorem]:
    """The theorem and each that it rests on, once."""
    seen, stack = set(), [theorem]
    while stack:
        if (step := stack.pop()) not in seen:
            seen.add(step)
            stack += reversed(step.premises)
            yield step
