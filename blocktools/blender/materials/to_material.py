"""From a recipe, and the corners that show it, to the kit's material."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import replace
from math import ceil, sqrt
from typing import Any

import numpy as np

from ...base.arrays import Array
from ...mesh import uv_transforms
from ...mesh.materials import UNMOVED, Alpha, Material, TextureMap
from ..data.stubs import custom
from .baking import bake
from .maps import Images, Input, MapMaker
from .needs import attribute_of, needs_of
from .plugs import Plug
from .recipes import ALPHA, Recipe
from .terms import ONE, Constant, Term, constant, product

_RGB = (0, 1, 2)
# Each image of glTF, with the inputs that it holds and their channels.
_SLOTS: dict[str, dict[str, tuple[int, ...]]] = {
    "color_map": {"color": _RGB, "alpha": (3,)},
    "metal_rough_map": {"roughness": (1,), "metallic": (2,)},
    "normal_map": {"normal": _RGB},
    "emission_map": {"emission": _RGB},
    "occlusion_map": {"occlusion": (0,)},
    "specularTexture": {"specular": (3,)},
    "specularColorTexture": {"specular_color": _RGB},
}
_COLORS = ("color", "emission", "specular_color")
_UNBOUNDED = ("emission", "normal_scale", "ior", "specular", "specular_color")


def material_of(recipe: Recipe, images: Images, uvs: Sequence[Array], colors: Array | None) -> Material:
    """Return the kit's material. `uvs` has the corners' values on each of the recipe's UV maps."""
    source = recipe.source
    chosen = custom(recipe.source).get(ALPHA)
    maker = MapMaker(source.name, images, recipe.names, recipe.lost, ignores_alpha=chosen == "opaque")
    values, pictured = _factors_and_images(recipe)
    mode = _alpha_mode(recipe, values["alpha"][0], colors)
    maps: dict[str, Any] = {}
    for slot, channels in _SLOTS.items():
        names = [name for name in channels if pictured[name] != ONE]
        if not names:
            continue
        uv_map = recipe.parts[names[0]].uv_map
        uv_set = recipe.uv_maps.index(uv_map) if uv_map in recipe.uv_maps else 0
        inputs = [Input(pictured[name], channels[name], name in _COLORS, name == "emission") for name in names]
        hides_alpha = slot == "color_map" and mode != "opaque"
        maps[slot] = replace(maker.map(slot.removesuffix("_map"), inputs, uvs[uv_set], hides_alpha), uv_set=uv_set)
    of_extensions = {slot: maps.pop(slot) for slot in list(maps) if slot.endswith("Texture")}
    more, more_maps = _extensions(values, of_extensions)
    return Material(
        source.name,
        color=_numbers([*values["color"], values["alpha"][0]]),
        alpha=chosen if chosen in ("mask", "blend") else mode,
        cutoff=_numbers([recipe.cutoff or 0.5])[0],
        metallic=_numbers(values["metallic"])[0],
        roughness=_numbers(values["roughness"])[0],
        emission=_numbers(values["emission"] * maker.peak, most=1e6),
        normal_scale=_numbers(values["normal_scale"], most=1e6)[0],
        double_sided=not source.use_backface_culling,
        unlit=recipe.is_unlit,
        vertex_colors=colors is not None,
        more=more,
        more_maps=more_maps,
        **maps,
    )


def _factors_and_images(recipe: Recipe) -> tuple[dict[str, Array], dict[str, Term]]:
    """Return each input's factor, and the term for its image. A factor that glTF cannot hold goes into the image."""
    values = {}
    pictured = {}
    for name, parts in recipe.parts.items():
        value = _value(parts.factor, recipe)
        has_no_factor = name == "occlusion" or (name == "normal" and recipe.has_normal_map)
        is_out_of_range = value.min() < 0 or (value.max() > 1 and name not in _UNBOUNDED)
        if has_no_factor or (is_out_of_range and parts.image != ONE):
            values[name] = np.ones(3)
            pictured[name] = product(parts.image, constant(value.tolist()))
        else:
            values[name] = value
            pictured[name] = parts.image
    return values, pictured


