"""What Blender shows is what the game gets: Cycles draws each material, and its export."""

import random
from math import pi

import bpy
import numpy as np
import pytest
from support import art, scenes
from support.gltf import exported, files_in
from support.graphs import SQUARE, Graph, bars, difference, flat, quarters, texture

HOLES = quarters((255, 0, 0, 255))
CASES = {}


def case(warning=None):
    """A case builds a graph, and may yield before it looks at the exported material."""

    def register(build):
        CASES[build.__name__] = build, warning
        return build

    return register


def color_of(material):
    return texture(material["pbrMetallicRoughness"]["baseColorTexture"])


def metal_of(material):
    return texture(material["pbrMetallicRoughness"]["metallicRoughnessTexture"])


def corner_colors():
    return (exported().corners("cardA1", "COLOR_0").reshape(-1, 4) / 65535).round(2).tolist()


@case()
def a_packed_alpha_glows():
    g = Graph(Base_Color=(0.05, 0.05, 0.05, 1), Emission_Strength=1)
    g.wire({"Emission Color": g.image(quarters((255, 0, 0, 0)), alpha_mode="CHANNEL_PACKED")[1]})
    assert texture((yield)["emissiveTexture"])[::4, ::4, :3].sum(axis=2).tolist() == [[765, 0], [0, 0]]


@case("on a second UV map")
def light_on_a_second_uv_map():
    g = Graph()
    g.wire(
        {"Base Color": g.mix("MULTIPLY", g.image(quarters())[0], g.image(bars(), at=g.uv_map("Light", SQUARE / 2))[0])}
    )
    assert (color_of((yield)) == quarters()).all()


@case()
def a_decal_is_clear_outside_its_square():
    g = Graph(SQUARE * 3 - 1)
    g.wire(dict(zip(("Base Color", "Alpha"), g.image(quarters(), extension="CLIP"))))
    material = yield
    assert material["alphaMode"] == "MASK"
    assert (color_of(material)[..., 3] > 0).mean() == pytest.approx(1 / 9)


@case()
def a_colour_as_alpha_is_its_luminance():
    g = Graph()
    leaf = g.image([[(0, 255, 0), (0, 0, 0)]] * 2)[0]
    g.wire({"Base Color": leaf, "Alpha": leaf})
    assert color_of((yield))[0, :, 3].tolist() == [182, 0]


@case()
def one_image_in_two_nodes_as_from_an_obj():
    g = Graph()
    pixels = quarters((255, 128, 0, 200))
    color = g.image(pixels)[0]
    g.wire({"Base Color": color, "Alpha": g.node("TexImage", image=color.node.image, interpolation="Closest")[1]})
    assert (color_of((yield)) == pixels).all()


@case()
def a_fade_over_a_cut_out():
    g = Graph()
    g.wire(dict(zip(("Base Color", "Alpha"), g.image(HOLES))))
    g.surface(g.node("MixShader", {0: 0.8, 1: g.node("BsdfTransparent")[0], 2: g.shader.outputs[0]})[0])
    material = yield
    assert material["pbrMetallicRoughness"]["baseColorFactor"][3] == 0.8
    assert (color_of(material) == HOLES).all()


@case()
def a_cut_out_whose_transparent_shader_comes_second():
    g = Graph()
    color, alpha = g.image(HOLES)
    g.wire({"Base Color": color})
    g.surface(g.node("MixShader", {0: alpha, 1: g.shader.outputs[0], 2: g.node("BsdfTransparent")[0]})[0])


@case()
def gloss_is_inverted():
    g = Graph(Metallic=1)
    g.wire({"Roughness": g.node("Invert", {1: g.data(flat(25, 25, 25))})[0]})
    assert (metal_of((yield))[..., 1] == 230).all()


@case()
def an_image_without_alpha_is_opaque():
    g = Graph()
    g.wire(dict(zip(("Base Color", "Alpha"), g.image(HOLES, alpha_mode="NONE"))))
    assert "alphaMode" not in (yield)


@case()
def clear_pixels_are_black_where_alpha_is_not_used():
    g = Graph()
    g.wire({"Base Color": g.image(HOLES)[0]})


@case()
def a_light_maps_uvs_are_kept():
    g = Graph()
    g.wire({"Base Color": g.image(quarters())[0]})
    g.uv_map("Light", SQUARE / 4)
    yield
    assert exported().corners("cardA1", "TEXCOORD_1")[..., 0].max() == 0.25


@case()
def an_image_on_the_second_uv_map():
    g = Graph(Emission_Strength=1)
    g.wire(
        {
            "Base Color": g.image(quarters())[0],
            "Emission Color": g.image(bars(), at=g.uv_map("Glow", SQUARE[::-1] / 2))[0],
        }
    )
    assert (yield)["emissiveTexture"]["texCoord"] == 1


