"""The image that glTF wants for some inputs of a material: a file as it is, channels of several, or a bake."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from ...base import limits
from ...base.arrays import Array
from ...base.threads import in_background
from ...image import images, png
from ...image.channels import BRIGHTNESS, Channel, composed, is_grey, times_alpha, with_plain_greys
from ...image.textures import Texture
from ...kit.findings import Finding, InputError
from ...kit.material_set import MaterialSet
from ...mesh.materials import TextureMap
from ...mesh.uv_transforms import is_sheared
from ..data.stubs import is_data
from ..images.atlases import tiles_on_disk
from ..images.reading import file_of, texture_of, udim_size
from .baking import bake
from .canvas import WRAPS, canvas_for, stays_inside
from .needs import MeshNames, needs_of, uses_alpha
from .plugs import Plug
from .terms import GREY, Operation, Term, product, term_of

_WORTH_A_THREAD = 2**18  # Bytes of a file.


class Input(NamedTuple):
    term: Term
    channels: tuple[int, ...]  # Of the image that glTF reads it from.
    is_srgb: bool = False
    may_exceed_one: bool = False


@dataclass
class Images:
    """The images of one file, each read once."""

    shared: MaterialSet
    _textures: dict[Any, Texture] = field(default_factory=dict)

    def texture(self, image: Any) -> Texture:
        if image not in self._textures:
            fresh, files, findings = tiles_on_disk(image)
            self.shared.inputs.update(files, filter(None, [file_of(image)]))
            self.shared.notes += findings
            self._textures[image] = self.shared.shared(texture_of(image, not self.shared.many_files, fresh))
        return self._textures[image]

    def look_ahead(self, image: Any) -> None:
        """Begin to find out whether a large image is opaque, which its material will ask."""
        with suppress(InputError):
            texture = None if image.source == "TILED" else self.texture(image)
            if texture and not texture.opacity and texture.tiles is None and len(texture.original) > _WORTH_A_THREAD:
                texture.opacity = in_background(partial(png.is_opaque, texture.original))

    def size(self, image: Any) -> tuple[int, int]:
        return udim_size(image) if image.source == "TILED" else self.texture(image).size


@dataclass
class MapMaker:
    """Makes the maps of one material."""

    name: str
    images: Images
    names: MeshNames
    lost: list[str]
    ignores_alpha: bool  # Of a block that is to be opaque.
    peak: float = 1.0  # What the last input that may exceed one was divided by.

    def map(self, slot: str, inputs: Sequence[Input], uvs: Array, hides_alpha: bool = False) -> TextureMap:
        """Return one map for the inputs. They all depend on one UV map, which has these values."""
        found = [self._exact(each, uvs) for each in inputs]
        exact = [each for each in found if each]
        if len(exact) < len(inputs) or not _can_be_combined([source for source, _ in exact]):
            return self._baked(slot, inputs, _corners(uvs))
        channels: list[Channel] = [None] * 4
        for each, (source, own) in zip(inputs, exact):
            for target, channel in zip(each.channels, own):
                channels[target] = source.texture, channel
        first = exact[0][0]
        channels = with_plain_greys(channels)
        is_in_place = all(channel in (None, (first.texture, index)) for index, channel in enumerate(channels))
        if is_in_place and (not hides_alpha or channels[3] or first.texture.is_opaque):
            return first
        width, height = np.max([source.texture.size for source, _ in exact], axis=0).tolist()
        texture = first.texture.changed(partial(composed, channels, width, height), bool(channels[3]), (width, height))
        return replace(first, texture=self.images.shared.shared(texture, tuple(channels)))

    def _exact(self, wanted: Input, uvs: Array) -> tuple[TextureMap, tuple[int, ...]] | None:
        """Return the input's image and its channels, if their bytes are just what glTF wants."""
        plug, channels = _image_behind(wanted.term)
        if plug is None:
            return None
        node = plug.node
        image = node.image
        texture = self.images.texture(image)
        matrix = needs_of(plug, self.names).images[node]
        if matrix is None or is_sheared(matrix):
            return None
        if node.extension == "CLIP" and not stays_inside(matrix, _corners(uvs)):
            return None
        if wanted.may_exceed_one and not texture.original and image.is_float:
            return None

        if plug.socket.identifier == "Alpha":
            if wanted.is_srgb or image.alpha_mode == "NONE":
                return None
            channels = (3, 3, 3)
        elif colors := self._exact_colors(node, texture, wanted.is_srgb, channels):
            texture = colors
        else:
            return None
        wrap = WRAPS[node.extension]
        return TextureMap(texture, node.interpolation == "Closest", (wrap, wrap)).moved(matrix), channels

    def _exact_colors(self, node: Any, texture: Texture, is_srgb: bool, channels: tuple[int, ...]) -> Texture | None:
        """Return a texture whose bytes are the colours that the image node gives, or None if only a bake can."""
        image = node.image
        if _encoding(image, texture) != ("sRGB" if is_srgb else "linear"):
            return None
        if is_srgb and BRIGHTNESS in channels and not is_grey(texture):
            return None
        # Blender multiplies a colour by its alpha, unless that alpha is used too.
        is_straight = image.alpha_mode == "STRAIGHT" and (uses_alpha(node) or self.ignores_alpha)
        if is_straight or is_data(image) or image.alpha_mode in ("NONE", "CHANNEL_PACKED") or texture.is_opaque:
            return texture

        dimmed = texture.changed(partial(times_alpha, texture), has_alpha=False)
        first_dimmed = self.images.shared.shared(dimmed, ("times alpha", texture))
        if first_dimmed is dimmed:
            self.images.shared.notes.append(_darkened(image))
        return first_dimmed if image.alpha_mode == "STRAIGHT" and not _is_float(image, texture) else None

    def _baked(self, slot: str, inputs: Sequence[Input], corners: Array) -> TextureMap:
        needs = needs_of(product(*(each.term for each in inputs)), self.names)
        canvas = canvas_for(needs, {node: self.images.size(node.image) for node in needs.images}, corners)
        if canvas.is_coarse:
            self.lost.append(f"detail past {limits.BAKED_SIDE:,} pixels, in a pattern that does not repeat")
        pixels = np.full((*canvas.size[::-1], 4), 255, np.uint8)
        for each in inputs:
            values = bake(each.term, self.names, canvas.size, canvas.frame, {})[::-1, :, : len(each.channels)]
            if each.may_exceed_one:
                self.peak = max(float(values.max()), 1)
                values = values / self.peak
            pixels[..., each.channels] = np.rint((images.to_srgb(values) if each.is_srgb else values.clip(0, 1)) * 255)
        sources = [self.images.texture(node.image) for node in needs.images if node.image.source != "TILED"]
        is_an_atlas = sources and sources[0].size == canvas.size and np.allclose(canvas.frame, np.eye(3))
        texture = Texture(f"{self.name}_{slot}", pixels.view)
        if is_an_atlas:
            texture.tiles = sources[0].tiles
            texture.animations = sources[0].animations
        baked = TextureMap(self.images.shared.shared(texture), canvas.nearest, (canvas.wrap, canvas.wrap))
        return baked.moved(canvas.frame)


