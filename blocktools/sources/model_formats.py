"""The kinds of model file. A new kind is a row of this table, and a module that reads it."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from importlib import import_module
from pathlib import Path
from typing import Protocol, cast

from ..files.resource_packs import BlockModelPath
from ..formats.common.model_images import ModelImages
from ..kit.model_file import ModelFile


class OwnReader(Protocol):
    """The module that reads a kind of file with no Blender."""

    def read_model(self, path: Path, images: ModelImages) -> ModelFile | None:
        """Return None for a file that only Blender can read. It may raise InputError."""


@dataclass(frozen=True)
class ModelFormat:
    module: str = ""  # Our own reader. It is imported when it is needed.
    importer: str = ""  # The operator with which Blender opens what that does not read.
    importer_options: Mapping[str, bool] = field(default_factory=dict)
    if_unreadable: str = "Export it again."  # The remedy if Blender cannot open it.
    fits: Callable[[Path], object] = bool  # Tells by its path whether a file with that suffix is such a model.

    @property
    def own_reader(self) -> OwnReader | None:
        return cast(OwnReader, import_module(self.module, __package__)) if self.module else None


_GLTF = ModelFormat(
    module=".gltf_files",
    importer="import_scene.gltf",
    importer_options={"import_pack_images": False},
    if_unreadable="It is compressed. Unpack it with `gltf-transform copy`, or use the newest Blender from blender.org.",
)
_BLEND = ModelFormat(
    importer="wm.open_mainfile",
    importer_options={"load_ui": False, "use_scripts": False},
    if_unreadable="Save it again, or use a Blender as new as the one that saved it.",
)
# By suffix. Of a model that comes in several formats, the first is taken.
MODEL_FORMATS = {
    ".glb": _GLTF,
    ".gltf": _GLTF,
    ".blend": _BLEND,
    ".fbx": ModelFormat("..formats.fbx.reader", "wm.fbx_import"),
    ".obj": ModelFormat("..formats.obj.reader"),
    ".bbmodel": ModelFormat("..blockbench.bbmodel"),
    ".json": ModelFormat("..blockbench.block_models", fits=BlockModelPath.of),
}


def format_of(path: Path) -> ModelFormat:
    return MODEL_FORMATS[path.suffix.lower()]


def is_model(path: Path) -> bool:
    return path.suffix.lower() in MODEL_FORMATS and bool(format_of(path).fits(path))
