"""One kit with every kind of material and tile. Each engine must draw it as glTF defines it."""

from pathlib import Path

import numpy as np
import pytest
from PIL import Image
from support import art
from support.engines import godot, luanti, panda
from support.gltf_files import CORNERS, Gltf
from support.levels import level_file

from blocktools.image.png import encode_png

pytestmark = pytest.mark.usefixtures("folder")
CLAMP, MIRROR, REPEAT = 33071, 33648, 10497
SKY = 255, 0, 255
LAVA = 200, 90, 30
BLOCKS = """
stone = { all = "0-0", tag = "ST" }
glass = { all = "0-1", tag = "GL" }
lava  = { all = "0-2", tag = "LA", glow = 1.0 }
ember = { all = "0-2", tag = "EM", glow = 0.2 }
flame = { all = { frames = ["0-2", "0-2"] }, tag = "FL", glow = 0.2 }
water = { all = "0-3", tag = "WA" }
"""


def square(name, sampler=(REPEAT, REPEAT), reach=1, colors=None, **material):
    """Its image has four colours, and its UVs go from `1 - reach` to `reach`."""
    file = Gltf()
    pixels = np.uint8([[(220, 40, 40, 255), (40, 220, 40, 255)], [(40, 40, 220, 255), (220, 220, 40, 255)]])
    image = file.add(
        "images", {"bufferView": file.view(encode_png(pixels.repeat(8, 0).repeat(8, 1))), "mimeType": "image/png"}
    )
    sampler = file.add("samplers", {"magFilter": 9728, "wrapS": sampler[0], "wrapT": sampler[1]})
    texture = {"index": file.add("textures", {"source": image, "sampler": sampler})}
    attributes = file.primitive["attributes"]
    attributes["POSITION"] = file.accessor(CORNERS - np.float32([0.5, 0, 0]))
    attributes["TEXCOORD_0"] = file.accessor(CORNERS[:, :2] * np.float32(2 * reach - 1) + np.float32(1 - reach))
    attributes["TEXCOORD_1"] = file.accessor(1 - CORNERS[:, :2])
    if colors:
        attributes["COLOR_0"] = file.accessor(np.float32([colors] * 4))
    looks = {"baseColorTexture": texture, "metallicFactor": 0, "baseColorFactor": material.pop("color", [1] * 4)}
    file.primitive["material"] = file.add("materials", {"pbrMetallicRoughness": looks, **material})
    file.save(f"pack/{name}.glb")


def quarters(picture, count):
    """(count, 4, 4, 3): a row of unit squares, which is all that the picture shows."""
    is_drawn = np.abs(picture.astype(int) - SKY).sum(axis=2) > 30
    ys, xs = (np.flatnonzero(is_drawn.mean(axis=axis) > 0.02)[[0, -1]] for axis in (1, 0))
    rows, columns = (low + (np.arange(n) + 0.5) / n * (high + 1 - low) for (low, high), n in ((ys, 4), (xs, 4 * count)))
    return picture[np.ix_(rows.astype(int), columns.astype(int))].astype(int).reshape(4, count, 4, 3).swapaxes(0, 1)


def from_the_front(path, count):
    middle = (count - 1) / 2
    return panda.render(
        panda.load(path), (middle, -20, 0.5), (middle, 0, 0.5), film=count + 2, size=512, background=SKY
    )


def in_luanti(mod, count):
    place = f'core.place_schematic(vector.new(2, 2, 4), core.get_modpath("{mod}") .. "/schems/test.mts")'

    def is_ready(picture):
        return 0.5 < (np.abs(picture.astype(int) - SKY).sum(axis=2) < 30).mean() < 0.97

    return luanti.pictures(f"out/{mod}", place, (1.5 + count / 2, 2), count, is_ready)[0]


def test_materials_look_as_gltf_defines_them(run):
    square("plain")
    square("repeated", reach=1.5)
    square("mirrored", (MIRROR, MIRROR), 1.5)
    square("one_way", (REPEAT, CLAMP), 1.5)
    square("tinted", color=[0.5, 0.5, 1, 1])
    square("painted", (MIRROR, REPEAT), colors=[1, 0.25, 0.25])
    square("veiled", color=[1, 1, 1, 0.5], alphaMode="BLEND")
    names = "plain", "repeated", "mirrored", "one_way", "tinted", "painted", "veiled"
    legend = "[legend]\n" + "".join(f'{n} = "{name}"\n' for n, name in enumerate(names))
    level = level_file("".join(f"{n}..." for n in range(7)), tail=legend)
    text = run("level", "pack", level, "-o", "out", "--format", "glb,egg,godot,luanti")
    assert "neither mirrors nor clamps it, in Luanti: mirrored, one_way." in text
    assert "no vertex colours in Luanti: painted." in text

    red, green, blue, yellow = (220, 40, 40), (40, 220, 40), (40, 40, 220), (220, 220, 40)
    image = np.array([[red, green], [blue, yellow]])
    spots = {"plain": [0, 0, 1, 1], "repeat": [1, 0, 1, 0], "mirror": [0, 0, 1, 1], "clamp": [0, 0, 1, 1]}
    kinds = [("plain",) * 2, ("repeat",) * 2, ("mirror",) * 2, ("repeat", "clamp"), *[("plain",) * 2] * 3]
    expected = np.array([image[np.ix_(spots[down][::-1], spots[across])] for across, down in kinds], float)
    expected[4] *= 0.735, 0.735, 1
    expected[5] *= 1, 0.537, 0.537
    expected[6] = (expected[6] + SKY) / 2

    godot.import_files()
    pictures = {
        "godot": godot.pictures("out/test.level.tscn", (3, 0.5), 7)[0],
        "panda": from_the_front("out/test.level.egg", 7),
    }
    pictures["luanti"] = in_luanti("pack", 7)
    for engine, picture in pictures.items():
        Image.fromarray(picture).save(f"{engine}.png")
        shown = quarters(picture, 7)
        if engine == "luanti":  # It shades each side, and the findings have named the others.
            assert ((shown > 100) == (expected > 130))[[0, 1, 4]].all()
        else:
            assert np.abs(shown - expected).max(axis=(1, 2, 3)).tolist() == [pytest.approx(0, abs=12)] * 7, engine


