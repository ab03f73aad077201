"""Moving, turning, mirroring and replacing what a level holds, with the sample's pieces."""

from collections import Counter
from dataclasses import replace
from functools import cache
from pathlib import Path

import numpy as np
import pytest

import blocktools
from blocktools.base.arrays import moves
from blocktools.blocks.source import read_kit
from blocktools.cli.host import Host
from blocktools.collision.exact_boxes import box_triangles
from blocktools.ids.lock import Lock
from blocktools.ids.resolving import KnownIds
from blocktools.kit.model import Kit, Piece
from blocktools.levels import Layer, Level, Map, Prop, level_text
from blocktools.levels.building.laying_out import lay_out
from blocktools.levels.editing import seating, selecting, strokes
from blocktools.levels.editing.aiming import Plane, aim_at
from blocktools.levels.editing.drawing import Drawing
from blocktools.levels.editing.forms import Forms
from blocktools.levels.editing.stamps import as_level, read_stamp
from blocktools.levels.editing.surfaces import Surfaces
from blocktools.levels.text.level_reader import parse_level
from blocktools.levels.text.palette import Palette, Part
from blocktools.mesh.geometry import indexed_geometry
from blocktools.mesh.orientations import quarter_turns
from blocktools.pipeline import review

SEEDS = range(12)
MIRRORS = {"x": np.diag([-1, 1, 1]), "z": np.diag([1, -1, 1])}
DOWN = np.array([0.0, 0, -1])


@cache
def sample():
    kit = read_kit(Path(blocktools.__file__).with_name("sample") / "meadow.toml", Host().decode)
    kit = review(kit, KnownIds(Lock())).kit
    return kit, Palette.of(kit, Lock())


def tag(name):
    return next(piece.tag for piece in sample()[0].pieces if piece.name == name)


def drawing_of(text="cell_chars = [4, 1]\nmap = '''\n:...\n'''"):
    kit, palette = sample()
    drawing = Drawing(parse_level(text, Path("test.toml"), palette), 1, "bottom")
    drawing.forms = Forms.of(kit, palette, drawing.size, "bottom")
    return drawing


def box(first, last):
    return strokes.cells_in_box(np.array(first), np.array(last), "test")


def random_drawing(seed):
    random = np.random.default_rng(seed)
    drawing = drawing_of()
    for _ in range(25):
        name = random.choice(["stone", "oak_stairs", "brick_ramp", "stone_slab", "oak_fence", "cobble_wall"])
        orientation = 0 if name in ("oak_fence", "cobble_wall") else int(random.integers(24 if seed % 2 else 4))
        drawing.put(random.integers(0, (5, 4, 2), (2, 3)), tag(name), orientation)
    drawing.tidy()
    return drawing


def laid_out(level):
    """From its text, as an export would read it."""
    _, palette = sample()
    return lay_out(parse_level(level_text(level), Path("test.toml"), palette), palette, 1, "bottom")


def placements(level):
    layout = laid_out(level)
    poses = (moves(*layout.poses()).round(4) + 0).reshape(-1, 16).tolist()
    return Counter(zip(layout.tags.astype(str)[layout.variants].tolist(), map(tuple, poses)))


def form(level, matrix=None):
    """The corners of each placed piece, from the least of all."""
    kit, _ = sample()
    layout = laid_out(level)
    indices = {piece.tag: index for index, piece in enumerate(kit.pieces)}
    pieces = []
    for name, pose in zip(layout.tags.astype(str)[layout.variants], moves(*layout.poses())):
        points = kit.geometry.take(np.array([indices[name]])).points @ pose[:3, :3].T + pose[:3, 3]
        pieces.append(points if matrix is None else points @ matrix.T)
    least = np.vstack(pieces).min(axis=0)
    return Counter(frozenset(map(tuple, np.rint((each - least) * 64).astype(int).tolist())) for each in pieces)


