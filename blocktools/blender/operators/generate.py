"""Reading a source into the scene, and reading its atlas again."""

from typing import Any

import bpy
from bpy.types import Event

from ...kit.findings import counted, listing
from ...sources.registry import kind_of
from ..blocks import block_objects
from ..blocks.atlas import reload_atlas
from ..blocks.block_sources import Choice, is_filled_from, is_new_source
from ..blocks.generating import Generated, generate
from ..data import fields
from ..data.paths import absolute
from ..data.properties import settings_of
from ..data.stubs import Context, Result, layout_of
from ..images.atlases import is_painted
from ..packs import objects as pack_objects
from ..packs.opening import Opened, kit_opened_from, open_pack
from ..packs.reading import is_a_pack
from ..read.active import active_kit, active_settings
from ..read.kits import kit_name, marked_kits
from ..read.stamps import is_edited
from ..widgets import pictures
from ..widgets.text import paragraph
from ..workspace import state
from ..workspace.framing import frame_objects, show_textures
from ..workspace.selection import activate
from .base import Action, ListingAction, needs_object_mode, progress


class Generate(ListingAction):
    """Make the source's textured blocks or open its models, or bring them up to date. With none, make the sample"""

    bl_idname = "blocktools.generate"
    bl_label = "Generate block set"
    obstacle = staticmethod(needs_object_mode)

    filepath = fields.text("Filepath", "The source, in place of the panel's", options={"HIDDEN", "SKIP_SAVE"})
    overwrite = fields.switch("Overwrite Edits", "Also rebuild the blocks that were edited", options={"SKIP_SAVE"})

    def invoke(self, context: Context, event: Event) -> Result:
        source = active_settings(context).source
        self.is_by_hand = True
        if source and not self.filepath and is_new_source(context, absolute(source)) and not _is_a_pack(source):
            operators: Any = bpy.ops
            operators.blocktools.choose_tiles("INVOKE_DEFAULT", True)
            return {"CANCELLED"}  # That one makes the undo step.
        self.edited = [item.name for item in active_settings(context).blocks if is_edited(item)]
        self.edited += [item.piece_name for item in active_settings(context).models if pack_objects.is_edited(item)]
        return self.ask(context, confirm_text="Generate") if self.edited else self.execute(context)

    def draw(self, context: Context) -> None:
        layout = layout_of(self)
        if edited := getattr(self, "edited", None):
            paragraph(layout, f"Edited by hand: {listing(edited)}. These stay as they are, unless you choose:", 280)
        layout.prop(self, "overwrite")

    def run(self, context: Context) -> str:
        return generate_and_show(self, context, self.filepath, self.overwrite)


def generate_and_show(
    operator: Action,
    context: Context,
    source: str = "",
    overwrite: bool = False,
    reload: bool = False,
    choice: Choice | None = None,
) -> str:
    source = source or active_settings(context).source
    before = set(context.scene.objects)
    made: Generated | Opened
    with progress(context):
        if _is_a_pack(source):
            made = open_pack(context, absolute(source), overwrite, reload)
        else:
            made = generate(context, absolute(source) if source else None, overwrite, reload, choice)
    pictures.forget()
    state.forget(context)
    operator.warn(each for each in made.findings if isinstance(made, Generated) or each.severity != "note")
    activate(context, made.kit)
    if made.is_new:
        show_textures(context)
    frame_objects(context, [obj for obj in made.kit.all_objects if obj not in before], anew=made.is_new)
    if isinstance(made, Generated) and made.is_behind:
        warning = "The list and its file have both changed. The list is kept: Load takes the file's."
        operator.report({"WARNING"}, warning)
    kept = f"; kept as edited: {listing(made.edited)}" if made.edited else ""
    settings = settings_of(made.kit)
    if isinstance(made, Generated):
        return f"{kit_name(made.kit)}: {counted(len(settings.blocks), 'block')}{kept}"
    state.show_findings(context, made.kit, made.findings)
    state.state_of(context).page = "PIECES" if made.is_new else state.state_of(context).page
    return (
        f"{kit_name(made.kit)}: {counted(len(settings.models), 'piece')} with a unit of {settings.style.unit:g}{kept}"
    )


def _is_a_pack(source: str) -> bool:
    """Tell whether the source is opened as models. A folder that has given blocks goes on doing so."""
    path = absolute(source)
    if kit_opened_from(path):
        return True
    return bool(source) and not any(is_filled_from(path, kit) for kit in marked_kits()) and is_a_pack(path)


class ReloadAtlas(Action):
    """Read the atlas again, after it was repainted elsewhere or its grid was changed"""

    bl_idname = "blocktools.reload_atlas"
    bl_label = "Reload Atlas"

    overwrite = fields.switch("Overwrite", "Throw away what was painted in Blender", options={"SKIP_SAVE", "HIDDEN"})

    @classmethod
    def obstacle(cls, context: Context) -> str | None:
        settings = active_settings(context)
        if settings.image:
            return needs_object_mode(context)
        return None if _is_atlas(settings.source) else "Choose an atlas as the source first"

    def invoke(self, context: Context, event: Event) -> Result:
        settings = active_settings(context)
        if not (settings.image and settings.atlas and is_painted(settings.image)):
            return self.execute(context)
        self.overwrite = True
        message = "The atlas was painted in Blender. Reloading throws that painting away."
        return self.confirm(context, event, message=message, confirm_text="Reload")

    def run(self, context: Context) -> str:
        kit = active_kit(context)
        settings = active_settings(context)
        if _is_atlas(settings.source) and not settings.blocks:
            settings.atlas = settings.source
        self.warn(reload_atlas(kit, self.overwrite))
        pictures.forget()
        kept = block_objects.refresh(kit)
        done = "Kept the painted atlas" if settings.image and is_painted(settings.image) else "Reloaded the atlas"
        return f"{done}{f'; kept as edited: {listing(kept)}' if kept else ''}"


def _is_atlas(source: str) -> bool:
    return bool(source) and kind_of(source) != "block set"
