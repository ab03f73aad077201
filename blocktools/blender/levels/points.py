"""A level as the viewport needs it: a point for each piece and marker."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ...base.arrays import Array
from ...levels.building.furnishing import furnish
from ...levels.building.layout import Layout
from ...mesh.axes import from_gltf, gltf_quaternions, without_scale
from .stock import Stock

MARKER = ":marker"


@dataclass(frozen=True)
class Points:
    """What stands where, in the level's own space and in Blender's axes."""

    positions: Array  # (n, 3) float32
    rotations: Array  # (n, 4) float32: w, x, y, z
    kinds: Array  # (n,) intc: what stands there, as an index into `tags`
    tags: dict[str, str]  # The tag of each kind that stands somewhere. A marker has none.
    scales: Array | None = None  # (n, 3) float32, if any is scaled.

    def numbers(self, kinds: Sequence[str]) -> Array:
        """Return the index of each point's kind among these kinds."""
        number_of = {kind: number for number, kind in enumerate(kinds)}
        return np.array([number_of[kind] for kind in self.tags], np.intc).take(self.kinds)


NO_POINTS = Points(np.zeros((0, 3), np.float32), np.zeros((0, 4), np.float32), np.zeros(0, np.intc), {})


def points_of(layout: Layout, stock: Stock) -> Points:
    """Return all but the props that have objects which show them. It may raise InputError."""
    furniture, _ = furnish(layout)
    has_objects = not layout.frames
    pieces = [each for each in furniture.pieces if not (has_objects and each.is_written and each.tag in stock.simple)]
    markers = layout.markers if has_objects else furniture.markers
    in_cells = layout.tags.astype(str).tolist()
    tags = [*in_cells, *(each.tag for each in pieces), *[""] * len(markers)]
    kind_of = {tag: _kind(tag, stock) if tag else MARKER for tag in dict.fromkeys(tags)}
    tag_of_kind = {kind: tag for tag, kind in kind_of.items()}
    index_of = {kind: index for index, kind in enumerate(tag_of_kind)}
    numbers = np.array([index_of[kind_of[tag]] for tag in tags], np.intc)
    indices = numbers.take(layout.variants)
    positions, rotations = _poses(layout)
    scales = None
    if pieces or markers:
        poses = np.array([*(each.pose for each in pieces), *(each.pose for each in markers)])
        turns, own_scales = without_scale(poses)
        if not np.allclose(own_scales, 1):
            scales = np.concatenate([np.ones_like(positions), own_scales]).astype(np.float32)
        positions = np.concatenate([positions, poses[:, :3, 3]])
        rotations = np.concatenate([rotations, _quaternions(turns)])
        indices = np.concatenate([indices, numbers[len(in_cells) :]])
    return Points(positions.astype(np.float32), rotations, indices, tag_of_kind, scales)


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
    positions = layout.straight(layout.cells) + matrices[:, :3, 3].take(layout.variants, axis=0)
    return positions, _quaternions(matrices[:, :3, :3]).take(layout.variants, axis=0)


def _quaternions(turns: Array) -> Array:
    parts = gltf_quaternions(turns)
    return np.column_stack([parts[:, 3], from_gltf(parts[:, :3])]).astype(np.float32)
