"""Walking through levels that were really exported."""

import json
from math import radians

import numpy as np
import pytest
from support.playing import build, hold, press, start

from blocktools.kit.findings import InputError
from blocktools.viewer.drawing import minimap
from blocktools.viewer.player import Player
from blocktools.viewer.world import read_world

pytestmark = pytest.mark.usefixtures("folder")
RATES = [0.5, 1, 7, 30, 60, 144, 1000]
MAZE = "ST..ST..ST..ST..ST/ST..............ST/ST......ST......ST/ST..............ST/ST..ST..ST..ST..ST"


@pytest.mark.parametrize("rate", RATES)
@pytest.mark.parametrize(("wall", "face"), [("ST", 1.5), ("PA", 1.995), ("RO", 2)])
def test_a_wall_at_an_angle_is_slid_along_and_never_passed(wall, face, rate):
    player = start("//" + f"{wall}.." * 30, at=(0, 0), grids={"RO": ["..", "##"]})
    player.walker.heading = radians(30)
    body = player.world.body
    path = hold(player, "w shift", 2, rate)[:, :3, 3]
    assert path[:, 2].max() <= face - body.radius + 1e-6
    assert path[-1, 2] == pytest.approx(face - body.radius)
    assert path[-1, 0] == pytest.approx(2 * 2.5 * body.speed * 0.5)  # The wall takes nothing from this axis.


def test_no_speed_and_no_creeping_passes_a_thin_wall():
    walker = start("//PA", at=(0, 0)).walker
    walker.move(np.array([0, 0, 1e6]), 0.001)
    for _ in range(2000):
        walker.move(np.array([0, 0, 5e-5]), 0)
    assert walker.feet[2] == pytest.approx(1.995 - walker.body.radius)


@pytest.mark.parametrize("seed", range(4))
def test_wandering_never_ends_inside_a_wall(seed):
    player = start(MAZE, MAZE, at=(1, 1))
    random = np.random.default_rng(seed)
    for _ in range(150):
        player.walker.heading = random.uniform(0, 7)
        press(player, random.choice(["space", "tab", "w", "a"]))
        rate = random.choice([3, 10, 60, 240])
        hold(player, random.choice(["w shift", "w d", "s arrow_left"]), 3 / rate, rate)
        x, _, z = np.abs(player.walker.feet - (2, 0, 2))
        assert 0.7 - 1e-4 < max(x, z) < 1.3 + 1e-4


@pytest.mark.parametrize(("mark", "heading"), [("", 0), (">", 90), ("^", 180), ("<", 270)])
@pytest.mark.parametrize("origin", ["bottom", "corner"])
def test_a_grid_turns_with_its_piece(mark, heading, origin):
    player = start(f"/....RO{mark}/ST", at=(1, 1), grids={"RO": [*"...#"]}, settings=f'origin = "{origin}"')
    player.walker.heading = radians(heading)
    before = player.walker.feet.copy()
    hold(player, "w", 0.5)
    assert before[1] == pytest.approx(0.1)
    assert np.linalg.norm(player.walker.feet - before) == pytest.approx(0.25 - player.world.body.radius)


@pytest.mark.parametrize("rate", [4, 60, 500])
def test_a_slab_is_stepped_on_and_a_block_needs_a_jump(rate):
    player = start("/SL/" + "/ST" * 20, at=(0, 0))
    player.walker.heading = 0
    assert hold(player, "w", 1, rate)[:, 1, 3].max() > player.world.body.eye + 0.4
    player.walker.feet[:] = 0, 0, 2.3
    hold(player, "w", 1, rate)
    assert player.walker.feet == pytest.approx((0, 0, 2.3))
    press(player, "space")
    hold(player, "w", 1, rate)
    assert player.walker.feet[1] == pytest.approx(1)
    assert player.walker.feet[2] > 3


