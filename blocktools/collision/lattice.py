"""Which nodes of a lattice lie in a mesh, and which near it. Such arrays are (mesh, x, y, z)."""

from dataclasses import replace
from itertools import product
from math import prod
from typing import NamedTuple

import numpy as np

from ..base.arrays import Array, add_up, owners, ranks, starts_of
from .surfaces import THIN, TOLERANCE, Patches, Surfaces

# If a cube's eight nodes lie within the root of this from the mesh, all of the cube lies within the tolerance.
_NEAR_SQUARED = TOLERANCE**2 - 3 / 4 - THIN**2
_ASIDE = (0.00131, 0.00217)  # Rays pass a little beside the nodes, and so meet no edge of a regular mesh.
_STRETCH = 0.005


class Crossings(NamedTuple):
    """Where rays through the nodes, along one axis, meet the triangles."""

    axis: int
    shape: tuple[int, ...]  # Of the lattice.
    rays: Array  # The number of the ray's first node.
    places: Array  # Along the ray.
    is_entering: Array  # It meets the triangle's front.

    @property
    def stride(self) -> int:
        return prod(self.shape[self.axis + 2 :])


def near_nodes(patches: Patches, all_crossings: list[Crossings]) -> Array:
    """Return the nodes that a box may hold, since they are near the middle of a patch, or near a crossing."""
    shape = all_crossings[0].shape
    below = patches.middles.astype(np.int32)
    parts = patches.middles - below.astype(np.float32)
    to_x, to_y, to_z = zip(parts * parts, (1 - parts) * (1 - parts))
    firsts = node_numbers(patches.owners, below, shape)
    near = np.zeros(shape, bool)
    for x, y in product((0, 1), repeat=2):
        room = _NEAR_SQUARED - to_x[x] - to_y[y]
        for z in (0, 1):
            near.ravel()[(x * shape[2] + y) * shape[3] + z :][firsts.compress(to_z[z] <= room)] = True
    for crossings in all_crossings:
        for step in (-1, 0, 1):
            nodes = (np.rint(crossings.places) + step).clip(0)
            is_near = np.abs(nodes - crossings.places) < _NEAR_SQUARED**0.5 - 2 * _STRETCH
            near.ravel()[(crossings.rays + nodes.astype(int) * crossings.stride).compress(is_near)] = True
    return near


def node_numbers(meshes: Array, nodes: Array, shape: tuple[int, ...]) -> Array:
    x, y, z = nodes
    return np.asarray(((meshes * shape[1] + x) * shape[2] + y) * shape[3] + z, np.intp)


def solid_nodes(all_crossings: list[Crossings], near: Array) -> Array:
    """Return the nodes that are shut in, and see the back of the faces around them. A mesh may be open below."""
    votes = np.zeros(near.shape, np.int8)
    is_shut_in = np.ones(near.shape, bool)
    for axis, own in enumerate(all_crossings):
        depths, crossings = depths_along(own)
        end = (slice(None),) * (axis + 1) + (slice(-1, None),)
        votes += depths > 0
        votes += depths > depths[end]
        is_shut_in &= crossings != crossings[end]
        if axis != 2:
            is_shut_in &= crossings != 0
    solid = (votes >= 4) & ~near

    # Air comes in by a door, but not by a crack, and goes around corners.
    air = ~(is_shut_in | near | _spread_out(is_shut_in & solid))
    air[:, -1] = air[:, :, -1] = air[..., -1] = False
    solid &= ~air
    leaking = np.flatnonzero((_spread_out(air) & solid).any(axis=(1, 2, 3)))
    for mesh in leaking.tolist():
        reached = air[mesh, None]
        while (more := _spread_out(reached) & solid[mesh]).any():
            solid[mesh] &= ~more[0]
            reached = more
    return solid


def _spread_out(nodes: Array) -> Array:
    """Return the neighbours of those nodes. No spare node may be among them: it lies beside the next row's first."""
    flat = nodes.ravel()
    result = np.zeros_like(flat)
    for stride in nodes.strides[1:]:
        result[stride:] |= flat[:-stride]
        result[:-stride] |= flat[stride:]
    return result.reshape(nodes.shape)


