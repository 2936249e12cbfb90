"""The examples in `symgd.core` print terms, which takes the printer."""

import compileall
from pathlib import Path

import symgd.printing.values


def pytest_configure(config):
    """Many tests start a process, and each would compile the package again where Python may not cache bytecode."""
    if not hasattr(config, "workerinput"):
        compileall.compile_dir(Path(symgd.__file__).parent, quiet=1)
