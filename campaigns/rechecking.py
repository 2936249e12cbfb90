"""Rechecking results from their JSON, in a process that never made them and cannot import the search or the reader."""

import atexit
import json
import subprocess
import sys
from functools import cache
from pathlib import Path

BLOCKED = ("symgd.search", "symgd.syntax", "symgd.inputs", "lark")


def summary(result):
    """What a recheck must reproduce."""
    if hasattr(result, "lower"):
        return [str(end) for end in (result.lower, result.upper, result.exact)]
    return str(result.status)


@cache
def _checker():
    command, root = [sys.executable, "-m", __name__], Path(__file__).parents[1]
    process = subprocess.Popen(command, cwd=root, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True)
    atexit.register(process.communicate)
    return process


def rechecked(certificate):
    """The `summary` of what the other process makes of a certificate, or its error."""
    process = _checker()
    print(json.dumps(certificate), file=process.stdin, flush=True)
    return json.loads(process.stdout.readline())


def rechecks(result):
    """Whether a verdict or a bound comes back the same from its certificate. One that says nothing has none."""
    if not (getattr(result, "theorem", None) or getattr(result, "theorems", None)):
        return True
    return rechecked(result.certificate()) == summary(result)


def _serve():
    sys.modules.update(dict.fromkeys(BLOCKED))
    sys.setrecursionlimit(5000)
    sys.set_int_max_str_digits(0)
    import symgd
    from symgd.core.workers import inline

    for line in sys.stdin:
        try:
            with inline():
                answer = summary(symgd.recheck(json.loads(line), timeout=600))
        except symgd.SymgdError as error:
            answer = f"error: {error}"
        print(json.dumps(answer), flush=True)


if __name__ == "__main__":
    _serve()
