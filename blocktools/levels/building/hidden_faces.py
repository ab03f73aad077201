"""The triangles that neighbours hide.

One is hidden if it lies in a side of its cell, facing out, and a closed opaque piece in the next cell covers all of it.
A piece such as water also hides the faces of its like.

The work is done once for each pair of different sides that meet, of which a level has few.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from ...base.arrays import Array, owners, pick_runs, spread, starts_of
from ...base.distinct_rows import distinct_rows
from ...mesh.geometry import Geometry
from ...mesh.materials import Material
from .layout import Layout
from .triangles import areas, covered, unpaired

_STEPS = 2**13 * 3  # Of a cell: points that round to the same one are the same.
_BATCH = 100_000  # Placements.
_SIDES = [(axis, end) for axis in range(3) for end in (0, 1)]  # Side n ^ 1 is opposite side n.


@dataclass(frozen=True)
class Remnants:
    """What is left of the placements. Those that are alike share a remnant."""

    placements: Array  # Those of which anything is left.
    remnant_of: Array  # For each of those.
    variants: Array  # (remnants,)
    kept: Array  # For each triangle of those variants, end to end.


def find_remnants(layout: Layout, shapes: Geometry, materials: Sequence[Material], merging: Array) -> Remnants:
    """`shapes` has a piece for each variant, turned. `merging` has a switch for each that hides its like."""
    sides, flat, covers = _classify(layout, shapes, materials, merging)
    variant_of, count = owners(shapes.triangle_starts), len(shapes)
    tag_of = np.append(np.unique(layout.tags, return_inverse=True)[1], -1)
    masks: dict[bytes, int] = {b"": 0}  # Which of a side's triangles are hidden. The first stands for none.
    mask_of = np.zeros((len(layout.variants), 6), np.uint8)
    batches = [slice(first, first + _BATCH) for first in range(0, len(layout.variants), _BATCH)]
    ranks = np.zeros(len(sides), np.int64)  # Each triangle's place among those of its side.
    for side in range(6):
        own, opposite = np.flatnonzero(sides == side), np.flatnonzero((sides == side ^ 1) & covers)
        ranks[own] = np.arange(len(own)) - np.searchsorted(variant_of[own], variant_of[own])
        faces, face_of = _patterns(flat[own], variant_of[own], count)
        lids, lid_of = _patterns(flat[opposite], variant_of[opposite], count)
        facing = np.flatnonzero((sides == side ^ 1) & merging[variant_of])
        likes, like_of = _patterns(flat[facing], variant_of[facing], count)
        lid_at = _next_to(layout, side, lid_of)
        other_at = _next_to(layout, side, np.arange(1, count + 1) * merging) if merging.any() else None
        numbers: dict[tuple[int, ...], int] = {}
        for batch in batches:
            variants, like = layout.variants[batch], np.zeros_like(layout.variants[batch])
            if other_at:
                other = other_at(batch).astype(int) - 1
                like = np.where(tag_of[other] == tag_of[variants], like_of[other], 0)
            meetings = np.column_stack([face_of[variants], lid_at(batch), like])
            firsts, kinds = distinct_rows(meetings)
            for a, b, c in (met := list(map(tuple, meetings[firsts].tolist()))):
                if (a, b, c) not in numbers:
                    hidden = covered(faces[a], lids[b]) | covered(faces[a], likes[c])
                    numbers[a, b, c] = masks.setdefault(hidden.tobytes() if hidden.any() else b"", len(masks))
            mask_of = mask_of.astype(np.min_scalar_type(len(masks)), copy=False)
            mask_of[batch, side] = np.array([numbers[each] for each in met])[kinds]

    counts = np.array([sum(mask) for mask in masks], np.int32)
    sizes = np.diff(shapes.triangle_starts)
    shows = [counts[mask_of[batch]].sum(axis=1) < sizes[layout.variants[batch]] for batch in batches]
    placements = np.flatnonzero(np.concatenate(shows))
    firsts, remnant_of = distinct_rows(np.column_stack([layout.variants[placements], mask_of[placements]]))
    variants = layout.variants[placements[firsts]]
    triangles, starts = pick_runs(shapes.triangle_starts, variants)
    mask = mask_of[spread(placements[firsts], starts), sides[triangles]] * (sides[triangles] >= 0)
    bits, bit_starts = np.frombuffer(b"".join(masks) + b"\0", bool), starts_of([len(each) for each in masks])
    is_hidden = bits[np.where(mask > 0, bit_starts[mask] + ranks[triangles], -1)]
    return Remnants(placements, remnant_of, variants, ~is_hidden)


def _classify(
    layout: Layout, shapes: Geometry, materials: Sequence[Material], merging: Array
) -> tuple[Array, Array, Array]:
    """For each triangle: the side in which it can be hidden or -1, its corners there, and whether it hides others."""
    cell = (shapes.points - layout.floor_center) / layout.size + (0.5, 0.5, 0)
    corners = np.rint(cell.clip(-1000, 1000) * _STEPS).astype(np.int64)[shapes.corner_points[shapes.triangles]]
    opaque = np.array([material.alpha == "opaque" for material in materials])[shapes.materials]
    double_sided = np.array([material.double_sided for material in materials])[shapes.materials]

    # Through an open piece, such as a wall of one face, one would look at its neighbour from behind that face.
    variant_of = owners(shapes.triangle_starts)
    ends = np.dstack([corners, np.repeat(variant_of[:, None], 3, axis=1)])[opaque]
    edges = np.stack([ends, np.roll(ends, -1, axis=1)], axis=2).reshape(-1, 2, 4)
    is_open = np.bincount(edges[unpaired(edges), 0, 3], minlength=len(shapes)) > 0
    a, b, c = corners[opaque].astype(np.float64).transpose(1, 0, 2)
    volumes = np.bincount(variant_of[opaque], (np.cross(a, b) * c).sum(axis=1), len(shapes))
    solid = opaque & (~is_open & (volumes > 0))[variant_of]

    sides, flat = np.full(len(corners), -1), np.zeros((len(corners), 3, 2), np.int64)
    for side, (axis, end) in enumerate(_SIDES):
        # Seen from the side's greater end, where what faces that way runs counter-clockwise.
        there = np.flatnonzero(
            (corners[:, :, axis] == end * _STEPS).all(axis=1) & (solid | ~double_sided | merging[variant_of])
        )
        seen = corners[there][:, :: 1 if end else -1][:, :, [(axis + 1) % 3, (axis + 2) % 3]]
        outwards = areas(seen) > 0
        sides[there[outwards]], flat[there[outwards]] = side, seen[outwards]
    return sides, flat, solid


def _patterns(triangles: Array, variants: Array, count: int) -> tuple[list[Array], Array]:
    """The different sides that variants have, from the empty one up by area, and which is each variant's."""
    keys = [part.tobytes() for part in np.split(triangles, np.searchsorted(variants, np.arange(1, count)))]
    patterns = {key: np.frombuffer(key, np.int64).reshape(-1, 3, 2) for key in (b"", *keys)}
    numbers = {key: number for number, key in enumerate(sorted(patterns, key=lambda key: areas(patterns[key]).sum()))}
    return [patterns[key] for key in numbers], np.array([numbers[key] for key in keys], np.int32)


