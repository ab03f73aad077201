"""The triangles of several meshes on a lattice, and the small patches that they are cut into.

Lengths are in steps of the lattice. Arrays have their items last, since NumPy is slow on rows of three.
"""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from ..base.arrays import Array, owners, ranks, starts_of

TOLERANCE = 1.5  # In steps: how far a box may be from its mesh, and the mesh from a box.
THIN = 0.25  # In steps: a mesh that is no thicker is taken as flat.
_LEAST_TREAD = 6  # The area of a triangle that one may stand on.
_SPECK, _MANY_SPECKS = 0.2, 20_000  # A triangle that is smaller, and how many make a mesh dense.


@dataclass(frozen=True)
class Surfaces:
    corners: Array  # (corner, axis, triangle) float32. A mesh's bounds start at the node 0, 0, 0.
    owners: Array  # (triangle,): its mesh, in order.
    last_nodes: Array  # (axis, mesh): where its bounds end.

    @property
    def lattice_shape(self) -> tuple[int, ...]:
        """The shape of an array with a value for each node of each mesh. Each row has a node to spare."""
        return self.last_nodes.shape[1], *(self.last_nodes.max(axis=1) + 2).tolist()

    def only(self, is_kept: Array) -> "Surfaces":
        return replace(self, corners=self.corners.compress(is_kept, axis=2), owners=self.owners[is_kept])

    @cached_property
    def normals(self) -> Array:
        """(axis, triangle), each as long as twice the triangle's area."""
        (ax, ay, az), (bx, by, bz) = self.corners[1:] - self.corners[0]
        return np.array([ay * bz - az * by, az * bx - ax * bz, ax * by - ay * bx])

    @cached_property
    def double_areas(self) -> Array:
        return _lengths(self.normals)

    @cached_property
    def bounds(self) -> tuple[Array, Array]:
        """Each triangle's least and greatest corner."""
        return self.corners.min(axis=0), self.corners.max(axis=0)


@dataclass(frozen=True)
class Patches:
    """Small boxes, each of which holds a part of a mesh. Its middle lies on or in that mesh."""

    middles: Array  # (axis, patch)
    reaches: Array  # (axis, patch): half its size.
    owners: Array  # (patch,), in order.
    is_tread: Array  # (patch,): it is level, and lies below the top of the mesh, as a step does.

    def take(self, chosen: Array) -> "Patches":
        return Patches(*(values.take(chosen, axis=-1) for values in vars(self).values()))

    def joined(self, other: "Patches") -> "Patches":
        both = Patches(*map(np.hstack, zip(vars(self).values(), vars(other).values())))
        return both.take(np.argsort(both.owners, kind="stable"))


def patches_of(surfaces: Surfaces) -> Patches:
    low, high = surfaces.bounds
    is_speck = (high - low).max(axis=0) < _SPECK
    specks_of_meshes = np.bincount(surfaces.owners[is_speck], minlength=surfaces.last_nodes.shape[1])
    if specks_of_meshes.max() < _MANY_SPECKS:
        return _cut_up(surfaces)
    is_speck &= specks_of_meshes.take(surfaces.owners) >= _MANY_SPECKS
    gathered = _gathered(surfaces.corners[0].compress(is_speck, axis=1), surfaces.owners[is_speck])
    return _cut_up(surfaces.only(~is_speck)).joined(gathered)


def _gathered(corners: Array, meshes: Array) -> Patches:
    """Given a corner of each speck, return one patch for those that follow each other in one small cell."""
    cells = (corners / _SPECK).astype(np.int16)
    firsts = np.flatnonzero(np.append(True, (cells[:, 1:] != cells[:, :-1]).any(axis=0) | (meshes[1:] != meshes[:-1])))
    middles = corners.take(firsts, axis=1)
    return Patches(middles, np.full_like(middles, 2 * _SPECK), meshes.take(firsts), np.zeros(len(firsts), bool))


def _cut_up(surfaces: Surfaces) -> Patches:
    """Cut each triangle into strips along its shortest side, and each strip into patches of a step at most."""
    tip, side, base = _from_the_sharpest_corner(surfaces.corners)
    lengths = np.maximum(_lengths(side), _lengths(side + base))
    strips = _steps(lengths)
    strip_starts = starts_of(strips)
    triangles = owners(strip_starts)
    depth = (np.float32(1) / strips.astype(np.float32)).take(triangles)
    along = (ranks(strip_starts).astype(np.float32) + 0.5) * depth
    tip, side, base = (each.take(triangles, axis=1) for each in (tip, side, base))

    outer_edge = along + depth / 2
    cuts = _steps(_lengths(base) * outer_edge)
    width = np.float32(1) / cuts.astype(np.float32)
    across = base * (along * width)
    first_middles = tip + side * along + across / 2
    reaches = np.maximum(np.abs(side), np.abs(side + base)) * (depth / 2) + np.abs(across) / 2

    middles = first_middles.repeat(cuts, axis=1)
    middles += across.repeat(cuts, axis=1) * ranks(starts_of(cuts)).astype(np.float32)
    meshes, is_tread = (each.take(triangles).repeat(cuts) for each in (surfaces.owners, _are_treads(surfaces)))
    return Patches(middles, reaches.repeat(cuts, axis=1), meshes, is_tread)


def _are_treads(surfaces: Surfaces) -> Array:
    upwards = surfaces.normals[2]
    is_below_the_top = surfaces.bounds[1][2] < surfaces.last_nodes[2].take(surfaces.owners) - 0.5
    return np.asarray((upwards > 2 * _LEAST_TREAD) & (upwards > 0.99 * surfaces.double_areas) & is_below_the_top)


def _from_the_sharpest_corner(corners: Array) -> tuple[Array, Array, Array]:
    """Return each triangle as that corner, a side from it, and the shortest side from that one's end."""
    a, b, c = corners
    facing_a, facing_b, facing_c = _lengths(c - b), _lengths(a - c), _lengths(b - a)
    is_b = facing_b < np.minimum(facing_a, facing_c)
    is_c = ~is_b & (facing_c < facing_a)
    tip, second, third = (np.where(is_b, q, np.where(is_c, r, p)) for p, q, r in ((a, b, c), (b, c, a), (c, a, b)))
    return tip, second - tip, third - second


def _lengths(vectors: Array) -> Array:
    x, y, z = vectors
    return np.asarray(np.sqrt(x * x + y * y + z * z))


def _steps(lengths: Array) -> Array:
    return np.asarray(lengths.astype(np.int32) + 1)
