import io
import json
import tomllib
from pathlib import Path

import numpy as np
import pytest
from PIL import Image
from support import art
from support.gltf import exported, files_in, ids, table

from blocktools.blocks import starters
from blocktools.blocks.toml_reader import read_block_set
from blocktools.blocks.toml_writer import encode_block_set
from blocktools.kit.block import Face

pytestmark = pytest.mark.usefixtures("folder")


def front(name, kit="kit"):
    """The pixels that a cube's front shows, if its tile is not turned."""
    glb = exported(kit)
    image = Image.open(io.BytesIO(glb.image(glb.material(name)["pbrMetallicRoughness"]["baseColorTexture"])))
    uvs = glb.corners(name, "TEXCOORD_0")[glb.corners(name, "NORMAL")[..., 2] == 1] * image.size
    (left, top) = uvs.min(axis=0).round().astype(int)
    (right, bottom) = uvs.max(axis=0).round().astype(int)
    return np.asarray(image)[top:bottom, left:right]


@pytest.mark.parametrize(
    ("origin", "bounds"),
    [("bottom", [-2, 0, -2, 2, 4, 2]), ("center", [-2, -2, -2, 2, 2, 2]), ("corner", [0, 0, -4, 4, 4, 0])],
)
def test_unit_and_origin(run, origin, bounds):
    run("export", art.block_set('stone = "0-0"', f'unit = 4\norigin = "{origin}"'))
    (row,) = table()["pieces"]
    assert row["min"] + row["max"] == exported().bounds("stoneST") == bounds


def test_a_cube_has_24_vertices_and_36_indices(run):
    run("export", art.block_set('stone = "0-0"\nlog = { side = "0-1", ends = "0-2" }'))
    for name in ("stoneST", "logLO"):
        (primitive,) = exported().primitives(name)
        counts = [
            exported().json["accessors"][i]["count"] for i in (*primitive["attributes"].values(), primitive["indices"])
        ]
        assert counts == [24, 24, 24, 36]


def test_alpha_follows_each_blocks_own_pixels(run):
    pixels = art.grid(1, 3)
    pixels[0, 16, 3] = 0
    pixels[15, 47, 3] = 128
    blocks = (
        'stone = "0-0"\nglass = "0-1"\nwater = { all = "0-1", top = "0-2" }\nforced = { all = "0-2", alpha = "opaque" }'
    )
    run("export", art.block_set(blocks, pixels=pixels))
    glb = exported()
    assert {name: glb.material(name).get("alphaMode") for name in glb.names} == {
        "stoneST": None, "glassGL": "MASK", "waterWA": "BLEND", "forcedFO": None,
    }  # fmt: skip
    assert all(row["primitives"] == 1 for row in table()["pieces"])


def test_a_color_key_makes_holes_and_leaves_no_fringe(run):
    pixels = art.grid(1, 1)
    pixels[:2, :2] = (255, 0, 255, 255)
    run("export", art.block_set('glass = "0-0"', 'color_key = "#FF00FF"', pixels))
    assert (front("glassGL")[..., 3] == 0).sum() == 4
    assert not (front("glassGL")[..., :3] == (255, 0, 255)).all(axis=2).any()


def test_a_grid_with_margin_spacing_and_oblong_tiles(run):
    pixels = np.zeros((40, 60, 4), np.uint8)
    pixels[17:29, 29:53] = tile = np.random.default_rng(1).integers(1, 255, (12, 24, 4))
    run("export", art.block_set('stone = "1-1"', "tile = [24, 12]\nmargin = 3\nspacing = 2", pixels))
    assert (front("stoneST") == tile).all()
    assert Image.open("build/kit/kit.png").size == (64, 32)


_FRAME = {"frame": {"x": 16, "y": 0, "w": 16, "h": 16}}
SHEETS = {
    "starling.xml": '<TextureAtlas imagePath="wrong.png"><SubTexture name="oak.png" x="16" y="0" width="16" height="16"/></TextureAtlas>',
    "generic.xml": '<TextureAtlas imagePath="generic.png"><sprite n="oak.png" x="16" y="0" w="16" h="16"/></TextureAtlas>',
    "hash.json": json.dumps({"frames": {"oak.png": _FRAME}, "meta": {"image": "art\\hash.png"}}),
    "array.json": json.dumps({"frames": [{"filename": "oak", **_FRAME}]}),
}


