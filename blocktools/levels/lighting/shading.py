"""The light that falls on a vertex.

It is the mean of the voxels around a point just in front of it. Only those count that can be reached from the voxel
that its face lies in, so none comes through a wall. The share of those that cannot is how much the corner darkens.
"""

from collections.abc import Sequence
from dataclasses import replace
from itertools import product

import numpy as np

from ...base.arrays import Array, spread
from ...base.threads import by_slices
from ...image import images
from ...mesh.geometry import Geometry
from ...mesh.materials import Material
from .volume import Volume, unpacked
from .walls import INSIDE, SINKING, WAYS_OUT

_SHADES = np.array([(0.72, 0.72), (0.86, 0.86), (0.55, 1)], np.float32)  # By axis, and against it or along it.
_SHADE_OF_PLANTS = 0.92  # Their faces are seen from both sides.
_LINEAR = images.to_linear(np.arange(256) / 255).astype(np.float32)
_COUNT_SHIFT = np.uint32(30)  # A sum of four colours leaves two bits, for their number.


def lit_material(material: Material) -> Material:
    """Return the material for meshes that carry their light, and so need none from an engine."""
    if any(material.emission) and not material.maps:
        color = np.maximum(material.color, (*np.clip(material.emission, 0, 1), 0))
        material = replace(material, color=tuple(color.tolist()))
    if material.emission_map in (None, material.color_map):
        material = replace(material, emission=(0.0, 0.0, 0.0), emission_map=None)
    return replace(material, vertex_colors=True, unlit=True)


def own_light(materials: Sequence[Material]) -> Array:
    """Return for each material the light that it never falls below, from 0 to 255, since it glows."""
    glows = [max(each.emission) * (each.emission_map in (None, each.color_map)) for each in materials]
    return np.asarray(images.to_srgb(np.array(glows)) * 255, np.float32)


def on_squares(volume: Volume, fronts: Array, axis: int) -> list[Array]:
    """Return the light at the four corners of the faces of whole cells, given the voxel in front of each.

    The faces lie across `axis`, and the first of the other two axes changes fastest among the corners. A light is a
    number that `square_colors` takes, and equal numbers are equal colours.
    """
    axes = [each for each in range(3) if each != axis]
    corners = []
    for second, first in product((-1, 1), repeat=2):
        voxels, are_reached = _around(volume, fronts, axes, (first, second))
        total = volume.colors.take(fronts)
        for own, is_reached in zip(voxels[1:], are_reached[1:]):
            total += (volume.colors.take(own, mode="wrap") + (np.uint32(1) << _COUNT_SHIFT)) * is_reached
        corners.append(total)
    return corners


def square_colors(volume: Volume, lights: Array, sides: Array, least: Array) -> Array:
    """Return linear colours. Each light has the side of the cell that its face looks to, and its `own_light`."""
    counts = np.arange(1, 5, dtype=np.float32)
    factors = np.outer(_SHADES.ravel(), _brightness(volume, counts / 4) / counts).ravel()
    return _as_colors(unpacked(lights) * factors.take(sides * 4 + (lights >> _COUNT_SHIFT))[:, None], least)


def on_pieces(volume: Volume, placed: Geometry, meshes: Array, materials: Sequence[Material]) -> Array:
    """Return the colour of each corner, times its own. `meshes` says which of the kit's each piece is."""
    spots = volume.lattice.spots_of(placed.points).astype(np.float32)
    middles = sum(spots.take(placed.corner_points[corners], axis=0) for corners in placed.triangles.T) / 3
    triangle_of = placed.corner_values(np.arange(len(placed.triangles), dtype=np.int32))
    material_of = placed.materials[triangle_of]
    is_wall = spread(volume.is_wall[meshes], placed.corner_starts)
    is_plant = np.array([each.double_sided and each.alpha != "opaque" for each in materials])[material_of]
    least = own_light(materials)[material_of]

    def colors_of(rows: slice) -> Array:
        normals = placed.normals.take(placed.corner_normals[rows], axis=0)
        shades = (normals**2 * _SHADES[np.arange(3), (normals > 0).astype(int)]).sum(axis=1)
        facing = normals * np.array([1, -1, 1], np.float32) * ~is_plant[rows, None]
        homes = _homes(volume, np.asarray(middles).take(triangle_of[rows], axis=0), facing, is_wall[rows])
        light = _sampled(volume, spots.take(placed.corner_points[rows], axis=0), facing, homes)
        return _as_colors(light * np.where(is_plant[rows], _SHADE_OF_PLANTS, shades)[:, None], least[rows])

    colors = by_slices(len(triangle_of), colors_of)
    if placed.colors is not None:
        has_colors = np.array([each.vertex_colors for each in materials])[material_of]
        colors[has_colors] *= placed.colors[has_colors]
    return colors


