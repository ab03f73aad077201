"""Pieces that choose themselves, as the triangles of the .glb tell it."""

from collections import Counter
from itertools import product
from pathlib import Path

import numpy as np
import pytest
from support import art
from support.gltf import ids
from support.levels import area, level_file, level_json, track, world_triangles
from support.models import write_boxes

pytestmark = pytest.mark.usefixtures("folder")
BACK_LEFT, BACK = "[0, 0.5, 0, 0.5, 1, 1]", "[0, 0.5, 0, 1, 1, 1]"
MEMBERS = f"""
edge     = {{ all = "0-0", shape = "boxes", boxes = [{BACK}] }}
outer    = {{ all = "0-0", shape = "boxes", boxes = [{BACK_LEFT}] }}
inner    = {{ all = "0-0", shape = "boxes", boxes = [{BACK}, [0, 0, 0, 0.5, 0.5, 1]] }}
diagonal = {{ all = "0-0", shape = "boxes", boxes = [{BACK_LEFT}, [0.5, 0, 0, 1, 0.5, 1]] }}
"""
ROLES = 'edge = "edge", outer = "outer", inner = "inner"'


def terrain_kit(roles=ROLES):
    return art.block_set(f'land = {{ all = "0-0", tag = "LA", terrain = {{ {roles} }} }}{MEMBERS}')


def times_covered(triangles, spots):
    """How many of the triangles lie over each spot."""
    flat = triangles[:, :, ::2]
    steps = (spots - flat[:, :1]) @ np.linalg.inv(flat[:, 1:] - flat[:, :1])
    return ((steps > 0).all(axis=2) & (steps.sum(axis=2) < 1)).sum(axis=0)


def first_hits(triangles, points, ways):
    """Where each line first meets a triangle, counted in its ways from its point."""
    first, sides = triangles[:, 0], triangles[:, 1:] - triangles[:, :1]
    systems = np.stack(np.broadcast_arrays(sides[:, None, 0], sides[:, None, 1], -ways), axis=-1)
    u, v, depths = np.linalg.solve(systems, (points - first[:, None])[..., None]).transpose(2, 3, 0, 1)[:, 0]
    return np.where((u >= 0) & (v >= 0) & (u + v <= 1), depths, 1e6).min(axis=0, initial=1e6)


def tags_placed():
    return Counter(each["tag"] for each in level_json()["placements"])


@pytest.mark.parametrize("more", ["", ', diagonal = "diagonal"'])
@pytest.mark.parametrize("seed", range(6))
def test_the_ground_of_a_terrain_is_exactly_the_painted_cells(run, seed, more):
    random = np.random.default_rng(seed)
    is_painted = random.random((9, 11)) < 0.3 + 0.1 * seed
    rows = "/".join("".join("LA.." if each else "...." for each in row) for row in is_painted)
    assert "warning" not in run(
        "level", terrain_kit(ROLES + more), level_file(rows, head=f"bake = {str(seed > 2).lower()}")
    )
    triangles = world_triangles()
    tops = triangles[(triangles[:, :, 1] > 0.999).all(axis=1)]
    spots = random.uniform(-1.4, (11.4, 9.4), (3000, 2))
    columns, lines = np.rint(spots).astype(int).T + 1
    assert times_covered(tops, spots).tolist() == np.pad(is_painted, 1)[lines, columns].tolist()
    assert area(tops) == pytest.approx(is_painted.sum())


def test_baking_drops_the_faces_within_terraces(run):
    run("level", terrain_kit(), level_file("LA..LA../LA..LA..", "LA..LA../LA..LA..", head="bake = true"))
    assert area(world_triangles()) == pytest.approx(24)


def test_terrain_on_a_bend_has_no_cracks(run):
    loop = track([[6, 0, 0], [0, 0, 6], [-6, 0, 0], [0, 0, -6]], closed=True, repeat=True)
    kit = terrain_kit()
    Path(kit).write_text(Path(kit).read_text().replace(f"[{BACK}] }}", f"[{BACK}, [0, 0, 0, 0.5, 0.5, 0.5]] }}"))
    run("level", kit, level_file("LA..LA..LA..", tail=loop))
    triangles = world_triangles()
    angles, radii = np.random.default_rng(0).uniform((0, 5.1), (7, 6.7), (4000, 2)).T
    spots = np.column_stack([np.cos(angles), np.sin(angles)]) * radii[:, None]
    assert set(times_covered(triangles[(triangles[:, :, 1] > 0.999).all(axis=1)], spots).tolist()) == {1}


