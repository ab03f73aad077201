"""Blockbench's own files."""

import base64
import os
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from math import ceil
from pathlib import Path, PureWindowsPath
from typing import Any

import numpy as np

from ..base.arrays import Array, moves
from ..base.shown_paths import shown_path
from ..files.reading import parse_json, read_text
from ..formats.common.model_images import ModelImages, missing_image
from ..image.textures import Texture
from ..kit.findings import refusal
from ..kit.model_file import ModelFile, ModelObject, PassedOver, unique_names
from ..mesh.axes import euler_turn
from ..tiles.strips import Strip
from .assembling import MOST_CUBES, Shown, floor_middle, geometry_of, our_pose, reading
from .cubes import Quad, about, quads_of, turned, vector
from .pictures import Picture

_PLACES = ("locator", "null_object")
_TICKS = 20
_Json = Mapping[str, Any]


def read_model(path: Path, images: ModelImages) -> ModelFile:
    text = read_text(path)
    if text.startswith("<lz>"):
        remedy = 'Turn off "Compressed Project File" in the settings of Blockbench, and save it again.'
        raise refusal("bad-model", path, "It is compressed.", remedy)
    with reading(path, ".bbmodel"):
        return _Reader(parse_json(text, path), path, images).model()


@dataclass
class _Part:
    """A top group, a locator, or all that lies in no group."""

    name: str
    pose: Array
    faces: list[Shown] = field(default_factory=list)
    owner: "_Part | None" = None  # Of a locator.


