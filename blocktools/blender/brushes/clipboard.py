"""The cells that were copied. They follow their pieces to new tags and names."""

from dataclasses import dataclass, field

import bpy

from ...kit.findings import listing, refusal
from ...levels.editing.clips import NOTHING, Clip
from ...levels.editing.renaming import words_in_clip
from ..data.stubs import Context
from ..levels.canvas import Canvas
from ..levels.following_pieces import followed_clip, used_pieces
from ..read.active import active_kit
from ..read.kits import families_by_source


@dataclass
class _Memory:
    clip: Clip = NOTHING
    # The `session_uid` of the object behind each word. The object itself would not outlive Undo.
    pieces: dict[str, int] = field(default_factory=dict)


_memory = _Memory()


def put(context: Context, canvas: Canvas, clip: Clip) -> None:
    words = {canvas.stock.palette.split_turn(word)[0] for word in words_in_clip(clip)}
    used = used_pieces({}, words, canvas.stock, families_by_source(active_kit(context)))
    _memory.clip = clip
    _memory.pieces = {word: obj.session_uid for word, obj in used.items() if obj}


def for_pasting(canvas: Canvas) -> Clip:
    """It may raise InputError."""
    if not len(_memory.clip):
        raise refusal("no-piece", "Paste", "No cells were copied.", "Select some, and press Ctrl+C.")
    objects = {obj.session_uid: obj for obj in bpy.data.objects}
    clip = followed_clip(_memory.clip, {word: objects.get(uid) for word, uid in _memory.pieces.items()}, canvas.stock)
    turner = canvas.drawing.forms.turner
    if missing := {tag for kind in clip.kinds for tag in turner.tags_in(kind.content)} - set(canvas.reading.palette):
        cause = f"This kit lacks {listing(sorted(missing))}."
        raise refusal("unknown-tag", "Paste", cause, "Paste into a level of theirs.")
    return clip