def test_glow_keeps_its_hue_and_a_lake_has_no_faces_inside(run):
    pixels = np.full((16, 64, 4), 255, np.uint8)
    pixels[..., :3] = np.repeat([(90, 90, 90), (0, 200, 200), LAVA, (0, 80, 200)], 16, axis=0)
    pixels[4:12, 20:28, 3] = 0
    pixels[:, 48:, 3] = 128
    level = level_file("ST..GL..LA..EM..FL..WA..WA/....................WA/....................WA")
    run("level", art.block_set(BLOCKS, pixels=pixels), level, "-o", "out", "--format", "egg,godot")
    godot.import_files()
    picture = godot.pictures("out/test.level.tscn", (3, 0.5), 7)[0]
    Image.fromarray(picture).save("godot.png")
    stone, glass, _, ember, flame, deep, shallow = quarters(picture, 7)[:, 1, 1]
    assert np.abs([stone - 90, glass - SKY, ember - flame, deep - shallow]).max() <= 3
    assert np.abs(quarters(from_the_front("out/test.level.egg", 7), 7)[2:5] - LAVA).max() <= 1


def test_a_low_cut_off_holds_in_panda3d(run):
    file = Gltf()
    image = file.add(
        "images", {"bufferView": file.view(encode_png(np.full((4, 4, 4), 80, np.uint8))), "mimeType": "image/png"}
    )
    looks = {"baseColorTexture": {"index": file.add("textures", {"source": image})}}
    file.primitive["material"] = file.add(
        "materials", {"pbrMetallicRoughness": looks, "alphaMode": "MASK", "alphaCutoff": 0.2}
    )
    run("export", file.save(), "-o", "out")
    assert (quarters(from_the_front("out/wall.egg", 1), 1) == 80).all()


def test_the_second_uv_map_reaches_godot(run):
    square("plain")
    run("export", "pack", "-o", "out", "--format", "godot")
    godot.import_files()
    first, second = godot.run("""
    var arrays = load("out/pack.tres").get_item_mesh(0).surface_get_arrays(0)
    return [Mesh.ARRAY_TEX_UV, Mesh.ARRAY_TEX_UV2].map(func(n): return Array(arrays[n]).map(func(uv): return [uv.x, uv.y]))
""")
    assert np.add(first, second).tolist() == [[1, 1]] * 4


def test_luanti_gets_a_tile_for_each_part_of_a_large_mesh_and_images_that_it_can_send(run):
    file = Gltf()
    noise = encode_png(np.random.default_rng(0).integers(0, 256, (2200, 2200, 4), np.uint8))
    image = file.add("images", {"bufferView": file.view(noise), "mimeType": "image/png"})
    texture = {"baseColorTexture": {"index": file.add("textures", {"source": image})}}
    points = file.accessor(np.random.default_rng(0).random((66_000, 3), np.float32) / 50)
    large = {"attributes": {"POSITION": points}, "material": file.add("materials", {"name": "a"})}
    file.primitive["material"] = file.add("materials", {"name": "b", "pbrMetallicRoughness": texture})
    file.json["meshes"][0]["primitives"].insert(0, large)
    assert "is made smaller" in run("export", file.save().parent, "-o", "out", "--format", "luanti")
    tiles = luanti.serve("out/pack", 'return core.registered_nodes["pack:wall"].tiles')
    assert len(tiles) == Path("out/pack/models/pack_wall.x").read_text().count("MeshMaterialList") == 3
    assert ["png" in tile["name"] for tile in tiles] == [False, False, True]
    assert max(path.stat().st_size for path in Path("out/pack/textures").iterdir()) < 16_700_000


def test_a_door_fills_two_nodes_and_a_fence_joins_a_wall_in_luanti(run):
    blocks = """
door  = { all = "0-0", shape = "door", tag = "DO" }
fence = { all = "0-1", shape = "fence", joins = { cubes = false, with = ["wall"] } }
wall  = { all = "0-2", shape = "wall", joins = { cubes = false } }
"""
    text = run("level", art.block_set(blocks), level_file("DO>"), "-o", "out", "--format", "luanti")
    assert (text.count("not-in-luanti"), "reaches back" in text) == (1, True)
    found = luanti.serve(
        "out/kit",
        """core.place_schematic(vector.new(0, 0, 0), core.get_modpath("kit") .. "/schems/test.mts")
        core.set_node(vector.new(3, 0, 0), {name = "kit:door"})
        local built, placed = core.get_node(vector.new(0, 1, 0)), core.get_node(vector.new(3, 1, 0)).name
        core.remove_node(vector.new(3, 0, 0))
        local joins = core.registered_nodes["kit:wall"].connects_to
        return {built.name, built.param2, placed, core.get_node(vector.new(3, 1, 0)).name, joins}""",
    )
    assert found == ["kit:door__upper", 3, "kit:door__upper", "air", ["kit:wall", "kit:fence"]]
