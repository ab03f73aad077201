"""A few boxes that follow each mesh's form, so that a doorway is open and stairs have steps.

The promise: no point of a box is farther from the mesh than a sixteenth of the unit, or of the mesh's size if that is
larger, and no point of the mesh is farther from a box. To keep it:

1. surfaces.py lays a lattice over the mesh, and cuts its triangles into patches.
2. lattice.py finds the nodes that a box may hold.
3. covering.py chooses among the boxes that growing.py finds there, until each patch is near one.
4. snapping.py moves their sides in onto flat faces.

Each step takes many meshes at once, and a mesh's boxes do not depend on the others.
"""

from collections.abc import Callable
from hashlib import sha1
from typing import NamedTuple

import numpy as np

from ..base import limits
from ..base.arrays import Array, in_batches, owners, pick_runs, spread, starts_of
from ..base.threads import for_slices, in_parallel
from ..mesh.welding import Meshes
from .covering import cover
from .exact_boxes import exact_boxes
from .growing import Room
from .lattice import crossings_of, inner_patches, near_nodes, solid_nodes
from .snapping import snapped
from .surfaces import THIN, TOLERANCE, Surfaces, patches_of

_PROMISE = 1 / 16
_FOR_CLIMBING = 1 / 25  # A finer lattice would have more nodes than `Room` can count.
_BATCH = 700_000  # Nodes, with 4 for each triangle.
_MOST_TRIANGLES_OF_A_BLOCK = 2000
_MOST_REMEMBERED = 50_000
_fitted_before: dict[tuple[bytes, float], Array] = {}  # By a mesh's digest and its tolerance.


class Fitted(NamedTuple):
    boxes: dict[int, Array]  # By mesh, as (n, 2, 3) least and greatest corners. A mesh that is a box has none.
    rough: list[int]  # The meshes that would need too many boxes to keep the promise.


def fit_boxes(meshes: Meshes, wanted: Array, unit: float, is_a_block: Callable[[int], bool]) -> Fitted:
    triangle_counts = np.diff(meshes.triangle_starts[meshes.primitive_starts])
    wanted = wanted[triangle_counts[wanted] > 0]
    wanted = wanted[~_are_boxes(meshes, wanted)]
    first_alike = _first_alike(meshes, wanted[triangle_counts[wanted] <= _MOST_TRIANGLES_OF_A_BLOCK], is_a_block)

    boxes = {}
    for mesh in set(first_alike.values()):
        if (exact := exact_boxes(_corners(meshes, np.array([mesh]))[0])) is not None:
            boxes[mesh] = exact
    left = [mesh for mesh in wanted.tolist() if first_alike.get(mesh, mesh) == mesh and mesh not in boxes]
    tolerances = _tolerances(meshes, np.array(left, int), unit)
    rough = set()
    while left:
        boxes |= _recalled_or_fitted(meshes, left, tolerances)
        left = [mesh for mesh in left if len(boxes[mesh]) > limits.COLLISION_BOXES]
        rough.update(left)
        tolerances *= 1.5
    return Fitted(
        boxes={mesh: boxes[first_alike.get(mesh, mesh)] for mesh in wanted.tolist()},
        rough=[mesh for mesh in wanted.tolist() if first_alike.get(mesh, mesh) in rough],
    )


def _tolerances(meshes: Meshes, wanted: Array, unit: float) -> Array:
    """Return each mesh's tolerance. Large stairs and ramps get a smaller one, or their steps would be too high."""
    low, high = meshes.bounds
    sizes = (high - low).max(axis=1).astype(float)
    tolerances = np.maximum(sizes, unit) * _PROMISE
    for mesh in wanted[sizes[wanted] > 1.25 * unit].tolist():
        is_high = high[mesh, 2] - low[mesh, 2] > 4 * tolerances[mesh]
        if is_high and _is_climbed(_corners(meshes, np.array([mesh]))[0], high[mesh] - low[mesh]):
            tolerances[mesh] = max(sizes[mesh] * _FOR_CLIMBING, unit * _PROMISE)
    return np.asarray(tolerances)


def _is_climbed(corners: Array, size: Array) -> bool:
    """Tell whether half of the mesh is faces that one can stand on, and that rise from its one end to the other."""
    normals = np.cross(corners[1] - corners[0], corners[2] - corners[0], axis=0)
    areas = np.where(normals[2] > 0.6 * np.linalg.norm(normals, axis=0), normals[2] / 2, 0)
    if areas.sum() <= size[0] * size[1] / 2:
        return False
    (across, _, with_x), (_, along, with_y), (_, _, upwards) = np.cov(corners.mean(axis=0), aweights=areas, ddof=0)
    follows_an_axis = with_x**2 > 0.5 * across * upwards or with_y**2 > 0.5 * along * upwards
    return bool(follows_an_axis and upwards > (size[2] / 10) ** 2)


def _first_alike(meshes: Meshes, wanted: Array, is_a_block: Callable[[int], bool]) -> dict[int, int]:
    """Return, for each of those meshes that is a block, the first one with the same triangles."""
    blocks = np.array(list(filter(is_a_block, wanted.tolist())), int)
    corners, starts = _corners(meshes, blocks)
    shapes = np.split(np.ascontiguousarray(corners.T), starts[1:-1])
    firsts: dict[bytes, int] = {}
    return {mesh: firsts.setdefault(shape.tobytes(), mesh) for mesh, shape in zip(blocks.tolist(), shapes)}


