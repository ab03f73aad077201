"""What .egg and .x have in common: a text file for each piece, with images beside it."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from typing import Protocol

from ...base import limits
from ...files.writing import Content
from ...kit.findings import Finding, refusal
from ...mesh.materials import MAPS
from ..common.output import Output
from ..common.scene import Scene
from ..common.side_textures import Textured, with_side_textures
from ..common.welded_kit import Entry, WeldedKit

# Near the start of each file.
SIGNATURE = b"// Exported by blocktools."
_WORDS = {slot: slot.removesuffix("_map").replace("metal_rough", "metallic and roughness") for slot in MAPS}


class Encoder(Protocol):
    """Formats a kit's numbers once, then cuts files from them."""

    def piece(self, entry: Entry) -> Content: ...

    def level(self, scene: Scene) -> Content: ...


@dataclass(frozen=True)
class TextFormat:
    suffix: str
    encoder: Callable[[Textured], Encoder]
    has_instances: bool
    ascii_images: bool
    slots: tuple[str, ...]  # The maps of a material that it takes.

    def kit_output(self, kit: WeldedKit) -> Output:
        output, encoder = self._with_images(kit, kit.name)
        output.facts["textures"] = list(output.files)
        for index, stem in kit.file_names.items():
            output.files[stem + self.suffix] = partial(encoder.piece, kit.entries[index])
        for material in kit.materials:
            if left_out := [_WORDS[slot] for slot in material.maps if slot not in self.slots]:
                cause = f"These images of it are left out of {self.suffix} files: {', '.join(left_out)}."
                output.findings.append(Finding("color-only", material.name, cause, "The .glb has them.", "note"))
        return output

    def level_output(self, scene: Scene) -> Output:
        """Return a level with image files of its own, since the kit's next export may pack its sheet in another way."""
        if (scene.is_baked or not self.has_instances) and scene.triangles > limits.TEXT_TRIANGLES:
            cause = f"It has {scene.triangles:,} triangles; the limit for {self.suffix} is {limits.TEXT_TRIANGLES:,}."
            raise refusal("too-large", scene.stem, cause, "Use --format glb, or split it.")
        output, encoder = self._with_images(scene.model.kit, scene.stem, scene.is_baked)
        output.files[scene.stem + self.suffix] = partial(encoder.level, scene)
        return output

    def _with_images(self, kit: WeldedKit, prefix: str, is_baked: bool = False) -> tuple[Output, Encoder]:
        output = Output()
        textured = with_side_textures(kit, prefix, self.slots, self.ascii_images)
        for source, name in textured.file_names.items():
            output.add(name, [source.texture.encoded])
        return output, self.encoder(replace(textured, is_baked=is_baked))
