"""The meshes of joined squares."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ...base.arrays import Array, spread, starts_of
from ...base.distinct_rows import ranked
from ...base.threads import for_slices
from ...mesh.materials import Material
from ...mesh.welding import Meshes
from ..lighting import shading
from ..lighting.lattice import first_corners
from ..lighting.volume import Volume, unpacked
from .chunks import ChunkMeshes, Chunks
from .joining import Rectangles
from .neighbours import SIDES, steps_to
from .repeats import Repeats
from .squares import Faces, Looks
from .stitching import TO_FIRST_CORNER, WAYS, Corners, Outlines, surface_bits, triangles_of

_STEPS = np.array([steps_to(side) for side in range(len(SIDES))])
_NORMALS = (_STEPS * (1, -1, 1)).astype(np.float32)


def light_of(faces: Faces, looks: Looks, chunks: Chunks, volume: Volume, materials: Sequence[Material]) -> list[Array]:
    """Return the light at each corner of the squares. One that glows fully needs none, and joins all the better."""
    lattice = volume.lattice
    firsts = (lattice.first_voxels(chunks.layout) @ lattice.strides).astype(np.int32)
    to_front = ((_STEPS @ lattice.strides)[looks.sides] * (looks.depths == 0)).astype(np.int32)
    is_lit = shading.own_light(materials)[looks.materials] < 254.5
    lights = np.empty((4, len(faces.looks)), np.uint32)

    def fill(rows: slice) -> None:
        planes, lines, columns, own = (each[rows] for each in faces[1:])
        fronts = firsts.take(planes) + lines * np.int32(lattice.strides[1]) + columns + to_front.take(own)
        lights[:, rows] = shading.on_squares(volume, fronts.astype(np.intp), SIDES[faces.side][0])
        lights[:, rows] *= is_lit.take(own)

    for_slices(len(faces.looks), fill)
    return list(lights)


@dataclass(frozen=True)
class SquareMesher:
    chunks: Chunks
    looks: Looks
    repeats: Repeats
    materials: Sequence[Material]
    corners: Corners
    volume: Volume | None
    has_colors: bool

    def meshes(self, rectangles: Rectangles) -> ChunkMeshes:
        """Sort the rectangles into primitives, and then make their vertices a slice at a time."""
        cells = rectangles.planes, rectangles.cells[:, 1], rectangles.cells[:, 0]
        numbers, chunk_of = ranked(self.chunks.numbers_of(cells))
        keys, primitive_of = ranked(chunk_of * len(self.materials) + self.looks.materials.take(rectangles.looks))
        order = np.argsort(primitive_of.astype(np.min_scalar_type(len(keys))), kind="stable")
        primitive_starts = starts_of(np.bincount(primitive_of))
        bits = surface_bits(self.materials)[self.looks.materials]

        def outline(rows: slice) -> tuple[Rectangles, Outlines]:
            own = Rectangles(*(each.take(order[rows], axis=0) for each in rectangles))
            return own, self.corners.outlines(own, self.looks, bits.take(own.looks))

        slices = for_slices(len(order), lambda rows: (rows.start, outline(rows)))
        outlined = dict(slices)
        vertex_starts = starts_of(np.concatenate([np.diff(outlines.starts) for _, outlines in outlined.values()]))
        triangle_starts = vertex_starts - 2 * np.arange(len(vertex_starts))
        firsts = (vertex_starts[:-1] - spread(vertex_starts[primitive_starts[:-1]], primitive_starts)).astype(np.int32)
        centers = self.chunks.centers_of(numbers)
        count = int(vertex_starts[-1])
        meshes = Meshes(
            positions=np.empty((count, 3), np.float32),
            normals=np.empty((count, 3), np.float32),
            uvs=np.empty((count, 2), np.float32),
            colors=np.empty((count, 4), np.float32) if self.has_colors else None,
            indices=np.empty((int(triangle_starts[-1]), 3), np.int32),
            materials=(keys % len(self.materials)).astype(np.int32),
            vertex_starts=vertex_starts[primitive_starts],
            triangle_starts=triangle_starts[primitive_starts],
            primitive_starts=starts_of(np.bincount(keys // len(self.materials))),
        )

        def fill(rows: slice) -> None:
            own, outlines = outlined.pop(rows.start)
            sides = self.looks.sides.take(own.looks)
            vertices = slice(vertex_starts[rows.start], vertex_starts[rows.stop])
            self._place(meshes.positions[vertices], own, outlines, centers.take(chunk_of.take(order[rows]), axis=0))
            self._map(meshes.uvs[vertices], own, outlines)
            meshes.normals[vertices] = spread(_NORMALS.take(sides, axis=0), outlines.starts)
            if meshes.colors is not None:
                meshes.colors[vertices] = self._colors(own, outlines)
            starts = triangle_starts[rows.start : rows.stop + 1]
            triangles = triangles_of(outlines, sides, _is_turned(own))
            np.add(triangles, spread(firsts[rows], starts)[:, None], out=meshes.indices[starts[0] : starts[-1]])

        for_slices(len(order), fill)
        return ChunkMeshes(numbers, meshes)

    def _place(self, positions: Array, own: Rectangles, outlines: Outlines, centers: Array) -> None:
        """Count whole cells first, so that the vertices of one corner are equal to the last bit."""
        layout = self.chunks.layout
        cell = layout.size * (1, -1, 1)
        to_first = TO_FIRST_CORNER[self.looks.sides] - _STEPS[self.looks.sides] * self.looks.depths[:, None]
        of_planes = first_corners(layout)
        sides = self.looks.sides.take(own.looks)
        for axis in range(3):
            firsts = (of_planes[:, axis].take(own.planes) - centers[:, axis]) / cell[axis] + to_first[:, axis].take(
                own.looks
            )
            if axis < 2:
                firsts += own.cells[:, axis]
            ways = WAYS[:, :, axis].astype(np.float32).T.take(sides, axis=1)
            _fill_in(positions[:, axis], np.round(firsts, 7).astype(np.float32), ways, outlines)
        positions *= cell.astype(np.float32)
        positions += 0  # -0.0 becomes 0.0.

    def _map(self, uvs: Array, own: Rectangles, outlines: Outlines) -> None:
        firsts = self.repeats.first_uvs(own.looks, own.sizes)
        for axis in range(2):
            ways = self.repeats.uvs[:, 1:, axis].astype(np.float32).T.take(own.looks, axis=1)
            _fill_in(uvs[:, axis], firsts[:, axis], ways, outlines)

    def _colors(self, own: Rectangles, outlines: Outlines) -> Array:
        looks = spread(own.looks, outlines.starts)
        if self.volume is None:
            return np.asarray(self.looks.colors.take(looks, axis=0))
        corners = (
            spread(4 * np.arange(len(own.looks)), outlines.starts) + (outlines.across > 0) + 2 * (outlines.along > 0)
        )
        least = shading.own_light(self.materials)[self.looks.materials].take(looks)
        sides = self.looks.sides.astype(np.uint32).take(looks)
        colors = shading.square_colors(self.volume, own.lights.ravel().take(corners), sides, least)
        has_colors = np.array([material.vertex_colors for material in self.materials])[self.looks.materials]
        if has_colors.any():
            colors *= np.where(has_colors[:, None], self.looks.colors, 1).take(looks, axis=0)
        return colors


def _fill_in(values: Array, firsts: Array, ways: Array, outlines: Outlines) -> None:
    """Give each vertex its rectangle's first value, and what its steps along the two axes add."""
    total = spread(firsts, outlines.starts)
    for way, steps in zip(ways, (outlines.across, outlines.along)):
        if way.any():
            total += spread(way, outlines.starts) * steps.astype(np.float32)
    values[:] = total


def _is_turned(own: Rectangles) -> Array:
    """Tell which squares are cut between their first corner and its opposite, since those are the brighter pair.

    A dark corner then has one triangle, whichever way it points.
    """
    is_turned = np.zeros(len(own.looks), bool)
    if own.lights.size:
        alone = np.flatnonzero((own.sizes[:, 0] == 1) & (own.sizes[:, 1] == 1))
        brightness = unpacked(own.lights.take(alone, axis=0)) @ np.ones(3, np.float32)
        is_turned[alone] = brightness[:, 0] + brightness[:, 3] > brightness[:, 1] + brightness[:, 2]
    return is_turned
