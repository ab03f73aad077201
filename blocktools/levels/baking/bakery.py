"""Baking a level's cells.

1. `sides.py` finds the triangles that a neighbour could hide, and `squares.py` the faces that span a whole cell.
2. The squares that show are lit, `joining.py` makes rectangles of them, and `stitching.py` triangles.
   `repeats.py` has made room for them on the sheet.
3. Of all other triangles, `hidden_faces.py` keeps those that show. They are placed one piece at a time.
4. `chunks.py` puts the two together.
"""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from ...base import limits
from ...base.arrays import Array, owners
from ...base.threads import in_parallel
from ...formats.common.scene import PlacedMeshes
from ...formats.common.welded_kit import WeldedKit
from ...kit.findings import refusal
from ...mesh.geometry import Geometry, unit_vectors
from ...mesh.materials import Material
from ..building.layout import Layout
from ..lighting.lattice import first_corners
from ..lighting.shading import lit_material
from ..lighting.subdividing import subdivided
from ..lighting.volume import Volume
from .chunks import ChunkMeshes, Chunks
from .hidden_faces import Remnants, find_remnants
from .joining import Rectangles, join
from .neighbours import Neighbours
from .remnant_meshes import remnant_meshes, remnant_shapes
from .repeats import Repeats, with_repeats
from .sides import Sides
from .square_meshes import SquareMesher, light_of
from .squares import Faces, Squares
from .stitching import Corners, surface_bits


@dataclass(frozen=True)
class Bakery:
    """What all bakes of a level's cells have in common."""

    layout: Layout
    source: WeldedKit
    meshes: Array  # Each variant's, in that kit.
    merging: Array  # For each variant: whether it hides the faces of its like.
    volume: Volume | None = None
    solid_shapes: Geometry | None = None  # For a bake of what blocks the way: each variant's triangles.

    @classmethod
    def of(cls, layout: Layout, kit: WeldedKit, ids: Array, volume: Volume | None = None) -> "Bakery":
        """`ids` holds each variant's id."""
        entries = [kit.entries[index] for index in ids.tolist()]
        meshes = np.array([entry.mesh for entry in entries], int)
        return cls(layout, kit, meshes, np.array([kit.is_one_with_its_like(entry) for entry in entries], bool), volume)

    @cached_property
    def kit(self) -> WeldedKit:
        """The kit with the sheets and materials of the baked level."""
        kit = self._joining[0] if len(self.meshes) else self.source
        return replace(kit, materials=list(map(lit_material, kit.materials))) if self.volume else kit

    def bake(self, planes: Array | None = None, variants: Array | None = None) -> PlacedMeshes | None:
        """Return the visible faces in chunks, if there are any. The switches choose a part of the level."""
        if not len(self.meshes):
            return None
        is_whole = variants is None and (planes is None or planes.all())
        layout = self.layout if is_whole else self.layout.with_only(planes, variants)
        if not is_whole and not (layout.grid >= 0).any():
            return None
        neighbours = self._neighbours if is_whole else self._neighbours_in(layout)
        chunks = Chunks(layout)
        shown = self._shown if is_whole else self._squares.shown(neighbours, self._sides)
        rectangles = self._rectangles(shown, neighbours, chunks)
        left = find_remnants(neighbours, self._sides, self._squares.is_other)
        shapes = remnant_shapes(self._shapes_of(self._joining[0]), left) if left else None
        if shapes and self.volume:
            shapes = self.subdivided(shapes)
        triangles = 2 * len(rectangles.looks) if rectangles else 0
        check_triangles(
            layout, triangles + (np.diff(shapes.triangle_starts)[left.remnant_of].sum() if left and shapes else 0)
        )

        parts = []
        if rectangles:
            parts.append(self._square_meshes(rectangles, left, shapes, neighbours, chunks))
        if left and shapes:
            light = (self.volume, self.meshes, self.source.materials) if self.volume else None
            parts.append(remnant_meshes(chunks, left, shapes, light))
        return chunks.placed(self.kit, parts) if parts else None

    def subdivided(self, pieces: Geometry) -> Geometry:
        """Return the pieces with enough vertices for the level's light."""
        assert self.volume
        layout = self.layout
        corner = first_corners(layout)[0] - layout.shifts[0] - layout.start
        return subdivided(pieces, corner, np.abs(self.volume.lattice.step))

    def _shapes_of(self, kit: WeldedKit) -> Geometry:
        shapes = self.solid_shapes or kit.meshes.as_geometry().take(self.meshes)
        return shapes.transformed(self.layout.variant_matrices)

    @cached_property
    def _shapes(self) -> Geometry:
        return self._shapes_of(self.source)

    @cached_property
    def _sides(self) -> Sides:
        return Sides.of(self.layout, self._shapes, self.source.materials, self.merging)

    @cached_property
    def _squares(self) -> Squares:
        """A track bends or parts them, and fine light needs vertices within them."""
        is_even = not self.layout.frames and not (self.volume and self.volume.lattice.per_cell > 1)
        return Squares.of(self._shapes, self._sides, self.source.materials, np.full(len(self._sides.sides), is_even))

    def _neighbours_in(self, layout: Layout) -> Neighbours:
        return Neighbours(layout, layout.level.outer_faces == "drop" and not self.solid_shapes)

    @cached_property
    def _neighbours(self) -> Neighbours:
        return self._neighbours_in(self.layout)

    @cached_property
    def _shown(self) -> list[Faces]:
        return self._squares.shown(self._neighbours, self._sides) if len(self._squares.looks.sides) else []

    @cached_property
    def _joining(self) -> tuple[WeldedKit, Repeats]:
        looks = self._squares.looks
        level = self.layout.level
        if not (self._shown and (self.solid_shapes or (level.join_faces and self.layout.is_baked))):
            return self.source, Repeats.none(looks)
        faces = np.sum([np.bincount(each.looks, minlength=len(looks.sides)) for each in self._shown], axis=0)
        return with_repeats(self.source, looks, faces, min(level.chunk, max(self.layout.grid.shape)))

    def _rectangles(self, shown: list[Faces], neighbours: Neighbours, chunks: Chunks) -> Rectangles | None:
        looks, most = self._squares.looks, self._joining[1].most

        def joined(faces: Faces) -> Rectangles:
            lights = light_of(faces, looks, chunks, self.volume, self.source.materials) if self.volume else []
            return join(faces, lights, neighbours.floors, chunks.storeys, most, self.layout.level.chunk)

        return Rectangles(*map(np.concatenate, zip(*in_parallel(joined, shown)))) if shown else None

    def _square_meshes(
        self,
        rectangles: Rectangles,
        left: Remnants | None,
        shapes: Geometry | None,
        neighbours: Neighbours,
        chunks: Chunks,
    ) -> ChunkMeshes:
        looks, materials = self._squares.looks, self.source.materials
        _, lines, columns = self.layout.grid.shape
        corners = Corners.empty(columns, lines, len(neighbours.planes_on))
        if not self.solid_shapes:  # A crack too fine to see lets nothing through.
            bits = surface_bits(materials)
            corners.add_rectangles(rectangles, looks, bits[looks.materials].take(rectangles.looks))
            if left and shapes:
                of_remnants = np.zeros(len(shapes), np.uint8)
                np.bitwise_or.at(of_remnants, owners(shapes.triangle_starts), bits[shapes.materials])
                planes, own_lines, own_columns = left.cells
                cells = np.column_stack([own_columns, own_lines, neighbours.floors[planes]])
                corners.add_cells(cells, of_remnants[left.remnant_of])
        has_colors = bool(self.volume) or self._shapes.colors is not None
        mesher = SquareMesher(chunks, looks, self._joining[1], materials, corners, self.volume, has_colors)
        return mesher.meshes(rectangles)


