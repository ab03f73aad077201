"""The light in each voxel of a level.

1. `lattice.py` lays voxels over it: one for each cell among blocks, and up to 64 among hand-made pieces.
2. `walls.py` shuts the ways between voxels that opaque faces lie across.
3. `flooding.py` spreads the sky and `lamps.py` along the open ways.
4. `shading.py` gives each vertex the light of the voxels in front of it, after `subdividing.py` has added vertices.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from ...base.arrays import BOX_CORNERS, Array, in_batches, moves, owners
from ...formats.common.scene import Furniture
from ...formats.common.welded_kit import WeldedKit
from ...mesh.geometry import Geometry
from ...settings import Daylight
from ..building.layout import Layout
from . import flooding, lamps, walls
from .lattice import Lattice

# A colour is one number, with ten bits for each of red, green and blue in sRGB. So four can be added up at once.
_CHANNEL_BITS = np.array([0, 10, 20], np.uint32)
_MANY = 0.1  # Of the cells, from which on a level gets fine voxels.
_FINEST = 4  # Voxels along a cell.
_LEAST_WALL = 0.45  # Cells. A hand-made piece stops light if it is this large in two directions.
_SKY_CELLS = {1: 7, 2: 7, 4: 2.5}  # How far in the sky reaches, by the voxels along a cell.
_BATCH = 300_000  # Triangles.


@dataclass(frozen=True)
class Volume:
    lattice: Lattice
    walls: Array  # (voxels,) uint8
    divides: Array | None  # As `walls.add_triangles` gives them.
    colors: Array  # (voxels,) uint32
    occlusion: float
    is_wall: Array  # For each mesh of the kit: whether its own triangles shut ways.


def packed(colors: Array) -> Array:
    """Return the number for each colour whose channels run from 0 to 255."""
    return np.asarray((np.rint(colors).clip(0, 255).astype(np.uint32) << _CHANNEL_BITS).sum(axis=-1, dtype=np.uint32))


def unpacked(numbers: Array) -> Array:
    return np.asarray((numbers[..., None] >> _CHANNEL_BITS & np.uint32(1023)).astype(np.float32))


def light_volume(layout: Layout, kit: WeldedKit, ids: Array, furniture: Furniture) -> Volume:
    """`ids` holds each variant's id. It may raise InputError."""
    mesh_of = np.array([entry.mesh or 0 for entry in kit.entries])
    per_cell = _voxels_per_cell(layout, kit, ids)
    is_of_blocks = per_cell == 1
    lights = list(lamps.from_lights(layout, furniture.lights))
    prop_meshes = mesh_of[[kit.ids[each.tag] for each in furniture.pieces]]
    prop_poses = layout.unrolled_props(furniture.pieces)
    points = [_box_corners(kit, prop_meshes, prop_poses), *(each.points for each in lights)]
    if not is_of_blocks:
        cell_meshes = mesh_of[ids][layout.variants]
        cell_poses = moves(layout.unrolled_cells(*layout.cells)) @ layout.variant_matrices[layout.variants]
        points.append(_box_corners(kit, cell_meshes, cell_poses))
    lattice = Lattice.around(layout, np.vstack(points), per_cell)

    pieces = kit.meshes.as_geometry()
    is_opaque = np.array([material.alpha == "opaque" for material in kit.materials])
    low, high = kit.meshes.bounds
    is_wall = np.sort((high - low) / layout.size, axis=1)[:, 1] >= _LEAST_WALL
    shut = walls.open_air(lattice)
    still = slice(len(furniture.props))  # What acts may move away, as a door does.
    meshes, poses = prop_meshes[still], prop_poses[still]
    if is_of_blocks:
        shapes = pieces.take(mesh_of[ids]).transformed(layout.variant_matrices)
        chosen = is_opaque[shapes.materials]
        walls.add_blocks(shut, lattice, layout, _corners(shapes)[chosen], owners(shapes.triangle_starts)[chosen])
        is_wall[mesh_of[[index for index, entry in kit.placeable.items() if kit.is_blocky(entry)]]] = False
    else:
        meshes, poses = np.concatenate([cell_meshes, meshes]), np.concatenate([cell_poses, poses])
    thinner = pieces.transformed(_thinning(low, high, lattice))
    divides = walls.add_triangles(shut, lattice, _placed(thinner, is_opaque, is_wall, meshes, poses))

    glowing = lamps.from_glow(layout, kit, furniture)
    colors = _spread(shut, lattice, layout.level, [*lights, *glowing], layout.level.outer_faces == "drop")
    return Volume(lattice, shut.ravel(), divides, colors, layout.level.occlusion, is_wall)


