"""The tag table, `<kit>.tags.json`."""

import json
from json.encoder import encode_basestring as quoted
from typing import TypeAlias

import numpy as np

from ...base.arrays import Array, starts_of
from ...files.json_rows import BETWEEN_ROWS, joined_rows
from ...files.names import safe_name
from ...ids import lockfile
from ...mesh import axes
from ..common.numbers import Rows
from ..common.welded_kit import WeldedKit

VERSION = 1
SUFFIX = lockfile.TABLE_SUFFIX
Table: TypeAlias = lockfile.Document


def build(kit: WeldedKit) -> Table:
    """Return the kit's table.

    Its `pieces` are text already, since dicts would take three times as long: see `decoded`.
    """
    meshes = kit.meshes
    primitives = np.diff(meshes.primitive_starts).tolist()
    triangles = np.diff(meshes.triangle_starts[meshes.primitive_starts]).tolist()
    bounds = _box_members(*meshes.bounds)
    pieces = []
    retired = []
    first = 0
    for index, ((label, mesh, tag, name, facts, _), boxes) in enumerate(zip(kit.entries, _boxes(kit, bounds))):
        if mesh is None:
            retired.append({"id": index, "tag": tag, "name": name, **(facts or {})})
            first += 1
            continue
        more = f"{json.dumps(facts, ensure_ascii=False)[1:-1]}, " if facts else ""
        pieces.append(
            f'{{"id": {index}, "tag": {quoted(tag)}, "name": {quoted(name)}, "mesh": {quoted(label)}, '
            f'"file": {quoted(kit.file_names[index])}, "first_primitive": {first}, "primitives": {primitives[mesh]}, '
            f'"triangles": {triangles[mesh]}, {more}{bounds[mesh]}, "boxes": [{boxes}]}}'
        )
        first += primitives[mesh]
    origin = {} if kit.origin == "bottom" else {"origin": kit.origin}
    rows = {"pieces": joined_rows(BETWEEN_ROWS.join(pieces).encode()), "retired": retired}
    return header(kit.name, kit.unit) | origin | rows


def _boxes(kit: WeldedKit, bounds: list[str]) -> list[str]:
    """Return the JSON of each id's collision boxes.

    Most collide by a mesh's `bounds`, which are not formatted twice.
    """
    solids = kit.solids
    corners = np.concatenate([np.empty((0, 2, 3)), *solids.fitted.values()])
    members = _box_members(corners[:, 0], corners[:, 1])
    starts = starts_of([len(boxes) for boxes in solids.fitted.values()]).tolist()
    fitted = {index: "}, {".join(members[start:end]) for index, start, end in zip(solids.fitted, starts, starts[1:])}
    forms = enumerate(solids.forms.tolist())
    return ["" if form < 0 else "{" + fitted.get(index, bounds[form]) + "}" for index, form in forms]


def _box_members(low: Array, high: Array) -> list[str]:
    columns = np.hstack(axes.bounds_to_gltf(low, high)).T
    text = Rows('"min": [%f, %f, %f], "max": [%f, %f, %f]\n', np.array([0, len(low)]), *columns)[0]
    return text.decode().splitlines()


def file_name(kit_name: str) -> str:
    return safe_name(kit_name) + SUFFIX


def header(name: str, unit: float) -> Table:
    return {"version": VERSION, "kit": name, "unit": unit, "forward": "+Z", "up": "+Y"}


def encode(table: Table) -> bytes:
    return lockfile.document_text(table)


def decoded(table: Table) -> Table:
    """Return the table as a reader of its file gets it."""
    return dict(json.loads(encode(table)))
