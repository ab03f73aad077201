"""Light, as the vertex colours of the .glb tell it."""

from pathlib import Path

import numpy as np
import pytest
from support.gltf import Glb
from support.levels import area, level_file, level_json, level_path, track, world_triangles
from support.models import write_boxes

from blocktools.image.images import to_srgb
from blocktools.levels import level_text, read_level

pytestmark = pytest.mark.usefixtures("folder")
NIGHT = '[light]\nsky = "#000000"\ndark = "#000000"\n'
LAMP = 'props = [{{ light = {{ color = "#ff8000", range = {1} }}, at = {0} }}]'


@pytest.fixture
def sample(run):
    run("init")
    return lambda *layers, **parts: run("level", "blocks.toml", level_file(*layers, **parts), "-o", "build/kit")


def corners():
    """Each corner of each triangle: its point, its normal, and its colour in sRGB."""
    glb = Glb(level_path("glb"))
    colors = [glb.corners(glb.names[node["mesh"]], "COLOR_0") for node in glb.json["nodes"] if "mesh" in node]
    return world_triangles(), world_triangles(attribute="NORMAL"), to_srgb(np.concatenate(colors)[..., :3] / 65535)


def light_at(*point, facing=(0, 1, 0)):
    points, normals, colors = corners()
    for number in np.flatnonzero(normals[:, 0] @ facing > 0.99):
        shares = np.linalg.lstsq(np.vstack([points[number].T, np.ones(3)]), (*point, 1), rcond=None)[0]
        if shares.min() > -1e-6 and np.allclose(shares @ points[number], point, atol=1e-4):
            return shares @ colors[number]
    raise AssertionError(f"No face lies at {point}")


def tunnel(length, middle=""):
    """Along x, and open at its right end."""
    wall = "ST.." * length
    return [f"{wall}/{wall}/{wall}", f"{wall}/ST..{middle}/{wall}", f"{wall}/{wall}/{wall}"]


def test_the_sky_lights_tops_most_and_corners_darken(sample):
    sample("/".join(["ST.." * 5] * 3), "ST../ST../ST..", tail='[light]\nsky = "#ff8040"\nocclusion = 0.75')
    assert light_at(3, 1, 1) == pytest.approx(np.array([255, 128, 64]) / 255, abs=0.005)
    assert light_at(0.5, 1, 1)[0] == pytest.approx(0.5, abs=0.005)
    reds = [light_at(4.5, 0.5, 1, facing=(1, 0, 0))[0], light_at(3, 0.5, 2.5, facing=(0, 0, 1))[0], 1]
    assert 0.6 < reds[0] < reds[1] - 0.1 < 0.9
    assert level_json()["lit"] is level_json()["baked"] is True
    assert all("KHR_materials_unlit" in each["extensions"] for each in Glb(level_path("glb")).json["materials"])


def test_the_sky_reaches_a_few_cells_in_unless_the_level_is_cut_out_of_a_world(sample):
    sample(*tunnel(12), head="light = true")
    greys = [light_at(x, 1, 1)[0] for x in (11, 9, 7, 2)]
    assert greys == sorted(greys, reverse=True)
    assert greys[0] > 0.4 > 0.08 > greys[-1]
    sample(*tunnel(12), head='light = true\nouter_faces = "drop"')
    assert light_at(11, 1, 1)[0] < 0.08


@pytest.mark.parametrize(
    ("piece", "passes"), [("ST", False), ("OS>", False), ("GL", True), ("LE", True), ("FE", True), ("SS", True)]
)
def test_what_stops_light(sample, piece, passes):
    sample(*tunnel(8, f"........{piece:.<4}"), head=LAMP.format([2, 1.6, 1], 8), tail=NIGHT)
    red, green, blue = light_at(5, 1, 1)
    assert (red > 0.2, blue) == (passes, 0)
    assert green == pytest.approx(red / 2, abs=0.01)


