"""From users' names to names of files."""

import re
import unicodedata
from collections.abc import Iterable

from ..kit import naming
from ..kit.findings import refusal

LEVEL = ".level"  # Between a level's name and the extension of each of its files.
# Dots go too: Panda3D would take what follows one for the file's type.
_UNSAFE = re.compile(r'[<>:"/\\|?*.$\x00-\x1f\x7f]|^[ ~-]| $')
_DEVICE = re.compile(r"(?i)con|prn|aux|nul|(com|lpt)[0-9¹²³]")


def safe_name(name: str) -> str:
    """Return a file name, without extension, that stays in its folder and that Windows accepts."""
    if 4 < len(name) <= 120 and name.isascii() and name.isidentifier():  # Most names, in a fifth of the time.
        return name
    name = _UNSAFE.sub("_", naming.shortened(name, 120))
    return name + "_" if not name or _DEVICE.fullmatch(name) else name


def check_spelling(name: str, place: object) -> None:
    """Refuse a name that is not UTF-8. Files from old archives have such, which Python reads as half surrogates."""
    if not name.isascii() and re.search("[\ud800-\udfff]", name):
        raise refusal("encoding", place, "Its name is not in UTF-8.", "Rename it.")


def ascii_name(name: str) -> str:
    """Spell each character outside ASCII by its number, as in `u99c5`, so that different names stay different."""
    return re.sub(r"[^\x00-\x7f]", lambda found: f"u{ord(found[0]):04x}", name)


def distinct_stems(names: Iterable[str], marks: Iterable[str]) -> list[str]:
    """Return a safe file name for each name. One that is taken gets its mark added."""
    stems: dict[str, str] = {}
    for stem, mark in zip(map(safe_name, names), marks):
        if (key := folded(stem)) in stems:
            key = folded(stem := naming.unique(stem, lambda each: folded(each) in stems, mark))
        stems[key] = stem
    return list(stems.values())


def folded(name: str) -> str:
    """Return a text that is equal for names that Windows or macOS take for one file."""
    return name.lower() if name.isascii() else unicodedata.normalize("NFC", name).casefold()
