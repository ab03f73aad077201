"""Levels along a track."""

import re

import numpy as np
import pytest
from support.gltf import matrix
from support.levels import block_kit, level_file, level_json, level_path, track, world_triangles

from blocktools.levels.text.tracks import Track, frames_along

pytestmark = pytest.mark.usefixtures("folder")


def ring(radius, count=12, hills=0.0):
    angles = np.linspace(0, 2 * np.pi, count, endpoint=False)
    radii = radius * (1 + hills * np.sin(3 * angles))
    return np.column_stack([radii * np.cos(angles), radius * hills * np.sin(5 * angles), radii * np.sin(angles)])


def frames_of(level):
    frames = level["track"]["frames"]
    return np.array([frame["position"] for frame in frames]), np.array([matrix(frame["rotation"]) for frame in frames])


def seam_gaps(points, level, section):
    """The widest gap among the vertices at a corner of the section on a frame, and the number of such vertices."""
    positions, rotations = frames_of(level)
    corners = (positions[:-1, None] + np.einsum("nij,cj->nci", rotations[:-1], section)).reshape(-1, 3)
    spreads = []
    counts = []
    order = np.argsort(points[:, 0])
    xs = points[order, 0]
    for corner in corners:
        near = points[order[slice(*np.searchsorted(xs, corner[0] + np.array([-0.05, 0.05])))]]
        near = near[np.linalg.norm(near - corner, axis=1) < 0.05]
        spreads.append(np.linalg.norm(near[:, None] - near, axis=2).max())
        counts.append(len(near))
    return max(spreads), sum(counts)


def test_a_hilly_loop_of_6_km_has_equal_steps_and_no_gaps(run):
    # Glass hides nothing, so both neighbours keep their own vertices at each seam.
    level = level_file("GL", tail=track(ring(908, 40, 0.08).tolist(), closed=True, repeat=True))
    run("level", block_kit("unit = 4"), level, "--format", "glb,x")
    level = level_json()
    positions, rotations = frames_of(level)
    steps = np.linalg.norm(np.diff(positions, axis=0), axis=1)
    assert 5900 < level["track"]["length"] < 6100
    assert np.ptp(positions[:, 1]) > 100
    assert np.abs(steps / level["track"]["step"] - 1).max() < 1e-5
    assert np.array_equal(positions[0], positions[-1])
    assert np.allclose(rotations[0], rotations[-1])
    assert np.abs(rotations[:, 1, 0]).max() < 1e-5  # Never leaning to one side.

    section = np.array([(-2, 0, 0), (2, 0, 0), (-2, 4, 0), (2, 4, 0)])
    in_glb = world_triangles().reshape(-1, 3)
    listed = re.search(r"Mesh \w+ {\n\d+;\n(.*?);;\n", level_path("x").read_text(), re.DOTALL)[1]
    in_x = np.array(re.findall(r"[-\d.]+", listed), float).reshape(-1, 3) * (1, 1, -1)
    for points in (in_glb, in_x):
        gap, count = seam_gaps(points, level, section)
        assert gap < 2e-5
        assert count == len(points)


def test_a_straight_track_is_the_flat_level_centred(run):
    layers = "ST..SR>.SL/GL..OV^.RA<", "PO\noffset = [0.25, 0, 0.125]"
    for origin, shift in (("bottom", (-1, 0, 0.5)), ("corner", (-1.5, 0, 1))):
        run("level", block_kit(f'origin = "{origin}"'), level_file(*layers))
        flat = world_triangles() + shift
        for flags, bend in (([], False), (["--bake"], False), ([], True)):
            run("level", "kit.toml", level_file(*layers, tail=track([[0, 0, 0], [0, 0, 2]], bend=bend)), *flags)
            along = {*map(tuple, world_triangles().reshape(-1, 9).round(4))}
            assert along <= {*map(tuple, flat.reshape(-1, 9).round(4))}
            assert len(along) > 0.7 * len(flat)


def test_bent_cubes_make_one_closed_skin_with_normals_that_follow_it(run):
    run("level", block_kit(), level_file("ST..ST", tail=track(ring(8, hills=0.05).tolist(), closed=True, repeat=True)))
    triangles = world_triangles()
    normals = world_triangles(attribute="NORMAL")
    assert len(triangles) == 12 * level_json()["cells"]["lines"]
    facing = np.cross(triangles[:, 1] - triangles[:, 0], triangles[:, 2] - triangles[:, 0])
    assert (np.einsum("ni,nci->nc", facing / np.linalg.norm(facing, axis=1)[:, None], normals) > 0.95).all()


def test_rigid_pieces_stand_between_their_frames_and_keep_their_ends(run):
    level = level_file("ST..ST", tail=track(ring(8).tolist(), closed=True, repeat=True, bend=False))
    run("level", block_kit(), level)
    level = level_json()
    positions, _ = frames_of(level)
    assert not level["baked"]
    assert len(level["boxes"]) == level["cells"]["lines"]
    for row in level["placements"]:
        column, line, _ = row["cell"]
        rotation = matrix(row["rotation"])
        box = level["boxes"][line]
        assert np.allclose(rotation[:, 2] * level["track"]["step"], positions[line + 1] - positions[line], atol=1e-5)
        assert np.allclose(row["position"], box["position"] + rotation[:, 0] * (column - 0.5), atol=1e-5)
        assert (box["min"], box["max"]) == ([-1, 0, -0.5], [1, 1, 0.5])
    run("level", "kit.toml", "test.toml", "--bake")
    assert len(world_triangles()) == 20 * level["cells"]["lines"]


