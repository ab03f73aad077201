"""Comparing what opens and exports today with what a release saved. This runs inside Blender."""

import json
from pathlib import Path

import bpy
import numpy as np
from support.gltf import Glb

# Blender 4 cannot open a file of Blender 5.
BLENDS = ["project-4.3"] + ["project-5.2"] * (bpy.app.version >= (5, 2))


def read(path):
    return json.loads(Path(path).read_text(encoding="utf-8"))


def open_blend(name):
    bpy.ops.wm.open_mainfile(filepath=str(Path(f"{name}.blend").resolve()))


def assert_holds(found, saved, place=""):
    """A later version may add keys."""
    if isinstance(saved, dict):
        for key, value in saved.items():
            assert_holds(found[key], value, f"{place}.{key}")
    elif isinstance(saved, list):
        assert len(found) == len(saved), place
        for index, value in enumerate(saved):
            assert_holds(found[index], value, f"{place}[{index}]")
    else:
        assert found == saved, place


def assert_exported_as_saved(release, stem):
    found = read(f"{stem}.tags.json")
    saved = read(release / f"{stem}.tags.json")
    for row in saved["pieces"]:
        row.pop("auto", None)  # A model file is now known by its whole path.
    assert_holds(found, {key: saved[key] for key in ("kit", "unit", "formats", "pieces")})
    assert [(row["id"], row["tag"]) for row in found["retired"]] == [
        (row["id"], row["tag"]) for row in saved["retired"]
    ]
    ours = Glb(f"{stem}.glb")
    theirs = Glb(release / f"{stem}.glb")
    assert ours.names == theirs.names
    assert ours.json["materials"] == theirs.json["materials"]
    for name in theirs.names:
        for attribute in ("POSITION", "NORMAL", "TEXCOORD_0"):
            assert np.allclose(ours.corners(name, attribute), theirs.corners(name, attribute), atol=1e-4), name