def bake_solid(layout: Layout, kit: WeldedKit, ids: Array) -> PlacedMeshes | None:
    """Return the faces that block the way in chunks, or None if nothing collides."""
    collides = kit.solids.forms[ids] >= 0
    if not (collides.any() and layout.solid.any()):
        return None
    layout = layout.with_only(layout.solid, collides)
    ids = np.where(collides, ids, ids[collides][0])  # The others have no cell left.
    plain = replace(kit, materials=[Material("solid")])
    shapes = _with_flat_squares(kit.solids.triangles(ids))
    return Bakery(layout, plain, ids, np.zeros(len(ids), bool), solid_shapes=shapes).bake()


def _with_flat_squares(shapes: Geometry) -> Geometry:
    """Return the same triangles with no UVs, and with the normals of their planes, so that equal squares are found."""
    flat = shapes.unshared()
    points = flat.points[flat.corner_points]
    a, b, c = points.reshape(-1, 3, 3).transpose(1, 0, 2)
    normals = np.repeat(unit_vectors(np.cross(b - a, c - a)), 3, axis=0)
    own = np.arange(len(points), dtype=np.int32)
    return replace(
        flat,
        points=points,
        normals=normals,
        corner_points=own,
        corner_normals=own,
        uvs=np.zeros_like(flat.uvs),
        point_starts=flat.corner_starts,
        normal_starts=flat.corner_starts,
    )


def check_triangles(layout: Layout, count: int) -> None:
    if count > limits.BAKED_TRIANGLES:
        cause = f"Baked, it has {count:,} triangles; the limit is {limits.BAKED_TRIANGLES:,}."
        raise refusal("too-large", layout.level.name, cause, "Split it, or place its pieces as instances.")
