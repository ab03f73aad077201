"""The kinds of source. The command, the panel, `check` and levels all go by this table.

Each reader is imported when it is needed, so that exporting a .blend waits for none.
"""

import re
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from ..base.shown_paths import shown_path
from ..files.names import safe_name
from ..files.reading import read_text
from ..files.resource_packs import ARCHIVES
from ..image import images
from ..kit.findings import Finding, InputError, UsageError, refusal
from ..kit.model import Kit
from ..tiles.atlas import SHEET_SUFFIXES
from .model_formats import MODEL_FORMATS, is_model
from .selection import Reader, Selection


def _block_sets(paths: list[Path], selection: Selection, reader: Reader) -> list[Kit]:
    from ..blocks.source import read_kit

    if selection.is_for_models:
        raise UsageError("--name, --split, --exclude and --beneath are for model files, not for a .toml")
    kits = [
        _of_a_kit_file(path, selection, reader) if is_kit_file(path) else read_kit(path, reader.decode, selection.unit)
        for path in paths
    ]
    if not (picked := [kit for kit in kits if selection.kit in (None, kit.name)]):
        raise UsageError(f'--kit: no block set is named "{selection.kit}"')
    return picked


def is_kit_file(path: Path) -> bool:
    return bool(re.search(r"(?m)^\s*models\s*=", re.split(r"(?m)^\s*\[", read_text(path))[0]))


def _of_a_kit_file(path: Path, selection: Selection, reader: Reader) -> Kit:
    from .kit_file import read_kit_file
    from .models import read_models_of

    return read_models_of(read_kit_file(path), selection, reader)


def _unread_kit_file(kit: Kit) -> list[Finding]:
    """Warn if models are exported by themselves, though a kit file has the same lock and output folder."""
    path = (kit.folder or Path()) / f"{safe_name(kit.name)}.toml"
    with suppress(InputError):
        if path.is_file() and is_kit_file(path):
            cause = "This kit file is not read, so the models get neither its unit nor its rules."
            return [Finding("skipped", shown_path(path), cause, "Export it in place of the models.", "warning")]
    return []


def _blend(paths: list[Path], selection: Selection, reader: Reader) -> list[Kit]:
    is_a_kit = len(paths) == 1 and not selection.is_for_models
    return reader.read_blend(paths[0], selection.kit) if is_a_kit else _models(paths, selection, reader)


def _models(paths: list[Path], selection: Selection, reader: Reader) -> list[Kit]:
    from .exported import is_exported, read_exported
    from .models import read_models

    if selection.kit:
        raise UsageError("--kit picks a kit in one .blend; a kit of model files is named with --name")
    if selection.is_for_levels and len(paths) == 1 and is_exported(paths[0]):
        return [read_exported(paths[0], reader)]
    kit = read_models(paths, selection, reader)
    return [replace(kit, findings=(*kit.findings, *_unread_kit_file(kit)))]


def _tiles(paths: list[Path], selection: Selection, reader: Reader) -> list[Kit]:
    remedy = "Make a block set of them with `blocktools init`, and export that."
    raise refusal("unknown-source", paths[0], "These are tiles, which are no kit yet.", remedy)


class Source(NamedTuple):
    suffixes: tuple[str, ...]
    read: Callable[[list[Path], Selection, Reader], list[Kit]]


SOURCES = {
    "block set": Source((".toml",), _block_sets),
    "blend": Source((".blend",), _blend),
    "models": Source((*MODEL_FORMATS, *ARCHIVES), _models),
    "grid image": Source(images.SUFFIXES, _tiles),
    "sprite sheet": Source(SHEET_SUFFIXES, _tiles),
}


def kind_of(path: Path | str) -> str:
    """Return the path's key in SOURCES, or nothing.

    A folder has none: it holds models to the command, and tiles to the panel.
    """
    kinds = [kind for kind, source in SOURCES.items() if str(path).lower().endswith(source.suffixes)]
    if "models" in kinds[:-1] and not is_model(Path(path).absolute()):  # A .json may also be a sprite sheet.
        kinds.remove("models")
    return next(iter(kinds), "")


def read_kits(paths: list[Path], selection: Selection, reader: Reader) -> list[Kit]:
    for path in paths:
        if not path.exists():
            raise refusal("missing-file", path, "There is no such file or folder.", "Check the path.")
        if not path.is_dir() and not kind_of(path):
            remedy = f"Use a block set (.toml), a resource pack, or {', '.join(MODEL_FORMATS)}."
            raise refusal("unknown-source", path, "This kind of file is no source.", remedy)
    kinds = {"models" if path.is_dir() else kind_of(path) for path in paths}
    if kinds == {"blend", "models"}:
        kinds = {"models"}
    if len(kinds) > 1:
        raise UsageError(f"these sources do not go together: {', '.join(sorted(kinds))}")
    return SOURCES[kinds.pop()].read(paths, selection, reader)
