import shutil
from pathlib import Path

import bpy
import numpy as np
import pytest
from support import art, scenes
from support.gltf import Glb, exported, files_in, ids

from blocktools.blender.images.reading import decode_file
from blocktools.blocks.toml_reader import read_block_set

ops = bpy.ops.blocktools
BLOCKS = 'stone = "0-1"\nlog = { side = "1-1", ends = "1-2", tag = "LG" }\nway = { all = "2-2", shape = "stairs" }'


def generate(source="", **options):
    assert ops.generate(filepath=str(Path(source).resolve()) if source else "", **options) == {"FINISHED"}
    return bpy.context.scene.blocktools_kit.blocktools


def uvs(name):
    return [tuple(each.vector) for each in bpy.data.objects[name].data.uv_layers[0].uv]


def shown_on_top(name):
    """The UV, in tiles, at each corner of the top face, clockwise from the back left."""
    mesh = bpy.data.objects[name].data
    top = next(face for face in mesh.polygons if face.normal.z > 0.5)
    at = {mesh.vertices[mesh.loops[i].vertex_index].co[:2]: uvs(name)[i] for i in top.loop_indices}
    return [
        tuple(round(3 * part) for part in at[x, y]) for x, y in ((-0.5, 0.5), (0.5, 0.5), (0.5, -0.5), (-0.5, -0.5))
    ]


def names():
    return [
        sorted(each.keys())
        for each in (bpy.data.objects, bpy.data.meshes, bpy.data.materials, bpy.data.images, bpy.data.collections)
    ]


def test_with_nothing_chosen_it_makes_the_sample_as_the_command_does(run):
    scenes.cube("Cube")
    generate()
    ops.export()
    run("init", "-o", "plain/blocks.toml")
    run("export", "plain/blocks.toml")
    assert {p.name: data for p, data in files_in("build").items()} == {
        p.name: data for p, data in files_in("plain/build").items()
    }
    assert len({tuple(obj.location) for obj in bpy.data.objects}) == 35


def test_an_atlas_alone_gives_a_cube_for_each_tile_that_is_not_empty():
    pixels = art.grid(2, 2)
    pixels[16:, 16:] = 0
    settings = generate(art.save("my tiles.png", pixels))
    assert settings.blocks.keys() == ["tile_0_0", "tile_0_1", "tile_1_0"]
    tags = [item.tag for item in settings.blocks]
    art.save("my tiles.png", art.grid(2, 2))
    assert [item.tag for item in generate().blocks][:3] == tags
    assert len(bpy.data.objects) == 4
    settings.tile = (32, 16)
    assert generate().blocks.keys() == ["tile_0_0", "tile_1_0"]
    assert len(bpy.data.objects) == 2


def test_generating_again_updates_in_place():
    generate(art.block_set(BLOCKS))
    stone = bpy.data.objects["stoneST"]
    stone.location = (9, 9, 9)
    before = names()
    old_uvs = uvs("stoneST")
    generate()
    assert names() == before
    art.block_set(
        BLOCKS.replace('"0-1"', '{ all = "0-0", shape = "ramp" }').replace("log =", "beam =").replace("way =", "# ")
    )
    generate()
    assert names()[:2] == [["beamLG", "stoneST"]] * 2
    assert bpy.data.objects["stoneST"] == stone
    assert stone.location[:] == (9, 9, 9)
    assert uvs("stoneST") != old_uvs


def test_a_deleted_object_comes_back_and_a_renamed_one_keeps_its_name():
    settings = generate(art.block_set(BLOCKS))
    bpy.data.objects["stoneST"].select_set(True)
    bpy.ops.object.delete()
    bpy.data.objects["logLG"].name = "trunkTK"
    generate()
    assert {"stoneST", "trunkTK"} <= set(bpy.context.scene.objects.keys())
    assert settings.blocks["trunk"].tag == "TK"


def test_a_mesh_edited_by_hand_is_not_overwritten_without_asking():
    generate(art.block_set(BLOCKS))
    for name in ("stoneST", "logLG"):
        bpy.data.objects[name].data.vertices[0].co.z = 5
    art.block_set('stone = "0-0"')
    generate()
    assert sorted(bpy.data.objects.keys()) == ["logLG", "stoneST"]
    assert bpy.data.objects["stoneST"].data.vertices[0].co.z == 5
    generate(overwrite=True)
    assert bpy.data.objects["stoneST"].data.vertices[0].co.z == 0


