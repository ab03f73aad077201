"""The nodes of a .tscn."""

import re
from collections import Counter
from collections.abc import Mapping
from typing import Any

from .text import Code, fields, literal

ROOT = "."


class Tree:
    def __init__(self, name: str, values: Mapping[str, Any]) -> None:
        self.text = [f'\n[node name={literal(_node_name(name))} type="Node3D"]\n{fields(values)}']
        self._names = Counter[tuple[str, str]]()
        self._groups: dict[tuple[str, str], str] = {}

    def add(self, wanted: str, kind: str, values: Mapping[str, Any], parent: str = ROOT) -> str:
        """Add a node, and return its path. `kind` is a class, or the Code of a scene to instance."""
        name = _node_name(wanted)
        self._names[parent, name] += 1
        if self._names[parent, name] > 1:
            name += f" #{self._names[parent, name]}"
        place = f"parent={literal(parent)}"
        head = f"{place} instance={kind}" if isinstance(kind, Code) else f'type="{kind}" {place}'
        self.text.append(f"\n[node name={literal(name)} {head}]\n{fields(values)}")
        return name if parent == ROOT else f"{parent}/{name}"

    def group(self, name: str, parent: str = ROOT) -> str:
        """Return the path of a node that only holds others. With no name, it is the parent."""
        if name and (parent, name) not in self._groups:
            self._groups[parent, name] = self.add(name, "Node3D", {}, parent)
        return self._groups.get((parent, name), parent)


def metadata(properties: Mapping[str, Any] | None) -> dict[str, Any]:
    """Return them as a whole, and each by itself too if Godot takes its key as a name."""
    own = {f"metadata/{key}": each for key, each in (properties or {}).items() if re.fullmatch(r"(?a)[a-zA-Z]\w*", key)}
    return own | {"metadata/properties": properties}


def _node_name(name: str) -> str:
    return re.sub(r'[.:@/"%#\\\x00-\x1f]', "_", name)
