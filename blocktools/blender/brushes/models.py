"""The kit's pieces as plain data with small images, for the picker's pictures and the ghost."""

from dataclasses import dataclass, replace
from functools import cache, cached_property

import numpy as np

from ...base.arrays import Array, moves
from ...formats.common.previews import previews
from ...formats.common.welded_kit import Entry, WeldedKit, weld_kit
from ...ids.lock import Lock
from ...image.textures import Texture
from ...kit.alpha import settle_alpha
from ...kit.model import Kit, Piece
from ...levels.building.furnishing import furnish
from ...levels.building.layout import Layout
from ...mesh.geometry import Geometry
from ...mesh.materials import Material
from ...mesh.welding import weld
from ..levels.stock import Stock

PICTURE_SIDE = 96
_LONGEST_SIDE = 512  # Of an image that is no atlas.


@dataclass(frozen=True)
class Models:
    kit: WeldedKit

    @classmethod
    def of(cls, kit: Kit, stock: Stock) -> "Models":
        """`kit` is the stock's, read with its materials."""
        tags = {
            (each.made_for and each.name) or each.source: tag for tag in stock.indices if (each := stock.piece(tag))
        }
        pieces = [replace(each, tag=tags.get((each.made_for and each.name) or each.source, "")) for each in kit.pieces]
        kit = replace(kit, pieces=pieces).without({each.source for each in pieces if not each.tag or each.collider_of})
        welded = weld_kit(settle_alpha(kit), Lock().updated(kit.pieces), {"unlit": False})
        small = cache(_small)

        def plain(material: Material) -> Material:
            colors = material.color_map and replace(material.color_map, texture=small(material.color_map.texture))
            kept = {key: getattr(material, key) for key in ("color", "alpha", "double_sided", "vertex_colors")}
            if material.emission_map in (None, material.color_map):
                kept |= {"emission": material.emission, "emission_map": material.emission_map and colors}
            return Material(material.name, color_map=colors, **kept)

        entries = [each._replace(piece=each.piece and _without_the_scene(each.piece)) for each in welded.entries]
        return cls(
            WeldedKit(kit.name, kit.unit, entries, welded.meshes, list(map(plain, welded.materials)), kit.origin)
        )

    @cached_property
    def entries(self) -> dict[str, Entry]:
        return {entry.tag: entry for entry in self.kit.entries}

    @cached_property
    def _geometry(self) -> Geometry:
        return self.kit.meshes.as_geometry()

    def pictures(self, tags: list[str]) -> Array:
        return previews(self.kit, [self.entries[tag] for tag in tags], PICTURE_SIDE)

    def placed(self, tags: list[str], matrices: Array, most_triangles: int) -> Geometry | None:
        """Return those pieces as one. Return None if they are too many, or none is known."""
        known = [number for number, tag in enumerate(tags) if tag in self.entries]
        meshes = np.array([self.entries[tags[number]].mesh for number in known], int)
        if not 0 < np.diff(self._geometry.triangle_starts)[meshes].sum() <= most_triangles:
            return None
        return self._geometry.take(meshes).transformed(matrices[known]).merged(np.array([0, len(known)]))

    def laid_out(self, layout: Layout, most_triangles: int) -> Geometry | None:
        props = furnish(layout)[0].pieces
        tags = [*layout.tags.astype(str)[layout.variants].tolist(), *(each.tag for each in props)]
        return self.placed(
            tags, np.concatenate([moves(*layout.poses()), *(each.pose[None] for each in props)]), most_triangles
        )

    def picture_of(self, geometry: Geometry) -> Array:
        whole = Entry("", 0)
        return np.asarray(previews(replace(self.kit, entries=[whole], meshes=weld(geometry)), [whole], PICTURE_SIDE)[0])


def _without_the_scene(piece: Piece) -> Piece:
    block = piece.block()
    return Piece(piece.source, piece.name, piece.tag, piece.place, block=lambda: block)


def _small(texture: Texture) -> Texture:
    step = 1 if texture.tiles is not None else -(-max(texture.size) // _LONGEST_SIDE)
    return Texture(texture.name, texture.read()[::step, ::step].copy().view)
