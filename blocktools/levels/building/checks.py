"""What a level that is laid out may still get wrong."""

import numpy as np

from ...base import limits
from ...base.arrays import Array, usual_size
from ...kit.findings import Finding, listing, refusal
from .layout import Layout

_MANY_NODES = 10_000
TOO_WIDE = 1.9  # Cells. If most pieces are wider, the unit is wrong.


def check_instances(layout: Layout) -> None:
    if len(layout.variants) > limits.INSTANCES:
        cause = f"It places {len(layout.variants):,} pieces; the limit for instances is {limits.INSTANCES:,}."
        raise refusal("too-large", layout.level.name, cause, "Export it baked, or split it.")


def many_nodes(layout: Layout) -> list[Finding]:
    cause = f"Its models have {len(layout.variants):,} nodes, which engines load and draw slowly."
    warning = Finding("many-nodes", layout.level.name, cause, "--bake merges them into chunks.", "warning")
    return [warning] if len(layout.variants) > _MANY_NODES else []


def overlaps(layout: Layout, low: Array, high: Array) -> list[Finding]:
    """Of pieces that reach past the middle of a neighbour's cell. The bounds are each variant's, unturned."""
    matrices = layout.variant_matrices
    ends = (
        np.einsum("vij,evj->evi", matrices[:, :3, :3], np.array([low, high])) + matrices[:, :3, 3] - layout.floor_center
    )
    reach = np.column_stack([-ends.min(axis=0), ends.max(axis=0)]) / np.tile(layout.size, 2)
    planes, lines, columns = layout.cells
    taken, overlapping = np.pad(layout.grid >= 0, ((0, 0), (1, 1), (1, 1))), np.zeros(len(planes), bool)
    for side, (down, across) in {0: (0, -1), 1: (1, 0), 3: (0, 1), 4: (-1, 0)}.items():
        if (is_long := reach[:, side] > 0.95).any():
            overlapping |= is_long[layout.variants] & taken[planes, lines + 1 + down, columns + 1 + across]
    if not overlapping.any():
        return []
    first, sizes = overlapping.argmax(), (high - low)[:, :2].max(axis=1)
    place = f"{layout.level.name}: layer {layout.layers[planes[first]] + 1}, cell ({columns[first]}, {lines[first]})"
    if np.mean((sizes > TOO_WIDE * layout.size[:2].max())[layout.variants]) > 0.75:
        unit = usual_size(sizes[layout.variants[:10_000]])
        cause = f"Its pieces are {unit:g} wide, and its cells only {layout.size[0]:g}, so they lie in each other."
        remedy = f"Set unit = {unit:g} in the kit file or on the Settings page, or pass --unit {unit:g}."
        return [Finding("wrong-unit", place, cause, remedy)]
    tags = np.unique(layout.tags[layout.variants[overlapping]]).astype(str).tolist()
    cause = f"These pieces reach over a neighbour: {listing(tags)}."
    remedy = "Leave the cells beside them empty, or give them a layer of their own."
    return [Finding("overlap", place, cause, remedy, "warning")]


def track_warnings(layout: Layout) -> list[Finding]:
    if not (frames := layout.frames):
        return []
    # A piece whose far end is not ahead of its near end is turned inside out.
    edges = np.abs(layout.straight()[:, 0] + layout.floor_center[0]) + layout.size[0] / 2
    turns = np.abs((np.diff(frames.rotations[:, :, 0], axis=0) * frames.line_spaces[1][:, :, 1]).sum(axis=1))
    folded = layout.cells[1][edges * turns[layout.cells[1]] > frames.step]
    if not len(folded):
        return []
    cause = f"At line {folded.min():,} the track turns so tightly that the map's inner edge folds over."
    return [Finding("tight-track", layout.level.name, cause, "Widen the turn, or narrow the map.", "warning")]


def origin_warnings(layout: Layout, low: Array, high: Array) -> list[Finding]:
    """Of pieces that are as large as a cell, but that a turn swings into another. The bounds are each variant's."""
    fits = np.abs((high - low) / layout.size - 1)[:, :2].max(axis=1) < 0.02
    aside = np.abs(((low + high) / 2 - layout.floor_center) / layout.size)[:, :2].max(axis=1) > 0.4
    if not (tags := np.unique(layout.tags[fits & aside & (layout.orientations > 0)]).astype(str).tolist()):
        return []
    cause = f"Turns are about the cell's centre, and these pieces are not centred on it: {listing(tags)}."
    remedy = 'Set origin = "corner" or "bottom" in the level file or the kit, or move their origins.'
    return [Finding("off-center", layout.level.name, cause, remedy, "warning")]
