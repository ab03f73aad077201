"""Kits of plain triangles, made without Blender."""

from pathlib import Path

import numpy as np

from blocktools.kit.model import Kit, Piece
from blocktools.mesh.geometry import Geometry, concatenate, unit_vectors
from blocktools.mesh.materials import Material


def geometry(points, triangles, uvs=None, materials=None):
    """One flat-shaded piece."""
    points = np.array(points, np.float32).reshape(-1, 3)
    triangles = np.array(triangles, np.int32).reshape(-1, 3)
    a, b, c = points[triangles.T]
    count = len(triangles)
    return Geometry(
        *(
            points,
            unit_vectors(np.cross(b - a, c - a)),
            triangles.ravel(),
            np.repeat(np.arange(count, dtype=np.int32), 3),
        ),
        np.zeros((3 * count, 2), np.float32) if uvs is None else np.array(uvs, np.float32).reshape(-1, 2),
        *(None, np.arange(3 * count, dtype=np.int32).reshape(-1, 3), np.array(materials or [0] * count, np.int32)),
        *(np.array([0, size]) for size in (len(points), count, 3 * count, count)),
    )


def kit(*pieces, materials=None):
    named = [Piece(f"pieceP{i}", "piece", f"P{i}") for i in range(len(pieces))]
    return Kit("kit", named, concatenate(pieces), materials or [Material("a"), Material("b")], Path.cwd())


def box(low=(-0.5, -0.5, 0), high=(0.5, 0.5, 1)):
    """Points and triangles."""
    points = [[(low, high)[corner >> axis & 1][axis] for axis in range(3)] for corner in range(8)]
    quads = [(0, 2, 3, 1), (4, 5, 7, 6), (0, 1, 5, 4), (2, 6, 7, 3), (0, 4, 6, 2), (1, 3, 7, 5)]
    return np.array(points), np.array([each for a, b, c, d in quads for each in ((a, b, c), (a, c, d))])
