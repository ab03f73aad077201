"""Bringing a kit's objects into agreement with what was read of its pack. Call it inside an undo step."""

import json
from collections.abc import Collection as Several
from collections.abc import Sequence
from dataclasses import asdict
from functools import cached_property
from math import ceil, sqrt

import bpy
import numpy as np
from bpy.types import Collection, Object
from mathutils import Matrix

from ...kit import naming
from ...kit.findings import InputError, refusal
from ...kit.model import Piece
from ...kit.piece_keys import PieceKey
from ...kit.private_paths import fit_to_publish
from ...sources.kit_file import ModelSettings
from ..blocks.block_objects import remove
from ..data.changes import VIEW
from ..data.properties import ModelItem, settings_of
from ..data.stubs import current, custom, marks, mesh_of
from ..read.kits import NAME_LIMIT, labels
from ..read.packs import SOCKET
from ..read.stamps import stamp_of
from .materials import Wardrobe
from .meshes import mesh_for
from .reading import Pack

OF_THE_WHOLE_MODEL = ("scale", "rotate", "split", "tint")  # The settings that a part shares with its model.


def is_edited(item: ModelItem) -> bool:
    return item.object is not None and (item.object.type != "MESH" or stamp_of(item.object) != item.stamp)


def edited_by_hand(item: ModelItem) -> InputError:
    cause = f'The mesh of "{item.piece_name}" was edited by hand, and would be lost.'
    return refusal("would-overwrite", item.name, cause, "To give that up, Read Pack Again with Overwrite Edits.")


def check_edits(kit: Collection, pieces: Sequence[Piece]) -> None:
    """Raise InputError if a model with an edited mesh has other parts now: it would lack or double some."""
    items = settings_of(kit).models
    now = {piece.source for piece in pieces if not piece.collider_of}
    before = {item.name for item in items if not item.is_a_collider}
    parted = set(map(model_of, now ^ before)) & set(map(model_of, now))
    for item in items:
        if model_of(item.name) in parted and is_edited(item):
            raise edited_by_hand(item)


def model_of(key: str) -> str:
    return PieceKey.parse(key).whole


def rule_for(item: ModelItem) -> str:
    """Return the key of the rule that holds a piece's own settings. The main part's are its model's."""
    return model_of(item.name) if item.is_main else item.name


