"""What blocktools saves in a .blend. Renaming a property or renumbering an item loses what files have stored."""

import json
from collections.abc import Mapping
from typing import Any, TypeAlias, cast

import bpy
from bpy.types import Collection, Image, Object, PropertyGroup, Scene, Text

from ...blocks.block_set import Style
from ...kit import naming
from ...kit.block import Block, Face
from ...kit.options import FILE, FOLDER, changed_options, options_of
from ...kit.piece_keys import PieceKey
from ...kit.piece_settings import PieceSettings
from ...settings import BuildSettings, Settings
from ...sources.kit_file import ModelSettings
from ...tiles.grid import Grid
from . import fields, options
from .options import RELATIVE, Declared, telling

# A kit is a marked collection or, where none is marked, the scene.
Holder: TypeAlias = Collection | Scene

_LEVEL_SOURCES = [("FILE", "File", "A file on disk", 0), ("TEXT", "Text", "A text in this .blend", 1)]
_SOURCE = "An atlas image, a sprite sheet's .xml, .json or .tsx, a folder of tiles or models, or a .toml"
_LEVEL = "A map or a level file"
_TICKED = "Export All, Export on Save and builds write this level"
_TRACK = "A curve for the map's lines to follow, in place of any [track] of the level file"
_BEND = "Bend the exported pieces so that they meet without gaps"
_ON_SAVE = "Export the kit and its ticked levels whenever the file is saved"
_HEIGHT = "Where Generate cuts the piece, above its origin. The grid is shown there"


def _is_plain(block: Block) -> bool:
    return not (block.has_arms or changed_options(block).keys() & options_of(PieceSettings).keys())


class BlockItem(Declared, PropertyGroup):
    """A block in a kit's list."""

    OPTIONS = FOLLOWED = (Block,)

    name = fields.text("Name", "Also that of its files", update=telling("name"))
    faces = fields.text("Faces", "JSON: each face key with its tile, turn and flip", default="{}")
    object = fields.pointer(Object)
    is_plain = fields.switch("Plain", "It has no settings of a piece, so an export need not read them", default=True)
    stamp = fields.text("Stamp", "A checksum of the mesh as it was generated, which shows edits")
    tag: str
    shape: str

    def read(self) -> Block:
        """Return the block. Raise InputError if a field cannot be read."""
        return Block(self.name, self.read_faces(), place=f'block "{self.name}"', **options.load(self, Block))

    def read_faces(self) -> dict[str, Face]:
        faces = {key: Face(*values) for key, values in json.loads(self.faces).items()}
        return {key: face._replace(frames=tuple(face.frames)) for key, face in faces.items()}

    def write(self, block: Block) -> None:
        """Store the block. Call it `quietly`."""
        self.name = block.name
        self.faces = json.dumps(block.faces)
        self.is_plain = _is_plain(block)
        options.save(self, Block, {name: getattr(block, name) for name in options_of(Block)})


class ModelItem(Declared, PropertyGroup):
    """A piece that comes from a pack: a model, a part of one, or a collider."""

    OPTIONS = FOLLOWED = (ModelSettings,)

    name = fields.text("Key", "Its file's path in the pack, and its part")
    piece_name = fields.text("Name", "Its name, which may be longer than an object's")
    object = fields.pointer(Object)
    label = fields.text("Label", "The name that its object was given, which shows a renaming")
    stamp = fields.text("Stamp", "A checksum of the mesh as it was read, which shows edits")
    is_auto = fields.switch("Proposed", "The pack does not write its tag")
    is_main = fields.switch("Main", "It stands for the whole model")
    has_sockets = fields.switch("Sockets", "Its object was given empties")
    accepted = fields.text("Accepted", "JSON: its settings as they were last carried out")
    found_properties = fields.text("Found Properties", "JSON: those of its file")
    tag: str

    def accept(self, values: Mapping[str, Any]) -> None:
        """Store those settings, and bring back the others as they were last accepted. Call it `quietly`."""
        values = json.loads(self.accepted or "{}") | dict(values)
        self.accepted = json.dumps(values)
        options.save(self, ModelSettings, values)

    @property
    def present_tag(self) -> str:
        """The tag in its object's name, which the artist may have changed there."""
        return naming.split(self.object.name)[1] if self.object else ""

    @property
    def is_a_collider(self) -> bool:
        return PieceKey.parse(self.name).is_collider


