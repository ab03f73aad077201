"""The definition of a node: with a draw type of Luanti's own where a block fits one, else with a mesh."""

from collections import defaultdict
from dataclasses import replace
from functools import cache, cached_property, partial
from typing import Any

import numpy as np

from ...image.png import encode_png
from ...kit.block import Block, Face
from ...kit.shapes import SHAPES, Box, turned_box
from ...mesh import axes
from ...mesh.materials import Alpha, Material, TileImage
from ..common.output import Output
from ..common.side_textures import Textured, cut_at_half, display_color, image_files, with_plain_uvs
from ..common.welded_kit import Entry, WeldedKit
from ..text import directx
from ..text.model_files import Encoder
from . import media
from .lua import Code, lua
from .names import NodeNames
from .plain_boxes import as_plain_boxes

_FACES = ("top", "bottom", "right", "left", "back", "front")
_WHOLE = [[-0.5, -0.5, -0.5, 0.5, 0.5, 0.5]]
_REACH = 1.45  # Of a collision box, from the middle of its node.
_MOST_TILES = 6
_ALPHAS = {"blend": "blend", "mask": "clip"}  # A node has one mode: the first that any of its materials needs.
_SURELY_SMALL = 20_000  # Triangles, whose file can be sent.
_FILL_ABOVE = """function(pos)
\t\tlocal above = vector.offset(pos, 0, 1, 0)
\t\tif core.get_node(above).name == "air" then core.set_node(above, {name = %s, param2 = core.get_node(pos).param2}) end
\tend"""
_CLEAR_ABOVE = """function(pos)
\t\tlocal above = vector.offset(pos, 0, 1, 0)
\t\tif core.get_node(above).name == %s then core.remove_node(above) end
\tend"""
Definition = dict[str, Any]


