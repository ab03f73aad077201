"""Running the same command again inside Blender."""

import json
import os
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Sequence
from pathlib import Path

from ..kit import naming
from ..kit.findings import refusal

_ENTRY = Path(__file__).parent.parent / "blender" / "launched.py"
_USUAL_PLACES = (
    "/Applications/Blender*.app/Contents/MacOS/Blender",
    "~/Applications/Blender*.app/Contents/MacOS/Blender",
    "~/Library/Application Support/Steam/steamapps/common/Blender/Blender.app/Contents/MacOS/Blender",
    "C:/Program Files/Blender Foundation/Blender*/blender.exe",
    "C:/Program Files (x86)/Steam/steamapps/common/Blender/blender.exe",
    "/snap/bin/blender",
    "/opt/blender*/blender",
    "~/.steam/steam/steamapps/common/Blender/blender",
    "/var/lib/flatpak/exports/bin/org.blender.Blender",
    "~/.local/share/flatpak/exports/bin/org.blender.Blender",
)


def find_blender() -> str | None:
    if named := os.environ.get("BLENDER"):
        return shutil.which(named)
    if on_path := shutil.which("blender"):
        return on_path
    for place in _USUAL_PLACES:
        pattern = Path(place).expanduser()
        if pattern.anchor and (found := list(Path(pattern.anchor).glob(str(pattern.relative_to(pattern.anchor))))):
            return max(map(str, found), key=naming.natural)
    return None


def run_in_blender(argv: Sequence[str], source: Path) -> int:
    """Passes on what the command prints there, without Blender's own chatter."""
    remedy = "Install Blender 4.2 or newer, and set BLENDER to its program if it is not on PATH."
    blender = find_blender()
    if blender is None:
        named = f" at {os.environ['BLENDER']}" if os.environ.get("BLENDER") else ""
        raise refusal("no-blender", source, f"Reading it needs Blender, which was not found{named}.", remedy)
    with tempfile.TemporaryDirectory() as folder:
        exchange = Path(folder, "exchange.json")
        exchange.write_text(json.dumps({"argv": list(argv)}))
        options = ["--background", "--factory-startup", "--disable-autoexec", "--python", str(_ENTRY)]
        process = subprocess.run([blender, *options, "--", str(exchange)], capture_output=True, check=False)
        result = json.loads(exchange.read_text())
    if "status" not in result:
        log = (process.stdout + process.stderr).decode(errors="replace").strip()[-2000:]
        raise refusal("blender-failed", source, f"{blender} stopped before it was done:\n{log}\n", remedy)
    sys.stderr.write(result["stderr"])
    sys.stdout.write(result["stdout"])
    return int(result["status"])
