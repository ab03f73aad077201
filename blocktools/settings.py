"""The settings of an export and of a level, for every caller."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from .base.shown_paths import shown_path
from .files.names import check_spelling, safe_name
from .files.paths import is_foreign, path_in
from .files.toml import Table
from .formats.registry import FORMATS
from .formats.tables.code_tables import LANGUAGES
from .ids import lockfile
from .ids.resolving import LockOrders
from .kit.findings import Finding, refusal
from .kit.model import Kit
from .kit.options import COLOR, FILE, FOLDER, SHARE, SWITCH, Item, OneOf, SomeOf, option, options_of

_FILE_NAMES = {"full": Item(0, "stoneST.egg", "Name and Tag"), "name": Item(1, "stone.egg")}
_WARNINGS = {
    "off-grid-size": Item(1, "Scale the pieces that are nearly a whole number of cells long", "Size"),
    "off-grid-origin": Item(2, "Move the pieces that lie just off the grid", "Origin"),
    "inward-faces": Item(4, "Turn faces outwards", "Inward Faces"),
    "name-cut": Item(8, "Shorten the names that fill Blender's limit", "Long Names"),
}
_OUTER_FACES = {
    "keep": Item(0, "It can be seen from all sides"),
    "drop": Item(1, "Bake it without faces on its underside and its four outer sides"),
}
_DECIDERS = {"lock": Item(0, "The lock"), "blend": Item(1, "What the .blend remembers")}


@dataclass(frozen=True)
class Settings:
    output: Path = option(
        FOLDER, None, "Folder", "Where the files go. By default, build/<kit> beside the source", short_flag="-o"
    )
    lock: Path = option(FILE, None, "Lock", "The file that keeps ids. By default, <kit>.lock.json beside the source")
    format: tuple[str, ...] = option(
        SomeOf(FORMATS, may_be_empty=False), ("glb", "egg"), "Formats", "The formats to write"
    )
    table: tuple[str, ...] = option(
        SomeOf(LANGUAGES, may_be_empty=True), (), "Tag Table as Code", "Also write the tag table as code"
    )
    file_names: str = option(OneOf(_FILE_NAMES), "full", "File Names", "What a piece's files are named after")
    unlit: bool = option(SWITCH, False, "Unlit", "Tell engines to draw the colors as they are, without lights")
    fix: bool = option(SWITCH, False, "Fix on Export", "Fix each error in the export, and leave the source as it is")
    fix_warnings: tuple[str, ...] = option(
        SomeOf(_WARNINGS, may_be_empty=True), (), "Fix Warnings on Export", "Fix these warnings in the export"
    )
    locked: bool = option(SWITCH, False, "Locked", "Fail instead of changing the lock")
    new_lock: bool = option(SWITCH, False, "New Lock", "Start the ids afresh", is_saved=False)
    moved: bool = option(SWITCH, False, "Moved", "Take over the lock: this is the same kit, moved", is_saved=False)
    ids_from: str = option(OneOf(_DECIDERS), "", "Ids From", "Which is right, if the two differ", is_saved=False)
    overwrite: bool = option(SWITCH, False, "Overwrite", "Replace other files that are in the way", is_saved=False)

    @property
    def lock_orders(self) -> LockOrders:
        return LockOrders(self.lock, self.locked, self.new_lock, self.moved, self.ids_from, self.overwrite)

    @classmethod
    def for_kit(cls, kit: Kit, **flags: Any) -> "Settings":
        """Return the kit's settings. A flag comes before what the source has saved, and that before the default."""
        check_spelling(kit.name, kit.name)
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
        """Return the chosen settings, with the default paths for a source in that folder."""
        if folder is None:
            remedy = "Save the file first."
            raise refusal("unsaved", kit_name, "The lock that keeps ids is kept beside the .blend.", remedy)
        defaults = {"output": folder / "build" / safe_name(kit_name), "lock": folder / lockfile.file_name(kit_name)}
        return cls(**{**defaults, **chosen})


@dataclass(kw_only=True)
class Daylight:
    """The keys of a level file's `[light]`."""

    sky: str = option(COLOR, "#ffffff", "Sky", "The color of baked light from above")
    dark: str = option(COLOR, "#181820", "Dark", "Its color where no light reaches")
    occlusion: float = option(SHARE, 0.6, "Occlusion", "How much it darkens corners, from 0 to 1")


@dataclass(kw_only=True)
class BuildSettings(Daylight):
    """How a level is built. Each is a key of its file, a flag and a control on the Level page.

    A flag comes before a control that was changed, and that before the file.
    """

    bake: bool = option(SWITCH, False, "Bake", "Merge the pieces into chunks, without hidden faces")
    light: bool = option(SWITCH, False, "Light", "Bake the sky, the lights and what glows into vertex colors")
    outer_faces: str = option(
        OneOf(_OUTER_FACES), "keep", "Outer Faces", "Whether the level has sides and an underside"
    )
    join_faces: bool = option(SWITCH, True, "Join Faces", "In a bake, make one face of equal ones that lie in a plane")
    gpu_instances: bool = option(
        SWITCH, False, "GPU Instances", "Give the .glb one node for each kind of piece. Godot misreads that"
    )


def read_saved(values: Mapping[str, Any], file: Path, findings: list[Finding]) -> dict[str, Any]:
    """Return the fields of Settings that the `[export]` table of a file gives."""
    declared = options_of(Settings)
    saved = Table(values, declared, f"{shown_path(file)}: [export]", findings).options(Settings)
    paths = (key for key, value in saved.items() if declared[key].kind in (FILE, FOLDER) and value is not None)
    return saved | {key: path_in(file, saved[key]) for key in paths}
