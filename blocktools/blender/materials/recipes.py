"""Sorting a material's terms into what glTF multiplies: a factor, an image and the vertex colours."""

from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

from bpy.types import Material

from ..data.stubs import custom
from .needs import MeshNames, needs_of
from .plugs import Plug
from .shaders import shading_of
from .terms import ONE, Constant, Operation, Term, constant, factors, product, term_of

ALPHA = "blocktools_alpha"  # A custom property of generated materials: the mode that their blocks ask for.
_PAINTABLE = ("color", "alpha")  # What vertex colours can be multiplied into.
_WITHOUT_IMAGE = ("normal_scale", "ior")
_SHARE_AN_IMAGE = {"alpha": "color", "roughness": "metallic"}
_FALLBACKS = {
    "roughness": constant(0.5),
    "metallic": constant(0),
    "normal": constant((0.5, 0.5, 1)),
    "ior": constant(1.5),
}


class Parts(NamedTuple):
    factor: Term  # It is the same everywhere, but may be a node that only Cycles can compute.
    image: Term  # ONE if there is none, like the next.
    paint: Term
    uv_map: str


@dataclass
class Recipe:
    source: Material
    names: MeshNames
    parts: dict[str, Parts] = field(default_factory=dict)  # By the fields of Shading.
    uv_maps: list[str] = field(default_factory=list)  # At most two. The empty name is the mesh's default.
    attributes: list[str] = field(default_factory=list)
    cutoff: float | None = None
    is_unlit: bool = False
    has_normal_map: bool = False
    lost: list[str] = field(default_factory=list)


def recipe_for(source: Material, names: MeshNames) -> Recipe:
    recipe = Recipe(source, names)
    shading = shading_of(source, recipe.lost)
    recipe.is_unlit = shading.is_unlit
    recipe.has_normal_map = shading.has_normal_map
    if shading.is_unlit:
        shading = replace(shading, color=shading.emission, emission=constant(0), specular=ONE)
    alpha, recipe.cutoff = _without_cutoff(shading.alpha)
    if ALPHA in custom(source):  # Its colour key is in the image already, and its blocks have no specular to export.
        alpha = product(*(each for each in factors(alpha) if not _is_color_key(each)))
        shading = replace(shading, specular=ONE if shading.specular == constant(0) else shading.specular)
    for name, term in replace(shading, alpha=alpha).terms().items():
        recipe.parts[name] = _parts(name, term, recipe)
    if shading.has_normal_map and source.node_tree:
        nodes: list[Any] = [node for node in source.node_tree.nodes if node.bl_idname == "ShaderNodeNormalMap"]
        if nodes and recipe.parts["normal"].uv_map not in {names.uv_map(node.uv_map) or "" for node in nodes}:
            recipe.lost.append("a Normal Map node on another UV map than its image")
    return recipe


def _without_cutoff(alpha: Term) -> tuple[Term, float | None]:
    """Return the alpha before a node that makes it all or nothing, and the value at which that does."""
    match _math_of(alpha):
        case "ROUND", value, _:
            return value, 0.5
        case "GREATER_THAN", value, cutoff:
            pass
        case "SUBTRACT", one, below if one == ONE and _math_of(below)[0] == "LESS_THAN":
            _, value, cutoff = _math_of(below)  # Blender's glTF importer writes 1 - (alpha < cutoff).
        case _:
            return alpha, None
    if isinstance(cutoff, Constant) and 0 <= cutoff.rgb[0] < 1:
        return value, max(cutoff.rgb[0], 1 / 512)
    return alpha, None


def _math_of(term: Term) -> tuple[str, Term, Term]:
    """Return the operation and the operands of a Math node. Any other term has no operation."""
    if isinstance(term, Plug) and term.node.type == "MATH":
        return term.node.operation, term_of(term.input(0)), term_of(term.input(1))
    return "", term, term


def _is_color_key(term: Term) -> bool:
    return (
        isinstance(term, Plug)
        and term.node.type == "MATH"
        and getattr(term.input(0).node, "operation", "") == "DISTANCE"
    )


def _parts(name: str, term: Term, recipe: Recipe) -> Parts:
    """Sort the factors of one input. The recipe gains the UV maps and attributes that they need, and what is lost."""
    if isinstance(term, Constant):
        return Parts(term, ONE, ONE, "")
    fixed: list[Term] = []
    image: list[Term] = []
    paint: list[Term] = []
    partner = recipe.parts.get(_SHARE_AN_IMAGE.get(name, ""))
    uv_map = partner.uv_map if partner and partner.image != ONE else None  # One image has one UV map.

    for factor in (each for whole in factors(term) for each in factors(_nearest_carried(whole, name, recipe))):
        needs = needs_of(factor, recipe.names)
        own_uv_map = next(iter(needs.uv_maps), None)
        if needs.attributes and name in _PAINTABLE:
            paint.append(factor)
            recipe.attributes += (each for each in needs.attributes if each not in recipe.attributes)
        elif needs.attributes or (needs.uv_maps and name in _WITHOUT_IMAGE):
            recipe.lost.append(f"{'an attribute' if needs.attributes else 'an image'} as its {name.replace('_', ' ')}")
            fixed.append(_FALLBACKS.get(name, ONE))
        elif own_uv_map is None:
            fixed.append(factor)
        elif uv_map in (None, own_uv_map) and len({*recipe.uv_maps, own_uv_map}) <= 2:
            uv_map = own_uv_map
            image.append(factor)
            if uv_map not in recipe.uv_maps:
                recipe.uv_maps.append(uv_map)
        else:
            nodes = ", ".join(f'{node.bl_label} "{node.image.name}"' for node in needs.images) or "a pattern"
            recipe.lost.append(f"{nodes} on a second UV map")

    gain = product(*fixed)
    if paint and isinstance(gain, Constant) and max(gain.rgb) > 1:  # glTF's factors end at one.
        recipe.lost.append("vertex colours that are multiplied by more than one")
        if not image:
            return Parts(ONE, ONE, product(gain, *paint), uv_map or "")
    return Parts(gain, product(*image), product(*paint), uv_map or "")


def _nearest_carried(term: Term, name: str, recipe: Recipe) -> Term:
    """Return the term or, if it cannot be carried, the nearest behind it that can: that is truer than a flat colour."""
    if (needs := needs_of(term, recipe.names)).is_carried:
        return term
    label = term.node.bl_label if isinstance(term, Plug) else "a mix"
    recipe.lost += needs.others or [f"{label} of {'vertex colours and images' if needs.attributes else 'two UV maps'}"]
    waiting = [term]
    seen = set()
    for each in waiting:
        if isinstance(each, Operation):
            waiting += each.operands
        elif isinstance(each, Plug) and each not in seen:
            seen.add(each)
            if needs_of(each, recipe.names).is_carried:
                return each
            inputs = [(each.node.inputs[index], source) for index, source in each.inputs()]
            # Of a mix, the colours say more than the factor.
            waiting += (
                term_of(source)
                for socket, source in sorted(inputs, key=lambda pair: pair[0].type != "RGBA")
                if socket.type != "VECTOR"
            )
    return constant(recipe.source.diffuse_color) if name in ("color", "emission") else _FALLBACKS.get(name, ONE)
