"""A level as an .mts schematic."""

import struct
import zlib

import numpy as np

from ...base import limits
from ...kit.findings import Finding, counted, refusal
from ...mesh.orientations import index_in, quarter_turns
from ..common.output import Output
from ..common.scene import Cells, Scene
from .names import Names

_UPS = [quarter_turns(axis, count) for axis, count in ((0, 0), (0, 1), (0, 3), (2, 3), (2, 1), (2, 2))]
_FACEDIRS = np.array([up @ quarter_turns(1, turns) for up in _UPS for turns in range(4)])
_ALWAYS = 127
_LONGEST = 2**15 - 1


def schematic(scene: Scene) -> Output:
    output, names, cells = Output(), Names.of(scene.kit), scene.cells
    losses = ["It is on a track, so it has no schematic"] if cells is None else []
    if cells:
        data, losses = _encoded(cells, names, scene)
        output.add(f"{names.mod}/schems/{scene.stem.rpartition('.')[0]}.mts", [data])
    losses += ["A schematic has no markers"] if scene.markers else []
    remedy = "The level's JSON and the other formats have all of it."
    output.findings += [Finding("not-in-luanti", scene.stem, f"{loss}.", remedy, "warning") for loss in losses]
    return output


def _encoded(cells: Cells, names: Names, scene: Scene) -> tuple[bytes, list[str]]:
    steps = (cells.shifts - cells.shifts[0]) / cells.size * (1, -1, 1)
    starts = np.rint(steps).astype(int) - np.rint(steps).astype(int).min(axis=0)
    lines, columns = cells.grid.shape[1:]
    width, depth, height = (starts.max(axis=0) + np.array([columns, lines, 1])).tolist()
    if max(width, depth, height) > _LONGEST or width * depth * height > 4 * limits.CELLS:
        cause = f"Its schematic would have {width:,} x {height:,} x {depth:,} nodes."
        raise refusal("too-large", scene.stem, cause, "Split it.")
    grid, hidden = np.full((height, depth, width), -1, np.int32), 0
    for plane, (column, line, layer) in zip(cells.grid, starts.tolist()):
        own = grid[layer, line : line + lines, column : column + columns]
        hidden += int(np.count_nonzero((own >= 0) & (plane >= 0)))
        np.copyto(own, plane, where=plane >= 0)
    grid = grid.swapaxes(0, 1)[::-1].ravel()  # X runs fastest, then Y, then Z, against a map's lines.
    nodes, numbers = np.unique([*(names.nodes[index] for index in cells.ids.tolist()), "air"], return_inverse=True)
    turns = index_in(_FACEDIRS, cells.matrices[:, [0, 2, 1]][:, :, [0, 2, 1]])
    head = (
        b"MTSM"
        + struct.pack(">4H", 4, width, height, depth)
        + bytes([_ALWAYS] * height)
        + struct.pack(">H", len(nodes))
    )
    head += b"".join(struct.pack(">H", len(name)) + name.encode() for name in nodes.tolist())
    body = numbers.astype(">u2")[grid].tobytes() + bytes([_ALWAYS]) * len(grid)
    body += np.append(turns, 0).astype(np.uint8)[grid].tobytes()
    losses = {
        f"A node holds one piece, the last, which leaves out {counted(hidden, 'piece')}": hidden,
        "Layers are moved to whole nodes": not np.allclose(steps, np.rint(steps), atol=1e-4),
        "A node is one unit, whatever the level's cell_size": not np.allclose(cells.size, scene.kit.unit),
        "A node collides also in a layer that is not solid": not cells.solid.all(),
    }
    return head + zlib.compress(body), list(filter(losses.get, losses))
