"""The kits of the open file."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

import bpy
import numpy as np
from bpy.types import Collection, LayerCollection, Object, Scene

from ...blocks.block_set import Style
from ...blocks.object_names import Labels
from ...kit.findings import Finding, listing, refusal, suggestion
from ...kit.material_set import MaterialSet
from ...kit.model import Kit, Piece
from ...mesh.geometry import Geometry
from ...sources.registry import kind_of
from ..data.paths import absolute, blend_folder
from ..data.properties import Holder, has_settings, is_kit, settings_of
from ..data.stubs import current, custom
from ..materials.library import Library
from .blocks import tile_images, with_blocks
from .custom_properties import NoProperties, OwnProperties
from .families import Family, find_families
from .packs import add_models
from .parts import Shown, read_shown
from .pieces import add_children, losses, mark_twins, piece_of, sockets_of
from .surroundings import cutters, homeless, missing_links, strays

# A custom property of a collection whose objects belong to no kit, such as a built level.
NOT_A_KIT = "blocktools_level"
NAME_LIMIT = 63 if bpy.app.version < (5, 0) else 255


def marked_kits() -> list[Collection]:
    return [collection for collection in bpy.data.collections if is_kit(collection) and not collection.library]


def find_kits(name: str | None = None) -> list[Holder]:
    """Return the kit or collection of that name or, with no name, all kits."""
    kits: list[Holder] = [*marked_kits()] or [current().scene]
    if name is None:
        return kits
    holders: list[Holder] = [*bpy.data.scenes, *bpy.data.collections]
    by_name = {holder.name: holder for holder in holders} | {kit_name(kit): kit for kit in kits}
    if name not in by_name:
        cause = f'It has no kit or collection "{name}".'
        raise refusal("unknown-kit", bpy.data.filepath, cause, suggestion(name, by_name))
    return [by_name[name]]


def kit_name(holder: Holder, blend: str = "") -> str:
    if has_settings(holder) and (name := settings_of(holder).name.strip()):
        return name
    return Path(blend or bpy.data.filepath or "untitled").stem if isinstance(holder, Scene) else holder.name


class Contents(NamedTuple):
    objects: list[Object]  # Without the cutters.
    cutters: set[Object]
    collections: list[Collection]
    excluded: list[str]


def contents_of(holder: Holder) -> Contents:
    collections = []
    excluded = []

    def walk(collection: Collection, layer: LayerCollection | None) -> None:
        collections.append(collection)
        children = collection.children
        for child, child_layer in zip(children, layer.children if layer else [None] * len(children)):
            if child_layer and child_layer.exclude:
                excluded.append(child.name)
            elif not (NOT_A_KIT in custom(child) or is_kit(child)):
                walk(child, child_layer)

    if isinstance(holder, Scene):
        view_layer = current().view_layer if holder == current().scene else holder.view_layers[0]
        walk(holder.collection, view_layer.layer_collection)
    else:
        walk(holder, None)
    objects = [obj for collection in collections for obj in collection.objects]
    helpers = cutters(objects)
    shown = [obj for obj in objects if obj not in helpers] if helpers else objects
    return Contents(shown, helpers, collections, excluded)


def families_by_source(kit: Holder) -> dict[str, Family]:
    return {family.source: family for family in families_of(kit)}


def families_of(holder: Holder) -> list[Family]:
    return find_families(contents_of(holder).objects)


def read_kit(holder: Holder, shapes_only: bool = False) -> Kit:
    """Read a kit. With `shapes_only`, leave out materials and custom properties, and make no scratch data-block."""
    contents = contents_of(holder)
    families = find_families(contents.objects)
    library = Library(reads_materials=not shapes_only)
    materials = MaterialSet()
    shown = read_shown(families, library, evaluates_hidden=not shapes_only)
    geometry = shown.geometry if shapes_only else library.finish(shown.geometry, materials)
    pieces = _pieces(families, shown, NoProperties() if shapes_only else OwnProperties())
    findings = [*_losses(families, shown), *materials.findings(pieces, geometry), *_surroundings(holder, contents)]
    no_pieces = _no_pieces(families, pieces, geometry)

    settings = settings_of(holder) if has_settings(holder) else None
    style = settings.style if settings else Style()
    sources = (settings.source, settings.atlas) if settings else ()
    if settings and settings.blocks:
        pieces, geometry = with_blocks(settings, families, pieces, geometry)
    if settings and settings.models:
        add_models(settings, families, pieces)
    add_children(families, pieces)
    kit = Kit(
        name=kit_name(holder),
        pieces=pieces,
        geometry=geometry,
        materials=materials.materials,
        folder=blend_folder(),
        identities=identities_of(holder),
        remembered_lock=settings.remembered_lock if settings else "",
        unit=style.unit,
        origin=style.origin,
        name_limit=NAME_LIMIT,
        tile_image=tile_images(settings.image) if settings and settings.image else None,
        saved=saved_in(holder),
        inputs=frozenset({Path(bpy.data.filepath), *map(absolute, filter(None, sources)), *materials.inputs}),
        findings=tuple(findings),
    )
    return kit.without(no_pieces) if no_pieces else kit


def _pieces(families: list[Family], shown: Shown, own: OwnProperties) -> list[Piece]:
    pieces = [piece_of(family, frame, own) for family, frame in zip(families, shown.frames)]
    mark_twins(families, pieces)
    if shown.poses:
        for piece, family in zip(pieces, families):
            piece.sockets = sockets_of(family, shown.poses, own)
    return pieces


def _losses(families: list[Family], shown: Shown) -> Iterator[Finding]:
    for family in (families[index] for index in shown.evaluated):
        for obj in family.members:
            yield from (replace(finding, place=family.source, piece=family.source) for finding in losses(obj))


def _surroundings(holder: Holder, contents: Contents) -> Iterator[Finding]:
    """Yield the findings on what the kit lacks, and on what is left out of it."""
    yield from missing_links(contents.objects, contents.collections)
    if isinstance(holder, Collection):
        yield from strays(contents.objects, contents.cutters)
        if is_kit(holder):
            yield from homeless(contents.objects, marked_kits(), NOT_A_KIT)
    cutter_names = sorted(obj.name for obj in contents.cutters)
    for what, names in (("Excluded collections", contents.excluded), ("Boolean cutters", cutter_names)):
        if names:
            yield Finding("skipped", kit_name(holder), f"{what} are left out: {listing(names, 30)}.", "", "note")


def _no_pieces(families: list[Family], pieces: list[Piece], geometry: Geometry) -> set[str]:
    """Return the `source` of each light, camera, path, and empty that only groups. A faceless mesh is a mistake."""
    with_colliders = {piece.collider_of for piece in pieces}
    faceless = (families[index] for index in np.flatnonzero(np.diff(geometry.triangle_starts) == 0))
    without_meshes = {family.source for family in faceless if all(obj.type != "MESH" for obj in family.members)}
    return without_meshes - with_colliders


def identities_of(holder: Holder) -> tuple[Path, ...]:
    """Return the files that count as the kit's source.

    One that was generated from a block set or a pack is that one's kit too.
    """
    source = ""
    if has_settings(holder):
        settings = settings_of(holder)
        source = settings.pack_root or (
            settings.loaded_source if kind_of(settings.loaded_source) == "block set" else ""
        )
    others = [absolute(source)] if source and absolute(source).exists() else []
    return (*others, Path(bpy.data.filepath))


def saved_in(holder: Holder) -> dict[str, Any]:
    """Return the fields of Settings that the kit has saved."""
    return settings_of(holder).saved if has_settings(holder) else {}


def labels() -> Labels:
    return Labels({obj.name for obj in bpy.data.objects if not obj.library}, NAME_LIMIT)
