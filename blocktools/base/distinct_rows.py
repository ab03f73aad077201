"""Telling the equal rows of a large array apart, so that work is done once for each kind."""

import numpy as np

from .arrays import Array, distinct, run_starts, spread

_BUCKETS = (4093, 65_521)  # Primes.


def ranked(keys: Array) -> tuple[Array, Array]:
    """Return the different keys in order, and each key's place among them. Keys are whole numbers from 0."""
    if len(keys) > _BUCKETS[0]:
        if len(starts := run_starts(keys)) < len(keys) / 4:  # As in most maps.
            kinds, of_runs = ranked(keys[starts[:-1]])
            return kinds, spread(of_runs, starts)
        for size in _BUCKETS:
            if found := _ranked_by_remainders(keys, size):
                return found
    kinds = distinct(keys)
    return kinds, np.searchsorted(kinds, keys)


def _ranked_by_remainders(keys: Array, size: int) -> tuple[Array, Array] | None:
    """Rank the keys with no sort of them all. Return None if two different keys have the same remainder.

    A level has few kinds of cell, so this most often works.
    """
    keys = keys.astype(np.int64, copy=False)
    buckets = keys - keys // size * size  # NumPy divides by a constant several times faster than it takes `%`.
    table = np.full(size, -1, np.int64)
    table[buckets] = keys
    if not np.array_equal(table.take(buckets), keys):
        return None
    kinds = np.sort(table[table >= 0])
    table[kinds % size] = np.arange(len(kinds))
    return kinds, table.take(buckets)


def distinct_rows(rows: Array) -> tuple[Array, Array]:
    """Return the first row of each kind, and each row's kind. `rows` are (n, width) whole numbers from 0.

    `np.unique(axis=0)` does the same, but compares rows byte by byte and is tens of times slower.
    """
    keys = rows[:, 0].astype(np.int64)
    size = int(keys.max(initial=0)) + 1
    for column in rows.T[1:]:
        base = int(column.max(initial=0)) + 1
        if size * base >= 2**63:
            keys = np.unique(keys, return_inverse=True)[1]
            size = len(rows)
        keys = keys * base + column
        size = size * base
    kinds, kind_of = ranked(keys)
    changes = run_starts(keys)[:-1][::-1]
    firsts = np.empty(len(kinds), np.int64)
    firsts[kind_of[changes]] = changes  # The last that is written stays.
    return firsts, kind_of
