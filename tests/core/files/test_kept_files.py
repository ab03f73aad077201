"""A file that stays from an earlier export is right, or is named as stale. None is lost without a word."""

import difflib
import json
import re
from pathlib import Path

import pytest
from support import art
from support.gltf import files_in, table
from support.gltf_files import Gltf

pytestmark = pytest.mark.usefixtures("folder")
OUT = Path("build/kit")
GLB = OUT / "kit.glb"


def kit(stone="0-0", more=""):
    return art.block_set(f'stone = {{ all = "{stone}", tag = "ST" }}\ndirt = {{ all = "0-1", tag = "DI" }}\n{more}')


def test_eggs_are_the_same_beside_x_files(run):
    for name, maps in (("a", ["baseColorTexture", "normalTexture"]), ("b", ["baseColorTexture"])):
        file = Gltf()
        textures = {key: file.texture(len(name + key) + ord(name) % 4) for key in maps}
        colored = {"pbrMetallicRoughness": {"baseColorTexture": textures.pop("baseColorTexture")}}
        file.primitive["material"] = file.add("materials", colored | textures)
        for image in file.json["images"]:
            image["name"] = "t"
        file.save(f"pack/{name}.glb")
    written = {}
    for formats in ("egg", "x", "egg,x"):
        run("export", "pack", "--format", formats, "-o", formats)
        written[formats] = {path.name: data for path, data in files_in(formats).items() if path.suffix != ".json"}
    assert written["egg"].items() <= written["egg,x"].items()
    assert written["x"].items() <= written["egg,x"].items()


def test_an_egg_that_a_new_sheet_would_break_is_written_again(run):
    run("export", kit(), "--format", "glb,egg")
    assert "stale" not in run("export", kit("1-1"), "--format", "glb,x")
    run("check", GLB)
    run("export", "kit.toml", "--format", "egg", "-o", "fresh")
    assert (OUT / "stone.egg").read_bytes() == Path("fresh/stone.egg").read_bytes()


@pytest.mark.parametrize(("other", "stale"), [("egg", "kit.png"), ("godot", "kit.godot.png"), ("luanti", "kit_stone")])
def test_a_repainted_tile_makes_the_other_formats_stale_until_it_is_painted_back(run, other, stale):
    run("export", kit(), "--format", f"glb,{other}")
    pixels = art.grid(3, 3)
    pixels[0, 0] = 255
    art.save("atlas.png", pixels)
    assert stale in run("export", "kit.toml", "--format", "glb")
    assert stale in run("check", GLB, status=1)
    assert "stale" not in run("export", kit(), "--format", "glb")
    run("check", GLB)


def test_two_exports_with_their_own_settings_share_a_folder(run):
    for _ in range(2):
        assert "stale" not in run("export", kit(), "--format", "egg", "--unlit")
        assert "stale" not in run("export", "kit.toml", "--format", "glb")


@pytest.mark.parametrize("source", ["kit.toml", GLB])
@pytest.mark.parametrize(("formats", "by_a_tile"), [("glb", True), ("godot", False)])
def test_a_level_is_stale_when_what_it_holds_has_changed(run, source, formats, by_a_tile):
    Path("hall.txt").write_text("ST")

    def is_stale(**changes):
        text = run("export", kit(**changes), "--format", "glb,godot")
        run("check", GLB, status=int("stale-files" in text))
        run("level", source, "hall.txt", "--format", formats)
        return "hall.level.json" in text

    assert not is_stale()
    assert not is_stale()
    assert source == GLB or not is_stale(more='sand = "2-2"')
    assert is_stale(stone="1-1") == by_a_tile
    assert is_stale(stone='1-1", collision = "none')


def test_a_level_keeps_its_other_formats_and_names_them_when_they_are_stale(run):
    Path("hall.txt").write_text("ST")
    run("level", kit(), "hall.txt", "--format", "glb,godot")
    assert "stale" not in run("level", "kit.toml", "hall.txt")
    assert (OUT / "hall.level.tscn").exists()
    Path("hall.txt").write_text("ST..DI")
    assert "out of date: hall.level.tscn." in run("level", "kit.toml", "hall.txt")
    assert "hall.level.tscn" in run("check", GLB, status=1)
    run("level", "kit.toml", "hall.txt", "--format", "glb,egg,godot")
    run("check", GLB)


def test_a_level_does_not_replace_another_of_its_name(run):
    for folder in map(Path, ("w1", "w2")):
        folder.mkdir()
        (folder / "hall.txt").write_text("ST")
    run("level", kit(), "w1/hall.txt")
    assert "the level of w1/hall.txt" in run("level", "kit.toml", "w2/hall.txt", status=1)
    assert "the level of w1/hall.txt" in run("level", GLB, "w2/hall.txt", status=1)
    run("level", GLB, "w1/hall.txt")
    run("level", "kit.toml", "w1/hall.txt")
    Path("w1/hall.txt").unlink()
    run("level", "kit.toml", "w2/hall.txt")


def test_the_remedy_for_a_renamed_level_works(run):
    Path("hall.txt").write_text("ST")
    run("level", kit(), "hall.txt", "--format", "glb,egg,godot")
    Path("hall.txt").rename("room.txt")
    text = run("level", "kit.toml", "room.txt", "--format", "glb,egg,godot")
    for name in re.search(r"delete (.*)\.\n", text)[1].split(", "):
        (OUT / name).unlink()
    assert not list(OUT.glob("hall*"))
    Path("room.txt").rename("Room.txt")
    assert "warning" not in run("level", "kit.toml", "Room.txt", "--format", "glb,egg,godot")
    assert {path.name[:4] for path in OUT.glob("*level*") if path.name[0] != "."} == {"Room"}
    run("check", GLB)


@pytest.mark.parametrize("name", ["kit.tags.json", "hall.level.json"])
def test_a_listing_that_was_edited_by_hand_is_protected(run, name):
    Path("hall.txt").write_text("ST")
    run("level", kit(), "hall.txt")
    path = OUT / name
    path.write_bytes(path.read_bytes().replace(b"\n", b"\r\n"))
    run("level", "kit.toml", "hall.txt")
    for edited in (path.read_text().replace('"unit"', '"mine": 1, "unit"'), json.dumps(json.loads(path.read_text()))):
        path.write_text(edited)
        assert name in run("level", "kit.toml", "hall.txt", status=1)
        assert path.read_text() == edited
    run("level", "kit.toml", "hall.txt", "--overwrite")


def test_new_pieces_change_only_their_own_lines_of_the_library(run):
    def lines(count):
        run("export", art.block_set("\n".join(f'b{n} = "{n % 3}-0"' for n in range(count))), "--format", "godot")
        return (OUT / "kit.tres").read_text().splitlines()

    changes = [line[0] for line in difflib.ndiff(lines(48), lines(50)) if line[0] in "+-"]
    assert set(changes) == {"+"}
    assert len(changes) < 30
    assert "kit.tres" in table()["files"]
