"""What the value of a term depends on."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np
from bpy.types import Mesh
from mathutils import Euler, Matrix

from ...base.arrays import Array
from .plugs import Plug
from .terms import Constant, Operation, Term, term_of

# Nodes whose outputs follow from their inputs alone.
_PURE = {"MATH", "VECT_MATH", "MIX", "MIX_RGB", "VALTORGB", "HUE_SAT", "INVERT", "GAMMA", "BRIGHTCONTRAST", "RGBTOBW"}
_PURE |= {"CURVE_RGB", "CURVE_VEC", "CURVE_FLOAT", "CLAMP", "MAP_RANGE", "MAPPING", "VECTOR_ROTATE", "NORMAL"}
_PURE |= {"SEPARATE_COLOR", "COMBINE_COLOR", "SEPXYZ", "COMBXYZ", "SEPRGB", "COMBRGB", "BLACKBODY", "WAVELENGTH"}
_PATTERNS = {"TEX_CHECKER", "TEX_NOISE", "TEX_VORONOI", "TEX_WAVE", "TEX_MAGIC", "TEX_BRICK", "TEX_GRADIENT"}
_PATTERNS |= {"TEX_WHITE_NOISE", "TEX_GABOR"}


@dataclass
class MeshNames:
    """What the names of UV maps and attributes in nodes mean on one mesh."""

    mesh: Mesh | None
    answers: dict[str, str | None] = field(default_factory=dict)

    def uv_map(self, name: str) -> str | None:
        """Return the UV map of that name, or "" for the default one. Return None if the name is no UV map's."""
        if self.mesh is not None and name not in self.answers:
            attribute = self.mesh.attributes.get(name)
            layer = self.mesh.uv_layers.get(name)
            is_uvs = attribute is not None and attribute.data_type in ("FLOAT2", "FLOAT_VECTOR")
            if layer and layer.active_render:
                self.answers[name] = ""
            else:
                self.answers[name] = name if is_uvs else None
        return self.answers[name] if name else ""


@dataclass
class Needs:
    uv_maps: dict[str, None] = field(default_factory=dict)
    attributes: dict[str, None] = field(default_factory=dict)  # The empty name is the mesh's default colours.
    images: dict[Any, Array | None] = field(default_factory=dict)  # By node: the matrix on the UVs, if that is all.
    is_patterned: bool = False  # It uses the UVs for more than reading images.
    others: list[str] = field(default_factory=list)  # The names of the nodes that need the surface, or the scene.

    @property
    def is_carried(self) -> bool:
        return not self.others and len(self.uv_maps) + bool(self.attributes) <= 1


def needs_of(term: Term, names: MeshNames) -> Needs:
    needs = Needs()
    seen = set()
    waiting = [term]
    while waiting:
        each = waiting.pop()
        if isinstance(each, Operation):
            waiting += reversed(each.operands)
        elif not isinstance(each, Constant) and each not in seen:
            seen.add(each)
            waiting += reversed(_add_node(each, names, needs))
    return needs


def _add_node(plug: Plug, names: MeshNames, needs: Needs) -> list[Term]:
    """Add what the node itself needs, and return the terms that it depends on."""
    node = plug.node
    if (uv_map := uv_map_of(plug, names)) is not None:
        needs.uv_maps[uv_map] = None
        needs.is_patterned = True
    elif (attribute := attribute_of(plug)) is not None:
        needs.attributes[attribute] = None
    elif node.type == "TEX_IMAGE" and node.image and node.projection == "FLAT":
        uv_map, needs.images[node] = _lookup(plug, names)
        if uv_map is None:
            return [term_of(plug.input("Vector"))]
        needs.uv_maps[uv_map] = None
    elif node.type in _PURE or (node.type in _PATTERNS and plug.input(0).node):
        return [term_of(each) for _, each in plug.inputs()]
    elif node.type in _PATTERNS:
        needs.others.append(f"{node.bl_label} (Generated coordinates)")
    elif node.type == "TEX_IMAGE":
        needs.others.append(
            f"{node.projection.title()} projection" if node.image else "an Image Texture without an image"
        )
    else:
        needs.others.append(f"{node.bl_label} ({plug.socket.identifier})" if len(node.outputs) > 1 else node.bl_label)
    return []


def uv_map_of(plug: Plug, names: MeshNames) -> str | None:
    """Return the UV map that the socket gives, if it gives one."""
    node = plug.node
    if node.type == "UVMAP":
        return names.uv_map(node.uv_map) or ""
    if node.type == "ATTRIBUTE" and node.attribute_type == "GEOMETRY" and plug.socket.identifier in ("Vector", "Color"):
        return names.uv_map(node.attribute_name) if node.attribute_name else None
    return "" if (node.type, plug.socket.identifier) == ("TEX_COORD", "UV") else None


def attribute_of(plug: Plug) -> str | None:
    """Return the attribute that the socket gives, if it gives one."""
    node = plug.node
    if node.type == "ATTRIBUTE" and node.attribute_type == "GEOMETRY":
        return str(node.attribute_name)
    return str(node.layer_name) if node.type == "VERTEX_COLOR" else None


def uses_alpha(node: Any) -> bool:
    """Tell whether an image node's alpha is used.

    Cycles takes two nodes of one image as one, and .obj imports have such.
    """
    alike = (each for each in node.id_data.nodes if each.type == "TEX_IMAGE" and each.image == node.image)
    return any(each.outputs["Alpha"].is_linked for each in alike)


def _lookup(image: Plug, names: MeshNames) -> tuple[str | None, Array | None]:
    """Return the UV map that an image is read by and the 3 x 3 matrix on it, if only Mapping nodes lie between."""
    own = image.node.texture_mapping
    matrix = _mapping(own.vector_type, own.translation, own.rotation, own.scale)
    plug = image.input("Vector")
    while plug.node and plug.node.type == "MAPPING" and plug.node.vector_type != "NORMAL" and not plug.is_narrowed:
        values = [term_of(plug.input(key)) for key in ("Location", "Rotation", "Scale")]
        fixed = [value.rgb for value in values if isinstance(value, Constant)]
        if len(fixed) < len(values):
            return None, None
        matrix = matrix @ _mapping(plug.node.vector_type, *fixed)
        plug = plug.input(0)

    uv_map = None
    if plug.node:
        uv_map = uv_map_of(plug, names)
    elif plug.socket.node == image.node:  # Nothing is wired to the image, which then reads the default map.
        uv_map = ""
    if uv_map is None or plug.is_narrowed:
        return None, None
    return uv_map, np.array([[matrix[row][column] for column in (0, 1, 3)] for row in (0, 1, 3)]).round(6)


def _mapping(kind: str, location: Any, rotation: Any, scale: Any) -> Matrix:
    matrix = Matrix.LocRotScale(location if kind in ("POINT", "TEXTURE") else None, Euler(rotation), scale)
    return matrix.inverted_safe() if kind == "TEXTURE" else matrix
