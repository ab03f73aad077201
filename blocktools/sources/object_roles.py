"""What each object of a model file is for, by its name and by its place among the others."""

from collections.abc import Collection
from typing import NamedTuple

import numpy as np

from ..kit.model_file import ALSO_COLLIDES, LEVEL_OF_DETAIL, NOT_IMPORTED, ONLY_COLLIDES, ModelFile


class Roles(NamedTuple):
    """Objects are given by their index."""

    shown: list[int]  # Meshes that are drawn.
    colliding: list[int]  # Meshes that only collide.
    left_out: list[tuple[str, int]]  # Meshes that do neither, each with its kind.
    sockets: set[int]
    heads: list[int]  # Each gives a piece: every shown object if the file is split, else the first.
    main: int  # The head whose piece stands for the whole model.
    owners: list[int]  # For each object, the head that it belongs to.

    @property
    def is_split(self) -> bool:
        return len(self.heads) > 1


def roles_in(file: ModelFile, model_name: str, split: bool) -> Roles:
    """Return the roles. A file in which the names would leave nothing to draw is drawn whole."""
    objects = file.objects
    meshes = np.flatnonzero(np.diff(file.geometry.triangle_starts)).tolist()
    unwanted = _with_all_below({i for i, each in enumerate(objects) if NOT_IMPORTED.search(each.name)}, file)
    coarser = _with_all_below(_coarser_levels(file), file)
    wanted = [index for index in meshes if index not in unwanted and index not in coarser]
    shown = [index for index in wanted if not ONLY_COLLIDES.search(objects[index].name)] or wanted or meshes
    colliding = sorted(set(wanted) - set(shown))
    left_out = [
        ('objects that end in "noimp"' if index in unwanted else "coarser levels of detail", index)
        for index in sorted(set(meshes) - {*shown, *colliding})
    ]

    parents = {each.parent for each in objects}
    mesh_set = set(meshes)
    empties = {index for index, each in enumerate(objects) if each.is_empty} - mesh_set - unwanted - coarser
    # An empty that has children, and no mesh above it, only groups them.
    sockets = {index for index in empties if index not in parents or _nearest_above(index, mesh_set, file) is not None}

    heads = shown if split else shown[:1]
    head_set = set(heads)
    above = [_nearest_above(index, head_set, file) for index in range(len(objects))]
    tops = [head for head in heads if above[head] is None]
    main = tops[0]
    if len(tops) > 1:
        main = max(tops, key=lambda top: (drawn_name(objects[top].name) == model_name, _bulk(file, top)))
    owners = [main if head is None else head for head in above]
    for index in colliding:
        owners[index] = _namesake(index, heads, file, otherwise=owners[index])
    return Roles(shown, colliding, left_out, sockets, heads, main, owners)


def drawn_name(name: str) -> str:
    """Return an object's name without the ending that says what it is for."""
    return LEVEL_OF_DETAIL.sub("", ALSO_COLLIDES.sub("", name))


def _coarser_levels(file: ModelFile) -> set[int]:
    """Return the objects that are a level of detail, and not the first of their name."""
    levels = {index: found for index, each in enumerate(file.objects) if (found := LEVEL_OF_DETAIL.search(each.name))}
    has_faces = np.diff(file.geometry.triangle_starts) > 0
    first = {each.name: 0 for each, is_a_mesh in zip(file.objects, has_faces) if is_a_mesh}  # As `crate_LOD0` would be.
    for found in sorted(levels.values(), key=lambda found: int(found["level"])):
        first.setdefault(drawn_name(found.string), int(found["level"]))
    return {index for index, found in levels.items() if int(found["level"]) > first[drawn_name(found.string)]}


def _namesake(collider: int, heads: list[int], file: ModelFile, otherwise: int) -> int:
    """Return the head that a collider is named after, as `UCX_door_01` is after `door`."""
    name = ONLY_COLLIDES.sub("", file.objects[collider].name) + "_"
    namesakes = (head for head in heads if name.startswith(drawn_name(file.objects[head].name) + "_"))
    return max(namesakes, key=lambda head: len(file.objects[head].name), default=otherwise)


def _with_all_below(tops: set[int], file: ModelFile) -> set[int]:
    everything = range(len(file.objects)) if tops else ()
    return tops | {index for index in everything if _nearest_above(index, tops, file) is not None}


def _bulk(file: ModelFile, index: int) -> float:
    low, high = file.geometry.bounds
    return float(np.linalg.norm(high[index] - low[index]))


def _nearest_above(index: int, among: Collection[int], file: ModelFile) -> int | None:
    """Return the object's nearest ancestor that is among those."""
    parent = file.objects[index].parent
    while parent is not None and parent not in among:
        parent = file.objects[parent].parent
    return parent
