import subprocess
import sys

import symgd

PROBE = "import sys, symgd; print(*sorted({'matplotlib', 'z3', 'scipy', 'hypothesis', 'sympy'} & set(sys.modules)))"


def test_importing_symgd_loads_nothing_heavy():
    assert subprocess.run([sys.executable, "-c", PROBE], capture_output=True, text=True, check=True).stdout == "\n"


def test_every_public_name_loads():
    assert {"check_convex", "grading", "plot", "strategies", "testing"} <= set(dir(symgd))
    assert all(getattr(symgd, name).__name__.rpartition(".")[2] == name for name in dir(symgd))


def test_a_star_import_needs_only_what_the_autograder_has():
    probe = "import sys; from symgd import *; check_convex; print(*{'matplotlib', 'hypothesis'} & set(sys.modules))"
    assert subprocess.run([sys.executable, "-c", probe], capture_output=True, text=True, check=True).stdout == "\n"
