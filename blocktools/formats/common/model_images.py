"""The images that a pack's model files name or hold."""

import os
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path, PureWindowsPath
from typing import TypeAlias

from ...base.arrays import Array
from ...files.reading import read_image_file
from ...files.resource_packs import ResourcePacks
from ...files.stray_images import StrayImages
from ...image import images
from ...image.textures import Texture
from ...kit import image_checks
from ...kit.findings import InputError, refusal
from ...kit.material_set import MaterialSet

# From an image file's bytes, and the place to name if they cannot be read.
BytesDecoder: TypeAlias = Callable[[bytes, object], Array]


@dataclass
class ModelImages:
    materials: MaterialSet
    strays: StrayImages
    decode: BytesDecoder
    need_blender_for: Callable[[list[Path]], None]
    packs: ResourcePacks = field(default_factory=ResourcePacks)
    tint: str = ""  # For the faces that ask for one, in the model that is being read.
    _of_files: dict[Path, Texture] = field(default_factory=dict)

    def find(self, written: str, holder: Path) -> Path | None:
        """Return the image that a file names: at that path from the file, or else by its name in the pack."""
        path = holder.parent / written.replace("\\", "/")
        is_on_a_host = written.replace("\\", "/").startswith("//")  # To look there would be a request to that host.
        if not is_on_a_host and os.path.isfile(path):  # noqa: PTH113 (A name may be too long for `Path`.)
            return Path(os.path.normpath(path))
        return self.strays.find(written, holder)

    def of_file(self, path: Path) -> Texture:
        if path not in self._of_files:
            self.materials.inputs.add(path)
            self._of_files[path] = self.of_data(read_image_file(path), path.name, path)
        return self._of_files[path]

    def of_data(self, data: bytes, written: str, holder: Path) -> Texture:
        name = PureWindowsPath(written).name  # The whole path may be one on the artist's machine.
        place = holder if holder.name == name else f"{holder}: {name}"
        if name.lower().endswith(images.OTHER_SUFFIXES):
            self.need_blender_for([holder])
        else:
            image_checks.check_header(data, place)
        name = images.without_suffix(name, *images.OTHER_SUFFIXES)
        return self.materials.shared(Texture(name, partial(self.decode, data, place), data))


def missing_image(written: str, place: object) -> InputError:
    cause = f'Its image "{PureWindowsPath(written).name}" is not where it says, nor once in the pack.'
    remedy = "Put that image beside the model, or export a folder that holds both."
    return refusal("missing-image", place, cause, remedy)
