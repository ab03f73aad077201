"""Making a block of the object that Shift+D has made of one."""

from contextlib import suppress
from dataclasses import replace

import bpy

from ...kit import naming
from ...kit.findings import InputError
from ..options import quietly
from ..properties import settings_of
from ..read.kits import marked_kits
from ..stubs import current
from . import block_list, blocks

_known = [0]  # How many objects the file had when it last changed.


def adopt_duplicates() -> None:
    """Runs after every change of the scene. A duplicate is selected when it appears."""
    before, _known[0] = _known[0], len(bpy.data.objects)
    if _known[0] <= before or current().mode != "OBJECT":
        return
    copies = [obj for obj in current().view_layer.objects.selected if naming.COPY_SUFFIX.search(obj.name)]
    for kit in marked_kits() if copies else ():
        settings, inside = settings_of(kit), set(kit.all_objects)
        listed = {item.object.name: index for index, item in enumerate(settings.blocks) if item.object}
        with suppress(InputError):  # Check names the cause, and the copy.
            count, proposer = len(settings.blocks), None
            for obj in (obj for obj in copies if obj in inside):
                original = listed.get(naming.COPY_SUFFIX.sub("", obj.name))
                if original is None or obj.name in listed or obj.data == settings.blocks[original].object.data:
                    continue
                block, stamp = settings.blocks[original].read(), settings.blocks[original].stamp
                name, proposer = block_list.copy_name(settings, block.name), proposer or block_list.tag_proposer(kit)
                with quietly():
                    item = settings.blocks.add()
                    item.write(replace(block, name=name, tag=proposer.propose(name)))
                    item.object, item.stamp = obj, stamp
            if len(settings.blocks) > count:
                blocks.build(kit, settings.blocks[count:])


def count_again() -> None:
    """After loading and undoing, which bring objects that are not new."""
    _known[0] = len(bpy.data.objects)
