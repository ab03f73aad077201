"""Sprites, against a 3D view that panda3d-gltf loads and that shares no code with them."""

import json
import runpy
import sys
from itertools import product
from math import atan, degrees
from pathlib import Path

import numpy as np
import pytest
from panda3d import core
from PIL import Image
from support import art, levels
from support.engines import panda
from support.programs import ROOT, call

EXAMPLE = ROOT / "examples" / "sprites" / "maze.py"
AHEAD = {"north": (0, -1), "east": (1, 0), "south": (0, 1), "west": (-1, 0)}
KIT = "build/kit/kit.glb"


def read(tag, folder="out"):
    table = json.loads(Path(folder, f"{tag}.sprites.json").read_text(encoding="utf-8"))
    return table, np.asarray(Image.open(Path(folder, table["sheet"])))


def sprite(tag, ahead, right):
    table, sheet = read(tag)
    x, y, width, height = next(row for row in table["sprites"] if (row["ahead"], row["right"]) == (ahead, right))[
        "rect"
    ]
    return sheet[y : y + height, x : x + width]


def view_in_3d(kit, cells, column, line, facing, background, shaded, table):
    """Every wall up to the sprites' depth ahead, however far to the side. Z is up here."""
    scene = core.NodePath("maze")
    (x, y) = (AHEAD[facing][0], -AHEAD[facing][1])
    ahead = core.Vec3(x, y, 0)
    here = core.Point3(column, -line, 0)
    for (across, down), tag in cells.items():
        if tag and 0 <= (core.Point3(across, -down, 0) - here).dot(ahead) <= table["depth"]:
            wall = kit[tag].copy_to(scene)
            wall.set_pos(across, -down, 0)
            wall.look_at(wall.get_pos() + ahead)  # A front looks along -Y: at the viewer.
    if shaded:
        scene.set_material_off(1)
        scene.set_color((1, 1, 1, 1), 1)
        lights = {core.AmbientLight(""): 0.62}
        for direction, value in ((ahead, 0.38), ((y, -x, 0), 0.12), ((-y, x, 0), 0.12)):
            lights[light := core.DirectionalLight("")] = value
            light.direction = direction
        for light, value in lights.items():
            light.color = (value, value, value, 1)
            scene.set_light(scene.attach_new_node(light))
    (right, up, behind) = table["lens"]["eye"]
    (width, height) = table["screen"]
    eye = here + core.Vec3(y * right, -x * right, up) - ahead * behind
    fov = 2 * degrees(atan(width / 2 / table["lens"]["focal"]))
    pixels = panda.render(scene, eye, eye + ahead, size=width, background=background, fov=fov)
    return pixels[(width - height) // 2 :][:height].astype(int)


@pytest.mark.parametrize("options", ["", "--unlit", "--depth 5 --width 5 --size 200x120", "--depth 2 --width 3"])
def test_every_view_of_the_example_maze_matches_3d(run, folder, options):
    example = runpy.run_path(str(EXAMPLE))
    paint = example["paint"]
    cells = example["CELLS"]
    background = paint.__globals__["FLOOR"] = example["SKY"]
    run("export", ROOT / "examples" / "maze" / "blocks.toml", "-o", "kit", "--locked")
    model = panda.load("kit/dungeon.glb")
    kit = {}
    for texture in model.find_all_textures():
        texture.minfilter = core.SamplerState.FT_nearest
    for tag in example["WALLS"].values():
        run("sprites", "kit/dungeon.glb", tag, "-o", "out", *options.split())
        kit[tag] = model.find(f"**/*{tag}")
    shares = []
    table = read("WA")[0]
    for (column, line), facing in product((cell for cell, tag in cells.items() if not tag), AHEAD):
        painted = np.asarray(paint(folder / "out", column, line, facing))[..., :3]
        expected = view_in_3d(kit, cells, column, line, facing, background, "--unlit" not in options, table)
        shares.append((np.abs(painted - expected).max(axis=2) > 1).mean())
    print(f"{len(shares)} views, of which the worst differs in {max(shares):.4%} of its pixels")
    assert len(shares) > 250
    assert max(shares) <= 0.002


@pytest.mark.parametrize("settings", ["", 'origin = "center"', 'origin = "corner"\nunit = 4'])
def test_the_front_shows_the_painted_pixels_whatever_the_origin(run, folder, settings):
    run("export", levels.block_kit(settings))
    assert "OV: 13 sprites" in run("sprites", "build/kit/kit.tags.json", "OV", "-o", "out", "--size", "192x160")
    assert np.array_equal(sprite("OV", 1, 0), art.tile(1, 1).repeat(8, axis=0).repeat(8, axis=1))
    table, sheet = read("OV")
    assert table["sprites"][10]["screen"] == [32, 16]
    covered = np.zeros(sheet.shape[:2], int)
    for x, y, width, height in (row["rect"] for row in table["sprites"]):
        covered[y : y + height + 1, x : x + width + 1] += 1
    assert covered.max() == 1
    assert not sheet[covered == 0].any()


def test_glass_keeps_its_alpha_and_holes_are_clear(run, folder):
    run("export", levels.block_kit())
    for tag in ("GL", "LE"):
        run("sprites", KIT, tag, "-o", "out", "--size", "192x160", "--unlit")
    assert np.abs(sprite("GL", 1, 0)[90, 90].astype(int) - (*art.tile(0, 2)[11, 11, :3], 100)).max() <= 2
    assert sprite("LE", 1, 0)[90, 90, 3] == 0
    assert sprite("LE", 1, 0)[2, 2, 3] == 255


def test_a_place_that_shows_nothing_keeps_its_row(run, folder):
    run("export", levels.block_kit())
    run("sprites", KIT, "PO", "-o", "out")
    assert len(read("PO")[0]["sprites"]) == 13
    assert sprite("PO", 0, 1).size == 0


def test_the_example_runs_and_the_same_input_gives_the_same_bytes(run, folder):
    run("export", ROOT / "examples" / "maze" / "blocks.toml", "-o", "kit", "--locked")
    for name in ("壁 1", "out"):
        run("sprites", "kit/dungeon.glb", "WA", "-o", name)
    assert all(path.read_bytes() == Path("壁 1", path.name).read_bytes() for path in Path("out").iterdir())
    call(sys.executable, EXAMPLE, "out", 1, 1, "south", "maze.png")
    assert Image.open("maze.png").size == (320, 240)


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (f"{KIT} st", 'No piece has the tag "st". Did you mean "ST"?'),
        (f"{KIT} oven", 'The tag of that piece is "OV".'),
        (f"{KIT} ../up", "No piece has the tag"),
        ("build/kit/test.level.glb ST", "This is a level."),
    ],
)
def test_refusals(run, folder, arguments, words):
    run("level", levels.block_kit(), levels.level_file("ST"))
    assert words in run("sprites", *arguments.split(), "-o", "out", status=1)
    assert not Path("out").exists()
