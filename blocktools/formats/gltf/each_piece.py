"""A .glb for each piece. They share the images beside them."""

from functools import cache, partial
from json.encoder import encode_basestring

import numpy as np

from ...files.writing import Content
from ...image.textures import Texture, encode_together
from ...mesh import axes
from ..common.output import Output
from ..common.scene import Scene
from ..common.side_textures import image_files
from ..common.welded_kit import WeldedKit
from .file import (
    INDICES,
    UINT16,
    UINT32,
    VERTICES,
    File,
    compact_json,
    index_accessor,
    optional_attributes,
    packed,
    position_limits,
    type_of,
)
from .material_writer import material_json
from .writer import node_extras


def kit_output(kit: WeldedKit) -> Output:
    output, images = Output(), image_files(kit.materials, kit.name, "each")
    encode_together(images)
    for texture, name in images.items():
        output.add(name, [texture.encoded])
    output.facts["textures"] = list(output.files)
    encoder = _Encoder(kit, images)
    for index, stem in kit.file_names.items():
        output.files[f"{stem}.glb"] = partial(encoder.piece, index)
    return output


def level_output(scene: Scene) -> Output:
    """The level's JSON places the pieces."""
    return Output()


class _Encoder:
    """Converts the kit's arrays once, then cuts files from them."""

    def __init__(self, kit: WeldedKit, images: dict[Texture, str]) -> None:
        self.kit, self.images, meshes = kit, images, kit.meshes
        everywhere = np.ones(len(meshes.materials), bool)
        attributes = [
            ("POSITION", axes.to_gltf(meshes.positions), everywhere),
            ("NORMAL", axes.to_gltf(meshes.normals), everywhere),
            *optional_attributes(meshes, kit.materials, with_uvs=False),
        ]
        self.attributes = [
            (name, values.tobytes(), values[0].nbytes, type_of(values), wanted.tolist())
            for name, values, wanted in attributes
        ]
        self.limits, self.material_of = position_limits(meshes), meshes.materials.tolist()
        self.vertex_starts, self.triangle_starts = meshes.vertex_starts.tolist(), meshes.triangle_starts.tolist()
        self.materials = cache(self._materials)

    def _materials(self, used: tuple[int, ...]) -> str:
        file = File(self.images)
        file.lists["materials"] = [compact_json(material_json(self.kit.materials[each], file)) for each in used]
        return file.lists_text()

    def piece(self, index: int) -> Content:
        entry, size = self.kit.entries[index], 0
        parts: list[bytes] = []
        views: list[str] = []
        accessors, primitives = [], []

        def view(data: bytes, target: int) -> int:
            nonlocal size
            views.append(f'{{"buffer":0,"byteOffset":{size},"byteLength":{len(data)},"target":{target}}}')
            parts.append(data + bytes(-len(data) % 4))
            size += len(parts[-1])
            return len(views) - 1

        for number, primitive in enumerate(own := self.kit.primitives_of(entry)):
            first, end = self.vertex_starts[primitive : primitive + 2]
            members = []
            for name, data, stride, kind, wanted in self.attributes:
                if wanted[primitive]:
                    limits = self.limits[primitive] if name == "POSITION" else ""
                    members.append(f'"{name}":{view(data[first * stride : end * stride], VERTICES)}')
                    accessors.append(f'{{"bufferView":{len(views) - 1},"count":{end - first},{kind}{limits}}}')
            indices = self.kit.meshes.indices[self.triangle_starts[primitive] : self.triangle_starts[primitive + 1]]
            width, code = ("<u4", UINT32) if end - first > 65_535 else ("<u2", UINT16)
            accessors.append(index_accessor(view(indices.astype(width).tobytes(), INDICES), 0, indices.size, code))
            primitives.append(
                f'{{"attributes":{{{",".join(members)}}},"indices":{len(views) - 1},"material":{number}}}'
            )
        name = encode_basestring(entry.label)
        lists = (
            f',"scenes":[{{"nodes":[0]}}],"nodes":[{{"name":{name},"mesh":0{node_extras(entry)}}}]'
            f',"meshes":[{{"name":{name},"primitives":[{",".join(primitives)}]}}],"accessors":[{",".join(accessors)}]'
            f',"bufferViews":[{",".join(views)}],"buffers":[{{"byteLength":{size}}}]'
        )
        lists += self.materials(tuple(self.material_of[own.start : own.stop]))
        return [b"".join(packed(entry.label, lists, parts, size))]
