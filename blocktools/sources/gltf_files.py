"""A .glb or .gltf as a model file."""

from pathlib import Path

from ..formats.gltf.document import opened
from ..formats.gltf.material_reader import MaterialReader
from ..formats.gltf.mesh_reader import MeshReader
from ..formats.gltf.scene_reader import read_scene
from ..kit.material_set import MaterialSet
from ..kit.model_file import ModelFile
from .selection import Reader


def read_model(path: Path, materials: MaterialSet, reader: Reader) -> ModelFile | None:
    """Return None for a file that is compressed with Draco or meshopt, which Blender decodes."""
    with opened(path) as document:
        if document.is_compressed:
            return None
        file = read_scene(document, MeshReader(MaterialReader(document, materials, reader.decode_bytes)))
        materials.inputs |= document.inputs
        return file
