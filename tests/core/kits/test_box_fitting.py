"""Collision boxes keep open what is open, however a piece is modelled."""

from itertools import pairwise, product

import numpy as np
import pytest

from blocktools.base import limits
from blocktools.base.arrays import BOX_CORNERS
from blocktools.collision.box_fitting import fit_boxes, forget
from blocktools.mesh.axes import euler_turn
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


def fitted(*parts, before=None, is_a_block=False):
    """Each part has a material of its own, and another piece comes before."""
    forget()
    pieces = []
    for own in ([box((0, 0, 0), (1, 1, 1)) if before is None else before], parts):
        points = np.vstack(own).reshape(-1, 3).astype(np.float32)
        triangles = np.arange(len(points), dtype=np.int32).reshape(-1, 3)
        materials = np.repeat(np.arange(len(own), dtype=np.int32), list(map(len, own)))
        starts = np.array([0, len(points)]), np.array([0, len(triangles)])
        pieces.append(indexed_geometry(points, points, points[:, :2].copy(), None, triangles, materials, starts, {}))
    boxes = fit_boxes(weld(concatenate(pieces)), np.arange(2), 1.0, lambda mesh: is_a_block).boxes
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
    inner = [point for point in product(np.linspace(-1, 1, 9), repeat=3) if np.linalg.norm(point) < 0.8]
    check(fitted(ball((0, 0, 0), 1, steps)), inner, ((1.01, 0, 0), (2, 1, 1)))


def test_a_piece_s_boxes_do_not_depend_on_the_others():
    rough = ball((0, 0, 0), 1 + np.random.default_rng(1).uniform(0, 0.5, (61, 61, 1)), 60)
    assert np.array_equal(fitted(rough), fitted(rough, before=ball((0, 0, 0), 1, 77)))


def test_a_doorway_with_a_hinge_is_open_from_jamb_to_jamb():
    bricks = [
        box((min(side * inner, side * outer), -0.3, row / 2), (max(side * inner, side * outer), 0.3, row / 2 + 0.5))
        for side, row in product((-1, 1), range(6))
        for inner, outer in pairwise((1, 1.3 + row % 3 * 0.2, 2))
    ]
    boxes = fitted(box((-2, -0.3, 3), (2, 0.3, 4)), box((0.97, -0.05, 1), (1, 0.05, 1.1)), *bricks)
    check(boxes, [(1.5, 0, 1), (-1.5, 0, 1), (0, 0, 3.5)], ((-0.999, -1, 0), (0.999, 1, 2.999)))
    assert len(boxes) == 3


def test_no_step_is_higher_than_two_of_the_stairs():
    boxes = fitted(*(box((0, n / 4, 0), (2, (n + 1) / 4, (n + 1) * 3 / 16)) for n in range(16)))
    under = [boxes[(boxes[:, 0, 1] <= y) & (y <= boxes[:, 1, 1])] for y in np.linspace(0.01, 3.99, 200)]
    assert np.diff([0, *(each[:, 1, 2].max(initial=0) for each in under), 3]).max() <= 0.376


def test_wide_stairs_have_steps_as_low_as_narrow_ones():
    boxes = fitted(*(box((0, n / 8, 0), (1.75, (n + 1) / 8, (n + 1) / 8)) for n in range(8)))
    assert np.diff([0, *sorted(boxes[:, 1, 2])]).max() <= 0.25


def test_a_single_face_is_one_box():
    assert np.allclose(fitted(face(np.zeros(3), *np.eye(3)[::2])), [[(0, 0, 0), (1, 0, 1)]])


def test_relief_on_a_wall_earns_no_box():
    spots = np.random.default_rng(0).uniform(0.1, 3.5, (40, 2))
    boxes = fitted(box((0, 0, 0), (4, 0.5, 4)), *(box((x, -0.1, z), (x + 0.4, 0.6, z + 0.2)) for x, z in spots))
    assert np.allclose(boxes, [[(0, 0, 0), (4, 0.5, 4)]], atol=1e-5)


