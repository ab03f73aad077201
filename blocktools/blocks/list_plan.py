"""Deciding what a kit's list of blocks becomes when its source is read again.

The .blend remembers the block set as the source last gave it. Comparing that with the source, and with the list,
tells which of the two has changed.
"""

from collections.abc import Set
from dataclasses import dataclass, replace

from ..ids.lock import Lock
from ..kit.block import Block
from .block_set import BlockSet
from .proposing import with_tags


@dataclass(frozen=True)
class ListPlan:
    listed: BlockSet  # Its blocks, grid and style are the list's from now on.
    remembered: BlockSet
    takes_source: bool = False  # With its export settings.
    is_behind: bool = False  # The list and its file have both changed, and the list is kept.


def take_source(source: BlockSet, lock: Lock, chosen: Set[str] | None = None) -> ListPlan:
    """Plan to replace the list with the source. Blocks that are not `chosen` count as removed.

    `lock` knows every tag that is in use in the kit.
    """
    blocks = with_tags((block for block in source.blocks if chosen is None or block.name in chosen), lock)
    remembered = blocks if chosen is None else _tagged_as(source.blocks, blocks)
    return ListPlan(replace(source, blocks=blocks), replace(source, blocks=remembered), takes_source=True)


def follow_file(listed: BlockSet, source: BlockSet, remembered: BlockSet, lock: Lock) -> ListPlan:
    """Plan to follow a changed file, unless the list has changed too. Then the artist decides, with Load or Save."""
    if replace(source, blocks=_tagged_as(source.blocks, remembered.blocks)) == remembered:
        return ListPlan(listed, remembered)
    if (listed.blocks, listed.grid, listed.style) == (remembered.blocks, remembered.grid, remembered.style):
        return take_source(source, lock)
    return ListPlan(listed, remembered, is_behind=True)


def follow_tiles(
    listed: BlockSet, proposed: list[Block], remembered: BlockSet, lock: Lock, chosen: Set[str] | None = None
) -> ListPlan:
    """Plan to follow the tiles with each block that is still as it was proposed.

    What the artist changed or removed stays so.
    """
    before = {block.name: block for block in remembered.blocks}
    now = {block.name: block for block in _tagged_as(proposed, remembered.blocks)}
    worked_on = {block.name for block in listed.blocks if block != before.get(block.name)}
    kept = [block if block.name in worked_on else now.get(block.name) for block in listed.blocks]
    wanted = (now.keys() - before.keys() if chosen is None else chosen) - {block.name for block in listed.blocks}
    added = [block for name, block in now.items() if name in wanted]
    blocks = with_tags([*filter(None, kept), *added], lock)
    return ListPlan(replace(listed, blocks=blocks), replace(listed, blocks=_tagged_as(list(now.values()), blocks)))


def _tagged_as(blocks: list[Block], others: list[Block]) -> list[Block]:
    """Give each block that has no tag that of its namesake among the others."""
    tags = {block.name: block.tag for block in others}
    return [block if block.tag else replace(block, tag=tags.get(block.name, "")) for block in blocks]
