"""No work is lost, nothing private leaks, and the export shows the tiles as they are now."""

import json
from pathlib import Path

import bpy
import numpy as np
import pytest
from support import art, scenes
from support.gltf import exported, files_in, ids, table

from blocktools.blender.images.reading import decode_file, pixels_of
from blocktools.blender.read.stamps import is_edited
from blocktools.blender.workspace import state

ops = bpy.ops.blocktools
RED = np.full((16, 16, 4), (255, 0, 0, 255), np.uint8)


def generate(source):
    ops.generate(filepath=str(Path(source).resolve()))
    return bpy.context.scene.blocktools_kit.blocktools


def folder_kit():
    for number, name in enumerate(("sand", "stone")):
        art.save(f"kit/{name}.png", art.tile(number, 0))
    return generate("kit")


def shown(label):
    """The exported colour just inside the tile's corner."""
    glb = exported()
    Path("seen.png").write_bytes(glb.image(glb.material(label)["pbrMetallicRoughness"]["baseColorTexture"]))
    pixels = decode_file(Path("seen.png"))
    u, v = glb.corners(label, "TEXCOORD_0").min(axis=(0, 1))
    return pixels[int(v * pixels.shape[0] + 0.5), int(u * pixels.shape[1] + 0.5)].tolist()


def write_sheet(**tiles):
    art.save("kit.png", np.hstack(list(tiles.values())))
    frames = {name: {"frame": {"x": 16 * n, "y": 0, "w": 16, "h": 16}} for n, name in enumerate(tiles)}
    Path("kit.json").write_text(json.dumps({"frames": frames}))


def test_a_repainted_tile_of_a_folder_is_exported_although_others_came():
    folder_kit()
    art.save("kit/stone.png", RED)
    art.save("kit/ash.png", art.tile(7, 7))
    ops.export()
    assert shown("stoneST") == [255, 0, 0, 255]
    assert shown("sandSA") == art.tile(0, 0)[0, 0].tolist()


@pytest.mark.parametrize("is_packed", [False, True])
def test_a_sheet_that_was_packed_anew_keeps_each_block_on_its_tile(is_packed):
    write_sheet(sand=art.tile(0, 0), stone=art.tile(1, 0))
    settings = generate("kit.json")
    if is_packed:
        settings.image.pack()
    write_sheet(stone=RED, ash=art.tile(7, 7), sand=art.tile(0, 0))
    ops.export()
    assert shown("stoneST") == [255, 0, 0, 255]
    assert shown("sandSA") == art.tile(0, 0)[0, 0].tolist()


def test_a_doubled_canvas_is_an_error_until_the_atlas_is_reloaded(run):
    generate(art.block_set('stone = { all = "1-1", tag = "ST" }'))
    art.save("atlas.png", art.grid(6, 6))
    assert "[resized-atlas]" in run("export", status=1)
    ops.reload_atlas()
    run("export")
    assert shown("stoneST") == art.tile(1, 1)[0, 0].tolist()


def test_painting_that_was_saved_into_the_blend_goes_only_when_asked():
    image = folder_kit().image
    image.pixels = [1, 0, 0, 1] * (image.size[0] * image.size[1])
    bpy.ops.image.save_all_modified()
    scenes.reopen()
    ops.generate()
    ops.reload_atlas()
    ops.export()
    assert shown("stoneST") == [255, 0, 0, 255]
    assert not state.findings
    art.save("kit/ash.png", art.tile(7, 7))
    for operator in (ops.generate, ops.reload_atlas):
        with pytest.raises(RuntimeError, match="painted in Blender"):
            operator()
    ops.export()
    assert [finding.code for finding in state.findings] == ["painted-atlas"]
    ops.reload_atlas(overwrite=True)
    ops.export()
    assert shown("stoneST") == art.tile(1, 0)[0, 0].tolist()


def test_undoing_a_reload_brings_back_the_pixels_that_the_uvs_belong_to():
    def in_the_viewport():
        pixels = pixels_of(bpy.context.scene.blocktools_kit.blocktools.image)[::-1]
        u, v = np.mean([each.vector for each in bpy.data.objects["stoneST"].data.uv_layers[0].uv], axis=0)
        return pixels[int(v * len(pixels)), int(u * pixels.shape[1])].tolist()

    folder_kit()
    bpy.ops.ed.undo_push()
    before = in_the_viewport()
    art.save("kit/stone.png", RED)
    art.save("kit/ash.png", art.tile(7, 7))
    ops.reload_atlas()
    bpy.ops.ed.undo_push()
    assert in_the_viewport() == [255, 0, 0, 255]
    bpy.ops.ed.undo()
    assert in_the_viewport() == before
    ops.export()
    assert shown("stoneST") == [255, 0, 0, 255]  # An export reads the tiles on disk, with or without a reload.
    bpy.ops.ed.redo()
    assert in_the_viewport() == [255, 0, 0, 255]


def test_the_list_follows_the_object_that_was_clicked():
    settings = folder_kit()
    settings.active_block = 0
    bpy.context.view_layer.objects.active = bpy.data.objects["stoneST"]
    assert bpy.context.window_manager.blocktools_block == 1
    ops.remove_block()
    assert settings.blocks.keys() == ["sand"]
    assert bpy.data.objects.keys() == ["sandSA"]


