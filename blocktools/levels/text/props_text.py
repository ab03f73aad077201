"""Writing `props` into a level file, and leaving all else as it was typed."""

import re
from collections.abc import Sequence
from difflib import SequenceMatcher

from ...files.toml import HEADING, STRING
from .props import Prop

_KEY = r"""^[ \t]*["']?props["']?[ \t]*=[ \t]*\["""
# Comments and strings are matched only to step over what they hold.
_MARKS = re.compile(rf"(?m)(?P<key>{_KEY})|(?P<heading>{HEADING})|#.*|{STRING}|[\[\]{{}}]")
_AFTER_A_ROW = re.compile(r"[ \t]*,?[ \t]*(#.*)?\n?")


def props_text(props: Sequence[Prop]) -> str:
    return "props = [\n" + "".join(f"  {prop.line},\n" for prop in props) + "]\n" if props else ""


def with_props(text: str, old: Sequence[Prop], new: Sequence[Prop]) -> str | None:
    """Return the file, which has the `old` props, with the `new`. Return None if it has them as `[[props]]`."""
    start, end, rows = _find(text)
    if len(rows) != len(old):
        return None
    if not (rows and (new or "#" in text[start:end])):
        head = text[:start]
        return head + "\n" * (bool(head) and not head.endswith("\n")) + props_text(new) + text[end:]
    matcher = SequenceMatcher(None, [each.line for each in old], [each.line for each in new], autojunk=False)
    for kind, first, last, new_first, new_last in reversed(matcher.get_opcodes()):
        if kind != "equal":
            text = _changed(text, rows, range(first, last), new[new_first:new_last])
    return text


def _changed(text: str, rows: list[tuple[int, int]], numbers: range, props: Sequence[Prop]) -> str:
    """Put the props in place of those rows. It goes from the end, so that the places of earlier rows hold."""
    if added := "".join(f"  {prop.line},\n" for prop in props[len(numbers) :]):
        if numbers.stop:
            end = rows[numbers.stop - 1][1]
            after = _AFTER_A_ROW.match(text, end)
            assert after
            line_end = after[0] if after[0].lstrip().startswith(",") else f",{after[0]}"
            text = text[:end] + line_end.removesuffix("\n") + "\n" + added + text[after.end() :]
        else:
            text = text[: rows[0][0]] + added.lstrip() + "  " + text[rows[0][0] :]
    for offset, number in reversed(list(enumerate(numbers))):
        start, end = rows[number]
        if offset < len(props):
            text = text[:start] + props[offset].line + text[end:]
        elif after := _AFTER_A_ROW.match(text, end):
            is_alone = after[0].endswith("\n") and text[:start].rstrip(" \t").endswith("\n")
            text = text[:start].rstrip(" \t" * is_alone) + text[after.end() :]
    return text


def _find(text: str) -> tuple[int, int, list[tuple[int, int]]]:
    """Return where `props` starts and ends, or would, and the same for each of its rows."""
    start = row_start = len(text)
    depth = 0
    rows = []
    for found in _MARKS.finditer(text):
        mark = found[0]
        if not depth and found["heading"]:
            place = len(text[: found.start()].rstrip("\n")) + bool(found.start())
            return place, place, []
        if not depth and found["key"]:
            start, depth = found.start(), 1
        elif depth and (mark in ("[", "{") or found["heading"]):
            row_start = found.start() if depth == 1 else row_start
            depth += mark.count("[") or 1
        elif depth and mark in ("]", "}"):
            depth -= 1
            if depth == 1:
                rows.append((row_start, found.end()))
            elif not depth:
                return start, found.end() + text.startswith("\n", found.end()), rows
    return len(text), len(text), []
