"""The loop with Godot's real editor: paint, save, change the kit, export."""

from pathlib import Path

import pytest
from support import art
from support.engines import godot
from support.gltf_files import Gltf
from support.levels import level_file, track

from blocktools.formats.godot.saved import painted_items

pytestmark = pytest.mark.usefixtures("folder")
BLOCKS = """
a = { all = "0-0", tag = "AA", properties = { z = 1, b = [1.5, "it's \\"x\\"\\n(é)"], c = { e = 1e-7 } } }
w = { all = { frames = ["0-1", "0-2"], fps = 3 }, tag = "WW", glow = 0.5, alpha = "blend" }
r = { all = "0-0", shape = "ramp", tag = "RR", glow = 1, alpha = "mask" }
"""
CELLS = """
    var map = load("out/test.level.tscn").instantiate().get_node("GridMap")
    root.add_child(map.get_parent())
    return map.get_used_cells().map(func(cell): return [cell.z, map.mesh_library.get_item_name(map.get_cell_item(cell))])
"""


def test_painted_cells_stay_through_three_rounds_and_nothing_is_said(run):
    level = level_file("AA")
    painted = [[0, "aAA"]]
    for number in range(4):
        more = "".join(f'n{each} = {{ all = "1-{each}", tag = "N{each}" }}\n' for each in range(number))
        assert "warning" not in run("level", art.block_set(BLOCKS + more), level, "-o", "out", "--format", "godot")
        if number < 3:
            godot.edit(
                "out/test.level.tscn",
                f'    scene.get_node("GridMap").set_cell_item(Vector3i(0, 0, {number + 1}), {number + 1})',
            )
            painted.append([number + 1, ["rRR", "wWW", "n0N0"][number]])
    assert 'uid="uid://' in Path("out/kit.tres").read_text().partition("\n")[0]
    godot.import_files()
    assert sorted(godot.run(CELLS)) == painted

    text = run("level", "kit.toml", level_file("AA..RR"), "-o", "out", "--format", "godot")
    assert "changed in Godot (GridMap). The level as it is now is test.level.new.tscn." in text
    assert sorted(godot.run(CELLS)) == painted
    Path("out/test.level.new.tscn").unlink()
    assert "warning" not in run("level", "kit.toml", "test.toml", "-o", "out", "--format", "godot")


@pytest.mark.parametrize("more", ["", track([[0, 0, 0], [0, 0, 2]])], ids=["grid", "track"])
def test_a_scene_that_was_only_saved_is_built_again(run, more):
    def build(rows):
        level = level_file(rows, tail='[legend]\nm = { marker = "spawn", properties = { a = 1 } }\n' + more)
        return run("level", art.block_set(BLOCKS), level, "-o", "out", "--format", "godot")

    build("AA..WW..WW/m...RR>")
    godot.edit("out/test.level.tscn")
    saved = Path("out/test.level.tscn").read_bytes()
    assert b"uid://" in saved
    assert "warning" not in build("AA..WW..WW/m...RR>")
    assert Path("out/test.level.tscn").read_bytes() == saved
    assert "warning" not in build("AA")
    assert b"spawn" not in Path("out/test.level.tscn").read_bytes()


def test_a_change_to_the_library_is_kept_and_named(run):
    file = Gltf()
    looks = {"normalTexture": file.texture(1), "occlusionTexture": file.texture(2), "emissiveFactor": [1, 0.5, 0]}
    file.primitive["material"] = file.add("materials", looks | {"alphaMode": "BLEND", "doubleSided": True})
    for name in ("wall", "floor"):
        file.save(f"pack/{name}.glb")
    Path("hall.txt").write_text("WA")
    export = "level", "pack", "hall.txt", "-o", "out", "--format", "godot"
    run(*export)
    godot.edit("out/hall.level.tscn", '    scene.get_node("GridMap").mesh_library.set_item_navigation_layers(1, 7)')
    assert "changed-in-godot" not in run(*export)
    assert "navigation_layers = 7" in Path("out/pack.tres").read_text()
    file.save("pack/roof.glb")
    assert "its changes to item/1/navigation_layers, is now pack.edited.tres" in run(*export)
    assert "navigation_layers = 7" in Path("out/pack.edited.tres").read_text()
    assert "roof" in Path("out/pack.tres").read_text()


@pytest.fixture
def painted(run):
    """Returns a function that exports the level again. Its scene has a cell with the ramp, which its map lacks."""

    def export(*flags, level="test.toml"):
        return run("level", "kit.toml", level, "-o", "out", "--format", "godot", *flags)

    art.block_set(BLOCKS)
    level_file("AA")
    export()
    godot.edit("out/test.level.tscn", '    scene.get_node("GridMap").set_cell_item(Vector3i(0, 0, 1), 1)')
    return export


def test_overwriting_keeps_a_copy_of_what_was_painted(painted):
    assert "is now test.level.edited.tscn" in painted("--overwrite")
    assert painted_items(Path("out/test.level.edited.tscn").read_bytes(), "kit.tres") == {0, 1}
    assert painted_items(Path("out/test.level.tscn").read_bytes(), "kit.tres") == {0}


def test_a_painted_scene_can_follow_its_renamed_level(painted):
    Path("test.toml").rename("hall.toml")
    assert "except for test.level.tscn" in painted(level="hall.toml")
    for name in ("hall.level.tscn", "hall.level.json", ".hall.level.tscn.exported"):
        Path("out", name).unlink()
    Path("out/test.level.tscn").rename("out/hall.level.tscn")
    assert "It stays as it was changed in Godot" in painted(level="hall.toml")


def test_retiring_a_painted_piece_is_a_warning(painted):
    art.block_set(BLOCKS.partition("\nr = ")[0])
    assert "test.level.tscn: It has cells with the id 1. The tag RR is retired" in painted()