def revised(drawing, change):
    """Take all out, change it and put it back, as the select tool does. The text is read again in between."""
    drawing = drawing_of(level_text(drawing.level))
    clip = drawing.take()
    drawing.remove(clip)
    drawing.paste(change(clip, drawing.forms.turner))
    drawing.tidy()
    return drawing


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize(
    "changes",
    [
        [lambda clip, turner: clip.turned(1, turner)] * 4,
        [lambda clip, turner: clip.mirrored("x", turner)] * 2,
        [lambda clip, turner: clip.mirrored("z", turner)] * 2,
        [lambda clip, _: clip.moved(np.array([-7, 9, 2])), lambda clip, _: clip.moved(np.array([7, -9, -2]))],
    ],
    ids=["four turns", "two mirrors in x", "two mirrors in z", "there and back"],
)
def test_a_round_trip_changes_nothing(seed, changes):
    drawing = random_drawing(seed)
    before = placements(drawing.level)
    for change in changes:
        drawing = revised(drawing, change)
    assert placements(drawing.level) == before


@pytest.mark.parametrize("seed", SEEDS)
def test_turned_and_mirrored_cells_have_the_turned_and_mirrored_form(seed):
    drawing = random_drawing(seed)
    level = drawing.level
    kit, _ = sample()
    turned = form(level, quarter_turns(2, 1))
    assert form(revised(drawing, lambda clip, turner: clip.turned(1, turner)).level) == turned
    assert form(level.turned(1, kit)) == turned
    for axis, matrix in MIRRORS.items():
        mirrored = form(level, matrix)
        assert form(revised(drawing, lambda clip, turner, axis=axis: clip.mirrored(axis, turner)).level) == mirrored
        assert form(level.mirrored(axis, kit)) == mirrored


def test_a_map_turns_and_mirrors_with_no_kit():
    room = Map.parse("....\nAA..BB>.\n....\nCC^.")
    assert [[room.turned(1)[x, y] for x in range(2)] for y in range(2)] == [["BB^", ""], ["AA>", "CC<"]]
    assert [[room.mirrored("x")[x, y] for x in range(2)] for y in range(2)] == [["BB<", "AA"], ["", "CC^"]]
    assert [[room.mirrored("z")[x, y] for x in range(2)] for y in range(2)] == [["CC", ""], ["AA^", "BB>"]]
    assert room.turned(1).turned(3) == room.mirrored("z").mirrored("z") == room.turned(4) == room


def test_a_fence_still_joins_in_a_map_that_was_turned_with_no_kit():
    _, palette = sample()
    turned = Map.parse("....\nFE..FE..FE..").turned(1)
    upright = Map.parse("....\nFE\n....\nFE\n....\nFE")
    first, second = (lay_out(Level("a", [Layer(each)]), palette, 1, "bottom") for each in (turned, upright))
    assert first.tags[first.variants].tolist() == second.tags[second.variants].tolist()
    assert b"FE" not in first.tags[first.variants].tolist()


def test_a_script_assembles_rooms():
    room = Level("room", [Layer(Map.parse("....\nST..ST")), Layer(Map.parse("....\nRA>"))])
    house = room.copy()
    house.paste((3, 0, 1), room.mirrored("x"))
    assert house.size == (5, 1, 3)
    assert [layer.map.find("RA<") for layer in house.layers] == [[], [], [(4, 0)]]
    assert house.copy((3, 0, 1), (2, 1, 2)).mirrored("x").layers[1].map[0, 0] == "RA>"
    with pytest.raises(IndexError):
        house.copy((3, 0, 1), (3, 1, 1))


def test_moved_fences_join_afresh_and_the_text_stays_plain():
    drawing = drawing_of()
    drawing.put(np.vstack([box((0, 0, 0), (1, 0, 0)), box((5, -3, 0), (6, -3, 0))]), "FE")
    clip = drawing.take(box((5, -3, 0), (6, -3, 0)))
    drawing.remove(clip)
    drawing.paste(clip.moved(np.array([-3, 3, 0])))
    drawing.tidy()
    assert level_text(drawing.level).endswith("map = '''\nFE..FE..FE..FE..\n'''\n")


