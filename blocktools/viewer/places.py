"""The cells that a player sees in a maze, and the lens that sees exactly those.

Lengths are in cells. The origin is the middle of the floor of the player's cell. The view is along -Z, so that +X is
right and a wall's front faces the viewer.
"""

from dataclasses import dataclass
from fractions import Fraction
from math import ceil

# From the player's own cell, no lens shows the walls on both sides of it without also seeing past three cells across.
BEHIND = Fraction(3, 2)
# A hair off the middle, or many edges would run exactly through the centres of pixels and come out ragged.
EYE = (0.0004, 0.5009, float(BEHIND))
_HALF = Fraction(1, 2)
_STANDARD = Fraction(3, 8)  # The wall ahead fills two thirds of the screen's width.
# One cell ahead, as a map's column and line. North is up the map.
FACINGS = {"north": (0, -1), "east": (1, 0), "south": (0, 1), "west": (-1, 0)}


@dataclass(frozen=True)
class Place:
    ahead: int
    right: int

    def offset(self, facing: str) -> tuple[int, int]:
        column, line = FACINGS[facing]
        return self.ahead * column - self.right * line, self.ahead * line + self.right * column


@dataclass(frozen=True)
class Sight:
    depth: int = 3
    width: int | None = None  # Cells across the farthest row. By default, as many as the standard lens sees.

    @property
    def slope(self) -> Fraction:
        """How far the lens sees to each side at a distance of 1: the standard, unless the width needs another."""
        if self.width is None:
            return _STANDARD
        side = self.width // 2
        end = self.depth + _HALF + BEHIND
        return min(max(_STANDARD, (side - Fraction(1, 8)) / end), (side + _HALF) / end)

    @property
    def places(self) -> list[Place]:
        """The places in the order to paint them: from far to near, and from the outside in."""
        result = []
        for ahead in range(self.depth, -1, -1):
            outermost = ceil(self.slope * (ahead + _HALF + BEHIND) - _HALF)
            result += [Place(ahead, sign * right) for right in range(outermost, 0, -1) for sign in (-1, 1)]
            if ahead:
                result.append(Place(ahead, 0))
        return result