def _homes(volume: Volume, spots: Array, facing: Array, is_wall: Array) -> Array:
    """Return the middle of the voxel that each face takes its light from, given the face's own middle.

    That is the one that it lies in, unless a wall stands between the two. For a wall's own face, it is the first one
    whose middle is in front of it.
    """
    lattice = volume.lattice
    lifts = np.where(is_wall, np.abs(facing).sum(axis=1) / 2 - SINKING / 2, 2 * SINKING)
    homes = np.floor(spots + facing * lifts[:, None]) + 0.5
    if volume.divides is not None:
        for axis, divides in enumerate(volume.divides):
            way = spots[:, axis] + 2 * SINKING * facing[:, axis] - homes[:, axis]
            divide = divides.take(lattice.index_of(homes) - (way < 0) * lattice.strides[axis], mode="wrap")
            is_beyond = (divide > 0) & (np.abs(way) * 255 > np.where(way < 0, 255 - divide, divide))
            homes[:, axis] += np.sign(way) * (is_beyond & ~(is_wall & (np.abs(facing[:, axis]) > 0.3)))
        for _ in range(lattice.per_cell // 2):
            homes += WAYS_OUT[volume.walls[lattice.index_of(homes)] >> 4]
    return np.asarray(homes.clip(0.5, np.subtract(lattice.counts, 0.5)), np.float32)


def _sampled(volume: Volume, spots: Array, facing: Array, middles: Array) -> Array:
    """Return the light in front of each spot, with its corner darkened. `middles` are those of the homes."""
    lattice = volume.lattice
    ways = (spots + facing / 2).clip(0.5, np.subtract(lattice.counts, 0.5)).astype(np.float32) - middles
    signs = np.where(ways > 0, 1, -1)
    voxels, are_reached = _around(volume, lattice.index_of(middles), range(3), signs.T)
    is_open = np.column_stack([are_reached[1 << axis] for axis in range(3)])
    far_shares = np.minimum(np.abs(ways), np.where(is_open, np.float32(1), np.float32(0.5)))

    if (is_sunken := volume.walls[voxels[0]] & INSIDE > 0).any():  # Then any open voxel is better than none.
        are_open = (volume.walls.take(each, mode="wrap") & INSIDE == 0 for each in voxels)
        are_reached = [np.where(is_sunken, *pair) for pair in zip(are_open, are_reached)]

    own_height = ((middles - spots) * facing).sum(axis=1)
    rises = signs * facing
    total = unpacked(volume.colors[voxels[0]]) * 1e-3
    reached, in_view = np.full((2, len(spots)), 1e-3, np.float32)
    for number, (own, is_reached) in enumerate(zip(voxels, are_reached)):
        is_far = number >> np.arange(3) & 1 > 0
        shares = np.where(is_far, far_shares, 1 - far_shares)
        weights = shares[:, 0] * shares[:, 1] * shares[:, 2]
        if number:
            weights *= own_height + rises[:, is_far].sum(axis=1) > -SINKING  # What lies behind a face hides nothing.
        in_view += weights
        weights *= is_reached
        reached += weights
        total += unpacked(volume.colors.take(own, mode="wrap")) * weights[:, None]
    return np.asarray(total * (_brightness(volume, reached / in_view) / reached)[:, None])


def _around(
    volume: Volume, homes: Array, axes: Sequence[int], signs: Sequence[int] | Array
) -> tuple[list[Array], list[Array]]:
    """Return the voxels that lie a step or none from home along each axis, and whether open ways lead to them.

    Bit n of a voxel's place in the lists says if it has taken the step along `axes[n]`.
    """
    steps = [sign * volume.lattice.strides[axis] for axis, sign in zip(axes, signs)]
    voxels = [homes]
    are_reached = [np.ones(len(homes), bool)]
    for number in range(1, 2 ** len(axes)):
        taken = [bit for bit in range(len(axes)) if number >> bit & 1]
        voxels.append(voxels[number ^ 1 << taken[0]] + steps[taken[0]])
        is_reached = np.zeros(len(homes), bool)
        for bit in taken:
            before = number ^ 1 << bit
            lower = np.minimum(voxels[before], voxels[number])
            is_reached |= are_reached[before] & (volume.walls.take(lower, mode="wrap") & 1 << axes[bit] == 0)
        are_reached.append(is_reached)
    return voxels, are_reached


def _brightness(volume: Volume, open_share: Array) -> Array:
    """The innermost corner of a room has a quarter of its voxels open, and loses all of `occlusion`."""
    return np.asarray(1 - volume.occlusion * np.minimum((1 - open_share) / 0.75, 1), np.float32)


def _as_colors(light: Array, least: Array) -> Array:
    colors = np.ones((len(light), 4), np.float32)
    colors[:, :3] = _LINEAR.take((np.maximum(light, least[:, None]) + 0.5).astype(np.uint8))
    return colors
