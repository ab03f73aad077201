"""The objects in a level's collection that stand for its props: copies of pieces, empties and point lights."""

import tomllib
from collections import defaultdict
from collections.abc import Mapping
from functools import lru_cache
from typing import Any, NamedTuple

import bpy
import numpy as np
from bpy.types import Collection, Object
from mathutils import Matrix

from ...base.arrays import Array
from ...files.toml import toml_value
from ...kit import naming
from ...kit.findings import refusal
from ...kit.options import PROPERTIES
from ...levels import Prop
from ...levels.text.palette import Palette
from ...levels.text.turning import Turner
from ..data.changes import VIEW
from ..data.options import quietly
from ..data.properties import has_prop_settings, level_settings, prop_settings
from ..data.stubs import custom, marks, mesh_of
from ..read.families import Family, world_of
from ..read.lights import light_of, set_light
from ..read.meshes import values_of
from . import version_2
from .listed import kit_of, object_of
from .placed import pieces_by_tag, placed_pieces
from .stock import Stock, stock_of


class Facts(NamedTuple):
    """All of a prop but its pose, in one form for an object and for a row of the text."""

    tag: str = ""
    marker: str = ""
    light: tuple[str, float] | None = None
    name: str = ""
    properties: str = ""  # As the panel's field has them.
    scene: str = ""
    parts: bool = True

    @classmethod
    def of(cls, prop: Prop, palette: Palette) -> "Facts":
        tag = palette.find(prop.piece)[0] if prop.piece else ""
        light = (prop.light["color"], float(f"{prop.light['range']:.4g}")) if prop.light else None
        return cls(tag, prop.marker, light, prop.name, table_text(prop.properties), prop.scene, prop.parts)

    def as_prop(self, palette: Palette) -> Prop:
        light = dict(zip(("color", "range"), self.light)) if self.light else None
        word = self.tag and palette.word_for(self.tag)
        properties = table_of(self.properties)
        return Prop(word, self.marker, light, name=self.name, properties=properties, scene=self.scene, parts=self.parts)

    @property
    def kind(self) -> tuple[str, bool]:
        """What an object must have in common with a prop to stand for it."""
        return self.tag, bool(self.light)


class Standing(NamedTuple):
    objects: list[Object]
    facts: list[Facts]
    poses: Array  # (n, 4, 4), in the level's own space.
    outdated: list[Object]  # Those among them that we made, and that do not show their piece as it is.
    others: list[Object]  # What else is in the collection, and is no prop.


def table_text(table: Mapping[str, Any] | None) -> str:
    return toml_value(table)[2:-2] if table else ""


@lru_cache(maxsize=1024)
def table_of(text: str) -> Any:
    """Raise ValueError if it cannot be read."""
    return PROPERTIES.read(tomllib.loads(f"table = {{ {text} }}")["table"])


def world_of_level(level: Collection) -> Array:
    obj = object_of(level)
    return np.array(world_of(obj) if obj else Matrix.Translation(level.instance_offset))


def is_listed(obj: Object) -> bool:
    return has_prop_settings(obj) and prop_settings(obj).is_listed


def added_objects(level: Collection) -> dict[Object, int]:
    """Return all in the collection beside the level's own, each with its index there."""
    own: set[Object | None] = {object_of(level), level_settings(level).curve}
    if not level_settings(level).was_built:
        own.update(version_2.old_objects(level))
    numbered = enumerate(level.all_objects)
    # A copy of a level's object has Leave Out from its original, and not from the artist.
    return {
        obj: index
        for index, obj in numbered
        if obj not in own and (not marks(obj).blocktools_skip or VIEW in custom(obj))
    }


def standing_in(level: Collection) -> Standing:
    """This only reads. It may raise InputError."""
    added = added_objects(level)
    if not added:
        return Standing([], [], np.zeros((0, 4, 4)), [], [])
    stock = stock_of(kit_of(level))
    pieces = pieces_by_tag(kit_of(level))
    bases = np.empty((len(level.all_objects), 4, 4), np.float32)
    level.all_objects.foreach_get("matrix_basis", bases.ravel())
    poses = bases.transpose(0, 2, 1).astype(float)
    meshes = {tag: pieces[tag].head.data for tag in stock.simple if tag in pieces}
    frames = {tag: np.linalg.pinv(np.array(frame)) for tag, frame in stock.simple.items() if frame}

    found: dict[Object, Facts] = {}
    outdated = []
    unknown = []
    for obj, index in added.items():
        if obj.parent or obj.constraints:
            poses[index] = world_of(obj)
        if not (has_prop_settings(obj) and (tag := prop_settings(obj).tag)):
            unknown.append(obj)
        else:
            found[obj] = _with_details(obj, Facts(tag))
            if obj.data != meshes.get(tag):
                outdated.append(obj)
            if tag in frames and obj.data:
                poses[index] = poses[index] @ frames[tag]
    ours = list(found)
    for number in np.flatnonzero(np.linalg.det(poses[[added[obj] for obj in ours]]) < 0).tolist():
        # No mesh is mirrored. As in a mirrored selection, it takes the turn that has the mirrored form.
        index = added[ours[number]]
        poses[index] = poses[index] @ Turner(kit=stock.kit).own_mirror(found[ours[number]].tag)
        outdated.append(ours[number])
    copies = _copies(unknown, pieces)
    for obj in unknown:
        if obj in copies:
            tag, poses[added[obj]] = copies[obj]
            found[obj] = _with_details(obj, Facts(tag))
        elif obj.parent in copies and not obj.parent.is_instancer:
            del added[obj]  # It is part of a copy, as its original is of the piece.
        elif facts := _marker_or_light(obj):
            found[obj] = facts

    poses = np.linalg.pinv(world_of_level(level)) @ poses[[added[obj] for obj in found]]
    is_upright = (np.linalg.det(poses) > 0) & (np.linalg.norm(poses[:, :3, :3], axis=1) > 1e-4).all(axis=1)
    found = {obj: facts for (obj, facts), stays in zip(found.items(), is_upright.tolist()) if stays}
    return Standing(
        list(found), list(found.values()), poses[is_upright], outdated, [each for each in added if each not in found]
    )


