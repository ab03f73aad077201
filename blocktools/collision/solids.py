"""What each piece collides by: boxes for the table, the viewer and Luanti, and triangles for engines that take them."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from ..base.arrays import Array, distinct, pick_runs, spread, starts_of
from ..mesh.geometry import Geometry, concatenate, indexed_geometry
from ..mesh.welding import Meshes
from .box_fitting import Fitted, fit_boxes
from .exact_boxes import box_triangles


@dataclass(frozen=True)
class Solids:
    """What each id collides by."""

    meshes: Meshes
    unit: float
    forms: Array  # The mesh that it collides by: its collider's or its own. -1 if it has no collision.
    by_bounds: Array  # For each id, whether it collides by the bounds of that mesh.
    by_boxes: Array  # For each id, whether even an engine that takes triangles gets its boxes.
    known: Mapping[int, Array]  # By mesh: the boxes that an export has fitted before.
    is_a_block: Callable[[int], bool]  # Of a mesh.

    @cached_property
    def _of_meshes(self) -> Fitted:
        wanted = distinct(self.forms[(self.forms >= 0) & ~self.by_bounds])
        return fit_boxes(self.meshes, wanted[~np.isin(wanted, list(self.known))], self.unit, self.is_a_block)

    @cached_property
    def fitted(self) -> dict[int, Array]:
        """The boxes of each id that needs more than the bounds of its form."""
        by_mesh = {**self._of_meshes.boxes, **self.known}
        forms = enumerate(self.forms.tolist())
        return {index: by_mesh[form] for index, form in forms if form in by_mesh and not self.by_bounds[index]}

    @property
    def rough(self) -> list[int]:
        """The ids whose boxes are farther from them than is promised."""
        meshes = set(self._of_meshes.rough)
        return [index for index in self.fitted if self.forms[index] in meshes] if meshes else []

    def is_made_of_boxes(self, index: int) -> bool:
        return bool(self.by_boxes[index]) or index not in self.fitted

    @cached_property
    def boxes(self) -> tuple[Array, Array]:
        """All boxes as (n, 2, 3) least and greatest corners, and where each id's boxes start among them."""
        fitted = self.fitted
        counts = (self.forms >= 0).astype(int)
        counts[list(fitted)] = [len(each) for each in fitted.values()]
        starts = starts_of(counts)
        boxes = np.stack(self.meshes.bounds, axis=1)[spread(self.forms, starts)].astype(np.float64)
        for index, own in fitted.items():
            boxes[starts[index] : starts[index + 1]] = own
        return boxes, starts

    def triangles(self, ids: Array) -> Geometry:
        """Return a piece of triangles for each id, all of material 0. Each id must have collision."""
        corners, starts = self.boxes
        picked, starts = pick_runs(starts, ids)
        points, triangles = box_triangles(*corners[picked].astype(np.float32).transpose(1, 0, 2))
        runs = starts * 8, starts * 12
        boxes = indexed_geometry(points, points, points[:, :2], None, triangles, triangles[:, 0], runs, {})
        both = concatenate([replace(self.meshes.as_geometry().take(self.forms[ids]), colors=None, layers={}), boxes])
        chosen = both.take(np.arange(len(ids)) + len(ids) * (self.by_bounds | self.by_boxes)[ids])
        return _without_slivers(replace(chosen, materials=np.zeros_like(chosen.materials)))


def _without_slivers(pieces: Geometry) -> Geometry:
    """Drop the triangles with no area, for each of which Panda3D would print an error. No piece is left empty."""
    a, b, c = pieces.points[pieces.corner_points[pieces.triangles]].astype(np.float64).transpose(1, 0, 2)
    lengths = np.linalg.norm([b - a, c - b, a - c], axis=2).max(axis=0)
    kept = np.linalg.norm(np.cross(b - a, c - a), axis=1) > 1e-4 * lengths**2
    starts = pieces.triangle_starts
    kept[starts[:-1][(np.diff(starts_of(kept)[starts]) == 0) & (np.diff(starts) > 0)]] = True
    if kept.all():
        return pieces
    rest = replace(pieces, triangles=pieces.triangles[kept], materials=pieces.materials[kept])
    return replace(rest, triangle_starts=starts_of(kept)[starts]).without_loose_vertices()
