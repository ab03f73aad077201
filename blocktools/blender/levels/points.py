"""A level as the viewport needs it: a point for each piece and marker."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ...base.arrays import Array
from ...levels.building.layout import Layout
from ...mesh.axes import from_gltf, gltf_quaternions
from .stock import Stock

MARKER = ":marker"


@dataclass(frozen=True)
class Points:
    """What stands where, in the level's own space and in Blender's axes."""

    positions: Array  # (n, 3) float32
    rotations: Array  # (n, 4) float32: w, x, y, z
    kinds: Array  # (n,) intc: what stands there, as an index into `tags`
    tags: dict[str, str]  # The tag of each kind that stands somewhere. A marker has none.

    def numbers(self, kinds: Sequence[str]) -> Array:
        """Return the index of each point's kind among these kinds."""
        number_of = {kind: number for number, kind in enumerate(kinds)}
        return np.array([number_of[kind] for kind in self.tags], np.intc).take(self.kinds)


NO_POINTS = Points(np.zeros((0, 3), np.float32), np.zeros((0, 4), np.float32), np.zeros(0, np.intc), {})


def points_of(layout: Layout, stock: Stock) -> Points:
    tags = layout.tags.astype(str).tolist()
    kinds = [_kind(tag, stock) for tag in tags]
    tag_of_kind = dict(zip(kinds, tags))
    index_of = {kind: index for index, kind in enumerate(tag_of_kind)}
    indices = np.array([index_of[kind] for kind in kinds], np.intc).take(layout.variants)
    positions, rotations = _poses(layout)
    if layout.marks:
        poses = np.array([marker.pose for marker in layout.markers])
        positions = np.concatenate([positions, poses[:, :3, 3]])
        rotations = np.concatenate([rotations, _quaternions(poses[:, :3, :3])])
        indices = np.concatenate([indices, np.full(len(poses), len(tag_of_kind), np.intc)])
        tag_of_kind[MARKER] = ""
    return Points(positions.astype(np.float32), rotations, indices, tag_of_kind)


def _kind(tag: str, stock: Stock) -> str:
    """Return the kind of point for a tag.

    A fence's corner goes by its key, since Undo does not reach the lock's tags.
    """
    piece = stock.piece(tag)
    return piece.source if piece and piece.made_for else tag


def _poses(layout: Layout) -> tuple[Array, Array]:
    if layout.frames:
        positions, turns = layout.poses()
        return positions, _quaternions(turns)
    matrices = layout.variant_matrices  # Without a track, a few rotations serve all pieces.
    positions = layout.straight() + matrices[:, :3, 3].take(layout.variants, axis=0)
    return positions, _quaternions(matrices[:, :3, :3]).take(layout.variants, axis=0)


def _quaternions(turns: Array) -> Array:
    parts = gltf_quaternions(turns)
    return np.column_stack([parts[:, 3], from_gltf(parts[:, :3])]).astype(np.float32)
