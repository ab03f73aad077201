"""A kit as a MeshLibrary. Its items are centred on their cells, as a new GridMap expects."""

from collections.abc import Collection, Mapping
from functools import cache
from typing import NamedTuple

import numpy as np

from ...base.arrays import moves
from ...files.names import safe_name
from ...image.png import encode_png
from ...kit.findings import refusal
from ...mesh import axes
from ..common.output import Output
from ..common.previews import previews
from ..common.welded_kit import Entry, WeldedKit
from .meshes import MeshWriter, concave_shapes
from .text import Code, Document, call, fields, literal, transform

_MOST_IDS = 2**16  # A GridMap keeps 16 bits of an id.


def file_name(kit_name: str) -> str:
    return f"{safe_name(kit_name)}.tres"


def library(kit: WeldedKit) -> Output:
    document = Document()
    items = kit.placeable
    if max(items) >= _MOST_IDS:
        cause = f"It has the id {max(items):,}; a GridMap's end at {_MOST_IDS - 1:,}."
        raise refusal("too-large", kit.name, cause, "Split the kit.")
    meshes = MeshWriter(document, kit, "godot", stem=kit.name)
    centred = transform(moves(axes.to_gltf(-kit.to_center)))
    placed = cache(lambda middle: transform(moves(axes.to_gltf(np.subtract(middle, kit.to_center)))))
    shapes = {
        index: ", ".join(f"{each.resource}, {placed(each.middle)}" for each in own)
        for index, own in shapes_of(document, kit, items).items()
    }
    pictures = _previews(document, meshes.kit, items)
    body = [
        f"item/{index}/name = {literal(entry.label)}\nitem/{index}/mesh = {meshes.mesh(entry)}\n"
        f"item/{index}/mesh_transform = {centred}\nitem/{index}/shapes = [{shapes.get(index, '')}]\n"
        f"item/{index}/preview = {picture}\n"
        for (index, entry), picture in zip(items.items(), pictures)
    ]
    return document.finish(file_name(kit.name), 'gd_resource type="MeshLibrary"', ["\n[resource]\n", *body])


class Shape(NamedTuple):
    resource: Code
    middle: tuple[float, ...]  # From the piece's origin.


def shapes_of(document: Document, kit: WeldedKit, ids: Collection[int]) -> dict[int, list[Shape]]:
    """Return the collision shapes of each of those ids that has any."""

    @cache
    def box(x: float, y: float, z: float) -> Code:
        return document.resource("BoxShape3D", fields({"size": call("Vector3", (x, z, y))}))

    solids = kit.solids
    shapes = {}
    corners, starts = solids.boxes
    sizes = np.maximum(corners[:, 1] - corners[:, 0], kit.unit / 1000).tolist()
    middles = corners.mean(axis=1).tolist()
    colliding = [index for index in np.flatnonzero(solids.forms >= 0).tolist() if index in ids]
    for index in filter(solids.is_made_of_boxes, colliding):
        own = range(starts[index], starts[index + 1])
        shapes[index] = [Shape(box(*sizes[each]), tuple(middles[each])) for each in own]
    if others := [index for index in colliding if index not in shapes]:
        forms = concave_shapes(document, solids.triangles(np.array(others)))
        shapes |= {index: [Shape(form, (0, 0, 0))] for index, form in zip(others, forms)}
    return shapes


def _previews(document: Document, kit: WeldedKit, items: Mapping[int, Entry]) -> list[Code]:
    """Return each item's picture. Its place in their image follows from its id, so that a new piece moves no other."""
    side, across = (64, 16) if max(items) < 256 else (32, 128)
    pictures = np.zeros(((max(items) // across + 1) * across, side, side, 4), np.uint8)
    pictures[list(items)] = previews(kit, list(items.values()), side)
    sheet = pictures.reshape(-1, across, side, side, 4).swapaxes(1, 2).reshape(-1, across * side, 4)
    atlas = document.image(f"{safe_name(kit.name)}.previews.png", encode_png(sheet))
    regions = (f"Rect2({n % across * side}, {n // across * side}, {side}, {side})" for n in items)
    return [document.resource("AtlasTexture", f"atlas = {atlas}\nregion = {region}\n") for region in regions]
