"""The MeshLibrary and the scenes, in Godot itself."""

import json
from pathlib import Path

import numpy as np
import pytest
from support import art
from support.engines import godot
from support.gltf import Glb, files_in
from support.levels import block_kit, level_file, track, world_triangles
from support.programs import ROOT

pytestmark = pytest.mark.usefixtures("folder")
DUNGEON = ROOT / "examples/dungeon"


def test_a_painted_map_shows_the_same_after_renaming_removing_and_adding(run):
    def export(**tags):
        blocks = (
            f'{name} = {{ all = "0-{n}", tag = "{tag}", shape = "{shape}" }}' for name, (tag, n, shape) in tags.items()
        )
        run("export", art.block_set("\n".join(blocks)), "-o", "out", "--format", "godot")
        godot.import_files()

    export(a=("AA", 0, "cube"), b=("BB", 1, "slab"), c=("CC", 2, "stairs"))
    godot.run("""
    var map = GridMap.new()
    map.mesh_library = load("out/kit.tres")
    for item in [1, 2]:
        map.set_cell_item(Vector3i(item, 0, 0), item)
    var scene = PackedScene.new()
    scene.pack(map)
    ResourceSaver.save(scene, "painted.tscn")
    map.free()
""")
    shown = """
    var map = load("painted.tscn").instantiate()
    root.add_child(map)
    var shown = {}
    for cell in map.get_used_cells():
        var mesh = map.mesh_library.get_item_mesh(map.get_cell_item(cell))
        var image = mesh.surface_get_material(0).albedo_texture.get_image()
        var uv = mesh.surface_get_arrays(0)[Mesh.ARRAY_TEX_UV][0] * Vector2(image.get_size())
        var preview = map.mesh_library.get_item_preview(map.get_cell_item(cell)).get_size().x
        shown[cell.x] = [mesh.get_meta("tag"), mesh.get_faces().size(), image.get_pixelv(uv).to_html(), preview]
    return [shown, Array(map.mesh_library.get_item_list())]
"""
    before = godot.run(shown)
    settings = Path("out/kit.godot.png.import").read_text(encoding="utf-8")
    export(zebra=("BB", 1, "slab"), c=("CC", 2, "stairs"), new=("A1", 0, "ramp"))
    assert before[0]["1"] == ["BB", 36, bytes(art.tile(0, 1)[0, 0]).hex(), 64]
    assert before[1] == [0, 1, 2]
    assert godot.run(shown) == [before[0], [1, 2, 3]]
    assert Path("out/kit.godot.png.import").read_text(encoding="utf-8") == settings
    assert all(line in settings for line in ("uid=", "compress/mode=0\n", "detect_3d/compress_to=0\n"))


@pytest.mark.parametrize("more", ["", track([[0, 0, 0], [0, 0, 24]])])
def test_a_body_stands_on_the_dungeon_s_floor_passes_its_doorway_and_is_stopped_by_its_wall(run, more):
    Path("cellar.toml").write_text((DUNGEON / "cellar.toml").read_text(encoding="utf-8") + more, encoding="utf-8")
    run("level", DUNGEON / "crypt.toml", "cellar.toml", "-o", "out", "--format", "godot", "--locked")
    godot.import_files()
    ends = godot.run("""
    var level = load("out/cellar.level.tscn").instantiate()
    root.add_child(level)
    level.get_node("gate/gate_door").rotate_y(PI / 2)
    var ends = []
    for beside in [0, 3]:
        var body = CharacterBody3D.new()
        var shape = CollisionShape3D.new()
        shape.shape = CapsuleShape3D.new()
        body.add_child(shape)
        root.add_child(body)
        var start = level.get_node("spawn").position
        body.position = start + Vector3(beside, 1.2, 0)
        for frame in 45:
            await physics_frame
            body.velocity = level.get_node("spawn").basis.z * 7 + Vector3(0, -3, 0)
            body.move_and_slide()
        ends.append([body.is_on_floor(), body.position.y, start.z - body.position.z])
    return ends
""")
    assert ends[0] == [True, pytest.approx(1, abs=0.02), pytest.approx(5.25, abs=0.1)]
    assert ends[1] == [True, pytest.approx(1, abs=0.02), pytest.approx(3.1, abs=0.02)]


@pytest.mark.parametrize(("kit", "head"), [("", ""), ('origin = "corner"\nunit = 2', "cell_size = [3, 2.5, 4]")])
def test_grid_maps_stand_where_the_glb_has_its_pieces(run, kit, head):
    legend = '[legend]\nx = [{ piece = "stairs", rotate = [90, 90, 0] }, "ramp<"]'
    layers = "ST..SR>.x/RA^.x...SL", "x.......SR<\noffset = [0.25, 0.1, -1]", "PO\nheight = -3\nsolid = false"
    run("level", block_kit(kit), level_file(*layers, head=head, tail=legend), "-o", "out", "--format", "glb,godot")
    godot.import_files()
    found = godot.triangles("out/test.level.tscn")
    expected = world_triangles("out/test.level.glb")
    assert len(found) == len(expected)
    assert np.abs(found.mean(axis=1)[:, None] - expected.mean(axis=1)).sum(axis=2).min(axis=0).max() < 1e-3


def test_awkward_names_stay_text_and_the_bytes_stay_the_same(run):
    names = ['a"] [b', "back\\slash", "駅 $x %y", 'Object(GDScript,"script/source":"quit(3)")']
    blocks = (f'{json.dumps(name)} = {{ all = "0-0", properties = {{ note = {json.dumps(name)} }} }}' for name in names)
    kit = art.block_set("\n".join(blocks), 'name = "my kit; 駅"')
    for output in ("out", ".again"):
        run("export", kit, "-o", output, "--format", "glb,godot,luanti,glb-each")
    assert list(files_in("out").values()) == list(files_in(".again").values())
    godot.import_files()
    found = godot.run("""
    var library = load("out/my kit; 駅.tres")
    var found = []
    for item in library.get_item_list():
        found.append([library.get_item_name(item), library.get_item_mesh(item).get_meta("properties").note])
    return found
""")
    assert [label for label, _ in found] == Glb("out/my kit; 駅.glb").names
    assert {note for _, note in found} == set(names)
