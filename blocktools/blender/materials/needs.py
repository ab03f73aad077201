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
    """A node may name a UV map or an attribute. What that means depends on the mesh."""

    mesh: Mesh | None
    answers: dict[str, str | None] = field(default_factory=dict)

    def uv_map(self, name: str) -> str | None:
        """The empty name for the default one. None if the mesh has an attribute of another kind under that name."""
        if self.mesh is not None and name not in self.answers:
            attribute, layer = self.mesh.attributes.get(name), self.mesh.uv_layers.get(name)
            is_uvs = attribute is not None and attribute.data_type in ("FLOAT2", "FLOAT_VECTOR")
            self.answers[name] = "" if layer and layer.active_render else name if is_uvs else None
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
    needs, seen, waiting = Needs(), set(), [term]
    while waiting:
        each = waiting.pop()
        if isinstance(each, Operation):
            waiting += reversed(each.operands)
        elif not isinstance(each, Constant) and each not in seen:
            seen.add(each)
            waiting += reversed(_add_node(each, names, needs))
    return needs


def _add_node(plug: Plug, names: MeshNames, needs: Needs) -> list[Term]:
    """Returns the terms that the node depends on."""
    node = plug.node
    if (uv_map := uv_map_of(plug, names)) is not None:
        needs.uv_maps[uv_map], needs.is_patterned = None, True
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
    """If the socket gives a UV map."""
    node = plug.node
    if node.type == "UVMAP":
        return names.uv_map(node.uv_map) or ""
    if node.type == "ATTRIBUTE" and node.attribute_type == "GEOMETRY" and plug.socket.identifier in ("Vector", "Color"):
        return names.uv_map(node.attribute_name) if node.attribute_name else None
    return "" if (node.type, plug.socket.identifier) == ("TEX_COORD", "UV") else None


def attribute_of(plug: Plug) -> str | None:
    """If the socket gives an attribute."""
    node = plug.node
    if node.type == "ATTRIBUTE" and node.attribute_type == "GEOMETRY":
        return str(node.attribute_name)
    return str(node.layer_name) if node.type == "VERTEX_COLOR" else None


def uses_alpha(node: Any) -> bool:
    """Of an image node. Cycles takes two nodes of one image as one, and Blender's .obj importer makes such a pair."""
    alike = (each for each in node.id_data.nodes if each.type == "TEX_IMAGE" and each.image == node.image)
    return any(each.outputs["Alpha"].is_linked for each in alike)


def _lookup(image: Plug, names: MeshNames) -> tuple[str | None, Array | None]:
    """The UV map that an image is read by, and the 3 x 3 matrix on it, if nothing but Mapping nodes lies between."""
    own = image.node.texture_mapping
    plug, matrix = image.input("Vector"), _mapping(own.vector_type, own.translation, own.rotation, own.scale)
    while plug.node and plug.node.type == "MAPPING" and plug.node.vector_type != "NORMAL" and not plug.is_narrowed:
        values = [term_of(plug.input(key)) for key in ("Location", "Rotation", "Scale")]
        if not (fixed := [value.rgb for value in values if isinstance(value, Constant)])[2:]:
            return None, None
        matrix, plug = matrix @ _mapping(plug.node.vector_type, *fixed), plug.input(0)
    uv_map = uv_map_of(plug, names) if plug.node else "" if plug.socket.node == image.node else None
    if uv_map is None or plug.is_narrowed:
        return None, None
    return uv_map, np.array([[matrix[row][column] for column in (0, 1, 3)] for row in (0, 1, 3)]).round(6)


def _mapping(kind: str, location: Any, rotation: Any, scale: Any) -> Matrix:
    matrix = Matrix.LocRotScale(location if kind in ("POINT", "TEXTURE") else None, Euler(rotation), scale)
    return matrix.inverted_safe() if kind == "TEXTURE" else matrix
