"""The cost of starting: `import symgd`, and its first call, against `import sympy`."""

import subprocess
import sys
import time


def seconds(code: str) -> float:
    times = []
    for _ in range(5):
        start = time.perf_counter()
        subprocess.run([sys.executable, "-c", code], check=True)
        times.append(time.perf_counter() - start)
    return min(times)


def main() -> None:
    peer = seconds("import sympy")
    print("| Program | Wall time | Time ÷ `import sympy` |\n|---|---|---|")
    for code in ("import symgd", "import symgd; symgd.gradient('x^2')", "import symgd; symgd.check_convex('x^2')"):
        took = seconds(code)
        print(f"| `{code}` | {took:.2f} s | {took / peer:.2f}× |")


if __name__ == "__main__":
    main()
