"""The words that a level has for its pieces, and changing them when a piece gets another tag or name."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from ...base.arrays import distinct
from ...kit.piece_references import split_turn
from ..text.contents import Content
from ..text.legend import Entry, parse_entry
from ..text.level import Level
from ..text.maps import Map
from ..text.notation import ENTRY
from .clips import Clip, Kind


def words_in(level: Level) -> set[str]:
    """Return every tag and name in the level's maps and legends. Those of a legend may end in a turn."""
    words = {prop.piece for prop in level.props}
    for layer in level.layers:
        tags = _distinct_tags(layer.map)
        words.update(tag for tag in tags if not tag.startswith(ENTRY))
        for meaning in layer.map.notation.legend.values():
            pieces = meaning.pieces() if isinstance(meaning, Entry) else [meaning]
            words.update(pieces)
    return words - {""}


def _distinct_tags(map_: Map) -> list[str]:
    return list(distinct(map_.tags.view(np.uint32)).view("S4").astype(str).tolist())


def rename_pieces(level: Level, new_words: Mapping[str, str]) -> None:
    """Replace tags in the maps, and tags and names in the legends. Each piece keeps its turn."""
    level.props = [replace(each, piece=new_words.get(each.piece, each.piece)) for each in level.props]
    for layer in level.layers:
        map_ = layer.map
        legend = {key: _renamed_meaning(meaning, new_words) for key, meaning in map_.notation.legend.items()}
        map_.notation = replace(map_.notation, legend=legend)
        in_legend = {split_turn(meaning)[0] for meaning in legend.values() if isinstance(meaning, str)}
        old_tags = map_.tags.copy()
        for old, new in new_words.items():
            if (cells := old_tags == old.encode()).any():
                map_.tags[cells] = new
                if new not in in_legend:
                    map_.notation = map_.notation.with_room_for(len(new))


def words_in_clip(clip: Clip) -> set[str]:
    """Return every tag and name in the clip. They may end in a turn."""
    return {word for kind in clip.kinds for word in kind.content.entry.pieces()}


def renamed_clip(clip: Clip, new_words: Mapping[str, str]) -> Clip:
    def renamed(kind: Kind) -> Kind:
        if prop := kind.prop:
            return Kind.of_prop(replace(prop, piece=new_words.get(prop.piece, prop.piece)))
        content = kind.content
        written = _renamed(content.entry.written, new_words)
        make = Content if content.is_a_tag else Content.of_value
        return Kind(make(written, content.turn), kind.place)

    return clip.with_kinds(renamed)


def _renamed_meaning(meaning: str | Entry, new_words: Mapping[str, str]) -> str | Entry:
    if isinstance(meaning, Entry):
        return parse_entry(_renamed(meaning.written, new_words))
    return str(_renamed(meaning, new_words))


def _renamed(written: Any, new_words: Mapping[str, str]) -> Any:
    """Return a value of a legend, as TOML gives it, with the new words."""
    if isinstance(written, list):
        return [_renamed(each, new_words) for each in written]
    if isinstance(written, dict):
        return written | {key: _renamed(written[key], new_words) for key in ("piece", "any") if key in written}
    word, _ = split_turn(written, new_words)
    return new_words.get(word, word) + written[len(word) :]
