"""The cost of an exact fit as the rows grow, against NumPy's least squares in floats on the same file.

Each measurement is a fresh process, so that its peak memory is its own. Times are CPU seconds.
"""

from __future__ import annotations

import os
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np

FEATURES = 20
SIZES = (10_000, 100_000)
_COMMAND = "from symgd.cli.main import main; main(['fit', path, '--target', 'y', '--lam', '0.1', '--model', '{}'])"
_ARRAY = (
    "import numpy as np, symgd; a = np.load(path + '.npy'); model = symgd.ridge(a[:, :-1], a[:, -1], lam='0.1');"
    "model.solve()"
)
_PEER = "import numpy as np; a = np.loadtxt(path, delimiter=',', skiprows=1); np.linalg.lstsq(a[:, :-1], a[:, -1])"
JOBS = {
    "`symgd fit`, ridge, 6 decimals": (_COMMAND.format("ridge"), "%.6f"),
    "`symgd fit`, ridge, 17 digits": (_COMMAND.format("ridge"), "%.17g"),
    "`ridge(X, y).solve()`, 17-digit floats": (_ARRAY, "%.17g"),
    "`symgd fit`, logistic, 6 decimals": (_COMMAND.format("logistic"), "%.6f"),
}


def measured(code: str, path: Path) -> tuple[float, float]:
    """The CPU seconds and the peak megabytes of a script, with the workers that it starts."""
    command = [sys.executable, "-c", f"import sys; path = sys.argv[1]; {code}", str(path)]
    process = subprocess.Popen(command, stdout=subprocess.DEVNULL, env=os.environ | {"OPENBLAS_NUM_THREADS": "1"})
    _, status, usage = os.wait4(process.pid, 0)
    process.returncode = os.waitstatus_to_exitcode(status)
    if process.returncode:
        raise subprocess.CalledProcessError(process.returncode, command)
    return usage.ru_utime + usage.ru_stime, usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)


def write(path: Path, rows: int, style: str, classes: bool) -> None:
    random = np.random.default_rng(0)
    features = random.normal(size=(rows, FEATURES))
    target = features @ random.normal(size=FEATURES) + 2 * random.normal(size=rows)
    table = np.column_stack([features, target > 0 if classes else target])
    header = ",".join([*(f"x{k}" for k in range(FEATURES)), "y"])
    np.savetxt(path, table, fmt=style, delimiter=",", header=header, comments="")
    np.save(f"{path}.npy", table)


def main() -> None:
    print(f"| Fit | {SIZES[0]:,} rows | {SIZES[1]:,} rows | Growth | Peak memory | Time ÷ NumPy's |")
    print("|---|---|---|---|---|---|")
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "data.csv")
        for name, (code, style) in JOBS.items():
            times = []
            for rows in SIZES:
                write(path, rows, style, "logistic" in name)
                seconds, megabytes = measured(code, path)
                times.append(seconds)
            small, large = times
            ratio = large / measured(_PEER, path)[0]
            print(
                f"| {name} | {small:.1f} s | {large:.1f} s | {large / small:.1f}× | {megabytes:.0f} MB | {ratio:.0f}× |"
            )


if __name__ == "__main__":
    main()