@case()
def linear_bytes_become_srgb():
    g = Graph(Emission_Strength=0.5)
    g.wire({"Base Color": g.image(flat(128, 64, 32), "Linear Rec.709")[0], "Emission Color": g.data(flat(128, 64, 32))})
    material = yield
    assert (
        color_of(material)[0, 0, :3].tolist()
        == texture(material["emissiveTexture"])[0, 0, :3].tolist()
        == [188, 137, 99]
    )


@case()
def each_image_keeps_its_mapping():
    g = Graph()
    slopes = g.data([[(200, 128, 230), (56, 128, 230)]] * 2, at=g.mapped(Scale=(4, 4, 1)))
    g.wire({"Base Color": g.image(quarters())[0], "Normal": g.bumps(slopes)})
    assert (yield)["normalTexture"]["extensions"]["KHR_texture_transform"]["scale"] == [4, 4]


@case()
def a_turned_normal_map_keeps_the_tangents_of_the_uvs():
    g = Graph()
    g.wire({"Normal": g.bumps(g.data(flat(218, 128, 218), at=g.mapped(Rotation=(0, 0, pi))))})
    yield
    assert np.allclose(exported().corners("cardA1", "TANGENT"), (1, 0, 0, 1))


@case()
def a_mask_and_a_metal_keep_their_resolution():
    g = Graph()
    g.wire({"Base Color": g.image(quarters(side=4))[0], "Alpha": g.data(bars(64, 4))})
    g.wire({"Roughness": g.data(flat(100, 100, 100)), "Metallic": g.data(bars(64, 8))})
    material = yield
    assert (color_of(material)[..., 3] == bars(64, 4)[..., 0]).all()
    assert (metal_of(material)[..., 2] == bars(64, 8)[..., 0]).all()


@case()
def packed_channels_pass_through():
    g = Graph()
    red, green, blue = g.node("SeparateColor", {0: g.data(quarters(), name="orm.png")})
    group = bpy.data.node_groups.new("glTF Material Output", "ShaderNodeTree")
    group.interface.new_socket("Occlusion", in_out="INPUT", socket_type="NodeSocketFloat")
    g.node("Group", {0: red}, node_tree=group)
    g.wire({"Roughness": green, "Metallic": blue})
    material = yield
    assert material["occlusionTexture"] == material["pbrMetallicRoughness"]["metallicRoughnessTexture"]


@case()
def one_uv_map_by_its_name_and_by_default():
    g = Graph()
    g.wire({"Base Color": g.image(quarters(), at=g.node("UVMap", uv_map="UVMap")[0])[0], "Roughness": g.data(bars())})
    yield
    assert "TEXCOORD_1" not in exported().primitives("cardA1")[0]["attributes"]


@case()
def no_specular():
    Graph(Base_Color=(0.02, 0.02, 0.1, 1), Specular_IOR_Level=0)
    assert (yield)["extensions"] == {"KHR_materials_specular": {"specularFactor": 0}}


@case()
def a_udim_tile():
    g = Graph(SQUARE * 0.8 + (1.1, 0.1))
    art.save("tile.1002.png", flat(40, 200, 40, 255).astype(np.uint8))
    color = g.image(flat(220, 40, 40), name="tile.1001.png")[0]
    color.node.image.source = "TILED"
    color.node.image.tiles.new(1002)
    g.wire({"Base Color": color})
    assert (color_of((yield)) == (40, 200, 40, 255)).all()


@case()
def opaque_vertex_alpha():
    g = Graph()
    g.wire(dict(zip(("Base Color", "Alpha"), g.paint("Col", (0.8, 0.1, 0.1, 1)))))
    assert "alphaMode" not in (yield)


@case()
def two_attributes_are_multiplied():
    g = Graph()
    g.wire(
        {
            "Base Color": g.mix(
                "MULTIPLY", g.paint("Col", (0.9, 0.3, 0.1, 1))[0], g.paint("Shade", (0.2, 0.2, 0.2, 1))[0]
            )
        }
    )
    yield
    assert corner_colors()[0] == [0.18, 0.06, 0.02, 1]


@case()
def vertex_alpha_alone():
    g = Graph()
    g.wire({"Alpha": g.paint("Col", (0, 0, 1, 0.7))[1]})
    assert (yield)["alphaMode"] == "BLEND"
    assert corner_colors()[0] == [1, 1, 1, 0.7]