def test_another_source_makes_another_kit_with_the_same_tags_as_alone():
    generate()
    generate(art.block_set(BLOCKS))
    assert bpy.data.collections.keys() == ["kit", "meadow"]
    assert len(bpy.data.collections["meadow"].objects) == 34
    ops.export()
    assert exported().names == ["logLG", "stoneST", "wayWA"]


def test_the_kit_shares_the_lock_of_its_block_set(run):
    path = art.block_set('zinc = "0-0"', path="sets/kit.toml")
    run("export", path)
    generate(art.block_set('apple = "0-0"\nzinc = "0-0"', path=path))
    ops.export()
    assert ids() == {"ZI": 0, "AP": 1}
    assert not Path("kit.lock.json").exists()
    run("export", path)
    assert exported().buffer == Glb("sets/build/kit/kit.glb").buffer


def test_the_mesh_follows_the_list_at_once():
    settings = generate(art.block_set(BLOCKS))
    item = settings.blocks["stone"]
    item.name = "rock"
    item.tag = "rk"
    item.shape = "slab"
    assert max(vertex.co.z for vertex in bpy.data.objects["rockRK"].data.vertices) == 0.5
    item.tag = "LG"
    assert item.tag == "RK"
    assert "logLG" in bpy.context.window_manager.blocktools.status
    item.shape = "boxes"
    item.boxes = "[[0, 0, 0, 1, 1, 0.25]]"
    item.alpha = "blend"
    ops.pick_tile(face="top", choice="2-0")
    # The tile's corners, as seen from above: top left, top right, bottom right and bottom left.
    a = (0, 1)
    b = (1, 1)
    c = (1, 0)
    d = (0, 0)
    assert shown_on_top("rockRK") == [a, b, c, d]
    ops.turn_face(face="top", how="ROTATE")
    assert shown_on_top("rockRK") == [d, a, b, c]
    ops.turn_face(face="top", how="FLIP")
    assert shown_on_top("rockRK") == [a, d, c, b]
    ops.duplicate_block()
    assert uvs("rock_2R2") == uvs("rockRK")
    ops.add_block()
    settings.active_block = 1
    ops.remove_block()
    ops.export()
    assert set(ids()) == {"RK", "R2", "BL", "WA"}
    assert exported().material("rockRK")["alphaMode"] == "BLEND"
    assert exported().volume("rockRK") == 0.25


def test_changes_in_the_panel_survive_generate_and_load_takes_the_file():
    settings = generate(art.block_set(BLOCKS))
    settings.blocks["stone"].shape = "slab"
    art.block_set(BLOCKS + '\nmore = "0-0"')
    assert generate().blocks["stone"].shape == "slab"
    assert len(settings.blocks) == 3
    ops.load_block_set(filepath=str(Path("kit.toml").resolve()))
    assert settings.blocks["stone"].shape == "cube"
    assert len(settings.blocks) == 4


def test_loading_and_saving_loses_nothing():
    every = (
        '"a b" = { all = { tile = "0-0", rotate = 90, flip = "y" }, top = "1-1", boxes = [[0, 0, 0, 0.3, 1, 1]], alpha = "mask", tag = "AB" }\n'
        'step = { side = "0-1", ends = "0-0", shape = "stairs", tag = "ST" }'
    )
    settings = (
        'name = "my kit"\ntile = [8, 12]\nmargin = 1\nspacing = 2\nunit = 0.1\norigin = "corner"\nfilter = "linear"\n'
        'color_key = "#ff01fe"\n[export]\noutput = "../models"\nformat = ["glb", "x"]\ntable = ["py"]\nfile_names = "full"\nunlit = true'
    )
    path = art.block_set(every, settings, path="sets/kit.toml").resolve()
    ops.load_block_set(filepath=str(path))
    scenes.reopen()
    ops.save_block_set(filepath=str(path.with_name("copy.toml")))
    assert read_block_set(path.with_name("copy.toml")) == read_block_set(path)


