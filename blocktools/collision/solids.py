"""What each piece collides by: boxes for the table, the viewer and Luanti, and triangles for engines that take them."""

from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from ..base.arrays import Array, distinct, spread, starts_of
from ..base.threads import in_background
from ..mesh.geometry import Geometry, concatenate, indexed_geometry
from ..mesh.welding import Meshes
from .box_fitting import box_triangles, fit_boxes

if TYPE_CHECKING:
    from concurrent.futures import Future

_WORTH_A_THREAD = 500_000  # Triangles. With fewer, writing mostly holds the interpreter's lock.


@dataclass(frozen=True)
class Solids:
    """What each id collides by."""

    meshes: Meshes
    forms: Array  # The mesh that it collides by: its collider's or its own. -1 if it has no collision.
    by_bounds: Array  # For each id, whether it collides by the bounds of that mesh.
    _tasks: "list[Future[dict[int, Array]]]" = field(default_factory=list)  # Holds the fitting, once it has begun.

    def start_fitting(self) -> None:
        """Fit a large kit's boxes in another thread, while its files are made."""
        if len(self.meshes.indices) > _WORTH_A_THREAD:
            self._tasks.append(in_background(self._fit))

    def _fit(self) -> dict[int, Array]:
        return fit_boxes(self.meshes, distinct(self.forms[(self.forms >= 0) & ~self.by_bounds]))

    @cached_property
    def fitted(self) -> dict[int, Array]:
        """The boxes of each id that needs more than the bounds of its form."""
        by_mesh = self._tasks[0].result() if self._tasks else self._fit()
        forms = enumerate(self.forms.tolist())
        return {index: by_mesh[form] for index, form in forms if form in by_mesh and not self.by_bounds[index]}

    def is_a_box(self, index: int) -> bool:
        return index not in self.fitted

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
        forms = self.forms[ids]
        by_bounds = self.by_bounds[ids]
        points, triangles = box_triangles(*(bound[forms] for bound in self.meshes.bounds))
        starts = np.arange(len(ids) + 1) * 8, np.arange(len(ids) + 1) * 12
        boxes = indexed_geometry(points, points, points[:, :2], None, triangles, triangles[:, 0], starts, {})
        both = concatenate([replace(self.meshes.as_geometry().take(forms), colors=None, layers={}), boxes])
        chosen = both.take(np.arange(len(ids)) + len(ids) * by_bounds)
        return replace(chosen, materials=np.zeros_like(chosen.materials))
