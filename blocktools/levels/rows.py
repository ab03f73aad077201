"""Telling the equal rows of a large array apart, so that work is done once for each kind."""

import numpy as np

from ..kit.arrays import Array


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
    kinds = np.unique(keys)
    kind_of = np.searchsorted(kinds, keys)
    firsts = np.empty(len(kinds), np.int64)
    firsts[kind_of[::-1]] = np.arange(len(rows) - 1, -1, -1)
    return firsts, kind_of
