"""Whether a pack's models stand in their cells, and the settings that would make them."""

from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from math import sqrt
from typing import Any, NamedTuple

import numpy as np

from ..base.arrays import Array, usual_size
from ..kit.findings import Finding, listing
from ..kit.model import Kit, Piece
from ..kit.origins import ORIGINS
from ..kit.piece_keys import PieceKey

_SLACK = 1 / 8  # Of the unit.


class Stance(NamedTuple):
    """How each piece stands to its origin. Parts and colliders are never far or sunk."""

    is_far: Array  # It lies well to the side.
    is_sunk: Array  # It reaches well below the floor, and is no floor itself.
    is_a_model: Array


class Advice(NamedTuple):
    why: str
    rules: dict[str, dict[str, Any]]  # By a piece's `source`, or by "*".


def unit_of(kit: Kit) -> float:
    """Return the size of the cell that a pack's models are made for: a width that many have exactly.

    Where the walls are twice as long as that, it is the furniture's, and theirs counts.
    """
    low, high = kit.geometry.bounds
    sizes = np.nan_to_num(high - low)[[not piece.freeform for piece in kit.pieces]]
    if not len(sizes):  # All are measured in cells.
        return kit.unit
    unit = _usual_width(sizes[:, :2])
    lengths = sizes[:, :2].max(axis=1)
    are_walls = (sizes[:, :2].min(axis=1) < lengths / 4) & (sizes[:, 2] > lengths / 2)
    walls = Counter(map(_exact_width, lengths[are_walls].tolist())).most_common(1)
    return next((length for length, count in walls if count > 2 and length == 2 * unit), unit)


def _usual_width(sizes: Array) -> float:
    """Return it. A round one counts for more, since grass and roofs overhang by the same amount in many models."""
    counts = Counter(width for both in sizes.tolist() for width in set(map(_exact_width, both)) if width)
    scores = {width: (count - 1) * sqrt(width) * (4 if _is_round(width) else 1) for width, count in counts.items()}
    return max(scores, key=scores.__getitem__) if any(scores.values()) else usual_size(sizes.max(axis=1))


def _exact_width(size: float) -> float:
    """Return the size to two digits, or 0 if it has more."""
    width = float(f"{size:.2g}")
    return width if size > 1e-4 and abs(width - size) < size / 200 else 0


def _is_round(width: float) -> bool:
    return f"{width:.1e}".startswith(("1.0", "2.0", "2.5", "3.0", "4.0", "5.0")) or width in (8, 16, 32, 64)


def stance_of(kit: Kit) -> Stance:
    floor = ORIGINS[kit.origin].to_floor_center * kit.unit
    low, high = (np.nan_to_num(bound) - floor for bound in kit.geometry.bounds)
    parts = {socket.piece for piece in kit.pieces for socket in piece.sockets}
    is_a_model = np.array(
        [not (piece.made_for or piece.freeform or piece.source in parts) for piece in kit.pieces], bool
    )
    gaps = np.maximum(low, -high)[:, :2].max(axis=1)
    is_far = is_a_model & (gaps > np.maximum((high - low)[:, :2].max(axis=1) / 2, kit.unit * (0.5 + _SLACK)))
    may_be_a_floor = (high[:, 2] <= _SLACK * kit.unit) & ((high - low)[:, :2].min(axis=1) > kit.unit / 4)
    is_sunk = is_a_model & ~is_far & ~may_be_a_floor & (-low > np.maximum(high / 4, _SLACK * kit.unit))[:, 2]
    return Stance(is_far, is_sunk, is_a_model)


def stance_findings(kit: Kit, placed: Collection[str]) -> Iterator[Finding]:
    """Warn of the models that do not stand in their cells, but for those that a rule has `placed`."""
    stance = stance_of(kit)
    problems = {
        "far-origin": (stance.is_far, "lie far from their origins, so they will not stand in their cells"),
        "sunk": (stance.is_sunk, "reach below their origins, so they will sink into the floor"),
    }
    remedy = "Give them `center = true` or an `offset` in a kit file. `blocktools init` writes one."
    for code, (has_it, problem) in problems.items():
        if names := [piece.name for piece in _chosen(kit.pieces, has_it) if not _is_placed(piece, placed)]:
            yield Finding(code, kit.name, f"These models {problem}: {listing(names)}.", remedy, "warning")


def advice_on_standing(kit: Kit) -> list[Advice]:
    """Return the rules that stand a pack's models in their cells."""
    stance = stance_of(kit)
    models = int(stance.is_a_model.sum())
    if stance.is_far.sum() > models / 3:
        why = f"{stance.is_far.sum()} of {models} models lie far from their origins, so each is stood in its cell."
        return [Advice(why, {"*": {"center": True}})]

    advice = []
    x, z = _corner_shift(kit, stance)
    if x or z:
        advice.append(Advice("The models start at a corner of their cell.", {"*": {"offset": [x, 0, z]}}))
    if far := _chosen(kit.pieces, stance.is_far):
        rule: dict[str, Any] = {"center": True, "offset": [0, 0, 0]} if x or z else {"center": True}
        advice.append(Advice("These lie far from their origins.", {piece.source: rule for piece in far}))
    if sunk := _chosen(kit.pieces, stance.is_sunk):
        depths = kit.geometry.bounds[0][stance.is_sunk, 2].tolist()
        rules = {piece.source: {"offset": [x, float(f"{-depth:.5g}"), z]} for piece, depth in zip(sunk, depths)}
        advice.append(Advice("These reach below their origins, and would sink into the floor.", rules))
    return advice


def _corner_shift(kit: Kit, stance: Stance) -> tuple[float, float]:
    """Return the offset along x and z that most pieces need which fill a cell, as floors do."""
    low, high = (np.nan_to_num(bound[stance.is_a_model, :2]) / kit.unit for bound in kit.geometry.bounds)
    middles = ((low + high) / 2)[(np.abs(high - low - 1) < _SLACK).all(axis=1)]
    halves = np.rint(middles * 2)
    is_on_grid = (np.abs(middles - halves / 2) < _SLACK / 2).all(axis=1) & (np.abs(halves) <= 1).all(axis=1)
    for (x, y), count in Counter(map(tuple, halves[is_on_grid].tolist())).most_common(1):
        if count > len(middles) / 2:
            return 0 - x * kit.unit / 2, y * kit.unit / 2 + 0
    return 0, 0


def _is_placed(piece: Piece, placed: Collection[str]) -> bool:
    return piece.source in placed or PieceKey.parse(piece.source).whole in placed


def _chosen(pieces: Sequence[Piece], switches: Array) -> list[Piece]:
    return [pieces[index] for index in np.flatnonzero(switches).tolist()]