def _copies(objects: list[Object], pieces: Mapping[str, Family]) -> dict[Object, tuple[str, Array]]:
    """Return the tag and the pose in the world of each that shows one piece as it is."""
    shown = defaultdict(list)
    for each in placed_pieces(objects, pieces, np.zeros(3)) if objects else ():
        shown[each.name].append(each)
    single = {obj: shown[obj.name][0] for obj in objects if len(shown[obj.name]) == 1}
    return {
        obj: (each.tag, each.pose)
        for obj, each in single.items()
        if each.copy and _looks_like(each.copy, pieces[each.tag].head)
    }


def _looks_like(copy: Object, head: Object) -> bool:
    def look(obj: Object) -> list[object]:
        points = (
            values_of(mesh_of(obj).vertices, "co", np.float32, 3).tobytes()
            if copy.data != head.data and obj.type == "MESH"
            else b""
        )
        return [
            obj.type,
            points,
            *(slot.material for slot in obj.material_slots),
            *(each.type for each in obj.modifiers),
        ]

    return look(copy) == look(head)


def _marker_or_light(obj: Object) -> Facts | None:
    if light := light_of(obj):
        return Facts(
            light=(light["color"], light["range"]), name=prop_settings(obj).name if has_prop_settings(obj) else ""
        )
    if obj.type != "EMPTY" or obj.data or obj.instance_type != "NONE":
        return None
    marker = prop_settings(obj).marker if has_prop_settings(obj) else ""
    return _with_details(obj, Facts(marker=marker or naming.COPY_SUFFIX.sub("", obj.name)))


def _with_details(obj: Object, facts: Facts) -> Facts:
    if not has_prop_settings(obj):
        return facts
    settings = prop_settings(obj)
    try:
        properties = settings.properties and table_text(table_of(settings.properties))
    except ValueError:
        raise refusal("bad-value", obj.name, "Its properties cannot be read.", "Write them as in: gold = 50") from None
    return Facts(facts.tag, facts.marker, None, settings.name, properties, settings.scene, settings.parts)


def new_object(level: Collection, facts: Facts, stock: Stock, pieces: Mapping[str, Family]) -> tuple[Object, Array]:
    """Return an object for the prop, and the pose in the world that it stands for as yet.

    A piece that is more than one plain mesh gets an empty, and the level's own object draws it.
    """
    data: Any = bpy.data.lights.new("light", "POINT") if facts.light else None
    if facts.tag in stock.simple:
        data = pieces[facts.tag].head.data
    piece = stock.piece(facts.tag)
    # Its name ends in no tag, so that it is never taken for a piece.
    label = f"{(piece.name if piece else facts.tag)[:50]} prop" if facts.tag else facts.marker[:50] or "light"
    obj = bpy.data.objects.new(label, data)
    obj.empty_display_type = "CUBE" if facts.tag else "ARROWS"
    obj.empty_display_size = stock.kit.unit / 4
    settings = prop_settings(obj)
    settings.tag = facts.tag
    settings.is_ours = True
    level.objects.link(obj)
    frame = stock.simple.get(facts.tag)
    return obj, np.linalg.pinv(np.array(frame)) if frame else np.eye(4)


@quietly()
def describe(obj: Object, facts: Facts) -> None:
    settings = prop_settings(obj)
    for key in ("marker", "name", "properties", "scene", "parts"):
        if getattr(settings, key) != getattr(facts, key):
            setattr(settings, key, getattr(facts, key))
    if facts.light and obj.data:
        if obj.data.users > 1:
            obj.data = obj.data.copy()
        set_light(obj.data, dict(zip(("color", "range"), facts.light)))


def remove_objects(objects: list[Object]) -> None:
    data = {obj.data for obj in objects if obj.data}
    bpy.data.batch_remove(objects)
    bpy.data.batch_remove([each for each in data if not each.users])
