"""`blocktools level` on flat and stacked maps."""

from pathlib import Path

import numpy as np
import pytest
from support.gltf import Glb, files_in, ids, matrix
from support.levels import block_kit, level_file, level_json, level_path, track, world_triangles
from support.programs import ROOT, command, memory_cap

from blocktools.base import limits
from blocktools.blocks.source import read_kit
from blocktools.cli.host import Host
from blocktools.kit.findings import InputError
from blocktools.levels import Layer, Level, Map, Prop, level_text, read_level
from blocktools.levels.exporting import export_level

EXAMPLES = ROOT / "examples"
pytestmark = pytest.mark.usefixtures("folder")


def test_a_plain_map_places_the_kits_meshes_at_their_ids(run):
    Path("test.txt").write_text(":...:...\nR1..TR1.\n:...:...\n:...R1..\n")
    assert "3 placed pieces" in run("level", block_kit("unit = 4"), "test.txt")
    level = level_json()
    glb = Glb(level_path("glb"))
    expected = [("R1", [0, 0, 0], [0, 0, 0]), ("TR1", [1, 0, 0], [4, 0, 0]), ("R1", [1, 1, 0], [4, 0, 4])]
    assert [(row["tag"], row["cell"], row["position"]) for row in level["placements"]] == expected
    assert [(node["mesh"], node["translation"]) for node in glb.json["nodes"]] == [
        (ids()[t], p) for t, _, p in expected
    ]
    assert [row["id"] for row in level["placements"]] == [ids()[tag] for tag, *_ in expected]
    assert glb.names == Glb("build/kit/kit.glb").names
    assert level["cells"] == {"columns": 2, "lines": 2, "size": [4, 4, 4], "center": [0, 0, 0]}
    assert Path("build/kit", level["table"]).exists()


@pytest.mark.parametrize(("origin", "low"), [("bottom", (-1, 0, -1)), ("center", (-1, -1, -1)), ("corner", (0, 0, -2))])
@pytest.mark.parametrize("bake", [[], ["--bake"]])
def test_turns_are_about_the_cells_centre(run, origin, low, bake):
    run("level", block_kit(f'unit = 2\norigin = "{origin}"'), level_file("OV..OV>.OV^.OV<."), *bake)
    level = level_json()
    high = np.add(low, (8, 2, 2)).tolist()
    fronts = [matrix(row["rotation"]) @ (0, 0, 1) for row in level["placements"]]
    assert np.allclose(fronts, [(0, 0, 1), (1, 0, 0), (0, 0, -1), (-1, 0, 0)])
    points = world_triangles().reshape(-1, 3)
    assert np.allclose([points.min(axis=0), points.max(axis=0)], [low, high])
    assert level["boxes"] == [{"min": list(low), "max": high}]
    assert level["cells"]["center"] == np.add(low, (1, 0, 1)).tolist()


def test_a_turn_that_swings_a_piece_out_of_its_cell_gets_a_warning(run):
    kit = block_kit('origin = "corner"')
    assert "off-center" not in run("level", kit, level_file("ST..OV>"))
    assert "not centred on it: OV." in run("level", kit, level_file("ST..OV>", head='origin = "bottom"'))


def test_layers_stack_unless_they_say_where_they_are(run):
    layers = "ST", "ST", "PO\nheight = 0.5\noffset = [0.25, 0, -0.5]\nsolid = false", "....SL"
    run("level", block_kit(), level_file(*layers, head="cell_size = [3, 2, 1]"))
    level = level_json()
    assert [row["position"] for row in level["placements"]] == [[0, 0, 0], [0, 2, 0], [0.25, 0.5, -0.5], [3, 2.5, 0]]
    assert len(level["boxes"]) == 3