def test_a_map_repeats_only_if_asked(run):
    for repeat, tags in ((False, ["ST", "SL"]), (True, ["ST", "SL", "ST", "SL", "ST"])):
        run("level", block_kit(), level_file("ST/SL/....", tail=track([[0, 0, 0], [7.5, 0, 0]], repeat=repeat)))
        assert [row["tag"] for row in level_json()["placements"]] == tags
        assert level_json()["track"]["step"] == pytest.approx(1)


ANGLES = np.linspace(0, 2 * np.pi, 16, endpoint=False)
STEEP = {
    "shaft": Track([[0, 0, 0], [0, 50, 0]]),
    "into a shaft": Track([[0, 0, 0], [20, 0, 0], [30, 10, 0], [30, 30, 0], [30, 50, 0], [30, 60, 10], [30, 60, 30]]),
    "wheel": Track(np.column_stack([0 * ANGLES, 20 * np.sin(ANGLES), 20 * np.cos(ANGLES)]).tolist(), closed=True),
    "loop the loop": Track([[a, 15 - 15 * np.cos(a), 15 * np.sin(a) + a] for a in np.linspace(0, 2 * np.pi, 17)]),
    "over once": Track(
        [[0, 0, 0], [0, 0, 30], [0, 15, 45], [0, 30, 30], [0, 28, 0], [20, 20, -30], [40, 10, -40], [20, 0, -60]], True
    ),
    **{
        f"knot {seed}": Track((ring(60, 9) + np.random.default_rng(seed).normal(0, (8, 50, 8), (9, 3))).tolist(), True)
        for seed in range(6)
    },
}


@pytest.mark.parametrize("name", STEEP)
def test_frames_never_flip(name):
    frames = frames_along(STEEP[name], 0.25, name)
    before = frames.rotations[:-1]
    after = frames.rotations[1:]
    twist = np.abs(np.einsum("ni,ni->n", before[:, :, 0], after[:, :, 2]))
    assert twist.max() < np.radians(10)
    assert np.einsum("nij,nij->nj", before, after).min() > 0.9
    assert np.allclose(before @ before.transpose(0, 2, 1), np.eye(3))
    assert np.allclose(np.linalg.det(before), 1)
    gentle = np.abs(before[:, 2, 1]) < 0.8
    assert np.allclose(before[gentle, 2, 0], 0)
    assert not gentle.any() or before[gentle][0, 2, 2] > 0


@pytest.mark.parametrize("name", STEEP)
def test_long_cells_share_a_twist(name):
    rotations = frames_along(STEEP[name], 3, name).rotations
    before = rotations[:-1]
    after = rotations[1:]
    twist = np.einsum("ni,ni->n", before[:, :, 0], after[:, :, 2]) - np.einsum(
        "ni,ni->n", before[:, :, 2], after[:, :, 0]
    )
    assert np.abs(twist / 2).max() < np.sin(np.radians(25))
    assert (np.einsum("nij,nij->nj", before, after) > 0).all()


def test_a_helix_stays_upright_and_a_bank_leans_it():
    helix = [[20 * np.cos(a), 3 * a, 20 * np.sin(a)] for a in np.arange(0, 30, 0.5)]
    assert (frames_along(Track(helix), 1, "").rotations[:, 2, 2] > 0.98).all()
    lean = frames_along(Track([[0, 0, 0], [0, 0, 10, 30]]), 1, "").rotations[:, 2, 0]
    assert np.allclose(np.degrees(np.arcsin(lean)), np.arange(0, 31, 3))


def test_a_point_given_twice_changes_nothing():
    points = ring(9).tolist()
    once, twice = (frames_along(Track(each, True), 1, "") for each in (points, [points[0], *points, points[0]]))
    assert np.array_equal(once.positions, twice.positions)


@pytest.mark.parametrize(
    ("points", "closed", "words"),
    [
        ([[0, 0, 0]], False, "needs 2 different"),
        ([], True, "needs 3 different"),
        ([[0, 0, 0], [0, 0, 0.5]], False, "move them apart"),
        ([[0, 0, 0], [0, 0, 1.5]], False, "room for 1"),
        ([[0, 0, 0], [0, 0, 9], [0, 0, 0]], False, "doubles back"),
        ([[0, 0, 0], [0, 0, 9], [0, 0, 20]], True, "doubles back"),
        ([[0, 0, 0], [0, 0, 1e9]], False, "limit is 250,000"),
    ],
)
def test_a_wrong_track(run, points, closed, words):
    assert words in run("level", block_kit(), level_file("ST/ST", tail=track(points, closed=closed)), status=1)


def test_a_map_that_is_too_wide_for_a_turn_gets_a_warning(run):
    for columns, warned in ((5, False), (9, True)):
        level = level_file("ST.." * columns, tail=track(ring(4).tolist(), closed=True))
        assert ("tight-track" in run("level", block_kit(), level)) == warned