class ObjectSettings(Declared, PropertyGroup):
    """The settings of a piece that is no block."""

    OPTIONS = FOLLOWED = (PieceSettings,)

    part = fields.switch("Part", "A level places it with its parent, as a door with its frame", update=telling("part"))


class PropSettings(Declared, PropertyGroup):
    """What an object in a level's collection says about its prop, beside its pose."""

    tag = fields.text("Tag", "Of its piece, if it was made from the level's text")
    marker = fields.text("Marker", "What kind of place it is. By default, the object's name", update=telling("marker"))
    name = fields.text("Name", "That of its node in the game", update=telling("name"))
    properties = fields.text("Properties", "For the game, as in: gold = 50", update=telling("properties"))
    scene = fields.text("Scene", "What stands in its place in Godot, as in: res://door.tscn", update=telling("scene"))
    parts = fields.switch("Parts", "It brings the piece's parts", default=True, update=telling("parts"))
    is_ours = fields.switch("Ours", "It was made from the level's text, and not by the artist")
    is_listed = fields.switch("Listed", "The level's text has had it")


class UsedPiece(Declared, PropertyGroup):
    """The object that a word of a level's text stood for when the level was last shown."""

    name = fields.text("Word", "The tag or the name that the text has for it")
    object = fields.pointer(Object)


class Stamp(Declared, PropertyGroup):
    """Cells that are kept under a name, to be drawn like a piece."""

    name = fields.text("Name", "What the picker calls it")
    text = fields.text("Text", "Its cells, as a level file")
    used_pieces = fields.list_of(UsedPiece)


class LevelSettings(Declared, PropertyGroup):
    """The settings of a level, on the collection that stands for it."""

    OPTIONS = (BuildSettings,)

    is_level = fields.switch("Level", "The panel lists this collection as a level")
    kit = fields.pointer(Collection, "Kit", "Whose pieces it places. Without one, the first kit's")
    source = fields.choice("Level From", "Where it is written", items=_LEVEL_SOURCES, update=telling("source"))
    path = fields.text("Level", _LEVEL, subtype="FILE_PATH", options=RELATIVE, update=telling("path"))
    text = fields.pointer(Text, "Level", _LEVEL, update=telling("text"))
    curve = fields.pointer(Object, "Track", _TRACK, poll=lambda _, obj: obj.type == "CURVE", update=telling("curve"))
    repeat = fields.switch("Repeat", "Repeat the map to the end", default=True, update=telling("repeat"))
    bend = fields.switch("Bend on Export", _BEND, default=True)
    is_ticked = fields.switch("Export", _TICKED, default=True)

    object = fields.pointer(Object, "Object", "The one that shows the level")
    was_built = fields.switch("Built", "It has had an object. If it has none now, the artist has deleted that")
    used_pieces = fields.list_of(UsedPiece)
    noted_files = fields.text("Files", "JSON: a checksum of each file on disk that the level was last shown from")
    noted_props = fields.text("Props", "A checksum of its props, as they were when their objects last agreed")
    noted_objects = fields.text("Objects", "A checksum of those objects then")
    file_copy = fields.text("File Copy", "What the level's file held at this undo step")
    file_edition = fields.text("File Edition", "A checksum of the file as it was last changed outside Blender")
    bake: bool

    @property
    def changed(self) -> dict[str, Any]:
        """The fields of BuildSettings that are not at their defaults."""
        return changed_options(BuildSettings(**options.load(self, BuildSettings)))


