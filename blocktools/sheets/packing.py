"""Moving the tiles in use to a sheet on which they cannot bleed into each other.

Each tile lies in the middle of a cell that its edge pixels fill. A cell's sides are powers of two, at least twice
the tile's, and it lies at a multiple of its size, so no mipmap mixes two cells before a cell is down to one pixel.
"""

from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cache, partial
from math import ceil, sqrt

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from ..base import limits
from ..base.arrays import Array, distinct, power_of_two
from ..image import images
from ..image.textures import Texture
from ..kit.findings import refusal
from ..kit.model import Kit
from ..kit.tile_lookup import tiles_under
from ..mesh.geometry import Geometry
from ..mesh.materials import UNMOVED, Animation, Material, TextureMap


def pack_tiles(kit: Kit) -> Kit:
    """Return the kit with a sheet for each atlas. Faces that span several tiles keep the whole image."""
    atlases = [m.color_map.texture for m in kit.materials if m.color_map and m.color_map.texture.tiles is not None]
    for number, atlas in enumerate(dict.fromkeys(atlases)):
        kit = _pack(kit, atlas, f"{kit.name}_{atlas.name}" if number else kit.name)
    return kit


@dataclass(frozen=True)
class _Layout:
    atlas: Texture
    tiles: Array  # (n, 4) rectangles in the atlas
    cells: Array  # (n, 4) rectangles in the sheet
    size: tuple[int, int]

    @property
    def targets(self) -> Array:
        """Each tile's top left corner in the sheet."""
        return np.asarray(self.cells[:, :2] + (self.cells[:, 2:] - self.tiles[:, 2:]) // 2)

    def animation(self, frames: Array, fps: float) -> Animation:
        """Return the animation that shows those tiles of the layout in turn."""
        targets = self.targets[frames]
        offsets = (targets - targets[0]) / self.size * (1, -1) + 0.0
        return Animation(tuple(map(tuple, offsets.tolist())), fps)

    def paint(self, texture: Texture, hidden_when_clear: Array) -> Array:
        """Return the sheet's pixels for the atlas, or for another image of its material.

        Tiles of one size go together.
        """
        source = images.resized(texture.pixels, *self.atlas.size).view(np.uint32)[..., 0]
        sheet = np.zeros(self.size[::-1], np.uint32)
        for width, height in set(map(tuple, self.tiles[:, 2:].tolist())):
            group = np.flatnonzero((self.tiles[:, 2:] == (width, height)).all(axis=1))
            tiles = sliding_window_view(source, (height, width))[self.tiles[group, 1], self.tiles[group, 0]]
            _tint_holes(tiles[..., None].view(np.uint8), hidden_when_clear[group])
            across, down = self.cells[group[0], 2:]
            columns = np.clip(np.arange(across) - (across - width) // 2, 0, width - 1)
            rows = np.clip(np.arange(down) - (down - height) // 2, 0, height - 1)
            grid = sheet.reshape(-1, down, self.size[0] // across, across)
            cells = tiles.take(columns, axis=2).take(rows, axis=1)
            grid[self.cells[group, 1] // down, :, self.cells[group, 0] // across] = cells
        return sheet[..., None].view(np.uint8)


def _is_plain(material: Material) -> bool:
    """Tell whether all the material's images lie under the same UVs, and so can move with them."""
    return all(each.transform == UNMOVED and not each.uv_set for each in material.all_maps)


def _pack(kit: Kit, atlas: Texture, sheet_name: str) -> Kit:
    """Move the faces that lie on single tiles of this atlas to a sheet of their own."""
    assert atlas.tiles is not None
    triangles, tile_of = _triangles_on_tiles(kit, atlas)
    if not len(triangles):
        return kit
    in_step = _in_step(atlas, [tile for tile in distinct(tile_of).tolist() if tile in atlas.animations])
    animated = {frames[0]: frames for group in in_step for frames in group}
    used = distinct(np.append(tile_of, np.array([frame for frames in animated.values() for frame in frames], int)))
    slots = np.searchsorted(used, tile_of)  # For each triangle, its tile's place in the layout.
    runs = [np.searchsorted(used, distinct(np.array(each))) for group in in_step if len(group) > 1 for each in group]
    layout = _lay_out(atlas, atlas.tiles[used].astype(np.int64), runs)

    # An opaque material shows the colour of a clear pixel, so its tiles must keep that.
    is_opaque = np.array([material.alpha == "opaque" for material in kit.materials])
    hidden_when_clear = np.ones(len(used), bool)
    opaque_tiles = distinct(tile_of[is_opaque[kit.geometry.materials[triangles]]]).tolist()
    opaque_frames = [each for tile in opaque_tiles for each in animated.get(tile, [tile])]
    hidden_when_clear[np.searchsorted(used, opaque_frames)] = False

    @cache
    def sheet_of(texture: Texture) -> Texture:
        name = sheet_name if texture is atlas else f"{sheet_name}_{texture.name}"
        return Texture(
            name, partial(layout.paint, texture, hidden_when_clear & (texture is atlas)), is_loose=atlas.is_loose
        )

    def on_sheet(material: Material) -> Material:
        return material.with_maps(lambda old: TextureMap(sheet_of(old.texture), old.nearest, ("clamp", "clamp")))

    materials = list(kit.materials)
    assigned = kit.geometry.materials.copy()
    _change_materials(materials, assigned, triangles, on_sheet)
    for group in in_step:
        firsts = [frames[0] for frames in group]
        animation = layout.animation(np.searchsorted(used, group[0]), atlas.animations[firsts[0]][1])
        _change_materials(materials, assigned, triangles[np.isin(tile_of, firsts)], partial(_playing, animation))

    geometry = _move_uvs(replace(kit.geometry, materials=assigned), layout, triangles, slots)
    return replace(kit, materials=materials, geometry=geometry)


def _in_step(atlas: Texture, firsts: list[int]) -> list[list[list[int]]]:
    """Return groups of animations that can share a material, each animation as its tile for each frame.

    Those have as many frames, at one rate and of one size.
    """
    assert atlas.tiles is not None
    groups = defaultdict(list)
    for first in firsts:
        groups[atlas.animations[first], *atlas.tiles[first, 2:].tolist()].append(first)
    return [_frames(atlas, group) for group in groups.values()]


def _frames(atlas: Texture, firsts: list[int]) -> list[list[int]]:
    """Return each animation's tile for each frame. A frame that repeats in all of them has no tiles of its own."""
    assert atlas.tiles is not None
    earliest: dict[bytes, int] = {}
    steps = []
    for step in range(atlas.animations[firsts[0]][0]):
        rects = atlas.tiles[np.add(firsts, step)].tolist()
        pixels = b"".join(atlas.pixels[y : y + h, x : x + w].tobytes() for x, y, w, h in rects)
        steps.append(earliest.setdefault(pixels, step))
    return [[first + step for step in steps] for first in firsts]


def _triangles_on_tiles(kit: Kit, atlas: Texture) -> tuple[Array, Array]:
    """Return the triangles that lie within one tile of the atlas, and each one's tile."""
    assert atlas.tiles is not None
    shows_atlas = np.array(
        [each.color_map is not None and each.color_map.texture is atlas and _is_plain(each) for each in kit.materials]
    )
    triangles = np.flatnonzero(shows_atlas[kit.geometry.materials])
    tiles = tiles_under(atlas.tiles, np.array(atlas.size), *kit.geometry.uv_bounds(triangles))
    return triangles[tiles >= 0], tiles[tiles >= 0]


def _change_materials(
    materials: list[Material], assigned: Array, triangles: Array, change: Callable[[Material], Material]
) -> None:
    """Give those triangles a changed copy of their material. This adds to `materials`, and writes to `assigned`."""
    before = assigned[triangles]
    for index in np.flatnonzero(np.bincount(before)).tolist():
        assigned[triangles[before == index]] = len(materials)
        materials.append(change(materials[index]))


def _playing(animation: Animation, material: Material) -> Material:
    return replace(material, name=f"{material.name}_playing", animation=animation)


def _lay_out(atlas: Texture, tiles: Array, runs: list[Array]) -> _Layout:
    """The tiles of each run lie together in a grid, so that runs of one length have the same offsets."""
    is_alone = np.ones(len(tiles), bool)
    for run in runs:
        is_alone[run] = False
    grids = [_grid_for(len(run)) for run in runs]
    run_sizes = [_cell_sizes(tiles[run[0], 2:]) * grid // 2 for run, grid in zip(runs, grids)]
    placed, size = sheet_for(np.vstack([*run_sizes, tiles[is_alone, 2:]]), atlas.name)
    cells = np.zeros_like(tiles)
    cells[is_alone] = placed[len(runs) :]
    for run, grid, whole in zip(runs, grids, placed):
        rows, columns = np.divmod(np.arange(len(run)), grid[0])
        cells[run, 2:] = whole[2:] // grid
        cells[run, :2] = whole[:2] + np.column_stack([columns, rows]) * cells[run, 2:]
    return _Layout(atlas, tiles, cells, size)


def _grid_for(count: int) -> tuple[int, int]:
    columns = power_of_two(ceil(sqrt(count)))
    return columns, power_of_two(ceil(count / columns))


def _cell_sizes(tile_sizes: Array) -> Array:
    return np.asarray(2 ** np.ceil(np.log2(2 * tile_sizes)), np.int64)


def sheet_for(tile_sizes: Array, place: object) -> tuple[Array, tuple[int, int]]:
    """Return a cell for each tile, and the size of their sheet. Raise InputError if that is too large."""
    sizes = _cell_sizes(tile_sizes)
    cells = on_shelves(sizes)
    width = shelf_width(sizes)
    height = power_of_two(int((cells[:, 1] + cells[:, 3]).max()))
    if max(width, height) > limits.IMAGE_SIDE:
        cause = f"The tiles in use need a sheet of {width:,} x {height:,}; the limit is {limits.IMAGE_SIDE:,} a side."
        raise refusal("too-large", place, cause, "Use smaller tiles, or split the kit.")
    return cells, (width, height)


def shelf_width(sizes: Array) -> int:
    return max(power_of_two(int(np.ceil(np.sqrt(sizes.prod(axis=1).sum())))), int(sizes[:, 0].max()))


def on_shelves(sizes: Array) -> Array:
    """Return a cell for each size, as left, top, width and height. The tallest are placed first."""
    width = shelf_width(sizes)
    order = np.lexsort((-sizes[:, 0], -sizes[:, 1]))
    cells = []
    x = width
    y = 0
    shelf = 0
    for across, down in sizes[order].tolist():
        x = -(-x // across) * across
        if x + across > width:
            x = 0
            y = y + shelf
            shelf = down
        cells.append((x, y, across, down))
        x += across
    return np.array(cells)[np.argsort(order)]


def _move_uvs(geometry: Geometry, layout: _Layout, triangles: Array, slots: Array) -> Geometry:
    """Move the UVs of those triangles from the atlas to the sheet. `slots` are their tiles' places in the layout."""
    slot_of = np.full(len(geometry.triangles), -1, np.int32)
    slot_of[triangles] = slots
    at_corners = geometry.corner_values(slot_of)
    if (at_corners[geometry.triangles] != slot_of[:, None]).any():  # A polygon's triangles lie on different tiles.
        geometry = geometry.unshared()
        at_corners = np.repeat(slot_of, 3)
    corners = np.flatnonzero(at_corners >= 0)
    pixels = (geometry.uvs.take(corners, axis=0) - (0, 1)) * layout.atlas.size * (1, -1)
    # Rounding to 1/256 pixel undoes the float32 error of an atlas whose size is no power of two.
    pixels = np.round(pixels * 256) / 256 + (layout.targets - layout.tiles[:, :2]).take(at_corners[corners], axis=0)
    uvs = geometry.uvs.copy()
    uvs[corners] = pixels / layout.size * (1, -1) + (0, 1)
    return replace(geometry, uvs=uvs)


def _tint_holes(tiles: Array, allowed: Array) -> None:
    """Give clear pixels their tile's mean colour. Filtering would show their own, often black, as a fringe."""
    clear = tiles[..., 3] == 0
    for index in np.flatnonzero(allowed & clear.any(axis=(1, 2)) & ~clear.all(axis=(1, 2))):
        tiles[index, clear[index], :3] = tiles[index, ~clear[index], :3].mean(axis=0)
