"""Water, joining pieces, orientations and collision, as a game meets them."""

import itertools
import json
from math import pi
from pathlib import Path

import numpy as np
import pytest
from support import art
from support.gltf import Glb
from support.gltf_files import Gltf
from support.levels import block_kit, level_file, level_json, level_path, world_triangles
from support.playing import hold
from support.programs import ROOT

from blocktools.viewer.player import Player
from blocktools.viewer.world import read_world

pytestmark = pytest.mark.usefixtures("folder")
DUNGEON = ROOT / "examples/dungeon"
SIDES = [(0, 1), (1, 0), (0, -1), (-1, 0)]  # Across and down a map.


def small_level(*layers, legend, head=""):
    """One character is a cell."""
    text = f"cell_chars = [1, 1]\n{head}\n[legend]\n{legend}\n"
    text += "".join("[[layer]]\nmap = '''\n" + rows.replace("/", "\n") + "\n'''\n" for rows in layers)
    Path("test.toml").write_text(text, encoding="utf-8")
    return "test.toml"


@pytest.fixture
def sample(run):
    run("init")
    return "blocks.toml"


def in_boxes(level, points):
    low, high = (np.array([box[key] for box in level["boxes"]]) for key in ("min", "max"))
    points = np.asarray(points, float)[:, None]
    return ((points > low) & (points < high)).all(axis=2).any(axis=1)


def test_a_pond_keeps_only_its_outside_and_shows_its_bed(run, sample):
    water = "/".join(["~" * 5] * 5)
    run("level", sample, small_level(water, water, water, legend='"~" = "water"'), "--bake")
    assert len(world_triangles(level_path("glb", kit="meadow"))) == 12
    assert level_json(kit="meadow")["boxes"] == []
    run("level", sample, small_level("s", "~", legend='"~" = "water"\ns = "sand"'), "--bake")
    heights = world_triangles(level_path("glb", kit="meadow"))[..., 1]
    assert (heights == 1).all(axis=1).sum() == 2  # The bed stays, and the water's underside goes.
    assert {each.get("alphaMode") for each in Glb(level_path("glb", kit="meadow")).json["materials"]} == {None, "BLEND"}


@pytest.mark.parametrize(
    ("ahead", "above", "end"),
    [("poppy", ".", (0, 3.3)), ("fence", ".", (0, 0.675)), ("stairs^", "s", (1, 3.3)), ("ramp^", "s", (1, 3.3))],
)
def test_walking_among_blocks(run, ahead, above, end):
    shapes = {"stone": "cube", "poppy": "cross", "fence": "fence", "stairs": "stairs", "ramp": "ramp"}
    kit = art.block_set("\n".join(f'{name} = {{ all = "0-0", shape = "{shape}" }}' for name, shape in shapes.items()))
    legend = f's = "stone"\nx = "{ahead}"\n"@" = {{ marker = "spawn" }}'
    run("level", kit, small_level("s/s/s/s/s", f"@/x/{above}/{above}/s", "././././s", legend=legend))
    player = Player(read_world(level_path("json")))
    hold(player, "w", 3)
    assert player.walker.feet[1] - 1 == pytest.approx(end[0], abs=1e-3)
    assert player.walker.feet[2] == pytest.approx(end[1], abs=1e-3)


def test_walking_through_the_dungeon_s_doorway_and_up_its_stairs(run):
    run("level", DUNGEON / "crypt.toml", DUNGEON / "cellar.toml", "-o", "out", "--locked")
    player = Player(read_world(Path("out/cellar.level.json")))
    assert player.walker.feet.tolist() == pytest.approx([8, 0, 16], abs=1e-3)
    assert np.cos(player.walker.heading) == pytest.approx(np.cos(pi))
    hold(player, "w", 3.9)
    assert player.walker.feet[1] == pytest.approx(2, abs=0.01)
    assert player.walker.feet[2] < 6


@pytest.mark.parametrize("family", ["oak_fence", "wall"])
@pytest.mark.parametrize("neighbours", list(itertools.product([False, True], repeat=4)))
def test_a_joining_piece_reaches_its_neighbours_and_no_further(run, sample, family, neighbours):
    rows = [list("..."), list(".x."), list("...")]
    for (across, down), is_there in zip(SIDES, neighbours):
        rows[1 + down][1 + across] = ".x"[is_there]
    level = small_level("/".join(map("".join, rows)), legend=f'x = "{family}"')
    source, unit = ([sample], 1) if family == "oak_fence" else ([DUNGEON / "crypt.toml", "--locked"], 4)
    run("level", source[0], level, *source[1:], "-o", "out", "--format", "glb")
    middles = world_triangles("out/test.level.glb") / unit - (1, 0, 1)
    own = middles[(np.abs(middles[..., ::2]) < 0.5001).all(axis=(1, 2)) & (np.ptp(middles[..., 1], axis=1) == 0)]
    reaches = [bool((own[..., ::2] @ side).max() > 0.499) for side in SIDES]
    assert reaches == list(neighbours)
    boxes = json.loads(Path("out/test.level.json").read_text(encoding="utf-8"))
    probes = [np.multiply((1 + 0.45 * across, 0.8, 1 + 0.45 * down), unit) for across, down in SIDES]
    assert in_boxes(boxes, probes).tolist() == list(neighbours)


