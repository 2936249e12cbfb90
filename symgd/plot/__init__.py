"""The lectures' pictures. Each function takes `ax=`, returns the axes and never calls `show`.

Curves are drawn in floats and decide nothing. Every band, constant and guarantee on them is a proved one.
"""

from symgd.plot.chords import chord
from symgd.plot.curvature import eigenvalues
from symgd.plot.expansions import taylor
from symgd.plot.lemma import descent_lemma
from symgd.plot.paths import compare, descent, step_sizes
from symgd.plot.rates import convergence

__all__ = ["chord", "compare", "convergence", "descent", "descent_lemma", "eigenvalues", "step_sizes", "taylor"]