@pytest.mark.parametrize("sheet", SHEETS)
@pytest.mark.parametrize("start", ["", "\ufeff"])
def test_sprite_sheets(run, sheet, start):
    Path(sheet).write_text(start + SHEETS[sheet], encoding="utf-8")
    art.save(Path(sheet).with_suffix(".png"), art.grid(1, 2))
    Path("kit.toml").write_text(f'atlas = "{sheet}"\n[blocks]\nlog = "oak"\nbeam = "oak.png"')
    run("export", "kit.toml")
    assert (front("logLO") == art.tile(0, 1)).all()
    assert (front("beamBE") == art.tile(0, 1)).all()


def test_a_rotated_and_trimmed_sprite_is_restored(run):
    tile = art.tile(0, 0)
    art.save("sheet.png", np.rot90(tile[4:, 2:12], -1))
    frame = {"frame": {"x": 0, "y": 0, "w": 10, "h": 12}, "rotated": True}
    frame |= {"spriteSourceSize": {"x": 2, "y": 4}, "sourceSize": {"w": 16, "h": 16}}
    Path("sheet.json").write_text(json.dumps({"frames": {"oak": frame}}))
    run("slice", "sheet.json", "-o", "tiles")
    restored = np.asarray(Image.open("tiles/oak.png"))
    assert (restored[4:, 2:12] == tile[4:, 2:12]).all()
    assert (restored[..., 3] > 0).sum() == 120


def test_init_makes_whole_blocks_from_a_folder_of_named_tiles(run):
    names = ["oak_top", "oak_side", "oven_front", "oven_side", "oven_top", "oven_bottom", "stone", "grass_top"]
    for number, name in enumerate(names):
        art.save(f"my tiles/{name}.png", art.lettered((number, 0, 0), 16 + 8 * (name == "stone")))
    art.save("my tiles/empty.png", np.zeros((16, 16, 4), np.uint8))
    run("init", "my tiles")
    assert tomllib.loads(Path("blocks.toml").read_text())["blocks"] == {
        "grass_top": {"all": "grass_top", "tag": "GT"},
        "oak": {"side": "oak_side", "ends": "oak_top", "tag": "OA"},
        "oven": {"front": "oven_front", "side": "oven_side", "top": "oven_top", "bottom": "oven_bottom", "tag": "OV"},
        "stone": {"all": "stone", "tag": "ST"},
    }
    run("export")
    assert (front("stoneST", "my tiles") == art.lettered((6, 0, 0), 24)).all()


def test_init_writes_the_sample_and_never_overwrites(run):
    run("init")
    run("export")
    run("check", "build/meadow/meadow.glb")
    assert len(ids("meadow")) >= 24
    assert "exists already" in run("init", status=1)


def test_the_terrain_preset(run):
    art.save("terrain.png", art.grid(36, 24))
    run("init", "--preset", "terrain")
    run("export")
    rows = {row["name"]: row for row in table("terrain")["pieces"]}
    assert len(rows) == 65
    assert {"oak_planks", "birch_log"} <= rows.keys()
    assert rows["stone"]["min"] == [0, 0, -1]
    assert (front(rows["furnace"]["mesh"], "terrain") == art.tile(2, 12)).all()


def test_slice_writes_each_tile_with_its_alpha(run):
    pixels = art.grid(2, 3)
    pixels[16:, 32:, 3] = 77
    run("slice", art.save("atlas.png", pixels), "-o", "tiles")
    assert len(files_in("tiles")) == 6
    assert (np.asarray(Image.open("tiles/1-2.png")) == pixels[16:, 32:]).all()


def test_settings_in_the_file_come_before_defaults_and_after_flags(run):
    art.block_set('stone = "0-0"', '[export]\noutput = "out"\nformat = ["x"]\nfile-names = "full"', path="sub/kit.toml")
    run("export", "sub/kit.toml")
    assert {path.name for path in files_in("sub/out")} == {"stoneST.x", "kit.png", "kit.tags.json"}
    run("export", "sub/kit.toml", "--format", "glb", "-o", "here")
    assert {path.name for path in files_in("here")} == {"kit.glb", "kit.tags.json"}


def test_a_file_from_windows_gives_the_same_bytes(run):
    run("export", art.block_set('stone = "0-1"'))
    art.save("私の art/sub/atlas.png", art.grid(3, 3))
    Path("私の art/kit.toml").write_bytes("\ufeffatlas = 'sub\\atlas.png'\r\n[blocks]\r\nstone = '00 - 1'".encode())
    run("export", "私の art/kit.toml")
    assert list(files_in("私の art/build").values()) == list(files_in("build").values())