def test_the_sample_saved_as_a_block_set_builds_with_its_ids(run):
    settings = generate()
    ops.export()
    ops.remove_block()
    ops.export()
    ops.save_block_set(filepath=str(Path("sets/mine.toml").resolve()))
    run("export", "sets/mine.toml", "--locked")
    assert exported("meadow").buffer == Glb("sets/build/meadow/meadow.glb").buffer
    assert len(generate().blocks) == 33
    assert settings.atlas.endswith("mine.png")


def test_a_color_key_gives_the_same_holes_as_in_the_command(run):
    pixels = art.grid(3, 3)
    pixels[:4, 16:20] = (255, 0, 255, 255)
    generate(art.block_set(BLOCKS, 'color_key = "#ff00ff"', pixels))
    ops.export()
    from_panel = files_in("build")
    run("export", "kit.toml")
    assert exported().material("stoneST")["alphaMode"] == "MASK"
    assert from_panel[Path("build/kit/kit.png")] == Path("build/kit/kit.png").read_bytes()


def test_reloading_a_repainted_atlas(run):
    settings = generate(art.block_set(BLOCKS))
    ops.export()
    sheet = Path("build/kit/kit.png").read_bytes()
    art.save("atlas.png", art.grid(5, 3))
    assert "Reload Atlas" in run("export", status=1)
    ops.reload_atlas()
    ops.export()
    assert settings.image.size[:] == (48, 80)
    assert Path("build/kit/kit.png").read_bytes() == sheet


def test_a_folder_of_tiles_is_packed_into_the_file():
    for name in ("oak_top", "oak_side", "stone"):
        art.save(f"tiles/{name}.png", art.lettered((len(name), 0, 0)))
    generate("tiles")
    shutil.rmtree("tiles")
    scenes.reopen()
    assert generate().blocks.keys() == ["oak", "stone"]
    ops.export()
    assert {7, 8, 5} <= set(decode_file(Path("build/tiles/tiles.png"))[..., 0].ravel())


def test_painting_a_cube_gives_what_a_block_has():
    generate(art.block_set('stone = { all = { tile = "1-2", rotate = 90 } }', 'origin = "center"'))
    painted_cube("1-2", rotate="90")
    ops.export()

    def vertices(name):
        parts = [exported().corners(name, key) for key in ("POSITION", "NORMAL", "TEXCOORD_0")]
        return np.unique(np.dstack(parts).reshape(-1, 8), axis=0).tolist()

    assert vertices("boxBX") == vertices("stoneST")


def test_a_face_that_spans_tiles_keeps_the_whole_image():
    generate(art.block_set('stone = "0-0"'))
    scenes.cube("boxBX", material=bpy.data.materials["kit"], collection=bpy.data.collections["kit"])
    for uv, corner in zip(bpy.data.objects["boxBX"].data.uv_layers[0].uv, [(0, 0), (1, 0), (1, 1), (0, 1)] * 6):
        uv.vector = corner
    ops.export()
    texture = exported().material("boxBX")["pbrMetallicRoughness"]["baseColorTexture"]
    assert exported().image(texture) == Path("atlas.png").read_bytes()


def painted_cube(tile, **options):
    bpy.context.view_layer.objects.active = scenes.cube("boxBX", collection=bpy.context.scene.blocktools_kit)
    bpy.ops.object.mode_set(mode="EDIT")
    bpy.ops.mesh.select_all(action="SELECT")
    ops.paint_tile(tile=tile, **options)
    bpy.ops.object.mode_set(mode="OBJECT")


@pytest.mark.parametrize("source", ["atlas.png", "tiles"])
def test_painted_faces_stay_on_their_tile_when_the_atlas_grows(source):
    art.save("atlas.png", art.grid(2, 2))
    for number in range(4):
        art.save(f"tiles/t{number}.png", art.tile(number, 0))
    generate(source)
    painted_cube("t3" if source == "tiles" else "1-1")
    name = bpy.context.scene.blocktools_kit.name
    ops.export()
    before = Path(f"build/{name}/{name}.png").read_bytes(), exported(name).corners("boxBX", "TEXCOORD_0").tolist()
    art.save("atlas.png", art.grid(5, 3))
    art.save("tiles/a.png", art.tile(9, 9))
    ops.reload_atlas()
    ops.export()
    assert (
        Path(f"build/{name}/{name}.png").read_bytes(),
        exported(name).corners("boxBX", "TEXCOORD_0").tolist(),
    ) == before


