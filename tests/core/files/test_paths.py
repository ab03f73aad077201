"""Drives, shares and shells."""

import json
import shutil
from pathlib import Path

import pytest
from support import art
from support.gltf import files_in, ids
from support.paths import as_share, on_windows, outside_windows
from support.programs import command

from blocktools.blocks import starters

pytestmark = pytest.mark.usefixtures("folder")


@on_windows
def test_init_takes_an_atlas_from_another_drive(run):
    run("init", starters.SAMPLE.with_suffix(".png"))  # Under Wine, the checkout is on Z and this folder on C.
    run("export")
    assert len(ids("meadow")) > 20


@on_windows
def test_a_block_set_and_its_atlas_on_a_share(run, folder):
    art.block_set('stone = "0-0"')
    Path("kit.toml").write_text(f"atlas = '{as_share(folder / 'atlas.png')}'\n[blocks]\nstone = '0-0'")
    run("export", as_share(folder / "kit.toml"))
    assert ids() == {"ST": 0}


@outside_windows
@pytest.mark.parametrize("output", [r"C:\game\models", r"\\nas\art\models", "D:/models"])
def test_an_output_folder_of_windows_is_refused_elsewhere(run, output):
    art.block_set('stone = "0-0"', f"[export]\noutput = '{output}'")
    before = files_in()
    assert f"{output}: This is a path of Windows." in run("export", "kit.toml", status=1)
    assert files_in() == before
    run("export", "kit.toml", "-o", "models")


def test_a_pattern_is_expanded_where_the_shell_does_not(run):
    for name in ("one", "two"):
        art.block_set(f'{name} = "0-0"', path=f"sets [new]/{name}.toml")
    run("export", "sets [new]/*.toml", "-o", "out")
    assert run("check", "out/*/*.glb").count("1 piece") == 2
    assert "no such file" in run("export", "*.toml", status=1)


def test_tags_writes_a_lock_with_no_help_from_the_shell(run):
    run("export", art.block_set('"駅" = "0-0"'))
    run("export", art.block_set('"駅" = "0-0"\n"🚇" = "0-1"\napple = "0-1"'))
    before = ids()
    assert "exists already" in run("tags", "build/kit/kit.glb", "-o", "kit.lock.json", status=1)
    Path("kit.lock.json").unlink()
    printed = command("tags", "build/kit/kit.glb", "--json")
    run("tags", "build/kit/kit.glb", "-o", "kit.lock.json")
    assert printed.isascii()
    assert json.loads(printed) == json.loads(Path("kit.lock.json").read_bytes())
    shutil.rmtree("build")
    run("export", "kit.toml", "--locked")
    assert ids() == before


def test_names_in_any_script_can_be_printed_to_a_pipe():
    assert "(駅, id 0)" in command("export", art.block_set('"駅" = "0-0"'))
