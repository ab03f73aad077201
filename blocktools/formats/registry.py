"""The formats of an export. The command, the panel, `check` and levels all go by this table."""

from collections.abc import Collection
from dataclasses import dataclass
from importlib import import_module
from typing import Protocol, cast

from ..files.names import distinct_stems
from ..kit.options import Item
from .common.output import Output
from .common.scene import Scene
from .common.welded_kit import WeldedKit
from .tables import code_tables, tag_table


class Writer(Protocol):
    """The module of a format."""

    def kit_output(self, kit: WeldedKit) -> Output: ...

    def level_output(self, scene: Scene) -> Output: ...


@dataclass(frozen=True, kw_only=True)
class Format(Item):
    """A row of the table. Its module is imported when it is needed: all together take as long as a small export."""

    module: str
    has_a_node_for_each: bool = False  # A level that is not baked gets a node for each piece that it places.
    level_needs_kit: bool = False  # A level is of no use without the kit's own files in this format.
    may_take_the_kit_s_file: bool = False  # A piece that has the kit's name would get the name of the kit's file.

    @property
    def writer(self) -> Writer:
        return cast(Writer, import_module(self.module, __package__))


# A .blend stores several at once, so their numbers are powers of two.
FORMATS = {
    "glb": Format(1, "One glTF file with every piece", ".glb", module=".gltf.writer", has_a_node_for_each=True),
    "egg": Format(2, "A file for each piece, for Panda3D", ".egg", module=".text.egg", has_a_node_for_each=True),
    "x": Format(4, "A file for each piece, for Irrlicht", ".x", module=".text.directx"),
    "godot": Format(
        8, "A MeshLibrary for a GridMap, with collision", "Godot", module=".godot.writer", level_needs_kit=True
    ),
    "luanti": Format(16, "A mod with a node for each piece", "Luanti", module=".luanti.writer", level_needs_kit=True),
    "glb-each": Format(
        32,
        "A .glb for each piece",
        "Unity, Unreal",
        module=".gltf.each_piece",
        level_needs_kit=True,
        may_take_the_kit_s_file=True,
    ),
}


def in_order(formats: Collection[str]) -> list[str]:
    return [name for name in FORMATS if name in formats]


def kit_output(
    kit: WeldedKit, formats: Collection[str], languages: Collection[str], full_names: bool
) -> tuple[Output, tag_table.Table]:
    """Return the kit's files in those formats, and the tag table that is to list them."""
    taken = [kit.name] if any(FORMATS[name].may_take_the_kit_s_file for name in formats) else []
    kit.file_names.update(_file_names(kit, full_names, taken))
    output = Output(facts={"formats": in_order(formats)})
    for name in in_order(formats):
        output.include(FORMATS[name].writer.kit_output(kit))
    tags = tag_table.build(kit) | output.facts
    output.findings += kit.rough_boxes()
    output.include(code_output(tags, languages))
    return output, tags


def code_output(tags: tag_table.Table, languages: Collection[str]) -> Output:
    output = Output()
    rows = tag_table.decoded(tags) if languages else {}
    for language in languages:
        output.add(code_tables.file_name(tags["kit"], language), [code_tables.encode(rows, language)])
    return output


def _file_names(kit: WeldedKit, full: bool, taken: list[str]) -> dict[int, str]:
    """Return each id's file name.

    Where names collide, the oldest piece keeps its name, so adding a piece renames no file.
    """
    live = {index: entry for index, entry in enumerate(kit.entries) if entry.mesh is not None}
    names = (entry.label if full else entry.name for entry in live.values())
    stems = distinct_stems([*taken, *names], [*taken, *(entry.tag for entry in live.values())])
    return dict(zip(live, stems[len(taken) :]))
