"""Loading and saving a block set file, and saving a kit file."""

from pathlib import Path

from bpy.types import Collection, Event

from ...files.names import safe_name
from ...kit.findings import counted, listing
from ...sources.registry import kind_of
from ..blocks.block_set_file import save_block_set
from ..data import fields
from ..data.paths import absolute
from ..data.properties import settings_of
from ..data.stubs import Context, Result
from ..packs.saving import save_kit_file
from ..read.active import active_kit, active_settings
from ..read.kits import kit_name
from .base import Action, needs_object_mode
from .generate import generate_and_show


class _BlockSetFile(Action):
    filepath = fields.text("Filepath", "", subtype="FILE_PATH", options={"SKIP_SAVE"})
    filter_glob = fields.text("Filter Glob", "", default="*.toml", options={"HIDDEN"})

    bl_options = {"UNDO"}

    def invoke(self, context: Context, event: Event) -> Result:
        source = active_settings(context).source
        default = safe_name(kit_name(active_kit(context))) + ".toml"
        self.filepath = str(absolute(source)) if kind_of(source) == "block set" else default
        context.window_manager.fileselect_add(self)
        return {"RUNNING_MODAL"}


class LoadBlockSet(_BlockSetFile):
    """Take the list of blocks from a block set file, in place of changes made here"""

    bl_idname = "blocktools.load_block_set"
    bl_label = "Load Block Set"
    obstacle = staticmethod(needs_object_mode)

    def run(self, context: Context) -> str:
        return generate_and_show(self, context, self.filepath, reload=True)


class _Saving(_BlockSetFile):
    check_existing = fields.switch("Check Existing", "", default=True, options={"HIDDEN"})

    def target(self) -> Path:
        path = absolute(self.filepath)
        return path if kind_of(path) == "block set" else Path(f"{path}.toml")


class SaveBlockSet(_Saving):
    """Write the list of blocks and the kit's settings as a block set file, which builds without Blender"""

    bl_idname = "blocktools.save_block_set"
    bl_label = "Save Block Set"

    @classmethod
    def obstacle(cls, context: Context) -> str | None:
        return None if active_settings(context).blocks else "The kit has no blocks: generate some first"

    def run(self, context: Context) -> str:
        kit = active_kit(context)
        path = self.target()
        save_block_set(kit, path)
        return f"Saved {counted(len(settings_of(kit).blocks), 'block')} in {path}"


class SaveKitFile(_Saving):
    """Write the settings of the pack's models as a kit file, so that the command builds what the panel shows"""

    bl_idname = "blocktools.save_kit_file"
    bl_label = "Save Kit File"

    @classmethod
    def obstacle(cls, context: Context) -> str | None:
        return None if active_settings(context).pack_root else "The kit is no pack"

    def run(self, context: Context) -> str:
        kit = active_kit(context)
        assert isinstance(kit, Collection)
        path = self.target()
        if differing := save_kit_file(kit, path):
            warning = f"The command will not build these as the scene has them: {listing(differing)}"
            self.report({"WARNING"}, warning)
            return f"Saved {path.name}. {warning}"
        return f"Saved {path}"
