"""A level that is laid out, as the writers take it."""

from functools import cache, partial

from ..base.arrays import Array
from ..files.names import LEVEL, safe_name
from ..formats.common.scene import Cells, Furniture, PlacedMeshes, Placements, Scene
from ..formats.common.welded_kit import WeldedKit
from ..kit.findings import refusal
from .baking.bakery import Bakery, bake_solid
from .baking.prop_models import baked_model, with_own_meshes
from .building.layout import Layout
from .lighting.volume import light_volume


def scene_of(layout: Layout, whole_kit: WeldedKit, placed_kit: WeldedKit, ids: Array, furniture: Furniture) -> Scene:
    """`placed_kit` has meshes only for the pieces that the level places, and `ids` holds each variant's id."""
    level = layout.level

    @cache
    def bakery() -> Bakery:
        return Bakery.of(
            layout, placed_kit, ids, light_volume(layout, placed_kit, ids, furniture) if level.light else None
        )

    @cache
    def all_cells() -> PlacedMeshes | None:
        return bakery().bake()

    def chunks(planes: Array, variants: Array | None) -> PlacedMeshes | None:
        return all_cells() if variants is None and planes.all() else bakery().bake(planes, variants)

    def props() -> PlacedMeshes:
        if layout.is_baked:
            return with_own_meshes(bakery(), furniture.pieces)
        return PlacedMeshes(placed_kit, Placements.of(furniture.pieces, placed_kit))

    def model() -> PlacedMeshes:
        if not layout.is_baked:
            cells = Placements(ids[layout.variants], *layout.poses())
            return PlacedMeshes(placed_kit, cells.followed_by(props().placements) if furniture.pieces else cells)
        if not (all_cells() or furniture.pieces):
            cause = "All its faces are outer ones, and are dropped."
            raise refusal("empty-level", level.name, cause, 'Set outer_faces = "keep".')
        return baked_model(bakery(), all_cells(), furniture)

    cells = Cells(layout.size, ids, layout.variant_matrices, layout.grid, layout.painted, layout.shifts, layout.solid)
    return Scene(
        stem=safe_name(level.name) + LEVEL,
        kit=whole_kit,
        is_baked=layout.is_baked,
        is_lit=level.light,
        has_gpu_instances=level.gpu_instances and not layout.is_baked,
        pieces=placed_kit,
        furniture=furniture,
        properties=level.properties,
        layer_names=[level.layers[number].name for number in layout.layers.tolist()],
        cells=None if layout.frames else cells,
        make_model=model,
        props=props,
        chunks=chunks,
        solid=cache(partial(bake_solid, layout, placed_kit, ids)),
    )
