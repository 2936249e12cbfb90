from fractions import Fraction
from itertools import permutations

import pytest

from symgd import InputError
from symgd.grading import Draw


def test_a_draw_is_the_hash_of_the_seed_the_student_and_a_count():
    # printf 'week 3\nada\n1' | sha256sum
    assert (
        Draw("week 3", "ada").integer(0, 2**256 - 1)
        == 0x209BDCCD337D2EC0E2FAB74C203DAD15CAB6EB76D27D937AB4D53A0596BE7DE9
    )


def test_each_kind_of_draw_covers_its_range_and_no_more():
    draw = Draw("seed", "ada")
    assert {draw.integer(-1, 2) for _ in range(100)} == {-1, 0, 1, 2}
    assert {draw.nonzero(-2, 2) for _ in range(100)} == {-2, -1, 1, 2}
    assert {draw.nonzero(-2, 0) for _ in range(100)} == {-2, -1}
    assert {draw.fraction(0, 1, 2) for _ in range(100)} == {0, Fraction(1, 2), 1}
    assert {tuple(draw.sample("abcd", 3)) for _ in range(400)} == set(permutations("abcd", 3))


@pytest.mark.parametrize(
    "call",
    [
        lambda d: d.integer(2, 1),
        lambda d: d.integer(0, 1.5),
        lambda d: d.nonzero(0, 0),
        lambda d: d.choice({"a", "b"}),
        lambda d: d.choice([]),
        lambda d: d.sample([1], 2),
    ],
)
def test_an_impossible_or_unportable_draw_is_refused(call):
    with pytest.raises(InputError):
        call(Draw("seed", "ada"))
