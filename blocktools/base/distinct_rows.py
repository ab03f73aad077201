"""Telling the equal rows of a large array apart, so that work is done once for each kind."""

import numpy as np

from .arrays import Array, distinct

_BUCKETS = (4093, 65_521)  # Primes.


def ranked(keys: Array) -> tuple[Array, Array]:
    """The different keys in order, and each key's place among them. They are whole numbers from 0.

    A level has few kinds of cell, so a small table of remainders most often tells them apart, with no sort.
    """
    for size in _BUCKETS if len(keys) > _BUCKETS[0] else ():
        buckets, table = keys % size, np.full(size, -1, np.int64)
        table[buckets] = keys
        if np.array_equal(table.take(buckets), keys):
            kinds = np.sort(table[table >= 0])
            table[kinds % size] = np.arange(len(kinds))
            return kinds, table.take(buckets)
    return (kinds := distinct(keys)), np.searchsorted(kinds, keys)


def distinct_rows(rows: Array) -> tuple[Array, Array]:
    """The first row of each kind, and each row's kind, for (n, width) whole numbers from 0.

    `np.unique(axis=0)` compares rows byte by byte, and is tens of times slower.
    """
    keys, size = np.zeros(len(rows), np.int64), 1
    for column in rows.T:
        base = int(column.max(initial=0)) + 1
        if size * base >= 2**63:
            keys, size = np.unique(keys, return_inverse=True)[1], len(rows)
        keys, size = keys * base + column, size * base
    kinds, kind_of = ranked(keys)
    firsts = np.empty(len(kinds), np.int64)
    firsts[kind_of[::-1]] = np.arange(len(rows) - 1, -1, -1)
    return firsts, kind_of
