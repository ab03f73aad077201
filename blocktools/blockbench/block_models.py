"""The block models of Minecraft's resource packs."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np

from ..base.arrays import Array
from ..files.resource_packs import BlockModelPath
from ..formats.common.model_images import ModelImages
from ..kit.findings import InputError, refusal
from ..kit.model_file import ModelFile, ModelObject
from ..tiles import mcmeta
from .assembling import MOST_CUBES, Shown, floor_middle, geometry_of, reading
from .cubes import about, quads_of, turned
from .game_parents import GAME_PARENTS
from .pictures import Picture

_NAME = re.compile(r"(?:(?P<namespace>[^:/\\]+):)?(?P<path>[^:\\\0]+)")
_GAME = "minecraft"
_ROWS_OF_A_CROP = (4, 12)
_Json = Mapping[str, Any]


class _Lacking(Exception):
    """No pack has this parent or image."""


class _Template(Exception):
    """It leaves its images to its children."""


def read_model(path: Path, images: ModelImages) -> ModelFile:
    reader = _Reader(path, images)
    faces: list[Shown] = []
    lacks = ""
    with reading(path, "block model"):
        try:
            faces = reader.faces()
        except _Lacking as lacking:
            lacks = str(lacking)
        except _Template:
            pass
        geometry = geometry_of([faces], floor_middle(fills_a_block=True), images.materials)
    objects = [ModelObject(path.stem, None, np.eye(4), {}, is_empty=False)]
    return ModelFile(
        objects,
        geometry,
        is_in_cells=True,
        asks_for_a_tint=reader.asks_for_a_tint,
        is_a_plant=reader.is_a_plant,
        lacks=lacks,
        is_a_template=not (faces or lacks),
    )


@dataclass
class _Reader:
    path: Path
    images: ModelImages
    variables: dict[str, Any] = field(default_factory=dict)
    missing_parent: str = ""
    asks_for_a_tint: bool = False
    is_a_plant: bool = False

    def faces(self) -> list[Shown]:
        elements = None
        for model in self._with_its_parents():
            elements = model.get("elements") if elements is None else elements
            self.variables = {**model.get("textures", {}), **self.variables}
        if elements is None and self.missing_parent:
            raise _Lacking(self.missing_parent)
        if len(elements or ()) > MOST_CUBES:
            raise refusal("too-large", self.path, f"It has over {MOST_CUBES:,} elements.", "Split it.")
        self.is_a_plant = bool(elements) and _are_crossed_planes(elements or ())
        quads = [quad for element in elements or () for quad in quads_of(element, _matrix_of(element))]
        names = {written: self._image_name(written) for written in {quad.written["texture"]: 0 for quad in quads}}
        pictures = {written: self._picture(name) for written, name in names.items()}
        faces = []
        for corners, uvs, face in quads:
            picture = pictures[face["texture"]]
            if face.get("tintindex", -1) >= 0:
                self.asks_for_a_tint = True
                picture = picture._replace(tint=self.images.tint)
            faces.append(Shown(corners, [(u / 16, v / 16) for u, v in uvs], picture))
        return faces

    def _with_its_parents(self) -> Iterator[_Json]:
        model: _Json | None = self._json(self.path)
        seen = []
        while model is not None:
            yield model
            name = model.get("parent")
            if not name or name.removeprefix(f"{_GAME}:").startswith("builtin/"):
                return
            if (inside := self._inside(name, "models", ".json")) in seen:
                raise self._refusal(f'Its parents run in a circle, through "{name}".')
            seen.append(inside)
            found = self._find(inside)
            model = (
                self._json(found) if found else GAME_PARENTS.get(name.removeprefix(f"{_GAME}:").removeprefix("block/"))
            )
            self.missing_parent = name if model is None else ""

    def _image_name(self, written: str) -> str:
        """Follow a face's variable to the name of an image. Only a face may leave out the #."""
        seen: list[str] = []
        name = "#" + written.removeprefix("#")
        while name.startswith("#"):
            if name in seen and len(seen) > 1:
                raise self._refusal(f'Its textures run in a circle, through "{name}".')
            if name in seen or (value := self.variables.get(name[1:])) is None:
                raise _Template if self._is_a_template else _Lacking(self.missing_parent or name)
            seen.append(name)
            name = value["sprite"] if isinstance(value, dict) else value
        return name

    @property
    def _is_a_template(self) -> bool:
        """Tell whether it may leave images open. One that gives its parent's form some has forgotten the others."""
        model = self._json(self.path)
        gives_images = any(not str(each).startswith("#") for each in model.get("textures", {}).values())
        return not self.missing_parent and ("elements" in model or not gives_images)

    def _picture(self, name: str) -> Picture:
        packs = self.images.packs
        if (path := self._find(self._inside(name, "textures", ".png"))) is None:
            raise _Lacking(name)
        image = self.images.materials.made_once(path, lambda: self.images.of_data(packs.read(path), path.name, path))
        described = path.with_name(path.name + mcmeta.SUFFIX)
        strip = mcmeta.strip_in(self._json(described), described) if packs.has(described) else None
        if strip:
            width, height = (min(stated or whole, whole) for stated, whole in zip(strip.frame_size, image.size))
            strip = strip._replace(frame_size=(width, height) if any(strip.frame_size) else (min(image.size),) * 2)
        return Picture(image, strip)

    def _inside(self, name: str, kind: str, suffix: str) -> str:
        """Return the path within a pack that a name stands for."""
        found = _NAME.fullmatch(name)
        if not found or {"", ".", ".."} & {found["namespace"], *found["path"].split("/")}:
            raise self._refusal(f'"{name[:100]}" leaves the pack, or is no name in one.')
        return f"assets/{found['namespace'] or _GAME}/{kind}/{found['path']}{suffix}"

    def _find(self, inside: str) -> Path | None:
        own = BlockModelPath.of(self.path)
        assert own
        return self.images.packs.find(inside, own.pack)

    def _refusal(self, cause: str) -> InputError:
        return refusal("bad-model", self.path, cause, "Mend that, or exclude it.")

    def _json(self, path: Path) -> _Json:
        document: _Json = self.images.packs.parsed(path)
        return document


def _are_crossed_planes(elements: Sequence[_Json]) -> bool:
    """Tell whether all are flat and upright, and slanted or in rows. Ladders and bars are neither."""

    def is_a_leaf(element: _Json) -> bool:
        places = [element["from"][axis] for axis in (0, 2) if element["from"][axis] == element["to"][axis]]
        return bool(places) and (_matrix_of(element) is not None or places[0] in _ROWS_OF_A_CROP)

    return len(elements) > 1 and all(map(is_a_leaf, elements))


def _matrix_of(element: _Json) -> Array | None:
    if not (rotation := element.get("rotation")):
        return None
    by_axis = {rotation["axis"]: rotation["angle"]} if "axis" in rotation else rotation
    turn = turned([by_axis.get(axis, 0) for axis in "xyz"], bool(rotation.get("rescale")))
    return about(rotation.get("origin", (8, 8, 8)), turn)
