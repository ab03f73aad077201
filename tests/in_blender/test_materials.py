from pathlib import Path

import bpy
import numpy as np
import pytest
from support import art, scenes
from support.gltf import exported
from support.scenes import cube, node, principled

from blocktools.blender.images.reading import decode_file


def pixels_of(texture):
    Path("seen.png").write_bytes(exported().image(texture))
    return decode_file(Path("seen.png"))


def color_texture(name="boxA1"):
    return exported().material(name)["pbrMetallicRoughness"]["baseColorTexture"]


def textured(path="a b/駅.png", pixels=None):
    material, shader = principled(image=art.save(path, art.grid(2, 2) if pixels is None else pixels))
    cube("boxA1", material=material)
    return material, shader, shader.inputs["Base Color"].links[0].from_node


def test_values_with_the_nodes_renamed(run):
    material, _ = principled(
        Base_Color=(0.1, 0.2, 0.3, 1),
        Alpha=0.5,
        Metallic=0.25,
        Roughness=0.75,
        Emission_Color=(1, 0.5, 0, 1),
        Emission_Strength=4,
    )
    for each in material.node_tree.nodes:
        each.name = "プリンシプルBSDF"
    material.use_backface_culling = True
    cube("boxA1", material=material)
    run("export")
    assert exported().material("boxA1") == {
        "name": "paint",
        "pbrMetallicRoughness": {
            "baseColorFactor": [0.1, 0.2, 0.3, 0.5],
            "metallicFactor": 0.25,
            "roughnessFactor": 0.75,
        },
        "emissiveFactor": [1, 0.5, 0],
        "alphaMode": "BLEND",
        "extensions": {"KHR_materials_emissive_strength": {"emissiveStrength": 4}},
    }


@pytest.mark.parametrize("packed", [False, True])
def test_an_unchanged_image_passes_through_once(run, packed):
    *_, texture = textured()
    original = art.png_with(Path("a b/駅.png").read_bytes(), level=0)  # As our own encoder would not write it.
    Path("a b/駅.png").write_bytes(art.png_with(original, {b"tEXt": b"File\0/home/artist/secret.blend"}, level=0))
    cube("otherA2", material=principled("other", image=Path("a b/駅.png").resolve())[0])
    if packed:
        for image in bpy.data.images:
            image.pack()
        Path("a b/駅.png").unlink()
    texture.interpolation = "Closest"
    texture.extension = "MIRROR"
    run("export")
    glb = exported()
    assert len(glb.json["images"]) == 1
    assert glb.image(color_texture()) == original
    assert glb.json["samplers"][0] == {"magFilter": 9728, "minFilter": 9986, "wrapS": 33648, "wrapT": 33648}
    assert glb.material("boxA1")["doubleSided"]


def test_painting_that_is_not_saved_is_exported(run):
    image = textured()[2].image
    image.pixels[:4] = (1, 0, 1, 1)
    run("export")
    assert pixels_of(color_texture())[-1, 0].tolist() == [255, 0, 255, 255]
    assert image.is_dirty


def test_a_float_image_is_exported_as_it_looks(run):
    textured()[2].image = image = bpy.data.images.new("float", 4, 4, float_buffer=True)
    image.pixels[:] = [0.2159, 0, 1, 1] * 16
    run("export")
    assert pixels_of(color_texture())[0, 0].tolist() == [128, 0, 255, 255]


def test_a_missing_image_names_its_file_and_piece(run):
    textured()
    Path("a b/駅.png").unlink()
    text = run("export", status=1)
    assert "[missing-image] boxA1" in text
    assert str(Path("a b/駅.png")) in text


def test_alpha_goes_by_the_pixels_that_a_piece_uses(run):
    pixels = art.grid(2, 2)
    pixels[:16, :, 3] = 0
    material, shader, texture = textured(pixels=pixels)
    material.node_tree.links.new(texture.outputs["Alpha"], shader.inputs["Alpha"])
    for uv in cube("solidA2", material=material).data.uv_layers[0].uv:
        uv.vector /= 2
    run("export")
    assert [exported().material(name).get("alphaMode") for name in ("boxA1", "solidA2")] == ["MASK", None]
    cut = node(material, "Math", shader.inputs["Alpha"], operation="GREATER_THAN")
    material.node_tree.links.new(texture.outputs["Alpha"], cut.inputs[0])
    cut.inputs[1].default_value = 0.25
    run("export")
    assert exported().material("solidA2")["alphaCutoff"] == 0.25


def test_separate_images_are_combined(run):
    material, shader, _ = textured()
    for key, value in (("Alpha", 100), ("Roughness", 50), ("Metallic", 200), ("Emission Color", 7)):
        image = bpy.data.images.load(
            str(art.save(f"{key}.png", np.full((4, 4, 4), (value, value, value, 255), np.uint8)))
        )
        image.colorspace_settings.is_data = key != "Emission Color"
        node(material, "TexImage", shader.inputs[key], image=image)
    shader.inputs["Emission Strength"].default_value = 1
    normals = node(material, "NormalMap", shader.inputs["Normal"])
    normals.inputs["Strength"].default_value = 0.5
    node(material, "TexImage", normals.inputs["Color"], image=bpy.data.images["Alpha.png"])
    assert "[color-only]" in run("export")
    written = exported().material("boxA1")
    assert (pixels_of(color_texture()) == art.grid(2, 2) & np.uint8([255, 255, 255, 100])).all()
    assert pixels_of(written["pbrMetallicRoughness"]["metallicRoughnessTexture"])[0, 0, 1:3].tolist() == [50, 200]
    assert pixels_of(written["emissiveTexture"])[0, 0, 0] == 7
    assert (written["alphaMode"], written["normalTexture"]["scale"]) == ("BLEND", 0.5)


