"""What a level that is laid out may still get wrong."""

import numpy as np

from ..kit import limits
from ..kit.arrays import Array
from ..kit.findings import Finding, listing, refusal
from .layout import Layout


def check_instances(layout: Layout) -> None:
    if len(layout.variants) > limits.INSTANCES:
        cause = f"It places {len(layout.variants):,} pieces; the limit for instances is {limits.INSTANCES:,}."
        raise refusal("too-large", layout.level.name, cause, "Export it baked, or split it.")


def track_warnings(layout: Layout) -> list[Finding]:
    if not (frames := layout.frames):
        return []
    # A piece whose far end is not ahead of its near end is turned inside out.
    edges = np.abs(layout.straight[:, 0] + layout.floor_center[0]) + layout.size[0] / 2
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
    if not (tags := np.unique(layout.tags[fits & aside & (layout.turns > 0)]).astype(str).tolist()):
        return []
    cause = f"Turns are about the cell's centre, and these pieces are not centred on it: {listing(tags)}."
    remedy = 'Set origin = "corner" or "bottom" in the level file or the kit, or move their origins.'
    return [Finding("off-center", layout.level.name, cause, remedy, "warning")]
