"""Reading the files that users write."""

import json
import re
import tomllib
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from ..kit import images, limits
from ..kit.findings import Finding, refusal, suggestion
from .refusals import reason_for

_CONFLICT = re.compile(r"^(<{7}|>{7})( |$)", re.MULTILINE)


def read_bytes(path: Path, most: int = -1) -> bytes:
    try:
        with path.open("rb") as file:
            return file.read(most)
    except FileNotFoundError:
        raise refusal("missing-file", path, "There is no such file.", "Check the path.") from None
    except OSError as error:
        remedy = "Check the path, and close any program that has it open."
        raise refusal("unreadable", path, f"It cannot be read: {reason_for(error)}.", remedy) from None


def read_image_file(path: Path) -> bytes:
    data = read_bytes(path)
    images.check_size(*images.stated_size(data), path)
    return data


def read_text(path: Path, most: int = limits.TEXT_BYTES) -> str:
    """UTF-8 text without its BOM, with every line ending as `\\n`."""
    if path.is_file() and path.stat().st_size > most:
        raise refusal("too-large", path, f"It is larger than {most >> 20} MB.", "Split it.")
    data = read_bytes(path)
    try:
        text = data.decode("utf-8-sig").replace("\r\n", "\n").replace("\r", "\n")
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise refusal("encoding", f"{path}:{line}", "This is not UTF-8 text.", "Save it as UTF-8.") from None
    if "\0" in text:
        raise refusal("encoding", path, "This is not UTF-8 text.", "Save it as UTF-8.")
    if mark := _CONFLICT.search(text):
        line = text.count("\n", 0, mark.start()) + 1
        raise refusal("merge-conflict", f"{path}:{line}", "It holds merge conflict marks.", "Finish the merge.")
    return text


def read_json(path: Path, most: int = limits.TEXT_BYTES) -> Any:
    try:
        return json.loads(read_text(path, most))
    except json.JSONDecodeError as error:
        cause = f"This is not valid JSON: {error.msg}."
        raise refusal("syntax", f"{path}:{error.lineno}", cause, "Mend that line, or restore the file.") from None
    except (ValueError, RecursionError):
        raise refusal("syntax", path, "This is not JSON that can be read.", "Restore the file.") from None


def parse_toml(text: str, path: object) -> dict[str, Any]:
    try:
        return tomllib.loads(text)
    except (ValueError, RecursionError) as error:
        reason, _, where = str(error).partition(" (at ")
        lines = text.rstrip("\n").split("\n")
        number = min(int(found[1]), len(lines)) if (found := re.match(r"line (\d+)", where)) else len(lines)
        line = lines[number - 1].strip()
        if "\\" in line:
            remedy = "Write paths with / in place of \\."
        elif "overwrite" in reason or "twice" in reason:
            remedy = "Give each name and key only once."
        elif re.search("[“”‘’\u00a0\u3000＝]", line):
            remedy = "Use plain quotes, spaces and signs, not typographic or full-width ones."
        else:
            remedy = 'Put text in "quotes", also names with spaces or outside A-Z, and close each quote and bracket.'
        raise refusal("syntax", f"{path}:{number}", f"`{line[:80]}` is not valid TOML: {reason}.", remedy) from None


def unknown_keys(table: Mapping[str, Any], known: Iterable[str], place: str) -> list[Finding]:
    known = list(known)
    return [
        Finding("unknown-key", place, f'"{key}" is not a key here.', suggestion(key, known))
        for key in table
        if key not in known
    ]
