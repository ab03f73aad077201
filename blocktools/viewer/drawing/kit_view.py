"""A kit's pieces in rows of ten. A piece stands at the place of its id, so none moves when others come and go."""

from pathlib import Path
from typing import Any

import numpy as np
from panda3d import core

from ...base.arrays import Array, moves
from ...kit.findings import counted
from .. import poses
from ..collision import X, Y, Z, floor_of, grid_boxes
from ..controls import Controls
from ..models import read_kit
from . import marks, orbit
from .scenery import Scenery
from .stage import Stage

ROW = 10
_ROOM_FOR_TAG, _ROOM_FOR_NAME = 48, 96  # Pixels.
_SWITCHES = {"c": "colliders", "f": "arrows", "t": "labels"}
# A shaft and two barbs, along +Z.
_ARROW = np.array([[(0, 0, 0), (0, 0, 1)], [(-0.3, 0, 0.62), (0, 0, 1)], [(0.3, 0, 0.62), (0, 0, 1)]])


def rows_by_id(table: dict[str, Any]) -> list[dict[str, Any]]:
    return sorted(table["pieces"] + table["retired"], key=lambda row: row["id"])


class KitView:
    keys = orbit.KEYS | {
        "N, B": "next piece, back",
        "Home": "whole kit",
        "C": "colliders and grids",
        "F": "forward arrows",
        "T": "labels",
    }

    def __init__(self, stage: Stage, path: Path) -> None:
        self.stage = stage
        self.files = [path]
        self.root = stage.scene.attach_new_node("kit")
        self.label_root = stage.overlay.attach_new_node("labels")
        self.on = {"labels"}
        self.chosen = -1
        self.orbit = orbit.Orbit(np.radians(189), np.radians(-38))
        self.load()
        self._frame(self.boxes[: 6 * ROW])  # More would be too small to tell apart.

    def load(self) -> None:
        model, table = read_kit(self.files[0])
        self.scenery = Scenery(model)
        self.name = table["kit"]
        self.unit = table["unit"]
        self.rows = rows_by_id(table)
        self.slots = _slots(model.boxes[:, 1] - model.boxes[:, 0], self.unit)
        self.origins = self.slots.mean(axis=1) - model.boxes.mean(axis=1) * (1, 0, 1) - model.boxes[:, 0] * (0, 1, 0)
        self.boxes = model.boxes + self.origins[:, None]
        self.placed = moves(self.origins)
        self.fronts = self.boxes.mean(axis=1) * (1, 0, 0) + self.boxes[:, 1] * (0, 0, 1)
        self.chosen = min(self.chosen, len(self.rows) - 1)
        self.root.children.detach()
        self.label_root.children.detach()
        self.layers: dict[str, Any] = {}
        self.labels: dict[tuple[int, bool], Any] = {}
        colliders = np.array(["collider_of" in row for row in self.rows])
        self.scenery.pieces(np.flatnonzero(~colliders), self.placed[~colliders], self.unit).reparent_to(self.root)
        for index in np.flatnonzero(colliders).tolist():
            marks.wireframe(self.scenery, index, self.placed[index]).reparent_to(self.root)
        marks.outlines(self.slots - (0, self.unit / 200, 0), (0.24, 0.26, 0.32, 1)).reparent_to(self.root)

    def update(self, controls: Controls, seconds: float) -> str:
        self.on ^= {name for key, name in _SWITCHES.items() if controls.toggles(key)}
        if turn := controls.pressed.count("n") - controls.pressed.count("b"):
            self.chosen = (max(self.chosen, 0 if turn < 0 else -1) + turn) % len(self.rows)
            self._frame(self.boxes[self.chosen, None])
        if "home" in controls.pressed:
            self.chosen = -1
            self._frame(self.boxes)
        self.orbit.steer(controls, seconds)
        self.orbit.look(self.stage)
        for name, make in (("colliders", self._colliders), ("arrows", self._arrows)):
            if name in self.on:
                self.layers[name] = self.layers.get(name) or make()
                self.layers[name].reparent_to(self.root)
            elif name in self.layers:
                self.layers[name].detach_node()
        self.label_root.children.detach()
        if "labels" in self.on:
            self._place_labels()
        return "  |  ".join([self._summary(), *sorted(self.on - {"labels"})])

    def _summary(self) -> str:
        if self.chosen < 0:
            return f"{self.name}: {counted(sum('mesh' in row for row in self.rows), 'piece')}"
        row = self.rows[self.chosen]
        if "mesh" not in row:
            return f"{row['tag']}, id {row['id']}: {row['name']}, retired"
        size = " x ".join(f"{side:.3g}" for side in np.subtract(row["max"], row["min"]))
        return f"{row['tag']}, id {row['id']}: {row['name']}, {counted(row['triangles'], 'triangle')}, {size}"

    def _frame(self, boxes: Array) -> None:
        self.orbit.frame(poses.bounds(boxes.reshape(-1, 3)) + np.array([[-0.3], [0.3]]) * self.unit, self.stage.size)

    def _colliders(self) -> Any:
        """Return a node with each piece's collider, and with its grid on its floor."""
        layer = core.NodePath("colliders")
        ids = {row["tag"]: row["id"] for row in self.rows}
        for row, pose in zip(self.rows, self.placed):
            if row.get("collider") in ids:
                marks.wireframe(self.scenery, ids[row["collider"]], pose).reparent_to(layer)
            if not row.get("grid"):
                continue
            for pattern, color in (("#+", marks.RED), ("[^#.]+", marks.YELLOW)):
                cells = grid_boxes(row, pattern)
                cells[..., Y] = floor_of(row)
                marks.outlines(poses.apply(pose, cells), color).reparent_to(layer)
        bare = ["mesh" in row and not any(map(row.get, ("collider", "collider_of", "grid"))) for row in self.rows]
        marks.outlines(self.boxes[bare], marks.GREEN).reparent_to(layer)
        return marks.in_front(layer)

    def _arrows(self) -> Any:
        starts = self.fronts + self.boxes.mean(axis=1) * (0, 1, 0)
        live = ["mesh" in row for row in self.rows]
        return marks.lines(starts[live, None, None] + _ARROW * 0.6 * self.unit, marks.BLUE, 3)

    def _place_labels(self) -> None:
        """Place the labels for which there is room, which also keeps their number down in a large kit."""
        pixels, scales = self.orbit.project(self.fronts, self.stage.size)
        rooms = scales * np.diff(self.slots, axis=1)[:, 0, [X, Z]].min(axis=1)
        for index in np.flatnonzero((rooms > _ROOM_FOR_TAG) & ((pixels > 0) & (pixels < self.stage.size)).all(axis=1)):
            key = int(index), bool(rooms[index] > _ROOM_FOR_NAME)
            if key not in self.labels:
                self.labels[key] = marks.label(self.rows[index], key[1])
            self.labels[key].reparent_to(self.label_root)
            self.labels[key].set_pos(round(pixels[index, 0]), 0, -round(pixels[index, 1]) - 19)


def _slots(sizes: Array, unit: float) -> Array:
    """Return a flat box on the ground for each piece. Columns and rows are as large as their largest piece needs."""
    rows, columns = np.divmod(np.arange(len(sizes)), ROW)
    widths = np.full(ROW, float(unit))
    depths = np.full(rows[-1] + 1, float(unit))
    np.maximum.at(widths, columns, sizes[:, X])
    np.maximum.at(depths, rows, sizes[:, Z])
    xs = np.cumsum([0, *(widths + 0.8 * unit)])
    zs = np.cumsum([0, *(depths + 2.6 * unit)])
    return np.stack([np.column_stack([xs[columns + end], 0 * rows, zs[rows + end]]) for end in (0, 1)], axis=1)