def _image_behind(term: Term) -> tuple[Plug | None, tuple[int, ...]]:
    """Return the image node's output that the term is, or is a channel or the brightness of, and those channels."""
    channels = (0, 1, 2)
    if isinstance(term, Operation) and term.kind == GREY:
        channels = (BRIGHTNESS,) * 3
        term = term.operands[0]
    if isinstance(term, Plug) and term.node.type == "SEPARATE_COLOR" and term.node.mode == "RGB":
        channels = (("Red", "Green", "Blue").index(term.socket.identifier),) * 3
        term = term_of(term.input(0))
    if isinstance(term, Plug) and term.node.type == "TEX_IMAGE" and term.node.image.source != "TILED":
        return term, channels
    return None, channels


def _darkened(image: Any) -> Finding:
    cause = "Its Alpha is not wired, so its clear and half-clear pixels are exported dark, as Blender renders them."
    remedy = "To keep their color, and to export sooner, set the image's Alpha to Channel Packed."
    return Finding("darkened", f'image "{image.name}"', cause, remedy, "note")


def _corners(uvs: Array) -> Array:
    (left, right), (bottom, top) = np.nan_to_num([(column.min(), column.max()) for column in uvs.T]).clip(-1e6, 1e6)
    return np.array([(left, bottom), (right, bottom), (right, top), (left, top)], float)


def _encoding(image: Any, texture: Texture) -> str:
    """Return the colour space of the texture's bytes.

    Pixels of a float image have been made sRGB, unless they are data.
    """
    space = image.colorspace_settings.name
    if is_data(image):
        return "linear"
    if not texture.original and image.is_float:
        return "sRGB"
    return "linear" if space == "Linear Rec.709" else str(space)


def _is_float(image: Any, texture: Texture) -> bool:
    """Tell whether the image has more than 8 bits. A PNG's header says so, where Blender would decode the file."""
    return texture.original[24] == 16 if texture.original.startswith(images.PNG) else bool(image.is_float)


def _can_be_combined(sources: Sequence[TextureMap]) -> bool:
    if len({replace(source, texture=sources[0].texture) for source in sources}) > 1:
        return False
    sizes = np.array([source.texture.size for source in sources])
    return bool((sizes == sizes[0]).all() or (sources[0].nearest and not (sizes.max(axis=0) % sizes).any()))
