"""What blocktools saves in a .blend. Renaming a property or renumbering an item loses what files have stored."""

from typing import TYPE_CHECKING, Any, Literal, TypeAlias, cast

import bpy
from bpy.props import (
    BoolProperty,
    CollectionProperty,
    EnumProperty,
    FloatProperty,
    FloatVectorProperty,
    IntProperty,
    IntVectorProperty,
    PointerProperty,
    StringProperty,
)
from bpy.types import Collection, Image, Object, PropertyGroup, Scene, Text

from ..blocks.shapes import SHAPES
from ..kit import limits
from ..kit.materials import Alpha
from .context import Context

# A kit is a marked collection or, where none is marked, the scene.
Holder: TypeAlias = Collection | Scene
# Properties of Blender's own types: the type, the name, the kind of property and its options.
Attached: TypeAlias = list[tuple[type, str, Any, dict[str, Any]]]
# Blender 4.5 and later flag a `//` path as wrong unless the property says that it may be one.
RELATIVE_PATH: Any = {"PATH_SUPPORTS_BLEND_RELATIVE"} if bpy.app.version >= (4, 5) else set()

_SHAPES = [
    ("boxes", "Boxes", "Boxes of your own", 0),
    *((name, name.replace("_", " ").capitalize(), f"Shape: {name}", number) for number, name in enumerate(SHAPES, 1)),
]
_ALPHAS = [
    ("auto", "From Pixels", "Opaque, cut-out or blended, as the pixels of its tiles need"),
    ("opaque", "Opaque", "Ignore the tiles' alpha"),
    ("mask", "Cut-out", "Each pixel is either drawn or a hole"),
    ("blend", "Blended", "What lies behind shows through"),
]
_ORIGINS = [
    ("bottom", "Bottom", "In the middle of a block's underside"),
    ("center", "Center", "In the middle of a block"),
    ("corner", "Corner", "At a block's front left bottom corner"),
]
_FILTERS = [("nearest", "Sharp", "Square pixels"), ("linear", "Smooth", "Pixels blend into each other")]
_FORMATS = [
    ("glb", ".glb", "One glTF file with every piece"),
    ("egg", ".egg", "A file for each piece, for Panda3D"),
    ("x", ".x", "A file for each piece, for Irrlicht"),
]
_TABLES = [
    (key, label, f"Also write the tag table as {label}")
    for key, label in zip(
        ("cpp", "cs", "py", "lua", "ts", "gd", "csv"), ("C++", "C#", "Python", "Lua", "TypeScript", "GDScript", "CSV")
    )
]
_LEVEL_SOURCES = [("FILE", "File", "A file on disk"), ("TEXT", "Text", "A text in this .blend")]
_FILE_NAMES = [("full", "Name and Tag", "stoneST.egg"), ("name", "Name", "stone.egg")]


def _block_changed(item: "BlockItem", context: Context) -> None:
    from .edit.blocks import follow

    follow(item)


def _blocks_changed(settings: "KitSettings", context: Context) -> None:
    from .edit.blocks import follow_settings

    follow_settings(settings)


def _block_chosen(settings: "KitSettings", context: Context) -> None:
    from .edit.selection import select_only

    if 0 <= settings.active_block < len(settings.blocks):
        select_only(context, settings.blocks[settings.active_block].object)


class BlockItem(PropertyGroup):
    if TYPE_CHECKING:
        name: str
        tag: str
        shape: str
        boxes: str
        alpha: Alpha
        faces: str
        object: Object | None
        stamp: str
    else:
        name: StringProperty(name="Name", description="The block's name, and that of its files", update=_block_changed)
        tag: StringProperty(
            name="Tag",
            description="The code for maps and games, which the id goes with: 2 to 4 capitals and digits",
            update=_block_changed,
        )
        shape: EnumProperty(
            name="Shape", description="The block's form", items=_SHAPES, default="cube", update=_block_changed
        )
        boxes: StringProperty(
            name="Boxes",
            description="For each box its least x, y, z and its greatest, from 0 to 1",
            default="[[0, 0, 0, 1, 1, 0.5]]",
            update=_block_changed,
        )
        alpha: EnumProperty(
            name="Alpha", description="How clear pixels are drawn", items=_ALPHAS, update=_block_changed
        )
        faces: StringProperty(description="JSON: each face key with its tile, rotation and flip", default="{}")
        object: PointerProperty(type=Object)
        stamp: StringProperty(description="A checksum of the mesh as it was generated, which shows edits by hand")


