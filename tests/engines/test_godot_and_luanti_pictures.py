"""A wall of lettered blocks in all 24 orientations, drawn by each engine and compared with the .egg in Panda3D."""

import itertools
from pathlib import Path

import numpy as np
import pytest
from PIL import Image
from support import art
from support.engines import godot, luanti, panda

COLUMNS, ROWS = 12, 7
MIDDLE = (COLUMNS - 1) / 2, ROWS / 2
FACES = 'front = "0-0", back = "0-1", left = "0-2", right = "1-0", top = "1-1", bottom = { tile = "1-2", rotate = 90, flip = "x" }'
BLOCKS = f"""
cube  = {{ {FACES} }}
boxes = {{ {FACES}, boxes = [[0, 0, 0, 1, 1, 0.5], [0, 0.5, 0.5, 1, 1, 1]] }}
ramp  = {{ {FACES}, shape = "ramp" }}
glass = "2-0"
water = {{ all = {{ frames = ["2-1", "2-2", "0-0"], fps = 3 }} }}
"""
ANGLES = [
    each for each in itertools.product([0, 90, 180, 270], repeat=3) if each[1] == 0 or (each[1] != 180 and not each[2])
]


@pytest.fixture
def wall(run, folder):
    """The top row has the glass and the water."""
    colors = [
        (200, 0, 0),
        (0, 200, 0),
        (0, 0, 200),
        (200, 200, 0),
        (0, 200, 200),
        (0, 0, 0),
        *[(0, 90, 200)] * 2,
        (0, 0, 0),
    ]
    pixels = np.vstack([np.hstack([art.lettered(color) for color in colors[n : n + 3]]) for n in (0, 3, 6)])
    pixels[40:46, 8:14, 3] = 0
    kit = art.block_set(BLOCKS, pixels=pixels)
    keys = list(itertools.product(["cube", "boxes", "ramp"], ANGLES))
    text = 'cell_chars = [2, 1]\n[legend]\ng = "glass"\nw = "water"\n'
    text += "".join(
        f'"{n:02}" = {{ piece = "{name}", rotate = {list(turn)} }}\n' for n, (name, turn) in enumerate(keys)
    )
    rows = ["".join(f"{n:02}" for n in range(start, start + COLUMNS)) for start in range(0, 72, COLUMNS)]
    text += "".join(f"[[layer]]\nmap = '''\n{row}\n'''\n" for row in [*rows, "00g.w." + "00" * 9])
    Path("wall.toml").write_text(text, encoding="utf-8")
    assert "warning" not in run("level", kit, "wall.toml", "-o", "out", "--format", "egg,godot,luanti")


def is_sky(picture):
    return (picture[..., ::2].min(axis=-1) > 200) & (picture[..., 1] < 60)


def cells(picture):
    """(rows, columns, 8, 8, 3): which of red, green and blue are bright, in the middle of each stroke of a letter."""
    spans = [np.flatnonzero((~is_sky(picture)).mean(axis=axis) > 0.3)[[0, -1]] for axis in (1, 0)]
    ys, xs = (
        low + (np.arange(8 * n) + 0.5) / (8 * n) * (high + 1 - low) for (low, high), n in zip(spans, (ROWS, COLUMNS))
    )
    return (picture[np.ix_(ys.astype(int), xs.astype(int))] > 100).reshape(ROWS, 8, COLUMNS, 8, 3).swapaxes(1, 2)


def in_godot():
    godot.import_files()
    return godot.pictures("out/wall.level.tscn", MIDDLE, 9, count=5)


def in_luanti():
    # Away from the border of a map block, where Luanti draws no face until the next block has come.
    place = 'core.place_schematic(vector.new(2, 2, 4), core.get_modpath("kit") .. "/schems/wall.mts")'
    middle = MIDDLE[0] + 2, MIDDLE[1] + 1.5
    return luanti.pictures("out/kit", place, middle, 9, lambda picture: 0.2 < is_sky(picture).mean() < 0.6, count=5)


@pytest.mark.parametrize("draw", [in_godot, in_luanti])
def test_each_face_is_as_in_the_egg_and_glass_has_holes_and_water_moves(wall, draw):
    eye = (MIDDLE[0], -20, MIDDLE[1])
    target = (MIDDLE[0], 0, MIDDLE[1])
    expected = cells(
        panda.render(panda.load("out/wall.level.egg"), eye, target, film=13, size=1024, background=(255, 0, 255))
    )
    pictures = draw()
    Image.fromarray(pictures[0]).save("picture.png")
    found = [cells(picture) for picture in pictures]
    wrong = (found[0] != expected).any(axis=-1).sum(axis=(2, 3))
    assert not wrong[3:].any(), wrong  # Cubes and boxes.
    assert wrong[1:3].max() <= 12, wrong  # Some samples lie on a ramp's edge, and on the edges of its slanted pixels.
    assert found[0][0, 1, 5, 5].tolist() == [True, False, True]
    assert not wrong[0, 1]
    assert len({each[0, 2].tobytes() for each in found}) > 1
