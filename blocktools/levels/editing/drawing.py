"""A level as cells to fill, erase, take out and paste. storeys.py says what a cell is."""

import dataclasses
from collections.abc import Callable, Iterator
from functools import partial

import numpy as np

from ...base.arrays import Array, distinct
from ...kit.findings import refusal
from ...kit.origins import ORIGINS
from ..building.layout import cell_size
from ..text.contents import Content
from ..text.level import Layer, Level
from ..text.props import Prop
from .clips import Clip, Kind, Place
from .forms import Forms
from .props_in_cells import PropsInCells
from .storeys import Storeys


class Drawing:
    def __init__(self, level: Level, unit: float, origin: str) -> None:
        if level.track:
            raise refusal("on-a-track", level.name, "The brush cannot draw on a track.", "Edit the map as text.")
        self.level = level
        self.origin = level.origin or origin
        self.size = cell_size(level, unit)
        self._storeys = Storeys(level, self.size)
        # Of the cell (0, 0, 0):
        self.corner = self._storeys.origin - self.size * ORIGINS[self.origin].in_cell
        self.props = PropsInCells(level, self.corner, self.size)
        self.forms = Forms()
        self._survey()

    def _survey(self) -> None:
        """Note which cells are filled."""
        self.extent = low, high = self._storeys.extent
        self._filled = np.zeros(high - low, bool)
        for storey, layers in self._storeys.layers.items():
            for layer in layers:
                filled = layer.map.tags.view(np.uint32).T > 0
                self._filled[:, ::-1][: len(filled), : filled.shape[1], storey - low[2]] |= filled

    def _are_inside(self, cells: Array) -> Array:
        is_inside = (cells >= self.extent[0]) & (cells < self.extent[1])
        return np.asarray(is_inside[:, 0] & is_inside[:, 1] & is_inside[:, 2])

    def are_filled(self, cells: Array) -> Array:
        filled = self._are_inside(cells)
        filled[filled] = self._filled[tuple((cells[filled] - self.extent[0]).T)]
        return filled

    @property
    def bounds(self) -> tuple[Array, Array]:
        """The least and greatest filled cell."""
        used = [np.flatnonzero(self._filled.any(axis=others)) for others in ((1, 2), (0, 2), (0, 1))]
        low, high = np.array([each[[0, -1]] if len(each) else (0, 0) for each in used]).T + self.extent[0]
        return low, high

    def has_any_in(self, first: Array, last: Array) -> bool:
        ends = (np.array([np.minimum(first, last), np.maximum(first, last) + 1]) - self.extent[0]).clip(0)
        return bool(self._filled[tuple(slice(*each) for each in ends.T)].any() or len(self.props.take(first, last)))

    def take_all(self) -> Clip:
        return Clip.of([*self.take().parts(), *self.props.take().parts()])

    def _in_layers(self, cells: Array) -> Iterator[tuple[Layer, int, Array, Array]]:
        """Yield each layer with its storey, the numbers of those cells that it fills, and their columns and lines."""
        spots = self._storeys.spots(cells)
        for storey in distinct(cells[:, 2]).tolist():
            own = np.flatnonzero((cells[:, 2] == storey) & (spots[:, 0] >= 0) & (spots[:, 1] >= 0))
            for layer in self._storeys.layers.get(storey, ()):
                columns, lines = layer.map.size
                inside = own[(spots[own, 0] < columns) & (spots[own, 1] < lines)]
                filled = inside[layer.map.tags.view(np.uint32)[spots[inside, 1], spots[inside, 0]] > 0]
                if len(filled):
                    yield layer, storey, filled, spots[filled]

    def contents_at(self, cell: Array) -> list[Content]:
        column, line = self._storeys.spots(cell).tolist()
        maps = (layer.map for layer in self._storeys.layers.get(int(cell[2]), ()))
        inside = (each for each in maps if 0 <= column < each.size[0] and 0 <= line < each.size[1])
        return [each.content_at((column, line)) for each in inside if each.tags[line, column]]

    def take(self, cells: Array | None = None) -> Clip:
        """Return what stands in those cells, or in all, without the props. It stays there."""
        cells = np.argwhere(self._filled) + self.extent[0] if cells is None else cells
        parts = []
        for layer, storey, numbers, spots in self._in_layers(cells):
            place = self._storeys.place_of(layer, storey)
            kinds, contents = layer.map.contents_at(spots)
            parts += [(Kind(content, place), cells[numbers[kinds == n]]) for n, content in enumerate(contents)]
        return Clip.of(parts)

    def hold(self, cells: Array, content: Content) -> Array:
        """Tell for each cell whether it holds that piece, however turned."""
        return self.hold_any(cells, lambda each: each.what == content.what)

    def hold_any(self, cells: Array, test: Callable[[Content], object]) -> Array:
        found = np.zeros(len(cells), bool)
        for layer, _, numbers, spots in self._in_layers(cells):
            kinds, contents = layer.map.contents_at(spots)
            found[numbers] |= np.array(list(map(test, contents)), bool)[kinds]
        return found

    def erase(self, cells: Array, like: Content | None = None) -> None:
        """Empty the (n, 3) cells. With `like`, erase only what would make way for that."""
        self._erase(cells, lambda kind: like is None or not self.forms.go_together(kind.content, like))

    def remove(self, clip: Clip) -> None:
        """Erase exactly those pieces."""
        clip, props = clip.split()
        for kind, cells in clip.parts():
            self._erase(cells, kind.__eq__)
        self.props.change(props, lambda _: None)

    def _erase(self, cells: Array, goes: Callable[[Kind], bool]) -> None:
        cells = cells[self.are_filled(cells)]
        stays = np.zeros(len(cells), bool)
        for layer, storey, numbers, spots in self._in_layers(cells):
            place = self._storeys.place_of(layer, storey)
            kinds, contents = layer.map.contents_at(spots)
            is_gone = np.array([goes(Kind(content, place)) for content in contents])[kinds]
            layer.map.put(spots[is_gone], None)
            stays[numbers[~is_gone]] = True
        self._filled[tuple((cells - self.extent[0]).T)] = stays

    def put(self, cells: Array, tag: str, orientation: int = 0) -> None:
        """Put the piece into each of the (n, 3) cells. What goes together with it stays, and they take a layer each."""
        self.put_content(cells, Content.of_piece(tag, orientation))

    def put_content(self, cells: Array, content: Content) -> None:
        self.erase(cells, content)
        self._add(cells, content, None)

    def paste(self, clip: Clip) -> None:
        """Put all of it in. It replaces what a brush would, but its own pieces make no way for each other."""
        clip, props = clip.split()
        self.props.paste(props)
        self._make_room(clip.cells)
        parts = list(clip.parts())
        for kind, cells in parts:
            self.erase(cells, kind.content)
        for kind, cells in sorted(parts, key=lambda part: part[0].place.rank):
            self._add(cells, kind.content, kind.place)

    def replace(self, clip: Clip, old: str, new: str) -> Clip:
        """Among those pieces, swap one for another in its orientation. Return them as they are then."""
        turner = self.forms.turner

        def replaced(kind: Kind) -> Kind:
            if kind.prop and turner.tag_of(kind.prop) == old:
                return Kind.of_prop(dataclasses.replace(kind.prop, piece=turner.names.word_for(new)))
            return kind if kind.prop else kind._replace(content=turner.replaced(kind.content, old, new))

        return self.change(clip, replaced)

    def replace_prop(self, prop: Prop, tag: str) -> None:
        new = dataclasses.replace(prop, piece=self.forms.turner.names.word_for(tag))
        self.level.props = [new if each == prop else each for each in self.level.props]

    def change(self, clip: Clip, change: Callable[[Kind], Kind]) -> Clip:
        """Change those pieces where they stand, and return them as they are then."""
        in_cells, props = clip.split()
        for kind, cells in in_cells.parts():
            if (content := change(kind).content) != kind.content:
                self._erase(cells, partial(self._makes_way, kind, content))
                self._add(cells, content, kind.place)
        self.props.change(props, change)
        return clip.with_kinds(change)

    def _makes_way(self, old: Kind, new: Content, other: Kind) -> bool:
        go_together = self.forms.go_together
        return other == old or (go_together(other.content, old.content) and not go_together(other.content, new))

    def found_again(self, clip: Clip) -> Clip:
        """Return those pieces as they lie here. Pasting and tidying may have put them into other layers."""
        low = clip.bounds[0]
        is_used = np.zeros(clip.bounds[1] - low + 1, bool)
        is_used[tuple((clip.cells - low).T)] = True
        here = self.take(np.argwhere(is_used) + low)
        if len(clip.split()[1]):
            here = Clip.of([*here.parts(), *self.props.take(*clip.bounds).parts()])
        return here.only(here.are_in(clip))

    def tidy(self) -> None:
        self._storeys.tidy()
        self._survey()

    def _make_room(self, cells: Array) -> None:
        if len(cells) and self._storeys.make_room(cells):
            self._survey()

    def _add(self, cells: Array, content: Content, place: Place | None) -> None:
        self._make_room(cells)
        self._filled[tuple((cells - self.extent[0]).T)] = True
        palette, tags = self.forms.palette, set(self.forms.turner.tags_in(content))
        joins = bool(tags & palette.corners.keys()) or (content.turn == 0 and bool(tags & palette.turn_themselves))
        for storey in distinct(cells[:, 2]).tolist():
            spots = self._storeys.spots(cells[cells[:, 2] == storey])
            self._stack(storey, spots, content, place, place.rank if place else 0, displaces=joins)

    def _stack(
        self, storey: int, spots: Array, content: Content, place: Place | None, rank: int, displaces: bool
    ) -> None:
        """Put the content into the first layer from that rank on that has room, in each of those cells.

        Pieces join within a layer, so one that joins `displaces` what is there, which moves on instead.
        """
        while len(spots):
            map_ = self._storeys.layer(storey, rank, place).map
            is_taken = map_.tags.view(np.uint32)[spots[:, 1], spots[:, 0]] > 0
            if displaces:
                kinds, contents = map_.contents_at(spots[is_taken])
                for number, other in enumerate(contents):
                    self._stack(storey, spots[is_taken][kinds == number], other, place, rank + 1, displaces=False)
                is_taken[:] = False
            map_.put(spots[~is_taken], content)
            spots = spots[is_taken]
            rank += 1
