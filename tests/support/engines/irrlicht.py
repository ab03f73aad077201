"""Loading and drawing an .x with Irrlicht 1.8. Its axes are left-handed: Blender's (x, y, z) is (x, z, y)."""

import json
import os
import subprocess
import tempfile
from functools import cache
from pathlib import Path

import numpy as np
import toolchain
from PIL import Image

from ..parts import Part
from ..programs import call, needs


@cache
def _build():
    needs("libirrlicht-dev")
    folder = tempfile.TemporaryDirectory()  # It lasts as long as the cache holds it.
    call("g++", Path(__file__).with_suffix(".cpp"), "-lIrrlicht", "-o", Path(folder.name, "irrlicht"))
    return folder


def _run(path, *arguments, **options):
    command = [Path(_build().name, "irrlicht"), Path(path).resolve(), *map(str, arguments)]
    result = subprocess.run(command, capture_output=True, text=True, timeout=300, check=False, **options)
    assert result.returncode == 0, result.stderr
    return result


def load(path):
    """A Part for each mesh buffer. Irrlicht returns a mesh even after an error, so any warning fails here."""
    result = _run(path)
    assert not result.stderr, result.stderr
    parts = []
    for buffer in (json.loads(line) for line in result.stdout.splitlines() if line.startswith("{")):
        corners = np.array(buffer["vertices"], float)[np.reshape(buffer["indices"], (-1, 3))]
        parts.append(
            Part(*np.split(corners, [3, 6, 8], axis=2), Path(buffer["texture"]) if buffer["texture"] else None)
        )
    return parts


def render(path, eye, target, up=(0, 1, 0), film=1, mode="plain"):
    """128 RGB rows from the top, in an orthographic view `film` wide, unfiltered.

    `mode` is what a game sets on the node: plain, mask, blend, tint or two-sided with lighting off, else dark or lit.
    """
    needs("xvfb", "libgl1")
    with toolchain.virtual_screen("640x480") as display, tempfile.TemporaryDirectory() as folder:
        environment = os.environ | {"DISPLAY": display}
        _run(path, Path(folder, "view.png"), *eye, *target, *up, film, mode, env=environment)
        return np.array(Image.open(Path(folder, "view.png")).convert("RGB"))
