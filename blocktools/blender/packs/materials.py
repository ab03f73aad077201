"""A pack's materials as Blender's, wired so that an export reads the same again."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import Any
from zlib import crc32

import bpy
from bpy.types import Image

from ...image.textures import Texture
from ...mesh.materials import UNMOVED, Material, TextureMap
from ...mesh.uv_transforms import as_parts
from ..data.node_trees import add_node
from ..data.stubs import custom, pack
from ..images.reading import STEPS

COLORS = "Color"  # The attribute of vertex colours.
UV_MAPS = ("UVMap", "UVMap 2")
_MADE_FROM = "blocktools_pack"  # A custom property: a checksum of what a material or an image was made from.
_EXTENSIONS = {"repeat": "REPEAT", "clamp": "EXTEND", "mirror": "MIRROR"}
_NODE_FIELDS = ("bl_idname", "mute", "image", "interpolation", "extension", "operation", "blend_type")
_GLTF_OUTPUT = "glTF Material Output"


class Wardrobe:
    """Makes each material and image once in the file, whichever pack brings it. The artist's changes to one stay."""

    def __init__(self) -> None:
        self._materials = {custom(each).get(_MADE_FROM): each for each in bpy.data.materials if not each.library}
        self._images = {custom(each).get(_MADE_FROM): each for each in bpy.data.images if not each.library}
        self._checksums: dict[Texture, str] = {}

    def material(self, source: Material) -> bpy.types.Material:
        checksum = self._material_checksum(source)
        if checksum not in self._materials:
            material = self._materials[checksum] = bpy.data.materials.new(source.name)
            material[_MADE_FROM] = checksum
            _Wiring(material, source, self).finish()
        return self._materials[checksum]

    def untouched(self, sources: Iterable[Material]) -> Iterator[bpy.types.Material]:
        """Yield the file's materials that were made from those, and are as they would be made now."""
        for source in sources:
            if material := self._materials.get(self._material_checksum(source)):
                fresh = bpy.data.materials.new("fresh")
                _Wiring(fresh, source, self).finish()
                is_the_same = _look_of(fresh) == _look_of(material)
                bpy.data.materials.remove(fresh)
                if is_the_same:
                    yield material

    def image(self, texture: Texture, is_color: bool) -> Image:
        checksum = f"{self._checksum(texture)} {'colour' if is_color else 'data'}"
        if checksum not in self._images:
            image: Any = bpy.data.images.new(texture.name, 1, 1)
            pack(image, texture.encoded)
            image.filepath_raw = f"//textures/{texture.name}.{'jpg' if texture.is_jpeg else 'png'}"
            image.source = "FILE"
            image.alpha_mode = "CHANNEL_PACKED"  # Or an opaque material would be dark where its alpha is low.
            image.colorspace_settings.is_data = not is_color
            image[_MADE_FROM] = checksum
            if texture.is_loose:
                image[STEPS] = [float(each) for each in texture.animations.get(0, (1, 0))]
            self._images[checksum] = image
        return self._images[checksum]

    def _material_checksum(self, source: Material) -> str:
        described: Any = source.with_maps(lambda each: replace(each, texture=self._checksum(each.texture)))  # type: ignore[arg-type]
        return f"{crc32(repr(replace(described, name='')).encode()):08x}"

    def _checksum(self, texture: Texture) -> str:
        if texture not in self._checksums:
            self._checksums[texture] = f"{crc32(texture.encoded):08x} {len(texture.encoded)}" + str(
                texture.animations or ""
            )
        return self._checksums[texture]


def _look_of(material: Any) -> list[object]:
    """Return what an export can tell of a material."""
    look: list[object] = [material.use_backface_culling, material.surface_render_method]
    for node in material.node_tree.nodes:
        look += (getattr(node, name, None) for name in _NODE_FIELDS)
        for socket in node.inputs:
            value: Any = getattr(socket, "default_value", None)
            sources = [(link.from_node.bl_idname, link.from_socket.identifier) for link in socket.links]
            look.append(sources or (value[:] if hasattr(value, "__len__") else value))
    return look