def test_lava_glows_and_lights_a_cave_orange(sample):
    sample(*tunnel(8, "LA"), tail=NIGHT)
    assert light_at(1.5, 1.5, 1, facing=(1, 0, 0)) == pytest.approx(1)
    red, green, blue = light_at(3, 1, 1)
    assert red > 1.3 * green > 2.6 * blue > 0
    assert not light_at(3, 3, 1).any()


def test_chunks_have_no_seams(sample):
    lights = []
    for chunk in (16, 2):
        sample(*tunnel(9, "....TO"), head=f"light = true\nchunk = {chunk}")
        lights.append([light_at(x, 1, 1.2) for x in np.arange(1, 8, 0.5)])
    assert np.allclose(*lights, atol=1e-4)


@pytest.mark.parametrize("tail", ["", track([[0, 0, 0], [3, 0, 6], [9, 0, 7]])], ids=["flat", "track"])
def test_what_acts_is_lit_as_its_place_is(sample, tail):
    chests = ", ".join(f'{{ piece = "CH", at = [0, 1, {z}], name = "chest{z}", scale = 0.5 }}' for z in (1, 9))
    lamp = '{ light = { color = "#0000ff", range = 5 }, at = [0, 2.5, 1] }'
    sample("/".join(["ST"] * 10), head=f"props = [{chests}, {lamp}]", tail=NIGHT + tail)
    glb = Glb(level_path("glb"))
    meshes = (glb.json["meshes"][node["mesh"]] for node in glb.json["nodes"] if node["name"].startswith("chest"))
    near, far = (glb.accessor(each["primitives"][0]["attributes"]["COLOR_0"]).max(axis=0) for each in meshes)
    assert (near[0], far[2]) == (0, 0)
    assert near[2] > 15_000


def hand_made(run, wall, row, head):
    """A corridor of four cells of 4 units, with something across it."""
    write_boxes("models/floor.obj", {"floor": ((-2, -0.2, -2), (2, 0, 2))})
    write_boxes("models/side.obj", {"a": ((-2, 0, -2), (2, 4, -1.9)), "b": ((-2, 0, 1.9), (2, 4, 2))})
    write_boxes("models/wall.obj", wall)
    Path("kit.toml").write_text('models = "models"\nunit = 4\n')
    legend = '[legend]\nf = ["floor", "side"]\nw = ["floor", "side", "wall"]\nr = "floor"\n'
    run("level", "kit.toml", level_file(row, "r...r...r...r", head=head, tail=NIGHT + legend), "-o", "build/kit")


@pytest.mark.parametrize("sides", [(-0.02, 0.02), (1.9, 2), (-2.1, -1.9), (-0.7, 0.7), (1.4, 2), (0, 0.001)])
@pytest.mark.parametrize("as_a_prop", [False, True])
def test_a_hand_made_wall_stops_light_however_thin_it_is(run, sides, as_a_prop):
    head = LAMP.format([0.5, 2, 0], 20).replace("[{", '[{ piece = "wall", at = [4, 0, 0] }, {' if as_a_prop else "[{")
    hand_made(
        run, {"wall": ((sides[0], 0, -2), (sides[1], 4, 2))}, "f...f...f...f" if as_a_prop else "f...w...f...f", head
    )
    points, normals, colors = corners()
    in_front = points.mean(axis=1) + 0.05 * normals[:, 0]
    is_indoors = (np.abs(in_front - (0, 2, 0))[:, 1:] < (2, 1.9)).all(axis=1) & (in_front[:, 0] < 13)
    is_behind = is_indoors & (points[..., 0].min(axis=1) > 4 + sides[1] - 1e-4)
    assert is_behind.sum() > 100
    assert colors[is_behind].max() == 0
    assert light_at(4 + sides[0], 2, 0, facing=(-1, 0, 0))[0] > 0.4
    assert light_at(0.5, 0, 0)[0] > light_at(-1.9, 0, 1.5)[0] + 0.03 > 0.5  # Within one face of the model.


