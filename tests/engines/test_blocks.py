"""Blocks as Panda3D draws them, from the .egg and, through panda3d-gltf, from the .glb."""

from pathlib import Path

import numpy as np
import pytest
from panda3d import core
from support import art
from support.engines import panda
from support.programs import validator_messages

from blocktools.kit.shapes import SHAPES

pytestmark = pytest.mark.usefixtures("folder")

# Where the eye is for each of Blender's views, and what is up in it.
VIEWS = {
    "front": ((0, -3, 0), (0, 0, 1)),
    "back": ((0, 3, 0), (0, 0, 1)),
    "left": ((-3, 0, 0), (0, 0, 1)),
    "right": ((3, 0, 0), (0, 0, 1)),
    "top": ((0, 0, 3), (0, 1, 0)),
    "bottom": ((0, 0, -3), (0, -1, 0)),
}


@pytest.fixture(params=["egg", "glb"])
def block(request):
    def load(name, label):
        return (
            panda.load(f"build/kit/{name}.egg")
            if request.param == "egg"
            else panda.load("build/kit/kit.glb").find(f"**/{label}")
        )

    return load


def seen(model, face, **options):
    eye, up = VIEWS[face]
    return panda.render(model, eye, (0, 0, 0), up, film=1, size=64, **options).astype(int)


def enlarged(tile):
    return tile[..., :3].repeat(4, axis=0).repeat(4, axis=1)


def test_each_face_shows_its_tile_upright_unmirrored_and_texel_for_texel(run, block):
    pixels = np.random.default_rng(0).integers(0, 256, (48, 48, 4)).astype(np.uint8) | np.uint8([0, 0, 0, 255])
    cells = {face: divmod(number + 2, 3) for number, face in enumerate(VIEWS)}
    faces = ", ".join(f'{face} = "{row}-{column}"' for face, (row, column) in cells.items())
    run("export", art.block_set(f"dice = {{ {faces} }}", 'origin = "center"', pixels))
    for face, (row, column) in cells.items():
        assert (
            seen(block("dice", "diceDI"), face) == enlarged(pixels[16 * row :][:16, 16 * column :][:, :16])
        ).all(), face


def test_keys_turns_and_flips(run, block):
    faces = """all = { tile = "0-0", rotate = 90 }, side = { tile = "0-1", flip = "x" }, bottom = "0-2",
        back = { tile = "1-0", flip = "y" }, left = { tile = "1-1", flip = "x", rotate = 270 }""".replace("\n", "")
    run("export", art.block_set(f"dice = {{ {faces} }}", 'origin = "center"'))
    expected = {
        "top": np.rot90(art.tile(0, 0), -1),
        "front": art.tile(0, 1)[:, ::-1],
        "right": art.tile(0, 1)[:, ::-1],
        "bottom": art.tile(0, 2),
        "back": art.tile(1, 0)[::-1],
        "left": np.rot90(art.tile(1, 1)[:, ::-1]),
    }
    for face, tile in expected.items():
        assert (seen(block("dice", "diceDI"), face) == enlarged(tile)).all(), face


def test_glass_has_holes_and_water_blends(run, block):
    pixels = np.full((16, 32, 4), (200, 0, 0, 255), np.uint8)
    pixels[4:12, 4:12, 3] = 0
    pixels[:, 16:, 3] = 128
    run("export", art.block_set('glass = "0-0"\nwater = "0-1"', 'origin = "center"', pixels))
    glass, water = (
        seen(block(*names), "front", background=(0, 0, 200)) for names in (("glass", "glassGL"), ("water", "waterWA"))
    )
    assert glass[32, 32].tolist() == [0, 0, 200]
    assert glass[2, 2].tolist() == [200, 0, 0]
    assert np.abs(water - (100, 0, 100)).max() <= 2


def red_on_a_long_floor(model):
    """The most red in a low view of a floor whose furthest faces are 4 pixels deep."""
    floor = core.NodePath("floor")
    for x in range(-5, 6):
        for y in range(12):
            model.copy_to(floor).set_pos(x, y, -1)
    height = 2.2
    reach = 12 + 2.6
    focal = 256 / np.tan(np.radians(30))
    assert 4 <= focal * height * (1 / (reach - 1) - 1 / reach) < 5.5
    picture = panda.render(floor, (0.2, 12 - 0.5 - reach, height), (0.2, 50, height), size=512, samples=4)
    assert (picture[..., 1] > 200).mean() > 0.2
    return picture[..., 0].max()


@pytest.mark.parametrize("filter", ["nearest", "linear"])
@pytest.mark.parametrize("size", [16, 24, 10])
def test_no_other_tile_bleeds_into_a_long_floor(run, block, filter, size):
    pixels = np.full((3 * size, 3 * size, 4), (255, 0, 0, 255), np.uint8)
    pixels[size:-size, size:-size] = (0, 255, 0, 255)
    ring = "\n".join(f'red{n} = "{n // 3}-{n % 3}"' for n in range(9) if n != 4)
    run("export", art.block_set(f'green = "1-1"\n{ring}', f'tile = {size}\nfilter = "{filter}"', pixels))
    assert red_on_a_long_floor(block("green", "greenGR")) == 0


def test_that_floor_shows_red_without_the_extruded_edges(run):
    run("export", art.block_set('green = "0-0"'))
    sheet = np.full((32, 32, 4), (255, 0, 0, 255), np.uint8)
    sheet[8:24, 8:24] = (0, 255, 0, 255)
    art.save("build/kit/kit.png", sheet)
    assert red_on_a_long_floor(panda.load("build/kit/green.egg")) > 50


def test_the_validator_accepts_every_shape_and_a_retired_id(run):
    shapes = "\n".join(f'{shape} = {{ all = "0-0", shape = "{shape}" }}' for shape in SHAPES if shape != "boxes")
    run("export", art.block_set(shapes + '\ngone = "1-1"'))
    run("export", art.block_set(shapes), "--unlit")
    run("init")
    run("export")
    assert validator_messages("build/kit/kit.glb") == validator_messages("build/meadow/meadow.glb") == []
    damaged = Path("build/kit/kit.glb")
    damaged.write_bytes(damaged.read_bytes().replace(b'"max":[0.5,', b'"max":[0.4,'))
    assert validator_messages(damaged)


def test_panda_plays_an_animated_egg_by_itself(run, folder):
    run("export", art.block_set('lava = { all = { frames = ["0-0", "2-2"], fps = 2 } }'))
    lava = panda.load("build/kit/lava.egg")
    clock = panda.core.ClockObject.get_global_clock()
    seen = set()
    deadline = clock.real_time + 30
    while len(seen) < 2 and clock.real_time < deadline:
        seen.add(tuple(panda.render(lava, (0, -5, 0.5), (0, 0, 0.5), film=1)[120, 120]))
    assert seen == {tuple(art.tile(n, n)[0, 0, :3]) for n in (0, 2)}
