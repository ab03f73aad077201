"""Paths that only one system has."""

from pathlib import Path

import pytest

from .programs import IS_WINDOWS

on_windows = pytest.mark.skipif(not IS_WINDOWS, reason="Only Windows has drives and shares.")
outside_windows = pytest.mark.skipif(IS_WINDOWS, reason="It is about paths of Windows on other systems.")


def as_share(path):
    """The same file, through the share that Windows has for each drive."""
    return Path(rf"\\localhost\{path.drive[0]}$", *path.parts[1:])
