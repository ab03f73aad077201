"""The kinds of model file. A new kind is a row of this table, and a module that reads it."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from importlib import import_module
from pathlib import Path
from typing import Protocol, cast

from ..kit.material_set import MaterialSet
from ..kit.model_file import ModelFile
from .selection import Reader


class OwnReader(Protocol):
    """The module that reads a kind of file with no Blender."""

    def read_model(self, path: Path, materials: MaterialSet, reader: Reader) -> ModelFile | None:
        """Return None for a file that only Blender can read. It may raise InputError."""


@dataclass(frozen=True)
class ModelFormat:
    module: str = ""  # Our own reader. It is imported when it is needed.
    importer: str = ""  # The operator with which Blender opens what that does not read.
    importer_options: Mapping[str, bool] = field(default_factory=dict)

    @property
    def own_reader(self) -> OwnReader | None:
        return cast(OwnReader, import_module(self.module, __package__)) if self.module else None


_GLTF = ModelFormat(".gltf_files", "import_scene.gltf", {"import_pack_images": False})
# By suffix. Of a model that comes in several formats, the first is taken.
MODEL_FORMATS = {
    ".glb": _GLTF,
    ".gltf": _GLTF,
    ".blend": ModelFormat(importer="wm.open_mainfile", importer_options={"load_ui": False, "use_scripts": False}),
    ".fbx": ModelFormat(importer="import_scene.fbx"),
    ".obj": ModelFormat(importer="wm.obj_import"),
}


def format_of(path: Path) -> ModelFormat:
    return MODEL_FORMATS[path.suffix.lower()]


def is_model(path: Path) -> bool:
    return path.suffix.lower() in MODEL_FORMATS
