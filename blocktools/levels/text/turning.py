"""Turning and mirroring what stands in a cell.

No mesh is ever mirrored. A piece takes the orientation in which it has the mirrored form, or comes nearest to that.
"""

from collections.abc import Collection, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cache
from typing import Any, NamedTuple

import numpy as np

from ...base.arrays import Array, moves
from ...kit.block import Block
from ...kit.model import Kit
from ...kit.origins import ORIGINS
from ...kit.piece_references import TURNS, Names
from ...kit.piece_settings import PieceSettings
from ...mesh import orientations
from ...mesh.geometry import Geometry
from ...mesh.orientations import ORIENTATIONS, quarter_turns
from .contents import Content, rewritten
from .legend import DETAILS, Entry
from .notation import HELD, parse_piece
from .props import Prop, posed, poses_of

MIRRORS = {"x": np.diag([-1, 1, 1]), "z": np.diag([1, -1, 1])}  # By the .glb's axes, in Blender's.
# The upright planes in which a piece may be symmetric. Most are so from left to right.
_REFLECTIONS = [quarter_turns(2, turns) @ MIRRORS["x"] for turns in (0, 2, 1, 3)]
_CLEARLY_BETTER = 0.1  # Of a piece's points.


class _Leaf(NamedTuple):
    """A piece or a marker of an entry, before the map's turn."""

    word: str
    tag: str
    orientation: int
    may_join: bool


def _turns_itself(settings: PieceSettings) -> bool:
    has_arms = isinstance(settings, Block) and settings.has_arms
    return has_arms or isinstance(settings.joins, dict) or bool(settings.terrain)


