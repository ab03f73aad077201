"""What a legend can say beside a tag: a name, several pieces, a choice, any orientation, or a marker."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

from ...kit.findings import suggestion
from ...kit.options import PROPERTIES, is_list, is_number
from ...mesh import orientations

_KEYS = {"piece": ("rotate",), "marker": ("rotate", "properties"), "any": ()}


@dataclass(frozen=True)
class Entry:
    """What a word of the legend means. Exactly one of `piece`, `marker`, `stack` and `choices` is given."""

    written: Any  # As the level file has it.
    piece: str = ""  # A tag or a name, perhaps with a turn.
    marker: str = ""
    stack: tuple["Entry", ...] = ()
    choices: tuple["Entry", ...] = ()
    orientation: int | None = None
    properties: dict[str, Any] = field(default_factory=dict)

    @property
    def depth(self) -> int:
        """How many pieces it puts into one cell at most."""
        return (
            bool(self.piece)
            + sum(each.depth for each in self.stack)
            + max((each.depth for each in self.choices), default=0)
        )

    def leaves(self) -> Iterator["Entry"]:
        """Yield its single pieces and markers."""
        if self.piece or self.marker:
            yield self
        for each in (*self.stack, *self.choices):
            yield from each.leaves()

    def pieces(self) -> Iterator[str]:
        return (each.piece for each in self.leaves() if each.piece)


def parse_entry(value: Any) -> Entry:
    """Read a value of a legend. Raise ValueError with a cause and a remedy."""
    if isinstance(value, str):
        return Entry(value, piece=value)
    if isinstance(value, list):
        return Entry(value, stack=tuple(map(parse_entry, value)))
    kinds = [key for key in _KEYS if isinstance(value, dict) and key in value]
    if len(kinds) != 1:
        remedy = 'Make it a tag or a name in quotes, as in "A1>", a list of them, or a table with piece, any or marker.'
        raise ValueError(f"It cannot be {value!r}.", remedy)
    (kind,) = kinds
    for key in value.keys() - {kind, *_KEYS[kind]}:
        raise ValueError(f'"{key}" is not a key here.', suggestion(key, (kind, *_KEYS[kind])))
    if kind == "any":
        if not (isinstance(value[kind], list) and value[kind]):
            raise ValueError("any has nothing to choose from.", 'Make it a list, such as ["grass", "flowers"].')
        return Entry(value, choices=tuple(map(parse_entry, value[kind])))
    if not (isinstance(value[kind], str) and value[kind]):
        raise ValueError(f"{kind} cannot be {value[kind]!r}.", "Make it a name in quotes.")
    if not is_list(angles := value.get("rotate", [0, 0, 0]), lambda angle: is_number(angle) and angle % 90 == 0, 3):
        raise ValueError(f"rotate cannot be {angles!r}.", "Make it [x, y, z] in steps of 90, such as [90, 0, 0].")
    if not PROPERTIES.accepts(value.get("properties", {})):
        raise ValueError(f"properties cannot be {value['properties']!r}.", f"Make it {PROPERTIES.wanted}.")
    orientation = orientations.from_degrees(angles) if "rotate" in value else None
    return Entry(
        value,
        orientation=orientation,
        properties=PROPERTIES.read(value.get("properties", {})) or {},
        **{kind: value[kind]},
    )
