"""Which cells a maze's player sees."""

from fractions import Fraction
from itertools import product

import pytest

from blocktools.viewer.places import BEHIND, FACINGS, Place, Sight


def test_the_thirteen_places_in_order():
    assert [(place.ahead, place.right) for place in Sight().places] == [
        *((3, -2), (3, 2), (3, -1), (3, 1), (3, 0)),
        *((2, -1), (2, 1), (2, 0)),
        *((1, -1), (1, 1), (1, 0)),
        *((0, -1), (0, 1)),
    ]
    assert Sight(3, 5).slope == Sight().slope


def test_offsets_turn_with_the_player():
    assert [Place(3, 1).offset(facing) for facing in FACINGS] == [(1, -3), (3, 1), (-1, 3), (-3, -1)]


@pytest.mark.parametrize(("depth", "width"), list(product((1, 2, 3, 5, 16), (None, 3, 5, 9, 33))))
def test_the_lens_sees_the_places_and_no_others(depth, width):
    sight = Sight(depth, width)
    half = Fraction(1, 2)
    # The corner of a cell that comes into view first is the far one on its inner side.
    seen = {
        Place(ahead, right)
        for ahead, right in product(range(depth + 1), range(-40, 41))
        if abs(right) - half < sight.slope * (ahead + half + BEHIND)
    }
    assert len(set(sight.places)) == len(sight.places)
    assert set(sight.places) == seen - {Place(0, 0)}
    assert width in (None, sum(place.ahead == depth for place in sight.places))