def test_a_click_selects_a_tree_without_the_ground_or_its_neighbour():
    drawing = drawing_of()
    drawing.put(box((-6, -6, 0), (6, 6, 0)), "GB")
    for x in (0, 5):
        drawing.put(box((x, 0, 1), (x, 0, 2)), "OL")
        drawing.put(box((x - 1, -1, 3), (x + 1, 1, 3)), "LE")
    tree = selecting.connected(drawing, aim_at(drawing, np.array([1.0, 0, 9]), DOWN, Plane()), Plane())
    assert (len(tree), tree.foot.tolist()) == (11, [0, 0, 1])
    stamp = Drawing(read_stamp(level_text(as_level(tree, drawing)), sample()[1]), 1, "bottom").take()
    assert not len(stamp.moved(tree.foot - stamp.foot).without(tree))


def test_replacing_keeps_each_orientation():
    drawing = random_drawing(1)
    before = placements(drawing.level)
    drawing.replace(drawing.take(), "RA", "FU")
    drawing.tidy()
    assert any(name == "RA" for name, _ in before)
    turned = {pose for name, pose in before if name == "RA"}
    assert {pose for name, pose in placements(drawing.level) if name in ("RA", "FU")} == turned
    assert "RA" not in level_text(drawing.level)


def test_a_fill_stops_at_walls_and_a_slice_looks_under_the_roof():
    drawing = drawing_of()
    drawing.put(box((-2, -2, 0), (6, 6, 0)), "GB")
    drawing.put(strokes.cells_in_walls(np.array([0, 0, 1]), np.array([4, 3, 2]), 2, "test"), "ST")
    drawing.put(box((0, 0, 3), (4, 3, 3)), "BR")
    start = np.array([2.0, 1, 9])
    assert aim_at(drawing, start, DOWN, Plane()).free.tolist() == [2, 1, 4]
    inside = aim_at(drawing, start, DOWN, Plane(1, slices=True))
    assert sorted(strokes.cells_to_fill(drawing, inside).tolist()) == box((1, 1, 1), (3, 2, 1)).tolist()


def test_a_ray_passes_over_the_low_end_of_a_ramp():
    drawing = drawing_of()
    drawing.put(np.array([[0, 0, 0]]), "RA")
    drawing.put(np.array([[3, 0, 0]]), "ST")
    along = np.array([1.0, 0, 0])
    met = [aim_at(drawing, np.array([-5, y, 0.7]), along, Plane()).content.what for y in (-0.3, 0.4)]
    assert met == ["ST", "RA"]


def test_scattering_gives_each_piece_its_share_and_is_the_same_a_second_time():
    drawing = drawing_of()
    load = strokes.Load(["ST", "GL"], density=0.5, turns_freely=True)
    load.put(drawing, box((0, 0, 0), (39, 39, 0)))
    once = placements(drawing.level)
    assert all(330 < count < 470 for count in Counter(name for name, _ in once).values())
    load.put(drawing, box((0, 0, 0), (39, 39, 0)))
    assert placements(drawing.level) == once


def thin_room():
    """Three cells each way, with a thin wall along each outer side."""
    drawing = drawing_of("map = '''\n....\n....\n'''")
    boxes = {"FL": (0, 0, 0, 1, 1, 0.05), "WA": (0, 0.9, 0, 1, 1, 1), "WI": (0, 0.9, 0, 1, 1, 1)}
    drawing.forms = Forms({name: np.reshape(each, (2, 3)) for name, each in boxes.items()}, {"FL"})
    for cells, turn in strokes.thin_walls(drawing, box((0, 0, 0), (2, 2, 0)), "WA"):
        drawing.put(cells, "WA", turn)
    return drawing


def test_thin_walls_close_a_room_that_a_fill_stays_in():
    drawing = thin_room()
    assert len(drawing.take()) == 12
    drawing.put(np.array([[6, 6, 0]]), "FL")
    aim = aim_at(drawing, np.array([1.0, 1, 9]), DOWN, Plane())
    assert sorted(strokes.cells_to_fill(drawing, aim).tolist()) == box((0, 0, 0), (2, 2, 0)).tolist()
    beside_the_left_wall = aim_at(drawing, np.array([0.0, 1, 9]), DOWN, Plane())
    assert strokes.facing(drawing, "WALL", 0, beside_the_left_wall, DOWN) == 1


