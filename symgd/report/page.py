"""An analysis as one HTML file that needs no network and no script: MathML for formulas, and embedded SVG."""

from __future__ import annotations

import base64
import html
import io
import re
from collections.abc import Callable, Iterator, Mapping
from importlib.resources import files
from string import Template
from typing import Any
from xml.etree.ElementTree import Element, tostring

from latex2mathml.converter import convert_to_element
from markdown_it import MarkdownIt
from matplotlib.figure import Figure
from mdit_py_plugins.dollarmath import dollarmath_plugin

from symgd import __version__, plot
from symgd.analysis import Analysis
from symgd.core.errors import SymgdError
from symgd.plot.canvas import SIZE, name_of
from symgd.report.markup import line
from symgd.report.results import sections
from symgd.results.verdict import Status

# A browser spaces every minus that does not begin a row as a subtraction, as in "( − 1" and "= − 1".
_NEGATION = re.compile(r"(<mo[^>]*>&#x0(?:0028|002C|003[CDE]|2248|226[045]);</mo>(?:<mspace[^>]*>)?)<mo>&#x02212;</mo>")
_TALL = ("mfrac", "mtable", "munderover", "msubsup")
_REFERENCE = re.compile(r"&amp;(#x[0-9A-Fa-f]+;)")


def page(found: Analysis) -> str:
    """The text of the file."""
    pictures: dict[str, str] = {}
    for title, caption, draw, solid in _pictures(found):
        pictures[title] = pictures.get(title, "") + _figure(caption, draw, solid)
    body = "\n".join(
        f"<section>\n<h2>{html.escape(title)}</h2>\n{to_html(text)}"
        f"<div class='pictures'>{pictures.get(title, '')}</div>\n</section>"
        for title, text in sections(found).items()
    )
    name = name_of(found.objective)
    template = Template(files("symgd.report").joinpath("page.html").read_text(encoding="utf-8"))
    heading = _reader().renderInline(line(name))
    return template.substitute(title=html.escape(name), heading=heading, body=body, version=__version__)


def to_html(markdown: str) -> str:
    return _reader().render(markdown)


def _reader() -> MarkdownIt:
    reader = MarkdownIt("commonmark", {"html": False}).enable("table")
    return reader.use(dollarmath_plugin, renderer=_mathml, allow_digits=True)


def _mathml(latex: str, _: Mapping[str, Any]) -> str:
    formula = convert_to_element(latex)
    for row in list(formula.iter()):
        _space(row)
    # latex2mathml's own `convert` would undo all escaping, where only its character references need that.
    mathml = _REFERENCE.sub(r"&\1", tostring(formula, encoding="unicode"))
    # As an operator, ∞ would get space on both sides.
    mathml = mathml.replace("<mo>&#x0221E;</mo>", "<mi>&#x0221E;</mi>")
    mathml = _NEGATION.sub(r'\1<mo form="prefix">&#x02212;</mo>', mathml)
    return mathml.replace(' xmlns="http://www.w3.org/1998/Math/MathML"', "")


def _space(row: Element) -> None:
    """What TeX does and a browser does not: a thin space before a function's name, and tight brackets."""
    is_tall = any(part.tag in _TALL for part in row.iter())
    for at, part in reversed(list(enumerate(row))):
        if part.get("fence") and not is_tall:
            part.set("stretchy", "false")
        name = part[0] if part.tag == "msup" else part
        if name.tag in ("mi", "mo") and not name.attrib and re.fullmatch("[A-Za-z]{2,}", name.text or ""):
            name.tag = "mi"
            follows_factor = at and row.tag == "mrow" and (row[at - 1].tag != "mo" or row[at - 1].text == "&#x00029;")
            if follows_factor and row[at - 1].tag != "mspace":
                row.insert(at, Element("mspace", width="0.167em"))


def _pictures(found: Analysis) -> Iterator[tuple[str, str, Callable[..., Any], bool]]:
    """The section, the caption, the call that draws, and whether it needs three dimensions."""
    run, size = found.run, len(found.run.variables)
    curvature, start = "Convexity and smoothness", dict(run.start)
    is_refuted = found.convex is not None and found.convex.status is Status.REFUTED
    if found.convex is not None and is_refuted:
        yield curvature, "A chord that passes under the graph.", found.convex.plot, False
    level = None if found.objective.parameters else found.smoothness
    end = start if run.warnings else dict(zip(run.variables, run.point, strict=True))
    if size <= 20:
        which = "smallest" if is_refuted else "largest"
        options: dict[str, Any] = {"at": end, "level": level, "which": which}
        yield (
            curvature,
            "The Hessian's eigenvalues.",
            lambda ax: plot.eigenvalues(run.objective, ax=ax, **options),
            False,
        )
    if found.taylor is not None and size <= 2:
        expansion = found.taylor
        yield (
            "Taylor's theorem",
            "The polynomials at the start.",
            lambda ax: expansion.plot(ax, orders=(1, 2), timeout=3),
            size == 2,
        )
    if size <= 2:
        yield "Descent", "The path, from the open circle to the diamond.", run.plot, False
    if run.steps:
        yield "Descent", "Progress at each step.", lambda ax: plot.convergence(run, ax=ax, timeout=5), False
    step = run.step if run.step is not None else run.plan.sizes.exact(1) if run.steps else None
    if step is not None:
        yield (
            "The descent lemma",
            "The first step.",
            lambda ax: plot.descent_lemma(run.objective, start, step, ax=ax),
            False,
        )


def _figure(caption: str, draw: Callable[..., Any], solid: bool) -> str:
    figure, picture = Figure(figsize=SIZE, layout="constrained"), io.BytesIO()
    try:
        draw(figure.add_subplot(projection="3d" if solid else None))
    except SymgdError as error:
        return f"<p>{html.escape(caption)} Not drawn: {html.escape(str(error))}</p>"
    figure.savefig(picture, format="svg", metadata={"Date": None})
    source, words = base64.b64encode(picture.getvalue()).decode(), html.escape(caption)
    return (
        f'<figure><img alt="{words}" src="data:image/svg+xml;base64,{source}"><figcaption>{words}</figcaption></figure>'
    )
