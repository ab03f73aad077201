"""The names of a mod and its nodes. A saved world knows nodes by name, so a name stays with its piece."""

import re
from dataclasses import dataclass

from ...files.names import ascii_name, safe_name
from ...kit import naming
from ...kit.shapes import SHAPES
from ..common.welded_kit import WeldedKit


@dataclass(frozen=True)
class Names:
    mod: str
    nodes: dict[int, str]  # By id. The corner of a fence has the fence's, since Luanti joins those itself.
    own: set[int]  # The ids that are nodes.
    aliases: dict[str, str]

    @classmethod
    def of(cls, kit: WeldedKit) -> "Names":
        mod, holders, given = safe_name(_plain(kit.name)), dict[str, int](), dict[int, str]()
        for _, _, index, name in sorted(_claims(kit)):
            wanted, mark = f"{mod}:{_plain(name)}", f"_{kit.rows[index].tag.lower()}"
            given[index] = wanted if holders.get(wanted, index) == index else wanted + mark
            if holders.get(given[index], index) != index:
                given[index] = naming.unique(wanted, holders.__contains__, mark)
            holders[given[index]] = index
        ids = {row.tag: index for index, row in enumerate(kit.rows)}
        bases = {index: ids[tag] for index, tag in _joined_by_luanti(kit).items()}
        nodes = {index: given[bases.get(index, index)] for index in given}
        aliases = {name: nodes[index] for name, index in holders.items() if name != nodes[index]}
        return cls(mod, nodes, nodes.keys() - bases.keys(), aliases)


def _plain(name: str) -> str:
    return re.sub("[^a-z0-9_]", "_", ascii_name(name.lower()))[:60]


def _claims(kit: WeldedKit) -> list[tuple[float, int, int, str]]:
    """Each name that a piece has had, with when it got it: in ids given out, and in renamings of its own."""
    claims = []
    for index, row in enumerate(kit.rows):
        times = [index, *(size - 0.5 for _, size in row.was)]
        names = [*(name for name, _ in row.was), row.name]
        claims += (
            []
            if row.retired
            else [(max(time, index), n, index, name) for n, (time, name) in enumerate(zip(times, names))]
        )
    return claims


def _joined_by_luanti(kit: WeldedKit) -> dict[int, str]:
    """By id: the tag of the fence or wall that it was made for."""
    pieces = [entry.piece for entry in kit.entries if entry.piece]
    by_source, bases = {piece.source: piece for piece in pieces}, {}
    for piece in pieces:
        base = by_source.get(piece.made_for.whole) if piece.made_for else None
        if base and (block := base.block()) and SHAPES[block.shape].arm:
            bases[piece.tag] = base.tag
    return {index: bases[row.tag] for index, row in enumerate(kit.rows) if row.tag in bases}