def test_a_doorway_lets_light_through_and_cutting_up_faces_loses_none(run):
    posts = {"left": ((-0.2, 0, -2), (0.2, 4, -0.9)), "right": ((-0.2, 0, 0.9), (0.2, 4, 2))}
    hand_made(run, posts | {"lintel": ((-0.2, 3, -0.9), (0.2, 4, 0.9))}, "f...w...f...f", LAMP.format([0.5, 2, 0], 20))
    assert light_at(8, 0, 0)[0] > 0.4
    lit = area(world_triangles())
    run("level", "kit.toml", "test.toml", "-o", "build/kit", "--no-light", "--bake")
    assert area(world_triangles()) == pytest.approx(lit)


def test_a_level_keeps_its_light_when_it_is_written():
    for head, tail in (("light = true", ""), ("", "[light]"), ("", NIGHT)):
        level = read_level(level_file("ST", head=head, tail=tail))
        Path("test.toml").write_text(level_text(level))
        assert level.light
        assert read_level("test.toml") == level


@pytest.mark.parametrize(
    ("head", "tail", "words"),
    [
        ("", "[light]\nskye = 1", 'Did you mean "sky"'),
        ("", '[light]\nsky = "white"', "#ff00ff"),
        ("", "[light]\nocclusion = 60", "from 0 to 1"),
        ('sky = "#000000"', "", '"sky" is not a key here'),
        (LAMP.format([1e6, 1e6, 0], 8), "[light]", "Remove what stands far out"),
    ],
)
def test_mistakes(run, head, tail, words):
    run("init")
    assert words in run("level", "blocks.toml", level_file("ST", head=head, tail=tail), status=1)


def test_a_glowing_block_reaches_as_far_among_blocks_off_the_grid(sample):
    reds = []
    for offset in (0, 0.5):
        far_off = "..../..../..../" + "ST.." * 9 + f"\noffset = [{offset}, 0, 0]"
        sample("ST.." * 9, "LA..", far_off, tail=NIGHT)
        reds.append(light_at(5, 1, 0)[0])
    assert reds[1] == pytest.approx(reds[0], abs=0.1)
    assert reds[0] > 0.3


@pytest.mark.parametrize("thickness", [0.4, 0.5, 1, 1.2])
def test_walls_that_overlap_in_a_corner_are_lit_up_to_it(run, thickness):
    half = thickness / 2
    write_boxes("pack/wallWA.obj", {"wall": ((-2, 0, -2 - half), (2, 4, -2 + half))})
    legend = 'legend = { a = ["wall", "wall>"] }'
    level = level_file("a...WA..WA../WA>.", head=f"{legend}\n{LAMP.format([1, 2, 1], 12)}", tail=NIGHT)
    run("level", "pack", level, "--unit", "4", "--name", "kit")
    near_the_corner, middle, at_a_joint = (light_at(x, 2, half - 2, facing=(0, 0, 1))[0] for x in (half - 1.9, 1, 2))
    assert near_the_corner > 0.5 * middle
    assert at_a_joint > 0.9 * middle


def test_stairs_that_are_built_of_boxes_have_no_dark_step(run):
    steps = {f"step{n}": ((-2, 0, 1.5 - n / 2), (2, (n + 1) / 4, 2 - n / 2)) for n in range(8)}
    write_boxes("pack/stairsST.obj", steps)
    write_boxes("pack/floorFL.obj", {"floor": ((-6, -0.2, -6), (6, 0, 6))})
    level = level_file("a", head=f'legend = {{ a = ["FL", "ST"] }}\n{LAMP.format([0, 4, 3], 20)}', tail=NIGHT)
    run("level", "pack", level, "--unit", "4", "--name", "kit")
    risers = [light_at(x, n / 4 + 0.125, 2 - n / 2, facing=(0, 0, 1))[0] for n in range(8) for x in (-0.6, 0.1, 0.7)]
    assert min(risers) > 0.4 * max(risers)