def _next_to(layout: Layout, side: int, values: Array) -> Callable[[slice], Array]:
    """For each of some placements, the greatest value of the variants in the cell past that side, or 0."""
    (axis, end), frames = _SIDES[side], layout.frames
    layers, lines, columns = layout.cells
    if axis == 1 and frames and not layout.bent:  # Rigid lines part on a curve.
        return lambda batch: np.zeros_like(layers[batch])
    # Layers at one height and offset share their cells. The last slot stays empty, as do a last line and column.
    spots = np.rint(layout.shifts / layout.size * _STEPS).astype(np.int64)
    slots = {spot: slot for slot, spot in enumerate(dict.fromkeys(map(tuple, spots.tolist())))}
    values = np.append(values, values.dtype.type(0)).astype(np.min_scalar_type(values.max()))
    greatest = np.zeros(np.add((len(slots), *layout.grid.shape[1:]), 1), values.dtype)
    for spot, variants in zip(spots.tolist(), layout.grid):
        plane = greatest[slots[tuple(spot)], :-1, :-1]
        np.maximum(plane, values[variants], out=plane)
    across, back, up = np.eye(3, dtype=int)[axis] * (1 if end else -1)
    slot_of = np.array([slots.get(tuple(spot), -1) for spot in (spots + np.array([0, 0, up * _STEPS])).tolist()])
    around = frames.lines if frames and frames.closed else greatest.shape[1]
    return lambda batch: greatest[slot_of[layers[batch]], (lines[batch] - back) % around, columns[batch] + across]
