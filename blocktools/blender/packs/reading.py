"""Reading a pack while the artist's file stays open. Nothing here changes that file."""

import json
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from ...base.arrays import Array
from ...base.shown_paths import shown_path
from ...files.paths import path_in
from ...files.stray_images import StrayImages
from ...kit.findings import refusal
from ...kit.material_set import MaterialSet
from ...kit.model import Kit
from ...kit.model_file import ModelFile
from ...sources.finding_models import models_in
from ...sources.kit_file import Rules, read_kit_file
from ...sources.models import read_models, read_models_of
from ...sources.registry import is_kit_file, kind_of
from ...sources.selection import Selection
from ..data.paths import absolute
from ..data.properties import KitSettings
from ..images.reading import decode_bytes, decode_file
from ..read.models import read_linked

Tables = dict[str, dict[str, Any]]  # As those of Rules.


@dataclass(frozen=True)
class Pack:
    kit: Kit
    rules: Rules


class _InTheOpenFile:
    """The Reader that cannot open another file."""

    def decode(self, path: Path) -> Array:
        return decode_file(path)

    def decode_bytes(self, data: bytes, place: object) -> Array:
        return decode_bytes(data, place)

    def need_blender_for(self, paths: Sequence[Path]) -> None:
        pass

    def read_blend(self, path: Path | None, kit_name: str | None) -> list[Kit]:
        raise AssertionError("A pack has only models.")

    def read_model(self, path: Path, materials: MaterialSet, strays: StrayImages) -> ModelFile:
        if path.suffix.lower() == ".blend":
            return read_linked(path, materials, strays)
        cause = "It is compressed, or an .fbx from before 2011, which only the command reads."
        raise refusal("unreadable", path, cause, "Import it with Blender, and export it again as a plain .glb.")


def is_a_pack(path: Path) -> bool:
    """Tell a kit file, a model or a folder of models from tiles, among which may lie the .blend that uses them."""
    if path.is_dir():
        models = models_in(path)
        has_tiles = any(kind_of(each) == "grid image" for each in path.iterdir())
        return bool(models) and not (has_tiles and all(each.suffix.lower() == ".blend" for each in models))
    if kind_of(path) == "block set":
        return path.is_file() and is_kit_file(path)
    return kind_of(path) in ("models", "blend") and path.is_file()


def changes_in(settings: KitSettings) -> Tables:
    return dict(json.loads(settings.pack_changes or "{}"))


def added_to(settings: KitSettings | None) -> list[Path]:
    """Return the folders that Add Pack has added, and that no kit file names yet."""
    if settings is None:
        return []
    return [path_in(absolute(settings.loaded_source), each) for each in json.loads(settings.added_packs or "[]")]


def read_pack(path: Path, changes: Tables, settings: KitSettings | None, only: Collection[str] = ()) -> Pack:
    """Read the pack, or `only` the models with those keys. The panel's changes come after the kit file's rules."""
    selection = Selection(only=only, lock=settings.saved.get("lock") if settings else None)
    added = added_to(settings)
    for folder in added:
        if not folder.exists():
            raise refusal("missing-file", folder, "This pack is not where it was added.", "Put it back.")
    if kind_of(path) == "block set":
        file = read_kit_file(path)
        file = replace(file, patterns=[*file.patterns, *added])
        rules = file.rules.changed_by(changes)
        return Pack(read_models_of(replace(file, rules=rules), selection, _InTheOpenFile()), rules)
    rules = Rules(shown_path(path)).changed_by(changes)
    if settings is None:
        return Pack(read_models([path], selection, _InTheOpenFile(), rules), rules)
    selection = replace(selection, unit=settings.style.unit)
    return Pack(read_models([path, *added], selection, _InTheOpenFile(), rules, settings.style.origin), rules)