@pytest.mark.parametrize("shape", ["stairs", "ramp"])
def test_every_arrangement_of_four_slopes_bakes_to_a_closed_form(run, shape):
    squares = list(product(["....", "SLv.", "SL>.", "SL^.", "SL<."], repeat=4))
    rows = ["....".join(a + b for a, b, _, _ in squares), "....".join(c + d for _, _, c, d in squares)]
    kit = art.block_set(f'slope = {{ all = "0-0", tag = "SL", shape = "{shape}", joins = true }}')
    run("level", kit, level_file("/".join(rows)))
    whole = world_triangles()
    assert len(tags_placed()) == 3
    run("level", kit, "test.toml", "--bake", "--no-join-faces")

    baked = world_triangles()
    random = np.random.default_rng(0)
    for left in range(0, 3 * len(squares), 3):
        starts, ways = random.uniform((left - 0.5, 0, -0.5), (left + 1.5, 1, 1.5), (60, 3)), random.normal(size=(60, 3))
        own = (each[np.abs(each[:, :, 0].mean(axis=1) - left - 0.5) < 1.2] for each in (whole, baked))
        assert np.allclose(*(first_hits(each, starts, ways) for each in own), atol=1e-3)


@pytest.mark.parametrize(
    ("rows", "corner"),
    [("SLv.SLv.SLv./SL>.....SL<./SL^.SL^.SL^.", "inner"), ("SL^.SL^.SL^./SL<.....SL>./SLv.SLv.SLv.", "outer")],
)
def test_a_ring_of_slopes_has_four_corners(run, rows, corner):
    run("level", art.block_set('slope = { all = "0-0", tag = "SL", shape = "ramp", joins = true }'), level_file(rows))
    a, b, c = world_triangles().transpose(1, 0, 2)
    assert (np.cross(a, b) * c).sum() / 6 == pytest.approx(2 + 4 * {"inner": 2 / 3, "outer": 1 / 3}[corner])


def test_grass_is_dirt_under_a_cube_and_stays_under_a_flower(run):
    run("init")
    run("level", "blocks.toml", level_file("GB..GB..GB..GB..", "GB..ST..PP.."), "-o", "build/kit")
    assert [each["tag"] for each in level_json()["placements"][:5]] == ["DI", "DI", "GB", "GB", "GB"]


def test_a_fence_that_does_not_join_stays_a_post(run):
    run(
        "level",
        art.block_set('post = { all = "0-0", tag = "PO", shape = "fence", joins = false }'),
        level_file("PO..PO.."),
    )
    assert (tags_placed(), list(ids())) == ({"PO": 2}, ["PO"])


@pytest.mark.parametrize(
    ("roles", "status", "words"),
    [
        ('edge = "edge", outer = "outer"', 1, "Its terrain has no inner"),
        ('edge = "egde", outer = "outer", inner = "inner"', 1, 'for edge: The kit has no piece to place named "egde"'),
        ('edge = "edge", outer = "inner", inner = "inner"', 0, 'the outer "inner" has the form of the inner'),
        ('edge = ["edge", "edge>"], outer = "outer", inner = "inner"', 0, 'turned the wrong way. Write it as "edge".'),
    ],
)
def test_a_missing_or_unfit_member_is_named_by_its_role(run, roles, status, words):
    assert words in run("export", terrain_kit(roles), status=status)


def test_a_family_moves_no_id(run):
    run("export", art.block_set(f'land = {{ all = "0-0", tag = "LA" }}{MEMBERS}'))
    run("export", terrain_kit(), "--locked")


def test_a_member_that_reaches_no_side_is_unfit(run):
    write_boxes("pack/wall.obj", {"wall": ((-0.1, 0, -0.5), (0.1, 1, 0.5))})
    write_boxes("pack/cap.obj", {"cap": ((-0.1, 0, 0), (0.1, 1, 0.2))})
    Path("kit.toml").write_text('models = "pack"\npieces.wall.joins = { straight = "wall", end = "cap" }')
    assert 'the end "cap" has the form of no role' in run("export", "kit.toml")