@dataclass(frozen=True)
class Turner:
    """Without a kit, no piece joins, and each is taken to be symmetric from left to right."""

    names: Names = field(default_factory=lambda: Names({}))
    joining: Collection[str] = ()
    kit: Kit | None = None
    _reflections: dict[str, Array] = field(default_factory=dict)

    @classmethod
    def of(cls, kit: Kit | None) -> "Turner":
        if kit is None:
            return cls()
        joining = [each for each in kit.pieces if each.settings and _turns_itself(each.settings)]
        names = Names({piece.tag or piece.name: piece.name for piece in kit.pieces if not piece.collider_of})
        return cls(names, {piece.tag or piece.name for piece in joining}, kit)

    def changed(self, content: Content, matrix: Array) -> Content:
        """Return the content after a turn about the upright axis, or a mirroring. What joins by itself goes on so."""
        entry = content.entry
        leaves = [self._leaf(each) for each in entry.leaves()]

        def is_free(leaf: _Leaf) -> bool:
            return leaf.may_join and content.turn == 0

        def wanted(leaf: _Leaf) -> int:
            before = orientations.turned(leaf.orientation, content.turn)
            return 0 if is_free(leaf) else self.orientation(before, leaf.tag, matrix)

        def fits(turn: int, leaf: _Leaf) -> bool:
            keeps_its_freedom = not leaf.may_join or is_free(leaf) == (turn == 0)
            return keeps_its_freedom and orientations.turned(leaf.orientation, turn) == wanted(leaf)

        for turn in range(HELD + content.is_a_tag):
            if all(fits(turn, leaf) for leaf in leaves):
                return Content(content.what, turn)
        if entry.piece and not entry.details and leaves[0].tag not in self.joining:
            return Content.of_piece(leaves[0].word, wanted(leaves[0]))

        def written(each: Entry) -> Any:
            leaf = self._leaf(each)
            return each.written if is_free(leaf) else self._written(each, leaf, wanted(leaf))

        return Content.of_value(rewritten(entry, written))

    def props_changed(self, props: Sequence[Prop], matrix: Array) -> list[Prop]:
        """Return the props after the same change about the origin."""
        poses = moves(np.zeros(3), matrix) @ poses_of(props)
        if props and np.linalg.det(matrix) < 0:
            mirror_of = cache(self.own_mirror)
            poses = poses @ np.array([mirror_of(self.tag_of(prop)) for prop in props])
        return posed(props, poses)

    def own_mirror(self, tag: str) -> Array:
        """Return the piece's reflection, through the middle of its bounds."""
        shape = self._shape(tag)
        middle = np.add(*shape.bounds)[0] / 2 if shape and len(shape.points) else np.zeros(3)
        return np.asarray(moves(middle, self.reflection(tag)) @ moves(-middle))

    def tag_of(self, prop: Prop) -> str:
        with suppress(LookupError):
            return self.names.find(prop.piece)[0] if prop.piece else ""
        return prop.piece

    def piece_in(self, content: Content) -> tuple[str, int] | None:
        """Return the tag and the orientation, if the content is one piece."""
        if content.is_a_tag:
            return content.what, content.turn % HELD
        leaf = self._leaf(content.entry)
        return (leaf.tag, orientations.turned(leaf.orientation, content.turn)) if content.entry.piece else None

    def with_details(self, content: Content, details: dict[str, Any]) -> Content:
        """Return a single piece or marker with those of a legend's details, in place of its own."""
        entry = content.entry
        if not (entry.piece or entry.marker):
            return content
        written = entry.written if isinstance(entry.written, dict) else {"piece": entry.piece}
        written = {key: each for key, each in written.items() if key not in DETAILS}
        written |= {key: each for key, each in details.items() if entry.piece or key != "parts"}
        if list(written) == ["piece"]:
            return Content.of_piece(entry.piece, 0)._replace(turn=content.turn)
        return Content.of_value(written, content.turn)

    def tags_in(self, content: Content) -> list[str]:
        return [self._leaf(each).tag for each in content.entry.leaves() if each.piece]

    def replaced(self, content: Content, old: str, new: str) -> Content:
        """Return the content with another piece in place of one. It keeps its orientation."""
        if old not in self.tags_in(content):
            return content
        if not content.entry.details and (piece := self.piece_in(content)):
            is_held = content.turn == HELD and new in self.joining
            return Content(new, HELD) if is_held else Content.of_piece(new, piece[1])

        def written(each: Entry) -> Any:
            leaf = self._leaf(each)
            if leaf.tag != old:
                return each.written
            return self._written(each, leaf._replace(word=new, tag=""), leaf.orientation)

        return Content.of_value(rewritten(content.entry, written), content.turn)

    def orientation(self, before: int, tag: str, matrix: Array) -> int:
        after = matrix @ ORIENTATIONS[before]
        if np.linalg.det(matrix) < 0:
            after = after @ self.reflection(tag)
        return int(orientations.index_in(ORIENTATIONS, after)[0])

    def reflection(self, tag: str) -> Array:
        """Return the mirroring that leaves the piece most as it is."""
        if tag not in self._reflections:
            points = self._points(tag)
            known = set(map(tuple, points.tolist()))
            kept = [sum(map(known.__contains__, map(tuple, (points @ each).tolist()))) for each in _REFLECTIONS]
            kept[0] += int(_CLEARLY_BETTER * len(points))
            self._reflections[tag] = _REFLECTIONS[int(np.argmax(kept))]
        return self._reflections[tag]

    def _points(self, tag: str) -> Array:
        """Return the piece's points from the middle of its cell, in sixteenths of it."""
        shape = self._shape(tag)
        if self.kit is None or shape is None:
            return np.zeros((0, 3), int)
        points = shape.points / self.kit.unit - ORIGINS[self.kit.origin].to_center
        return np.asarray(np.unique(np.rint(np.nan_to_num(points) * 16).astype(int), axis=0))

    def _shape(self, tag: str) -> Geometry | None:
        tags = [piece.tag or piece.name for piece in self.kit.pieces] if self.kit else []
        return self.kit.geometry.take(np.array([tags.index(tag)])) if self.kit and tag in tags else None

    def _leaf(self, entry: Entry) -> _Leaf:
        word = entry.piece
        has_turn = word[-1:] in tuple(TURNS[1:]) or (word.endswith(TURNS[0]) and parse_piece(word) is not None)
        tag = word[:-1] if has_turn else word
        with suppress(LookupError):
            if word:
                tag, turn = self.names.find(word)
                has_turn = turn is not None
        orientation = orientations.turned(entry.orientation or 0, TURNS.index(word[-1]) if has_turn else 0)
        may_join = tag in self.joining and not has_turn and entry.orientation is None
        return _Leaf(word[:-1] if has_turn else word, tag, orientation, may_join)

    def _written(self, entry: Entry, leaf: _Leaf, orientation: int) -> Any:
        rotate = {"rotate": orientations.in_degrees(orientation)} if orientation else {}
        if entry.marker:
            return {key: value for key, value in entry.written.items() if key != "rotate"} | rotate
        if orientation >= 4:
            return {"piece": leaf.word} | rotate | entry.details
        word = leaf.word + TURNS[orientation] if orientation or leaf.tag in self.joining else leaf.word
        return {"piece": word} | entry.details if entry.details else word