class Nodes:
    def __init__(self, kit: WeldedKit, names: NodeNames) -> None:
        self.kit = kit
        self.names = names
        self.output = Output()
        self.losses: dict[str, list[str]] = defaultdict(list)  # What Luanti cannot carry, and of which pieces.
        self._tiles: dict[object, Any] = {}
        self._mesh_tile = cache(self._tile_of_material)
        self._materials = cut_at_half(kit.materials)
        self._sendable = cache(media.sendable)
        self._ids = {row.tag: index for index, row in enumerate(kit.rows)}
        self._image_numbers = {texture: number for number, texture in enumerate(image_files(self._materials, ""))}
        corners, starts = kit.solids.boxes
        self._boxes = (axes.to_directx(corners - kit.to_center) / kit.unit).round(5).reshape(-1, 6).tolist()
        self._box_starts = starts.tolist()

    def definition(self, index: int) -> Definition:
        entry = self.kit.entries[index]
        stem = self.names.nodes[index].replace(":", "_")
        block = entry.piece.block() if entry.piece and self.kit.tile_image else None
        materials = self.kit.materials_of(entry)
        alphas = {material.alpha for material in materials}
        look = self._of_block(entry, block, stem, alphas) if block else self._of_plain_boxes(entry, stem, alphas)
        look = look or self._of_mesh(entry, stem)
        glow = max(part for material in materials for part in material.emission)
        reach = max(14 * glow, (entry.fact("light") or {}).get("range", 0) / self.kit.unit)  # In nodes.
        is_cube = look.get("drawtype", "normal") in ("normal", "glasslike", "allfaces")
        is_joined = (is_cube and entry.fact("collision") != "none") or (entry.fact("joins") or {}).get("cubes")
        node = {
            "description": entry.name,
            "paramtype2": "facedir",
            "paramtype": "light" if "drawtype" in look else None,
            "sunlight_propagates": "drawtype" in look or None,
            "use_texture_alpha": next((mode for alpha, mode in _ALPHAS.items() if alpha in alphas), None),
            "light_source": min(14, max(1, round(reach))) if reach else None,
            "climbable": (block and block.shape == "ladder") or None,
            "is_ground_content": False,
            "groups": {"dig_immediate": 2, "blocktools_joined": 1 if is_joined else None},
        }
        if upper := self.names.upper_halves.get(index):
            node |= {"on_construct": Code(_FILL_ABOVE % lua(upper)), "after_destruct": Code(_CLEAR_ABOVE % lua(upper))}
        return node | look | self._collision(index, look, is_cube)

    def upper_half(self, index: int) -> Definition:
        """Return the node above a door, which blocks the way and keeps other nodes out."""
        boxes = np.reshape(self._boxes_of(index), (-1, 6)) - (0, 1, 0, 0, 1, 0)
        node = {"drawtype": "airlike", "paramtype": "light", "paramtype2": "facedir", "sunlight_propagates": True}
        node |= {"pointable": False, "diggable": False, "is_ground_content": False, "walkable": bool(len(boxes))}
        node["groups"] = {"not_in_creative_inventory": 1}
        return node | {
            "collision_box": {"type": "fixed", "fixed": boxes.clip(-0.5, 0.5).tolist()} if len(boxes) else None
        }

    def _boxes_of(self, index: int) -> list[list[float]]:
        return list(self._boxes[self._box_starts[index] : self._box_starts[index + 1]])

    def _collision(self, index: int, look: Definition, is_cube: bool) -> Definition:
        boxes = self._boxes_of(index)
        if not boxes or "connects_to" in look or (is_cube and boxes == _WHOLE):
            return {"walkable": None if boxes else False}
        if np.abs(boxes).max() > _REACH and index not in self.names.upper_halves:
            self.losses[f"Collision ends {_REACH} nodes from a node's middle"].append(self.kit.entries[index].name)
        fixed = {"type": "fixed", "fixed": np.clip(boxes, -_REACH, _REACH).tolist()}
        return {"collision_box": fixed, "selection_box": fixed}

    def _of_block(self, entry: Entry, block: Block, stem: str, alphas: set[Alpha]) -> Definition | None:
        """Return a look with a draw type of Luanti's own, or None if the block needs a mesh."""
        shape = SHAPES[block.shape]
        faces = [block.face(name) or block.face("front") for name in _FACES]
        if (shape.polygons and block.shape != "cross") or None in faces:
            return None
        tiles = [self._tile(face, f"{stem}-{name}") for face, name in zip(faces, _FACES) if face]
        if block.shape == "cross":
            return {"drawtype": "plantlike", "tiles": tiles[-1:], "inventory_image": self._still(tiles[-1])}
        boxes = block.boxes if block.shape == "boxes" else shape.boxes
        look = self._of_boxes(entry, boxes, tiles, alphas, is_a_cube=block.shape == "cube")
        if not block.has_arms:
            return look
        box = {"fixed": _node_boxes(shape.post or shape.boxes)}
        for turns, side in enumerate(("front", "right", "back", "left")):
            box[f"connect_{side}"] = _node_boxes(tuple(turned_box(each, turns) for each in shape.arm))
        joins = entry.fact("joins")
        # Two such nodes join only if each names the other.
        one_way = [tag for tag in self._reaching_for.get(entry.tag, ()) if not self._reaches(entry, tag)]
        if one_way:
            self.losses["A fence or wall also reaches back to one that joins it"].append(entry.name)
        others = [self.names.nodes[self._ids[tag]] for tag in (entry.tag, *joins.get("with", ()), *one_way)]
        if joins.get("cubes"):
            others.append("group:blocktools_joined")
        return look | {"node_box": {"type": "connected", **box}, "connects_to": others, "paramtype2": None}

    def _of_plain_boxes(self, entry: Entry, stem: str, alphas: set[Alpha]) -> Definition | None:
        if not (plain := as_plain_boxes(self.kit, entry)):
            return None
        images = zip(plain.tiles, _FACES)
        tiles = [
            self._tile_of((each.frames.tobytes(), each.frames.shape, each.fps), each, f"{stem}-{name}")
            for each, name in images
        ]
        return self._of_boxes(entry, plain.boxes, tiles, alphas, is_a_cube=plain.boxes == SHAPES["cube"].boxes)

    def _of_boxes(
        self, entry: Entry, boxes: tuple[Box, ...], tiles: list[Any], alphas: set[Alpha], is_a_cube: bool
    ) -> Definition:
        tiles = tiles[:1] if tiles.count(tiles[0]) == len(tiles) else tiles
        if is_a_cube and alphas == {"opaque"}:
            return {"tiles": tiles}
        if is_a_cube and len(tiles) == 1:
            return {"drawtype": "glasslike" if self.kit.is_one_with_its_like(entry) else "allfaces", "tiles": tiles}
        return {"drawtype": "nodebox", "tiles": tiles, "node_box": {"type": "fixed", "fixed": _node_boxes(boxes)}}

    @cached_property
    def _reaching_for(self) -> dict[str, list[str]]:
        """By tag, the pieces that have it in their `with`."""
        reaching = defaultdict(list)
        for entry in self.kit.entries:
            for tag in (entry.fact("joins") or {}).get("with", ()):
                reaching[tag].append(entry.tag)
        return reaching

    def _reaches(self, entry: Entry, tag: str) -> bool:
        ours, theirs = entry.fact("joins"), self.kit.entries[self._ids[tag]].fact("joins")
        return tag == entry.tag or tag in ours.get("with", ()) or bool(ours.get("cubes") and theirs.get("cubes"))

    @staticmethod
    def _still(tile: Any) -> str | None:
        return tile if isinstance(tile, str) else None

    def _tile(self, face: Face, stem: str) -> Any:
        """Return what Luanti calls the tile of a face, and add its image under that stem if it is new."""
        if face not in self._tiles:
            assert self.kit.tile_image
            frames, fps = self.kit.tile_image(face)
            self._tile_of(face, TileImage(face.oriented(frames), fps), stem)
        return self._tiles[face]

    def _tile_of(self, key: object, image: TileImage, stem: str) -> Any:
        if key not in self._tiles:
            frames, fps = image
            count, height, width = frames.shape[:3]
            strip = frames.reshape(-1, width, 4)
            name = f"{stem}.png"
            self.output.files[f"{self.names.mod}/textures/{name}"] = lambda: [encode_png(strip)]
            self._tiles[key] = name
            if count > 1:
                playing = {"type": "vertical_frames", "aspect_w": width, "aspect_h": height, "length": count / fps}
                self._tiles[key] = {"name": name, "animation": playing}
        return self._tiles[key]

    def _of_mesh(self, entry: Entry, stem: str) -> Definition:
        self.output.files[f"{self.names.mod}/models/{stem}.x"] = partial(self._encoder.piece, entry)
        materials = self._mesh_kit.materials_of(entry)  # One with very many vertices is there several times.
        primitives = self._mesh_kit.primitives_of(entry)
        triangles = np.ptp(self._mesh_kit.meshes.triangle_starts[[primitives.start, primitives.stop]])
        size = sum(map(len, self._encoder.piece(entry))) if triangles > _SURELY_SMALL else 0
        losses = {
            f"A mesh whose file is over {media.MOST_BYTES:,} bytes is never sent, and so unseen,": size
            > media.MOST_BYTES,
            f"A mesh has {_MOST_TILES} materials at most": len(materials) > _MOST_TILES,
            "A mesh repeats its image, and neither mirrors nor clamps it,": self._wraps_otherwise(entry),
            "A mesh shows no vertex colours": any(each.vertex_colors for each in materials),
            "A mesh shows only the first frame of a tile": any(each.animation for each in materials),
            "A mesh shows only its colour images": any(
                each.maps.keys() - {"color_map", "emission_map"} for each in materials
            ),
            "Meshes do not join as a player places them": entry.fact("joins"),
        }
        for loss in filter(losses.get, losses):
            self.losses[loss].append(entry.name)
        return {"drawtype": "mesh", "mesh": f"{stem}.x", "tiles": list(map(self._mesh_tile, materials[:_MOST_TILES]))}

    def _wraps_otherwise(self, entry: Entry) -> bool:
        meshes = self._mesh_kit.meshes
        for primitive, material in zip(self._mesh_kit.primitives_of(entry), self._mesh_kit.materials_of(entry)):
            if material.color_map and material.color_map.wrap != ("repeat", "repeat"):
                uvs = meshes.uvs[meshes.vertex_starts[primitive] : meshes.vertex_starts[primitive + 1]]
                if ((np.abs(uvs - 0.5) > 0.501) & [wrap != "repeat" for wrap in material.color_map.wrap]).any():
                    return True
        return False

    def _tile_of_material(self, material: Material) -> Definition:
        *color, alpha = (round(255 * min(part, 1)) for part in display_color(material.color))
        name = f"[fill:1x1:#{bytes(color).hex()}"
        if material.color_map:
            texture = self._sendable(material.color_map.texture)
            number = self._image_numbers[material.color_map.texture]
            if texture is not material.color_map.texture:
                self.losses[f"An image of over {media.MOST_BYTES:,} bytes is made smaller"].append(material.name)
            name = f"{self.names.mod}-{number}{'.jpg' if texture.is_jpeg else '.png'}"
            self.output.add(f"{self.names.mod}/textures/{name}", [texture.encoded])
            if min(color) < 255:
                name += f"^[multiply:#{bytes(color).hex()}"
        if material.alpha == "opaque":
            name += "^[noalpha"
        elif alpha < 255:
            name += f"^[opacity:{alpha}"
        return {"name": name, "backface_culling": not material.double_sided}

    @cached_property
    def _mesh_kit(self) -> WeldedKit:
        """The kit with the meshes that its .x files have: centred on their node, which is one unit wide."""
        meshes = with_plain_uvs(self.kit.meshes, self.kit.materials)
        meshes = replace(meshes, positions=(meshes.positions - self.kit.to_center) / self.kit.unit)
        return replace(self.kit, meshes=directx.narrowed(meshes), materials=self._materials)

    @cached_property
    def _encoder(self) -> Encoder:
        bare = [Material(material.name) for material in self.kit.materials]
        return directx.FORMAT.encoder(Textured(replace(self._mesh_kit, materials=bare), {}))


def _node_boxes(boxes: tuple[Box, ...]) -> list[list[float]]:
    return [[box[axis] - 0.5 for axis in (0, 2, 1, 3, 5, 4)] for box in boxes]