def test_a_block_set_survives_being_written():
    blocks = '"a \\"b\\"" = { top = { tile = "0-0", rotate = 90, flip = "xy" }, all = "駅", boxes = [[0, 0, 0, 1, 0.5, 1]], alpha = "mask" }'
    for path in (
        starters.SAMPLE,
        art.block_set(blocks, 'tile = [8, 4]\nmargin = 1\ncolor_key = "#010203"\n[export]\nfix = true'),
    ):
        original, findings = read_block_set(path)
        Path("copy.toml").write_text(encode_block_set(original), encoding="utf-8")
        assert read_block_set(Path("copy.toml")) == (original, findings) == (original, [])


def test_mirroring_a_turned_face_mirrors_what_is_seen():
    assert Face("a", 90).mirrored() == Face("a", 270, "x")
    assert Face("a", 90, "y").mirrored().mirrored() == Face("a", 90, "y")


@pytest.mark.parametrize(
    ("blocks", "settings", "words"),
    [
        ('bad = "3-0"', "", ['kit.toml:5: block "bad"', "outside the atlas", '"2-2"']),
        ('bad = { side = "0-0" }', "", ['kit.toml:5: block "bad"', "No tile for: top, bottom", '"ends"']),
        ('bad = { al = "0-0" }', "", ['kit.toml:5: block "bad"', '"al" is not a key', 'Did you mean "all"?']),
        ('bad = { all = "0-0", tag = "ST" }', "", ['kit.toml:5: block "bad"', 'also that of "stone"', "another tag"]),
        ('bad = { all = "0-0", tag = "st" }', "", ['block "bad"', "capital"]),
        ('bad = { all = "0-0"', "", ["kit.toml:5", "bad = ", "close each quote and bracket"]),
        ('stone = "0-0"', "", ["kit.toml:5", "only once"]),
        ("bad = 3", "", ['block "bad"', "in quotes"]),
        ('bad = { all = { tile = "0-0", rotate = 45 } }', "", ['block "bad"', "0, 90, 180 or 270"]),
        ('bad = { all = "0-0", shape = "stair" }', "", ['Did you mean "stairs"?']),
        ('bad = { all = "0-0", boxes = [[0, 0, 0, 16, 16, 8]] }', "", ["from 0 to 1"]),
        ("", "tiles = 16", ["kit.toml:2", 'Did you mean "tile"?']),
        ("", "unit = nan", ["kit.toml:2", "unit cannot be"]),
        ("", "tile = 64", ["atlas.png", "holds 0 tiles"]),
        ("", '[export]\nformat = "gbl"', ["[export]", 'Did you mean "glb"?']),
        ("", '[export]\noutput = "a\\tb"', ["backslash"]),
        ('bad = "9-9"\nworse = { all = "0-0", tg = "A1" }', "unit = -1", ['"bad"', '"worse"', "unit", "3 errors"]),
    ],
)
def test_bad_input_names_place_cause_and_remedy_and_changes_nothing(run, blocks, settings, words):
    stone = 'stone = { all = "0-0", tag = "ST" }\n'
    run("export", art.block_set(stone))
    path = art.block_set(stone + blocks, settings)
    before = files_in()
    text = run("export", path, status=1)
    assert all(word in text for word in words), text
    assert files_in() == before
    assert not json.loads(run("check", path, "--json", status=1))["ok"]


@pytest.mark.parametrize(
    ("content", "cause"), [(None, "is missing"), (b"", "cannot be read"), (b"\x89PNG\r\n\x1a\n", "cannot be read")]
)
def test_an_atlas_that_cannot_be_read(run, content, cause):
    path = art.block_set('stone = "0-0"')
    Path("atlas.png").unlink() if content is None else Path("atlas.png").write_bytes(content)
    text = run("export", path, status=1)
    assert cause in text
    assert "atlas.png" in text
    assert not Path("build").exists()


@pytest.mark.parametrize("arguments", [["export"], ["export", "--format", "fbx"], ["nonsense"], ["slice", "a.png"], []])
def test_wrong_usage_is_status_2(run, arguments):
    assert "usage:" in run(*arguments, status=2)


def test_hundreds_of_findings_of_a_kind_stay_readable(run):
    text = run("export", art.block_set("\n".join(f'b{n} = "9-9"' for n in range(400))), status=1)
    assert len(text.splitlines()) == 12
    assert "390 more" in text
    assert "400 errors" in text


@pytest.mark.parametrize("size", [0, 1, 20, 60])
def test_a_tile_that_is_cut_short_is_named(run, size):
    for name in ("stone", "dirt"):
        art.save(f"tiles/{name}.png", art.grid(1, 1))
    run("init", "tiles")
    assert "tile =" not in Path("blocks.toml").read_text()
    Path("tiles/stone.png").write_bytes(Path("tiles/stone.png").read_bytes()[:size])
    assert f"[bad-image] {Path('tiles/stone.png')}" in run("export", status=1)
