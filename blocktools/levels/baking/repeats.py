"""Repeating tiles inside the sheet, so that a joined face needs no image and no primitive of its own.

+---+-----------+
| t | t t t t t |     A tile's patch holds it alone, as a row, as a column and as a field. Each lies among its own
+---+-----------+     edge pixels, as a tile does on the sheet. So the side of a grass block that is joined along
| t | t t t t t |     the ground still has grass above its top edge, and not the earth of its next repeat.
| t | t t t t t |
+---+-----------+
"""

from collections import defaultdict
from dataclasses import dataclass, replace
from functools import cache, partial
from typing import NamedTuple

import numpy as np

from ...base.arrays import Array, power_of_two, run_bounds, spread
from ...formats.common.welded_kit import WeldedKit
from ...image.textures import Texture
from ...mesh.materials import UNMOVED, Animation, Material
from ...sheets.packing import on_shelves, shelf_width
from .squares import Looks

_MOST_REPEATS = 16
_MOST_PIXELS = 3 * 2**19  # Of the patches on one sheet. They then fit 2048 x 1024, which any graphics card takes.
_UNLIMITED = 2**30


class Repeats(NamedTuple):
    """How the squares of each look can be joined."""

    most: Array  # (looks,): along each axis.
    uvs: Array  # (looks, 3, 2): as those of Looks, on the new sheet.
    jumps: Array  # (looks, 2): what leads from the lone tile to the repeated ones, in U and in V.

    @classmethod
    def none(cls, looks: Looks) -> "Repeats":
        return cls(np.ones(len(looks.sides), np.int32), looks.uvs.copy(), np.zeros((len(looks.sides), 2)))

    def first_uvs(self, looks: Array, sizes: Array) -> Array:
        """Return the UV of the first corner of faces that are (n, 2) squares large."""
        uvs = self.uvs.astype(np.float32)
        jumps = self.jumps.astype(np.float32)[:, None] * (uvs[:, 1:] != 0)
        backwards = np.maximum(-uvs[:, 1:], 0)
        firsts: Array = uvs[:, 0].take(looks, axis=0)
        for axis, more in enumerate((sizes.T - 1).astype(np.float32)):
            firsts += jumps[:, axis].take(looks, axis=0) * (more > 0)[:, None]
            firsts += backwards[:, axis].take(looks, axis=0) * more[:, None]
        return firsts