@pytest.mark.parametrize("origin", ["bottom", "center", "corner"])
def test_all_24_orientations_stay_in_their_cell_bake_and_collide(run, origin):
    kit = art.block_set('bar = { all = "0-0", boxes = [[0, 0, 0, 0.75, 0.5, 0.25]] }', f'origin = "{origin}"')
    shapes = set()
    for angles in itertools.product([0, 90, 180, 270], repeat=3):
        if angles[1] == 0 or (angles[1] != 180 and angles[2] == 0):  # The other 40 repeat these.
            level = small_level("x", legend=f'x = {{ piece = "bar", rotate = {list(angles)} }}')
            found = []
            for flags in ([], ["--bake"]):
                run("level", kit, level, "--format", "glb", *flags)
                points = world_triangles().reshape(-1, 3)
                (box,) = level_json()["boxes"]
                found.append(np.round([points.min(axis=0), points.max(axis=0)], 4).tolist())
                assert np.allclose([box["min"], box["max"]], found[-1])
            middle = np.add(level_json()["cells"]["center"], (0, 0.5, 0))
            assert found[0] == found[1]
            assert np.abs(found[0] - middle).max() == pytest.approx(0.5)
            shapes.add(str(np.add(found[0], 0.0)))
    assert len(shapes) == 24


def test_a_choice_does_not_change_with_an_edit_elsewhere(run):
    legend = 'x = { any = ["stone", "oven", "slab"] }\nl = "leaves"'

    def tags(*rows):
        run("level", block_kit(), small_level("/".join(rows), legend=legend))
        return {tuple(each["cell"]): each["tag"] for each in level_json()["placements"]}

    before = tags(*["x" * 8] * 8)
    after = tags("l." + "x" * 9, *["x" * 8] * 8)
    assert set(before.values()) == {"ST", "OV", "SL"}
    assert {cell for cell in before if after.get(cell) != before[cell]} == {(0, 0, 0), (1, 0, 0)}


def test_a_level_carries_only_the_pieces_that_it_places(run):
    pixels = np.random.default_rng(0).integers(0, 255, (160, 320, 4), np.uint8) | np.uint8([0, 0, 0, 255])
    blocks = "\n".join(f'b{n} = {{ all = "{n // 20}-{n % 20}", tag = "B{n}" }}' for n in range(200))
    run("level", art.block_set(blocks, pixels=pixels), level_file("".join(f"B{n}." for n in range(10, 22))))
    level = Glb(level_path("glb"))
    assert sum(len(level.corners(name)) > 1 for name in level.names) == 12
    assert len(level.names) == 200
    assert level_path("glb").stat().st_size < Path("build/kit/kit.glb").stat().st_size / 4


def test_baked_hills_have_a_small_json(run):
    across, down = np.meshgrid(np.arange(128), np.arange(128))
    heights = 8 + 4 * np.sin(across / 9) + 3.9 * np.cos(down / 13)
    layers = [np.select([heights < y, heights < y + 1], [".", "g"], "s") for y in range(16)]
    level = small_level(*("/".join(map("".join, rows)) for rows in layers), legend='s = "stone"\ng = "oven"')
    run("level", block_kit(), level, "--bake", "--format", "glb")
    assert level_path("json").stat().st_size < 700_000


def test_pieces_far_larger_than_their_cells_name_the_unit_that_fits(run):
    level = small_level("xx/xx", legend='x = "floor"')
    said = run("level", DUNGEON / "models", level, "-o", "out", "--lock", "lock.json", status=1)
    assert "[wrong-unit]" in said
    assert "--unit 4" in said
    run("level", DUNGEON / "models", level, "-o", "out", "--lock", "lock.json", "--unit", "4")


def test_a_split_part_keeps_its_hinge_and_a_name_beats_a_pattern(run):
    file = Gltf()
    file.node |= {
        "name": "frame",
        "children": [file.add("nodes", {"name": "leaf", "mesh": 0, "translation": [1, 0, 0]})],
    }
    file.save("pack/hatch.glb")
    rules = '"h*" = { collision = "box", offset = [0, 0, -2] }\nhatch = { split = true, collision = "none" }'
    Path("kit.toml").write_text(f'models = "pack"\n[pieces]\n{rules}', encoding="utf-8")
    run("export", "kit.toml")
    frame, leaf = json.loads(Path("build/kit/kit.tags.json").read_text(encoding="utf-8"))["pieces"]
    assert frame["sockets"][0]["position"] == [1, 0, -2]
    assert (frame["min"], leaf["min"]) == ([0, 0, -2], [0, 0, 0])
    assert frame["collision"] == leaf["collision"] == "none"


def test_a_level_for_godot_needs_its_library_and_its_unit(run):
    run("export", block_kit(), "--format", "glb")
    assert "--format glb,godot" in run("level", "build/kit/kit.glb", level_file("ST"), "--format", "godot", status=1)
    run("export", "kit.toml", "--format", "glb,godot")
    run("level", "build/kit/kit.glb", "test.toml", "--format", "godot")
    assert "The kit's unit, or pieces" in run("export", block_kit("unit = 2"), "--format", "glb,godot")


def test_choices_differ_by_layer_and_stay_when_the_map_grows_to_the_left(run):
    def tags(*layers):
        run("level", block_kit(), level_file(*layers, tail='[legend]\nx = { any = ["ST", "OV", "R1"] }'))
        return {tuple(each["position"]): each["tag"] for each in level_json()["placements"]}

    row = "x..." * 20
    before = tags(row, row)
    assert [before[x, 0, 0] for x in range(20)] != [before[x, 1, 0] for x in range(20)]
    grown = f"/x...x...{row}\noffset = [-2, 0, -1]"
    assert before.items() <= tags("SL\nheight = -1", grown, grown).items()
