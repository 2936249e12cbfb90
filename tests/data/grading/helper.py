from shared_model import LINE

from symgd.grading import Gradient, exercise


@exercise("A model from a module")
def quiz(draw):
    yield Gradient(LINE, at=(draw.integer(1, 5), 1))