def depths_along(crossings: Crossings) -> tuple[Array, Array]:
    """Follow a ray to each node. Return in how many bodies it is, and how many faces it has met."""
    axis, shape, rays, places, is_entering = crossings
    nodes = rays + (places.astype(int) + 1) * crossings.stride
    numbers, counts = np.unique(nodes * 2 + is_entering, return_counts=True)
    left, entered = sums = np.zeros((2, *shape), np.int8)
    sums.reshape(2, -1)[numbers & 1, numbers >> 1] = counts
    add_up(sums, axis + 2)
    return entered - left, entered + left


def crossings_of(surfaces: Surfaces) -> list[Crossings]:
    """Return the crossings along each axis. The meshes are stretched a little, so that their last rays meet them."""
    factors = (1 + _STRETCH / surfaces.last_nodes.clip(1)).astype(np.float32)
    met = surfaces.only(_may_meet_a_ray(surfaces))
    stretched = replace(met, corners=met.corners * factors.take(met.owners, axis=1))
    return [_crossings(stretched, axis) for axis in range(3)]


def _may_meet_a_ray(surfaces: Surfaces) -> Array:
    """Tell which triangles reach planes of nodes along two axes. In a dense mesh, few do."""
    x, y, z = (np.ceil(low - 2 * _STRETCH) <= high + 2 * _STRETCH for low, high in zip(*surfaces.bounds))
    return np.asarray((x & y) | (y & z) | (z & x))


def _crossings(surfaces: Surfaces, axis: int) -> Crossings:
    plane = [axis - 2, axis - 1]
    aside = np.array(_ASIDE, np.float32)[:, None]
    low, high = (np.ceil(bound[plane] - aside).astype(np.int32) for bound in surfaces.bounds)
    rows, columns = high - low
    facing = np.flatnonzero((rows > 0) & (columns > 0) & (surfaces.normals[axis] != 0))

    # For each row of rays, find where it enters and leaves the triangle. Each side gives both its triangles the same.
    row_starts = starts_of(rows.take(facing))
    triangles = facing.take(owners(row_starts))
    row = low[0].take(triangles) + ranks(row_starts)
    u, v = (surfaces.corners[:, each].take(triangles, axis=1) for each in plane)
    u = (u - aside[0]) - row.astype(np.float32)
    next_u, next_v = u[[1, 2, 0]], v[[1, 2, 0]]
    is_met = (u < 0) != (next_u < 0)
    meetings = (v * next_u - next_v * u) / np.where(is_met, next_u - u, 1) - aside[1]
    first = np.ceil(np.where(is_met, meetings, 99).min(axis=0)).astype(np.int32)
    end = np.ceil(np.where(is_met, meetings, -1).max(axis=0)).astype(np.int32)

    hit_starts = starts_of((end - first).clip(0))
    rays = owners(hit_starts)
    triangles = triangles.take(rays)
    nodes = np.zeros((3, len(rays)), np.int32)
    nodes[plane[0]] = row.take(rays)
    nodes[plane[1]] = first.take(rays) + ranks(hit_starts)
    normals = surfaces.normals.take(triangles, axis=1)
    corners = surfaces.corners[0].take(triangles, axis=1)
    beside = ((nodes[plane].astype(np.float32) + aside - corners[plane]) * normals[plane]).sum(axis=0)
    places = (corners[axis] - beside / normals[axis]).clip(*(bound[axis].take(triangles) for bound in surfaces.bounds))
    shape = surfaces.lattice_shape
    return Crossings(
        axis, shape, node_numbers(surfaces.owners.take(triangles), nodes, shape), places, normals[axis] < 0
    )


def inner_patches(solid: Array) -> Patches:
    """Return patches for what lies deep in the meshes, one at every other node."""
    meshes, *nodes = np.nonzero(solid[:, ::2, ::2, ::2])
    middles = np.array(nodes, np.float32) * 2
    return Patches(middles, np.ones_like(middles), meshes.astype(np.int32), np.zeros(len(meshes), bool))
