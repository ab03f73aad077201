"""The names of a mod and its nodes. Which piece holds which name is up to the lock."""

from dataclasses import dataclass

from ...files.names import safe_name
from ...ids.node_names import claim, holders_in, plain, unusual_names
from ...kit import naming
from ...kit.model import Piece
from ..common.welded_kit import WeldedKit


@dataclass(frozen=True)
class NodeNames:
    mod: str
    nodes: dict[int, str]  # By id. The corner of a fence has the fence's, since Luanti joins those itself.
    own: set[int]  # The ids that are nodes.
    aliases: dict[str, str]
    upper_halves: dict[int, str]  # By the id of a door: the unseen node that fills the cell above it.
    unusual: dict[str, list[str]]  # By tag, as the lock has them, for a level that is built from the tag table.

    @classmethod
    def of(cls, kit: WeldedKit) -> "NodeNames":
        mod = safe_name(plain(kit.name))
        holders = holders_in(dict(enumerate(kit.rows)))
        live = ((index, row) for index, row in enumerate(kit.rows) if not row.retired)
        latest = {index: f"{mod}:{claim(holders, index, row.name, row.tag)}" for index, row in live}

        ids = {row.tag: index for index, row in enumerate(kit.rows)}
        bases = {index: ids[tag] for index, tag in _joined_by_luanti(kit).items()}
        nodes = {index: latest[bases.get(index, index)] for index in latest}
        held = {f"{mod}:{name}": nodes[index] for name, index in holders.items() if index in nodes}
        aliases = {name: node for name, node in held.items() if name != node}
        unusual = {kit.rows[index].tag: names for index, names in sorted(unusual_names(kit.rows, holders).items())}
        doors = [index for index in nodes if (piece := kit.entries[index].piece) and _is_a_door(piece)]
        upper_halves = {index: naming.unique(f"{nodes[index]}__upper", held.__contains__) for index in doors}
        return cls(mod, nodes, nodes.keys() - bases.keys(), aliases, upper_halves, unusual)


def _is_a_door(piece: Piece) -> bool:
    block = piece.block()
    return block is not None and block.shape == "door"


def _joined_by_luanti(kit: WeldedKit) -> dict[int, str]:
    """Return, by id, the tag of the fence or wall that a corner or end was made for."""
    pieces = [entry.piece for entry in kit.entries if entry.piece]
    by_source = {piece.source: piece for piece in pieces}
    bases = {}
    for piece in pieces:
        base = by_source.get(piece.made_for.whole) if piece.made_for else None
        if base and (block := base.block()) and block.has_arms:
            bases[piece.tag] = base.tag
    return {index: bases[row.tag] for index, row in enumerate(kit.rows) if row.tag in bases}
