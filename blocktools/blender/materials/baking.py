"""Having Cycles compute a term on a flat quad, in a scene of its own that is removed afterwards."""

from collections.abc import Mapping
from contextlib import ExitStack, redirect_stdout
from io import StringIO
from typing import Any

import addon_utils
import bpy
import numpy as np

from ...base.arrays import Array
from ...kit.findings import refusal
from ...mesh.uv_transforms import applied
from ..data.node_trees import add_node
from ..data.stubs import current
from .needs import MeshNames, attribute_of, uses_alpha, uv_map_of
from .plugs import Plug
from .terms import GREY, Constant, Operation, Term, term_of

_SQUARE = np.array([(0, 0), (1, 0), (1, 1), (0, 1)], float)
_NUDGE = np.array([0.001, 0.002])  # Blender bakes this far off the middle of a pixel, where a neighbour would show.
_NOT_COPIED = {"rna_type", "inputs", "outputs", "internal_links", "parent", "name", "image_user"}


def bake(term: Term, names: MeshNames, size: tuple[int, int], frame: Array, attributes: Mapping[str, Array]) -> Array:
    """Return the term at the middle of each pixel, as (height, width, 3) linear values from the bottom row.

    `frame` takes the UVs to the image's unit square. `attributes` has a (height, width, 4) image for each one.
    """
    data: Any = bpy.data
    made: list[Any] = []

    def image(pixels: Array | None) -> Any:
        new = data.images.new("blocktools", *size, alpha=True, float_buffer=True, is_data=True)
        made.append(new)
        new.alpha_mode = "CHANNEL_PACKED"
        if pixels is not None:
            new.pixels.foreach_set(pixels.astype(np.float32).ravel())
        return new

    with ExitStack() as stack, redirect_stdout(StringIO()):
        if "cycles" not in current().preferences.addons:
            addon_utils.enable("cycles", default_set=True)
            stack.callback(addon_utils.disable, "cycles", default_set=True)
        stack.callback(lambda: data.batch_remove(made))
        material = data.materials.new("blocktools")
        made.append(material)
        if bpy.app.version < (5, 0):
            material.use_nodes = True
        tree = material.node_tree
        tree.nodes.clear()
        value = _Copier(tree, names, {name: image(pixels) for name, pixels in attributes.items()}).socket(term)
        glow = add_node(tree, "ShaderNodeEmission", (0, 0), {0: value})
        add_node(tree, "ShaderNodeOutputMaterial", (0, 0), {0: glow.outputs[0]})
        tree.nodes.active = target = add_node(tree, "ShaderNodeTexImage", (0, 0), {}, image=image(None))
        for node in tree.nodes:
            node.select = node == target
        _run_cycles(material, applied(np.linalg.inv(frame), _SQUARE - _NUDGE / size), made)
        pixels = np.empty((size[1], size[0], 4), np.float32)
        target.image.pixels.foreach_get(pixels.ravel())
        return np.asarray(np.nan_to_num(pixels[..., :3], copy=False))


def _run_cycles(material: Any, uvs: Array, made: list[Any]) -> None:
    data: Any = bpy.data
    mesh = data.meshes.new("blocktools")
    quad = data.objects.new("blocktools", mesh)
    made += (mesh, quad)
    mesh.from_pydata([(x, y, 0) for x, y in _SQUARE.tolist()], [], [(0, 1, 2, 3)])
    mesh.materials.append(material)
    for name, values in (("source", uvs), ("target", _SQUARE)):  # The first is the one that nodes read.
        mesh.uv_layers.new(name=name).uv.foreach_set("vector", values.astype(np.float32).ravel())
    scene = data.scenes.new("blocktools")
    made.append(scene)
    scene.collection.objects.link(quad)
    layer = scene.view_layers[0]
    layer.update()
    chosen = {"active_object": quad, "object": quad, "selected_objects": [quad], "selected_editable_objects": [quad]}
    context: Any = bpy.context
    try:
        scene.render.engine = "CYCLES"
        scene.cycles.samples = 1
        scene.cycles.use_denoising = False
        scene.cycles.use_adaptive_sampling = False
        with context.temp_override(scene=scene, view_layer=layer, **chosen):
            bpy.ops.object.bake(type="EMIT", margin=0, uv_layer="target")
    except (RuntimeError, TypeError) as error:
        cause = f"Its nodes need baking, and Cycles cannot do that here: {str(error).strip()}"
        raise refusal("cannot-bake", "Cycles", cause, "Use a Blender that has Cycles, or plain images.") from None