def test_boxes_cover_what_the_pieces_cover_and_no_more(run):
    cells = np.random.default_rng(3).choice(["....", "ST..", "ST..", "GL..", "SL.."], (3, 9, 9))
    run("level", block_kit("unit = 0.1"), level_file(*("/".join(map("".join, layer)) for layer in cells)))
    boxes = level_json()["boxes"]
    covered = np.zeros((9, 6, 9), int)
    for box in boxes:
        low, high = (np.rint(np.add(box[key], (0.05, 0, 0.05)) * (10, 20, 10)).astype(int) for key in ("min", "max"))
        covered[tuple(map(slice, low, high))] += 1
    halves = np.stack([cells != "....", (cells != "....") & (cells != "SL..")], axis=1).reshape(6, 9, 9)
    assert (covered == halves.transpose(2, 0, 1)).all()
    assert len(boxes) < 0.7 * (cells != "....").sum()


def test_layers_can_share_a_map(run):
    Path("m.txt").write_text("#.\n")
    layers = '[[layer]]\nmap = "m.txt"\nlegend = { "." = "SL" }\n[[layer]]\nmap = "m.txt"\nlegend = { "#" = "ST" }'
    Path("test.toml").write_text("cell_chars = [1, 1]\n" + layers)
    run("level", block_kit(), "test.toml")
    assert [(row["tag"], row["cell"]) for row in level_json()["placements"]] == [("SL", [1, 0, 0]), ("ST", [0, 0, 1])]


def test_all_errors_come_in_one_run_and_nothing_is_written(run):
    Path("side room.txt").write_text("ST..\n..\tST")
    level = level_file("ST..", "ST../....TR2.\nheigth = 2", tail='[[layer]]\nmap = ".\\\\side room.txt"')
    kit = block_kit()
    before = files_in()
    output = run("level", kit, level, status=1)
    line = Path(level).read_text().splitlines().index("....TR2.") + 1
    assert f"test.toml:{line}:5" in output
    assert '"TR1"' in output
    assert "side room.txt:2:3" in output
    assert 'Did you mean "height"' in output
    assert files_in() == before


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("", "has no map"),
        ("[[layer]]\nheight = 1", "layer 1: It has no map"),
        ('map = "none.txt"', "no such file"),
        ("[layer]\nmap = 'm.txt'", "[[layer]]"),
        ("layer = []", "no pieces"),
        ("map = '''\n....\n'''", "no pieces"),
        ("map = 'm.txt'\ncell_chars = [0, 1]", "cell_chars cannot be"),
        ("map = 'm.txt'\ncell_size = nan", "cell_size cannot be"),
        ("map = 'm.txt'\nchunk = 0", "chunk cannot be"),
        ("map = 'm.txt'\norigin = 'centre'", 'mean "center"'),
        ("map = 'm.txt'\n[legend]\n'#' = 'SX'", 'legend "#": The kit has no piece'),
        ("map = 'm.txt'\n[legend]\n'#' = 5", "Make it a tag"),
        ("map = 'm.txt'\n[legend]\n'.' = 'ST'", "filler"),
        ("map = 'm.txt'\n[legend]\n'壁' = 'ST'", "full-width"),
        ("[[layer]]\nmap = 'm.txt'\noffset = [1, 2]", "[x, y, z]"),
        ("map = 'm.txt'\n[track]", "points or a curve"),
        ("map = 'm.txt'\n[track]\ncurve = 'Path'", "only from a .blend"),
        ("map = 'm.txt'\n[track]\npoints = [[0, 0, 0], [1, 2]]", "point 2 cannot be"),
        ("[blocks]\nstone = '0-0'", "This is a block set"),
    ],
)
def test_a_wrong_level_file(run, text, words):
    Path("m.txt").write_text("ST")
    Path("test.toml").write_text(text, encoding="utf-8")
    assert words in run("level", block_kit(), "test.toml", status=1)


def test_a_levels_name_stays_in_the_output_folder_and_off_its_own_files(run):
    run("level", block_kit(), level_file("ST", head='name = "../up"'))
    assert level_path("glb", level_json("___up")["level"]).exists()
    Path("a.level.json").write_text("ST")
    assert "would-overwrite" in run("level", "kit.toml", "a.level.json", "-o", ".", status=1)


