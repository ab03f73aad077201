"""A level as the viewport needs it: a point for each piece and marker."""

import zlib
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
    codes: Array  # (n,) intc: the `code_of` what stands there
    tags: dict[str, str]  # The tag of each kind that stands somewhere. A marker has none.


NO_POINTS = Points(np.zeros((0, 3), np.float32), np.zeros((0, 4), np.float32), np.zeros(0, np.intc), {})


def code_of(kind: str) -> int:
    """Return the number by which Geometry Nodes knows a kind of point."""
    return zlib.crc32(kind.encode()) >> 1


def points_of(layout: Layout, stock: Stock) -> Points:
    tags = layout.tags.astype(str).tolist()
    kinds = [_kind(tag, stock) for tag in tags]
    codes = np.array([code_of(kind) for kind in kinds], np.intc).take(layout.variants)
    positions, rotations = _poses(layout)
    tag_of_kind = dict(zip(kinds, tags))
    if layout.marks:
        poses = np.array([marker.pose for marker in layout.markers])
        positions = np.concatenate([positions, poses[:, :3, 3]])
        rotations = np.concatenate([rotations, _quaternions(poses[:, :3, :3])])
        codes = np.concatenate([codes, np.full(len(poses), code_of(MARKER), np.intc)])
        tag_of_kind[MARKER] = ""
    return Points(positions.astype(np.float32), rotations, codes, tag_of_kind)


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
