"""The installed extension, in Blender's real window."""

import os
import re
from pathlib import Path

import build_extension
import pytest
import toolchain
from support.programs import engine, needs

# For a longer run of the monkey: MONKEY=12x250 is 12 seeds of 250 steps each.
SEEDS, STEPS = map(int, os.environ.get("MONKEY", "1x80").split("x"))


def play(blender, folder, script, size, **variables):
    needs("xvfb", "libgl1")
    blender("-c", "extension", "install-file", "-r", "user_default", "-e", build_extension.build(folder))
    with toolchain.virtual_screen("{}x{}".format(*size), folder) as display:
        blender.variables = {"DISPLAY": display, "SCREEN_FILE": str(folder / "Xvfb_screen0"), **variables}
        path = Path(__file__).with_name("window") / script
        console = blender("--enable-event-simulate", "-p", 0, 0, *size, "-P", path)
    assert "The script has finished" in console
    # Blender says this in any sandbox.
    return re.sub(r"(?i).*list of mounted file-systems", "", console)


@pytest.mark.parametrize(
    "script",
    [
        "first_kit.py",
        "chosen_tiles.py",
        "first_house.py",
        "second_thoughts.py",
        "furnishing.py",
        "landscaping.py",
        "levels_and_undo.py",
    ],
)
def test_an_artists_first_minutes(blender, folder, script):
    textures = engine("engines") / "usr/share/luanti/games/minetest_game/mods/default/textures"
    pack = {"PACK": os.environ["PACK"]} if "PACK" in os.environ else {}
    size = 1500, 1000  # As on a screen of 1080 pixels.
    console = play(blender, folder, script, size, TEXTURES=str(textures), **pack)
    assert not re.search(r"Traceback|Error|ERROR|Warning|WARN|rna_|RNA_", console), console


@pytest.mark.parametrize("seed", range(SEEDS))
def test_the_viewport_is_the_export_whatever_a_monkey_does(blender, folder, seed):
    console = play(blender, folder, "monkey.py", (640, 480), SEED=str(seed), STEPS=str(STEPS))
    assert not re.search(r"Traceback|rna_|RNA_", console), console
    print(re.search("The monkey.*", console)[0])
