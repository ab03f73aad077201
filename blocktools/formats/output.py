"""A kit's output folder: which files it gets, and which it may replace or remove."""

import json
import re
import unicodedata
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from ..kit import naming
from ..kit.findings import Finding, InputError, listing
from ..kit.finished import Finished, Placements
from . import code_tables, directx, egg, glb, table
from .reading import read_json
from .side_textures import with_side_textures
from .writing import SIGNATURE, Content, safe_name, writing_to

TEXT_WRITERS: dict[str, type[egg.Writer] | type[directx.Writer]] = {"egg": egg.Writer, "x": directx.Writer}
FORMATS = ("glb", *TEXT_WRITERS)


@dataclass
class Output:
    """Files by name, each made only when it is written, so that one at a time is in memory."""

    table: table.Table
    files: dict[str, Callable[[], Content]] = field(default_factory=dict)

    def add(self, name: str, content: Content) -> None:
        self.files[name] = lambda: content

    def __iter__(self) -> Iterator[tuple[str, Content]]:
        return ((name, make()) for name, make in self.files.items())


def kit_output(kit: Finished, formats: Collection[str], languages: Iterable[str], full_names: bool) -> Output:
    stems = _file_names(kit, full_names)
    output = Output(table.build(kit, stems))
    rows = {key: output.table.pop(key) for key in ("pieces", "retired")}
    output.table["formats"] = [name for name in FORMATS if name in formats]
    if "glb" in formats:
        content = glb.encode(kit)
        output.add(f"{safe_name(kit.name)}.glb", content)
        output.table["glb_crc32"] = table.checksum(content)
    for suffix, writer in _text_writers(kit, formats, output, kit.name):
        for index, stem in stems.items():
            output.files[f"{stem}.{suffix}"] = partial(writer.piece, kit.entries[index])
    output.table |= rows
    for language in languages:
        output.add(code_tables.file_name(kit.name, language), [code_tables.encode(output.table, language)])
    # The table comes last: a program that watches it finds the other files ready.
    output.add(table.file_name(kit.name), [table.encode(output.table)])
    return output


def scene_output(stem: str, kit: Finished, placements: Placements, formats: Collection[str]) -> Output:
    """One file for each format with all placed meshes.

    They have image files of their own, since the kit's next export may pack its sheet in another way.
    """
    output = Output({})
    if "glb" in formats:
        output.add(f"{stem}.glb", glb.encode(kit, placements))
    for suffix, writer in _text_writers(kit, formats, output, stem):
        output.files[f"{stem}.{suffix}"] = partial(writer.level, placements)
    return output


def _text_writers(
    kit: Finished, formats: Collection[str], output: Output, prefix: str
) -> list[tuple[str, egg.Writer | directx.Writer]]:
    suffixes = [suffix for suffix in TEXT_WRITERS if suffix in formats]
    if not suffixes:
        return []
    textured = with_side_textures(kit, prefix)
    for source, name in textured.file_names.items():
        output.add(name, [source.texture.encoded])
    output.table["textures"] = list(textured.file_names.values())
    return [(suffix, TEXT_WRITERS[suffix](textured)) for suffix in suffixes]


def losses(kit: Finished, formats: Collection[str]) -> list[Finding]:
    """What the chosen formats, or some of their readers, cannot carry."""
    findings = []
    if names := " and ".join(f".{suffix}" for suffix in TEXT_WRITERS if suffix in formats):
        cause = f"Its normal, metallic, roughness and emission images are left out of {names} files."
        rich = [material for material in kit.materials if material.maps.keys() - {"color_map"}]
        findings += [Finding("color-only", material.name, cause, "The .glb has them.", "note") for material in rich]
    wide = np.flatnonzero(np.diff(kit.meshes.vertex_starts) > 65_535)
    if "glb" in formats and len(wide):
        meshes = set((np.searchsorted(kit.meshes.primitive_starts, wide, "right") - 1).tolist())
        cause = "It needs 32-bit indices, which raylib and Luanti do not read."
        remedy = "For those, split it into parts of up to 65,535 vertices."
        findings += [Finding("wide-indices", e.label, cause, remedy, "note") for e in kit.entries if e.mesh in meshes]
    return findings


def _file_names(kit: Finished, full: bool) -> dict[int, str]:
    """By id. Where names collide, the oldest piece keeps its name, so that adding a piece renames no file."""
    live = {index: entry for index, entry in enumerate(kit.entries) if entry.mesh is not None}
    names = (entry.label if full else entry.name for entry in live.values())
    return dict(zip(live, distinct_stems(names, (entry.tag for entry in live.values()))))


