"""Deciding what becomes of the objects of a kit's blocks. All that can be refused is refused here."""

import zlib
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from ..base.arrays import Array
from ..kit import naming
from ..kit.block import Block
from ..tiles.places import Tiles
from .block_set import Style
from .meshing import Batch, mesh_blocks
from .object_names import Labels


class Listed(NamedTuple):
    """A block of the list, and its object as it is now."""

    block: Block
    stamp: str = ""  # Of the mesh as it was generated.
    label: str = ""  # The object's name. Empty if there is no object.
    stamp_now: str = ""
    # Its mesh cannot be replaced: it is in Edit Mode, or a fix has put it under an empty.
    is_out_of_reach: bool = False
    is_parent: bool = False
    has_extras: bool = False  # Modifiers or custom properties.

    @property
    def is_edited(self) -> bool:
        return self.stamp_now != self.stamp


class Step(NamedTuple):
    block: Block
    heir_to: int | None  # The index of the Listed whose object it keeps. Without one, it gets a new object.
    label: str
    stamp: str
    mesh: tuple[Batch, Array] | None  # The shape and UVs to build. Without them, the mesh stays.


@dataclass(frozen=True)
class ScenePlan:
    steps: list[Step]  # One for each block.
    removed: list[int]  # The indices of the Listed whose objects go.
    kept: list[str]  # The names of those that stay as they are, because they hold the artist's work.


def plan_scene(
    blocks: Sequence[Block],
    listed: Sequence[Listed],
    tiles: Tiles,
    style: Style,
    labels: Labels,
    overwrite: bool = False,
) -> ScenePlan:
    """Plan the objects for `blocks`, which take the place of the `listed` ones.

    A mesh that was edited by hand is spared, unless `overwrite` is set.
    """
    heirs = _heirs(blocks, listed)
    steps = {}
    kept = []
    for batch in mesh_blocks(blocks, tiles, style):
        for index, uvs in zip(batch.blocks, batch.uvs):
            block = blocks[index]
            heir_to = heirs[index]
            old = Listed(block) if heir_to is None else listed[heir_to]
            label = labels.claim(block.name, block.tag, old.label)
            stamp = checksum(batch.points, batch.surface.corner_points, uvs)
            if old.stamp_now == stamp:
                steps[index] = Step(block, heir_to, label, stamp, None)
            elif old.is_out_of_reach or (old.is_edited and not overwrite):
                steps[index] = Step(block, heir_to, label, old.stamp, None)
                kept.append(block.name)
            else:
                steps[index] = Step(block, heir_to, label, stamp, (batch, uvs))
    removed = []
    for index in sorted(set(range(len(listed))) - set(heirs)):
        old = listed[index]
        if old.is_parent or (old.label and (old.is_edited or old.has_extras) and not overwrite):
            kept.append(old.label)
        elif old.label:
            removed.append(index)
    return ScenePlan([steps[index] for index in range(len(blocks))], removed, kept)


def _heirs(blocks: Sequence[Block], listed: Sequence[Listed]) -> list[int | None]:
    """Return, for each block, the listed one whose object it keeps: that with its tag, or else with its name."""
    tags = {block.tag for block in blocks}
    shown = [(index, old.block) for index, old in enumerate(listed) if old.label]
    by_tag = {old.tag: index for index, old in shown}
    by_name = {old.name: index for index, old in shown if old.tag not in tags}
    return [by_tag.pop(block.tag) if block.tag in by_tag else by_name.pop(block.name, None) for block in blocks]


def adopt_labels(listed: Sequence[Listed], names: Collection[str], tags: Collection[str]) -> list[Listed]:
    """Give each block the name and tag of its object.

    A change in the list renames the object at once, so where the two differ, the artist has renamed the object.
    A name or tag that is among those of the whole list is not taken over.
    """
    names = set(names)
    tags = set(tags)
    adopted = []
    for each in listed:
        block = each.block
        (name, tag) = naming.split(each.label)
        if tag and (name, tag) != (block.name, block.tag):
            block = replace(block, name=block.name if name in names else name, tag=block.tag if tag in tags else tag)
            names.add(name)
            tags.add(tag)
        adopted.append(each._replace(block=block))
    return adopted


def checksum(*arrays: Array) -> str:
    return f"{zlib.crc32(b''.join(array.tobytes() for array in arrays)):08x}"
