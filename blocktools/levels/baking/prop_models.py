"""A baked level's model with its props: they follow its chunks, and those that act come last."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ...base.arrays import Array, in_batches, moves, starts_of
from ...base.distinct_rows import distinct_rows
from ...formats.common.scene import Furniture, PlacedMeshes, PlacedProp, Placements
from ...formats.common.welded_kit import Entry
from ...mesh.axes import to_gltf
from ...mesh.geometry import TANGENTS, Geometry
from ...mesh.welding import Meshes, joined_meshes, weld, with_equal_layers
from ..lighting import shading
from .bakery import Bakery, check_triangles

_BATCH = 100_000  # Triangles.


def baked_model(bakery: Bakery, chunks: PlacedMeshes | None, furniture: Furniture) -> PlacedMeshes:
    models = [chunks] if chunks else []
    if furniture.props:
        models.append(_in_chunks(bakery, furniture.props))
    if furniture.actors:
        models.append(with_own_meshes(bakery, furniture.actors))
    return models[0] if len(models) == 1 else _joined(models)


class _Shapes:
    """The geometry of some props, each in its own space and in the light of its place."""

    def __init__(self, bakery: Bakery, props: Sequence[PlacedProp]) -> None:
        self.bakery = bakery
        self.props = props
        kit = bakery.kit
        self.placements = Placements.of(props, kit)
        meshes = np.array([entry.mesh or 0 for entry in kit.entries])[self.placements.ids]
        self.meshes, self.kinds = np.unique(meshes, return_inverse=True)
        shapes = kit.meshes.as_geometry().take(self.meshes)
        shapes = replace(shapes, layers={name: each for name, each in shapes.layers.items() if name != TANGENTS})
        self.of_kinds = bakery.subdivided(shapes) if bakery.volume else shapes
        self.sizes = np.diff(self.of_kinds.triangle_starts)[self.kinds]

    def of(self, chosen: Array) -> Geometry:
        shapes = self.of_kinds.take(self.kinds[chosen])
        if not (volume := self.bakery.volume):
            return shapes
        unrolled = shapes.transformed(self.bakery.layout.unrolled_props([self.props[each] for each in chosen.tolist()]))
        meshes = self.meshes[self.kinds[chosen]]
        return replace(shapes, colors=shading.on_pieces(volume, unrolled, meshes, self.bakery.source.materials))


def _in_chunks(bakery: Bakery, props: Sequence[PlacedProp]) -> PlacedMeshes:
    layout = bakery.layout
    shapes = _Shapes(bakery, props)
    placements = shapes.placements
    check_triangles(layout, shapes.sizes.sum())
    places = np.floor(to_gltf(placements.positions / layout.size) / layout.level.chunk).astype(np.int64)
    firsts, chunk_of = distinct_rows(places - places.min(axis=0))
    by_chunk = np.argsort(chunk_of, kind="stable")
    chunk_starts = starts_of(np.bincount(chunk_of))
    centers = placements.positions[firsts]
    matrices = moves(-centers[chunk_of]) @ placements.matrices

    def meshes_of(chunks: Array) -> Meshes:
        starts = chunk_starts[chunks[0] : chunks[-1] + 2]
        own = by_chunk[starts[0] : starts[-1]]
        return weld(shapes.of(own).transformed(matrices[own]).merged(starts - starts[0]))

    batches = in_batches(np.arange(len(firsts)), np.bincount(chunk_of, shapes.sizes), _BATCH)
    entries = [Entry(f"props_{x}_{y}_{z}", index) for index, (x, y, z) in enumerate(places[firsts].tolist())]
    chunked = replace(bakery.kit, entries=entries, meshes=joined_meshes(map(meshes_of, batches)))
    return PlacedMeshes(chunked, Placements.at(np.arange(len(entries)), moves(centers)))


def with_own_meshes(bakery: Bakery, props: Sequence[PlacedProp]) -> PlacedMeshes:
    """Return the props with a kit that has only their pieces, and no colliders. Under light, each has its own mesh."""
    shapes = _Shapes(bakery, props)
    ids = shapes.placements.ids
    if bakery.volume:
        check_triangles(bakery.layout, shapes.sizes.sum())
        examples = numbers = np.arange(len(ids))
    else:
        examples, numbers = distinct_rows(ids[:, None])
    batches = in_batches(examples, shapes.sizes[examples], _BATCH)
    meshes = joined_meshes(weld(shapes.of(batch)) for batch in batches)
    entries = [
        entry._replace(mesh=number, facts={key: each for key, each in (entry.facts or {}).items() if key != "collider"})
        for number, entry in enumerate(bakery.kit.entries[index] for index in ids[examples].tolist())
    ]
    return PlacedMeshes(replace(bakery.kit, entries=entries, meshes=meshes), replace(shapes.placements, ids=numbers))


def _joined(models: list[PlacedMeshes]) -> PlacedMeshes:
    """Each must have a mesh for each of its entries, in their order."""
    kit, placements = models[0]
    entries = list(kit.entries)
    for more, own in models[1:]:
        placements = placements.followed_by(replace(own, ids=own.ids + len(entries)))
        entries += [entry._replace(mesh=number) for number, entry in enumerate(more.entries, len(entries))]
    meshes = joined_meshes(with_equal_layers([model.kit.meshes for model in models]))
    return PlacedMeshes(replace(kit, entries=entries, meshes=meshes), placements)
