"""The tags of an Aseprite sheet, as strips. A sheet may hold several files, and a tag counts the frames of its own."""

import re
from collections.abc import Iterator, Sequence
from itertools import groupby
from pathlib import Path
from typing import Any, NamedTuple, TypeAlias

from ..base.shown_paths import shown_path
from ..files.reading import read_json
from ..kit.findings import Finding, listing, refusal
from .sprite_sheets import WRONG_VALUE, named_frames, tile_name
from .strips import Strip

_NUMBERED = re.compile(r"(?s)(?P<title>.*?)[ _-]?(?P<number>\d*)")
_LONGEST = 65_535  # Milliseconds, as Aseprite stores them.
_Tag: TypeAlias = dict[str, Any]


class _Frame(NamedTuple):
    tile: str
    title: str
    number: int | None
    time: int


class _File(NamedTuple):
    title: str
    frames: dict[int, _Frame]  # By the number that tags count with.

    def holds(self, tag: _Tag) -> bool:
        return tag["from"] in self.frames and tag["to"] in self.frames


def strips_in_sheet(path: Path) -> tuple[dict[str, Strip], list[Finding]]:
    document = read_json(path)
    try:
        tags = list(document.get("meta", {}).get("frameTags", ()))
        frames = [_frame(*each) for each in named_frames(document["frames"])] if tags else []
        files = _files(frames, tags)
        tags = [tag for tag in tags if any(file.holds(tag) for file in files)]  # The rest were not exported.
        earliest = list(_files_of(tags, files))
        latest = list(_files_of(tags[::-1], files[::-1], backwards=True))[::-1]
        strips = _strips(tags, earliest)
    except WRONG_VALUE as error:
        cause = f"A tag lacks a value, or has a wrong one: {error}."
        raise refusal("bad-sheet", path, cause, "Export it again.") from None
    unsure = [f'"{tag["name"]}" ({one.title})' for tag, one, other in zip(tags, earliest, latest) if one is not other]
    cause = (
        f"It does not say which of its files these tags belong to, so the first that fits is taken: {listing(unsure)}."
    )
    remedy = 'Export it with --tagname-format "{title} {tag}", or list the frames in the block set.'
    return strips, [Finding("bad-sheet", shown_path(path), cause, remedy, "warning")] if unsure else []


def _frame(name: str, data: Any) -> _Frame:
    tile = tile_name(name)
    found = _NUMBERED.fullmatch(tile)
    assert found
    time = min(max(int(data.get("duration", 100)), 1), _LONGEST)
    return _Frame(tile, found["title"], int(found["number"]) if found["number"] else None, time)


def _files(frames: Sequence[_Frame], tags: Sequence[_Tag]) -> list[_File]:
    """Return the files that the frames' names tell of. It is one if a tag reaches over several."""
    files = [_file(title, list(own)) for title, own in groupby(frames, lambda frame: frame.title)]
    whole = _File("", dict(enumerate(frames)))
    is_one = any(whole.holds(tag) and not any(file.holds(tag) for file in files) for tag in tags)
    return [whole] if is_one and len(files) > 1 else files


def _file(title: str, frames: list[_Frame]) -> _File:
    """Go by the numbers in the names where frames were left out. Numbers from 1 are only another way to count."""
    numbers = [frame.number for frame in frames if frame.number is not None]
    are_own = len(set(numbers)) == len(frames) and numbers[0] != 1 and numbers[-1] < _LONGEST
    return _File(title, dict(zip(numbers if are_own else range(len(frames)), frames)))


def _files_of(tags: Sequence[_Tag], files: Sequence[_File], backwards: bool = False) -> Iterator[_File]:
    """Yield the first file that each tag can belong to. They are listed file by file, and in each by their frames."""
    at = 0
    previous = None
    for tag in tags:
        span = tag["from"], -tag["to"]
        is_in_order = previous is None or (span < previous if backwards else span > previous)
        fitting = [number for number, file in enumerate(files) if file.holds(tag)]
        named = [number for number in fitting if _belong_together(files[number].title, str(tag["name"]))]
        choices = named if len(named) == 1 else fitting
        at = next((number for number in choices if number >= at + (not is_in_order)), choices[-1])
        previous = span
        yield files[at]


def _belong_together(title: str, tag_name: str) -> bool:
    words = [set(re.findall(r"[^\W_]+", text.lower())) for text in (title, tag_name)]
    return all(words) and (words[0] <= words[1] or words[1] <= words[0])


def _strips(tags: Sequence[_Tag], files: Sequence[_File]) -> dict[str, Strip]:
    """Return the strips by name. Where several files have one tag, all but the first start with their file's title."""
    strips: dict[str, Strip] = {}
    for tag, file in zip(tags, files):
        frames = [frame for number, frame in file.frames.items() if tag["from"] <= number <= tag["to"]]
        direction = tag.get("direction", "")
        if direction.endswith("reverse"):
            frames.reverse()
        if direction.startswith("pingpong"):
            frames += frames[-2:0:-1]
        name = f"{file.title} {tag['name']}" if str(tag["name"]) in strips else str(tag["name"])
        if frames:
            strips[name] = Strip(tuple(each.tile for each in frames), tuple(each.time for each in frames), 1000)
    return strips