def test_a_room_that_is_seen_from_inside_is_hollow():
    boxes = fitted(box((0, 0, 0), (4, 4, 3))[:, ::-1])
    check(boxes, [(2, 2, 0), (2, 2, 3), (0, 2, 1)], ((0.01, 0.01, 0.01), (3.99, 3.99, 2.99)))


def test_a_house_of_single_faces_is_hollow_behind_its_door():
    walls = box((0, 0, 0), (4, 4, 3), 4)
    x, y, z = walls.mean(axis=1).T
    check(fitted(walls[~((y == 0) & (x > 1) & (x < 2) & (z < 2.25))]), [(3, 0, 1)], ((0.3, 0.3, 0.3), (3.7, 3.7, 2.7)))


def test_a_block_keeps_its_smallest_box():
    parts = [((0, 0, 0), (1, 1, 0.5)), ((0.25, 0.25, 0.5), (0.28125, 0.28125, 0.53125))]
    assert np.array_equal(fitted(*(box(*each) for each in parts), is_a_block=True), parts)


def test_a_mesh_that_needs_too_many_boxes_gets_rough_ones():
    dust = np.vstack([box(spot, np.add(spot, 0.01)) for spot in product(np.linspace(0, 4, 7), repeat=3)])
    assert len(fitted(dust)) <= limits.COLLISION_BOXES


def seeded_shape(kind, chance):
    """Return convex bodies, and triangles that stand alone."""
    size = chance.uniform(1, 6, 3)
    x, y, z = size
    if kind == "room":
        wall = chance.uniform(0.01, 0.3)
        return [box((0, 0, 0), np.where(np.arange(3) == axis, wall, size)) for axis in range(3)] + [
            box(np.where(np.arange(3) == axis, size - wall, 0), size) for axis in range(3)
        ], []
    if kind == "arch":
        stone = box((x / 2, 0, -x / 8), (x / 2 + 0.4, y / 3, x / 8))
        return [stone @ euler_turn((0, angle, 0)) for angle in np.linspace(0, 180, 11)], []
    if kind == "stairs":
        steps = int(chance.integers(3, 30))
        return [box((0, y * n / steps, 0), (x, y * (n + 1) / steps, z * (n + 1) / steps)) for n in range(steps)], []
    if kind == "faces":
        return [], [face(chance.uniform(0, 2, 3), *chance.uniform(-2, 2, (2, 3)) * [[1], [0.3]]) for _ in range(3)]
    if kind == "relief":
        bumps = [ball((a, 0, b), chance.uniform(0.03, 0.4), 5) for a, b in chance.uniform(0, (x, z), (12, 2))]
        return [box((0, 0, 0), (x, 0.3, z)), *bumps], []
    turned = (box((0, 0, 0), chance.uniform(0.02, 2, 3)) @ euler_turn(chance.uniform(0, 90, 3)) for _ in range(25))
    return [each + chance.uniform(0, 1, 3) * size for each in turned], []


def distances_to_triangles(points, triangles):
    """To the nearest of each triangle's sides, or to its plane where the point lies over it."""
    a, b, c = triangles.transpose(1, 0, 2)
    normals = np.cross(b - a, c - a)
    squares = np.full((len(points), len(a)), np.inf)
    is_over = np.linalg.norm(normals, axis=1) > 1e-9
    for start, end in ((a, b), (b, c), (c, a)):
        side, away = end - start, points[:, None] - start
        along = ((away * side).sum(axis=2) / ((side * side).sum(axis=1) + 1e-30)).clip(0, 1)
        squares = np.minimum(squares, ((away - along[..., None] * side) ** 2).sum(axis=2))
        is_over = is_over & ((away * np.cross(normals, side)).sum(axis=2) >= 0)
    heights = (away * normals).sum(axis=2) ** 2 / ((normals * normals).sum(axis=1) + 1e-30)
    return np.sqrt(np.where(is_over, heights, squares).min(axis=1))