@dataclass
class _Patch:
    rect: Array  # Of the tile: left, bottom, width and height. Here, pixels count upwards as V does.
    animation: Animation | None
    frames: Array  # (frames, 2): the way from that tile to each frame's.
    looks: list[int]
    faces: int = 0
    repeats: int = _MOST_REPEATS

    @property
    def cell(self) -> Array:
        """The size of the lone tile's part, as `sheets/packing.py` has it."""
        return np.array([power_of_two(2 * side) for side in self.rect[2:].tolist()])

    @property
    def margin(self) -> Array:
        return np.asarray((self.cell - self.rect[2:]) // 2)

    @property
    def size(self) -> Array:
        repeated = self.rect[2:] * self.repeats + 2 * self.margin
        return np.asarray(self.cell - -repeated // self.cell * self.cell)

    @property
    def distinct_frames(self) -> tuple[Array, Array]:
        frames, frame_of = np.unique(self.frames, axis=0, return_inverse=True)
        return frames, frame_of.ravel()

    def sources(self, axis: int) -> Array:
        """Return the pixel of the tile that each pixel of the patch shows, along that axis."""
        side, margin, cell = self.rect[2 + axis], self.margin[axis], self.cell[axis]
        alone = np.clip(np.arange(cell) - margin, 0, side - 1)
        repeated = np.clip(np.arange(self.size[axis] - cell) - margin, 0, side * self.repeats - 1) % side
        return np.concatenate([alone, repeated])


def with_repeats(kit: WeldedKit, looks: Looks, faces: Array, longest: int) -> tuple[WeldedKit, Repeats]:
    """Return the kit with larger sheets, and how its looks lie on them.

    `faces` has the number of squares that show each look. No joined face can be longer than `longest`.
    """
    repeats = Repeats.none(looks)
    has_no_image = np.array([not material.all_maps for material in kit.materials])[looks.materials]
    repeats.most[has_no_image] = _UNLIMITED
    repeats.uvs[has_no_image, 1:] = 0
    on_sheets = defaultdict(list)
    for index, material in enumerate(kit.materials):
        if material.color_map:
            on_sheets[material.color_map.texture].append(index)
    for sheet, materials in on_sheets.items():
        if _is_a_sheet(kit, sheet, materials):
            patches = _within_the_limit(_patches(kit, sheet, materials, looks, faces), longest)
            if patches:
                kit = _with_patches(kit, sheet, materials, patches, looks, repeats)
    return kit, repeats


def _pixel_bounds(kit: WeldedKit, sheet: Texture, materials: list[int]) -> tuple[Array, Array]:
    """Return the least and the greatest pixel that the faces of those materials show."""
    low, high = run_bounds(kit.meshes.uvs, kit.meshes.vertex_starts)
    own = np.isin(kit.meshes.materials, materials)
    return low[own].min(axis=0, initial=1) * sheet.size, high[own].max(axis=0, initial=0) * sheet.size


def _is_a_sheet(kit: WeldedKit, sheet: Texture, materials: list[int]) -> bool:
    """Tell whether the image can grow, and repeat its tiles, with no pixel changed. Smooth ones would blend."""
    maps = [each for index in materials for each in kit.materials[index].all_maps]
    if not all(each.nearest and each.transform == UNMOVED and not each.uv_set for each in maps):
        return False
    low, high = _pixel_bounds(kit, sheet, materials)
    is_clear_of_its_rim = (low >= 0.5).all() and (high <= np.subtract(sheet.size, 0.5)).all()
    return bool(is_clear_of_its_rim) and all(each.texture.size == sheet.size for each in maps)


def _patches(kit: WeldedKit, sheet: Texture, materials: list[int], looks: Looks, faces: Array) -> list[_Patch]:
    """Return a patch for each tile that squares show, upright or turned."""
    patches: dict[tuple[object, ...], _Patch] = {}
    for look in np.flatnonzero(np.isin(looks.materials, materials)).tolist():
        pixels = looks.uvs[look] * sheet.size
        first, *steps = np.rint(pixels).astype(int)
        size = np.abs(steps).sum(axis=0)
        if np.abs(pixels - np.rint(pixels)).max() > 0.01 or np.count_nonzero(steps) != 2 or not size.all():
            continue
        corner = first + np.minimum(steps, 0).sum(axis=0)
        index = int(looks.materials[look])
        animation = kit.materials[index].animation
        if animation:  # All faces of its material must move along, and so be on this tile.
            low, high = _pixel_bounds(kit, sheet, [index])
            if (low < corner - 0.01).any() or (high > corner + size + 0.01).any():
                continue
        key = (*corner.tolist(), *size.tolist(), index if animation else None)
        frames = np.rint(np.multiply(animation.offsets if animation else [(0, 0)], sheet.size)).astype(int)
        patch = patches.setdefault(key, _Patch(np.concatenate([corner, size]), animation, frames, []))
        patch.looks.append(look)
        patch.faces += int(faces[look])
    return list(patches.values())


def _within_the_limit(patches: list[_Patch], longest: int) -> list[_Patch]:
    """Halve the repeats of the patches that serve the fewest faces for their size, until all fit."""
    for patch in patches:
        patch.repeats = min(_MOST_REPEATS, longest, power_of_two(patch.faces))

    def pixels(patch: _Patch) -> int:
        return int(patch.size.prod()) * len(patch.distinct_frames[0]) * (patch.repeats > 1)

    sizes = np.array(list(map(pixels, patches)), np.int64)
    faces = np.array([patch.faces for patch in patches])
    while sizes.sum() > _MOST_PIXELS:
        costliest = int(np.argmax(sizes * np.array([patch.repeats for patch in patches]) / np.maximum(faces, 1)))
        patches[costliest].repeats //= 2
        sizes[costliest] = pixels(patches[costliest])
    return [patch for patch in patches if patch.repeats > 1]


def _with_patches(
    kit: WeldedKit, sheet: Texture, materials: list[int], patches: list[_Patch], looks: Looks, repeats: Repeats
) -> WeldedKit:
    """Return the kit with that sheet grown. This writes to `repeats`."""
    counts = [len(patch.distinct_frames[0]) for patch in patches]
    grain = np.max([patch.cell for patch in patches], axis=0)  # Mipmaps then mix no patches before they mix tiles.
    sizes = -(-np.vstack([sheet.size, np.repeat([patch.size for patch in patches], counts, axis=0)]) // grain) * grain
    cells = on_shelves(sizes)
    size = shelf_width(sizes), power_of_two(int((cells[:, 1] + cells[:, 3]).max()))
    places = np.split(cells[1:, :2], np.cumsum(counts)[:-1])

    @cache
    def grown(texture: Texture) -> Texture:
        larger = Texture(texture.name, partial(_paint, texture, size, cells[0, :2], patches, places))
        larger.has_alpha, larger.size = texture.has_alpha, size
        return larger

    changed = list(kit.materials)
    scales, shifts = np.ones((len(changed), 2)), np.zeros((len(changed), 2))
    scales[materials], shifts[materials] = np.divide(sheet.size, size), cells[0, :2] / size
    for index in materials:
        material = changed[index].with_maps(lambda old: replace(old, texture=grown(old.texture)))
        offsets = np.multiply(material.animation.offsets, scales[index]) if material.animation else None
        changed[index] = _playing(material, offsets)
    repeats.uvs[:] *= scales[looks.materials, None]
    repeats.uvs[:, 0] += shifts[looks.materials]
    for patch, own_places in zip(patches, places):
        frame_places = own_places[patch.distinct_frames[1]]
        shift = (frame_places[0] + patch.margin - patch.rect[:2]) / size
        index = int(looks.materials[patch.looks[0]])
        moved = np.flatnonzero(looks.materials == index) if patch.animation else patch.looks
        repeats.uvs[moved, 0] += shift - cells[0, :2] / size
        repeats.jumps[patch.looks] = patch.cell / size
        repeats.most[patch.looks] = patch.repeats
        if patch.animation:
            shifts[index] = shift
            changed[index] = _playing(changed[index], (frame_places - frame_places[0]) / size)

    meshes = kit.meshes
    material_of = spread(meshes.materials, meshes.vertex_starts)
    uvs = (meshes.uvs * scales[material_of] + shifts[material_of]).astype(np.float32)
    return replace(kit, materials=changed, meshes=replace(meshes, uvs=uvs))


def _playing(material: Material, offsets: Array | None) -> Material:
    if offsets is None or material.animation is None:
        return material
    return replace(material, animation=Animation(tuple(map(tuple, offsets.tolist())), material.animation.fps))


def _paint(texture: Texture, size: tuple[int, int], place: Array, patches: list[_Patch], places: list[Array]) -> Array:
    source = np.ascontiguousarray(texture.pixels).view(np.uint32)[::-1, :, 0]
    sheet = np.zeros(size[::-1], np.uint32)

    def put(pixels: Array, left: int, bottom: int) -> None:
        sheet[::-1][bottom : bottom + len(pixels), left : left + pixels.shape[1]] = pixels

    put(source, *place)
    for patch, own_places in zip(patches, places):
        for (left, bottom), own_place in zip(patch.distinct_frames[0] + patch.rect[:2], own_places):
            put(source.take(bottom + patch.sources(1), axis=0).take(left + patch.sources(0), axis=1), *own_place)
    return sheet[..., None].view(np.uint8)
