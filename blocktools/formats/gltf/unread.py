"""What a glTF file holds beside what is read, so that a finding can name it."""

from typing import Any

from ...kit.model_file import PassedOver
from .document import Document
from .file import INSTANCING

UNDERSTOOD = (
    "KHR_materials_",
    "KHR_texture_",
    "KHR_lights_",
    "KHR_node_",
    "KHR_mesh_quantization",
    "EXT_texture_webp",
    INSTANCING,
)
_ATTRIBUTES = ("POSITION", "NORMAL", "TANGENT", "TEXCOORD_0", "TEXCOORD_1", "COLOR_0")
_OF_SKINS = ("JOINTS_", "WEIGHTS_")
_KEYS = {
    *("asset", "scene", "scenes", "nodes", "meshes", "skins", "materials", "textures", "samplers", "images"),
    *("accessors", "bufferViews", "buffers", "animations", "cameras"),
    *("extensions", "extensionsUsed", "extensionsRequired", "extras"),
}


def passed_over_in(document: Document, names: dict[int, str]) -> PassedOver:
    """`names` has the nodes that are shown."""
    passed_over = PassedOver()
    for number, animation in enumerate(document.all("animations")):
        passed_over.add("animations", animation.get("name") or f"Animation_{number}")
    for variant in document.json.get("extensions", {}).get("KHR_materials_variants", {}).get("variants", ()):
        passed_over.add("material variants", variant.get("name"))
    for key in document.json:
        if key not in _KEYS:
            passed_over.add("keys", key)
    of_materials = {name for material in document.all("materials") for name in material.get("extensions", ())}
    for extension in document.all("extensionsUsed"):
        if not extension.startswith(UNDERSTOOD) and extension not in of_materials:
            passed_over.add("extensions", extension)
    for index, node in enumerate(document.all("nodes")):
        if index in names:
            _add_those_of(node, names[index], document, passed_over)
        elif "mesh" in node:
            passed_over.add("objects that are hidden or in another scene", node.get("name") or f"Node_{index}")
    return passed_over


def _add_those_of(node: dict[str, Any], name: str, document: Document, passed_over: PassedOver) -> None:
    if "camera" in node:
        passed_over.add("cameras", name)
    if "KHR_lights_punctual" in node.get("extensions", {}):
        passed_over.add("lights", name)
    for primitive in document.item("meshes", node["mesh"])["primitives"] if "mesh" in node else ():
        if primitive.get("mode", 4) < 4:
            passed_over.add("lines and points", name)
        for attribute in primitive["attributes"]:
            if attribute not in _ATTRIBUTES and not attribute.startswith(_OF_SKINS):
                passed_over.add("vertex attributes", attribute)
