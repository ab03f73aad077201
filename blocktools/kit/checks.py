"""The rules on a piece's shape. ids/name_checks.py has those on its name."""

from collections.abc import Iterator

import numpy as np

from ..base import limits
from ..base.arrays import Array, owners
from ..mesh.winding import inward_triangles
from .collision_grids import check_grids
from .findings import Finding, Fix, counted
from .model import Kit

# In units: closer than EXACT is on the grid, and further than NEAR is meant to be off it.
EXACT = 1e-4
NEAR = 0.02
_IF_MEANT = "If it is meant, leave it: in the panel, the piece's Free Form switch ends this warning."


def check_shapes(kit: Kit) -> list[Finding]:
    geometry = kit.geometry
    empty = np.diff(geometry.triangle_starts) == 0
    broken = _broken(kit)
    ruled = ~(empty | broken | np.array([piece.freeform for piece in kit.pieces], bool))
    findings = []
    for index in np.flatnonzero(empty):
        remedy = "Give it faces, or leave it out."
        fix = Fix("leave_out", "Leave out")
        findings.append(kit.pieces[index].finding("no-faces", "It has no faces.", remedy, fix))
    for index in np.flatnonzero(broken & ~empty):
        cause = f"A position, UV or colour is not a number, or is beyond {limits.COORDINATE:,.0f}."
        remedy = "Look at its scale and modifiers, and delete the broken vertices."
        findings.append(kit.pieces[index].finding("not-finite", cause, remedy))
    findings += [*_rotations(kit), *_colliders(kit), *check_grids(kit)]
    return [*findings, *_unseen(kit, ruled), *_off_grid(kit, ruled), *_inward(kit, ruled)]


def _broken(kit: Kit) -> Array:
    """Return a switch for each piece: whether any of its numbers is not finite, or is past the limit."""
    geometry = kit.geometry
    broken: Array = ~(np.abs(geometry.bounds).max(axis=(0, 2)) <= limits.COORDINATE)
    for values in (geometry.uvs, geometry.colors, *geometry.layers.values()):
        if values is not None and not np.abs([values.min(initial=0), values.max(initial=0)]).max() <= limits.COORDINATE:
            corners = np.flatnonzero(~(np.abs(values) <= limits.COORDINATE).all(axis=1))
            broken[np.searchsorted(geometry.corner_starts, corners, "right") - 1] = True
    return broken


def _unseen(kit: Kit, ruled: Array) -> Iterator[Finding]:
    """Warn of each piece that nobody could see, whatever in its source has made it so."""
    geometry = kit.geometry
    low, high = geometry.bounds
    second_sizes = np.sort(np.where(ruled[:, None], high - low, np.inf), axis=1)[:, 1]
    for index in np.flatnonzero(second_sizes < EXACT * kit.unit):
        remedy = "Look at its scale, and at the kit's unit."
        yield kit.pieces[index].warning("no-size", "It is too small or too thin to be seen.", remedy)

    is_clear = np.array([material.is_wholly_clear for material in kit.materials], bool)
    if is_clear.any():
        seen = np.bincount(owners(geometry.triangle_starts), ~is_clear[geometry.materials], len(geometry))
        for piece in (kit.pieces[index] for index in np.flatnonzero(ruled & (seen == 0))):
            if not piece.collider_of:
                cause = "Its materials are wholly clear, so it cannot be seen."
                yield piece.warning("invisible", cause, f"Raise their alpha or opacity. {_IF_MEANT}")


def _rotations(kit: Kit) -> Iterator[Finding]:
    for piece in kit.pieces:
        if piece.rotated:
            yield piece.finding(
                "rotated",
                "The object is rotated, so it is unclear which side is its front.",
                "Apply the rotation if it looks right as it is, or clear it if it was turned for display.",
                Fix("apply_rotation", "Apply rotation"),
                Fix("clear_rotation", "Clear rotation"),
            )


def _colliders(kit: Kit) -> Iterator[Finding]:
    first: dict[str, str] = {}
    for piece in kit.pieces:
        if piece.collider_of and first.setdefault(piece.collider_of, piece.source) != piece.source:
            cause = f'"{piece.collider_of}" has a collider already, "{first[piece.collider_of]}".'
            yield piece.finding("two-colliders", cause, "Join the two into one object.")


def _off_grid(kit: Kit, ruled: Array) -> Iterator[Finding]:
    """Warn of a piece that is nearly a whole number of units long, but not exactly so, or lies just off the grid.

    The arrays are (pieces, 3), in units.
    """
    low, high = (np.where(ruled[:, None], bound, 0).astype(np.float64) / kit.unit for bound in kit.geometry.bounds)
    size = high - low
    meant_size = np.round(size)
    meant_low = np.round(low * 2) / 2

    is_module = (meant_size >= 1) & (np.abs(size - meant_size) <= NEAR)
    is_module &= is_module.sum(axis=1, keepdims=True) > 1  # A prop may happen to be a unit long one way.
    has_wrong_size = is_module & (np.abs(size - meant_size) > EXACT)
    is_near_grid = is_module & (np.abs(low - meant_low) <= NEAR)
    has_wrong_place = is_near_grid & (np.abs(low - meant_low) > EXACT)

    for index in np.flatnonzero((has_wrong_size | has_wrong_place).any(axis=1)):
        piece = kit.pieces[index]
        if piece.collider_of:
            continue
        if has_wrong_size[index].any():
            code, verb = "off-grid-size", "measures"
            axis = int(np.argmax(has_wrong_size[index] * (1 + has_wrong_place[index])))
            now, meant = size[index, axis], meant_size[index, axis]
        else:
            code, verb = "off-grid-origin", "starts at"
            axis = int(np.argmax(has_wrong_place[index]))
            now, meant = low[index, axis], meant_low[index, axis]
        axis_name = "XYZ"[axis]
        if kit.of_model_files:  # As `offset` has them: y is up, and z is Blender's -Y.
            axis_name = "xzy"[axis]
            if axis == 1 and code == "off-grid-origin":
                verb, now, meant = "ends at", -now, -meant
        scale = np.divide(meant_size[index], size[index], out=np.ones(3), where=has_wrong_size[index])
        shift = np.where(is_near_grid[index], meant_low[index] - low[index] * scale, 0) * kit.unit
        yield piece.warning(
            code,
            f"It {verb} {now * kit.unit:.5g} along {axis_name}, just off {meant * kit.unit + 0:g}, "
            "so it will not meet its neighbours.",
            f"Snap it to the grid, as --fix-warnings {code} does. {_IF_MEANT}",
            Fix("snap", "Snap to the grid", scale=tuple(scale.tolist()), shift=tuple(shift.tolist())),
        )


def _inward(kit: Kit, ruled: Array) -> Iterator[Finding]:
    triangles = inward_triangles(kit.geometry, np.flatnonzero(ruled))
    counts = np.bincount(np.searchsorted(kit.geometry.triangle_starts, triangles, "right") - 1)
    for index in np.flatnonzero(counts):
        yield kit.pieces[index].warning(
            "inward-faces",
            f"It has {counted(int(counts[index]), 'triangle')} facing inwards, which engines draw dark or not at all.",
            f"Turn them outwards. {_IF_MEANT}",
            Fix("flip_faces", "Turn faces outwards"),
        )
