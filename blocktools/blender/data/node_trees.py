"""Building node trees."""

from collections.abc import Mapping
from typing import Any

import bpy


def add_node(tree: Any, kind: str, location: tuple[int, int], inputs: Mapping[Any, Any], **fields: Any) -> Any:
    """Add a node. `inputs` has a value or an output socket for each input that is set, by its name or index."""
    node = tree.nodes.new(kind)
    node.location = location
    for name, value in fields.items():  # First, since they decide which sockets there are.
        setattr(node, name, value)
    for key, value in inputs.items():
        if isinstance(value, bpy.types.NodeSocket):
            tree.links.new(value, node.inputs[key])
        else:
            node.inputs[key].default_value = value
    return node