def test_a_ceiling_stops_a_jump_and_a_step():
    player = start("//SL", "ST/ST/ST", at=(0, 0))
    press(player, "space")
    assert hold(player, "", 1)[:, 1, 3].max() < 1
    player.walker.heading = 0
    hold(player, "w", 1)
    assert player.walker.feet == pytest.approx((0, 0, 1.3))


@pytest.mark.parametrize("rate", RATES)
def test_cell_by_cell(rate):
    player = start(MAZE, at=(1, 1))
    player.walker.heading = radians(20)
    player.walker.feet += (0.2, 0, -0.1)
    press(player, "tab", "a", "a", "a", "w", "arrow_right", "w", "d", "arrow_left", "arrow_left")
    hold(player, "", 4, rate)
    # The third step east and the step west into the pillar were refused.
    assert player.walker.feet == pytest.approx((3, 0, 1))
    assert str(player) == "test  |  cell 3, 1, facing east  |  cell by cell"
    hold(player, "d", 2, 60)
    assert player.walker.feet == pytest.approx((3, 0, 3))


def test_the_start_is_a_free_cell_and_faces_a_free_way():
    floor = "/".join(["ST.." * 5] * 5)
    for layers in ([MAZE], [floor, MAZE], [floor, MAZE, floor]):
        player = start(*layers)
        assert player.walker.feet == pytest.approx((1, min(len(layers) - 1, 1), 1))
        assert player.walker.reach(player.walker.direction(1, 0)) == pytest.approx(1)


def test_the_start_is_on_an_island_not_under_it():
    assert start("....ST\nheight = -4", "ST..ST\nheight = -1", at=(0, 0)).walker.feet[1] == 0


def test_a_reload_keeps_the_place_while_it_is_free():
    before = start(MAZE, at=(1, 1))
    before.walker.feet[:] = 3, 0, 3
    for text, expected in (
        (MAZE.replace("ST......ST", "ST........"), 3),
        (MAZE.replace("....ST/ST..ST", "ST..ST/ST..ST"), 1),
    ):
        after = start(text, at=(1, 1))
        after.take_over(before)
        assert after.walker.feet == pytest.approx((expected, 0, expected))


def test_the_map_shows_walls_with_north_up():
    pixels = minimap.floor_plan(start(MAZE, at=(1, 1)).walker, 9)
    bright = pixels[10::20, 10::20, 2] > 180
    assert ["".join(".#"[int(cell)] for cell in row[3:8]) for row in bright[3:8]] == [
        *("#####", "#...#", "#.#.#", "#...#", "#####")
    ]


@pytest.mark.parametrize(
    ("properties", "words"),
    [
        ("start = [9, 0]", "start: [9, 0] is not a [column, line] from [0, 0] to [4, 4]."),
        ('start = "door"', "is not a [column, line]"),
        ("eye_height = 0", "eye_height: 0 is not a number from 0.01"),
        ('eye_height = "tall"', "Change it under [properties]"),
    ],
)
def test_a_wrong_property_is_named(properties, words):
    with pytest.raises(InputError) as error:
        start(MAZE, properties=properties)
    assert words in str(error.value)


def test_too_many_grid_cells_are_refused():
    with pytest.raises(InputError, match="5,243,200 boxes"):
        start("RO.." * 320, grids={"RO": ["#." * 64] * 256})


def test_a_damaged_level_gives_a_finding():
    path = build(MAZE + "/RO", grids={"RO": ["#."]})
    level = json.loads(path.read_text(encoding="utf-8"))
    refused = set()
    for key in level:
        for value in (None, "x", -1, [], [[]], {}, [{"a": 1}], [99], float("nan")):
            path.write_text(json.dumps(level | {key: value}), encoding="utf-8")
            try:
                hold(Player(read_world(path)), "w", 0.05)
            except InputError:
                refused.add(key)
    assert refused >= {"version", "table", "unit", "cells", "placements", "boxes", "grids", "track"}
