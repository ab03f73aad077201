"""What an export may do to a folder."""

import os
import re
import struct
import sys
import zlib
from pathlib import Path

import pytest
from support import art
from support.gltf import files_in
from support.programs import ENVIRONMENT, call, command, memory_cap

from blocktools.base import limits

pytestmark = pytest.mark.usefixtures("folder")
COMMAND = (sys.executable, "-m", "blocktools")


def blocks(*names):
    return "\n".join(f'"{name}" = "0-{len(name) % 3}"' for name in names)


def test_the_same_blocks_in_any_order_and_process_give_the_same_bytes():
    for seed, names in enumerate((["a", "bb", "ccc"], ["ccc", "a", "bb"])):
        path = art.block_set(blocks(*names), path=f"{seed}/kit.toml")
        call(*COMMAND, "export", path, "--format", "glb,egg,x", env=ENVIRONMENT | {"PYTHONHASHSEED": str(seed)})
    first, second = ({path.name: data for path, data in files_in(f"{seed}/build").items()} for seed in (0, 1))
    assert first == second
    assert len(first) == 9


def test_an_unchanged_file_is_not_rewritten(run):
    run("export", art.block_set(blocks("a")))
    before = {path: path.stat().st_ino for path in files_in()}
    assert "4 unchanged" in run("export", "kit.toml")
    assert {path: path.stat().st_ino for path in files_in()} == before


def test_only_the_files_of_a_piece_that_is_gone_are_removed(run):
    run("export", art.block_set(blocks("a", "b")), "-o", "models")
    for name in ("b.x", "mine.egg"):
        Path("models", name).write_text("mine")
    assert "removed b.egg" in run("export", art.block_set(blocks("a")), "-o", "models")
    assert {path.name for path in files_in("models")} == {
        "a.egg",
        "b.x",
        "mine.egg",
        "kit.glb",
        "kit.png",
        "kit.tags.json",
    }


def test_output_that_was_checked_out_with_crlf_is_still_ours(run):
    run("export", art.block_set(blocks("a", "b")), "--format", "glb,egg,x", "--table", "cpp")
    for path, data in files_in().items():
        if path.suffix not in (".png", ".glb"):
            path.write_bytes(data.replace(b"\r\n", b"\n").replace(b"\n", b"\r\n"))
    run("check", "build/kit/kit.glb")
    assert "removed b.egg, b.x" in run("export", art.block_set(blocks("a")), "--format", "glb,egg,x")


def test_an_x_names_its_images_in_ascii(run):
    for kit, tile in (("駅", "a"), ("壁", "bb")):
        run("export", art.block_set(blocks(tile), f'name = "{kit}"'), "--format", "egg,x", "-o", "out", "--new-lock")
        image = re.search(r'TextureFilename { "(.*)"', Path(f"out/{tile}.x").read_text(encoding="ascii"))[1]
        assert Path("out", image).read_bytes() == Path(f"out/{kit}.png").read_bytes()
    assert len(list(Path("out").glob("*.png"))) == 4


def test_files_of_formats_that_are_no_longer_asked_for(run):
    run("export", art.block_set(blocks("a", "b")), "--format", "egg,x", "--table", "cpp")
    assert "stale" not in run("export", "kit.toml", "--format", "glb")
    text = run("export", art.block_set(blocks("a")), "--format", "egg")
    assert "removed b.egg, b.x" in text
    assert "out of date: kit.glb, kit_tags.hpp." in text


def test_a_table_cannot_lead_the_clean_up_outside_the_folder(run):
    run("export", art.block_set(blocks("a", "b")), "-o", "models")
    Path("keep.egg").write_bytes(Path("models/b.egg").read_bytes())  # As ours in all but its place.
    listing = Path("models/kit.tags.json")
    listing.write_text(listing.read_text().replace('"file": "b"', '"file": "../keep"').replace("b.egg", "../keep.egg"))
    run("export", art.block_set(blocks("a")), "-o", "models", "--overwrite")
    assert Path("keep.egg").exists()


