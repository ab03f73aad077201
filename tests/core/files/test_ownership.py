"""We replace and delete only what we wrote."""

import json
import os
import random
import shutil
from pathlib import Path

import pytest
from support import art
from support.gltf import files_in
from support.programs import IS_WINDOWS

from blocktools.cli.command import main
from blocktools.cli.host import Host

pytestmark = pytest.mark.usefixtures("folder")
needs_links = pytest.mark.skipif(IS_WINDOWS, reason="Windows lets only administrators make symbolic links.")


def kit(*names, tile="0-0"):
    return art.block_set("\n".join(f'{name} = "{tile}"' for name in names), path="castle.toml")


@pytest.mark.parametrize("name", ["castle.png", "castle.glb", "stone.egg", "Stone.EGG", "castle.tags.json"])
def test_a_users_file_is_replaced_only_with_overwrite(run, name):
    kit("stone")
    Path(name).write_text("mine")
    before = files_in()
    for command in ("check", "export"):
        text = run(command, "castle.toml", "-o", ".", status=1)
        assert name in text
        assert "--overwrite" in text
    assert files_in() == before
    run("export", "castle.toml", "-o", ".", "--overwrite")
    run("check", "castle.glb")


def test_a_file_that_was_changed_after_its_export_is_neither_replaced_nor_removed(run):
    run("export", kit("stone", "sand"), "-o", "out")
    Path("out/stone.egg").write_text(mine := Path("out/stone.egg").read_text() + "// Tuned by hand.")
    assert "changed after its export" in run("export", "castle.toml", "-o", "out", status=1)
    run("export", kit("sand"), "-o", "out")
    assert Path("out/stone.egg").read_text() == mine


def test_slice_spares_repainted_tiles(run):
    art.save("atlas.png", art.grid(2, 2))
    for _ in range(2):
        run("slice", "atlas.png", "-o", "tiles")
    painted = art.save("tiles/0-1.png", art.tile(5, 5)).read_bytes()
    assert "0-1.png" in run("slice", "atlas.png", "-o", "tiles", status=1)
    assert Path("tiles/0-1.png").read_bytes() == painted
    run("slice", "atlas.png", "-o", "tiles", "--overwrite")


@pytest.mark.parametrize("link", [pytest.param(os.symlink, marks=needs_links), os.link])
def test_what_was_read_is_not_replaced_through_a_link_even_with_overwrite(run, link):
    kit("stone")
    Path("out").mkdir()
    link(Path("atlas.png").rename("out/castle.png"), "atlas.png")
    assert "a source of this kit" in run("export", "castle.toml", "-o", "out", "--overwrite", status=1)


def test_a_new_lock_replaces_neither_the_sprite_sheet_nor_another_file(run):
    art.save("sheet.png", art.grid(1, 1))
    Path("sheet.json").write_text('{"frames": {"a": {"frame": {"x": 0, "y": 0, "w": 16, "h": 16}}}}')
    Path("kit.toml").write_text('atlas = "sheet.json"\n[blocks]\na = "a"')
    Path("package.json").write_text("{}")
    before = files_in()
    assert "a source" in run("export", "kit.toml", "--lock", "sheet.json", "--new-lock", "--overwrite", status=1)
    assert "no lock" in run("export", "kit.toml", "--lock", "package.json", "--new-lock", status=1)
    assert files_in() == before


def test_a_piece_whose_name_changes_its_case_leaves_one_file(run):
    for name in ("Stone", "stone"):
        run("export", art.block_set(f'{name} = {{ all = "0-0", tag = "ST" }}'))
    assert [path.name for path in Path("build/kit").glob("*.egg")] == ["stone.egg"]


def test_check_names_files_and_levels_that_are_out_of_date(run):
    Path("hall.txt").write_text("ST..SA")
    run("level", kit("stone", "sand"), "hall.txt", "-o", "out")
    assert "warning [retired-tag]" in run("export", kit("stone"), "-o", "out", "--format", "glb")
    run("export", "castle.toml", "-o", "out", "--format", "glb")
    text = run("check", "out/castle.glb", status=1)
    assert "stone.egg" in text
    assert 'The tag SA is retired. It was that of "sand".' in text


