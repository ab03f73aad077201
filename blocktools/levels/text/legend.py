"""What a legend can say beside a tag: a name, several pieces, a choice, any orientation, or a marker."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from ...kit.findings import suggestion
from ...kit.options import PROPERTIES, SWITCH, is_list, is_number
from ...kit.piece_settings import NAME, SCENE
from ...mesh import orientations

# What a piece or a marker can say beside its turn.
DETAILS = {"name": NAME, "properties": PROPERTIES, "scene": SCENE, "parts": SWITCH}
_KEYS = {"piece": ("rotate", *DETAILS), "marker": ("rotate", "name", "properties", "scene"), "any": ()}


@dataclass(frozen=True)
class Entry:
    """What a word of the legend means. Exactly one of `piece`, `marker`, `stack` and `choices` is given."""

    written: Any  # As the level file has it.
    piece: str = ""  # A tag or a name, perhaps with a turn.
    marker: str = ""
    stack: tuple["Entry", ...] = ()
    choices: tuple["Entry", ...] = ()
    orientation: int | None = None
    properties: dict[str, Any] | None = None
    name: str = ""
    scene: str = ""
    parts: bool = True

    @property
    def acts(self) -> bool:
        return bool(self.name or self.properties or self.scene)

    @property
    def details(self) -> dict[str, Any]:
        """Those that are written."""
        return (
            {key: self.written[key] for key in DETAILS if key in self.written} if isinstance(self.written, dict) else {}
        )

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
    for key, each in DETAILS.items():
        if key in value and not each.accepts(value[key]):
            raise ValueError(f"{key} cannot be {value[key]!r}.", f"Make it {each.wanted}.")
    details = {key: each.read(value[key]) for key, each in DETAILS.items() if key in value}
    orientation = orientations.from_degrees(angles) if "rotate" in value else None
    return Entry(value, orientation=orientation, **details, **{kind: value[kind]})