def are_inside(points, body):
    """By the solid angle that its faces fill."""
    a, b, c = (corner - points[:, None] for corner in body.transpose(1, 0, 2))
    la, lb, lc = (np.linalg.norm(each, axis=2) for each in (a, b, c))
    below = la * lb * lc + (a * b).sum(axis=2) * lc + (b * c).sum(axis=2) * la + (c * a).sum(axis=2) * lb
    return np.arctan2((a * np.cross(b, c)).sum(axis=2), below).sum(axis=1) > np.pi


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("kind", ["room", "arch", "stairs", "faces", "relief", "heap"])
def test_boxes_and_mesh_are_within_a_sixteenth_of_each_other(kind, seed):
    chance = np.random.default_rng(seed)
    bodies, faces = seeded_shape(kind, chance)
    triangles = np.vstack([*bodies, *faces])
    boxes = fitted(*bodies, *faces)
    tolerance = max(np.ptp(triangles.reshape(-1, 3), axis=0).max(), 1) / 16 + 1e-4

    corners = np.where(BOX_CORNERS, boxes[:, None, 1], boxes[:, None, 0]).reshape(-1, 3)
    some = boxes[chance.integers(len(boxes), size=600)]
    in_boxes = np.vstack([corners, some[:, 0] + chance.uniform(-0.5, 1.5, (600, 3)).clip(0, 1) * np.ptp(some, axis=1)])
    outside = in_boxes[~np.any([np.zeros(len(in_boxes), bool), *(are_inside(in_boxes, each) for each in bodies)], 0)]
    assert distances_to_triangles(outside, triangles).max(initial=0) <= tolerance

    on_faces = np.einsum("nc,tca->nta", np.vstack([np.eye(3), chance.dirichlet([1] * 3, 12)]), triangles).reshape(-1, 3)
    in_bodies = [chance.dirichlet([0.1] * body[:, 0].shape[0], 40) @ body[:, 0] for body in bodies]
    points = np.vstack([on_faces, *in_bodies])[:, None]
    gaps = np.maximum(boxes[:, 0] - points, points - boxes[:, 1]).clip(0)
    assert np.linalg.norm(gaps, axis=2).min(axis=1).max() <= tolerance


def test_a_dense_mesh_keeps_the_promise():
    ground = face(np.zeros(3), *np.eye(3)[:2], 200)
    ground[..., 2] = np.sin(ground[..., 0] * 6) / 8
    boxes = fitted(ground)
    points = ground[::7, :1]
    gaps = np.maximum(boxes[:, 0] - points, points - boxes[:, 1]).clip(0)
    assert np.linalg.norm(gaps, axis=2).min(axis=1).max() <= 1 / 16
    corners = np.where(BOX_CORNERS, boxes[:, None, 1], boxes[:, None, 0]).reshape(-1, 3)
    assert max(np.linalg.norm(ground[:, 0] - corner, axis=1).min() for corner in corners) <= 1 / 16


def test_remembered_boxes_follow_the_mesh_and_the_unit():
    points = ball((0, 0, 0), 0.5, 12).reshape(-1, 3).astype(np.float32)
    triangles = np.arange(len(points), dtype=np.int32).reshape(-1, 3)
    starts = np.array([0, len(points)]), np.array([0, len(triangles)])

    def boxes(points, unit):
        piece = indexed_geometry(points, points, points[:, :2].copy(), None, triangles, triangles[:, 0] * 0, starts, {})
        return fit_boxes(weld(piece), np.arange(1), unit, lambda mesh: False).boxes[0]

    first = boxes(points, 1)
    assert boxes(points.copy(), 1) is first
    assert len(boxes(points, 8)) < len(first)
    assert boxes(points + 3, 1).min() > 2
