"""The installed extension, in Blender's real window."""

import re
import subprocess
from pathlib import Path

import build_extension


def test_an_artists_first_minutes(blender, folder):
    blender("-c", "extension", "install-file", "-r", "user_default", "-e", build_extension.build(folder))
    screen = ["Xvfb", "-displayfd", "1", "-screen", "0", "1500x1150x24", "-fbdir", folder]
    with subprocess.Popen(screen, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True) as server:
        try:
            blender.variables = {
                "DISPLAY": f":{server.stdout.readline().strip()}",
                "SCREEN_FILE": str(folder / "Xvfb_screen0"),
            }
            script = Path(__file__).with_name("window") / "first_kit.py"
            console = blender("--enable-event-simulate", "-p", 0, 0, 1500, 1150, "-P", script)
        finally:
            server.terminate()
    assert "The script has finished" in console
    # Blender says this in any sandbox.
    console = re.sub(r"(?i).*list of mounted file-systems", "", console)
    assert not re.search(r"Traceback|Error|ERROR|Warning|WARN|rna_|RNA_", console), console
