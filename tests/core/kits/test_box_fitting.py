"""Collision boxes keep open what is open, however a piece is modelled."""

from itertools import product

import numpy as np
import pytest

from blocktools.collision.box_fitting import fit_boxes
from blocktools.mesh.geometry import concatenate, indexed_geometry
from blocktools.mesh.welding import weld


def surface(points):
    """(rows, columns, 3) points as (n, 3, 3) triangles."""
    a = points[:-1, :-1]
    b = points[1:, :-1]
    c = points[1:, 1:]
    d = points[:-1, 1:]
    return np.stack([a, b, c, a, c, d], axis=2).reshape(-1, 3, 3)


def face(corner, first, second, cuts=1):
    u, v = np.meshgrid(*[np.linspace(0, 1, cuts + 1)] * 2, indexing="ij")
    return surface(corner + u[..., None] * first + v[..., None] * second)


def box(low, high, cuts=1):
    edges = np.diag(np.subtract(high, low))
    pairs = [(edges[axis - 2], edges[axis - 1]) for axis in range(3)]
    return np.vstack([face(*each, cuts) for u, v in pairs for each in ((low, v, u), (high, -u, -v))])


def ball(middle, radii, steps):
    around, up = np.meshgrid(np.linspace(0, 2 * np.pi, steps + 1), np.linspace(-1.57, 1.57, steps + 1), indexing="ij")
    return surface(middle + radii * np.dstack([np.cos(around) * np.cos(up), np.sin(around) * np.cos(up), np.sin(up)]))


def fitted(*parts, before=None):
    """Each part has a material of its own, and another piece comes before."""
    pieces = []
    for own in ([box((0, 0, 0), (1, 1, 1)) if before is None else before], parts):
        points = np.vstack(own).reshape(-1, 3).astype(np.float32)
        triangles = np.arange(len(points), dtype=np.int32).reshape(-1, 3)
        materials = np.repeat(np.arange(len(own), dtype=np.int32), list(map(len, own)))
        starts = np.array([0, len(points)]), np.array([0, len(triangles)])
        pieces.append(indexed_geometry(points, points, points[:, :2].copy(), None, triangles, materials, starts, {}))
    boxes = fit_boxes(weld(concatenate(pieces)), np.arange(2))
    assert len(boxes[1]) <= 24
    return boxes[1]


def check(boxes, solid, free):
    """`solid` are points, and `free` is a box."""
    assert all(((boxes[:, 0] - 1e-4 <= point) & (point <= boxes[:, 1] + 1e-4)).all(axis=1).any() for point in solid)
    assert boxes[((boxes[:, 0] < free[1]) & (boxes[:, 1] > free[0])).all(axis=1)].round(2).tolist() == []


@pytest.mark.parametrize("cuts", [1, 5, 6, 13, 20, 31, 50])
def test_a_gate_is_open_however_finely_it_is_cut(cuts):
    posts = [box((x, 0, 0), (x + 0.2, 0.5, 2.8), cuts) for x in (0, 2.8)]
    boxes = fitted(*posts, box((0, 0, 2.8), (3, 0.5, 3), cuts))
    check(boxes, [(0.1, 0.2, 1), (2.9, 0.2, 1), (1.5, 0.2, 2.9)], ((0.25, 0, 0), (2.75, 0.5, 2.75)))


@pytest.mark.parametrize("cuts", [1, 14, 40])
@pytest.mark.parametrize("steps", [6, 24, 60, 150])
def test_one_walks_under_a_canopy_on_round_pillars(cuts, steps):
    spots = list(product((0.3, 3.7), repeat=2))
    boxes = fitted(box((0, 0, 2.8), (4, 4, 3), cuts), *(ball((*spot, 1.42), (0.2, 0.2, 1.42), steps) for spot in spots))
    check(boxes, [(2, 2, 2.9), *((*spot, 1.4) for spot in spots)], ((1.05, 0, 0), (2.95, 4, 2.2)))


@pytest.mark.parametrize(
    "detail",
    [
        ball((2, 2, 2.6), 0.3, 6),
        ball((2, 2, 2.6), 0.3, 150),
        box((2, 3.88, 1.2), (2.1, 3.9, 1.3)),
        box((2, 3.8, 1.2), (2.1, 3.9, 1.3)),
        np.vstack([ball((x, 3.8, z), 0.1, 5) for x, z in np.random.default_rng(1).uniform(0.3, 2.7, (30, 2))]),
    ],
    ids=["lamp", "dense lamp", "flat switch", "switch", "rivets"],
)
def test_a_detail_does_not_fill_a_room(detail):
    boxes = fitted(box((0, 0, 0), (4, 4, 0.1)), box((0, 0, 2.9), (4, 4, 3)), box((0, 3.9, 0.1), (4, 4, 2.9)), detail)
    check(boxes, [(1, 1, 0.05), (1, 1, 2.95), (1, 3.95, 1)], ((0, 0, 0.15), (4, 2.9, 2.1)))


@pytest.mark.parametrize("x", [0, 1.5, 3.99])
def test_a_thin_wall_on_a_thin_floor_stays_thin(x):
    boxes = fitted(box((0, 0, 0), (4, 4, 0.01)), box((x, 0, 0), (x + 0.01, 4, 3)))
    for free in [(0, x - 0.1)] * (x > 0) + [(x + 0.1, 4)] * (x < 3):
        check(boxes, [(3, 2, 0), (x, 2, 2)], ((free[0], 0, 0.1), (free[1], 4, 3)))


def test_a_corridor_of_single_faces_is_open():
    x, y, z = np.diag([2.0, 4, 3])
    boxes = fitted(face(0 * x, x, y), face(z, y, x), face(0 * x, y, z), face(x, z, y))
    check(boxes, [(1, 2, 0), (1, 2, 3), (0, 2, 1), (2, 2, 1)], ((0.1, 0, 0.1), (1.9, 4, 2.9)))


def test_there_is_room_under_a_thin_shelf():
    boxes = fitted(box((0, 0, 0), (0.2, 2, 4)), box((0.2, 0, 2.5), (2, 2, 2.51)))
    check(boxes, [(1, 1, 2.5)], ((0.25, 0, 0), (2, 2, 2.4)))


@pytest.mark.parametrize("steps", [12, 40, 200])
def test_a_ball_is_solid_throughout(steps):
    inner = [point for point in product(np.linspace(-1, 1, 9), repeat=3) if np.linalg.norm(point) < 0.9]
    check(fitted(ball((0, 0, 0), 1, steps)), inner, ((1.01, 0, 0), (2, 1, 1)))


def test_a_piece_s_boxes_do_not_depend_on_the_others():
    rough = ball((0, 0, 0), 1 + np.random.default_rng(1).uniform(0, 0.5, (61, 61, 1)), 60)
    assert np.array_equal(fitted(rough), fitted(rough, before=ball((0, 0, 0), 1, 77)))
