"""Making and choosing kits."""

import bpy

from ..blocks.generating import new_kit
from ..data import fields
from ..data.properties import is_kit, settings_of
from ..data.stubs import Context
from ..levels.list_editing import switch_to
from ..levels.listed import active_level
from ..read.active import choose_kit
from ..workspace.selection import activate
from .base import Action


class ChooseKit(Action):
    """Work on this kit"""

    bl_idname = "blocktools.choose_kit"
    bl_label = "Choose Kit"
    bl_options = {"UNDO", "INTERNAL"}

    collection = fields.text("Collection", "")

    def run(self, context: Context) -> None:
        kit = bpy.data.collections[self.collection]
        choose_kit(context, kit)
        if level := active_level(context, kit):
            switch_to(context, level)


class NewKit(Action):
    """Start an empty kit in a new collection"""

    bl_idname = "blocktools.new_kit"
    bl_label = "New Kit"

    def run(self, context: Context) -> None:
        activate(context, new_kit(context, "kit"))


class MarkKit(Action):
    """Make the collection that is active in the Outliner a kit"""

    bl_idname = "blocktools.mark_kit"
    bl_label = "Mark Collection as Kit"

    @classmethod
    def obstacle(cls, context: Context) -> str | None:
        if context.collection == context.scene.collection or context.collection.library:
            return "Click a collection of this file in the Outliner first"
        return "The active collection is a kit already" if is_kit(context.collection) else None

    def run(self, context: Context) -> str:
        settings_of(context.collection).is_kit = True
        choose_kit(context, context.collection)
        return f'"{context.collection.name}" is a kit'
