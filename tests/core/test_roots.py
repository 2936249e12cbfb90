import pytest
import sympy

from symgd import DomainError
from symgd.symbolic.conversion import from_sympy


def test_only_a_real_root_of_a_polynomial_is_a_number():
    x = sympy.Symbol("x")
    assert from_sympy(sympy.CRootOf(x**5 - x - 1, 0)).term.value == ((-1, -1, 0, 0, 0, 1), 0)
    with pytest.raises(DomainError):
        from_sympy(sympy.CRootOf(x**5 - x - 1, 1))