class Update:
    """`pieces` are the pack's with their tags, and `models` the keys of the files that were to be read."""

    def __init__(self, kit: Collection, pack: Pack, pieces: Sequence[Piece], models: Several[str]) -> None:
        self.kit = kit
        self.pack = pack
        self.pieces = pieces
        self.models = models
        self.items = settings_of(kit).models
        self.kept: list[str] = []  # Pieces whose meshes were edited by hand.
        self._wardrobe = Wardrobe()
        self._labels = labels()

    def apply(self, overwrite: bool = False) -> None:
        self._remove_those_that_are_gone(overwrite)
        new = []
        for index, (piece, key) in enumerate(zip(self.pieces, self._keys)):
            if key not in self.items:
                self.items.add().name = key
            item = self.items[key]
            if item.object is None:
                item.object = bpy.data.objects.new("new", bpy.data.meshes.new("new"))
                item.stamp = stamp_of(item.object)
                item.label = item.object.name
            if not item.object.users_collection:
                self.kit.objects.link(item.object)
                new += [] if piece.collider_of else [index]
            self._describe(item, piece, self.pack.kit.pieces[index])
            if is_edited(item) and not overwrite:
                self.kept.append(piece.name)
            else:
                self._shape(item, index)
        self._hang_colliders()
        self._lay_out(new)

    @cached_property
    def _keys(self) -> list[str]:
        """Each piece's key as its file gives it. A lock knows a collider by its owner's tag instead."""
        return [piece.source for piece in self.pack.kit.pieces]

    @cached_property
    def _parts(self) -> set[str]:
        """The keys of the pieces that were split off another."""
        return {socket.piece for piece in self.pieces for socket in piece.sockets}

    def _remove_those_that_are_gone(self, overwrite: bool) -> None:
        """Remove those pieces, but hand the object of a model on to its main part, and back."""
        keys = self._keys
        heirs = {
            model_of(key): key
            for key, piece in zip(keys, self.pieces)
            if key not in self.items and key not in self._parts and not piece.collider_of
        }
        present = set(keys)
        gone = [item for item in self.items if model_of(item.name) in self.models and item.name not in present]
        doomed = []
        for item in gone:
            if item.is_main and model_of(item.name) in heirs:
                item.name = heirs.pop(model_of(item.name))
            else:
                doomed.append(item.name)
        objects = []
        for key in doomed:
            item = self.items[key]
            if item.object and is_edited(item) and not overwrite:  # It goes on as a piece of the artist's own.
                self.kept.append(item.piece_name)
            elif item.object:
                objects += [item.object, *_sockets_on(item.object)]
            self.items.remove(self.items.find(key))
        self._labels.taken -= {obj.name for obj in objects}
        remove(objects)

    def _describe(self, item: ModelItem, piece: Piece, as_read: Piece) -> None:
        obj = item.object
        assert obj is not None
        if obj.name == item.label:  # Else the artist has renamed it.
            name = naming.shortened(piece.name, NAME_LIMIT - len(piece.tag) - 2)
            obj.name = item.label = self._labels.claim(name, piece.tag, instead_of=obj.name)
        if as_read.freeform:
            marks(obj).blocktools_freeform = True
        item.piece_name = piece.name
        item.is_auto = piece.auto or not as_read.tag
        item.is_main = not piece.collider_of and as_read.source not in self._parts
        own = piece.settings if isinstance(piece.settings, ModelSettings) else ModelSettings()
        found = {key: value for key, value in (piece.properties or {}).items() if key not in (own.properties or ())}
        item.found_properties = json.dumps(found)
        model = model_of(as_read.source)
        of_model = self.pack.rules.settings(model.rpartition("/")[2], model, ModelSettings())
        shared = {name: getattr(of_model, name) for name in OF_THE_WHOLE_MODEL}
        item.accept(asdict(own) | shared | {"tag": naming.split(obj.name)[1]})

    def _shape(self, item: ModelItem, index: int) -> None:
        obj = item.object
        assert obj is not None
        kit = self.pack.kit
        old = obj.data
        geometry = kit.geometry.take(np.array([index]))
        obj.data = mesh_for("new", geometry, lambda number: self._wardrobe.material(kit.materials[number]))
        if old and not old.users:
            bpy.data.batch_remove([old])
        mesh_of(obj).name = obj.name
        item.stamp = stamp_of(obj)

        if item.has_sockets:
            remove(_sockets_on(obj))
        item.has_sockets = bool(self.pieces[index].sockets)
        for socket in self.pieces[index].sockets:
            empty = bpy.data.objects.new(f"{socket.name[:50]} socket".removeprefix("Collider"), None)
            empty[SOCKET] = json.dumps([socket.name, fit_to_publish(socket.properties), socket.piece])
            empty.parent = obj
            empty.matrix_basis = Matrix(socket.pose.tolist())
            empty.empty_display_size = kit.unit / 8 / max(*empty.scale[:], 1e-6)
            self.kit.objects.link(empty)

    def _hang_colliders(self) -> None:
        for key, piece in zip(self._keys, self.pieces):
            if piece.collider_of and (obj := self.items[key].object):
                obj.parent = self.items[piece.collider_of].object
                obj.display_type = "WIRE"

    def _lay_out(self, indices: list[int]) -> None:
        """Put the new pieces in rows behind the origin and all other objects, clear of the levels to come."""
        unit = self.pack.kit.unit
        low, high = self.pack.kit.geometry.bounds
        objects = [self.items[self._keys[index]].object for index in indices]
        others = (obj for obj in set(current().scene.objects) - set(objects) if obj.type == "MESH")
        y = max([0, *(obj.location.y + obj.dimensions.y for obj in others if VIEW not in custom(obj))]) + 2 * unit
        columns = ceil(sqrt(1.7 * len(indices))) or 1
        for first in range(0, len(indices), columns):
            row = indices[first : first + columns]
            x = 0.0
            for index, obj in zip(row, objects[first:]):
                assert obj is not None
                obj.location = (x - low[index, 0], y - low[index, 1], 0)
                x += high[index, 0] - low[index, 0] + unit / 2
            y += float((high - low)[row, 1].max()) + unit / 2


def _sockets_on(obj: Object) -> list[Object]:
    return [child for child in obj.children if SOCKET in custom(child)]