@pytest.mark.parametrize(
    "text",
    [
        '{"version": 1, "kit": "a\\q",\n',
        '{"version": 1, "kit": "\\ud800",\n',
        "[",
        "\0",
        '{"version": 1, "kit": "b", "files": 3,\n',
    ],
)
def test_a_damaged_listing_in_the_folder_is_left_alone(run, text):
    Path("out").mkdir()
    for name in ("a.level.json", "a.tags.json", ".a.unfinished.json"):
        Path("out", name).write_text(text)
    run("export", kit("stone"), "-o", "out")
    assert Path("out/a.level.json").read_text() == text


def test_a_table_with_conflict_marks_is_built_again(run):
    run("export", kit("stone"), "-o", "out")
    ours = Path("out/castle.tags.json").read_text()
    run("export", kit("stone", tile="1-1"), "-o", "out")
    Path("out/castle.tags.json").write_text(
        f"<<<<<<< a\n{ours}=======\n{Path('out/castle.tags.json').read_text()}>>>>>>> b\n"
    )
    run("export", kit("stone", "sand"), "-o", "out")
    run("check", "out/castle.glb")


def state_of(path):
    return path.readlink() if path.is_symlink() else path.read_bytes() if path.is_file() else path.is_dir()


@pytest.mark.parametrize("seed", range(25))
def test_in_any_folder_nothing_that_we_did_not_write_is_changed(seed, capsys):
    chance = random.Random(seed)
    theirs = {}
    statuses = []
    pieces = ["stone", "Stone", "sand", "oak"]
    names = [*(f"{piece}.{suffix}" for piece in pieces for suffix in ("egg", "x")), "castle.glb", "castle.png"]
    names += ["castle_tags.py", "castle.tags.json", "hall.level.json", "hall.level.egg", "hall_level.png", "notes.txt"]
    Path("out").mkdir()
    Path("hall.txt").write_text("ZZ")
    for step in range(12):
        path = Path("out", chance.choice(names))
        target = Path(f"target{step}")
        if step and chance.random() < 0.6:
            theirs = {
                each: was
                for each, was in theirs.items()
                if not (each.exists() and path.exists() and each.samefile(path) and each.parent.name) and each != path
            }
            path.rmdir() if state_of(path) is True else path.unlink(missing_ok=True)
            target.write_text(f"mine {step}")
            ways = [shutil.copy, os.link, lambda _, new: new.mkdir(), lambda *_: None]
            if not IS_WINDOWS:
                ways += [lambda old, new: new.symlink_to(old.resolve()), lambda _, new: new.symlink_to("nowhere")]
            chance.choice(ways)(target, path)
            theirs |= {each: state_of(each) for each in (path, target) if os.path.lexists(each)}
        lines = [f'{name} = "{chance.randrange(3)}-0"' for name in chance.sample(pieces, 2)]
        art.block_set("\n".join([*lines, 'z = { all = "0-0", tag = "ZZ" }']), path="castle.toml")
        command = chance.choice([["export", "castle.toml"], ["level", "castle.toml", "hall.txt"]])
        flags = [
            "-o",
            "out",
            "--format",
            chance.choice(["glb", "egg", "glb,x"]),
            *chance.choice([[], ["--table", "py"]]),
        ]
        capsys.readouterr()
        checked = main(["check", *command[1:], *flags, "--json"], Host())
        assert {
            each["code"] for each in json.loads(capsys.readouterr().out)["findings"] if each["severity"] == "error"
        } <= {"would-overwrite"}
        statuses.append(main([*command, *flags], Host()))
        assert statuses[-1] == checked
        assert {each: state_of(each) for each in theirs} == theirs
    assert 0 in statuses