def test_a_mapping_and_a_named_uv_map_are_baked_for_their_material_alone(run):
    material, _, texture = textured()
    mesh = bpy.data.objects["boxA1"].data
    mesh.materials.append(principled("plain")[0])
    mesh.polygons[0].material_index = 1
    mesh.uv_layers.new(name="second").uv.foreach_set("vector", [0.5, 0.25] * 24)
    mapping = node(material, "Mapping", texture.inputs["Vector"])
    node(material, "UVMap", mapping.inputs["Vector"], uv_map="second")
    for key, value in (("Location", (1, 0, 0)), ("Rotation", (0, 0, np.pi / 2)), ("Scale", (4, 2, 1))):
        mapping.inputs[key].default_value = value
    run("export")
    uvs = exported().corners("boxA1", "TEXCOORD_0")
    assert np.allclose(uvs[:10], (0.5, 1 - 2), atol=1e-5)
    assert len(np.unique(uvs[10:].reshape(-1, 2), axis=0)) == 4


def test_groups_reroutes_muted_nodes_and_tints_are_followed(run):
    material, shader, texture = textured()
    tree = bpy.data.node_groups.new("tint", "ShaderNodeTree")
    for side in ("INPUT", "OUTPUT"):
        tree.interface.new_socket("Color", in_out=side, socket_type="NodeSocketColor")
    kinds = ("NodeGroupInput", "NodeReroute", "ShaderNodeInvert", "ShaderNodeMix", "NodeGroupOutput")
    start, reroute, invert, mix, end = map(tree.nodes.new, kinds)
    mix.data_type = "RGBA"
    mix.blend_type = "MULTIPLY"
    invert.mute = True
    sockets = {each.identifier: each for each in (*mix.inputs, *mix.outputs)}
    sockets["Factor_Float"].default_value = 1
    sockets["B_Color"].default_value = (0.5, 0.25, 1, 1)
    outputs = start.outputs[0], reroute.outputs[0], invert.outputs[0], sockets["Result_Color"]
    for pair in zip(outputs, (reroute.inputs[0], invert.inputs["Color"], sockets["A_Color"], end.inputs[0])):
        tree.links.new(*pair)
    material.node_tree.links.new(
        texture.outputs[0], node(material, "Group", shader.inputs["Base Color"], node_tree=tree).inputs[0]
    )
    assert "warning" not in run("export")
    assert exported().material("boxA1")["pbrMetallicRoughness"]["baseColorFactor"] == [0.5, 0.25, 1, 1]
    assert color_texture()


@pytest.mark.parametrize("with_material", [True, False])
def test_vertex_colors(run, with_material):
    material, shader = principled()
    node(material, "VertexColor", shader.inputs["Base Color"])
    mesh = cube("boxA1", material=material if with_material else None).data
    mesh.color_attributes.new("paint", "FLOAT_COLOR", "POINT").data.foreach_set(
        "color", [part for vertex in mesh.vertices for part in (vertex.co.x + 0.5, 0.25, 0, 1)]
    )
    cube("plainA2")
    run("export")
    glb = exported()
    assert np.allclose(glb.corners("boxA1", "COLOR_0")[..., 0] / 65535, glb.corners("boxA1")[..., 0] + 0.5)
    assert "COLOR_0" not in glb.primitives("plainA2")[0]["attributes"]


@pytest.mark.parametrize(
    ("kind", "alpha", "unlit"), [("BsdfDiffuse", 1, False), ("Emission", 1, True), ("BsdfTransparent", 0, False)]
)
def test_bare_shaders(run, kind, alpha, unlit):
    material, shader = principled()
    node(material, kind, shader.outputs[0].links[0].to_socket).inputs["Color"].default_value = (0.5, 0.25, 0, 1)
    cube("boxA1", material=material)
    assert ("warning" in run("export")) == (kind == "BsdfTransparent")  # No format has tinted clear glass.
    written = exported().material("boxA1")
    assert written["pbrMetallicRoughness"]["baseColorFactor"] == [0.5, 0.25, 0, alpha]
    assert ("KHR_materials_unlit" in written.get("extensions", {})) == unlit


def test_a_procedural_texture_names_the_piece_and_what_was_exported(run):
    material, shader = principled()
    node(material, "TexNoise", shader.inputs["Base Color"], output=1)
    cube("boxA1", material=material)
    text = run("export")
    assert 'boxA1: material "paint"' in text
    assert "Noise Texture" in text
    assert "a plain colour" in text


def test_glass_by_transmission_is_named(run):
    cube("boxA1", material=principled(Transmission_Weight=1)[0])
    assert "cannot carry: Transmission" in run("export")


def test_an_image_nodes_own_mapping_is_baked(run):
    texture = textured()[2]
    run("export")
    before = exported().corners("boxA1", "TEXCOORD_0")[..., 0]
    texture.texture_mapping.scale = (3, 1, 1)
    run("export")
    assert np.allclose(exported().corners("boxA1", "TEXCOORD_0")[..., 0], 3 * before)


def test_a_material_on_the_object_wins_over_the_meshs(run):
    first = cube("boxA1", material=principled("red")[0])
    slot = scenes.add("copyA2", first.data).material_slots[0]
    slot.link = "OBJECT"
    slot.material = principled("blue")[0]
    run("export")
    assert [exported().material(name)["name"] for name in ("boxA1", "copyA2")] == ["red", "blue"]