@pytest.mark.parametrize(
    "work",
    [
        lambda obj: obj.data.shade_smooth(),
        lambda obj: setattr(obj.data.edges[0], "use_edge_sharp", True),
        lambda obj: setattr(obj.data.edges[0], "use_seam", True),
        lambda obj: obj.vertex_groups.new().add([0], 1, "REPLACE"),
        lambda obj: obj.shape_key_add(),
        lambda obj: obj.data.attributes.new("bevel_weight_edge", "FLOAT", "EDGE"),
    ],
)
def test_shading_and_weights_are_hand_work(work):
    item = folder_kit().blocks["stone"]
    bpy.context.view_layer.objects.active = item.object
    for mode in ("EDIT", "OBJECT"):
        bpy.ops.object.mode_set(mode=mode)
    assert not is_edited(item)
    work(item.object)
    item.shape = "slab"
    assert is_edited(item)
    assert max(vertex.co.z for vertex in item.object.data.vertices) == 1


def test_a_name_given_with_f2_outlives_changes_in_the_panel_and_new_tiles():
    settings = folder_kit()
    bpy.data.objects["sandSA"].name = "beachBE"
    ops.turn_face(face="top", how="ROTATE")
    art.save("kit/ash.png", RED)
    ops.generate()
    assert sorted(bpy.data.objects.keys()) == ["ashAS", "beachBE", "stoneST"]
    assert len(settings.blocks) == 3


def test_generate_refuses_a_long_name_before_it_deletes_anything():
    generate(art.block_set('stone = "0-0"'))
    art.block_set(f'{"x" * 300} = "0-0"')
    with pytest.raises(RuntimeError, match="cuts names"):
        ops.generate()
    assert bpy.data.objects.keys() == ["stoneST"]


def test_load_turns_off_what_the_file_no_longer_has_and_any_saved_file_loads(run):
    settings = generate(art.block_set('stone = "0-0"', "[export]\nunlit = true"))
    ops.load_block_set(filepath=str(art.block_set('stone = "0-0"').resolve()))
    assert not settings.unlit
    settings.format = set()
    ops.save_block_set(filepath=str(Path("kit.toml").resolve()))
    ops.load_block_set(filepath=str(Path("kit.toml").resolve()))
    run("export", "kit.toml")


def test_a_piece_outside_the_kit_is_named(run):
    folder_kit()
    bpy.ops.mesh.primitive_cube_add(size=1)
    bpy.context.object.name = "roofRF"
    scenes.cube("doorDO")
    assert "are left out: doorDO." in run("export")
    assert "RF" in ids()


def test_setting_the_colour_key_takes_blank_blocks_away():
    pixels = art.grid(1, 2)
    pixels[:, 16:] = (255, 0, 255, 255)
    settings = generate(art.save("kit.png", pixels))
    settings.use_color_key = True
    ops.export()
    assert len(ids()) == 1


def test_only_an_objects_own_properties_are_exported(run):
    class Private(bpy.types.PropertyGroup):
        path: bpy.props.StringProperty()

    bpy.utils.register_class(Private)
    kinds = {"group": bpy.props.PointerProperty(type=Private), "many": bpy.props.CollectionProperty(type=Private)}
    for key, declared in (kinds | {"plain": bpy.props.StringProperty()}).items():
        setattr(bpy.types.Object, key, declared)
    obj = scenes.cube("wallWA")
    obj.group.path = obj.many.add().path = obj.plain = "/home/artist/secret"
    own = {"type": "door", "color": 3, "mode": [1, 2], "scale": {"a": 1}, "cycles_a_second": 2.5, "loot": [{"a": 1}]}
    for key, value in own.items():
        obj[key] = value
    obj.property_overridable_library_set('["color"]', True)
    for key in ("group", "many", "plain"):
        delattr(bpy.types.Object, key)
    bpy.utils.unregister_class(Private)
    scenes.reopen()
    run("export")
    assert table()["pieces"][0]["properties"] == own
    assert bpy.data.objects.keys() == ["wallWA"]
    assert not any(b"secret" in data for data in files_in("build").values())


def test_a_texture_that_blender_rendered_leaves_its_path_behind(run):
    scene = bpy.context.scene
    scene.camera = scenes.add("eye", bpy.data.cameras.new("eye"))
    scene.render.engine = "CYCLES"
    scene.cycles.samples = 1
    scene.cycles.use_denoising = False
    scene.render.resolution_x = scene.render.resolution_y = 4
    scene.render.filepath = str(Path("render.png").resolve())
    bpy.ops.render.render(write_still=True)
    assert b"kit.blend" in Path("render.png").read_bytes()
    scenes.cube("wallWA", material=scenes.principled(image=scene.render.filepath)[0])
    run("export")
    assert not any(b"kit.blend" in data for data in files_in("build").values())


def test_odd_pngs_give_the_pixels_that_they_give_outside_blender():
    Path("grey.png").write_bytes(art.grey_16_bit_png())
    assert decode_file(Path("grey.png"))[0, :, 2:].tolist() == [[0, 255], [128, 0], [128, 255], [255, 255]]
    plain = art.save("a.png", RED).read_bytes()
    Path("a.png").write_bytes(art.png_with(plain, {b"iTXt": b"XML:com.adobe.xmp\0\0\0\0\0" + b"x" * 1_600_000}))
    assert (decode_file(Path("a.png")) == RED).all()


def test_the_panel_replaces_a_users_file_only_when_told_to():
    scenes.cube("wallWA")
    art.save("build/kit/kit.glb", RED)
    with pytest.raises(RuntimeError, match="did not write"):
        ops.export()
    ops.export(overwrite=True)
    assert exported().names == ["wallWA"]
