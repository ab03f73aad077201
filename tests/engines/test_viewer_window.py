"""The real window under Xvfb, worked with keys and the mouse."""

import re
from pathlib import Path

import numpy as np
import pytest
from support import levels
from support.desktop import viewer, wait_for
from support.playing import hold, press
from support.programs import ROOT

from blocktools.viewer.player import Player
from blocktools.viewer.world import read_world

GREEN, BLUE = (76, 242, 115), (89, 173, 255)


def count(window, color):
    return (np.abs(window.pixels() - np.array(color)).max(axis=2) <= 3).sum()


def changes(window, action):
    """Waits until the scene is at rest, and after the action until it looks different."""
    shots = [None]
    wait_for(lambda: shots.append(window.pixels()[60:-90]) or np.array_equal(*shots[-2:]))
    action()
    wait_for(lambda: (window.pixels()[60:-90] != shots[-1]).any(axis=2).mean(), lambda share: share > 0.002)


def test_browsing_a_kit(run, folder):
    run("export", levels.block_kit())
    with viewer("build/kit/kit.glb") as window:
        window.says("kit: 10 pieces")
        for key, color in (("c", GREEN), ("f", BLUE)):
            assert count(window, color) == 0
            window.press(key)
            wait_for(lambda color=color: count(window, color) > 50)
            window.press(key)
            wait_for(lambda color=color: count(window, color) == 0)
        window.press("n", "n", "n", "n", "b")
        window.says("OV, id 2: oven, 12 triangles, 1 x 1 x 1")
        for key in ("t", "l", "Left", "Up", "minus", "a", "Home"):
            changes(window, lambda key=key: window.press(key))
        changes(window, lambda: window.do("click", 4))
        window.do("mousedown", 1)
        before = window.pixels()
        wait_for(lambda: window.do("mousemove_relative", 2, 0) or (window.pixels() != before).any())
        window.do("mouseup", 1, "windowsize", window.id, 300, 200, "key", "h", "c")
        window.says("colliders")
        assert "Traceback" not in window.quit()


def test_it_reloads_and_outlives_a_damaged_export(run, folder):
    source = levels.block_kit()
    glb = Path("build/kit/kit.glb")
    run("export", source)
    with viewer(glb) as window:
        window.says("10 pieces")
        glb.write_bytes(glb.read_bytes()[:500])
        window.says("not a whole .glb")
        glb.unlink()
        window.says("no such file")
        source.write_text(source.read_text(encoding="utf-8") + '"石" = "0-0"\n', encoding="utf-8")
        run("export", source)
        window.says("11 pieces")
        window.press("b")
        window.says("id 10")
        assert "not reloaded" in window.quit()


def test_walking_the_example_maze(run, folder):
    maze = ROOT / "examples" / "maze"
    build = "level", maze / "blocks.toml", maze / "maze.toml", "-o", "out", "--locked"
    run(*build)
    with viewer("out/maze.level.glb") as window:
        window.says("cell 1, 1, facing south")
        with window.holding("w"):
            window.says("cell 1, 5")
            with window.holding("a"):  # Into the wall at an angle, along it, and through the next opening.
                window.says("cell 3, 7")
        window.press("Tab")
        window.says("cell by cell")
        window.press("Home", "w", "w", "Left", "w", "Left", "Left")
        window.says("cell 1, 3, facing west")
        window.press("c")
        wait_for(lambda: count(window, GREEN) > 50)
        changes(window, lambda: window.press("m"))
        Path("out/maze.level.json").write_text("{}", encoding="utf-8")
        window.says("not a whole level")
        run(*build, "--bake", "--overwrite")
        window.says("cell 1, 3, facing west  |  cell by cell")
        changes(window, lambda: window.press("v"))
        window.says("from outside")
        window.quit()


@pytest.fixture
def subway(blender, folder, subway_blend):
    blender.command("level", subway_blend, ROOT / "examples" / "subway" / "loop.toml", "--format", "glb")
    return Path("build/subway/loop.level.json")


def test_riding_the_example_subway(subway):
    player = Player(read_world(subway))
    assert player.walker.feet[1] == pytest.approx(1)  # On the platform.
    press(player, "enter", *"xxx")
    hold(player, "", 8, 4)
    eyes = hold(player, "w", 12, 120)[:, :3, 3]
    assert "car 1 of 3" in str(player)
    assert np.ptp(eyes[:, 1]) > 1
    assert np.linalg.norm(np.diff(eyes, axis=0), axis=1).max() < 1.25 * (player.train.speed + 3.2) / 120

    with viewer(subway, size="480x270") as window:
        window.says("throttle 0, 0 km/h")
        window.press("Return", "x", "x", "x", "z")
        window.says("car 3 of 3  |  throttle 2, 29 km/h")
        with window.holding("w", "Shift_L"):
            window.says("car 1 of 3")
        window.press("b")
        window.says("throttle 0, 0 km/h")
        window.press("Return")
        wait_for(lambda: re.search(r"cell \d", window.title()))
        window.quit()
