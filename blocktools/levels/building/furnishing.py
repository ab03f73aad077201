"""All that a level holds beside its plain cells: props, parts, what acts, markers and lights."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from itertools import cycle
from typing import Any, NamedTuple

import numpy as np

from ...base import limits
from ...base.arrays import Array, moves
from ...formats.common.scene import Furniture, Light, Marker, PlacedProp
from ...kit.findings import Finding, listing, refusal
from ...mesh.axes import from_gltf, to_gltf
from ..text.legend import Entry
from ..text.props import Prop, poses_of
from .layout import Layout

_PLAIN = Entry("")


class _Place(NamedTuple):
    pose: Array  # (4, 4), in the world.
    cell: list[int]  # Along the .glb's axes, from the world's origin. It does not change when the maps grow.
    line: int = 0
    row: int = -1  # In the level's `props`.
    layer: str = ""
    is_solid: bool = True


def furnish(layout: Layout) -> tuple[Furniture, list[Finding]]:
    """It may raise InputError."""
    cells = list(_special_cells(layout))
    props = list(_placed_props(layout))
    written: list[Entry | Prop] = [*(each for _, each, _ in cells), *(mark.entry for _, mark in layout.marks)]
    furnisher = _Furnisher(layout, Counter(each.name for each in (*written, *(prop for prop, _ in props))))
    for tag, entry, place in cells:
        furnisher.add_piece(tag, entry, place)
    for marker, (_, mark), place in zip(layout.markers, layout.marks, _places_of_marks(layout)):
        furnisher.add_marker(mark.entry, marker.cell, place)
    for prop, place in props:
        furnisher.add_prop(prop, place)
    return furnisher.furniture, furnisher.findings()


def _special_cells(layout: Layout) -> Iterator[tuple[str, Entry, _Place]]:
    """Yield the placements that act, or have parts or a light."""
    palette = layout.palette
    tags = layout.tags.astype(str).tolist()
    is_special = np.array(
        [tag in palette.parts or tag in palette.lights or tag in palette.scenes for tag in tags], bool
    )
    if not (is_special.any() or layout.details):
        return
    whole = replace(layout, grid=layout.whole_grid)
    entries = {(plane, mark.line, mark.column): mark.entry for plane, mark in layout.details}
    is_chosen = np.append(is_special, False)[whole.grid]
    is_chosen[tuple(np.array(list(entries), int).reshape(-1, 3).T)] = True
    chosen = np.flatnonzero(is_chosen[whole.grid >= 0])
    _check_count(len(chosen), layout)
    spots = np.column_stack([values[chosen] for values in whole.cells])
    places = _places_of_cells(layout, spots, moves(*whole.poses(chosen)))
    for variant, spot, place in zip(whole.variants[chosen].tolist(), map(tuple, spots.tolist()), places):
        yield tags[variant], entries.get(spot, _PLAIN), place


def _places_of_marks(layout: Layout) -> Iterator[_Place]:
    spots = np.array([(plane, mark.line, mark.column) for plane, mark in layout.marks], int).reshape(-1, 3)
    return _places_of_cells(layout, spots, np.array([marker.pose for marker in layout.markers]))


def _places_of_cells(layout: Layout, spots: Array, poses: Array) -> Iterator[_Place]:
    """`spots` has each one's plane, line and column."""
    planes, lines, columns = spots.T
    cells = _cells_of(layout.shifts[planes] / layout.size + np.column_stack([columns, -lines, 0 * lines]))
    layers = (layout.level.layers[number] for number in layout.layers[planes].tolist())
    for pose, cell, line, layer in zip(poses, cells, lines.tolist(), layers):
        yield _Place(pose, cell, line, -1, layer.name, layer.solid)


def _cells_of(steps: Array) -> list[list[int]]:
    """Return the cell of each point, which is given in cells from the middle of the floor of the cell (0, 0, 0)."""
    return list(np.floor(np.add(to_gltf(steps), (0.5, 0.02, 0.5))).astype(np.int64).tolist())


def _placed_props(layout: Layout) -> Iterator[tuple[Prop, _Place]]:
    """On a track, a prop is written as if the level were straight. It goes with its line, and repeats with the map."""
    props = layout.level.props
    poses = poses_of(props)
    frames = layout.frames
    if frames and layout.level.track and layout.level.track.repeat:
        laps = range(0, frames.lines, max(layout.level.size[1], 1))
        _check_count(len(props) * len(laps), layout)
        to_each_lap = moves(np.outer(laps, (0, -layout.size[1], 0)))
        poses = (to_each_lap[:, None] @ poses).reshape(-1, 4, 4)
        props = props * len(laps)
    cells = _cells_of((poses[:, :3, 3] - layout.floor_center) / layout.size)
    lines = np.array([cell[2] for cell in cells], int) * bool(frames)
    is_on_the_track = np.ones(len(props), bool)
    if frames:
        is_on_the_track = lines <= frames.lines
        if not is_on_the_track[: len(layout.level.props)].all():
            cause = f"A prop stands at line {lines.max():,}, and the track has room for {frames.lines:,}."
            raise refusal("short-track", layout.level.name, cause, "Lengthen the track, or move the prop.")
        is_on_the_track[len(layout.level.props) :] = lines[len(layout.level.props) :] < frames.lines
        lines = lines.clip(0, frames.lines - 1)
        in_its_line = poses[:, :3, 3] + layout.start + np.outer(lines, (0, layout.size[1], 0))
        poses = moves(*layout.in_world(in_its_line, poses[:, :3, :3], lines))
    rows = zip(props, map(_Place, poses, cells, lines.tolist(), cycle(range(len(layout.level.props)))))
    return (row for row, stays in zip(rows, is_on_the_track.tolist()) if stays)


