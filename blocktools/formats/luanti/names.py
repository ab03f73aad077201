"""The names of a mod and its nodes. A saved world knows nodes by name, so a name stays with its piece."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

from ...files.names import ascii_name, safe_name
from ...kit import naming
from ...kit.shapes import SHAPES
from ..common.welded_kit import WeldedKit


@dataclass(frozen=True)
class NodeNames:
    mod: str
    nodes: dict[int, str]  # By id. The corner of a fence has the fence's, since Luanti joins those itself.
    own: set[int]  # The ids that are nodes.
    aliases: dict[str, str]

    @classmethod
    def of(cls, kit: WeldedKit) -> "NodeNames":
        mod = safe_name(_plain(kit.name))
        holders: dict[str, int] = {}  # The id that first claimed each node name.
        latest: dict[int, str] = {}
        for claim in sorted(_claims(kit)):
            wanted = f"{mod}:{_plain(claim.name)}"
            mark = f"_{kit.rows[claim.id].tag.lower()}"
            free = [name for name in (wanted, wanted + mark) if holders.get(name, claim.id) == claim.id]
            name = free[0] if free else naming.unique(wanted, holders.__contains__, mark)
            holders[name] = claim.id
            latest[claim.id] = name

        ids = {row.tag: index for index, row in enumerate(kit.rows)}
        bases = {index: ids[tag] for index, tag in _joined_by_luanti(kit).items()}
        nodes = {index: latest[bases.get(index, index)] for index in latest}
        aliases = {name: nodes[index] for name, index in holders.items() if name != nodes[index]}
        return cls(mod, nodes, nodes.keys() - bases.keys(), aliases)


def _plain(name: str) -> str:
    return re.sub("[^a-z0-9_]", "_", ascii_name(name.lower()))[:60]


class _Claim(NamedTuple):
    """A name that a piece has had. Claims sort by when they were made."""

    time: float  # In ids given out. A renaming lies half way between two.
    renamings: int  # Of this piece, until it had this name.
    id: int
    name: str


def _claims(kit: WeldedKit) -> Iterator[_Claim]:
    for index, row in enumerate(kit.rows):
        if row.retired:
            continue
        names = [*(name for name, _ in row.was), row.name]
        times = [index, *(lock_size - 0.5 for _, lock_size in row.was)]
        for renamings, (time, name) in enumerate(zip(times, names)):
            yield _Claim(max(time, index), renamings, index, name)


def _joined_by_luanti(kit: WeldedKit) -> dict[int, str]:
    """Return, by id, the tag of the fence or wall that a corner or end was made for."""
    pieces = [entry.piece for entry in kit.entries if entry.piece]
    by_source = {piece.source: piece for piece in pieces}
    bases = {}
    for piece in pieces:
        base = by_source.get(piece.made_for.whole) if piece.made_for else None
        if base and (block := base.block()) and SHAPES[block.shape].arm:
            bases[piece.tag] = base.tag
    return {index: bases[row.tag] for index, row in enumerate(kit.rows) if row.tag in bases}
