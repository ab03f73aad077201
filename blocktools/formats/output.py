"""The files that a kit or a level becomes."""

from collections.abc import Callable, Collection, Iterable, Iterator
from dataclasses import dataclass, field
from functools import partial

import numpy as np

from ..files.names import distinct_stems, safe_name
from ..files.writing import Content
from ..kit.findings import Finding
from ..kit.finished import Finished, Placements
from . import code_tables, directx, egg, glb, table
from .side_textures import with_side_textures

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
    writers = []
    for suffix, kind in TEXT_WRITERS.items():
        if suffix in formats:
            textured = with_side_textures(kit, prefix, kind.ASCII_IMAGES)
            for source, name in textured.file_names.items():
                output.add(name, [source.texture.encoded])
            output.table["textures"] = list(
                dict.fromkeys([*output.table.get("textures", ()), *textured.file_names.values()])
            )
            writers.append((suffix, kind(textured)))
    return writers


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
