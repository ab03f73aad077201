"""What a material's shader nodes come to."""

from dataclasses import dataclass, fields, replace

import bpy
from bpy.types import Material

from .plugs import Plug
from .terms import ONE, ZERO, Constant, Term, clamped, constant, inverse, mixed, plus, product, quotient, term_of

_FLAT = constant((0.5, 0.5, 1))
_LAYERS = (
    "Transmission Weight",
    "Subsurface Weight",
    "Coat Weight",
    "Sheen Weight",
    "Anisotropic",
    "Thin Film Thickness",
)
# Blender's glTF add-on keeps what Blender has no input for in a group of one of these names.
_GLTF_GROUPS = ("glTF Material Output", "glTF Settings")


@dataclass(frozen=True)
class Shading:
    color: Term = ZERO
    alpha: Term = ONE
    metallic: Term = ZERO
    roughness: Term = ONE
    emission: Term = ZERO
    normal: Term = _FLAT  # As a normal map's colour.
    normal_scale: Term = ONE
    specular: Term = ONE  # 1 is as much as glTF's default.
    specular_color: Term = ONE
    ior: Term = constant(1.5)  # noqa: RUF009
    occlusion: Term = ONE

    @property
    def is_unlit(self) -> bool:
        """Whether its emission is all that shows."""
        return self.color == self.specular == self.metallic == ZERO and self.emission != ZERO

    @property
    def has_normal_map(self) -> bool:
        return self.normal != _FLAT

    def terms(self) -> dict[str, Term]:
        return {field.name: getattr(self, field.name) for field in fields(self)}


def shading_of(source: Material, lost: list[str]) -> Shading:
    """Return the material's shading. The name of whatever glTF has no counterpart for is added to `lost`."""
    fallback = Shading(constant(source.diffuse_color))
    if source.node_tree is None or (bpy.app.version < (5, 0) and not source.use_nodes):
        return replace(fallback, metallic=constant(source.metallic), roughness=constant(source.roughness))
    output = source.node_tree.get_output_node("EEVEE") or source.node_tree.get_output_node("CYCLES")
    if output is None:
        return fallback
    lost += (name for name in ("Volume", "Displacement") if output.inputs[name].is_linked)
    surface = Plug(output.inputs[0]).source()
    shading = _shader(surface, lost) if surface.node else fallback
    for node in source.node_tree.nodes:
        is_gltfs = getattr(getattr(node, "node_tree", None), "name", "").startswith(_GLTF_GROUPS)
        if is_gltfs and (socket := node.inputs.get("Occlusion")) and socket.is_linked:
            shading = replace(shading, occlusion=term_of(Plug(socket).source()))
    return shading


def _shader(plug: Plug, lost: list[str]) -> Shading:
    def read(key: str | int) -> Term:
        return term_of(plug.input(key))

    if plug.node is None:
        return Shading(specular=ZERO)
    if plug.socket.type != "SHADER":
        return Shading(emission=term_of(plug), specular=ZERO)
    has = {socket.identifier for socket in plug.node.inputs}
    match plug.node.type:
        case "BSDF_PRINCIPLED":
            lost += (name.removesuffix(" Weight") for name in _LAYERS if name in has and read(name) != ZERO)
            shading = Shading(
                color=read("Base Color"),
                alpha=read("Alpha"),
                metallic=read("Metallic"),
                roughness=read("Roughness"),
                emission=product(read("Emission Color"), read("Emission Strength")),
                specular=product(read("Specular IOR Level"), constant(2)),
                specular_color=read("Specular Tint"),
                ior=read("IOR"),
            )
            return _with_normal(shading, plug.input("Normal"), lost)
        case "BSDF_DIFFUSE":
            return _with_normal(Shading(read("Color"), specular=ZERO), plug.input("Normal"), lost)
        case "EMISSION" | "BACKGROUND":
            return Shading(emission=product(read("Color"), read("Strength")), specular=ZERO)
        case "BSDF_TRANSPARENT":
            if read("Color") != ONE:
                lost.append("the colour of a Transparent BSDF")
            return Shading(read("Color"), alpha=ZERO)
        case "MIX_SHADER":
            if (amount := read(0)) in (ZERO, ONE):
                return _shader(plug.input(2 if amount == ONE else 1), lost)
            return _mix(amount, _shader(plug.input(1), lost), _shader(plug.input(2), lost), lost)
        case "ADD_SHADER":
            lit, added = sorted((_shader(plug.input(i), lost) for i in (0, 1)), key=lambda each: each.color == ZERO)
            if not (added.color == added.specular == ZERO and added.alpha == lit.alpha == ONE):
                lost.append(plug.node.bl_label)
            return replace(lit, color=plus(lit.color, added.color), emission=plus(lit.emission, added.emission))
    lost.append(plug.node.bl_label)
    return Shading(read("Color") if "Color" in has else constant(0.8))


def _mix(amount: Term, a: Shading, b: Shading, lost: list[str]) -> Shading:
    if a.alpha == ZERO:
        return replace(b, alpha=amount if b.alpha == ONE else product(clamped(amount), b.alpha))
    amount = clamped(amount)
    if b.alpha == ZERO:
        return replace(a, alpha=product(inverse(amount), a.alpha))
    a, b = _on_the_surface_of(a, b), _on_the_surface_of(b, a)
    if a.metallic != b.metallic or (a.roughness != b.roughness and isinstance(amount, Constant)):
        lost.append("a Mix Shader between surfaces of different shine")
    alpha = mixed(amount, a.alpha, b.alpha)
    share = amount if a.alpha == b.alpha else quotient(product(amount, b.alpha), alpha)
    terms = {name: mixed(share, term, b.terms()[name]) for name, term in a.terms().items()}
    return Shading(**terms | {"alpha": alpha, "ior": a.ior})


def _on_the_surface_of(shading: Shading, other: Shading) -> Shading:
    """Give a shader that only glows the other's surface, since it has none of its own to mix in."""
    if not shading.is_unlit:
        return shading
    return replace(other, color=ZERO, specular=ZERO, emission=shading.emission, alpha=shading.alpha)


def _with_normal(shading: Shading, plug: Plug, lost: list[str]) -> Shading:
    if plug.node is None:
        return shading
    if plug.node.type != "NORMAL_MAP" or plug.node.space != "TANGENT":
        lost.append(plug.node.bl_label)
        return _with_normal(shading, plug.input("Normal"), lost) if plug.node.type == "BUMP" else shading
    color = term_of(plug.input("Color"))
    if getattr(plug.node, "convention", "") == "DIRECTX":
        color = plus(product(color, constant((1, -1, 1))), constant((0, 1, 0)))
    return replace(shading, normal=color, normal_scale=term_of(plug.input("Strength")))
