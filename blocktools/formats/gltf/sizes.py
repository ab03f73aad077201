"""How much a glTF file shows, by the counts that it declares. A small file can use an accessor thousands of times."""

from collections.abc import Iterable
from functools import cache
from typing import Any

from ...base import limits
from ...kit.findings import refusal
from .document import Document
from .file import INSTANCING


def check_sizes(document: Document, nodes: Iterable[dict[str, Any]]) -> None:
    """Raise InputError if those nodes are past a limit."""

    def count(accessor: int) -> int:
        return max(int(document.item("accessors", accessor)["count"]), 0)

    @cache
    def size_of(mesh: int) -> tuple[int, int, int]:
        drawn = [each for each in document.item("meshes", mesh)["primitives"] if "POSITION" in each["attributes"]]
        vertices = [count(each["attributes"]["POSITION"]) for each in drawn]
        corners = [count(each["indices"]) if "indices" in each else own for each, own in zip(drawn, vertices)]
        triangles = sum(own // 3 if each.get("mode", 4) <= 4 else own - 2 for each, own in zip(drawn, corners))
        return triangles, sum(map(min, vertices, corners)), len(drawn)

    totals = [0, 0, 0]
    instances = 0
    for node in (node for node in nodes if "mesh" in node):
        attributes = node.get("extensions", {}).get(INSTANCING, {}).get("attributes") or {}
        copies = max(map(count, attributes.values()), default=1)
        triangles, vertices, primitives = size_of(node["mesh"])
        totals = [total + more for total, more in zip(totals, (triangles * copies, vertices * copies, primitives))]
        instances += copies
    most = {
        "triangles": limits.MODEL_TRIANGLES,
        "vertices": limits.MODEL_VERTICES,
        "primitives": limits.MODEL_PRIMITIVES,
        "instances": limits.INSTANCES,
    }
    for (what, limit), total in zip(most.items(), (*totals, instances)):
        if total > limit:
            raise refusal(
                "too-large", document.path, f"It shows {total:,} {what}; the limit is {limit:,}.", "Split it."
            )