def test_shared_settings_apply_at_once_and_bring_back_no_deleted_block():
    settings = generate(art.block_set(BLOCKS))
    bpy.data.collections["kit"].objects.unlink(bpy.data.objects["logLG"])
    settings.unit = 2
    settings.origin = "corner"
    settings.filter = "linear"
    ops.reload_atlas()
    ops.export()
    assert exported().names == ["stoneST", "wayWA"]
    assert exported().bounds("stoneST") == [0, 0, -2, 2, 2, 0]
    assert exported().json["samplers"][0]["magFilter"] == 9729


def test_images_of_one_name_make_two_kits():
    for place in ("cave", "town", "cave"):
        generate(art.save(f"{place}/atlas.png", art.grid(1, 2)))
    assert bpy.data.collections.keys() == ["atlas", "atlas_2"]
    assert bpy.context.scene.blocktools_kit.name == "atlas"


def test_another_tile_size_keeps_what_was_worked_on():
    settings = generate(art.save("atlas.png", art.grid(2, 2)))
    settings.blocks[0].name = "mine"
    settings.blocks[3].object.modifiers.new("Bevel", "BEVEL")
    settings.tile = (32, 32)
    assert generate().blocks.keys() == ["mine"]
    assert [obj.name[:4] for obj in bpy.data.objects] == ["mine", "tile"]


def test_removing_a_block_takes_its_collider():
    settings = generate(art.block_set(BLOCKS))
    settings.active_block = 0
    ops.add_collider()
    ops.remove_block()
    assert bpy.data.objects.keys() == ["logLG", "wayWA"]


def test_save_as_in_another_folder_keeps_the_ids(folder):
    generate()
    ops.export()
    ops.add_block()
    ops.export()
    before = ids("meadow")
    (folder / "v2").mkdir()
    bpy.ops.wm.save_as_mainfile(filepath=str(folder / "v2" / "next.blend"))
    ops.export()
    assert Glb("v2/build/meadow/meadow.glb").names == exported("meadow").names
    assert before["BL"] == 53


def test_the_panels_lock_passes_locked(run):
    generate(art.block_set(BLOCKS))
    ops.export()
    before = Path("kit.lock.json").read_bytes()
    run("export", "kit.toml", "--locked")
    assert Path("kit.lock.json").read_bytes() == before


def test_a_bad_source_changes_nothing():
    before = names()
    with pytest.raises(RuntimeError, match=r'block "stone".*outside the atlas'):
        generate(art.block_set('stone = "7-7"'))
    assert names() == before


def test_file_export_and_the_collection_exporter_save_the_place(run, folder):
    generate(art.block_set(BLOCKS))
    ops.export()
    ops.export_as(filepath=str(folder / "game" / "blocks.glb"))
    assert exported().names == Glb("game/blocks.glb").names
    shutil.rmtree("game")
    run("export")
    assert Path("game/stone.egg").exists()
    assert [path.name for path in folder.glob("*.lock.json")] == ["kit.lock.json"]

    scenes.cube("railR1", collection=scenes.collection("rails"))
    bpy.context.view_layer.active_layer_collection = bpy.context.view_layer.layer_collection.children["rails"]
    bpy.ops.collection.exporter_add(name="IO_FH_blocktools")
    bpy.data.collections["rails"].exporters[0].export_properties.filepath = "//out/rails.glb"
    bpy.ops.collection.export_all()
    shutil.rmtree("out")
    run("export")
    assert Path("out/railR1.egg").exists()


def test_every_operator_has_a_tooltip_and_undo_and_says_why_it_is_off():
    reading_only = {
        "check",
        "export",
        "export_level",
        "export_levels",
        "aim_brush",
        "adjust_brush",
        "pick_piece",
        "adjust_tile",
        "copy_cells",
        "select_cells",
        "select_all_cells",
    }
    for name in dir(ops):
        operator = getattr(ops, name)
        assert len(operator.get_rna_type().description) > 10, name
        assert "UNDO" in operator.bl_options or name in reading_only, name
        if not operator.poll():
            with pytest.raises(RuntimeError) as refusal:
                operator()
            assert "context is incorrect" not in str(refusal.value), name
