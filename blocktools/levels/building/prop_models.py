"""A level's model with its props: they follow its cells or chunks, and those that act come last."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ...base import limits
from ...base.arrays import Array, in_batches, moves, starts_of
from ...base.distinct_rows import distinct_rows
from ...formats.common.scene import Furniture, PlacedMeshes, PlacedProp, Placements
from ...formats.common.welded_kit import Entry, WeldedKit
from ...kit.findings import refusal
from ...mesh.axes import to_gltf
from ...mesh.geometry import TANGENTS, Geometry
from ...mesh.welding import Meshes, joined_meshes, weld
from .layout import Layout

_BATCH = 100_000  # Triangles.


def instanced_model(layout: Layout, kit: WeldedKit, ids: Array, furniture: Furniture) -> PlacedMeshes:
    cells = Placements(ids[layout.variants], *layout.poses())
    return PlacedMeshes(kit, cells.followed_by(_placements(furniture.pieces, kit)) if furniture.pieces else cells)


def baked_model(layout: Layout, chunks: PlacedMeshes | None, kit: WeldedKit, furniture: Furniture) -> PlacedMeshes:
    if chunks and not furniture.pieces:
        return chunks
    shapes = kit.meshes.as_geometry()
    shapes = replace(shapes, layers={name: each for name, each in shapes.layers.items() if name != TANGENTS})
    models = [chunks] if chunks else []
    if furniture.props:
        models.append(_in_chunks(layout, _placements(furniture.props, kit), kit, shapes))
    if furniture.actors:
        models.append(_with_own_meshes(_placements(furniture.actors, kit), kit, shapes))
    return _joined(models)


def _placements(props: Sequence[PlacedProp], kit: WeldedKit) -> Placements:
    return Placements.at(np.array([kit.ids[each.tag] for each in props]), np.array([each.pose for each in props]))


def _in_chunks(layout: Layout, placements: Placements, kit: WeldedKit, shapes: Geometry) -> PlacedMeshes:
    meshes = np.array([entry.mesh or 0 for entry in kit.entries])[placements.ids]
    sizes = np.diff(shapes.triangle_starts)[meshes]
    if sizes.sum() > limits.BAKED_TRIANGLES:
        cause = f"Baked, its props have {sizes.sum():,} triangles; the limit is {limits.BAKED_TRIANGLES:,}."
        raise refusal("too-large", layout.level.name, cause, "Split it, or place its pieces as instances.")
    places = np.floor(to_gltf(placements.positions / layout.size) / layout.level.chunk).astype(np.int64)
    firsts, chunk_of = distinct_rows(places - places.min(axis=0))
    by_chunk = np.argsort(chunk_of, kind="stable")
    chunk_starts = starts_of(np.bincount(chunk_of))
    centers = placements.positions[firsts]
    matrices = moves(-centers[chunk_of]) @ placements.matrices

    def meshes_of(chunks: Array) -> Meshes:
        starts = chunk_starts[chunks[0] : chunks[-1] + 2]
        own = by_chunk[starts[0] : starts[-1]]
        return weld(shapes.take(meshes[own]).transformed(matrices[own]).merged(starts - starts[0]))

    batches = in_batches(np.arange(len(firsts)), np.bincount(chunk_of, sizes), _BATCH)
    entries = [Entry(f"props_{x}_{y}_{z}", index) for index, (x, y, z) in enumerate(places[firsts].tolist())]
    chunked = replace(kit, entries=entries, meshes=joined_meshes(map(meshes_of, batches)))
    return PlacedMeshes(chunked, Placements.at(np.arange(len(entries)), moves(centers)))


def _with_own_meshes(placements: Placements, kit: WeldedKit, shapes: Geometry) -> PlacedMeshes:
    """Return those placements with a kit that has only their pieces, and no colliders."""
    ids, numbers = np.unique(placements.ids, return_inverse=True)
    used = [kit.entries[index] for index in ids.tolist()]
    meshes = weld(shapes.take(np.array([entry.mesh for entry in used])))
    entries = [
        entry._replace(mesh=number, facts={key: each for key, each in (entry.facts or {}).items() if key != "collider"})
        for number, entry in enumerate(used)
    ]
    return PlacedMeshes(replace(kit, entries=entries, meshes=meshes), replace(placements, ids=numbers))


def _joined(models: list[PlacedMeshes]) -> PlacedMeshes:
    """Each must have a mesh for each of its entries, in their order."""
    kit, placements = models[0]
    entries = list(kit.entries)
    for more, own in models[1:]:
        placements = placements.followed_by(replace(own, ids=own.ids + len(entries)))
        entries += [entry._replace(mesh=number) for number, entry in enumerate(more.entries, len(entries))]
    meshes = joined_meshes(model.kit.meshes for model in models)
    return PlacedMeshes(replace(kit, entries=entries, meshes=meshes), placements)
