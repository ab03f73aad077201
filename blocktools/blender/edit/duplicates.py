"""Making a block of the object that Shift+D has made of one."""

from contextlib import suppress
from dataclasses import replace
from math import inf

import bpy
from bpy.types import Collection, Object

from ...kit import naming
from ...kit.findings import InputError
from ..options import quietly
from ..properties import settings_of
from ..read.kits import marked_kits
from ..stubs import current
from . import block_list, blocks

_known = [inf]  # How many objects the file had when it last changed.


def adopt_duplicates() -> None:
    """Runs after every change of the scene. A duplicate is selected when it appears."""
    before, _known[0] = _known[0], len(bpy.data.objects)
    if _known[0] > before and current().mode == "OBJECT":
        copies = [obj for obj in current().view_layer.objects.selected if naming.COPY_SUFFIX.search(obj.name)]
        for kit in marked_kits() if copies else ():
            with suppress(InputError):  # Check names the cause, and the copy.
                _adopt(kit, copies)


def _adopt(kit: Collection, copies: list[Object]) -> None:
    """A linked copy (Alt+D) is meant for a level."""
    settings, inside = settings_of(kit), set(kit.all_objects)
    listed = {item.object.name: item for item in settings.blocks if item.object}
    pairs = ((obj, listed.get(naming.COPY_SUFFIX.sub("", obj.name))) for obj in copies if obj in inside)
    found = [
        (obj, item.read(), item.stamp)
        for obj, item in pairs
        if item and obj.name not in listed and obj.data != item.object.data
    ]
    if not found:
        return
    proposer = block_list.tag_proposer(kit)
    with quietly():
        for obj, block, stamp in found:
            name, item = block_list.copy_name(settings, block.name), settings.blocks.add()
            item.write(replace(block, name=name, tag=proposer.propose(name)))
            item.object, item.stamp = obj, stamp
    blocks.build(kit, settings.blocks[-len(found) :])


def count_again() -> None:
    """After loading and undoing, which bring objects that are not new."""
    _known[0] = len(bpy.data.objects)
