"""Animations keep every frame and their timing, as .mcmeta, Aseprite and Tiled define them."""

import json
from itertools import groupby
from pathlib import Path

import numpy as np
import pytest
from support import art
from support.gltf import exported, table

pytestmark = pytest.mark.usefixtures("folder")


def shades(count, columns=None):
    """Tile n is of the red 10 n."""
    tiles = np.full((count, 16, 16, 4), 255, np.uint8)
    tiles[..., 0] = np.arange(count)[:, None, None] * 10
    columns = columns or count
    return tiles.reshape(-1, columns, 16, 16, 4).swapaxes(1, 2).reshape(-1, columns * 16, 4)


def played(name):
    """Each colour that the block shows in turn, as its red over 10, with its milliseconds."""
    row = next(row for row in table()["pieces"] if row["name"] == name)
    (animation,) = row.get("animations", [{"fps": 1, "offsets": [(0, 0)]}])
    glb = exported()
    pixels = glb.pixels(glb.material(row["mesh"])["pbrMetallicRoughness"]["baseColorTexture"])
    middle = glb.corners(row["mesh"], "TEXCOORD_0")[0].mean(axis=0)
    spots = ((middle + animation["offsets"]) * pixels.shape[1::-1]).astype(int)
    reds = (pixels[spots[:, 1], spots[:, 0], 0] / 10).tolist()
    return [(red, len(list(steps)) * 1000 / animation["fps"]) for red, steps in groupby(reds)]


def block_set(atlas, *names):
    Path("kit.toml").write_text(f'atlas = "{atlas}"\n[blocks]\n' + "".join(f'"{name}" = "{name}"\n' for name in names))
    return "kit.toml"


def mcmeta(pixels, **animation):
    art.save("tiles/lamp.png", pixels)
    Path("tiles/lamp.png.mcmeta").write_text(json.dumps({"animation": animation}))
    return block_set("tiles", "lamp")


def aseprite(frames, tags):
    art.save("sheet.png", shades(len(frames)))
    rect = {"y": 0, "w": 16, "h": 16}
    rows = {
        f"{name}.aseprite": {"frame": rect | {"x": 16 * n}, "duration": time} for n, (name, time) in enumerate(frames)
    }
    marks = [{"name": name, "from": first, "to": last, "direction": "forward"} for name, first, last in tags]
    Path("sheet.json").write_text(json.dumps({"frames": rows, "meta": {"image": "sheet.png", "frameTags": marks}}))


def test_a_mcmeta_gives_the_size_of_its_frames_which_count_row_by_row(run):
    run("export", mcmeta(shades(4, 2), frametime=4, width=16, height=16, frames=[0, 1, {"index": 2, "time": 6}, 9, 3]))
    assert played("lamp") == [(0, 200), (1, 200), (2, 300), (3, 200)]


def test_frames_that_fade_get_steps_between_them(run):
    run("export", mcmeta(shades(9, 1), frametime=40, interpolate=True, frames=[0, 8]))
    assert played("lamp") == [(step / 2, 125) for step in (*range(16), *range(16, 0, -1))]


def test_a_very_long_frame_is_named_and_ends_in_no_traceback(run):
    formats = "--format", "glb,egg,godot,luanti"
    assert "rough-timing" in run("export", mcmeta(shades(2, 1), frames=[0, {"index": 1, "time": 10**6}]), *formats)
    assert "rough-timing" not in run("export", mcmeta(shades(2, 1), frametime=10**6), *formats)
    assert played("lamp") == [(number, pytest.approx(5e7)) for number in (0, 1)]


@pytest.mark.parametrize("times", [(2000, 83, 83, 83), (67, 1000, 42, 83, 2000, 42, 2000), (100, 300)])
def test_each_frame_of_a_tag_keeps_its_time_and_takes_one_cell(run, times):
    aseprite([(f"eye {n}", time) for n, time in enumerate(times)], [("blink", 0, len(times) - 1), ("unused", 7, 9)])
    assert "warning" not in run("export", block_set("sheet.json", "blink"))
    assert played("blink") == [(n, pytest.approx(time, rel=0.07)) for n, time in enumerate(times)]
    assert len(set(map(tuple, table()["pieces"][0]["animations"][0]["offsets"]))) == len(times)