def _corners(meshes: Meshes, wanted: Array) -> tuple[Array, Array]:
    """Return the triangles of those meshes as (corner, axis, triangle), and where each mesh's start."""
    primitives, primitive_starts = pick_runs(meshes.primitive_starts, wanted)
    triangles, starts = pick_runs(meshes.triangle_starts, primitives)
    first_vertices = spread(meshes.vertex_starts[primitives], starts)
    corners = np.empty((3, 3, len(triangles)), meshes.positions.dtype)

    def fill(own: slice) -> None:
        vertices = meshes.indices.take(triangles[own], axis=0).T + first_vertices[own]
        corners[..., own] = meshes.positions.take(vertices, axis=0).transpose(0, 2, 1)

    for_slices(len(triangles), fill)
    return corners, starts[primitive_starts]


def _are_boxes(meshes: Meshes, wanted: Array) -> Array:
    """Tell which meshes are boxes already: twelve triangles that face outwards, with the corners of their bounds."""
    result = np.diff(meshes.triangle_starts[meshes.primitive_starts])[wanted] == 12
    if result.any():
        low, high = (bound[wanted[result]].T for bound in meshes.bounds)
        corners, starts = _corners(meshes, wanted[result])
        corners -= ((low + high) / 2).repeat(12, axis=1)
        corners /= np.maximum(high - low, 1e-9).repeat(12, axis=1)
        (ax, ay, az), (bx, by, bz), (cx, cy, cz) = corners
        volumes = ax * (by * cz - bz * cy) + ay * (bz * cx - bx * cz) + az * (bx * cy - by * cx)
        volumes = np.add.reduceat(volumes, starts[:-1]) / 6
        nearest = np.abs(corners, out=corners).reshape(9, -1).min(axis=0)
        is_cornered = np.minimum.reduceat(nearest, starts[:-1]) > 0.5 - _PROMISE / 2
        result[result] = is_cornered & (volumes > 0.85) & (volumes < 1.01)
    return np.asarray(result)


def _recalled_or_fitted(meshes: Meshes, wanted: list[int], tolerances: Array) -> dict[int, Array]:
    """Fit only the meshes that this process has not fitted yet. Export on Save and a watch bring the same again."""
    if len(_fitted_before) > _MOST_REMEMBERED:
        forget()
    keys = {mesh: (_digest(meshes, mesh), float(tolerances[mesh])) for mesh in wanted}
    if new := [mesh for mesh, key in keys.items() if key not in _fitted_before]:
        _fitted_before.update((keys[mesh], own) for mesh, own in _within(meshes, np.array(new), tolerances).items())
    return {mesh: _fitted_before[key] for mesh, key in keys.items()}


def forget() -> None:
    _fitted_before.clear()


def _digest(meshes: Meshes, mesh: int) -> bytes:
    primitives = slice(meshes.primitive_starts[mesh], meshes.primitive_starts[mesh + 1] + 1)
    digest = sha1(usedforsecurity=False)
    for values, starts in ((meshes.positions, meshes.vertex_starts), (meshes.indices, meshes.triangle_starts)):
        own = starts[primitives]
        digest.update((own - own[0]).tobytes())
        digest.update(np.ascontiguousarray(values[own[0] : own[-1]]).data)
    return digest.digest()


def _within(meshes: Meshes, wanted: Array, tolerances: Array) -> dict[int, Array]:
    """Return boxes for the wanted meshes, each within its own tolerance."""
    low, high = (bound.astype(np.float64) for bound in meshes.bounds)
    in_steps = (high - low) / tolerances[:, None] * TOLERANCE
    last_nodes = np.where(in_steps > THIN, np.ceil(in_steps - 1e-4), 0).astype(np.int64)
    to_steps = last_nodes / np.maximum(high - low, 1e-20)

    def in_space(mesh: int, boxes: Array) -> Array:
        last = last_nodes[mesh]
        parts = np.where(last, boxes.clip(0, last) / last.clip(1), [[0], [1]])
        return np.asarray(low[mesh] + parts * (high[mesh] - low[mesh]))

    def fit(batch: Array) -> list[Array]:
        corners, starts = _corners(meshes, batch)
        corners -= low[batch].T.astype(np.float32).repeat(np.diff(starts), axis=1)
        corners *= to_steps[batch].T.astype(np.float32).repeat(np.diff(starts), axis=1)
        on_lattice = _on_lattice(Surfaces(corners, owners(starts), last_nodes[batch].T))
        return list(map(in_space, batch, on_lattice))

    wanted = wanted[np.lexsort(last_nodes[wanted].T // 6)]  # A batch has the largest lattice among its meshes.
    work = (last_nodes + 2).prod(axis=1) + 4 * np.diff(meshes.triangle_starts[meshes.primitive_starts])
    batches = [batch for batch in in_batches(wanted, work[wanted] + 2000, _BATCH) if len(batch)]
    return dict(zip(wanted.tolist(), (own for boxes in in_parallel(fit, batches) for own in boxes)))


def _on_lattice(surfaces: Surfaces) -> list[Array]:
    """Return each mesh's boxes as (n, 2, 3), in steps."""
    patches = patches_of(surfaces)
    crossings = crossings_of(surfaces)
    near = near_nodes(patches, crossings)
    solid = solid_nodes(crossings, near)
    patches = patches.joined(inner_patches(solid))
    chosen = cover(patches, Room(near | solid, surfaces.last_nodes))
    boxes = snapped(chosen, surfaces, patches).transpose(2, 0, 1)
    return np.split(boxes, starts_of(np.bincount(chosen.owners))[1:-1])
