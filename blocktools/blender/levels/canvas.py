"""The panel's level while it is drawn on: its cells, its text and what the scene shows stay in step."""

from dataclasses import dataclass
from itertools import count

import bpy
import numpy as np
from bpy.types import Collection, Scene

from ...kit import naming
from ...kit.arrays import Array
from ...kit.findings import InputError
from ...levels import Layer, Level, Map, Notation, level_text
from ...levels.checks import check_instances
from ...levels.drawing import Drawing
from ...levels.forms import Forms
from ...levels.layout import Layout, lay_out
from ...levels.level_writer import survives_rewriting
from ..active import active_kit
from ..paths import absolute
from ..properties import KitSettings, settings_of
from ..read.kits import contents_of
from ..stubs import Context
from .building import build, root_of
from .sources import chosen_level, mark_shown, name_of, rewrite, version_of, written
from .stock import Stock

_MOST_STROKES = 256  # Blender's own limit of undo steps.
# Undo reaches neither a file nor the lines of a text. It does reach the number of a stroke, which leads here.
_texts: dict[tuple[str, int], str] = {}
_strokes = count(1)
_open: list["Canvas"] = []


@dataclass
class Canvas:
    scene: Scene
    stock: Stock
    drawing: Drawing
    state: object = None  # What it was made from.
    text: str | None = None  # As the last stroke wrote it.
    layout: Layout | None = None
    collection: Collection | None = None

    @property
    def settings(self) -> KitSettings:
        return settings_of(self.stock.holder)

    @property
    def world(self) -> Array:
        """The matrix of the level's empty."""
        root = root_of(self.collection) if self.collection else None
        return np.array(root.matrix_world if root and root.parent else root.matrix_basis) if root else np.eye(4)

    def show(self) -> None:
        """Raises InputError."""
        level, before, kit = self.drawing.level, self.layout, self.stock.kit
        try:
            self.layout = lay_out(level, self.stock.palette, kit.unit, kit.origin)
            check_instances(self.layout)
        except InputError as error:
            if error.findings[0].code != "empty-level":
                raise
            self.layout = None
        changed = self.layout.tags_changed_since(before) if self.layout and before else None
        self.collection = build(self.scene, level, self.layout, self.stock, changed)

    def finish_stroke(self) -> str | None:
        """Writes the level. Returns a message if that went to a new text. Raises InputError."""
        settings, level, message = self.settings, self.drawing.level, None
        before, text = written(settings), level_text(level)
        is_toml = settings.level_source == "TEXT" or settings.level.lower().endswith(".toml")
        if before is not None and (before == self.text or (is_toml and survives_rewriting(before, level))):
            if _texts.get(_key(settings), before) != before:  # It was edited since, which no undo may take back.
                for key in [key for key in _texts if key[0] == name_of(settings)]:
                    del _texts[key]
            _texts[_key(settings)] = before
        else:
            settings.level_source, settings.level_text = "TEXT", bpy.data.texts.new(f"{level.name}.toml")
            level.inputs = frozenset()
            message = f"The level is now the text {settings.level_text.name}" + ". The original stays" * bool(before)
        rewrite(settings, text)
        settings.level_stroke = settings.level_stroke + next(_strokes)
        self.text = _texts[_key(settings)] = written(settings) or ""
        for key in list(_texts)[:-_MOST_STROKES]:
            del _texts[key]
        self.remember()
        return message

    def remember(self) -> None:
        assert self.collection
        self.state = _state(self.scene, self.stock.holder, mark_shown(self.collection, self.settings))


def _key(settings: KitSettings) -> tuple[str, int]:
    return name_of(settings), settings.level_stroke


def _state(scene: Scene, kit: Collection | Scene, version: str) -> object:
    names = contents_of(kit).objects if isinstance(kit, Scene) else kit.all_objects
    pieces = hash(tuple(obj.name for obj in names if ":" not in obj.name))
    counts = len(bpy.data.objects), len(bpy.data.collections)  # What was deleted must not be touched again.
    return scene.session_uid, kit.session_uid, pieces, version, counts


def canvas_of(context: Context) -> Canvas:
    """With a new level if the panel names none. Raises InputError."""
    kit = active_kit(context)
    if not _open or _open[0].state != _state(context.scene, kit, version_of(settings_of(kit))):
        forget()
        stock, settings = Stock.of(kit), settings_of(kit)
        level, stock = (_new_level(), stock) if written(settings) is None else _opened(settings, stock)
        if settings.level_source == "FILE" and settings.level:
            level.inputs -= {absolute(settings.level)}
        drawing = Drawing(level, stock.kit.unit, stock.kit.origin)
        drawing.forms = Forms.of(stock.kit, stock.palette, drawing.size, level.origin or stock.kit.origin)
        canvas = Canvas(context.scene, stock, drawing)
        canvas.show()
        canvas.remember()
        _open.append(canvas)
    return _open[0]


def _opened(settings: KitSettings, stock: Stock) -> tuple[Level, Stock]:
    """Tags that the kit lacks get stand-ins, so that the brush can draw over them. An export still names them."""
    try:
        return chosen_level(settings, stock.palette), stock
    except InputError as error:
        if any(finding.code not in ("retired-tag", "unknown-tag") for finding in error.findings):
            raise
    maps = (layer.map for layer in chosen_level(settings, None).layers)
    stock = stock.with_stand_ins({tag for each in maps for tag in np.unique(each.tags).astype(str).tolist()})
    return chosen_level(settings, stock.palette), stock


def _new_level() -> Level:
    name = naming.unique("level1", {text.name.removesuffix(".toml") for text in bpy.data.texts}.__contains__)
    return Level(name, [Layer(Map.empty(1, 1, Notation((4, 1))))])


def follow_undo(settings: KitSettings) -> None:
    """Brings back the text of the stroke that is now the last, unless the level was edited in another way since."""
    name, _ = key = _key(settings)
    drawn = (text for (other, _), text in _texts.items() if other == name)
    if key in _texts and (now := written(settings) or "") != _texts[key] and now in drawn:
        rewrite(settings, _texts[key])


def forget() -> None:
    _open.clear()


def forget_strokes() -> None:
    forget()
    _texts.clear()


unregister = forget_strokes