def _value(term: Term, recipe: Recipe) -> Array:
    return np.array(term.rgb) if isinstance(term, Constant) else bake(term, recipe.names, (1, 1), np.eye(3), {})[0, 0]


def _alpha_mode(recipe: Recipe, factor: float, colors: Array | None) -> Alpha:
    if recipe.cutoff is not None:
        return "mask"
    if factor < 1 or (colors is not None and colors[:, 3].min() < 0.998):
        return "blend"
    return "opaque" if recipe.parts["alpha"].image == ONE else "auto"


def _extensions(values: Mapping[str, Array], maps: Mapping[str, TextureMap]) -> tuple[str, tuple[TextureMap, ...]]:
    level = float(values["specular"][0])
    specular: dict[str, Any] = {slot: {"index": index} for index, slot in enumerate(maps)}
    if round(level, 4) < 1:
        specular["specularFactor"] = _numbers([level])[0]
    if (tint := _numbers(values["specular_color"] * max(level, 1), most=1e6)) != ONE.rgb:
        specular["specularColorFactor"] = tint
    extensions = {"KHR_materials_specular": specular} if specular else {}
    # Blender's default was 1.45 before it became glTF's 1.5, and the two look alike.
    if not 1.44 < (ior := max(_numbers(values["ior"], most=1e6)[0], 1)) < 1.51:
        extensions["KHR_materials_ior"] = {"ior": ior}
    return json.dumps({"extensions": extensions}) if extensions else "", tuple(maps.values())


def vertex_colors(recipe: Recipe, attributes: Mapping[str, Array]) -> Array:
    """Return the (n, 4) colours of a material's corners, from each attribute's (n, 4) values there."""
    colors = np.ones((len(next(iter(attributes.values()))), 4), np.float32)
    for name, channels, output in (("color", slice(3), "Color"), ("alpha", slice(3, 4), "Alpha")):
        term = recipe.parts[name].paint
        attribute = attribute_of(term) if isinstance(term, Plug) and term.socket.identifier == output else None
        if attribute is not None:
            colors[:, channels] = attributes[attribute][:, channels]
        elif term != ONE:
            colors[:, channels] = _baked_at_corners(term, recipe, attributes)[:, : colors[:, channels].shape[1]]
    return colors


def _baked_at_corners(term: Term, recipe: Recipe, attributes: Mapping[str, Array]) -> Array:
    """Have Cycles compute a term of attributes. Each different set of their values becomes a pixel."""
    used = list(needs_of(term, recipe.names).attributes)
    rows, row_of = np.unique(np.hstack([attributes[name] for name in used]), axis=0, return_inverse=True)
    side = ceil(sqrt(len(rows)))
    pixels = np.resize(rows, (side, side, len(used), 4))
    images = {name: pixels[:, :, number] for number, name in enumerate(used)}
    return np.asarray(bake(term, recipe.names, (side, side), np.eye(3), images).reshape(-1, 3)[row_of.ravel()])


def uv_change(material: Material) -> tuple[Material, Array | None]:
    """Return the material without its first image's transform, and that transform, to be applied to the UVs.

    Not every engine transforms UVs. If the other images do not allow it, the material stays as it is.
    """
    first = next((each for each in material.all_maps if not each.uv_set), None)
    if first is None or first.transform == UNMOVED or not np.linalg.det(first.matrix):
        return material, None
    back = np.linalg.inv(first.matrix)
    changed = material.with_maps(lambda each: each if each.uv_set else each.moved(each.matrix @ back))
    (a, b, _, c, d, _) = first.transform
    turns_tangents = material.normal_map is not None and bool(b or c or min(a, d) < 0)
    if turns_tangents or any(uv_transforms.is_sheared(each.matrix) for each in changed.all_maps):
        return material, None
    return changed, first.matrix


def _numbers(values: Array | Sequence[float], most: float = 1.0) -> tuple[float, ...]:
    """Return the values within range, and without the tail that float32 gives 0.8."""
    return tuple(round(min(float(value), most), 6) if value > 0 else 0.0 for value in values)
