"""Reading the files that users write."""

import json
import os
import re
from pathlib import Path
from typing import Any

from ..base import limits
from ..base.shown_paths import shown_path
from ..image import images
from ..kit import image_checks
from ..kit.findings import refusal
from .system_errors import reason_for

_CONFLICT = re.compile(r"^(<{7}|>{7})( |$)", re.MULTILINE)
_HUNK = re.compile(
    r"^<{7}[^\n]*\n(?P<ours>.*?)(?:^\|{7}.*?)?^={7}[^\n]*\n(?P<theirs>.*?)^>{7}[^\n]*\n?", re.MULTILINE | re.DOTALL
)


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
    image_checks.check_size(*images.stated_size(data), path)
    return data


def read_text(path: Path, most: int = limits.TEXT_BYTES) -> str:
    """Return the text without its BOM, and with one kind of line ending. Refuse one that holds conflict marks."""
    text = read_with_conflicts(path, most)
    may_have_marks = "<<<<<<<" in text or ">>>>>>>" in text  # Much faster than the pattern.
    if may_have_marks and (mark := _CONFLICT.search(text)):
        line = text.count("\n", 0, mark.start()) + 1
        is_lock = path.name.endswith(".lock.json")
        remedy = f"Finish the merge with `blocktools merge {shown_path(path)}`." if is_lock else "Finish the merge."
        raise refusal("merge-conflict", f"{shown_path(path)}:{line}", "It holds merge conflict marks.", remedy)
    return text


def read_with_conflicts(path: Path, most: int = limits.TEXT_BYTES) -> str:
    if os.path.isfile(path) and path.stat().st_size > most:  # noqa: PTH113
        raise refusal("too-large", path, f"It is larger than {most >> 20} MB.", "Split it.")
    return decoded_text(read_bytes(path), path)


def decoded_text(data: bytes, path: Path) -> str:
    try:
        text = data.decode(json.detect_encoding(data)).replace("\r\n", "\n").replace("\r", "\n")
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise refusal(
            "encoding", f"{shown_path(path)}:{line}", "This is not UTF-8 text.", "Save it as UTF-8."
        ) from None
    if "\0" in text:
        raise refusal("encoding", path, "This is not UTF-8 text.", "Save it as UTF-8.")
    return text


def read_json(path: Path, most: int = limits.TEXT_BYTES, **options: Any) -> Any:
    return parse_json(read_text(path, most), path, **options)


def parse_json(text: str, place: object, **options: Any) -> Any:
    try:
        document = json.loads(text, **options)
        if "\\ud" in text or "\\uD" in text:  # Half of a surrogate pair is no character, and no file can hold it.
            json.dumps(document, ensure_ascii=False).encode()
    except json.JSONDecodeError as error:
        cause = f"This is not valid JSON: {error.msg}."
        raise refusal("syntax", f"{place}:{error.lineno}", cause, "Mend that line, or restore the file.") from None
    except UnicodeEncodeError as error:
        cause = f"The escape {ascii(error.object[error.start])[1:-1]} stands for no character."
        raise refusal("encoding", place, cause, "Remove it.") from None
    except (ValueError, RecursionError):
        raise refusal("syntax", place, "This is not JSON that can be read.", "Restore the file.") from None
    return document


def has_conflict_marks(text: str) -> bool:
    return "\n<<<<<<<" in f"\n{text}"


def sides_of(text: str) -> list[str]:
    """Return our side and their side of a text with conflict marks."""
    return [_HUNK.sub(rf"\g<{side}>", text) for side in ("ours", "theirs")]
