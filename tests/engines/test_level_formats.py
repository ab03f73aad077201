"""A level is the same in every format and reader, baked or not."""

import numpy as np
import pytest
from support.engines import assimp, irrlicht, panda
from support.levels import assert_same_triangles, block_kit, level_file, level_json, level_path, track, world_triangles
from support.parts import corners
from support.programs import ROOT, validator_messages

pytestmark = pytest.mark.usefixtures("folder")
LAYERS = "ST..ST..OV>.ST/ST..GL..ST..SL/SR^.ST..RA<.R1", "TR1.SL..LE/PO..ST..OV^", "....SR>"
CURVE = [[0, 0, 0], [4, 1, 6], [12, 0, 7]]


def assert_same_surface(found, expected):
    """A parallelogram may be cut along its other diagonal."""
    areas = [np.cross(each[:, 1] - each[:, 0], each[:, 2] - each[:, 0]) for each in (found, expected)]
    faces_alike = np.abs(areas[0][:, None] - areas[1]).max(axis=2) < 2e-3
    shared = (np.abs(found[:, None, :, None] - expected[:, None]).max(axis=4) < 2e-3).any(axis=3).sum(axis=2)
    assert len(found) == len(expected)
    assert all((faces_alike & (shared >= 2)).any(axis=axis).all() for axis in (0, 1))
    assert areas[0].T @ found.sum(axis=1) == pytest.approx(areas[1].T @ expected.sum(axis=1), abs=0.05)


def assert_readers_agree():
    expected = world_triangles()
    assert validator_messages(level_path("glb")) == []
    assert_same_triangles(panda.triangles(level_path("glb")), expected)
    assert_same_surface(panda.triangles(level_path("egg")), expected)
    for suffix in ("glb", "x"):
        assert_same_triangles(corners(assimp.load(level_path(suffix))), expected)
    parts = irrlicht.load(level_path("x"))
    assert_same_triangles(corners(parts)[:, ::-1] * (1, 1, -1), expected)
    assert all(part.texture for part in parts)


@pytest.mark.parametrize("bake", [[], ["--bake"]])
@pytest.mark.parametrize(
    "tail", ["", track(CURVE, bend=False), track(CURVE, repeat=True)], ids=["flat", "rigid", "bent"]
)
def test_the_three_formats_agree(run, bake, tail):
    level = level_file(*LAYERS, head="chunk = 2", tail=tail)
    run("level", block_kit('origin = "corner"'), level, "--format", "glb,egg,x", *bake)
    assert_readers_agree()


def test_an_x_of_more_than_65535_vertices_is_whole_in_irrlicht(run):
    run("level", block_kit(), level_file("/".join(["ST.." * 60] * 50)), "--format", "x")
    assert len(corners(irrlicht.load(level_path("x")))) == 12 * 3000


@pytest.mark.parametrize("suffix", ["egg", "glb"])
def test_baked_and_instanced_levels_look_alike(run, suffix):
    random = np.random.default_rng(5)
    pieces = np.char.add(
        random.choice(["ST", "ST", "OV", "LE", "SL", "SR", "RA", "PO"], (4, 5, 5)), random.choice([*"v>^<"], (4, 5, 5))
    )
    pieces[random.random(pieces.shape) < 0.25] = "..."
    pieces[3, 4, 2] = "GL."
    level = level_file(*("/".join(map(".".join, layer)) for layer in pieces))
    pictures = []
    for bake in ([], ["--bake"]):
        run("level", block_kit(), level, *bake)
        scene = panda.load(level_path(suffix))
        eyes = [(2 + x, -2 + y, 2 + z) for x, y, z in ((6, -5, 4), (-5, 6, 3), (4, 5, -6), (-6, -4, -3))]
        pictures.append(np.array([panda.render(scene, eye, (2, -2, 2), size=256) for eye in eyes], int))
    assert (pictures[0].max(axis=3) > 0).mean() > 0.3
    assert (np.abs(pictures[0] - pictures[1]).max(axis=3) > 8).mean() < 0.002


def test_a_station_of_the_subway_kit(blender, folder, subway_blend):
    rows = ["R1..A1..A2..A3..R3..", "TR1.B1..B2>.B3..R1..", ":...C1..C2..C3^.TR1."]
    (folder / "test.txt").write_text("".join(f"{':...' * 5}\n{row}\n" for row in rows))
    blender.command("level", subway_blend, "test.txt", "-o", "build/kit", "--locked", "--format", "glb,x")
    places = {
        tag: [row["position"] for row in level_json()["placements"] if row["tag"] == tag] for tag in ("R1", "TR1")
    }
    assert places == {"R1": [[0, 0, 0], [16, 0, 4]], "TR1": [[0, 0, 4], [16, 0, 8]]}
    assert len(corners(irrlicht.load(level_path("x")))) == len(world_triangles())


def test_the_subway_loop(blender, subway_blend):
    output = blender.command("level", subway_blend, ROOT / "examples" / "subway" / "loop.toml", "--locked")
    level = level_json("loop", "subway")
    assert "warning" not in output
    assert level["track"]["closed"]
    assert len(level["grids"]) == len(level["placements"])
    assert validator_messages(level_path("glb", "loop", "subway")) == []
    rails = [row for row in level["placements"] if row["tag"] in ("SW", "R1", "R3")]
    assert [row["cell"][:2] for row in rails] == [[3, line] for line in range(level["cells"]["lines"])]
    assert panda.load(level_path("egg", "loop", "subway")).find_all_textures()
