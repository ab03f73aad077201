"""What a material's shader nodes come to."""

from dataclasses import dataclass, field, replace

import bpy
from bpy.types import Material

from .nodes import Plug, Signal, Tracer, Value, constant


@dataclass(frozen=True)
class Shading:
    color: Signal = field(default_factory=lambda: constant(0.8))
    alpha: Signal = field(default_factory=lambda: constant(1.0))
    metallic: Signal = field(default_factory=lambda: constant(0.0))
    roughness: Signal = field(default_factory=lambda: constant(1.0))
    emission: Signal = field(default_factory=lambda: constant(0.0))
    normal: Signal = field(default_factory=lambda: constant(1.0))  # Its factor is the strength.
    unlit: bool = False


def shading_of(source: Material, tracer: Tracer) -> Shading:
    if source.node_tree is None or (bpy.app.version < (5, 0) and not source.use_nodes):
        metallic, roughness = constant(source.metallic), constant(source.roughness)
        return Shading(constant(source.diffuse_color), metallic=metallic, roughness=roughness)
    output = source.node_tree.get_output_node("EEVEE") or source.node_tree.get_output_node("CYCLES")
    if output and output.inputs["Displacement"].is_linked:
        tracer.lost.append("Displacement")
    return _shader(Plug(output.inputs[0]).source(), tracer, source.diffuse_color) if output else Shading()


def _shader(plug: Plug, tracer: Tracer, fallback: Value) -> Shading:
    def read(key: str | int, otherwise: Value | None = None) -> Signal:
        return tracer.signal(plug.input(key), fallback if otherwise is None else otherwise)

    def glow(color: str, strength: str) -> Signal:
        signal, factor = read(color), read(strength, 1.0).value
        return replace(signal, factor=signal.factor * (factor, factor, factor, 1)) if factor else constant(0.0)

    if plug.node is None:
        return Shading(constant(fallback))
    if plug.socket.type != "SHADER":
        return Shading(tracer.signal(plug, fallback), unlit=True)
    match plug.node.type:
        case "BSDF_PRINCIPLED":
            for layer in ("Transmission", "Subsurface", "Coat", "Sheen"):
                if read(f"{layer} Weight", 1.0).value:
                    tracer.lost.append(layer)
            return Shading(
                color=read("Base Color"),
                alpha=read("Alpha", 1.0),
                metallic=read("Metallic", 0.0),
                roughness=read("Roughness", 0.5),
                emission=glow("Emission Color", "Emission Strength"),
                normal=_normal(plug.input("Normal"), tracer),
            )
        case "BSDF_DIFFUSE":
            return Shading(read("Color"), normal=_normal(plug.input("Normal"), tracer))
        case "EMISSION" | "BACKGROUND":
            return Shading(glow("Color", "Strength"), unlit=True)
        case "BSDF_TRANSPARENT":
            return Shading(read("Color"), alpha=constant(0.0))
        case "MIX_SHADER":
            return _mix(read(0, 0.5), plug.input(1), plug.input(2), tracer, fallback)
        case "ADD_SHADER":
            lit, added = sorted((_shader(plug.input(i), tracer, fallback) for i in (0, 1)), key=lambda each: each.unlit)
            if added.unlit and not lit.unlit:
                return replace(lit, emission=added.color)
            tracer.lost.append(plug.node.bl_label)
            return lit
    tracer.lost.append(plug.node.bl_label)
    return Shading(
        read("Color") if any(each.identifier == "Color" for each in plug.node.inputs) else constant(fallback)
    )


def _mix(amount: Signal, first: Plug, second: Plug, tracer: Tracer, fallback: Value) -> Shading:
    clear = [bool(plug.node) and plug.node.type == "BSDF_TRANSPARENT" for plug in (first, second)]
    if amount.is_constant and amount.value in (0, 1):
        return _shader(second if amount.value else first, tracer, fallback)
    if clear[0]:
        return replace(_shader(second, tracer, fallback), alpha=amount)
    if clear[1] and amount.is_constant:
        return replace(_shader(first, tracer, fallback), alpha=constant(1 - amount.value))
    tracer.lost.append("Mix Shader")
    return _shader(second if amount.is_constant and amount.value > 0.5 and not clear[1] else first, tracer, fallback)


def _normal(plug: Plug, tracer: Tracer) -> Signal:
    if plug.node and plug.node.type == "NORMAL_MAP" and plug.node.space == "TANGENT":
        return replace(tracer.signal(plug.input("Color")), factor=tracer.signal(plug.input("Strength")).factor)
    if plug.node:
        tracer.lost.append(plug.node.bl_label)
    return constant(1.0)
