"""Draws the README's picture: `python docs/images/descent.py`."""

from pathlib import Path

from matplotlib.figure import Figure
from PIL import Image

import symgd as sg

FORMULA = "log(1 + exp(-x)) + x^2/8 + 2y^2"


def main() -> None:
    figure = Figure(figsize=(10, 3.7), layout="constrained")
    left, right = figure.subplots(1, 2)
    runs = [sg.gradient_descent(FORMULA, (-3, 1.5), step, max_steps=40) for step in (None, 0.45)]
    sg.plot.descent(
        dict(zip(["η = 1/β", "η = 0.45"], runs, strict=True)), window={"x": (-3.6, 2.4), "y": (-1.6, 2.4)}, ax=left
    )
    sg.plot.convergence(runs[0], ax=right).title.set_text("Observed, and guaranteed by the theorem")
    path = Path(__file__).with_suffix(".png")
    figure.savefig(path, dpi=100)
    Image.open(path).convert("RGB").quantize(128, Image.Quantize.FASTOCTREE).save(path, optimize=True)


if __name__ == "__main__":
    main()