class _Wiring:
    def __init__(self, material: Any, source: Material, wardrobe: Wardrobe) -> None:
        if bpy.app.version < (5, 0):
            material.use_nodes = True
        self.material = material
        self.source = source
        self.wardrobe = wardrobe
        self.tree = material.node_tree
        self.tree.nodes.clear()
        self.row = 0

    def finish(self) -> None:
        source = self.source
        self.material.use_backface_culling = not source.double_sided
        self.material.surface_render_method = "BLENDED" if source.alpha == "blend" else "DITHERED"
        self.material.diffuse_color = source.color
        self.material.metallic = source.metallic
        self.material.roughness = source.roughness

        picture = source.color_map and self._picture(source.color_map, is_color=True)
        paint = self._node("VertexColor", -3, {}, layer_name=COLORS) if source.vertex_colors else None
        color = self._colors((*source.color[:3], 1), *(each.outputs["Color"] for each in (picture, paint) if each))
        alpha = self._alpha([each.outputs["Alpha"] for each in (picture, paint) if each])
        if source.unlit:
            inputs = {"Base Color": (0, 0, 0, 1), "Specular IOR Level": 0, "Emission Color": color}
            inputs["Emission Strength"] = 1
        else:
            inputs = {"Base Color": color, **self._metal_and_roughness(), **self._normal(), **self._emission()}
            self._add_occlusion()
        self.row = 0
        shader = self._node("BsdfPrincipled", 1, inputs | {"Alpha": alpha})
        self._node("OutputMaterial", 3, {0: shader.outputs[0]})
        if picture:
            self.tree.nodes.active = picture  # Solid shading shows the active image.

    def _alpha(self, sockets: list[Any]) -> Any:
        if self.source.alpha == "opaque":
            return 1
        alpha = self._numbers(self.source.color[3], *sockets)
        if self.source.alpha != "mask":
            return alpha
        return self._node("Math", 0, {0: alpha, 1: self.source.cutoff}, operation="GREATER_THAN").outputs[0]

    def _metal_and_roughness(self) -> dict[str, Any]:
        source = self.source
        if source.metal_rough_map is None:
            return {"Metallic": source.metallic, "Roughness": source.roughness}
        _, green, blue = self._channels(source.metal_rough_map)
        return {"Metallic": self._numbers(source.metallic, blue), "Roughness": self._numbers(source.roughness, green)}

    def _normal(self) -> dict[str, Any]:
        if (normal_map := self.source.normal_map) is None:
            return {}
        inputs = {"Color": self._picture(normal_map).outputs[0], "Strength": self.source.normal_scale}
        return {"Normal": self._node("NormalMap", -2, inputs, uv_map=UV_MAPS[1] * normal_map.uv_set).outputs[0]}

    def _emission(self) -> dict[str, Any]:
        source = self.source
        if not any(source.emission):
            return {}
        strength = max(1, *source.emission)
        pictures = [self._picture(source.emission_map, is_color=True).outputs[0]] if source.emission_map else []
        color = self._colors((*(part / strength for part in source.emission), 1), *pictures)
        return {"Emission Color": color, "Emission Strength": strength}

    def _add_occlusion(self) -> None:
        """Wire it to the node group by which Blender's glTF exporter knows it too."""
        if self.source.occlusion_map:
            groups: Any = bpy.data.node_groups
            if (group := groups.get(_GLTF_OUTPUT)) is None:
                group = groups.new(_GLTF_OUTPUT, "ShaderNodeTree")
                group.interface.new_socket("Occlusion", socket_type="NodeSocketFloat")
            self._node("Group", -1, {"Occlusion": self._channels(self.source.occlusion_map)[0]}, node_tree=group)

    def _channels(self, source: TextureMap) -> Any:
        return self._node("SeparateColor", -2, {0: self._picture(source).outputs[0]}).outputs[:]

    def _picture(self, source: TextureMap, is_color: bool = False) -> Any:
        self.row += 1
        inputs = {}
        if source.uv_set or source.transform != UNMOVED:
            inputs["Vector"] = self._node("UVMap", -6, {}, uv_map=UV_MAPS[source.uv_set]).outputs[0]
        if source.transform != UNMOVED:
            offset, angle, scale = as_parts(source.matrix)
            mapping = {"Location": (*offset, 0), "Rotation": (0, 0, -angle), "Scale": (*scale, 1)}
            inputs["Vector"] = self._node("Mapping", -5, inputs | mapping).outputs[0]
        return self._node(
            "TexImage",
            -4,
            inputs,
            image=self.wardrobe.image(source.texture, is_color),
            interpolation="Closest" if source.nearest else "Linear",
            extension=_EXTENSIONS[source.wrap[0]],
        )

    def _colors(self, factor: tuple[float, ...], *sockets: Any) -> Any:
        """Return the product, as a value or a socket."""
        product, *others = sockets if sockets and min(factor) == 1 else (factor, *sockets)
        for other in others:
            inputs = {0: 1, 6: product, 7: other}
            product = self._node("Mix", -1, inputs, data_type="RGBA", blend_type="MULTIPLY").outputs[2]
        return product

    def _numbers(self, factor: float, *sockets: Any) -> Any:
        product, *others = sockets if sockets and factor == 1 else (factor, *sockets)
        for other in others:
            product = self._node("Math", -1, {0: product, 1: other}, operation="MULTIPLY").outputs[0]
        return product

    def _node(self, kind: str, column: int, inputs: dict[Any, Any], **fields: Any) -> Any:
        return add_node(self.tree, f"ShaderNode{kind}", (240 * column, -300 * self.row), inputs, **fields)
