"""Node graphs in a few words, and pictures of them from Cycles. This runs inside Blender."""

from pathlib import Path

import bpy
import numpy as np

from blocktools.blender.images.reading import decode_file

from . import art, scenes
from .gltf import exported

SQUARE = np.array([(0, 0), (1, 0), (1, 1), (0, 1)], float)


def quarters(alphas=(255,) * 4, side=8):
    colors = np.column_stack([[(200, 30, 30), (30, 190, 60), (40, 50, 210), (230, 210, 40)], alphas])
    return colors.reshape(2, 2, 4).repeat(side // 2, 0).repeat(side // 2, 1)


def bars(side=16, width=2):
    return np.broadcast_to((np.arange(side) // width % 2 * 255)[None, :, None], (side, side, 3))


def flat(*color):
    return np.full((4, 4, len(color)), color)


class Graph:
    """A card that faces the front, and its material."""

    def __init__(self, uvs=SQUARE, **inputs):
        self.material, self.shader = scenes.principled(**inputs)
        self.mesh = bpy.data.meshes.new("card")
        self.mesh.from_pydata([(x - 0.5, 0, z) for x, z in SQUARE], [], [(0, 1, 2, 3)])
        self.mesh.materials.append(self.material)
        self.uv_map("UVMap", uvs)
        scenes.add("cardA1", self.mesh)

    def uv_map(self, name, uvs):
        self.mesh.uv_layers.new(name=name).uv.foreach_set("vector", np.ravel(uvs).astype(np.float32))
        return self.node("UVMap", uv_map=name)[0]

    def paint(self, name, colors):
        values = np.resize(np.array(colors, np.float32), 16)
        self.mesh.color_attributes.new(name, "FLOAT_COLOR", "CORNER").data.foreach_set("color", values)
        return self.node("VertexColor", layer_name=name)

    def node(self, kind, inputs=None, **fields):
        """Its outputs."""
        made = scenes.node(self.material, kind, **fields)
        self.wire(inputs or {}, made)
        return made.outputs

    def wire(self, inputs, node=None):
        for key, value in inputs.items():
            socket = (node or self.shader).inputs[key]
            if isinstance(value, bpy.types.NodeSocket):
                self.material.node_tree.links.new(value, socket)
            else:
                socket.default_value = value

    def surface(self, socket):
        self.wire({0: socket}, self.material.node_tree.get_output_node("ALL"))

    def image(self, pixels, space="sRGB", at=None, alpha_mode="STRAIGHT", name=None, **fields):
        pixels = np.dstack([pixels, np.full(np.shape(pixels)[:2], 255)])[..., :4].astype(np.uint8)
        image = bpy.data.images.load(str(art.save(name or f"{len(bpy.data.images)}.png", pixels)))
        image.colorspace_settings.name = space
        image.alpha_mode = alpha_mode
        return self.node("TexImage", {0: at} if at else {}, **{"image": image, "interpolation": "Closest"} | fields)

    def data(self, pixels, **options):
        return self.image(pixels, "Non-Color", **options)[0]

    def mapped(self, **values):
        return self.node("Mapping", {0: self.node("TexCoord")["UV"], **values})[0]

    def mix(self, blend, a, b, amount=1.0):
        return self.node("Mix", {0: amount, 6: a, 7: b}, data_type="RGBA", blend_type=blend)[2]

    def bumps(self, color, **fields):
        return self.node("NormalMap", {"Color": color}, **fields)[0]


def render():
    """The card, lit from above and aside, before a blue sky."""
    scene = bpy.context.scene
    scene.camera = scenes.add(
        "eye", bpy.data.cameras.new("eye"), location=(0, -3, 0.5), rotation_euler=(np.pi / 2, 0, 0)
    )
    scene.camera.data.type = "ORTHO"
    scene.camera.data.ortho_scale = 1
    scenes.add("sun", bpy.data.lights.new("sun", "SUN"), rotation_euler=(1.0, 0.4, 0.3)).data.energy = 2.5
    scene.world = bpy.data.worlds.new("sky")
    scene.world.color = (0.05, 0.1, 0.3)
    scene.render.engine = "CYCLES"
    scene.cycles.samples = 24
    scene.cycles.use_denoising = False
    scene.render.resolution_x = scene.render.resolution_y = 48
    scene.render.dither_intensity = 0
    scene.view_settings.view_transform = "Standard"
    scene.render.filepath = str(Path("render.png").resolve())
    bpy.ops.render.render(write_still=True)
    return decode_file(Path("render.png"))[..., :3] / 255


def difference():
    """Between the open file and its export, which it leaves open. The mean, from 0 to 1."""
    source = render()
    bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
    bpy.ops.import_scene.gltf(filepath=str(Path("build/kit/kit.glb").resolve()))
    return float(np.abs(render() - source).mean())


def texture(reference):
    Path("seen.png").write_bytes(exported().image(reference))
    return decode_file(Path("seen.png"))
