"""The finite sum that users hold: an objective that can also be solved."""

from __future__ import annotations

from typing import Any

import sympy

from symgd.core.budget import DEFAULT_TIMEOUT
from symgd.inputs import finite_sum
from symgd.models.solving import solve


class FiniteSum(finite_sum.FiniteSum):
    """f = (1/n)·Σᵢ loss(row i) + regularizer. Every call that takes a formula takes one.

    `data` is a dict of columns or a data frame; only the columns that the loss names are read. By default every other
    name is a variable. `names` are what messages call the variables, such as the headings of their columns.

    >>> FiniteSum("(y - a*x - b)^2", {"x": [0, 1, 2], "y": [1, 3, 4]}).solve().T
    Matrix([[3/2, 7/6]])
    """

    def __init__(
        self,
        loss: Any,
        data: Any,
        variables: Any = None,
        regularizer: Any = None,
        parameters: Any = None,
        on: Any = None,
        names: Any = None,
    ) -> None:
        super().__init__(loss, data, variables, regularizer, parameters, on)
        vars(self)["_labels"] = {} if names is None else dict(zip(self.variables, map(str, names), strict=True))

    @property
    def names(self) -> tuple[str, ...]:
        return tuple(vars(self)["_labels"].get(name, name) for name in self.variables)

    def solve(self, digits: int = 50, timeout: float = 30 * DEFAULT_TIMEOUT) -> sympy.Matrix:
        """The minimiser, as a column in the order of `variables`.

        It is exact for a quadratic f, also where `on` holds linear constraints. For logistic regression it comes from
        Newton's method, with `digits` certified significant digits. Raises `NoUniqueMinimiser` when there is none, or
        more than one.
        """
        return solve(self, self.names, digits, timeout).matrix()
