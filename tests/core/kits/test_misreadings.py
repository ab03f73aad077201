"""Files as people make them are read right, or the finding names the cause."""

import io
import json
import os
import struct
from pathlib import Path

import numpy as np
import pytest
from PIL import Image
from support import art
from support.gltf import exported, ids, table
from support.levels import level_json
from support.programs import IS_WINDOWS, command, memory_cap

from blocktools.cli.host import Host
from blocktools.image.metadata import without_metadata
from blocktools.tiles.atlas import load_atlas
from blocktools.tiles.grid import Grid

pytestmark = pytest.mark.usefixtures("folder")
TWO = 'stone = { all = "0-0", tag = "ST" }\nsand = { all = "0-1", tag = "SA" }'


def frame(x, y, w, h):
    return {"x": x, "y": y, "w": w, "h": h}


def tiles_of(path):
    atlas = load_atlas(Path(path), Grid(), Host().decode)
    return {name: atlas.crop(index).tolist() for index, name in enumerate(atlas.tiles.names)}


def test_aseprites_inner_padding_is_no_part_of_the_tile():
    art.save("sheet.png", np.pad(art.tile(0, 0), ((1, 1), (1, 1), (0, 0))))
    sprite = {"frame": frame(0, 0, 18, 18), "spriteSourceSize": frame(0, 0, 16, 16), "sourceSize": {"w": 16, "h": 16}}
    Path("sheet.json").write_text(json.dumps({"frames": {"stone": sprite}}))
    assert tiles_of("sheet.json") == {"stone": art.tile(0, 0).tolist()}


def test_every_page_of_a_sheet_is_read():
    pages = [
        {
            "image": art.save(f"{n}.png", art.tile(n, 0)).name,
            "frames": [{"filename": f"t{n}", "frame": frame(0, 0, 16, 16)}],
        }
        for n in (0, 1)
    ]
    Path("sheet.json").write_text(json.dumps({"textures": pages}))
    assert tiles_of("sheet.json") == {f"t{n}": art.tile(n, 0).tolist() for n in (0, 1)}


def test_a_sheet_in_utf_16_is_read():
    art.save("sheet.png", art.tile(0, 0))
    text = '<?xml version="1.0" encoding="UTF-16"?><A><SubTexture name="石" x="0" y="0" width="16" height="16"/></A>'
    Path("sheet.xml").write_text(text, encoding="utf-16")
    assert list(tiles_of("sheet.xml")) == ["石"]


@pytest.mark.parametrize(
    ("frames", "image", "code"),
    [
        ('"a": {"frame": %s}, "a": {"frame": %s}', "sheet.png", "repeated-tile"),
        ('"\\ud800": {"frame": %s}, "b": {"frame": %s}', "sheet.png", "encoding"),
        ('"a": {"frame": %s}, "b": {"frame": %s}', "x" * 300, "missing-file"),
    ],
)
def test_a_wrong_sheet_is_a_finding(run, frames, image, code):
    art.save("sheet.png", art.grid(1, 2))
    frames %= tuple(json.dumps(frame(x, 0, 16, 16)) for x in (0, 16))
    Path("page.json").write_text(f'{{"frames": {{{frames}}}, "meta": {{"image": "{image}"}}}}')
    assert f"[{code}] page.json" in run("init", "page.json", status=1)


@pytest.mark.parametrize("flags", [[], ["--tile", "16"]])
def test_the_sheet_beside_a_bare_image_is_used(run, flags):
    art.save("sheet.png", np.hstack([art.tile(0, 0), np.zeros((16, 2, 4), np.uint8), art.tile(0, 1)]))
    sprites = "".join(
        f'<SubTexture name="{name}" x="{x}" y="0" width="16" height="16"/>' for name, x in (("a", 0), ("b", 18))
    )
    Path("sheet.xml").write_text(f'<TextureAtlas imagePath="other.png">{sprites}</TextureAtlas>')
    run("init", "sheet.png", *flags)
    assert 'atlas = "sheet.xml"' in Path("blocks.toml").read_text()
    Path("kit.toml").write_text('atlas = "sheet.png"\n[blocks]\nstone = "b"')
    run("export", "kit.toml")


@pytest.mark.parametrize(
    ("size", "fitting"), [((70, 100), "an image of 96 x 64"), ((52, 70), "spacing 2 with margin 0")]
)
def test_a_grid_that_does_not_fit_names_what_would(run, size, fitting):
    path = art.block_set('a = "0-0"', pixels=np.full((*size, 4), 255, np.uint8))
    assert fitting in run("export", path)
    assert fitting in run("init", "atlas.png")


def test_the_terrain_preset_follows_a_pack_of_twice_the_resolution(run):
    art.save("terrain.png", np.full((1152, 768, 4), 255, np.uint8))
    assert "tile = 32" in run("init", "terrain.png", "--preset", "terrain")
    assert "tile = 32" in Path("blocks.toml").read_text()


def test_tiles_that_are_only_the_colour_key_get_no_block(run):
    pixels = art.grid(1, 2)
    pixels[:, 16:] = (255, 0, 255, 255)
    assert "1 block" in run("init", art.save("atlas.png", pixels), "--color-key", "#ff00ff")


