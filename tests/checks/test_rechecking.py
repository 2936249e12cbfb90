"""Certificates as users meet them: whole, edited, damaged, and from other releases."""

import json

import pytest
import sympy

import symgd as sg
from campaigns.rechecking import rechecked

CONVEX = sg.check_convex("x^4 + a*y^2", parameters="a", on="a >= 1")


def edited(result, change):
    content = json.loads(result.certificate())
    change(content)
    return json.dumps(content)


def replaced(content, old, new):
    (key,) = (key for key, entry in content["table"].items() if entry == old)
    content["table"][key] = new


def entry(content, name):
    return next(entry for entry in content["table"].values() if isinstance(entry, dict) and entry["is"] == name)


def older(content):
    content["rules"] = "0.0.1"
    entry(content, "Bowl")["is"] = "NoLongerARule"


def test_a_certificate_states_its_claim_and_comes_back_as_the_verdict():
    content = json.loads(CONVEX.certificate())
    assert content["version"] == 1
    assert content["theorems"][0]["statement"] == "Proved: x^4 + a*y^2 is convex in x, y on a >= 1"
    assert sg.recheck(CONVEX.certificate()) == sg.recheck(json.dumps(content, indent=4)) == CONVEX


def test_a_refutation_comes_back_with_its_witness():
    verdict = sg.check("exp(x) > 1 + x")
    assert sg.recheck(verdict.certificate()) == verdict and verdict.witness.points == [{"x": 0}]


def test_a_bound_comes_back_with_what_it_is_a_bound_on():
    bound = sg.recheck(sg.smoothness("x^3", on="x <= 1/2").certificate())
    assert bound.exact == 3 and "x^3 on x <= 1/2" in bound.explain()


def test_a_long_claim_is_stated_in_full():
    f = " + ".join(f"exp({k}*x)" for k in range(2, 30))
    verdict = sg.check_convex(f)
    assert "…" in verdict.claim and "exp(29*x)" in sg.recheck(verdict.certificate()).claim


def test_what_is_unknown_has_no_certificate():
    with pytest.raises(sg.Undecided):
        sg.Verdict.unknown("it is so").certificate()


def test_a_changed_claim_is_reported_as_what_it_has_become():
    def weaker(content):
        entry(content, "Function").update(variables=["y"], parameters=["a", "x"])
        older(content)

    assert sg.recheck(edited(CONVEX, weaker)).claim == "x^4 + a*y^2 is convex in y on a >= 1"


DAMAGE = {
    "its statement is not its claim": lambda c: c["theorems"][0].update(statement="Proved: x^3 is convex"),
    "does not check": lambda c: replaced(c, ["num", "4"], ["num", "3"]),
    "not a name": lambda c: replaced(c, ["var", "a"], ["var", "-1"]),
    "not a term": lambda c: replaced(c, ["var", "a"], ["__import__", "#0"]),
    "nested too deeply": lambda c: c["table"].update({"#0": ["exp", "#0"]}),
    "is not a Claim": lambda c: entry(c, "IsConvex").update({"is": "Popen"}),
    "not the fields": lambda c: entry(c, "Function").update(more=1),
    "no claim": lambda c: c.update(theorems=[]),
    "neither a verdict": lambda c: c.update(kind="proof"),
    "not two ends": lambda c: c.update(kind="bound"),
    "later release": lambda c: c.update(version=2),
    "no format version": lambda c: c.pop("version"),
    "not a certificate": lambda c: c.pop("format"),
    "damaged": lambda c: c.update(table=[]),
}


@pytest.mark.parametrize("message", DAMAGE)
def test_damage_is_named(message):
    with pytest.raises(sg.BadCertificate, match=message):
        sg.recheck(edited(CONVEX, DAMAGE[message]))


@pytest.mark.parametrize("text", ["", "[]", "[" * 100_000, CONVEX.certificate()[:-40], '{"format": 1, "format": 2}'])
def test_text_that_is_no_certificate(text):
    with pytest.raises(sg.BadCertificate):
        sg.recheck(text)


def test_a_certificate_is_bounded_in_size_and_time(monkeypatch):
    def tower(content):  # Each entry doubles the formula.
        content["table"] |= {"t0": ["var", "x"]}
        for k in range(60):
            content["table"] |= {f"s{k}": ["sin", f"t{k}"], f"t{k + 1}": ["add", f"t{k}", f"s{k}"]}
        entry(content, "Function")["term"] = "t60"

    with pytest.raises(sg.BadCertificate):
        sg.recheck(edited(CONVEX, tower), timeout=0.3)
    monkeypatch.setattr("symgd.checks.rechecking.MAX_SIZE", 100)
    with pytest.raises(sg.LimitError):
        sg.recheck(CONVEX.certificate())


def test_under_other_rules_the_stored_claim_is_decided_afresh():
    def made_false(content):
        older(content)
        replaced(content, ["num", "4"], ["num", "3"])

    for change, status in ((older, "proved"), (made_false, "refuted")):
        verdict = sg.recheck(edited(CONVEX, change))
        assert verdict.status == status and "decided afresh" in verdict.explain()
    bound = sg.recheck(edited(sg.smoothness("sin(x)"), older))
    assert bound.exact == 1 and "decided afresh" in bound.explain()


def test_a_proof_that_still_checks_under_other_rules_needs_no_search():
    assert rechecked(edited(CONVEX, lambda content: content.update(rules="0.0.1"))) == "proved"


def test_the_callers_names_are_kept_unless_they_could_be_misread():
    for name in (r"\theta_{1}", "λ", "w[0]", "x^*", "x'"):
        assert sg.recheck(sg.check(sympy.exp(sympy.Symbol(name)) >= 1 + sympy.Symbol(name)).certificate())
    with pytest.raises(sg.InputError, match="rename"):
        sg.check(sympy.Symbol("x^2") >= 0).certificate()


def test_a_name_is_never_reported_as_the_number_that_it_looks_like():
    pi, e = sympy.symbols("pi e")
    assert sg.recheck(sg.check(pi > 2).certificate()).claim == "pi > 2 (pi is a name here, not a number)"
    assert sg.recheck(sg.check("pi > 2").certificate()).claim == "pi > 2"
    with pytest.raises(sg.InputError, match="beside the number"):
        sg.check(e >= sympy.E).certificate()


def test_a_variable_that_the_formula_lacks_is_reported():
    flat, bowl = (sg.recheck(sg.strong_convexity("x^2", variables=names).certificate()) for names in ("x y", "x"))
    assert flat.exact == 0 and "the μ of x^2 in x, y." in flat.explain()
    assert bowl.exact == 2 and "the μ of x^2." in bowl.explain()


def test_convexity_is_not_reported_on_the_rationals():
    assert sg.recheck(sg.check_convex(sympy.Symbol("n", rational=True) ** 2).certificate()).claim == "n^2 is convex"


def test_a_stated_term_is_not_reported_as_a_remainder():
    assert "remainder" not in sg.recheck(sg.taylor("x^2", at=0, order=1).error("0 <= x <= 1").certificate()).explain()


@pytest.mark.parametrize(("loss", "beta"), [("(w*x + w)^2", 13), ("(2*w*x + 2*w)^2", 52)])
def test_a_score_that_the_kernel_does_not_take_is_done_without(loss, beta):
    assert sg.recheck(sg.smoothness(sg.FiniteSum(loss, {"x": [1, 2]}, "w")).certificate()).exact == beta