@pytest.mark.parametrize(
    ("tags", "frames", "is_sure"),
    [
        ([("flow", 0, 2), ("it", 0, 2)], [3, 4, 5], True),
        ([("all", 0, 2), ("start", 0, 1), ("end", 0, 1), ("it", 2, 2)], [5], True),
        ([("flow", 0, 2), ("it", 3, 5)], [3, 4, 5], True),
        ([("it", 1, 2)], [1, 2], False),
    ],
)
def test_a_tag_counts_the_frames_of_its_own_file(run, tags, frames, is_sure):
    aseprite([(f"{name} {n}", 100) for name in ("water", "lava") for n in range(3)], tags)
    assert ("does not say" not in run("export", block_set("sheet.json", "it"))) == is_sure
    assert [red for red, _ in played("it")] == frames


@pytest.mark.parametrize(("alpha", "mode"), [(0, "MASK"), (100, "BLEND")])
def test_a_later_frame_decides_the_alpha_too(run, alpha, mode):
    pixels = shades(3)
    pixels[:, 24:32, 3] = alpha
    run("export", art.block_set('fire = { all = { frames = ["0-0", "0-1"] } }\nstone = "0-0"', pixels=pixels))
    assert [exported().material(name).get("alphaMode") for name in ("fireFI", "stoneST")] == [mode, None]


def test_a_tiled_tileset_beside_an_image_gives_its_grid_names_and_animations(run):
    pixels = np.full((2 + 2 * 18, 2 + 3 * 18, 4), 255, np.uint8)
    for n in range(6):
        pixels[2 + n // 3 * 18 :, 2 + n % 3 * 18 :][:16, :16, 0] = 10 * n
    art.save("art/picture.png", pixels)
    Path("art/set.tsx").write_text("""<?xml version="1.0" encoding="UTF-8"?>
<tileset version="1.10" name="set" tilewidth="16" tileheight="16" spacing="2" margin="2" tilecount="6" columns="3">
 <image source="picture.png" width="56" height="38"/>
 <tile id="0" type="stone"/>
 <tile id="1" class="solid"/><tile id="2" class="solid"/>
 <tile id="3"><properties><property name="name" value="lava"/></properties>
  <animation><frame tileid="3" duration="100"/><frame tileid="4" duration="250"/></animation></tile>
</tileset>""")
    run("init", "art/picture.png", "-o", "kit.toml")
    assert "warning" not in run("export", "kit.toml")
    assert {row["name"] for row in table()["pieces"]} == {"stone", "lava", "tile_0_1", "tile_0_2", "tile_1_2"}
    assert (played("lava"), played("tile_1_2")[0][0]) == ([(3, 100), (4, 250)], 5)
    run("export", block_set("art/set.tsx", "1-0"))
    assert played("1-0") == [(3, 100), (4, 250)]


def test_a_tileset_may_be_a_collection_of_images(run):
    for n, name in enumerate(("sand", "mud")):
        art.save(f"{name}.png", shades(2)[:, 16 * n :][:, :16])
    tiles = '<tile id="4"><image source="sand.png"/></tile><tile id="9"><image source="mud.png"/></tile>'
    Path("set.tsx").write_text(f'<tileset tilewidth="16" tileheight="16">{tiles}</tileset>')
    run("export", block_set("set.tsx", "mud"))
    assert played("mud")[0][0] == 1


def test_grey_grass_gets_a_tint_from_init_and_else_a_note(run):
    for name in ("grass_block_top", "oak_leaves", "stone"):
        art.save(f"tiles/{name}.png", art.lettered((120, 120, 120)))
    assert "grey, as those are that a game colours: oak_leaves." in run(
        "export", block_set("tiles", "oak_leaves", "stone")
    )
    assert "no-tint" not in run("init", "tiles")
    assert Path("blocks.toml").read_text().count("tint") == 2
