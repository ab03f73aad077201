"""Making a block of the object that Shift+D has made of one."""

from dataclasses import dataclass, field, replace
from math import inf

import bpy
from bpy.types import Collection, Object

from ...kit import naming
from ...kit.findings import InputError
from ..data.options import quietly
from ..data.properties import BlockItem, settings_of
from ..data.stubs import current
from ..read.kits import marked_kits
from . import block_list, block_objects


@dataclass
class _Memory:
    objects: float = inf  # How many the file had when it last changed.
    copies: set[int] = field(default_factory=set)  # The `session_uid` of each that was seen to appear.


_memory = _Memory()


def note_new_objects() -> None:
    """Note the copies among the objects that the last change has added. A duplicate is selected when it appears."""
    before = _memory.objects
    _memory.objects = len(bpy.data.objects)
    if _memory.objects > before:
        selected = current().view_layer.objects.selected
        _memory.copies.update(obj.session_uid for obj in selected if naming.COPY_SUFFIX.search(obj.name))


def count_again() -> None:
    """Count the objects again after loading or undoing, which bring objects that are not new."""
    _memory.objects = len(bpy.data.objects)


def are_waiting() -> bool:
    return any(_copies_in(kit) for kit in marked_kits())


def adopt() -> None:
    for kit in marked_kits():
        if copies := _copies_in(kit):
            try:
                _adopt(kit, copies)
            except InputError:  # Check names the cause, and the copy.
                _memory.copies -= {obj.session_uid for obj, _ in copies}


def _copies_in(kit: Collection) -> list[tuple[Object, BlockItem]]:
    """Return each new copy with the block that it was made from. A linked copy (Alt+D) is meant for a level."""
    if not _memory.copies or current().mode != "OBJECT":
        return []
    noted = (obj for obj in kit.all_objects if obj.session_uid in _memory.copies)
    if not (copies := [obj for obj in noted if naming.COPY_SUFFIX.search(obj.name)]):
        return []
    listed = {item.object.name: item for item in settings_of(kit).blocks if item.object}
    pairs = ((obj, listed.get(naming.COPY_SUFFIX.sub("", obj.name))) for obj in copies if obj.name not in listed)
    return [(obj, item) for obj, item in pairs if item and obj.data and obj.data != item.object.data]


def _adopt(kit: Collection, copies: list[tuple[Object, BlockItem]]) -> None:
    settings = settings_of(kit)
    proposer = block_list.tag_proposer(kit)
    originals = [(obj, item.read(), item.stamp) for obj, item in copies]  # Adding an item moves the others in memory.
    with quietly():
        for obj, block, stamp in originals:
            name = block_list.copy_name(settings, block.name)
            item = settings.blocks.add()
            item.write(replace(block, name=name, tag=proposer.propose(name)))
            item.object = obj
            item.stamp = stamp
    block_objects.build(kit, settings.blocks[-len(copies) :])
