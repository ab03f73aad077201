"""Where Blender is installed."""

import glob
import os
import shutil

from ..kit import naming

_USUAL_PLACES = (
    "/Applications/Blender*.app/Contents/MacOS/Blender",
    "~/Applications/Blender*.app/Contents/MacOS/Blender",
    "~/Library/Application Support/Steam/steamapps/common/Blender/Blender.app/Contents/MacOS/Blender",
    "${ProgramFiles}/Blender Foundation/Blender*/blender.exe",
    "${ProgramFiles(x86)}/Steam/steamapps/common/Blender/blender.exe",
    "${LOCALAPPDATA}/Microsoft/WindowsApps/blender-launcher.exe",  # The Microsoft Store's.
    "/snap/bin/blender",
    "/opt/blender*/blender",
    "~/.steam/steam/steamapps/common/Blender/blender",
    "/var/lib/flatpak/exports/bin/org.blender.Blender",
    "~/.local/share/flatpak/exports/bin/org.blender.Blender",
)


def named_blender() -> str:
    """Return $BLENDER without the quotes that the command prompt of Windows keeps around a path."""
    return os.environ.get("BLENDER", "").strip('" ')


def find_blender() -> str | None:
    if named := named_blender():
        return _first_program(named, f"{named}/blender", f"{named}/Contents/MacOS/Blender")
    if on_path := _first_program("blender", "blender-launcher", "org.blender.Blender"):
        return on_path
    for place in _USUAL_PLACES:
        if found := glob.glob(os.path.expandvars(os.path.expanduser(place))):  # noqa: PTH111, PTH207
            return max(found, key=naming.natural)
    return None


def _first_program(*names: str) -> str | None:
    """Return the first of the names that is a program.

    Before Python 3.12, `which` adds no .exe to a name with a folder.
    """
    return next(filter(None, (shutil.which(name + ending) for name in names for ending in ("", ".exe"))), None)
