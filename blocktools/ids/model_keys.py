"""Keeping a model file with its row, where the key that the lock has for it changes and the model does not."""

from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from itertools import takewhile
from operator import attrgetter

from ..files.names import folded
from ..kit.findings import listing, refusal
from ..kit.model import Piece
from ..kit.piece_keys import PieceKey
from .lock import Lock


def rekeyed(lock: Lock, pieces: Sequence[Piece], place: object) -> Lock:
    """Return the lock with the keys that these pieces have now. A key that has passed to another row leaves its own."""
    new_keys = _from_version_1(lock, pieces, place) if lock.has_old_keys else _of_the_same_models(lock, pieces)
    taken = set(new_keys.values())
    rows = []
    for index, row in enumerate(lock.rows):
        old_key = "" if row.auto in taken else row.auto
        rows.append(row._replace(auto=new_keys.get(index, old_key)))
    return replace(lock, rows=tuple(rows), has_old_keys=False)


def _of_the_same_models(lock: Lock, pieces: Sequence[Piece]) -> dict[int, str]:
    """Return new keys, by id, where a path's letter case has changed, `split` was switched, or a pack has moved."""
    sources = {piece.source for piece in pieces}
    live = {row.auto for row in lock.rows if not row.retired}
    known = {row.auto for row in lock.rows}
    by_state = sorted(enumerate(lock.rows), key=lambda item: not item[1].retired)  # So a live row wins.
    free = {folded(row.auto): index for index, row in by_state if row.auto and row.auto not in sources}
    new_keys: dict[int, str] = {}
    for key_of in (attrgetter("source"), attrgetter("other_key")):
        placed = live.union(new_keys.values())
        for piece in pieces:
            index = None if piece.source in placed else free.get(folded(key_of(piece)))
            if index is not None and not (lock.rows[index].retired and piece.source in known):
                new_keys.setdefault(index, piece.source)
    lone = _of_moved_packs(lock, pieces) | _of_lone_pieces(lock, pieces)
    placed = set(new_keys.values())
    return {index: key for index, key in lone.items() if key not in placed} | new_keys


def _of_moved_packs(lock: Lock, pieces: Sequence[Piece]) -> dict[int, str]:
    """Return new keys, by id, for the models of a pack that has moved, and is not the kit's first.

    Their keys start with the way from the first pack. A model is known again by the longest end of its key that no
    other shares, which must hold a folder's name too if both keys have one.
    """
    sources = {piece.source for piece in pieces}
    known = {row.auto for row in lock.rows}
    gone = {row.auto: index for index, row in enumerate(lock.rows) if not (row.retired or row.auto in sources)}
    newcomers = defaultdict(list)
    for key in sources - known:
        if key.startswith("../"):
            newcomers[_from_the_end(key)[0]].append(key)

    claims = defaultdict(list)
    for key in (key for key in gone if key.startswith("../")):
        likeness = {each: _likeness(key, each) for each in newcomers[_from_the_end(key)[0]]}
        most = max(likeness.values(), default=0)
        best = [each for each, own in likeness.items() if own and own == most]
        if len(best) == 1:
            claims[best[0]].append(gone[key])
    return {ids[0]: key for key, ids in claims.items() if len(ids) == 1}


def _from_the_end(key: str) -> list[str]:
    return [name for name in reversed(key.split("/")) if name != ".."]


def _likeness(first: str, second: str) -> int:
    """Return how many names the two keys share at their ends, or 0 if their last folders differ."""
    pairs = list(zip(_from_the_end(first), _from_the_end(second)))
    shared = len(list(takewhile(lambda pair: pair[0] == pair[1], pairs)))
    return shared if shared >= min(2, len(pairs)) else 0


def _of_lone_pieces(lock: Lock, pieces: Sequence[Piece]) -> dict[int, str]:
    """Return new keys, by id, for the files that were one piece and still are.

    Such a file is the same piece whether it is split or not, and whatever its object is called.
    """
    ids_of_file = defaultdict(list)
    for index, row in enumerate(lock.rows):
        key = PieceKey.parse(row.auto)
        if row.auto and not row.retired and not key.is_collider:
            ids_of_file[key.whole].append(index)
    keys_of_file = defaultdict(list)
    for piece in pieces:
        if not piece.made_for:
            keys_of_file[PieceKey.parse(piece.source).whole].append(piece.source)
    known = {row.auto for row in lock.rows}
    return {
        ids_of_file[file][0]: keys[0]
        for file, keys in keys_of_file.items()
        if len(keys) == len(ids_of_file[file]) == 1 and keys[0] not in known
    }


def _from_version_1(lock: Lock, pieces: Sequence[Piece], place: object) -> dict[int, str]:
    """Return new keys, by id, for the rows of a lock of version 1.

    That knew a file by its name alone while no other had that name, so a key may fit several files.
    Rows and files are matched in rounds, from the surest spelling of a file's key to the least sure.
    """
    new_keys: dict[int, str] = {}
    unmatched = {piece.source: piece for piece in pieces}

    def match(id_of_key: Mapping[str, int], spellings_of: Callable[[Piece], Sequence[str]]) -> None:
        candidates = defaultdict(list)
        for piece in unmatched.values():
            for key in dict.fromkeys(spellings_of(piece)):
                if key and key in id_of_key and id_of_key[key] not in new_keys:
                    candidates[key].append(piece.source)
        for key, sources in candidates.items():
            sources = [source for source in sources if source in unmatched]
            if len(sources) > 1:
                cause = f'Its id {id_of_key[key]} is for "{key}", which may be any of: {listing(sources)}.'
                raise refusal("bad-lock", place, cause, 'In that row, set "auto" to the one that it was.')
            if sources:
                new_keys[id_of_key[key]] = sources[0]
                del unmatched[sources[0]]

    live = {row.auto: index for index, row in enumerate(lock.rows) if not row.retired}
    retired = {row.auto: index for index, row in enumerate(lock.rows) if row.retired}
    # `old_keys` starts with the key that version 1 would give the file now, then has any that it may have given.
    match({key: index for key, index in live.items() if "/" in key}, lambda piece: [piece.source])
    match(live, lambda piece: piece.old_keys[:1])
    match(live, lambda piece: [piece.source, *piece.old_keys])
    match(retired, lambda piece: [piece.source, *piece.old_keys[:1]])
    return new_keys