def test_a_room_that_is_moved_against_another_does_not_take_its_walls():
    drawing = thin_room()
    copy = drawing.take().moved(np.array([2, 0, 0]))
    drawing.paste(copy)
    assert len(drawing.found_again(copy)) == 12


def test_replacing_walls_keeps_both_of_a_corner_but_stacks_no_floors():
    drawing = thin_room()
    drawing.put(box((0, 0, 0), (2, 2, 0)), "FL")
    drawing.replace(drawing.take(), "WA", "WI")
    assert len(drawing.take()) == 21
    drawing.replace(drawing.take(), "WI", "FL")
    assert len(drawing.take()) == 9


def test_a_fence_does_not_take_a_ramp_for_a_cube():
    assert {"ST", "RA"} & set(sample()[1].cubes) == {"ST"}


def furnished():
    drawing = drawing_of()
    drawing.put(box((0, 0, 0), (4, 3, 0)), "GB")
    drawing.put(box((0, 3, 1), (4, 3, 2)), "ST")
    drawing.level.props = [
        Prop("chest", at=(1.2, 1, -2.25), rotate=(0, 37.5, 0), scale=0.5, name="loot"),
        Prop("brick_ramp", at=(3.3, 1, -1.9), rotate=(10, 80, 0)),
        Prop(marker="spawn", at=(2, 1, -1)),
    ]
    return drawing


def test_props_go_along_and_come_back():
    drawing = furnished()
    before = set(drawing.level.props)
    turner = drawing.forms.turner
    for changes in ([lambda clip: clip.turned(1, turner)] * 4, [lambda clip: clip.mirrored("x", turner)] * 2):
        for change in changes:
            clip = drawing.take_all()
            drawing.remove(clip)
            assert drawing.level.props == []
            drawing.paste(change(clip))
        assert set(drawing.level.props) == before


def test_a_stamp_keeps_its_props_and_its_copy_gets_a_new_name():
    drawing = furnished()
    clip = drawing.take_all()
    stamp = Drawing(read_stamp(level_text(as_level(clip, drawing)), sample()[1]), 1, "bottom").take_all()
    drawing.paste(stamp.moved(clip.foot - stamp.foot + (10, 0, 0)))
    assert Prop("chest", at=(11.2, 1, -2.25), rotate=(0, 37.5, 0), scale=0.5, name="loot_2") in drawing.level.props


def test_a_named_cell_keeps_its_name_when_it_is_mirrored_or_replaced():
    drawing = drawing_of()
    turner = drawing.forms.turner
    drawing.put(np.zeros((1, 3), int), "RA", 5)
    drawing.change(drawing.take(), lambda kind: kind._replace(content=turner.with_details(kind.content, {"name": "a"})))
    drawing = revised(drawing, lambda clip, turner: clip.mirrored("x", turner))
    drawing.replace(drawing.take(), "RA", "OS")
    (kind,) = drawing.take().kinds
    assert (kind.content.entry.name, turner.tags_in(kind.content)) == ("a", ["OS"])


@pytest.mark.parametrize(
    ("start", "way", "expected"),
    [
        ((2, 0.5, 9), (0, 0, -1), (2, 0.5, 1)),
        ((0, 2.45, 9), (0, 0, -1), (0, 2.3, 1)),
        ((4, 0, 2.5), (0, 1, 0), (4, 2.3, 2.3)),
        ((0, 0, 1.05), (0, 1, 0), (0, 2.3, 1)),
        ((1.2, 2.25, 9), (0, 0, -1), (1.2, 2.25, 1.5)),
    ],
    ids=["on the floor", "by the wall", "on the wall", "low on the wall", "on a prop"],
)
def test_a_prop_rests_on_the_surface_and_in_nothing(start, way, expected):
    surfaces = Surfaces(laid_out(furnished().level), sample()[0])
    spot = surfaces.hit(np.array(start, float), np.array(way, float))
    pose = seating.seated(spot, np.array([(-0.2, -0.2, 0), (0.2, 0.2, 0.4)]), 0, 1, surfaces)
    assert pose[:3, 3] == pytest.approx(expected, abs=1e-4)


