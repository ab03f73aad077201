"""A level as an .mts schematic."""

import struct
import zlib

import numpy as np

from ...base import limits
from ...base.arrays import Array
from ...kit.findings import Finding, counted, refusal
from ...mesh.orientations import index_in, quarter_turns
from ..common.output import Output
from ..common.scene import Cells, Scene
from .names import NodeNames

_UPS = [quarter_turns(axis, count) for axis, count in ((0, 0), (0, 1), (0, 3), (2, 3), (2, 1), (2, 2))]
_FACEDIRS = np.array([up @ quarter_turns(1, turns) for up in _UPS for turns in range(4)])
_ALWAYS = 127
_LONGEST = 2**15 - 1


def schematic(scene: Scene) -> Output:
    output = Output()
    if scene.cells:
        names = NodeNames.of(scene.kit)
        variants, losses = _on_one_grid(scene.cells, scene)
        stem = scene.stem.rpartition(".")[0]
        output.add(
            f"{names.mod}/schems/{stem}.mts",
            [_encoded(_with_upper_halves(variants, scene.cells, names), scene.cells, names)],
        )
    else:
        losses = ["It is on a track, so it has no schematic"]
    furniture = scene.furniture
    absent = {
        "markers": furniture.markers,
        "props": any(each.is_written for each in furniture.pieces),
        "parts": any(each.part_of for each in furniture.actors),
        "names or properties of cells": any(not (each.is_written or each.part_of) for each in furniture.actors),
        "lights but those of its nodes": furniture.lights,
    }
    if words := [word for word, applies in absent.items() if applies]:
        losses.append(f"A schematic has no {', no '.join(words)}")
    remedy = "The level's JSON and the other formats have all of it."
    output.findings += [Finding("not-in-luanti", scene.stem, f"{loss}.", remedy, "warning") for loss in losses]
    return output


def _on_one_grid(cells: Cells, scene: Scene) -> tuple[Array, list[str]]:
    """Return the variant in each node, or -1, as (layers, lines, columns). Also say what that grid cannot hold."""
    steps = (cells.shifts[: len(cells.painted)] - cells.shifts[0]) / cells.size * (1, -1, 1)
    starts = np.rint(steps).astype(int)
    starts -= starts.min(axis=0)
    lines, columns = cells.painted.shape[1:]
    width, depth, height = (starts.max(axis=0) + np.array([columns, lines, 1])).tolist()
    if max(width, depth, height) > _LONGEST or width * depth * height > 4 * limits.CELLS:
        cause = f"Its schematic would have {width:,} x {height:,} x {depth:,} nodes."
        raise refusal("too-large", scene.stem, cause, "Split it.")

    variants = np.full((height, depth, width), -1, np.int32)
    replaced = 0
    for plane, (column, line, layer) in zip(cells.painted, starts.tolist()):
        own = variants[layer, line : line + lines, column : column + columns]
        replaced += int(np.count_nonzero((own >= 0) & (plane >= 0)))
        np.copyto(own, plane, where=plane >= 0)

    losses = {
        f"A node holds one piece, the last, which leaves out {counted(replaced, 'piece')}": replaced,
        "Layers are moved to whole nodes": not np.allclose(steps, np.rint(steps), atol=1e-4),
        "A node is one unit, whatever the level's cell_size": not np.allclose(cells.size, scene.kit.unit),
        "A node collides also in a layer that is not solid": not cells.solid.all(),
    }
    return variants, [loss for loss, applies in losses.items() if applies]


def _with_upper_halves(variants: Array, cells: Cells, names: NodeNames) -> Array:
    """Fill the air above each upright door with its variant plus the number of variants."""
    is_a_door = np.isin(cells.ids, list(names.upper_halves)) & (cells.matrices[:, 2, 2] > 0.5)
    if not is_a_door.any():
        return variants
    has_a_door = np.append(is_a_door, False)[variants]
    variants = np.pad(variants, ((0, int(has_a_door[-1].any())), (0, 0), (0, 0)), constant_values=-1)
    np.copyto(variants[1:], variants[:-1] + len(cells.ids), where=has_a_door[: len(variants) - 1] & (variants[1:] < 0))
    return variants


def _encoded(variants: Array, cells: Cells, names: NodeNames) -> bytes:
    height, depth, width = variants.shape
    variants = variants.swapaxes(0, 1)[::-1].ravel()  # X runs fastest, then Y, then Z, against a map's lines.
    # After the variants come their upper halves in these two tables, and last air, where the variant -1 finds it.
    ids = cells.ids.tolist()
    words = [*(names.nodes[index] for index in ids), *(names.upper_halves.get(index, "air") for index in ids), "air"]
    nodes, numbers = np.unique(words, return_inverse=True)
    facedirs = np.append(np.tile(index_in(_FACEDIRS, cells.matrices[:, [0, 2, 1]][:, :, [0, 2, 1]]), 2), 0)

    head = [
        b"MTSM",
        struct.pack(">4H", 4, width, height, depth),
        bytes([_ALWAYS] * height),
        struct.pack(">H", len(nodes)),
        *(struct.pack(">H", len(name)) + name.encode() for name in nodes.tolist()),
    ]
    body = [
        numbers.astype(">u2")[variants].tobytes(),
        bytes([_ALWAYS]) * len(variants),
        facedirs.astype(np.uint8)[variants].tobytes(),
    ]
    return b"".join(head) + zlib.compress(b"".join(body))
