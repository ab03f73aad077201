"""Keeping a model file with its row, where the name that the lock has for it changes and the model does not.

A row's `auto` is the file's path inside the source or, for a part of a split file, `path:object`.
"""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

from ..kit.findings import listing, refusal
from ..kit.ids import Lock
from ..kit.model import Piece


def rekeyed(lock: Lock, pieces: Sequence[Piece], place: object) -> Lock:
    keys = _from_version_1(lock, pieces, place) if lock.has_old_keys else _of_lone_pieces(lock, pieces)
    taken = set(keys.values())
    autos = (keys.get(index, "" if row.auto in taken else row.auto) for index, row in enumerate(lock.rows))
    return replace(lock, rows=tuple(row._replace(auto=auto) for row, auto in zip(lock.rows, autos)), has_old_keys=False)


def _of_lone_pieces(lock: Lock, pieces: Sequence[Piece]) -> dict[int, str]:
    """A file that was one piece, and still is, is the same piece: split or not, whatever its object is called."""
    known = {row.auto for row in lock.rows}
    before, now = defaultdict(list), defaultdict(list)
    for index, row in enumerate(lock.rows):
        if row.auto and not row.retired and not row.auto.endswith(":collider"):
            before[row.auto.partition(":")[0]].append(index)
    for piece in pieces:
        if not piece.made_for:
            now[piece.source.partition(":")[0]].append(piece.source)
    lone = (file for file, sources in now.items() if len(sources) == len(before[file]) == 1)
    return {before[file][0]: now[file][0] for file in lone if now[file][0] not in known}


def _from_version_1(lock: Lock, pieces: Sequence[Piece], place: object) -> dict[int, str]:
    """Version 1 knew a file by its name alone while no other had that name, so a key may fit several files."""
    keys: dict[int, str] = {}
    unplaced = {piece.source: piece for piece in pieces}
    live, retired = (
        {row.auto: i for i, row in enumerate(lock.rows) if row.retired == state} for state in (False, True)
    )

    def place_all(ids: dict[str, int], choices: slice) -> None:
        wanted = defaultdict(list)
        for piece in unplaced.values():
            for key in dict.fromkeys(filter(None, (piece.source, *piece.old_keys)[choices])):
                if key in ids and ids[key] not in keys:
                    wanted[key].append(piece.source)
        for key, sources in wanted.items():
            sources = [source for source in sources if source in unplaced]
            if len(sources) > 1:
                cause = f'Its id {ids[key]} is for "{key}", which may be any of: {listing(sources)}.'
                raise refusal("bad-lock", place, cause, 'In that row, set "auto" to the one that it was.')
            if sources:
                keys[ids[key]] = unplaced.pop(sources[0]).source

    # `old_keys` starts with the key that version 1 would give the file now, then any that it may have given.
    with_folder = {key: index for key, index in live.items() if "/" in key}
    for ids, choices in ((with_folder, slice(1)), (live, slice(1, 2)), (live, slice(None)), (retired, slice(2))):
        place_all(ids, choices)
    return keys