def test_a_part_counts_as_the_prop_that_brings_it():
    kit, palette = sample()
    palette = replace(palette, parts={"CH": [Part("lid", "SS", moves((0, 0, 1)))]})
    level = furnished().level
    spot = Surfaces(lay_out(level, palette, 1, "bottom"), kit).hit(np.array([1.2, 2.25, 9]), DOWN)
    assert (spot.point[2], spot.prop) == (pytest.approx(1.75), level.props[0])


def with_thick_floors():
    """A drawing with the forms of a pack whose floors are thick."""
    pieces = {
        "FL": ((0, 0, 0), (1, 1, 0.125)),
        "GR": ((0, 0, 0), (1, 1, 0.125)),
        "TA": ((0.125, 0.125, 0), (0.875, 0.875, 0.25)),
        "BA": ((-0.5, -0.5, 0), (1.5, 1.5, 2)),
        "HO": ((0, 0, 0), (1, 1, 1.5)),
        "WA": ((0, 0.95, 0), (1, 1.05, 1)),
    }
    boxes = np.array(list(pieces.values()), float) - (0.5, 0.5, 0)
    points, triangles = box_triangles(*boxes.astype(np.float32).transpose(1, 0, 2))
    runs = np.arange(len(boxes) + 1) * 8, np.arange(len(boxes) + 1) * 12
    geometry = indexed_geometry(points, points, points[:, :2], None, triangles, triangles[:, 0] * 0, runs, {})
    kit = Kit("pack", [Piece(each, each.lower(), each) for each in pieces], geometry, [], None)
    drawing = drawing_of()
    drawing.forms = Forms.of(kit, Palette({each: each.lower() for each in pieces}), drawing.size, "bottom")
    return drawing


def tags_at(drawing, cell):
    return sorted(content.what for content in drawing.contents_at(np.array(cell)))


@pytest.mark.parametrize(("piece", "stays"), [("TA", True), ("BA", True), ("WA", True), ("HO", False), ("GR", False)])
def test_only_other_ground_takes_a_floor_away(piece, stays):
    drawing = with_thick_floors()
    for each in ("FL", piece):
        drawing.put(box((0, 0, 0), (0, 0, 0)), each)
    assert tags_at(drawing, (0, 0, 0)) == sorted([piece, *["FL"] * stays])


@pytest.mark.parametrize(("piece", "expected"), [("TA", ["FL", "WA"]), ("GR", ["GR", "WA"])])
def test_replacing_swaps_a_floor_only_for_ground(piece, expected):
    drawing = with_thick_floors()
    cell = box((0, 0, 0), (0, 0, 0))
    drawing.put(cell, "FL")
    (floor,) = drawing.contents_at(cell[0])
    drawing.put(cell, "WA")
    strokes.replace_in(drawing, cell, floor, piece)
    assert tags_at(drawing, (0, 0, 0)) == expected


def test_a_house_is_selected_with_its_own_floor_and_without_the_ground():
    drawing = with_thick_floors()
    drawing.put(box((0, 0, 0), (6, 6, 0)), "GR")
    drawing.put(box((2, 2, 0), (4, 4, 0)), "FL")
    drawing.put(strokes.cells_in_walls(np.array([2, 2, 0]), np.array([4, 4, 0]), 2, "test"), "WA")
    aim = aim_at(drawing, np.array([2, 2.48, 5]), DOWN, Plane())
    selected = Counter(
        {kind.content.what: len(cells) for kind, cells in selecting.connected(drawing, aim, Plane()).parts()}
    )
    assert selected == {"WA": 8, "FL": 9}