def test_the_same_input_gives_the_same_bytes(run):
    arguments = "level", block_kit(), level_file("ST..SR>./GL..RA<."), "--bake", "--format", "glb,egg,x"
    run(*arguments, "-o", "a")
    run(*arguments, "-o", "b")
    assert sorted(files_in("a").values()) == sorted(files_in("b").values())


@pytest.mark.parametrize(
    ("limit", "flags"),
    [
        *((limit, []) for limit in ("CELLS", "LAYERS", "PLACEMENTS", "INSTANCES")),
        ("BAKED_TRIANGLES", ["--bake"]),
        ("TEXT_TRIANGLES", ["--format", "x"]),
    ],
)
def test_limits(run, monkeypatch, limit, flags):
    monkeypatch.setattr(limits, limit, 2)
    assert "[too-large]" in run("level", block_kit(), level_file("ST..ST", "ST", "ST"), *flags, status=1)


@pytest.mark.parametrize(
    ("layers", "tail"),
    [
        (["ST" + "." * 400_000 + "/" * 400_000 + "ST"], ""),
        (["ST" + "." * 16_000, "/" * 4000 + "ST", "ST"], ""),
        (["ST.." * 5000], track([[0, 0, 0], [0, 0, 200_000]], repeat=True)),
    ],
    ids=["ragged", "layers", "track"],
)
def test_a_huge_level_is_refused_within_a_gigabyte(layers, tail):
    level = level_file(*layers, tail=tail)
    assert "[too-large]" in command("level", block_kit(), level, status=1, before=memory_cap(1024))


def test_a_level_survives_being_written_and_read():
    head = "cell_size = 2\nchunk = 8\norigin = 'corner'\n[properties]\ncars = { a = [1] }\n[legend]\n'\\' = 'ST>'"
    tail = track([[0, 0, 0], [0, 1, 9, 5]], bend=False)
    level = read_level(level_file("\\...SL<.", "PO\nname = '灯'\nheight = 0.5\nsolid = false", head=head, tail=tail))
    Path("copy.toml").write_text(level_text(level), encoding="utf-8")
    assert read_level("copy.toml") == level


def test_the_python_api_needs_no_files_for_its_maps():
    kit = read_kit(block_kit(), Host().decode)
    floor = Map.empty(3, 2)
    floor.fill((0, 0), (3, 2), "ST")
    assert "6 placed pieces" in str(export_level(kit, Level("test", [Layer(floor)]), bake=True))
    floor[2, 1] = "SX"
    with pytest.raises(InputError, match=r"cell \(2, 1\).*SX"):
        export_level(kit, Level("test", [Layer(floor)]))


@pytest.mark.parametrize(("example", "level"), [("maze", "maze"), ("voxel", "cottage")])
def test_the_examples_build(run, example, level):
    output = run("level", EXAMPLES / example / "blocks.toml", EXAMPLES / example / f"{level}.toml", "-o.", "--locked")
    assert "warning" not in output
    assert Path(f"{level}.level.glb").exists()


@pytest.mark.parametrize(
    "wrong", [{"outer_faces": "dorp"}, {"sky": "blue"}, {"chunk": 0}, {"props": [Prop("R1", at=(1, 2))]}]
)
def test_a_program_s_wrong_value_is_refused_as_a_file_s_is(wrong):
    kit = read_kit(Path(block_kit()), Host().decode)
    with pytest.raises(InputError, match="cannot be"):
        export_level(kit, Level("hall", [Layer(Map.parse("R1"))], **wrong))


def test_a_program_may_give_light_as_a_file_does_and_numbers_as_numpy_does():
    props = [Prop("R1", at=np.array([1.0, 0, 0]), scale=np.float32(2))]
    level = Level("hall", [Layer(Map.parse("R1"))], light={"sky": "#8090C0"}, props=props)
    assert (level.light, level.sky) == (True, "#8090c0")
    level.check_values()
