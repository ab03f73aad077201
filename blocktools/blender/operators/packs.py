"""Adding a pack to the kit."""

from bpy.types import Collection, Event

from ...kit.findings import counted
from ..data import fields
from ..data.paths import absolute
from ..data.stubs import Context, Result
from ..packs.adding import add_pack
from ..read.active import active_kit, active_settings
from ..workspace import state
from ..workspace.framing import frame_objects
from .base import ListingAction, needs_object_mode, progress


class AddPack(ListingAction):
    """Add the models of another folder to this kit, so that its levels can have them too"""

    bl_idname = "blocktools.add_pack"
    bl_label = "Add Pack"
    bl_options = {"UNDO"}

    directory = fields.text("Folder", "", subtype="DIR_PATH", options={"SKIP_SAVE"})

    @classmethod
    def obstacle(cls, context: Context) -> str | None:
        return needs_object_mode(context) if active_settings(context).pack_root else "The kit is no pack"

    def invoke(self, context: Context, event: Event) -> Result:
        context.window_manager.fileselect_add(self)
        return {"RUNNING_MODAL"}

    def run(self, context: Context) -> str:
        kit = active_kit(context)
        assert isinstance(kit, Collection)
        before = set(kit.all_objects)
        with progress(context):
            opened = add_pack(context, kit, absolute(self.directory))
        state.show_findings(context, kit, opened.findings)
        added = [obj for obj in kit.all_objects if obj not in before and obj.type == "MESH"]
        frame_objects(context, added, anew=False)
        return f"Added {counted(len(added), 'piece')}"