def _check_count(count: int, layout: Layout) -> None:
    if count > limits.PROPS:
        cause = f"It has over {limits.PROPS:,} props, parts, lights and pieces that act."
        raise refusal("too-large", layout.level.name, cause, "Split it, or place pieces with parts = false.")


@dataclass
class _Furnisher:
    layout: Layout
    written_names: Counter[str]
    furniture: Furniture = field(default_factory=lambda: Furniture([], [], [], []))
    made_names: Counter[str] = field(default_factory=Counter)

    def add_prop(self, prop: Prop, place: _Place) -> None:
        if prop.light:
            self._add_light(prop.light, self._name(prop.name, "light", place), place, "")
        elif prop.marker:
            first = _cells_of(self.layout.shifts[:1] / self.layout.size)[0]
            self.add_marker(prop, (place.cell[0] - first[0], place.cell[2] - first[2], 0), place)
        else:
            try:
                tag, _ = self.layout.palette.find(prop.piece)
            except LookupError as error:
                raise refusal("unknown-tag", f"{self.layout.level.name}: props", *error.args) from None
            self.add_piece(tag, prop, place)

    def add_marker(self, written: Entry | Prop, cell: tuple[int, int, int], place: _Place) -> None:
        name = self._name(written.name, written.marker, place) if written.name or written.scene else written.marker
        marker = Marker(written.marker, cell, place.pose, written.properties or {}, name, written.scene, place.layer)
        self.furniture.markers.append(marker)

    def add_piece(self, tag: str, written: Entry | Prop, place: _Place) -> None:
        palette = self.layout.palette
        name = self._name(written.name, palette.names.get(tag) or tag, place)
        scene = written.scene or palette.scenes.get(tag, "")
        acts = bool(written.name or written.properties or scene)
        if acts or place.row >= 0:
            prop = PlacedProp(tag, name, place.pose, place.line, place.layer, place.is_solid, place.row)
            self._add(prop._replace(properties=written.properties, scene=scene) if acts else prop, acts)
        self._add_what_it_brings(tag, name, place, name if acts else "", written.parts, (tag,))

    def _add_what_it_brings(
        self, tag: str, name: str, place: _Place, owner: str, with_parts: bool, above: tuple[str, ...]
    ) -> None:
        palette = self.layout.palette
        if tag in palette.lights:
            self._add_light(palette.lights[tag], self._free(f"{name}_light"), place, owner)
        for part in palette.parts.get(tag, ()) if with_parts else ():
            if part.tag not in above:
                own = place._replace(pose=place.pose @ part.pose)
                own_name = self._free(f"{name}_{part.name}")
                prop = PlacedProp(part.tag, own_name, own.pose, own.line, own.layer, own.is_solid, own.row)
                self._add(prop._replace(scene=palette.scenes.get(part.tag, ""), owner=owner, part_of=tag), acts=True)
                self._add_what_it_brings(part.tag, own_name, own, own_name, True, (*above, part.tag))

    def _add(self, prop: PlacedProp, acts: bool) -> None:
        furniture = self.furniture
        (furniture.actors if acts else furniture.props).append(prop)
        _check_count(len(furniture.actors) + len(furniture.props), self.layout)

    def _add_light(self, light: dict[str, Any], name: str, place: _Place, owner: str) -> None:
        position = place.pose[:3] @ (*from_gltf(np.array(light.get("at", (0, 0, 0)), float)), 1)
        self.furniture.lights.append(
            Light(name, position, light["color"], light["range"], owner, place.layer, place.line)
        )

    def _name(self, written: str, stem: str, place: _Place) -> str:
        """Return the name that is written if nothing else has it, and else one that follows from the place alone."""
        if written and self.written_names[written] == 1:
            return written
        return self._free("{}_{}_{}_{}".format(written or stem, *place.cell))

    def _free(self, name: str) -> str:
        self.made_names[name] += 1
        number = self.made_names[name] + (self.written_names[name] == 1)
        return name if number == 1 else self._free(f"{name}_{number}")

    def findings(self) -> list[Finding]:
        level = self.layout.level
        shared = sorted(name for name, count in self.written_names.items() if name and count > 1)
        if not shared or (level.track and level.track.repeat):
            return []
        cause = f"Each of these names is given more than once, so its nodes have their cells added: {listing(shared)}."
        return [Finding("same-name", level.name, cause, "Give each a name of its own.", "warning")]