def distinct_stems(names: Iterable[str], marks: Iterable[str]) -> list[str]:
    """Safe file names. One that is taken gets its mark added."""
    stems, taken = [], set()
    for name, mark in zip(names, marks):
        stem = safe_name(name)
        while (folded := _folded(stem)) in taken:
            stem = naming.join(stem, mark)
        taken.add(folded)
        stems.append(stem)
    return stems


def _folded(name: str) -> str:
    """Equal for names that Windows or macOS take for one file."""
    return unicodedata.normalize("NFC", name).casefold()


def tables_in(folder: Path) -> dict[Path, table.Table]:
    """The tag tables that can be read. A damaged one is output like any other, and is simply replaced."""
    tables = {}
    for path in sorted(folder.glob("*" + table.SUFFIX)):
        try:
            document = read_json(path)
        except InputError:
            continue
        if isinstance(document, dict) and isinstance(document.get("pieces"), list):
            tables[path] = document
    return tables


def conflicts(
    folder: Path, kit_name: str, names: Iterable[str], tables: dict[Path, table.Table], inputs: Iterable[Path]
) -> list[Finding]:
    """A finding for each file that would replace a source or another kit's file."""
    resolved = folder.resolve()
    owners = {_folded(path.name): "a source of this kit" for path in inputs if path.parent.resolve() == resolved}
    for path, other in tables.items():
        if other.get("kit") != kit_name:
            stem = path.name.removesuffix(table.SUFFIX)
            theirs = [
                path.name,
                f"{stem}.glb",
                *_listed(other, "textures"),
                *_piece_files(other, _listed(other, "formats")),
            ]
            owners |= dict.fromkeys(map(_folded, theirs), f'a file of the kit "{other.get("kit")}" ({path.name})')
    for path in folder.glob("*.level.json"):
        if (owner := _kit_of_level(path)) not in (kit_name, None):
            owners[_folded(path.name)] = f'a level of the kit "{owner}"'
    clashes = defaultdict(list)
    for name in names if owners else ():
        if owner := owners.get(_folded(name)):
            clashes[owner].append(name)
    remedy = "Choose another output folder, or another name. If that kit is this one's old name, delete its files."
    return [
        Finding("would-overwrite", str(folder), f"{listing(found)} would replace {owner}.", remedy)
        for owner, found in clashes.items()
    ]


def _kit_of_level(path: Path) -> str | None:
    """From the start of the file, which may be very long."""
    with path.open("rb") as file:
        found = re.search(rb'"kit": (".*?(?<!\\)")', file.read(4096))
    return json.loads(found[1]) if found else None


def remove_leftovers(folder: Path, earlier: table.Table, current: table.Table) -> list[str]:
    """Removes what we wrote for the pieces of the earlier table that are gone or renamed."""
    kept = {_folded(row["file"]) for row in current["pieces"]}
    gone = {name for name in _piece_files(earlier, TEXT_WRITERS) if _folded(name.rpartition(".")[0]) not in kept}
    with writing_to(folder):
        # Going by what the folder holds keeps a name from the table from leading anywhere else.
        removed = sorted(path for path in folder.iterdir() if path.name in gone and _is_ours(path)) if gone else []
        for path in removed:
            path.unlink()
    return [path.name for path in removed]


def left_behind(folder: Path, earlier: table.Table, files: Output) -> list[Finding]:
    """A finding if the kit has changed, and the folder has files of it that this export did not write."""
    if all(earlier.get(key) == files.table[key] for key in ("pieces", "retired")):
        return []
    name = files.table["kit"]
    known = [f"{safe_name(name)}.glb", *(code_tables.file_name(name, language) for language in code_tables.LANGUAGES)]
    stale = sorted(
        {*known, *_piece_files(files.table, TEXT_WRITERS)}.intersection(path.name for path in folder.iterdir())
        - files.files.keys()
    )
    cause = f"These are from an earlier export, and may be out of date: {listing(stale)}."
    return [Finding("stale-files", str(folder), cause, "Export them too, or delete them.", "warning")] if stale else []


def _is_ours(path: Path) -> bool:
    if not path.is_file():
        return False
    with path.open("rb") as file:
        return SIGNATURE in file.read(100)


def _piece_files(tags: table.Table, formats: Collection[str]) -> list[str]:
    suffixes = [suffix for suffix in TEXT_WRITERS if suffix in formats]
    return [f"{row.get('file')}.{suffix}" for row in tags["pieces"] if isinstance(row, dict) for suffix in suffixes]


def _listed(tags: table.Table, key: str) -> list[str]:
    value: Any = tags.get(key)
    return [str(item) for item in value] if isinstance(value, list) else []