def test_another_kits_files_are_never_overwritten(run):
    run("export", art.block_set(blocks("stone")), "-o", "models")
    before = files_in("models")
    text = run("export", art.block_set(blocks("Stone", "x", "y"), path="other.toml"), "-o", "models", status=1)
    assert 'a file of the kit "kit"' in text
    assert files_in("models") == before
    assert not Path("other.lock.json").exists()


def test_a_level_outlives_the_kits_next_export_and_is_safe_from_other_kits(run):
    Path("hall.txt").write_text("ST")
    run("level", art.block_set(blocks("stone")), "hall.txt", "-o", "models")
    before = files_in("models")
    assert '"hall_level.png"' in Path("models/hall.level.egg").read_text()
    run("export", art.block_set(blocks("stone", "a")), "-o", "models")
    other = art.block_set(blocks("stairs"), path="other.toml")
    assert 'a level of the kit "kit"' in run("level", other, "hall.txt", "-o", "models", status=1)
    changed = {path.name for path, data in before.items() if path.read_bytes() != data}
    assert "kit.png" in changed
    assert not any(name.startswith("hall") for name in changed)


def test_the_atlas_is_never_overwritten(run):
    assert "a source of this kit" in run("export", art.block_set(blocks("a"), 'name = "atlas"'), "-o", ".", status=1)


def test_several_kits_get_a_folder_each_and_one_error_stops_all(run):
    sources = art.block_set(blocks("a"), path="one.toml"), art.block_set(blocks("b"), path="two.toml")
    run("export", *sources, "-o", "out", "--locked", status=1)
    assert not Path("out").exists()
    run("export", *sources, "-o", "out")
    assert Path("out/one/a.egg").exists()
    assert Path("out/two/b.egg").exists()


def test_names_stay_inside_the_folder_and_apart_from_each_other(run):
    run("export", art.block_set(blocks("../../a", "A", "a", "con"), 'name = "../up"'), "-o", "out")
    assert {path.as_posix() for path in files_in() if path.suffix != ".png"} == {
        "kit.toml", "___up.lock.json", "out/___up.glb", "out/___up.tags.json",
        "out/______a.egg", "out/A.egg", "out/aA3.egg", "out/con_.egg",
    }  # fmt: skip


def huge_png():
    header = b"IHDR" + struct.pack(">IIBBBBB", 60_000, 60_000, 8, 6, 0, 0, 0)
    Path("atlas.png").write_bytes(b"\x89PNG\r\n\x1a\n\0\0\0\r" + header + struct.pack(">I", zlib.crc32(header)))


@pytest.mark.parametrize(
    ("spoil", "limit"),
    [
        (huge_png, "16,384"),
        (lambda: art.block_set(blocks(*map(str, range(limits.BLOCKS + 1)))), "30,000"),
        (lambda: art.block_set(blocks("a"), "tile = 1", art.grid(40, 40)), "262,144"),
        (lambda: os.truncate("kit.toml", 2**30), "64 MB"),
    ],
)
def test_input_past_a_limit_is_refused_before_memory_is_taken(spoil, limit):
    art.block_set(blocks("a"))
    spoil()
    text = command("export", "kit.toml", status=1, before=memory_cap(500))
    assert limit in text
    assert "Traceback" not in text


def test_the_table_lands_after_every_other_file(run, monkeypatch):
    landed = []
    replace = os.replace
    monkeypatch.setattr(os, "replace", lambda old, new: landed.append(Path(new).name) or replace(old, new))
    Path("hall.txt").write_text("ST")
    run("level", art.block_set(blocks("stone")), "hall.txt", "--table", "py")
    names = [name for name in landed if "." in name[1:]]
    assert names[-2:] == ["hall.level.json", "kit.tags.json"]
    assert names.index("kit.lock.json") < names.index("kit.glb")


@pytest.mark.parametrize("name", ["blocks.toml", "meadow.png"])
def test_init_replaces_no_file(run, name):
    Path(name).write_text("mine")
    assert "exists already" in run("init", status=1)
    assert files_in() == {Path(name): b"mine"}
