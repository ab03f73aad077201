"""A .glb or .gltf as a model file."""

from pathlib import Path

from ..formats.common.model_images import ModelImages
from ..formats.gltf.document import opened
from ..formats.gltf.material_reader import MaterialReader
from ..formats.gltf.mesh_reader import MeshReader
from ..formats.gltf.scene_reader import read_scene
from ..kit.model_file import ModelFile


def read_model(path: Path, images: ModelImages) -> ModelFile | None:
    """Return None for a file that is compressed with Draco or meshopt, which Blender decodes."""
    with opened(path) as document:
        if document.is_compressed:
            return None
        file = read_scene(document, MeshReader(MaterialReader(document, images.materials, images.decode)))
        images.materials.inputs |= document.inputs
        return file
