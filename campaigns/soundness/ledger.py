"""The record of a campaign: every call goes through it, so that each finding comes with a line that repeats it."""

import re
import time
import traceback
from collections import Counter, defaultdict
from contextlib import contextmanager

import symgd as sg
from campaigns.rechecking import rechecks
from campaigns.soundness.oracles import Unclear, Undefined, number

ANSWERS = ("proved", "refuted", "enclosed", "undecided")
COLUMNS = (*ANSWERS, "compared", "refused", "unjudged", "wrong", "crashed")


class Abandoned(Exception):
    """A call raised, and the rest of its case cannot go on."""


class Ledger:
    def __init__(self, timeout, report):
        self.timeout, self.report = timeout, report
        self.counts, self.faults = defaultdict(Counter), []
        self._family = self._label = self._call = ""
        self._is_cold = True

    @property
    def totals(self):
        return sum(self.counts.values(), Counter())

    @property
    def answers(self):
        return sum(self.totals[column] for column in ANSWERS)

    @property
    def decided(self):
        """The share of the answers that are proved, refuted, or enclosed to six digits."""
        return 1 - self.totals["undecided"] / max(self.answers, 1)

    @contextmanager
    def case(self, family, label):
        self._family, self._label = family, label
        try:
            yield
        except (Unclear, Undefined):
            self.note("unjudged")
        except Abandoned:
            pass
        except Exception as error:
            self.note("crashed", f"while it was judged: {_origin(error)}")

    def count(self, column):
        self.counts[self._family][column] += 1

    def note(self, column, why=""):
        self.count(column)
        line = f"{column.upper()} {self._call}  # {self._family} {self._label} {' '.join(why.split())[:300]}"
        self.faults += [line] * (column in ("wrong", "crashed"))
        self.report(line.rstrip())

    def require(self, holds, why):
        """The last answer is wrong unless this holds."""
        if not holds:
            self.note("wrong", why)

    def call(self, function, *args, may_refuse=(), prefix="sg", **options):
        """Any error is a crash, except those in `may_refuse`."""
        shown = [*map(_source, args), *(f"{key}={_source(v)}" for key, v in options.items() if v is not None)]
        self._call = f"{prefix}.{function.__name__}({', '.join(shown)})"
        try:
            return function(*args, **options)
        except may_refuse:
            self.count("refused")
        except Exception as error:
            self.note("crashed", _origin(error))
        raise Abandoned

    def ask(self, function, *args, **options):
        """A verdict or a bound, within the time limit."""
        if self._is_cold:  # Starting a worker must not use up the time of the next question.
            sg.check_smooth("x^2 + cos(x)", 3, timeout=60)
        started, self._is_cold = time.monotonic(), False
        answer = self.call(function, *args, timeout=self.timeout, **options)
        self._is_cold = time.monotonic() - started > self.timeout
        if isinstance(answer, sg.Verdict):
            outcome = "undecided" if answer.status == "unknown" else str(answer.status)
        else:
            outcome = "enclosed" if _is_narrow(answer) else "undecided"
        if outcome == "undecided":
            self.note(outcome, "(out of time) " * self._is_cold + (str(answer) if isinstance(answer, sg.Bound) else ""))
        else:
            self.count(outcome)
        self.require(rechecks(answer), "it does not come back from its certificate")
        return answer

    def expect(self, verdict, truth):
        """`truth` is True, False, or None where the construction does not give it."""
        if truth is not None and verdict.status != "unknown":
            self.require(bool(verdict) == truth, f"{verdict.status}, but by construction it is {truth}")

    def summary(self):
        return f"{self.answers} verdicts and bounds, {self.decided:.1%} decided, {len(self.faults)} faults"

    def table(self):
        rows = [[name, *(counts[c] for c in COLUMNS)] for name, counts in {**self.counts, "all": self.totals}.items()]
        lines = [["family", *COLUMNS], ["---"] + ["--:"] * len(COLUMNS), *rows]
        return "\n".join([*(f"| {' | '.join(map(str, line))} |" for line in lines), "", self.summary()])


def _origin(error):
    """An error with the last few places that it came through, in a worker too."""
    places = re.findall(r'(?:symgd|campaigns)/(\S+)", line (\d+)', "".join(traceback.format_exception(error)))
    return f"{error!r} at {' '.join(map(':'.join, places[-4:]))}"


def _is_narrow(bound):
    if bound.exact is not None or bound.lower.is_infinite or bound.upper.is_infinite:
        return bound.exact is not None
    low, high = number(bound.lower), number(bound.upper)
    return high - low <= 1e-6 * max(abs(low), abs(high), 1e-6)


def _source(value):
    if isinstance(value, dict):
        return "{" + ", ".join(f"{key!r}: {_source(item)}" for key, item in value.items()) + "}"
    if isinstance(value, tuple | list):
        return f"[{', '.join(map(_source, value))}]"
    return repr(value if isinstance(value, str | int | float) else str(value))
