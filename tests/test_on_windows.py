"""The Blenders for Windows, under Wine, beside those of this system. scripts/test_under_wine.py runs the rest there."""

import io
import os
import re
import subprocess
from pathlib import Path

import numpy as np
import pytest
from PIL import Image
from support import programs
from support.gltf import Glb, ids
from support.models import write_for_blender
from support.programs import ROOT
from toolchain import wine

on_wine = pytest.mark.parametrize("version", list(wine.pythons()))


def windows_python(version, *arguments, folder, **variables):
    """What it printed. Wine's exit status says little."""
    paths = ";".join(wine.windows_path(ROOT / each) for each in ("", "tests", "scripts"))
    options = {"cwd": folder, "env": os.environ | {"PYTHONPATH": paths} | variables, "stdin": subprocess.DEVNULL}
    done = subprocess.run(
        [wine.pythons()[version], *arguments], capture_output=True, timeout=1800, check=False, **options
    )
    return re.sub(".*BOX64.*\n", "", (done.stdout + done.stderr).decode(errors="replace"))


def pixels(data):
    return np.asarray(Image.open(io.BytesIO(data)))


def assert_same_model(ours, theirs):
    assert (ours.names, ours.json["materials"]) == (theirs.names, theirs.json["materials"])
    for name in ours.names:
        for attribute in ("POSITION", "NORMAL", "TEXCOORD_0"):
            assert np.allclose(ours.corners(name, attribute), theirs.corners(name, attribute), atol=2e-4), name
    for index in range(len(ours.json["textures"])):
        assert np.array_equal(pixels(ours.image({"index": index})), pixels(theirs.image({"index": index})))


@on_wine
def test_kits_and_levels_come_out_as_they_do_here(version, tmp_path):
    code = "from support import project; project.build()"
    here = tmp_path / "here"
    there = tmp_path / "私の game"
    here.mkdir(), there.mkdir()
    blender = programs.Blender(min(programs.blenders().items())[1], tmp_path)
    blender.python(f"import os; os.chdir({str(here)!r}); {code}")
    printed = windows_python(version, "-X", "utf8", "-c", code, folder=there)  # As blender.exe starts its Python.
    assert "The project is built" in printed, printed

    names = [sorted(path.relative_to(top) for path in top.glob("build/*/*")) for top in (here, there)]
    assert names[0] == names[1]
    assert len({name.parent for name in names[0]}) == 3
    for name in names[0]:
        ours = (here / name).read_bytes()
        theirs = (there / name).read_bytes()
        if name.suffix == ".glb":
            assert_same_model(Glb(here / name), Glb(there / name))
        elif name.suffix == ".png":
            assert np.array_equal(pixels(ours), pixels(theirs)), name
        elif name.suffix == ".json":  # The checksums of images follow the version of zlib.
            assert re.sub(rb'"[0-9a-f]{8}"', b"", ours) == re.sub(rb'"[0-9a-f]{8}"', b"", theirs), name
        else:
            assert ours == theirs, name


@on_wine
def test_the_command_starts_blender_through_a_launcher_that_passes_on_no_pipes(version, folder):
    """As the Microsoft Store's does. The module has no program, so the launcher runs our script in it."""
    Path("apps").mkdir()
    Path("apps/blender-launcher.cmd").write_text(
        "@\"%PYTHON%\" -c \"import bpy, runpy; runpy.run_path(r'%~5', run_name='__main__')\" >nul 2>nul"
    )
    write_for_blender("壁 1.obj")
    code = """
import os, sys
os.environ["PATH"] += ";" + os.path.abspath("apps")
os.environ.update(PYTHON=sys.executable, BLENDER="")
from blocktools.cli import run
run()
"""
    printed = windows_python(version, "-c", code, "export", "*.obj", folder=folder)
    assert "壁 1: 1 piece" in printed, printed
    assert list(ids("壁 1").values()) == [0], printed
