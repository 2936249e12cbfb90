"""The mathematics of gradient descent, with every answer proved, refuted with a witness, or marked unknown."""

import lazy_loader as _lazy

__version__ = "0.1.0"

# Each name in __init__.pyi loads its module on first use, which keeps `import symgd` and every command quick.
__getattr__, __dir__, _names = _lazy.attach_stub(__name__, __file__)
# `from symgd import *` must work in the autograder, which has neither Matplotlib nor Hypothesis.
__all__ = [name for name in _names if name not in ("grading", "plot", "strategies", "testing")]
