"""What `view` and `sprites` say before they draw."""

import sys

import pytest
from support import programs

# The command, in a Python that cannot import Panda3D.
BARE = "import sys; sys.modules['panda3d'] = None; from blocktools.cli import run; run()"


def test_without_panda3d_they_say_how_to_install_it_and_all_else_works(folder, monkeypatch):
    monkeypatch.setenv("PYTHONPATH", str(programs.ROOT))
    (folder / "map.txt").write_text("ST..GB", encoding="utf-8")
    glb = "build/meadow/meadow.glb"
    for arguments in ("init", "export", "level blocks.toml map.txt", f"check {glb}", f"tags {glb}", "view --help"):
        programs.call(sys.executable, "-c", BARE, *arguments.split())
    for arguments in (f"view {glb}", f"view {glb} --png a.png", f"sprites {glb} ST -o out"):
        printed = programs.call(sys.executable, "-c", BARE, *arguments.split(), status=1)
        assert "needs Panda3D" in printed
        assert "pip install panda3d" in printed
        assert "Traceback" not in printed


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ("view a.glb --png a.glb", "ends in .png"),
        ("view a.glb --size 5000x10", "at most 4096"),
        ("view a.glb --size 0", "a number of pixels"),
        ("sprites a.glb ST -o out --depth 0", "from 1 to 16"),
        ("sprites a.glb ST -o out --depth 1000000000", "from 1 to 16"),
        ("sprites a.glb ST -o out --width 4", "an odd number"),
    ],
)
def test_wrong_usage(run, folder, arguments, words):
    assert words in run(*arguments.split(), status=2)
