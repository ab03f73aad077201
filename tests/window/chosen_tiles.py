"""Kits from tiles that the artist chooses, counting the clicks. This runs inside Blender's window."""

import os
import sys
from pathlib import Path

import bpy
import numpy as np

sys.path.append(str(Path(__file__).parent))

import driver
from driver import click, pause, pick, press, press_in_view, screenshot

MATERIALS = ["wood", "stone", "cobble", "brick", "sandstone"]
OTHERS = [
    "grass",
    "dirt",
    "water",
    "lava",
    "sand",
    "gravel",
    "snow",
    "ice",
    "clay",
    "glass",
    "tree",
    "leaves",
    "pine_tree",
    "pine_needles",
    "pine_wood",
    "furnace",
    "chest",
    "bookshelf",
    "mossycobble",
    "obsidian",
    "cactus",
    "stone_brick",
    "desert_stone",
    "gold_block",
]


def settings():
    return driver.module("read.active").active_settings(bpy.context)


def choose_source(path):
    x, y = yield from click("source", across=0.3)
    yield from press("A", x, y, ctrl=True)
    yield from driver.type_in(str(path), x, y)
    yield from click("blocktools.generate")


def select(*names):
    """In the viewport."""
    for number, name in enumerate(names):
        middle = settings().blocks[name].object.location.copy()
        middle.z += 0.5
        yield from press("LEFTMOUSE", *driver.on_screen(middle), shift=number > 0)


def add_variants(only_the_fence=False):
    x, y = yield from click("blocktools.add_variants", across=0.84)
    screenshot("variants")
    if only_the_fence:
        yield from press("LEFTMOUSE", x - 60, y - 55)
    yield from press("LEFTMOUSE", x - 40, y - 174)


def a_kit_from_a_folder():
    yield from choose_source(os.environ["TEXTURES"])
    yield from pick(*MATERIALS, *OTHERS)
    screenshot("folder")
    yield from pick("Generate")
    assert sorted(settings().blocks.keys()) == sorted(MATERIALS + OTHERS)
    assert bpy.context.collection.name == "textures"
    yield from select(*MATERIALS)
    yield from add_variants()
    yield from select("wood")
    yield from add_variants(only_the_fence=True)
    blocks = settings().blocks
    assert len(blocks) == 40
    assert blocks["wood_fence"].shape == "fence"
    assert blocks["brick_stairs"].shape == "stairs"
    assert blocks["grass"].read().face("front").under == "default_dirt"
    assert blocks["water"].collision == "none"
    print(f"{len(driver.clicks)} clicks")
    assert len(driver.clicks) < 70
    screenshot("kit")


def duplicate_blocks():
    yield from select("cobble")
    x, y = driver.on_screen(settings().blocks["cobble"].object.location)
    for keys in ({"shift": True}, {"shift": True}, {"alt": True}):
        yield from press("D", x, y, **keys)
        yield from press("LEFTMOUSE", x, y := y + 60)
        yield from driver.rest()
    blocks = settings().blocks
    assert len({blocks[name].tag for name in ("cobble", "cobble_2", "cobble_3")}) == 3
    assert len(blocks) == 42
    copy = bpy.context.object.name
    yield from click("blocktools.check", across=0.2)
    yield from click("blocktools.fix_all")
    assert bpy.data.objects[copy].blocktools_skip
    assert len(settings().blocks) == 42
    for _ in range(3):
        yield from press_in_view("Z", ctrl=True)
    assert settings().blocks.keys()[-1] == "cobble_2"
    assert len(bpy.data.collections["textures"].objects) == 41


def a_kit_from_a_bare_image():
    """Its tiles are not of the usual size, and magenta marks their holes."""
    tile = np.full((32, 32, 4), (0.2, 0.5, 0.3, 1), np.float32)
    tile[8:24, 8:24] = 1, 0, 1, 1
    image = bpy.data.images.new("drawn", 160, 96)
    image.pixels.foreach_set(np.tile(tile, (3, 5, 1)).ravel())
    image.save(filepath=str(driver.OUTPUT / "bare.png"))
    yield from choose_source(driver.OUTPUT / "bare.png")
    assert len(driver.picker().board.keys) == 60
    x, y = yield from click("tile", across=0.7)
    for row in (0, 20):
        yield from press("A", x, y - row, ctrl=True)
        yield from driver.type_in("32", x, y - row)
        yield from press("LEFTMOUSE", x, y - 20) if not row else pause()
    yield from driver.type_in("1-", x, y)
    yield from pick("tile_2_4", "tile_1_0")
    screenshot("bare")
    yield from pick("Generate")
    assert settings().blocks.keys() == ["tile_1_1", "tile_1_2", "tile_1_3", "tile_1_4", "tile_2_4"]
    assert settings().tile[:] == (32, 32)
    assert bpy.data.collections["textures"].blocktools.tile[:] == (16, 16)

    def magenta():
        red, green, blue = driver.screen_pixels()[:, : driver.sidebar().x].transpose(2, 0, 1)
        return np.count_nonzero((red > 100) & (blue > 100) & (green < 40))

    assert magenta() > 1000
    settings().color_key = (1, 0, 1)
    settings().use_color_key = True
    yield from pause(8)
    screenshot("keyed")
    assert magenta() == 0


def script():
    yield from driver.open_tab()
    yield from a_kit_from_a_folder()
    yield from duplicate_blocks()
    yield from a_kit_from_a_bare_image()


driver.play(script())
