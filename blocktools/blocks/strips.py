"""Tiles that are animations by themselves: as a .mcmeta says, or an Aseprite tag."""

from collections.abc import Mapping
from math import gcd
from pathlib import Path
from typing import Any, NamedTuple

from ..base import limits
from ..files.reading import read_json
from ..kit.findings import refusal
from .sprite_sheets import named_frames, tile_name

MCMETA = ".mcmeta"
_TICKS = 20  # In a second of Minecraft.
_WRONG = (LookupError, TypeError, ValueError, AttributeError, ArithmeticError)


class Strip(NamedTuple):
    fps: float
    # In the order of playing: the numbers of squares in the tile, or the names of other tiles. Empty for all squares.
    frames: tuple[int | str, ...] = ()


def strips_in_folder(files: Mapping[str, Path]) -> dict[str, Strip]:
    """Return the strip of each tile whose image has an animation in a .mcmeta beside it."""
    strips = {}
    for name, image in files.items():
        path = image.with_name(image.name + MCMETA)
        if not path.is_file():
            continue
        try:
            animation = read_json(path).get("animation")
            if animation is not None:
                strips[name] = _strip_of_mcmeta(animation)
        except _WRONG as error:
            cause = f"Its animation lacks a value, or has a wrong one: {error}."
            raise refusal("bad-sheet", path, cause, "Mend it, or delete the file.") from None
    return strips


def _strip_of_mcmeta(animation: dict[str, Any]) -> Strip:
    ticks = animation.get("frametime", 1)
    listed = [each if isinstance(each, dict) else {"index": each} for each in animation.get("frames", ())]
    if not listed:
        return Strip(_TICKS / max(ticks, 1))
    return _evenly([(int(each["index"]), int(each.get("time", ticks))) for each in listed], _TICKS)


def strips_in_sheet(path: Path) -> dict[str, Strip]:
    """Return a strip for each of Aseprite's tags."""
    document = read_json(path) if path.suffix.lower() == ".json" else {}
    try:
        tags = document.get("meta", {}).get("frameTags", ())
        return {str(tag["name"]): _strip_of_tag(tag, named_frames(document["frames"])) for tag in tags}
    except _WRONG as error:
        cause = f"A tag lacks a value, or has a wrong one: {error}."
        raise refusal("bad-sheet", path, cause, "Export it again.") from None


def _strip_of_tag(tag: dict[str, Any], frames: list[tuple[str, Any]]) -> Strip:
    timed = [(tile_name(name), int(frame.get("duration", 100))) for name, frame in frames[tag["from"] : tag["to"] + 1]]
    direction = tag.get("direction", "")
    if direction.endswith("reverse"):
        timed.reverse()
    if direction.startswith("pingpong"):
        timed += timed[-2:0:-1]
    return _evenly(timed, 1000)


def _evenly(timed: list[tuple[Any, int]], per_second: int) -> Strip:
    """Return a strip at one rate for frames that each have their own time, in which a longer frame is repeated.

    If that would take too many frames, all get the mean time instead.
    """
    frames = [frame for frame, _ in timed]
    times = [max(time, 1) for _, time in timed]
    step = gcd(*times)
    if sum(times) / step > limits.FRAMES:
        return Strip(round(per_second / (sum(times) / len(times)), 4), tuple(frames))
    repeated = tuple(frame for frame, time in zip(frames, times) for _ in range(time // step))
    return Strip(round(per_second / step, 4), repeated)