class KitSettings(PropertyGroup):
    if TYPE_CHECKING:
        is_kit: bool
        name: str
        unit: float
        source: str
        loaded_source: str
        source_digest: str
        list_digest: str
        atlas: str
        image: Image | None
        tile: Any
        margin: int
        spacing: int
        origin: str
        filter: str
        use_color_key: bool
        color_key: Any
        blocks: Any
        active_block: int
        output: str
        lock: str
        format: set[str]
        table: set[str]
        file_names: Literal["full", "name"]
        unlit: bool
        fix: bool
        locked: bool
        level_source: Literal["FILE", "TEXT"]
        level: str
        level_text: Text | None
        level_curve: Object | None
        level_repeat: bool
        level_bend: bool
        bake: bool
        grid_height: float
        grid_cell: float
    else:
        is_kit: BoolProperty(name="Kit", description="Export this collection's objects together, as one kit")
        name: StringProperty(name="Name", description="Names the kit's files. If empty, the collection's name does")
        unit: FloatProperty(
            name="Unit",
            description="The size of a block, and of the grid that pieces fit",
            default=1,
            min=1e-4,
            max=1e6,
            update=_blocks_changed,
        )

        source: StringProperty(
            name="Source",
            description="An atlas image, a sprite sheet's .xml or .json, a folder of tiles, or a block set's .toml",
            subtype="FILE_PATH",
            options=RELATIVE_PATH,
        )
        loaded_source: StringProperty(description="The source that the list of blocks came from")
        source_digest: StringProperty(description="A checksum of what the source held then")
        list_digest: StringProperty(description="A checksum of what the list held then")
        atlas: StringProperty(description="Where the tiles are read from. Empty for the sample")
        image: PointerProperty(type=Image)
        tile: IntVectorProperty(
            name="Tile",
            description="A tile's width and height in pixels",
            size=2,
            default=(16, 16),
            min=1,
            max=limits.IMAGE_SIDE,
        )
        margin: IntProperty(name="Margin", description="Pixels around the grid", min=0, max=limits.IMAGE_SIDE)
        spacing: IntProperty(name="Spacing", description="Pixels between tiles", min=0, max=limits.IMAGE_SIDE)
        origin: EnumProperty(
            name="Origin", description="Where a block's origin lies", items=_ORIGINS, update=_blocks_changed
        )
        filter: EnumProperty(
            name="Pixels", description="How tiles look from close by", items=_FILTERS, update=_blocks_changed
        )
        use_color_key: BoolProperty(
            name="Color Key", description="One color of the atlas marks holes", update=_blocks_changed
        )
        color_key: FloatVectorProperty(
            name="Color Key",
            description="The color that marks holes",
            subtype="COLOR_GAMMA",
            update=_blocks_changed,
            default=(1, 0, 1),
            min=0,
            max=1,
        )
        blocks: CollectionProperty(type=BlockItem)
        active_block: IntProperty(name="Block", description="The block to edit", update=_block_chosen)

        output: StringProperty(
            name="Folder",
            description="Where the files go. If empty, build/<kit> beside the .blend",
            subtype="DIR_PATH",
            options=RELATIVE_PATH,
        )
        lock: StringProperty(
            name="Lock",
            description="The file that keeps ids from moving. If empty, <kit>.lock.json beside the .blend",
            subtype="FILE_PATH",
            options=RELATIVE_PATH,
        )
        format: EnumProperty(name="Formats", items=_FORMATS, options={"ENUM_FLAG"}, default={"glb", "egg"})
        table: EnumProperty(name="Tables", items=_TABLES, options={"ENUM_FLAG"})
        file_names: EnumProperty(
            name="File Names", description="What a piece's files are named after", items=_FILE_NAMES
        )
        unlit: BoolProperty(name="Unlit", description="Tell engines to draw the colors as they are, without lights")
        fix: BoolProperty(
            name="Fix on Export", description="Apply every fix to the export, and leave the scene as it is"
        )
        locked: BoolProperty(name="Locked", description="Fail instead of changing the lock")

        level_source: EnumProperty(name="Level From", description="Where the level is written", items=_LEVEL_SOURCES)
        level: StringProperty(
            name="Level", description="A map, or a level file (.toml)", subtype="FILE_PATH", options=RELATIVE_PATH
        )
        level_text: PointerProperty(type=Text, name="Level", description="A text that holds a map or a level file")
        level_curve: PointerProperty(
            type=Object,
            name="Track",
            description="A curve for the map's lines to follow, in place of any [track] of the level file",
            poll=lambda _, obj: obj.type == "CURVE",
        )
        level_repeat: BoolProperty(name="Repeat", description="Repeat the map to the curve's end", default=True)
        level_bend: BoolProperty(
            name="Bend on Export", description="Bend the exported pieces so that they meet without gaps", default=True
        )
        bake: BoolProperty(name="Bake", description="Export the level merged into chunks, without hidden faces")
        grid_height: FloatProperty(
            name="Height",
            description="Where Generate cuts the piece, above its origin. The grid is shown there",
            default=0.5,
            subtype="DISTANCE",
        )
        grid_cell: FloatProperty(
            name="Cell", description="The size of a collision grid's cell", default=0.125, min=1e-4, subtype="DISTANCE"
        )

    @property
    def exact_unit(self) -> float:
        """Without the tail that float32 gives 0.1."""
        return float(f"{self.unit:.7g}")