def _voxels_per_cell(layout: Layout, kit: WeldedKit, ids: Array) -> int:
    """Blocks need one, or two if many stand off the grid, or any beside terrain."""
    is_hand_made = np.array([not kit.is_blocky(kit.entries[index]) for index in ids.tolist()], bool)
    counts = layout.plane_counts
    if not len(ids) or (is_hand_made.any() and is_hand_made @ layout.variant_counts >= _MANY * counts.sum()):
        return _FINEST
    steps = (layout.shifts - layout.shifts[counts.argmax()]) / layout.size
    is_off_the_grid = np.abs(steps - np.rint(steps)).max(axis=1) > 0.1
    has_terrain = layout.painted.shape != layout.grid.shape
    return 2 if is_off_the_grid @ counts > (0 if has_terrain else _MANY * counts.sum()) else 1


def _box_corners(kit: WeldedKit, meshes: Array, poses: Array) -> Array:
    low, high = (bound[meshes, None] for bound in kit.meshes.bounds)
    corners = (low + (high - low) * BOX_CORNERS) @ poses[:, :3, :3].transpose(0, 2, 1) + poses[:, None, :3, 3]
    return np.asarray(corners.reshape(-1, 3))


def _thinning(low: Array, high: Array, lattice: Lattice) -> Array:
    """Return a matrix for each mesh that makes it a little thinner if it is an upright slab.

    The face of a wall may lie in the middles of voxels. A probe along it would else meet the wall's ends.
    """
    sizes = (high - low).astype(float)
    is_thin = (sizes < np.median(sizes, axis=1, keepdims=True) / 2) & (True, True, False)
    scales = 1 - is_thin * np.minimum(walls.SINKING / 5 * np.abs(lattice.step) / sizes.clip(1e-9), 0.5)
    return moves((low + high) / 2 * (1 - scales), scales[:, None] * np.eye(3))


def _corners(pieces: Geometry) -> Array:
    return np.asarray(pieces.points[pieces.corner_points[pieces.triangles]])


def _placed(pieces: Geometry, is_opaque: Array, is_wall: Array, meshes: Array, poses: Array) -> Iterator[Array]:
    """Yield the triangles that stop light, a batch of placements at a time."""
    chosen = np.flatnonzero(is_wall[meshes])
    for batch in in_batches(chosen, np.diff(pieces.triangle_starts)[meshes[chosen]], _BATCH):
        if len(batch):
            placed = pieces.take(meshes[batch]).transformed(poses[batch])
            yield _corners(placed)[is_opaque[placed.materials]]


def _spread(shut: Array, lattice: Lattice, day: Daylight, kinds: list[lamps.Lamps], is_cut_out: bool) -> Array:
    """Return each voxel's colour. A level that `is_cut_out` of a larger world gets no sky from its sides."""
    sky, dark = (np.frombuffer(bytes.fromhex(color[1:]), np.uint8).astype(np.float32) for color in (day.sky, day.dark))
    is_under_the_sky = flooding.under_the_sky(shut)
    if is_cut_out:
        shut = shut.copy()
        for axis in range(3):
            np.moveaxis(shut, 2 - axis, 0)[[0, -2] if axis < 2 else 0] |= 1 << axis
    colors = np.where(is_under_the_sky, packed(sky), packed(dark))
    flat = colors.ravel()
    reach = _SKY_CELLS[lattice.per_cell] * lattice.per_cell
    voxels, strengths = flooding.from_the_sky(shut, lattice, is_under_the_sky, reach)
    flat[voxels] = packed(dark + (sky - dark) * strengths[:, None])

    is_reached = np.zeros(len(flat), bool)
    for kind in kinds:
        voxels, strengths = flooding.from_lamps(shut, lattice, kind.points, kind.range, is_reached)
        before = unpacked(flat[voxels])
        flat[voxels] = packed(before + (255 - before) * kind.color.astype(np.float32) * strengths[:, None])
    if is_cut_out:
        for sides in (np.moveaxis(colors, 1, 0), np.moveaxis(colors, 2, 0)):
            sides[[0, -1]] = sides[[1, -2]]
    return flat
