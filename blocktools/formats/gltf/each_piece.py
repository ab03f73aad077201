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
    MOST_NARROW,
    UINT16,
    UINT32,
    VERTICES,
    File,
    compact_json,
    index_accessor,
    mesh_json,
    optional_attributes,
    position_limits,
    primitive_json,
    type_of,
)
from .material_writer import material_json
from .writer import open_node


def kit_output(kit: WeldedKit) -> Output:
    output = Output()
    images = image_files(kit.materials, kit.name, "each")
    encode_together(images)
    for texture, name in images.items():
        output.add(name, [texture.encoded])
    output.facts["textures"] = list(output.files)
    encoder = _Encoder(kit, images)
    for index, stem in kit.file_names.items():
        output.files[f"{stem}.glb"] = partial(encoder.piece, index)
    return output


def level_output(scene: Scene) -> Output:
    """Write nothing: the level's JSON places the pieces."""
    return Output()


class _Encoder:
    """Converts the kit's arrays once, then cuts files from them. A NumPy call for each file would take far longer."""

    def __init__(self, kit: WeldedKit, images: dict[Texture, str]) -> None:
        self.kit = kit
        self.images = images
        meshes = kit.meshes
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
        self.narrow_indices = meshes.indices.astype(np.uint16)
        self.limits = position_limits(meshes)
        self.material_of = meshes.materials.tolist()
        self.vertex_starts = meshes.vertex_starts.tolist()
        self.triangle_starts = meshes.triangle_starts.tolist()
        self.materials = cache(self._materials)

    def _materials(self, used: tuple[int, ...]) -> str:
        file = File(self.images)
        file.lists["materials"] = [compact_json(material_json(self.kit.materials[each], file)) for each in used]
        return file.lists_text()

    def piece(self, index: int) -> Content:
        entry = self.kit.entries[index]
        name = encode_basestring(entry.label)
        own = self.kit.primitives_of(entry)
        file = File(writes_offset_0=True)
        file.lists.update(scenes=['{"nodes":[0]}'], nodes=[open_node(name, 0, entry) + "}"], meshes=[], accessors=[])
        primitives = [self._primitive(file, primitive, number) for number, primitive in enumerate(own)]
        file.append("meshes", mesh_json(name, primitives))
        materials = self.materials(tuple(self.material_of[own.start : own.stop]))
        return [b"".join(file.finish(entry.label, materials))]

    def _primitive(self, file: File, primitive: int, material: int) -> str:
        first, end = self.vertex_starts[primitive : primitive + 2]
        members = []
        for name, data, stride, kind, wanted in self.attributes:
            if wanted[primitive]:
                view = file.view(data[first * stride : end * stride], VERTICES)
                limits = self.limits[primitive] if name == "POSITION" else ""
                accessor = file.append("accessors", f'{{"bufferView":{view},"count":{end - first},{kind}{limits}}}')
                members.append(f'"{name}":{accessor}')
        whole, code = (self.kit.meshes.indices, UINT32) if end - first > MOST_NARROW else (self.narrow_indices, UINT16)
        indices = whole[self.triangle_starts[primitive] : self.triangle_starts[primitive + 1]]
        view = file.view(indices.tobytes(), INDICES)
        accessor = file.append("accessors", index_accessor(view, 0, indices.size, code))
        return primitive_json(",".join(members), accessor, material)