def test_what_a_folder_of_tiles_holds_beside_them_is_named(run):
    for name in ("a.png", "more/b.png", "c.gif", "d.tif"):
        art.save(f"tiles/{name}", art.tile(0, 0))
    assert "c.gif, d.tif, more/" in run("init", "tiles")
    assert "[skipped]" in run("export")


@pytest.mark.skipif(IS_WINDOWS or os.uname().sysname != "Linux", reason="Only Linux allows such names.")
def test_a_file_name_in_shift_jis_is_a_finding(run):
    name = os.fsdecode("石".encode("shift-jis"))
    art.save(f"tiles/{name}.png", art.tile(0, 0))
    assert "[encoding]" in run("init", "tiles", status=1)
    assert "[encoding]" in run("export", art.block_set(TWO, path=f"{name}.toml"), status=1)


def test_a_16_bit_grey_png_keeps_its_clear_colour():
    Path("grey.png").write_bytes(art.grey_16_bit_png())
    assert Host().decode(Path("grey.png"))[0, :, 2:].tolist() == [[0, 255], [128, 0], [128, 255], [255, 255]]


def test_a_png_with_much_metadata_is_read():
    plain = art.save("a.png", art.tile(0, 0)).read_bytes()
    Path("a.png").write_bytes(art.png_with(plain, {b"iTXt": b"XML:com.adobe.xmp\0\0\0\0\0" + b"x" * 1_600_000}))
    assert (Host().decode(Path("a.png")) == art.tile(0, 0)).all()


@pytest.mark.parametrize("progressive", [False, True])
def test_a_jpeg_loses_its_turn_and_its_names_and_keeps_its_scans(progressive):
    exif = Image.Exif()
    files = [io.BytesIO(), io.BytesIO()]
    exif.update({0x0112: 6, 0x013B: "secret"})
    image = Image.fromarray(art.grid(2, 3)[..., :3])
    image.save(files[0], "JPEG", progressive=progressive)
    image.save(files[1], "JPEG", progressive=progressive, exif=exif, comment="secret", xmp=b"secret")
    assert without_metadata(files[1].getvalue() + b"a secret second picture") == files[0].getvalue()


def test_boxes_off_any_grid_stay_few_triangles(run):
    random = np.random.default_rng(1)
    low = random.uniform(0, 0.5, (32, 3))
    boxes = np.hstack([low, low + random.uniform(0.1, 0.5, (32, 3))]).round(4)
    run("export", art.block_set(f'heap = {{ all = "0-0", boxes = {boxes.tolist()} }}'))
    assert table()["pieces"][0]["triangles"] == 384
    assert exported().bounds("heapHE")[1] == boxes[:, 2].min()


def test_too_many_tiles_are_refused_before_the_pixels_are_decoded():
    art.block_set(TWO)
    Path("atlas.png").write_bytes(art.png_file([(b"IHDR", struct.pack(">IIBBBBB", 16_384, 16_384, 8, 6, 0, 0, 0))]))
    assert "1,048,576 tiles" in command("export", "kit.toml", status=1, before=memory_cap(500))


def test_lower_case_tags_are_read_where_they_have_one_meaning(run):
    Path("test.txt").write_text("st..Sa>.sav.")
    run("level", art.block_set(TWO), "test.txt")
    assert [row["tag"] for row in level_json()["placements"]] == ["ST", "SA", "SA"]
    assert '"sav"' in run("level", art.block_set(TWO + '\nx = { all = "0-0", tag = "SAV" }'), "test.txt", status=1)


@pytest.mark.parametrize(
    ("text", "cause"),
    [("ST\tSA\tST\nSA\tSA\tST", "tab"), ("The great hall\nST..SA..", "title"), ("# ST is stone\nST..", "title")],
)
def test_a_tab_or_a_title_is_the_one_thing_named(run, text, cause):
    Path("test.txt").write_text(text)
    (finding,) = json.loads(run("check", art.block_set(TWO), "test.txt", "--json", status=1))["findings"]
    assert cause in finding["cause"]
    assert finding["place"].startswith("test.txt:1:")


def test_a_changed_tag_is_named_at_each_of_its_places_with_what_it_is_now(run):
    Path("a.txt").write_text("ST..SA..ST\n\n.ST>")
    Path("b.toml").write_text("cell_chars = [1, 1]\nmap = '''\n.#\n'''\n[legend]\n'#' = 'ST'")
    run("level", art.block_set(TWO), "a.txt", "b.toml")
    assert level_json("a")["pieces"] == ids()
    assert level_json("b")["pieces"] == {"ST": ids()["ST"]}
    art.block_set(TWO.replace('"ST"', '"RK"'))
    findings = json.loads(run("check", "kit.toml", "a.txt", "b.toml", "--json", status=1))["findings"]
    assert [each["place"] for each in findings] == ["a.txt:1:1", "a.txt:1:9", "a.txt:3:2", "b.toml:3:2"]
    assert all(each["code"] == "retired-tag" and 'RK ("stone")' in each["remedy"] for each in findings)


def test_check_finds_a_level_too_large_as_level_does(run, monkeypatch):
    monkeypatch.setattr("blocktools.base.limits.TEXT_TRIANGLES", 12)
    Path("a.txt").write_text("ST..SA")
    for each in ("check", "level"):
        assert "[too-large]" in run(each, art.block_set(TWO), "a.txt", "--format", "x", status=1)
