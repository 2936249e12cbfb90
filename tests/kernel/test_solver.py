import re
from fractions import Fraction
from pathlib import Path

from flint import fmpq, fmpq_mpoly_ctx

import symgd
from symgd.kernel.formulas.solver import compared, negation
from symgd.search.smt import all_of, any_of, solve

x, y = fmpq_mpoly_ctx.get(("x", "y"), "lex").gens()
WORK = 100_000


def test_strict_and_weak_comparisons_differ():
    assert solve([compared(">", -(x**2))], WORK).status == "unsat"
    assert solve([compared(">=", -(x**2))], WORK).values == {"x": 0}


def test_combinations():
    either = any_of([compared("==", x + fmpq(1, 3)), all_of([compared(">", x, y), compared("==", y)])])
    assert solve([either], WORK).values["x"] == Fraction(-1, 3)
    assert solve([either, negation(compared(">", -1, x))], WORK).status == "unsat"


def test_an_irrational_value_comes_with_its_polynomial():
    answer = solve([compared("==", x**2 - 2), compared(">", x)], WORK)
    assert answer.irrational == {"x": [-2, 0, 1]} and 0 < abs(answer.values["x"] ** 2 - 2) < Fraction(1, 10**59)


def test_unknowns_of_two_rings_meet_by_name():
    (other,) = fmpq_mpoly_ctx.get(("y",), "lex").gens()
    assert solve([compared(">", y), compared(">", -other)], WORK, linear=True).status == "unsat"


def test_too_little_work_gives_no_answer():
    assert solve([compared("==", x**5 * y - y**3 - 1), compared("==", x**2 + y**4 - 7)], 1).status == "unknown"


def test_one_module_imports_z3():
    sources = Path(symgd.__file__).parent.rglob("*.py")
    users = [path.name for path in sources if re.search(r"^\s*(import|from) z3", path.read_text("utf-8"), re.M)]
    assert users == ["solver.py"]
