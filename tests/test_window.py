"""The installed extension, in Blender's real window."""

import re
from pathlib import Path

import build_extension
import pytest
import toolchain
from support.programs import engine, needs


@pytest.mark.parametrize("script", ["first_kit.py", "chosen_tiles.py", "first_house.py"])
def test_an_artists_first_minutes(blender, folder, script):
    needs("xvfb", "libgl1")
    textures = engine("engines") / "usr/share/luanti/games/minetest_game/mods/default/textures"
    blender("-c", "extension", "install-file", "-r", "user_default", "-e", build_extension.build(folder))
    # The height of a window on a screen of 1080 pixels.
    with toolchain.virtual_screen("1500x1000", folder) as display:
        blender.variables = {"DISPLAY": display, "SCREEN_FILE": str(folder / "Xvfb_screen0"), "TEXTURES": str(textures)}
        console = blender(
            "--enable-event-simulate", "-p", 0, 0, 1500, 1000, "-P", Path(__file__).with_name("window") / script
        )
    assert "The script has finished" in console
    # Blender says this in any sandbox.
    console = re.sub(r"(?i).*list of mounted file-systems", "", console)
    assert not re.search(r"Traceback|Error|ERROR|Warning|WARN|rna_|RNA_", console), console
