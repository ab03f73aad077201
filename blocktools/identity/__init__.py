"""Locks against each other: as evidence, across versions, in a merge and in a review."""
