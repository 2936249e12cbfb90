import re
from html.parser import HTMLParser
from xml.etree import ElementTree

import pytest
import sympy

import symgd as sg
from symgd.cli.main import main
from symgd.report.markup import line
from symgd.report.page import page, to_html
from symgd.wording.text import say


class Page(HTMLParser):
    def __init__(self, text):
        super().__init__()
        self.tags, self.links, self.text = [], [], ""
        self.feed(text)

    def handle_starttag(self, tag, attrs):
        self.tags.append(tag)
        self.links += [value for key, value in attrs if key in ("src", "href")]

    def handle_data(self, data):
        self.text += data


PROOF = "points u v\nshow ||u + v||^2 <= ||u||^2\n||u + v||^2 = ||u||^2 + 2<u, v> + ||v||^2\n<= ||u||^2"


@pytest.mark.parametrize(
    ("result", "parts"),
    [
        (lambda: sg.check_convex("x^3/2"), ["Refuted", r"$\frac{x^{3}}{2}$", "second derivative is $- 3$"]),
        (lambda: sg.analyze("max(0, 1 - x)", 0), [r"\begin{cases} 0 & \text{if } x \geq 1"]),
        (lambda: sg.smoothness("x^2/3"), [r"\beta = \frac{2}{3}"]),
        (lambda: sg.taylor("log(x)", 1, 2), [r"- \frac{(x - 1)^{2}}{2}"]),
        (lambda: sg.taylor("exp(x)", 0, 40), ["…"]),
        (lambda: sg.gradient_descent("x^2", 1, step="1/4"), [r"\eta = \frac{1}{4}", "| 1 | 0.5 | 0.25 |", "×10⁻"]),
        (lambda: sg.check_proof(PROOF), ["Line 3 ✓", "Line 4 **(false)**", r"\langle u"]),
        (lambda: sg.critical_points("x^2"), ["minimum at $x = 0$"]),
        (lambda: sg.analyze("x^2 + x y + y^2", (1, 1)), [r"\begin{bmatrix} 2 & 1 \\ 1 & 2", "Proved"]),
    ],
)
def test_a_result_is_typeset(result, parts):
    shown = result()._repr_markdown_()
    assert [part for part in parts if part not in shown] == []
    assert not re.search(r"[$\\]", Page(to_html(shown)).text)


@pytest.mark.parametrize(
    "text", ["<img src=x>", "[link](page)", "**bold** _it_", r"$\href{x}$ \(y\)", "# one | two `three`", "1. &amp;"]
)
def test_text_stays_text(text):
    shown = Page(to_html(line(text)))
    assert {tag for tag in shown.tags if not tag.startswith("m")} <= {"p", "code"}
    assert shown.text.replace(" ", "").strip() == text.replace(" ", "")


def test_a_negation_is_not_spaced_as_a_subtraction():
    assert [
        to_html(line(say("${}$", text))).count('form="prefix">&#x02212;') for text in ("x = -1", "(1, -1)", "x - 1")
    ] == [
        1,
        1,
        0,
    ]


def test_a_name_stays_text_in_the_page():
    name = "</title><script>$x$"
    shown = Page(page(sg.analyze(sympy.Symbol(name) ** 2, 1)))
    assert "script" not in shown.tags
    assert name in shown.text


def test_the_report_is_one_file_that_needs_no_network(tmp_path, capsys):
    file = tmp_path / "report.html"
    with pytest.raises(SystemExit, match="0"):
        main(["analyze", "x^3/3 - x", "--start", "2", "--report", str(file)])
    shown = Page(file.read_text(encoding="utf-8"))
    assert "descent lemma" in capsys.readouterr().out
    assert "mfrac" in shown.tags and "script" not in shown.tags
    assert len(shown.links) == 6 and all(link.startswith("data:image/svg+xml") for link in shown.links)


@pytest.mark.parametrize("name", ["marks.csv", "missing/report.html"])
def test_a_report_that_cannot_be_written_is_refused_first(name, tmp_path, capsys):
    (tmp_path / "marks.csv").write_text("kept")
    with pytest.raises(SystemExit, match="2"):
        main(["analyze", "x^2", "--report", str(tmp_path / name)])
    assert capsys.readouterr().out == ""
    assert (tmp_path / "marks.csv").read_text() == "kept"


def test_a_third_derivative_keeps_its_primes():
    assert "‴" in "".join(ElementTree.fromstring(to_html("$f'''(x)$")).itertext())


@pytest.mark.parametrize("text", [r"$\text{a<b> & c}$", line("R&D <b>x < 1</b> $a<b>$"), line(say("$x < 1 <b> & 2$"))])
def test_text_never_becomes_markup(text):
    page = ElementTree.fromstring(to_html(text))
    assert page.find(".//b") is None and "<" in "".join(page.itertext())
