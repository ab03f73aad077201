"""What a map cannot keep of the objects that it is made from. It holds only tags and turns."""

from collections.abc import Iterator, Mapping, Sequence

import numpy as np
from bpy.types import Object

from ...kit import naming
from ...kit.findings import Finding, listing
from ..data.stubs import current, mesh_of
from ..read.custom_properties import OwnProperties
from ..read.families import COLLIDER, Family
from ..read.meshes import values_of
from .placed import StandingPiece, selected_levels
from .reading import reading_of


def losses(objects: Sequence[Object], placed: Sequence[StandingPiece], pieces: Mapping[str, Family]) -> list[Finding]:
    return [*_differences(placed, pieces), *_left_out(objects, placed, pieces)]


def _differences(placed: Sequence[StandingPiece], pieces: Mapping[str, Family]) -> Iterator[Finding]:
    own = OwnProperties()
    copies = dict.fromkeys((each.name, each.copy, pieces[each.tag].head) for each in placed if each.copy)
    for name, copy, head in copies:
        shares_its_form = copy.data == head.data and not (copy.modifiers or head.modifiers)
        differs = {
            "shape": not shares_its_form and _form(copy) != _form(head),
            "materials": _materials(copy) != _materials(head),
            "custom properties": own.of(copy) != own.of(head),
        }
        if what := " and ".join(filter(differs.__getitem__, differs)):
            cause = f'It differs in its {what} from "{head.name}", which the map places there.'
            yield Finding("not-kept", name, cause, "To keep that, make it a piece of the kit.", "warning", name)


def _left_out(
    objects: Sequence[Object], placed: Sequence[StandingPiece], pieces: Mapping[str, Family]
) -> Iterator[Finding]:
    originals = {obj for family in pieces.values() for obj in family.members}
    names = {each.name for each in placed}
    parts = {naming.COPY_SUFFIX.sub("", obj.name) for family in pieces.values() for obj in family.members[1:]}
    others = [obj for obj in objects if obj.name not in names]
    layouts = {obj: reading_of(level).layout for obj, level in selected_levels(objects).items()}
    groups = {
        "The kit's own pieces are not placed": [obj for obj in others if obj in originals],
        "The markers, props and named cells of these are left out": [
            obj for obj, layout in layouts.items() if layout and (layout.marks or layout.details or layout.level.props)
        ],
        "These are no copies of pieces, and are left out": [
            obj for obj in others if not (obj in originals or obj in layouts or _is_a_part(obj, parts))
        ],
    }
    remedies = "Place copies (Alt+D).", "Add them to the level file's legend.", "Make each a piece, and place a copy."
    for (cause, group), remedy in zip(groups.items(), remedies):
        if listed := [obj.name for obj in group]:
            yield Finding("not-kept", listed[0], f"{cause}: {listing(listed)}.", remedy, "warning", listed[0])


def _is_a_part(obj: Object, parts: set[str]) -> bool:
    """Tell whether the object is part of a copy, as its original is of the piece. Colliders come with their pieces."""
    return bool(obj.parent) and (naming.COPY_SUFFIX.sub("", obj.name) in parts or obj.name.startswith(COLLIDER))


def _materials(obj: Object) -> list[object]:
    return [slot.material for slot in obj.material_slots]


def _form(obj: Object) -> list[bytes]:
    if obj.type != "MESH":
        return []
    mesh = mesh_of(obj.evaluated_get(current().evaluated_depsgraph_get()))
    arrays = [values_of(mesh.vertices, "co", np.float32, 3), values_of(mesh.loops, "vertex_index", np.uintc)]
    arrays += (values_of(layer.uv, "vector", np.float32, 2) for layer in mesh.uv_layers)
    return [(array.round(4) + 0).tobytes() for array in arrays]
