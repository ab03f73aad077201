"""The settings of an export, for every caller."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from .files.names import safe_name
from .files.paths import is_foreign, path_in
from .files.reading import unknown_keys
from .formats import code_tables, lockfile, output
from .kit.findings import Finding, InputError, refusal, stop_on_errors, suggestion
from .kit.model import Kit

CHOICES: dict[str, Collection[str]] = {
    "format": output.FORMATS,
    "table": tuple(code_tables.LANGUAGES),
    "file_names": ("name", "full"),
}
_SWITCHES = ("fix", "locked", "unlit")


@dataclass(frozen=True)
class Settings:
    """The fields have the names of the command's flags."""

    output: Path
    lock: Path
    format: tuple[str, ...] = ("glb", "egg")
    table: tuple[str, ...] = ()
    file_names: str = "full"
    fix: bool = False
    locked: bool = False
    new_lock: bool = False
    unlit: bool = False

    @classmethod
    def for_kit(cls, kit: Kit, **flags: Any) -> "Settings":
        """The defaults, then what the source has saved, then the flags."""
        settings = cls.beside(kit.folder, kit.name, kit.saved | flags)
        if is_foreign(settings.output):
            remedy = "Name the output folder with -o, or save it as a path relative to the source."
            raise refusal("cannot-write", settings.output, "This is a path of Windows.", remedy)
        if not settings.lock.parent.is_dir():  # It has moved, and a new lock would give new ids.
            remedy = "Set the lock's path to where it is now, or make the folder."
            raise refusal("missing-file", settings.lock, "The folder of the lock does not exist.", remedy)
        if settings.lock.suffix.lower() != ".json":  # --new-lock would write over it.
            raise refusal("bad-lock", settings.lock, "A lock is a .json file.", "Name it like kit.lock.json.")
        return settings

    @classmethod
    def beside(cls, folder: Path | None, kit_name: str, chosen: Mapping[str, Any]) -> "Settings":
        """The defaults for a source in that folder, then the chosen fields."""
        if folder is None:
            raise refusal(
                "unsaved", kit_name, "The lock that keeps ids is kept beside the .blend.", "Save the file first."
            )
        defaults = {"output": folder / "build" / safe_name(kit_name), "lock": folder / lockfile.file_name(kit_name)}
        return cls(**{**defaults, **chosen})


def parse_choices(key: str, value: object) -> tuple[str, ...]:
    """A list, or text with commas. Raises ValueError with a message for users."""
    words = value if isinstance(value, list) else str(value).split(",")
    chosen = tuple(dict.fromkeys(filter(None, (str(word).strip().lower().removeprefix(".") for word in words))))
    for word in chosen or ([] if key == "table" else [""]):
        if word not in CHOICES[key]:
            raise ValueError(f'"{word}" is no choice for {key}. {suggestion(word, CHOICES[key])}')
    return chosen


def parse_saved(table: Mapping[str, Any], file: Path, place: str) -> dict[str, Any]:
    """Fields of Settings from a block set's `[export]` table."""
    table = {key.replace("-", "_"): value for key, value in table.items()}
    findings = unknown_keys(table, ("output", "lock", *CHOICES, *_SWITCHES), place)
    saved: dict[str, Any] = {}
    for key, value in table.items():
        try:
            if key in _SWITCHES and isinstance(value, bool):
                saved[key] = value
            elif key in ("output", "lock") and isinstance(value, str):
                saved[key] = path_in(file, value)
            elif key in CHOICES:
                chosen = parse_choices(key, value)
                saved[key] = chosen[0] if key == "file_names" else chosen
            elif key in ("output", "lock", *_SWITCHES):
                raise ValueError(f"{key} must be {'true or false' if key in _SWITCHES else 'a path in quotes'}.")
        except ValueError as error:
            findings.append(Finding("bad-value", place, str(error), ""))
        except InputError as error:
            findings += error.findings
    stop_on_errors(findings)
    return saved