PATHS = ("source", "loaded_source", "atlas", "output", "lock", "level")
CLASSES = (BlockItem, KitSettings)
ATTACHED: Attached = [
    (Collection, "blocktools", PointerProperty, {"type": KitSettings}),
    (Scene, "blocktools", PointerProperty, {"type": KitSettings}),
    (
        Scene,
        "blocktools_kit",
        PointerProperty,
        {
            "type": Collection,
            "name": "Kit",
            "description": "The kit that the panel shows",
            "poll": lambda _, each: is_kit(each),
        },
    ),
    (
        Object,
        "blocktools_skip",
        BoolProperty,
        {"name": "Leave Out", "description": "Leave this object out of the export"},
    ),
    (
        Object,
        "blocktools_freeform",
        BoolProperty,
        {"name": "Free Form", "description": "It is as meant: do not warn of its size, origin or inward faces"},
    ),
    (
        Object,
        "blocktools_grid",
        PointerProperty,
        {"type": Text, "name": "Grid", "description": "A text that is this piece's collision grid, seen from above"},
    ),
]


def settings_of(holder: Holder) -> KitSettings:
    return cast(KitSettings, cast(Any, holder).blocktools)


def has_settings(holder: Holder) -> bool:
    """Ask this first in a loop over the file: merely reading the settings would add them."""
    return holder.is_property_set("blocktools")


def is_kit(collection: Holder) -> bool:
    return has_settings(collection) and settings_of(collection).is_kit


def attach(properties: Attached) -> None:
    for owner, name, kind, options in properties:
        setattr(owner, name, kind(**options))


def register_alone() -> None:
    """For a script that runs without the add-on, which could not read the saved settings otherwise."""
    if not hasattr(Collection, "blocktools"):
        for each in CLASSES:
            bpy.utils.register_class(each)
        attach(ATTACHED)
