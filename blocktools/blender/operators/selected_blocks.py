"""Changing all blocks whose objects are selected."""

from dataclasses import replace
from typing import Any

from bpy.types import Event

from ...kit import naming
from ...kit.block import Block
from ...kit.findings import counted, refusal
from ...kit.piece_settings import NO_FAMILY
from ...kit.shapes import SHAPES
from ..blocks import block_list, block_objects
from ..data import fields
from ..data.properties import BlockItem
from ..data.stubs import Context, Result
from ..read.active import active_block, active_kit, active_settings
from ..workspace.framing import frame_objects
from .base import Action, needs_object_mode

_VARIANTS = [
    (shape, shape.title(), "", 2**n) for n, shape in enumerate(("slab", "stairs", "fence", "wall", "ramp", "pane"))
]


def _selected(context: Context) -> list[BlockItem]:
    objects = set(context.selected_objects)
    return [item for item in active_settings(context).blocks if item.object in objects]


def _change(context: Context, items: list[BlockItem], changes: list[dict[str, Any]]) -> None:
    kit = active_kit(context)
    listed = block_list.read_listed(kit, items)
    plan = block_objects.plan_for(kit, [replace(each.block, **own) for each, own in zip(listed, changes)], listed)
    block_objects.apply(kit, plan, [item.object for item in items], items)


class ToggleBlock(Action):
    """Add this block to the selection, or take it out"""

    bl_idname = "blocktools.toggle_block"
    bl_label = "Select Block"
    bl_options = {"UNDO", "INTERNAL"}

    name = fields.text("Block", "")

    def run(self, context: Context) -> None:
        obj = active_settings(context).blocks[self.name].object
        if obj and obj.name in context.view_layer.objects:
            obj.select_set(not obj.select_get())


class _OnSelected(Action):
    @classmethod
    def obstacle(cls, context: Context) -> str | None:
        return needs_object_mode(context) if _selected(context) else "Select blocks first"


class _Asking(_OnSelected):
    def invoke(self, context: Context, event: Event) -> Result:
        return self.ask(context)


class AddVariants(_Asking):
    """Add blocks of other shapes with the tiles of each selected one"""

    bl_idname = "blocktools.add_variants"
    bl_label = "Add Variants"

    shapes = fields.choice("Shapes", "", items=_VARIANTS, options={"ENUM_FLAG"}, default={"slab", "stairs"})

    joins = fields.switch("With Corners", "Stairs, ramps and panes bring their families", default=True)

    def run(self, context: Context) -> str:
        kit = active_kit(context)
        settings = active_settings(context)
        proposer = block_list.tag_proposer(kit)
        taken = set(settings.blocks.keys())
        added = list[Block]()
        for block in (item.read() for item in _selected(context)):
            for shape in (shape for shape, *_ in _VARIANTS if shape in self.shapes):
                if (name := f"{block.name.removesuffix(f'_{block.shape}')}_{shape}") not in taken:
                    taken.add(name)
                    can_join = SHAPES[shape].has_corners or SHAPES[shape].post
                    family: dict[str, Any] = NO_FAMILY | {"joins": True if self.joins and can_join else None}
                    added.append(replace(block, name=name, shape=shape, tag=proposer.propose(name), **family))
        plan = block_objects.plan_for(kit, added, [])
        for _ in added:  # Adding one moves the others in memory, so they are looked up afterwards.
            settings.blocks.add()
        items = settings.blocks[len(settings.blocks) - len(added) :]
        block_objects.apply(kit, plan, [], items)
        frame_objects(context, [item.object for item in items])
        return f"Added {counted(len(added), 'block')}" if added else "The kit has those variants already"


class RenameBlocks(_Asking):
    """Rename the selected blocks. They keep their tags and ids"""

    bl_idname = "blocktools.rename_blocks"
    bl_label = "Rename Blocks"

    old = fields.text("Replace", "Text to replace in each name")
    new = fields.text("With", "What replaces it")
    pattern = fields.text("Pattern", "The new name, with * for the name so far and # for a number", default="*")

    def run(self, context: Context) -> str:
        items = _selected(context)
        taken = set(active_settings(context).blocks.keys()) - {item.name for item in items}
        names = []
        for number, item in enumerate(items, 1):
            name = item.name.replace(self.old, self.new) if self.old else item.name
            if not (name := self.pattern.replace("#", str(number)).replace("*", name).strip()):
                raise refusal("bad-value", item.name, "Its name would be empty.", "Change the pattern.")
            names.append(naming.unique(name, taken.__contains__))
            taken.add(names[-1])
        _change(context, items, [{"name": name} for name in names])
        return f"Renamed {counted(len(items), 'block')}"


class CopyToBlocks(_OnSelected):
    """Give all selected blocks this setting of the active one"""

    bl_idname = "blocktools.copy_to_blocks"
    bl_label = "Copy from Active"

    setting = fields.choice("Setting", "", items=[(key, key.title(), "") for key in ("shape", "alpha", "collision")])

    def run(self, context: Context) -> None:
        items = _selected(context)
        model = (active_block(context) or items[0]).read()
        keys = ("shape", "boxes") if self.setting == "shape" else (self.setting,)
        _change(context, items, [{key: getattr(model, key) for key in keys}] * len(items))


class RemoveBlocks(_OnSelected):
    """Remove the selected blocks with their objects, parts and colliders. The next export retires their ids"""

    bl_idname = "blocktools.remove_blocks"
    bl_label = "Remove Blocks"

    def run(self, context: Context) -> str:
        names = [item.name for item in _selected(context)]
        block_objects.remove_blocks(active_kit(context), [active_settings(context).blocks.find(name) for name in names])
        return f"Removed {counted(len(names), 'block')}"