@case()
def vertex_alpha_that_is_not_wired():
    g = Graph()
    color, alpha = g.image(HOLES)
    g.wire({"Base Color": g.mix("MULTIPLY", color, g.paint("Col", (1, 1, 1, 0.1))[0]), "Alpha": alpha})
    assert (yield)["alphaMode"] == "MASK"
    assert corner_colors()[0] == [1, 1, 1, 1]


@case()
def a_painted_mask_as_alpha():
    g = Graph(Base_Color=(0.8, 0.1, 0.1, 1))
    g.wire({"Alpha": g.paint("Fade", [1] * 8 + [0, 0, 0, 1] * 2)[0]})
    yield
    assert {tuple(color) for color in corner_colors()} == {(1, 1, 1, 1), (1, 1, 1, 0)}


@case()
def a_hue_shift_of_tiled_pixel_art_stays_sharp_and_tiles():
    g = Graph(SQUARE * 3)
    g.wire(
        {
            "Base Color": g.node(
                "HueSaturation", {"Hue": 0.7, "Color": g.image(quarters(), at=g.mapped(Scale=(0.5, 2, 1)))[0]}
            )[0]
        }
    )
    assert color_of((yield)).shape == (8, 8, 4)
    assert exported().json["samplers"] == [{"magFilter": 9728, "minFilter": 9986}]


@case()
def a_checker_on_uvs_past_the_square():
    g = Graph(SQUARE * 2 - 0.5)
    g.wire({"Base Color": g.node("TexChecker", {0: g.node("TexCoord")["UV"], "Scale": 3})[0]})


@case("Texture Coordinate (Object)")
def noise_on_object_coordinates():
    g = Graph()
    noise = g.node("TexNoise", {0: g.node("TexCoord")["Object"]})[1]
    g.wire({"Base Color": g.mix("OVERLAY", g.image(quarters())[0], noise, 0.3)})
    assert (color_of((yield)) == quarters()).all()


if bpy.app.version >= (5, 2):

    @case()
    def a_directx_normal_map():
        g = Graph()
        g.wire({"Normal": g.bumps(g.data(flat(128, 218, 218)), convention="DIRECTX")})
        assert texture((yield)["normalTexture"])[0, 0, :3].tolist() == [128, 37, 218]


@pytest.mark.parametrize("name", CASES)
def test_a_graph_exports_as_it_looks(run, name):
    build, warning = CASES[name]
    steps = build() or (each for each in [None])
    next(steps)
    text = run("export", "--format", "glb,egg,x")
    with pytest.raises(StopIteration):
        steps.send(exported().material("cardA1"))
    if warning:
        assert "[lost-nodes]" in text
        assert warning in text
    else:
        assert "warning" not in text
        assert difference() < 0.02


