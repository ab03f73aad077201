"""Reading the files that users write."""

import json
import re
from pathlib import Path
from typing import Any

from ..kit import images, limits
from ..kit.findings import refusal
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
