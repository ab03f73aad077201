"""Tiles that are animations by themselves: as a .mcmeta says, or an Aseprite tag."""

from collections.abc import Mapping
from math import gcd
from pathlib import Path
from typing import Any, NamedTuple

from ..base import limits
from ..files.reading import read_json
from ..kit.findings import refusal
from .sprite_sheets import tile_name

MCMETA = ".mcmeta"
_TICKS = 20  # In a second of Minecraft.
_WRONG = (LookupError, TypeError, ValueError, AttributeError, ArithmeticError)


class Strip(NamedTuple):
    fps: float
    # In the order of playing: the numbers of squares in the tile, or the names of other tiles. Empty for all squares.
    frames: tuple[int | str, ...] = ()


def strips_in_folder(files: Mapping[str, Path]) -> dict[str, Strip]:
    strips = {}
    for name, image in files.items():
        if (path := image.with_name(image.name + MCMETA)).is_file():
            try:
                if (animation := read_json(path).get("animation")) is not None:
                    ticks = animation.get("frametime", 1)
                    listed = [
                        each if isinstance(each, dict) else {"index": each} for each in animation.get("frames", ())
                    ]
                    timed = [(int(each["index"]), int(each.get("time", ticks))) for each in listed]
                    strips[name] = _evenly(timed, _TICKS) if timed else Strip(_TICKS / max(ticks, 1))
            except _WRONG as error:
                cause = f"Its animation lacks a value, or has a wrong one: {error}."
                raise refusal("bad-sheet", path, cause, "Mend it, or delete the file.") from None
    return strips


def strips_in_sheet(path: Path) -> dict[str, Strip]:
    document = read_json(path) if path.suffix.lower() == ".json" else {}
    strips = {}
    try:
        for tag in document.get("meta", {}).get("frameTags", ()):
            frames = document["frames"]
            named = list(frames.items()) if isinstance(frames, dict) else [(each["filename"], each) for each in frames]
            timed = [
                (tile_name(name), int(frame.get("duration", 100))) for name, frame in named[tag["from"] : tag["to"] + 1]
            ]
            timed = timed[::-1] if tag.get("direction", "").endswith("reverse") else timed
            timed += timed[-2:0:-1] if tag.get("direction", "").startswith("pingpong") else []
            strips[str(tag["name"])] = _evenly(timed, 1000)
    except _WRONG as error:
        cause = f"A tag lacks a value, or has a wrong one: {error}."
        raise refusal("bad-sheet", path, cause, "Export it again.") from None
    return strips


def _evenly(timed: list[tuple[Any, int]], per_second: int) -> Strip:
    """Engines give all frames one length, so a longer frame is repeated, within reason."""
    times = [max(time, 1) for _, time in timed]
    step = gcd(*times) if sum(times) / gcd(*times) <= limits.FRAMES else sum(times) / len(times)
    counts = [round(time / step) if sum(times) / step > len(times) else 1 for time in times]
    return Strip(
        round(per_second / step, 4), tuple(frame for (frame, _), count in zip(timed, counts) for _ in range(count))
    )