class RandomGraph(Graph):
    def __init__(self, seed):
        self.chance = random.Random(seed)
        super().__init__(SQUARE * self.chance.choice([1, 1, 2]) - self.chance.choice([0, 0, 0.5]))
        self.wire({"Base Color": self.color(2)})
        for key in self.chance.sample(["Roughness", "Metallic", "Alpha", "Emission Color", "Normal"], 2):
            value = self.color(1) if self.chance.random() < 0.4 else self.number(1)
            self.wire(
                {
                    key: self.bumps(self.data(self.pixels() // (2, 2, 4, 1) + (64, 64, 190, 0)))
                    if key == "Normal"
                    else value
                }
            )
        self.wire({"Emission Strength": 0.5 * self.shader.inputs["Emission Color"].is_linked})

    def pixels(self):
        side = self.chance.choice([4, 8, 16])
        pixels = np.random.default_rng(self.chance.getrandbits(32)).integers(0, 256, (4, 4, 4))
        pixels[..., 3] = self.chance.choice([255, pixels[..., 3], (pixels[..., 3] > 80) * 255])
        return pixels.repeat(side, 0).repeat(side, 1)

    def picture(self):
        pick = self.chance.choice
        moved = {
            "Scale": (pick([1, 2, 0.5, -1]), pick([1, 3]), 1),
            "Rotation": (0, 0, pick([0, 0, pi / 2, 0.4])),
            "Location": (pick([0, 0.25]), 0, 0),
        }
        return self.image(
            self.pixels(),
            pick(["sRGB", "sRGB", "Non-Color"]),
            self.mapped(**moved) if self.chance.random() < 0.4 else None,
            pick(["STRAIGHT", "STRAIGHT", "CHANNEL_PACKED", "NONE"]),
            interpolation=pick(["Closest", "Linear"]),
            extension=pick(["REPEAT", "REPEAT", "REPEAT", "EXTEND", "MIRROR", "CLIP"]),
        )

    def ramp(self, number):
        color = self.node("ValToRGB", {0: number})[0]
        stops = color.node.color_ramp.elements
        stops[0].position = 0.1
        stops[1].position = 0.7
        for stop in (stops.new(self.chance.random()), *stops):
            stop.color = (*(self.chance.random() for _ in "rgb"), 1)
        return color

    def curves(self, color):
        result = self.node("RGBCurve", {1: color})[0]
        result.node.mapping.curves[self.chance.randrange(4)].points.new(0.3, 0.6)
        result.node.mapping.update()
        return result

    def color(self, depth):
        def rgb():
            return (*(self.chance.random() for _ in "rgb"), 1)

        blend = self.chance.choice(["MIX", "MULTIPLY", "ADD", "OVERLAY", "SCREEN"])
        leaves = [lambda: self.picture()[0]] * 5 + [
            lambda: self.node("TexChecker", {0: self.mapped(), 1: rgb(), "Scale": 4})[0],
            lambda: self.node("TexNoise", {0: self.mapped()})[1],
        ]
        branches = [
            lambda: self.mix(blend, self.color(depth - 1), self.color(depth - 1), self.chance.random()),
            lambda: self.mix(blend, self.color(depth - 1), rgb(), self.number(depth - 1)),
            lambda: self.mix("MULTIPLY", self.color(depth - 1), rgb()),
            lambda: self.node("HueSaturation", {"Hue": self.chance.random(), "Color": self.color(depth - 1)})[0],
            lambda: self.node("Invert", {1: self.color(depth - 1)})[0],
            lambda: self.node("Gamma", {0: self.color(depth - 1), 1: 1.5})[0],
            lambda: self.ramp(self.number(depth - 1)),
            lambda: self.curves(self.color(depth - 1)),
        ]
        return self.chance.choice(leaves[:2] + branches if depth > 0 else leaves)()

    def number(self, depth):
        operation = self.chance.choice(["MULTIPLY", "SUBTRACT", "POWER", "GREATER_THAN", "MINIMUM"])
        choices = [
            lambda: self.picture()[1],
            lambda: self.node("SeparateColor", {0: self.color(depth - 1)})[self.chance.randrange(3)],
            lambda: self.node(
                "Math", {0: self.number(depth - 1), 1: self.chance.uniform(0.2, 0.8)}, operation=operation
            )[0],
        ]
        return self.chance.choice(choices[: 3 if depth > 0 else 2])()


def test_random_graphs_export_as_they_look_or_have_a_warning(run, folder):
    results = {}
    for seed in range(40):
        bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
        RandomGraph(seed)
        bpy.ops.wm.save_as_mainfile(filepath=str(folder / "kit.blend"))
        results[seed] = "warning" in run("export", "--format", "glb"), round(difference(), 4)
    assert {seed: error for seed, (is_warned, error) in results.items() if error >= 0.02 and not is_warned} == {}
    assert sum(error < 0.02 for _, error in results.values()) >= 0.95 * len(results)


@pytest.mark.parametrize("mode", ["OBJECT", "EDIT"])
def test_baking_leaves_the_scene_as_it_was_and_gives_the_same_bytes(run, mode):
    def state():
        data = bpy.data
        context = bpy.context
        kinds = (data.objects, data.meshes, data.materials, data.images, data.scenes)
        return [each.keys() for each in kinds], context.mode, context.object, context.scene.render.engine

    g = Graph()
    g.wire({"Base Color": g.node("TexNoise", {0: g.mapped()})[1]})
    bpy.context.view_layer.objects.active = bpy.data.objects["cardA1"]
    bpy.ops.object.mode_set(mode=mode)
    before = state()
    bpy.ops.blocktools.export()
    first = files_in("build")
    assert "unchanged" in run("export")
    assert files_in("build") == first
    assert state() == before


def test_a_kit_that_needs_no_baking_does_none(run, monkeypatch):
    g = Graph()
    color, alpha = g.image(HOLES, at=g.mapped(Scale=(2, 2, 1)))
    g.wire({"Base Color": g.mix("MULTIPLY", color, (1, 0.5, 0.5, 1)), "Alpha": alpha, "Roughness": g.data(bars())})
    g.wire({"Normal": g.bumps(g.data(flat(128, 128, 255)))})
    monkeypatch.setattr("blocktools.blender.materials.baking._run_cycles", None)
    run("export")
    scenes.add("bareA2", bpy.data.meshes.new("bare")).data.from_pydata(
        [(0, 0, 0), (1, 0, 0), (0, 1, 0)], [], [(0, 1, 2)]
    )
    run("export")
    assert set(exported().primitives("bareA2")[0]["attributes"]) == {"POSITION", "NORMAL"}
