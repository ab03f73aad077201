"""The rules that a new kit file starts with."""

from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np

from ..base.arrays import Array, run_bounds
from ..collision.box_fitting import fit_boxes
from ..kit.model import Kit
from ..mesh.welding import weld
from ..tiles.tints import tint_of_a_model
from .standing import Advice, advice_on_standing, stance_of

_NEAR = 0.05  # Of the unit.
_THIN = 0.3  # Of the unit: the most that a wall is thick.
_RELIEF = 100  # Triangles for each box.
_MOST_BOXES_OF_A_WALL = 4


def advice_on(kit: Kit) -> list[Advice]:
    """Return what the pack's models need to stand in their cells, to have their colours, and to be walked along."""
    tinted = (piece for piece in kit.pieces if piece.source in kit.untinted)
    tints = {piece.source: {"tint": tint_of_a_model(piece.name)} for piece in tinted}
    boxes = {kit.pieces[index].source: {"collision": "boxes"} for index in _with_relief(kit)}
    standing = advice_on_standing(kit)
    walls = _walls_to_the_edge(kit, joined_rules(standing))
    advice = [
        *standing,
        Advice("These walls have no corner piece, so they stand at their cell's back edge, where they meet.", walls),
        Advice("These have faces that a game colours.", tints),
        Advice("These walls have relief that a player would snag on, so they collide by boxes.", boxes),
    ]
    return [each for each in advice if each.rules]


def joined_rules(advice: Iterable[Advice]) -> dict[str, dict[str, Any]]:
    rules: dict[str, dict[str, Any]] = {}
    for each in advice:
        for source, rule in each.rules.items():
            rules[source] = rules.get(source, {}) | rule
    return rules


def _with_relief(kit: Kit) -> list[int]:
    """Return the walls that have many triangles, a plain form, and no collider."""
    low, high = kit.geometry.bounds
    triangles = np.diff(kit.geometry.triangle_starts)
    with_a_collider = {piece.collider_of for piece in kit.pieces}
    is_a_module = np.nan_to_num(high - low)[:, :2].max(axis=1) > 0.9 * kit.unit
    is_a_module &= stance_of(kit).is_a_model & [piece.source not in with_a_collider for piece in kit.pieces]
    wanted = np.flatnonzero(is_a_module & (triangles >= _RELIEF) & np.isfinite(high - low).all(axis=1))
    if not len(wanted):
        return []
    fitted = fit_boxes(weld(kit.geometry.take(wanted)), np.arange(len(wanted)), kit.unit, lambda _: False).boxes
    return [
        int(wanted[mesh])
        for mesh, boxes in fitted.items()
        if triangles[wanted[mesh]] >= _RELIEF * len(boxes) and _is_a_wall(boxes / kit.unit)
    ]


def _is_a_wall(boxes: Array) -> bool:
    """Tell whether they are high, and one or a few thin ones. Others may be kerbs, or steps for a slope."""
    are_thin = (boxes[:, 1] - boxes[:, 0])[:, :2].min(axis=1) < 0.5
    is_plain = len(boxes) == 1 or (len(boxes) <= _MOST_BOXES_OF_A_WALL and are_thin.all())
    return bool(is_plain and np.ptp(boxes[..., 2]) > 0.5)


def _walls_to_the_edge(kit: Kit, rules: Mapping[str, Mapping[str, Any]]) -> dict[str, dict[str, Any]]:
    """Return offsets for walls that would stand in the middle of their cells, after those rules.

    Only a corner piece could join them there, so a pack that has one, by its name or its form, stays as it is.
    """
    low, high = (np.nan_to_num(bound) / kit.unit for bound in kit.geometry.bounds)
    size = high - low
    is_centred = np.abs(low + high)[:, :2].max(axis=1) < _NEAR
    for_all = rules.get("*", {})
    is_named = stance_of(kit).is_a_model & ["wall" in piece.name.lower() for piece in kit.pieces]
    is_a_corner = np.array(["corner" in piece.name.lower() for piece in kit.pieces], bool)
    is_plain = is_named & (is_centred | ("center" in for_all)) & (np.abs(size[:, 0] - 1) < _NEAR) & (size[:, 1] < _THIN)
    if "offset" in for_all or not (size[is_plain, 2] > 0.5).any():
        return {}

    is_as_high = np.abs(size[:, 2] / size[is_plain, 2].max() - 1) < _NEAR
    is_a_variant = is_plain | (is_named & is_as_high)
    reaches_two_sides = (np.maximum(high, -low)[:, :2] > 0.5 - _NEAR).all(axis=1) & ("center" not in for_all)
    may_join = (is_a_variant & is_a_corner) | (is_as_high & _are_made_of_arms(kit))
    if (may_join & reaches_two_sides).any():
        return {}
    sources = (kit.pieces[index].source for index in np.flatnonzero(is_a_variant & ~is_a_corner).tolist())
    heights = {source: rules.get(source, {}).get("offset", (0, 0, 0))[1] for source in sources}
    return {source: {"offset": [0, height, -kit.unit / 2]} for source, height in heights.items()}


def _are_made_of_arms(kit: Kit) -> Array:
    """Tell which pieces keep to the two lines through their cell's middle, as a bend, a fork and a crossing do."""
    from_the_lines = np.abs(kit.geometry.points[:, :2]).min(axis=1, keepdims=True) / kit.unit
    _, farthest = run_bounds(from_the_lines, kit.geometry.point_starts)
    return np.asarray(farthest[:, 0] < _THIN / 2 + _NEAR)
