import subprocess
import sys

PROBE = "import sys, symgd; print(*sorted({'matplotlib', 'z3', 'scipy', 'hypothesis', 'sympy'} & set(sys.modules)))"


def test_importing_symgd_loads_nothing_heavy():
    assert subprocess.run([sys.executable, "-c", PROBE], capture_output=True, text=True, check=True).stdout == "\n"