class KitSettings(Declared, PropertyGroup):
    OPTIONS, FOLLOWED = (Grid, Style, Settings), (Style,)

    is_kit = fields.switch("Kit", "Export this collection's objects as one kit")
    name = fields.text("Name", "Names the kit's files. By default, the collection's")
    source = fields.text("Source", _SOURCE, subtype="FILE_PATH", options=RELATIVE)
    loaded_source = fields.text("Loaded Source", "The source that the list of blocks came from")
    remembered = fields.text("Remembered", "JSON: the block set that the source gave then")
    source_digest = fields.text("Source Digest", "In a file of version 1, in place of `remembered`")
    list_digest = fields.text("List Digest", "In a file of version 1, in place of `remembered`")
    remembered_lock = fields.text("Remembered Lock", "The lock's text, as it was at the last export or save")
    atlas = fields.text("Atlas", "Where the tiles are read from. Empty for the sample")
    image = fields.pointer(Image)
    blocks = fields.list_of(BlockItem)
    active_block = fields.integer("Block", "The one to edit", update=telling("active_block"))
    models = fields.list_of(ModelItem)
    stamps = fields.list_of(Stamp)
    pack_root = fields.text("Pack", "The folder that the lock knows the models from. Empty if it is no pack")
    pack_changes = fields.text("Changes", "JSON: the settings of models that were changed here, as a kit file's rules")
    added_packs = fields.text("Added Packs", "JSON: further folders of models, as paths from the source's folder")
    output: str
    lock: str

    export_on_save = fields.switch("Export on Save", _ON_SAVE, update=telling("export_on_save"))
    exporting_file = fields.text("Exporting File", "The .blend in which Export on Save was switched on")

    # The one level that a kit had up to 0.2.0. levels/version_2.py moves it into the list of levels.
    level_source = fields.choice("Level From", "", items=_LEVEL_SOURCES)
    level = fields.text("Level", "", subtype="FILE_PATH", options=RELATIVE)
    level_text = fields.pointer(Text)
    level_stroke = fields.integer("Stroke", "")
    level_curve = fields.pointer(Object)
    level_repeat = fields.switch("Repeat", "", default=True)
    level_bend = fields.switch("Bend on Export", "", default=True)
    bake = fields.switch("Bake", "")

    grid_height = fields.length("Height", _HEIGHT, default=0.5)
    grid_cell = fields.length("Cell", "The size of a grid's cell", default=0.125, min=1e-4)

    @property
    def grid(self) -> Grid:
        return Grid(**options.load(self, Grid))

    @property
    def style(self) -> Style:
        return Style(**options.load(self, Style))

    @property
    def saved(self) -> dict[str, Any]:
        """The fields of Settings that the kit has a value for."""
        return {key: value for key, value in options.load(self, Settings).items() if value is not None}


_SAVED_PATHS = (name for name, option in options_of(Settings).items() if option.kind in (FILE, FOLDER))
PATHS = ("source", "loaded_source", "atlas", "pack_root", "level", "exporting_file", *_SAVED_PATHS)
_KIT = "The kit that the panel shows"
_LEAVE_OUT = "Leave this object out of the export"
_FREE_FORM = "It is as meant: do not warn of its size, origin or inward faces"
_GRID = "A text that is this piece's collision grid, seen from above"
ATTACHED = {
    (Collection, "blocktools"): fields.pointer(KitSettings),
    (Collection, "blocktools_level_settings"): fields.pointer(LevelSettings),
    (Scene, "blocktools_active_level"): fields.pointer(Collection, "Level", "The level that the panel shows"),
    (Scene, "blocktools"): fields.pointer(KitSettings),
    (Scene, "blocktools_kit"): fields.pointer(Collection, "Kit", _KIT, poll=lambda _, each: is_kit(each)),
    (Object, "blocktools"): fields.pointer(ObjectSettings),
    (Object, "blocktools_prop"): fields.pointer(PropSettings),
    (Object, "blocktools_skip"): fields.switch("Leave Out", _LEAVE_OUT, update=telling("blocktools_skip")),
    (Object, "blocktools_freeform"): fields.switch("Free Form", _FREE_FORM),
    (Object, "blocktools_grid"): fields.pointer(Text, "Grid", _GRID),
}


def settings_of(holder: Holder) -> KitSettings:
    return cast(KitSettings, getattr(holder, "blocktools"))  # noqa: B009


def has_settings(holder: Holder) -> bool:
    """Tell whether the holder has settings.

    Ask this first in a loop over the file: merely reading them would add them.
    """
    return holder.is_property_set("blocktools")


def is_kit(collection: Holder) -> bool:
    return has_settings(collection) and settings_of(collection).is_kit


def level_settings(collection: Collection) -> LevelSettings:
    return cast(LevelSettings, getattr(collection, "blocktools_level_settings"))  # noqa: B009


def is_level(collection: Collection) -> bool:
    return collection.is_property_set("blocktools_level_settings") and level_settings(collection).is_level


def prop_settings(obj: Object) -> PropSettings:
    return cast(PropSettings, getattr(obj, "blocktools_prop"))  # noqa: B009


def has_prop_settings(obj: Object) -> bool:
    return obj.is_property_set("blocktools_prop")


def register_alone() -> None:
    """Register only the properties, for a script that runs without the add-on and needs the saved settings."""
    if not hasattr(Collection, "blocktools"):
        for each in (BlockItem, ModelItem, ObjectSettings, PropSettings, UsedPiece, Stamp, LevelSettings, KitSettings):
            bpy.utils.register_class(each)
        for (owner, name), declared in ATTACHED.items():
            setattr(owner, name, declared)
