"""Keeping a level's `props` and their objects equal.

The level notes a checksum of each side as it was when they last agreed. The side that has changed since then counts,
and the text does if both have. An object that the text has never had is added in either case.
"""

import zlib
from collections import defaultdict
from collections.abc import Hashable, Iterable, Sequence
from contextlib import suppress
from dataclasses import replace

import bpy
import numpy as np
from bpy.types import Collection
from mathutils import Matrix

from ...base.arrays import Array
from ...kit.findings import InputError
from ...levels import Level, Prop, level_text
from ...levels.text.palette import Palette
from ...levels.text.props import posed, poses_of, with_added
from ...levels.text.props_text import with_props
from ..data.properties import level_settings, prop_settings
from ..read.families import world_of
from .listed import kit_of
from .placed import pieces_by_tag
from .prop_objects import Facts, Standing, describe, is_listed, new_object, remove_objects, standing_in, world_of_level
from .sources import checksum, content_of, is_plain_map, move_to_new_text, rewrite
from .stock import stock_of


def text_has_changed(collection: Collection, level: Level | None) -> bool:
    """Tell whether the rows have changed, or anything else that decides where their objects stand."""
    return _of_the_text(collection, level) != level_settings(collection).noted_props


def objects_have_changed(collection: Collection, level: Level | None) -> bool:
    try:
        return _of_the_objects(_standing(collection, level)) != level_settings(collection).noted_objects
    except InputError:  # An export names the field that cannot be read.
        return False


def present_props(collection: Collection, level: Level, palette: Palette) -> list[Prop]:
    """Return the props that the viewport shows, or is about to. This only reads. It may raise InputError."""
    standing = _standing(collection, level)
    if level.track or _of_the_objects(standing) == level_settings(collection).noted_objects:
        return level.props
    rows = [Facts.of(prop, palette) for prop in level.props]
    same = _pairs(_keys(rows, poses_of(level.props)), _keys(standing.facts, standing.poses))
    new = sorted(set(range(len(standing.objects))) - set(same.values()))
    if text_has_changed(collection, level):
        same = dict(enumerate(range(len(rows))))
        new = [number for number in new if not is_listed(standing.objects[number])]
    made = dict(zip(new, posed([standing.facts[number].as_prop(palette) for number in new], standing.poses[new])))
    changed = _pairs(
        ((number, each.kind) for number, each in enumerate(rows) if number not in same),
        ((number, standing.facts[number].kind) for number in new),
    )
    props = [
        prop if number in same else replace(made.pop(changed[number]), piece=prop.piece)
        for number, prop in enumerate(level.props)
        if number in same or number in changed
    ]
    return with_added(props, made.values())


def write_props(collection: Collection, level: Level, props: list[Prop]) -> None:
    """Put those props into the level's text or file. What cannot take them is copied to a text, as a stroke does."""
    settings = level_settings(collection)
    with suppress(InputError):
        content = content_of(settings) or ""
        if not is_plain_map(settings, content) and (changed := with_props(content, level.props, props)):
            rewrite(settings, changed)
            return
    move_to_new_text(settings, f"{level.name}.toml", level_text(replace(level, props=props)))


def show_props(collection: Collection, level: Level | None, palette: Palette) -> None:
    """Make the objects what the level says. Call it inside an undo step. It may raise InputError."""
    props = level.props if level and not level.track else []
    standing = _standing(collection, level)
    if props or standing.objects:
        _match(collection, [Facts.of(prop, palette) for prop in props], poses_of(props), standing)
        standing = _standing(collection, level)
    settings = level_settings(collection)
    for key, value in (("noted_props", _of_the_text(collection, level)), ("noted_objects", _of_the_objects(standing))):
        if getattr(settings, key) != value:
            setattr(settings, key, value)


def _match(collection: Collection, rows: list[Facts], poses: Array, standing: Standing) -> None:
    """Keep each object that is right, move one that is of the right kind, and make or remove the rest."""
    stock = stock_of(kit_of(collection))
    pieces = pieces_by_tag(kit_of(collection))
    unfit = set()
    for obj in standing.outdated:
        old = obj.data
        if old and not world_of(obj).is_negative and (tag := prop_settings(obj).tag) in stock.simple:
            obj.data = pieces[tag].head.data
            bpy.data.batch_remove([] if old.users else [old])
        else:
            unfit.add(obj)
    usable = (key for key in _keys(standing.facts, standing.poses) if standing.objects[key[0]] not in unfit)
    same = _pairs(_keys(rows, poses), usable)
    spare = {n for n, obj in enumerate(standing.objects) if obj not in unfit} - set(same.values())
    reused = _pairs(
        ((number, each.kind) for number, each in enumerate(rows) if number not in same),
        ((number, standing.facts[number].kind) for number in sorted(spare)),
    )
    world = world_of_level(collection)
    for number, facts in enumerate(rows):
        if number in same:
            obj = standing.objects[same[number]]
        else:
            if number in reused:
                obj, pose = standing.objects[reused[number]], world @ standing.poses[reused[number]]
            else:
                obj, pose = new_object(collection, facts, stock, pieces)
            obj.matrix_world = Matrix((world @ poses[number] @ np.linalg.pinv(pose) @ np.array(world_of(obj))).tolist())
            describe(obj, facts)
        if not is_listed(obj):
            prop_settings(obj).is_listed = True
    left_over = [standing.objects[number] for number in spare - set(reused.values())]
    remove_objects([*unfit, *filter(is_listed, left_over)])


def _standing(collection: Collection, level: Level | None) -> Standing:
    """A level on a track has no objects for its props, and one with no text has nowhere to write new ones."""
    standing = standing_in(collection)
    if level and not level.track:
        return standing
    listed = [number for number, obj in enumerate(standing.objects) if is_listed(obj)]
    objects = [standing.objects[number] for number in listed]
    return Standing(objects, [standing.facts[number] for number in listed], standing.poses[listed], [], standing.others)


def _keys(facts: Sequence[Facts], poses: Array) -> list[tuple[int, Hashable]]:
    return list(enumerate(zip(facts, map(bytes, _rounded(poses)))))


def _rounded(poses: Array) -> Array:
    """Round to thousandths, but not halfway between them, where typed numbers lie."""
    return np.ascontiguousarray(np.floor(poses[:, :3].reshape(-1, 12) * 1000 + 0.317), np.int64)


def _pairs(first: Iterable[tuple[int, Hashable]], second: Iterable[tuple[int, Hashable]]) -> dict[int, int]:
    """Return for each number of the first a number of the second that has the same key, as far as there are any."""
    waiting = defaultdict(list)
    for number, key in reversed(list(second)):
        waiting[key].append(number)
    return {number: waiting[key].pop() for number, key in first if waiting.get(key)}


def _of_the_text(collection: Collection, level: Level | None) -> str:
    if not level or level.track or not level.props:
        return ""
    stock = stock_of(kit_of(collection))
    words = sorted({prop.piece for prop in level.props})
    tags = [tag for word in words for tag in stock.palette.tags_of(word)]
    surroundings = str([world_of_level(collection).round(4).tolist(), tags, list(map(stock.simple.get, tags))])
    return checksum(surroundings + "".join(prop.line for prop in level.props))


def _of_the_objects(standing: Standing) -> str:
    """Their order does not count, since Undo and loading may change it."""
    if not standing.objects:
        return ""
    texts = (str(tuple(each)).encode() for each in standing.facts)
    total = sum(zlib.crc32(pose, zlib.crc32(text)) for text, pose in zip(texts, _rounded(standing.poses)))
    return f"{total:x} {len(standing.outdated)}"
