"""The key by which a lock remembers a piece whose tag is not written in its source."""

from typing import NamedTuple

COLLIDER = "collider"  # The part that is another piece's collider.


class PieceKey(NamedTuple):
    """A lock and `Piece.source` hold it as text: `gate`, `gate:door` or `FE:corner`."""

    whole: str  # A block's or an object's name, a model file's path, or the tag of the piece that this one is made for.
    part: str = ""  # An object of a split file, a role in a family, or COLLIDER.

    @classmethod
    def parse(cls, text: str) -> "PieceKey":
        whole, _, part = text.partition(":")
        return cls(whole, part)

    def __str__(self) -> str:
        return f"{self.whole}:{self.part}" if self.part else self.whole

    @property
    def is_collider(self) -> bool:
        return self.part.rpartition(":")[2] == COLLIDER
