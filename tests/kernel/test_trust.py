"""What has to be trusted is small, stands alone, and is the only source of a verdict or an end."""

import ast
import dataclasses
import json
import subprocess
import sys
from pathlib import Path

import pytest

import symgd as sg
from campaigns.faults import every_fault

PACKAGE = Path(sg.__file__).parent
MOST_LINES = 14_000
PROBE = """
import importlib, json, pkgutil, sys, symgd.kernel as kernel
for found in pkgutil.walk_packages(kernel.__path__, "symgd.kernel."):
    importlib.import_module(found.name)
print(json.dumps({name: getattr(module, "__file__", None) for name, module in sys.modules.items()}))
"""


@pytest.fixture(scope="module")
def loaded():
    return json.loads(subprocess.run([sys.executable, "-c", PROBE], capture_output=True, text=True, check=True).stdout)


@pytest.fixture(scope="module")
def trusted(loaded):
    return [Path(file) for name, file in loaded.items() if name.partition(".")[0] == "symgd"]


def nodes(path, kind):
    return [node for node in ast.walk(ast.parse(path.read_text("utf-8"))) if isinstance(node, kind)]


def test_the_kernel_loads_few_lines(trusted):
    assert sum(len(path.read_text("utf-8").splitlines()) for path in trusted) <= MOST_LINES


def test_the_kernel_loads_no_reader_no_search_and_no_words(loaded):
    assert {name.split(".")[1] for name in loaded if name.startswith("symgd.")} == {"core", "algebra", "kernel"}
    assert not {"sympy", "lark"} & loaded.keys()


def test_checking_loads_nothing_more_of_symgd_later(loaded, trusted):
    for path in trusted:
        for node in nodes(path, ast.ImportFrom):
            assert not node.module.startswith("symgd") or node.module in loaded, path


def test_a_fault_is_planted_in_every_trusted_folder(trusted):
    planted = {fault.path(PACKAGE.parent).parent for fault in every_fault()}
    assert {path.parent for path in trusted} - {PACKAGE} <= planted


def test_one_place_makes_a_theorem():
    makers = [
        (path.relative_to(PACKAGE).as_posix(), function.name)
        for path in PACKAGE.rglob("*.py")
        if "Theorem" in path.read_text("utf-8")
        for function in nodes(path, ast.FunctionDef)
        for call in ast.walk(function)
        if isinstance(call, ast.Call) and "__new__" in ast.unparse(call.func) and "Theorem" in ast.unparse(call)
    ]
    assert makers == [("kernel/theorems.py", "infer")]


def test_a_verdict_and_the_ends_of_a_bound_are_read_off_theorems():
    verdict, bound = sg.check("x^2 >= 0"), sg.smoothness("x^2")
    assert dataclasses.replace(verdict, theorem=None).status == "unknown"
    assert not dataclasses.replace(bound, theorems=()).upper.is_finite
    assert {field.name for field in dataclasses.fields(verdict) if field.init}.isdisjoint({"status"})
    assert {field.name for field in dataclasses.fields(bound) if field.init}.isdisjoint({"lower", "upper", "exact"})
    lookalike = type("Theorem", (), vars(verdict.theorem))()
    for result, change in ((verdict, {"theorem": lookalike}), (bound, {"theorems": (lookalike,)})):
        with pytest.raises(TypeError):
            dataclasses.replace(result, **change)


def test_nothing_else_passes_for_a_verdict_or_a_bound():
    for path in PACKAGE.rglob("*.py"):
        for kind in nodes(path, ast.ClassDef):
            assert not {"Verdict", "Bound", "Theorem"} & set(map(ast.unparse, kind.bases)), path
