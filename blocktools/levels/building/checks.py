"""What a level that is laid out may still get wrong."""

import numpy as np

from ...base import limits
from ...base.arrays import Array, usual_size
from ...formats.common.scene import Scene
from ...kit.findings import Finding, listing, refusal
from .layout import Layout

_MANY_NODES = 10_000
_MUCH_LARGER = 100_000  # Triangles that a bake adds to a level's files.
TOO_WIDE = 1.9  # Cells. If most pieces are wider, the unit is wrong.


def check_instances(layout: Layout) -> None:
    if len(layout.variants) > limits.INSTANCES:
        cause = f"It places {len(layout.variants):,} pieces; the limit for instances is {limits.INSTANCES:,}."
        raise refusal("too-large", layout.level.name, cause, "Export it baked, or split it.")


def many_nodes(layout: Layout) -> list[Finding]:
    count = len(layout.variants) + len(layout.level.props)
    cause = f"Its models have {count:,} nodes, which engines load and draw slowly."
    warning = Finding("many-nodes", layout.level.name, cause, "--bake merges them into chunks.", "warning")
    return [warning] if count > _MANY_NODES else []


def baking_notes(layout: Layout, scene: Scene, ids: Array) -> list[Finding]:
    """Say where a setting gains nothing. `ids` holds each variant's id."""
    level = layout.level
    if level.gpu_instances and layout.is_baked:
        cause = "It is baked, so it has chunks and no GPU instances."
        return [Finding("needless-setting", level.name, cause, "Leave out one of the two.", "note")]
    if not level.bake or level.light or layout.bent:
        return []
    sizes = scene.pieces.triangle_counts
    if scene.triangles < max(4 * sizes.sum(), sizes.sum() + _MUCH_LARGER):
        return []
    in_cells = sizes[ids] @ layout.variant_counts
    placed = in_cells + sum(sizes[scene.pieces.ids[each.tag]] for each in scene.furniture.pieces)
    if scene.triangles < 0.9 * placed:
        return []
    cause = (
        f"Baking drops only {1 - scene.triangles / placed:.0%} of its triangles, "
        f"and its files hold {scene.triangles:,} in place of {sizes.sum():,}."
    )
    remedy = "Export it without --bake. For few draw calls, use --gpu-instances."
    return [Finding("needless-setting", level.name, cause, remedy, "note")]


def overlaps(layout: Layout, low: Array, high: Array) -> list[Finding]:
    """Warn of pieces that reach over a neighbour. If most are too wide for their cells, the unit is wrong: an error.

    The bounds are each variant's, unturned.
    """
    is_overlapping = _reach_over_neighbours(layout, low, high)
    if not is_overlapping.any():
        return []
    plane, line, column = (values[is_overlapping.argmax()] for values in layout.cells)
    place = f"{layout.level.name}: layer {layout.layers[plane] + 1}, cell ({column}, {line})"

    widths = (high - low)[:, :2].max(axis=1)
    is_too_wide = widths > TOO_WIDE * layout.size[:2].max()
    if np.mean(is_too_wide[layout.variants]) > 0.75:
        unit = usual_size(widths[layout.variants[:10_000]])
        cause = f"Its pieces are {unit:g} wide, and its cells only {layout.size[0]:g}, so they lie in each other."
        remedy = f"Set unit = {unit:g} in the kit file or on the Settings page, or pass --unit {unit:g}."
        return [Finding("wrong-unit", place, cause, remedy)]

    tags = np.unique(layout.tags[layout.variants[is_overlapping]]).astype(str).tolist()
    cause = f"These pieces reach over a neighbour: {listing(tags)}."
    remedy = "Leave the cells beside them empty, or give them a layer of their own."
    return [Finding("overlap", place, cause, remedy, "warning")]


def _reach_over_neighbours(layout: Layout, low: Array, high: Array) -> Array:
    """Tell for each placement whether it reaches to about the middle of a filled cell beside it."""
    matrices = layout.variant_matrices
    ends = np.einsum("vij,evj->evi", matrices[:, :3, :3], np.array([low, high])) + matrices[:, :3, 3]
    ends -= layout.floor_center
    left, front, _ = (-ends.min(axis=0) / layout.size).T  # In cells, from the middle of its own.
    right, back, _ = (ends.max(axis=0) / layout.size).T

    if np.max([left, front, right, back], initial=0) <= 0.95:
        return np.zeros(0, bool)
    planes, lines, columns = layout.cells
    is_filled = np.pad(layout.grid >= 0, ((0, 0), (1, 1), (1, 1)))
    is_overlapping = np.zeros(len(planes), bool)
    for reach, down, across in ((left, 0, -1), (front, 1, 0), (right, 0, 1), (back, -1, 0)):
        is_long = reach > 0.95
        if is_long.any():
            is_overlapping |= is_long[layout.variants] & is_filled[planes, lines + 1 + down, columns + 1 + across]
    return is_overlapping


def track_warnings(layout: Layout) -> list[Finding]:
    if not (frames := layout.frames):
        return []
    # A piece whose far end is not ahead of its near end is turned inside out.
    edges = np.abs(layout.straight(layout.cells)[:, 0] + layout.floor_center[0]) + layout.size[0] / 2
    turns = np.abs((np.diff(frames.rotations[:, :, 0], axis=0) * frames.line_spaces[1][:, :, 1]).sum(axis=1))
    folded = layout.cells[1][edges * turns[layout.cells[1]] > frames.step]
    if not len(folded):
        return []
    cause = f"At line {folded.min():,} the track turns so tightly that the map's inner edge folds over."
    return [Finding("tight-track", layout.level.name, cause, "Widen the turn, or narrow the map.", "warning")]


def origin_warnings(layout: Layout, low: Array, high: Array) -> list[Finding]:
    """Warn of pieces that are as large as a cell, but that a turn swings into another.

    The bounds are each variant's.
    """
    fits = np.abs((high - low) / layout.size - 1)[:, :2].max(axis=1) < 0.02
    aside = np.abs(((low + high) / 2 - layout.floor_center) / layout.size)[:, :2].max(axis=1) > 0.4
    if not (tags := np.unique(layout.tags[fits & aside & (layout.orientations > 0)]).astype(str).tolist()):
        return []
    cause = f"Turns are about the cell's centre, and these pieces are not centred on it: {listing(tags)}."
    remedy = 'Set origin = "corner" or "bottom" in the level file or the kit, or move their origins.'
    return [Finding("off-center", layout.level.name, cause, remedy, "warning")]
