"""The panel's level as its baked light will look. It is drawn over the viewport, so the file does not change."""

from dataclasses import dataclass, field, replace
from functools import cache
from typing import Any

import bpy
import numpy as np
from bpy.types import Collection, WindowManager

from ...formats.common.scene import PlacedMeshes
from ...formats.common.side_textures import with_plain_uvs
from ...kit.findings import InputError
from ...levels.building.furnishing import furnish
from ...levels.scenes import scene_of
from ..brushes.models import Models
from ..data import changes, fields
from ..data.properties import level_settings
from ..data.stubs import Context, current
from ..levels.listed import active_level, kit_of, object_of
from ..levels.reading import kept_reading, reading_of
from ..levels.stock import stock_of
from ..read.active import active_kit
from ..read.families import world_of
from ..read.kits import read_kit
from ..widgets.lit_shading import LitBatch, raw_texture
from ..workspace.state import state_of

_REST = 0.4  # Seconds for which the level must stay as it is before it is baked again.


@dataclass
class _State:
    """What is equal for as long as a bake would be."""

    layout_id: int
    changes_of_pieces: int
    settings: dict[str, Any]
    layout: object = field(compare=False)  # Kept, so that its id stays its own.


@dataclass
class _Memory:
    wanted: _State | None = None  # The state of the level when it was last looked at.
    baked: _State | None = None  # The state that `model` was baked from.
    model: PlacedMeshes | None = None
    batches: list[LitBatch] = field(default_factory=list)
    models: tuple[int, Models] | None = None  # With the count of changes at which they were read.


_memory = _Memory()


def is_lit(level: Collection) -> bool:
    written = kept_reading(level).level
    return bool(level_settings(level).changed.get("light") or (written and written.light))


def _shown_level(context: Context) -> Collection | None:
    level = active_level(context, active_kit(context)) if context.window_manager.blocktools_show_light else None
    obj = level and object_of(level)
    return level if level and obj and obj.visible_get() and is_lit(level) else None


def _state_of(level: Collection) -> _State:
    layout = reading_of(level).layout
    return _State(id(layout), changes.counts.of_pieces, level_settings(level).changed, layout)


def draw() -> None:
    context = current()
    if not (level := _shown_level(context)) or not (obj := object_of(level)):
        return
    if (state := _state_of(level)) != _memory.baked:
        if not bpy.app.timers.is_registered(_bake_at_rest):
            _memory.wanted = state
            bpy.app.timers.register(_bake_at_rest, first_interval=_REST)
        return
    if _memory.model and not _memory.batches:
        _memory.batches = _batches(_memory.model)
    view = context.region_data
    world = world_of(obj)
    slice_ = np.array(view.clip_planes[0]) @ np.array(world) if view.use_clip_planes else np.zeros(4)
    for batch in _memory.batches:
        batch.draw(view.view_matrix @ world, view.window_matrix, slice_)


def _bake_at_rest() -> float | None:
    context = current()
    if not (level := _shown_level(context)):
        return None
    if (state := _state_of(level)) != _memory.wanted:
        _memory.wanted = state
        return _REST
    _memory.model, _memory.batches = None, []
    try:
        _memory.model = _baked(level)
    except InputError as error:
        state_of(context).status = error.first.cause
    _memory.baked = _state_of(level)
    _redraw(context.window_manager, context)
    return None


def _baked(level: Collection) -> PlacedMeshes | None:
    if (layout := reading_of(level).layout) is None:
        return None
    if _memory.models is None or _memory.models[0] != changes.counts.of_pieces:
        models = Models.of(read_kit(kit_of(level)), stock_of(kit_of(level)))
        current().view_layer.update()  # Blender 5 takes the reading for a change, which would start another bake.
        _memory.models = changes.counts.of_pieces, models
    kit = _memory.models[1].kit
    # The viewport shows all outer faces, and does not bend.
    settings: dict[str, Any] = level_settings(level).changed | {
        "light": True,
        "outer_faces": "keep",
        "join_faces": False,
    }
    track = layout.level.track and replace(layout.level.track, bend=False)
    layout = replace(layout, level=replace(layout.level, track=track, **settings))
    furniture = furnish(layout)[0]
    tags = layout.tags.astype(str).tolist()
    if not {*tags, *(each.tag for each in furniture.pieces)} <= kit.ids.keys():
        return None
    return scene_of(layout, kit, kit, np.array([kit.ids[tag] for tag in tags], int), furniture).model


def _batches(model: PlacedMeshes) -> list[LitBatch]:
    kit, placements = model
    pieces = with_plain_uvs(kit.meshes, kit.materials).as_geometry().take(placements.ids)
    whole = pieces.transformed(placements.matrices)
    assert whole.colors is not None
    texture_of = cache(raw_texture)
    batches = []
    for index, material in sorted(enumerate(kit.materials), key=lambda each: each[1].alpha == "blend"):
        if len(corners := whole.triangles[whole.materials == index].ravel()):
            texture = texture_of(material.color_map.texture if material.color_map else None)
            points = whole.points[whole.corner_points[corners]]
            batches.append(LitBatch(points, whole.uvs[corners], whole.colors[corners], material, texture))
    return batches


def _redraw(manager: WindowManager, _: Context) -> None:
    for area in (area for window in manager.windows for area in window.screen.areas):
        area.tag_redraw()


def unregister() -> None:
    if bpy.app.timers.is_registered(_bake_at_rest):
        bpy.app.timers.unregister(_bake_at_rest)
    vars(_memory).update(vars(_Memory()))


_SHOW = fields.switch("Show Light", "Draw the level in the light that an export bakes", update=_redraw)
ATTACHED = {(WindowManager, "blocktools_show_light"): _SHOW}
DRAWN = {"POST_VIEW": draw}