@dataclass
class _Reader:
    document: _Json
    path: Path
    images: ModelImages
    passed_over: PassedOver = field(default_factory=PassedOver)
    parts: list[_Part] = field(default_factory=list)
    asks_for_a_tint: bool = False
    _pictures: dict[int, tuple[Picture, float, float]] = field(default_factory=dict)

    @cached_property
    def format(self) -> str:
        return str(self.document["meta"].get("model_format", "free"))

    @cached_property
    def unplaced(self) -> dict[str, _Json]:
        """The elements that the outliner has not named yet."""
        if len(elements := self.document.get("elements", ())) > MOST_CUBES:
            raise refusal("too-large", self.path, f"It has over {MOST_CUBES:,} elements.", "Split it.")
        return {each.get("uuid", str(number)): each for number, each in enumerate(elements)}

    @cached_property
    def groups(self) -> dict[str, _Json]:
        return {each["uuid"]: each for each in self.document.get("groups", ())}

    def model(self) -> ModelFile:
        middle = floor_middle(self.format == "java_block")
        loose = _Part(self.path.stem, moves(middle))
        self.parts.append(loose)
        nodes = self.document.get("outliner", [])
        is_wrapped = len(nodes) == 1 and not isinstance(nodes[0], str)  # Then the groups within it are the parts.
        self._walk(nodes, np.eye(4), loose, 1 + is_wrapped)
        self._walk(list(self.unplaced), np.eye(4), loose, 0)
        for animation in self.document.get("animations", ()):
            self.passed_over.add("animations", animation.get("name"))

        solid = [part for part in self.parts if part.faces]
        main = loose if loose.faces or not solid else max(solid, key=_bulk)
        parts = [main, *(part for part in self.parts if part is not main and (part.faces or part.owner))]
        numbers = {id(part): number for number, part in enumerate(parts)}
        objects = [ModelObject(main.name, None, np.eye(4), {}, is_empty=False)]
        for name, part in zip(unique_names(each.name for each in parts)[1:], parts[1:]):
            objects.append(
                ModelObject(name, numbers.get(id(part.owner), 0), our_pose(part.pose, middle), {}, not part.faces)
            )
        geometry = geometry_of([part.faces for part in parts], middle, self.images.materials)
        return ModelFile(
            objects, geometry, (), self.passed_over, is_in_cells=True, asks_for_a_tint=self.asks_for_a_tint
        )

    def _walk(self, nodes: list[Any], matrix: Array, part: _Part, depth_of_parts: int, is_out: bool = False) -> None:
        for node in nodes:
            if isinstance(node, str):
                if (element := self.unplaced.pop(node, None)) is not None:
                    with reading(f"{shown_path(self.path)}: {element.get('name', node)}", "element"):
                        self._add(element, matrix, part, is_out)
                continue
            group = {**self.groups.get(node.get("uuid"), {}), **node}
            origin, degrees = group.get("origin", (0, 0, 0)), group.get("rotation", (0, 0, 0))
            inner = matrix @ about(origin, turned(degrees)) if any(degrees) and self.format != "java_block" else matrix
            own = part
            if depth_of_parts == 1:
                self.parts.append(own := _Part(str(group.get("name", "group")), inner @ moves(vector(origin))))
            self._walk(
                group.get("children", []), inner, own, depth_of_parts - 1, is_out or group.get("export") is False
            )

    def _add(self, element: _Json, matrix: Array, part: _Part, is_out: bool) -> None:
        kind, name = element.get("type", "cube"), str(element.get("name", ""))
        origin, degrees = element.get("origin", (0, 0, 0)), element.get("rotation", (0, 0, 0))
        if is_out or element.get("export") is False:
            self.passed_over.add("elements that are not set to export", name)
        elif element.get("visibility") is False and kind not in _PLACES:
            self.passed_over.add("hidden objects", name)
        elif kind == "cube":
            if any(degrees):
                matrix = matrix @ about(origin, turned(degrees, bool(element.get("rescale"))))
            part.faces += self._shown(quads_of(element, matrix))
        elif kind == "mesh":
            turn = euler_turn(vector(degrees).tolist(), order="zyx")
            part.faces += self._shown(_mesh_faces(element, matrix @ moves(vector(origin), turn)))
        elif kind in _PLACES:
            pose = matrix @ moves(vector(element.get("position") or element.get("from") or origin), turned(degrees))
            self.parts.append(_Part(name or kind, pose, owner=part))
        else:
            self.passed_over.add(f"elements of the kind {kind}", name)

    def _shown(self, quads: Iterator[Quad]) -> Iterator[Shown]:
        textures = self.document.get("textures", ())
        for corners, uvs, face in quads:
            index = face.get("texture", False)
            if index is None:
                continue
            if index is False and len(textures) == 1 and self.format not in ("free", "java_block"):
                index = 0  # Such a format has one image for all faces.
            if type(index) is not int or not 0 <= index < len(textures):
                yield Shown(corners, uvs, None)
                continue
            if index not in self._pictures:
                self._pictures[index] = self._picture(textures[index])
            picture, width, height = self._pictures[index]
            if face.get("tint") is not False and face.get("tint", -1) >= 0:
                self.asks_for_a_tint = True
                picture = picture._replace(tint=self.images.tint)
            yield Shown(corners, [(u / width, v / height) for u, v in uvs], picture)

    def _picture(self, texture: _Json) -> tuple[Picture, float, float]:
        """Return it with the width and the height that its UVs count to."""
        resolution = self.document.get("resolution", {})
        width, height = (resolution.get(side, 16) for side in ("width", "height"))
        if self.format == "free":
            width, height = texture.get("uv_width") or width, texture.get("uv_height") or height
        image = self._image(texture)
        count = ceil(image.size[1] / image.size[0] / (height / width) - 0.05)
        strip = _strip(texture, count, (image.size[0], max(image.size[1] // count, 1))) if count > 1 else None
        sides = texture.get("render_sides", "auto")
        is_double_sided = sides == "double" or (sides == "auto" and self.format != "java_block")
        return Picture(image, strip, "", is_double_sided, texture.get("render_mode") == "emissive"), width, height

    def _image(self, texture: _Json) -> Texture:
        """Take the file beside the model, else the copy within it. A path of its maker's computer comes last."""
        relative = str(texture.get("relative_path") or "").replace("\\", "/")
        if relative and not PureWindowsPath(relative).anchor:
            for folder in (self.path.parent, self.path):  # Older versions count from the file itself.
                if os.path.isfile(path := Path(os.path.normpath(folder / relative))):  # noqa: PTH113
                    return self.images.of_file(path)
        name = str(texture.get("name") or "texture")
        if (source := texture.get("source") or "").startswith("data:"):
            return self.images.of_data(base64.b64decode(source.partition(",")[2]), name, self.path)
        if found := self.images.find(texture.get("path") or relative or name, self.path):
            return self.images.of_file(found)
        raise missing_image(texture.get("path") or name, self.path)


def _bulk(part: _Part) -> float:
    return float(np.linalg.norm(np.ptp(np.vstack([face.corners for face in part.faces]), axis=0)))


def _strip(texture: _Json, count: int, size: tuple[int, int]) -> Strip:
    time = max(int(texture.get("frame_time", 1)), 1)
    order = texture.get("frame_order_type")
    forwards = list(range(min(count, 1000)))
    numbers = {"backwards": forwards[::-1], "back_and_forth": forwards + forwards[-2:0:-1]}.get(str(order), forwards)
    times = [time] * len(numbers)
    if order == "custom" and (words := [each.partition(":") for each in texture.get("frame_order", "").split()]):
        numbers, times = [int(number) for number, _, _ in words], [max(int(own or time), 1) for _, _, own in words]
    return Strip(tuple(numbers), tuple(times), _TICKS, size, bool(texture.get("frame_interpolate")))


def _mesh_faces(mesh: _Json, matrix: Array) -> Iterator[Quad]:
    points = {key: matrix[:3] @ (*point, 1) for key, point in mesh["vertices"].items()}
    for face in mesh["faces"].values():
        keys = face["vertices"]
        if len(keys) == 4:
            keys = [keys[place] for place in _order_around(np.array([points[key] for key in keys]))]
        if len(keys) > 2:
            uvs = [face.get("uv", {}).get(key, (0, 0)) for key in keys]
            yield Quad(np.array([points[key] for key in keys]), uvs, face)


def _order_around(corners: Array) -> tuple[int, ...]:
    """Return the order of a quad's corners, which are stored in any. The last lies across a side of the others."""

    def lies_across(start: int, end: int, opposite: int) -> bool:
        side = corners[end] - corners[start]
        return bool(
            np.cross(side, corners[opposite] - corners[start]) @ np.cross(side, corners[3] - corners[start]) < 0
        )

    return (2, 0, 1, 3) if lies_across(1, 2, 0) else (0, 2, 1, 3) if lies_across(0, 1, 2) else (0, 1, 2, 3)
