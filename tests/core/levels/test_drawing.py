"""What a brush draws is what the level's text says."""

from pathlib import Path

import numpy as np
import pytest

from blocktools.levels import level_text
from blocktools.levels.building.laying_out import lay_out
from blocktools.levels.editing.aiming import Plane, aim_at
from blocktools.levels.editing.drawing import Drawing
from blocktools.levels.editing.forms import Forms
from blocktools.levels.editing.strokes import cells_between
from blocktools.levels.text.contents import Content
from blocktools.levels.text.level_reader import parse_level
from blocktools.levels.text.level_writer import survives_rewriting
from blocktools.levels.text.palette import Palette

PALETTE = Palette({"ST": "stone", "GL": "glass", "WALL": "wall"})
TEXT = """cell_chars = [1, 1]
cell_size = [2, 3, 2]
legend = { "#" = "ST", "." = ["glass"], "@" = { marker = "spawn" } }
[[layer]]
map = '''
#.
#@
'''
[[layer]]
height = 6
map = '''
#
'''
"""


def read(text):
    return parse_level(text, Path("test.toml"), PALETTE)


def placed(level):
    layout = lay_out(level, PALETTE, 1, "bottom")
    cells = np.rint(layout.straight(layout.cells) / layout.size).astype(int).tolist()
    kinds = zip(layout.tags.astype(str)[layout.variants].tolist(), layout.orientations[layout.variants].tolist())
    return dict(zip(map(tuple, cells), kinds))


@pytest.mark.parametrize("seed", range(20))
def test_any_strokes_leave_the_rest_where_it_was(seed):
    random = np.random.default_rng(seed)
    drawing = Drawing(read(TEXT), 1, "bottom")
    expected = placed(drawing.level)
    for _ in range(12):
        cells = cells_between(*random.integers(-4, 5, (2, 3)))
        tag = random.choice(["", "ST", "WALL"])
        turn = seed % 4
        drawing.put(cells, str(tag), turn) if tag else drawing.erase(cells)
        expected |= dict.fromkeys(map(tuple, cells.tolist()), (tag, turn))
        assert placed(read(level_text(drawing.level))) == {cell: each for cell, each in expected.items() if each[0]}


def test_a_ray_meets_the_first_piece_or_the_plane():
    drawing = Drawing(read(TEXT), 1, "bottom")
    aims = [([0, 0, 50], [0, 0, -1]), ([-9, 0, 7], [1, 0, 0]), ([8, 0, 50], [0, 0, -1]), ([0, 0, 50], [0, 0, 1])]
    top, side, plane, sky = (
        aim_at(drawing, np.array(start, float), np.array(way, float), Plane()) for start, way in aims
    )
    assert (top.free.tolist(), side.free.tolist(), plane.free.tolist(), sky) == ([0, 0, 3], [-1, 0, 2], [4, 0, 0], None)
    assert side.content == ("ST", 0)


def test_the_plane_is_the_ground_whatever_lies_below_it():
    drawing = Drawing(read(TEXT), 1, "bottom")
    drawing.put(np.array([[0, 0, -2]]), "ST")
    again = Drawing(read(level_text(drawing.level)), 1, "bottom")
    again.put(aim_at(again, np.array([8.0, 0, 50]), np.array([0.0, 0, -1]), Plane()).free[None], "GL")
    assert placed(again.level)[4, 0, 0] == ("GL", 0)


def test_a_level_with_a_comment_is_not_rewritten():
    assert survives_rewriting(TEXT, read(TEXT))
    assert not survives_rewriting(TEXT + "# Mine.", read(TEXT))


def test_a_floor_walls_and_a_prop_share_a_cell_and_are_aimed_at_by_their_boxes():
    boxes = {"FL": (0, 0, 0, 1, 1, 0.05), "F2": (0, 0, -0.1, 1, 1, 0), "WA": (0, 0.9, 0, 1, 1, 1)}
    boxes |= {"CR": (0.3, 0.3, 0, 0.7, 0.7, 0.4), "BA": (0.2, 0.2, 0, 0.8, 0.8, 0.7)}
    drawing = Drawing(parse_level("FL..FL", Path("room.txt"), None), 1, "corner")
    cell = np.zeros((1, 3), int)
    drawing.forms = Forms({tag: np.reshape(box, (2, 3)).clip(0, 1) for tag, box in boxes.items()}, {"FL", "F2"})

    def held():
        again = parse_level(level_text(drawing.level), Path("room.toml"), None)
        assert not lay_out(again, Palette({}), 1, "corner").shifts.any()
        return sorted(filter(None, (layer.map[0, 0] for layer in again.layers)))

    aim = aim_at(drawing, np.array([1.5, -4.5, 5]), np.array([0.0, 1, -1]), Plane())
    assert aim.content == ("FL", 0)
    assert aim.free.tolist() == [1, 0, 0]
    for tag, turn in (("WA", 0), ("WA", 1), ("WA", 0), ("CR", 0), ("BA", 0), ("F2", 0)):
        drawing.put(cell, tag, turn)
    assert held() == ["BA", "F2", "WA", "WA>"]
    drawing.erase(cell, Content("WA", 1))
    assert held() == ["BA", "F2", "WA"]
