"""What a level that is laid out may still get wrong."""

import numpy as np

from ..kit import limits
from ..kit.findings import Finding, refusal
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
