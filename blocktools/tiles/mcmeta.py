"""The animation in a .mcmeta beside an image, as Minecraft reads it."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from ..files.reading import read_json
from ..kit.findings import refusal
from .sprite_sheets import WRONG_VALUE
from .strips import Strip

SUFFIX = ".mcmeta"
_TICKS = 20
_LONGEST = 2**31 - 1


def strips_in_folder(files: Mapping[str, Path]) -> dict[str, Strip]:
    """Return the strip of each tile whose image has one."""
    strips = {}
    for name, image in files.items():
        path = image.with_name(image.name + SUFFIX)
        if path.is_file() and (strip := strip_in(read_json(path), path)):
            strips[name] = strip
    return strips


def strip_in(document: Any, place: Path) -> Strip | None:
    try:
        animation = document.get("animation")
        return None if animation is None else _strip(animation)
    except WRONG_VALUE as error:
        cause = f"Its animation lacks a value, or has a wrong one: {error}."
        raise refusal("bad-sheet", place, cause, "Mend it, or delete the file.") from None


def _strip(animation: dict[str, Any]) -> Strip:
    usual = animation.get("frametime", 1)
    listed = [each if isinstance(each, dict) else {"index": each} for each in animation.get("frames", ())]
    times = [each.get("time", usual) for each in listed] or [usual]
    return Strip(
        frames=tuple(int(each["index"]) for each in listed),
        times=tuple(min(max(int(time), 1), _LONGEST) for time in times),
        ticks=_TICKS,
        frame_size=(max(int(animation.get("width", 0)), 0), max(int(animation.get("height", 0)), 0)),
        fades=bool(animation.get("interpolate")),
    )
