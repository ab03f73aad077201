"""Making and choosing kits."""

from typing import TYPE_CHECKING

import bpy
from bpy.props import StringProperty

from ..context import Context
from ..edit.generating import new_kit
from ..properties import is_kit, settings_of
from .base import Action


class ChooseKit(Action):
    """Work on this kit"""

    bl_idname = "blocktools.choose_kit"
    bl_label = "Choose Kit"
    bl_options = {"UNDO", "INTERNAL"}

    if TYPE_CHECKING:
        collection: str
    else:
        collection: StringProperty()

    def run(self, context: Context) -> None:
        context.scene.blocktools_kit = bpy.data.collections[self.collection]


class NewKit(Action):
    """Start an empty kit in a new collection"""

    bl_idname = "blocktools.new_kit"
    bl_label = "New Kit"

    def run(self, context: Context) -> None:
        kit = new_kit(context, "kit")
        context.view_layer.active_layer_collection = context.view_layer.layer_collection.children[kit.name]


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
        context.scene.blocktools_kit = context.collection
        return f'"{context.collection.name}" is a kit'


CLASSES = (ChooseKit, NewKit, MarkKit)