class _Copier:
    """Builds a term in another tree, with no groups."""

    def __init__(self, tree: Any, names: MeshNames, attributes: Mapping[str, Any]) -> None:
        self.tree = tree
        self.names = names
        self.attributes = attributes
        self.copies: dict[tuple[Any, Any], Any] = {}

    def add(self, kind: str, *inputs: Any, **fields: Any) -> Any:
        return add_node(self.tree, f"ShaderNode{kind}", (0, 0), dict(enumerate(inputs)), **fields)

    def socket(self, term: Term) -> Any:
        if isinstance(term, Constant):
            return self.add("CombineXYZ", *term.rgb).outputs[0]
        if isinstance(term, Plug):
            return self._output(term)
        return self._operation(term)

    def _operation(self, term: Operation) -> Any:
        result, *rest = map(self.socket, term.operands)
        if term.kind == GREY:
            return self.add("RGBToBW", result).outputs[0]
        for operand in rest:
            outputs = self.add("VectorMath", result, operand, operation=term.kind).outputs
            result = outputs["Value" if term.kind == "DOT_PRODUCT" else "Vector"]
        return result

    def _output(self, plug: Plug) -> Any:
        if uv_map_of(plug, self.names) is not None:
            return self.add("UVMap", uv_map="source").outputs[0]
        if (attribute := attribute_of(plug)) is not None:
            values = self.add("TexImage", image=self.attributes[attribute], interpolation="Closest").outputs
            if plug.socket.identifier in ("Fac", "Factor"):
                return self.add("VectorMath", values[0], (1 / 3,) * 3, operation="DOT_PRODUCT").outputs[1]
            return values[int(plug.socket.identifier == "Alpha")]
        node = plug.node
        key = (plug.node, plug.groups)
        if key not in self.copies:
            copy = self.tree.nodes.new(node.bl_idname)
            _copy_settings(node, copy)
            for index, source in plug.inputs():
                if source.socket != node.inputs[index]:
                    self.tree.links.new(self.socket(term_of(source)), copy.inputs[index])
                elif hasattr(source.socket, "default_value"):
                    copy.inputs[index].default_value = source.socket.default_value
            self.copies[key] = self._image_outputs(copy, node) if node.type == "TEX_IMAGE" else copy.outputs
        return self.copies[key][list(node.outputs).index(plug.socket)]

    def _image_outputs(self, copy: Any, original: Any) -> Any:
        """Return the node's colour and alpha.

        Cycles multiplies the colour by the alpha unless that is used too, so use it.
        """
        color, alpha = copy.outputs
        if not uses_alpha(original):
            return color, alpha
        nothing = self.add("Math", alpha, 2, operation="GREATER_THAN").outputs[0]
        return self.add("MixRGB", 1, color, nothing, blend_type="ADD").outputs[0], alpha


def _copy_settings(source: Any, target: Any) -> None:
    for declared in source.bl_rna.properties:
        name = declared.identifier
        if name in _NOT_COPIED or name.startswith("bl_"):
            continue
        value = getattr(source, name)
        if name in ("elements", "points"):  # Of a ramp and of a curve, which keep them in order.
            _copy_sorted_items(value, getattr(target, name), is_a_ramp=name == "elements")
        elif declared.type == "COLLECTION":
            for own, other in zip(value, getattr(target, name)):
                _copy_settings(own, other)
        elif not declared.is_readonly:
            setattr(target, name, value)
        elif declared.type == "POINTER" and value is not None:
            _copy_settings(value, getattr(target, name))
    if isinstance(target, bpy.types.CurveMapping):
        target.update()


def _copy_sorted_items(source: Any, target: Any, is_a_ramp: bool) -> None:
    """Copy the stops of a ramp or the points of a curve. A new one starts with two."""
    for item in list(source)[2:]:
        if is_a_ramp:
            target.new(item.position)
        else:
            target.new(*item.location)
    while len(target) > len(source):
        target.remove(target[-1])
    for _ in source:  # Moving one may reorder them, so they take several rounds to settle.
        for own, other in zip(source, target):
            _copy_settings(own, other)
