"""A kit with a piece for each thing that an engine could get wrong. `build` runs inside Blender."""

import numpy as np

from . import art

# Each side of a box, as seen in Blender's view of that name: where the picture's right and up point.
SIDES = {
    "front": ((1, 0, 0), (0, 0, 1)),
    "back": ((-1, 0, 0), (0, 0, 1)),
    "left": ((0, -1, 0), (0, 0, 1)),
    "right": ((0, 1, 0), (0, 0, 1)),
    "top": ((1, 0, 0), (0, 1, 0)),
    "bottom": ((1, 0, 0), (0, -1, 0)),
}
KIOSK = (-0.25, -0.75, 0), (0.5, 0.375, 0.625)  # Least and greatest corner. No mirroring or turn keeps them.
CHECKER = np.array([[(255, 0, 0, 255), (0, 0, 255, 255)], [(0, 0, 255, 255), (255, 0, 0, 255)]], np.uint8)
ORANGE, ORANGE_ON_SCREEN = (1.0, 0.2159, 0.0), (255, 128, 0)
PROPERTIES = {"kind": "wooden {crate} 箱", "health": 3, "mass": 0.5, "drops": [1, 2], "say": 'a "b" // c'}
CROWD = 2731  # Cubes of 24 vertices: 65,544, which 16 bits cannot number.
NAMES = {
    "N1": "two words",
    "N2": "dot.ted",
    "N3": "{brace}; [x]",
    "N4": "quo\"te's\\",
    "N5": "end */ /* // -- #",
    "N6": "駅の壁",
    "N7": "Case",
    "N8": "case",
    "N9": "3 <Group> & $x %s ??/",
    "EOF": "-minus, 🚇",
    "NULL": "con",
    "PI": "template",
    "NAN": "=1+1",
}


def picture(side):
    return art.tile(*divmod(list(SIDES).index(side), 3))


def build():
    import bpy

    from .scenes import add, cube, node, principled

    square = np.array([(0, 0), (1, 0), (1, 1), (0, 1)])

    def mesh(name, quads, materials, uvs=None, **fields):
        data = bpy.data.meshes.new(name)
        data.from_pydata(np.reshape(quads, (-1, 3)).tolist(), [], np.arange(4 * len(quads)).reshape(-1, 4).tolist())
        data.uv_layers.new().uv.foreach_set("vector", np.ravel([square] * len(quads) if uvs is None else uvs))
        for material in materials:
            data.materials.append(material)
        return add(name, data, **fields)

    def card(name, material):
        return mesh(name, [[(x - 0.5, 0, z) for x, z in square]], [material])

    def paint(path=None, pixels=None, closest=True, two_sided=False, **inputs):
        material, shader = principled(**inputs)
        material.use_backface_culling = not two_sided
        if path:
            image = bpy.data.images.load(str(art.save(path, pixels)))
            texture = node(material, "TexImage", shader.inputs["Base Color"], image=image)
            texture.interpolation = "Closest" if closest else "Linear"
            material.node_tree.links.new(texture.outputs["Alpha"], shader.inputs["Alpha"])
        return material

    sides = np.array([(square - 0.5) @ axes + np.cross(*axes) / 2 + 0.5 for axes in SIDES.values()])
    tiles = [(square + np.array([i % 3, 2 - i // 3])) / 3 for i in range(6)]
    letters = paint("my textures/letters.png", art.grid(3, 3))
    mesh("CubeFC", sides - (0.5, 0.5, 0), [letters], tiles)
    mesh("KioskKI", KIOSK[0] + sides * np.subtract(*KIOSK[::-1]), [letters], tiles, location=(5, 6, 7))
    places = 2 * np.column_stack(np.unravel_index(np.arange(CROWD), (14, 14, 14)))
    orange = paint(Base_Color=(*ORANGE, 1))
    mesh("CrowdCR", (places[:, None, None] + sides).reshape(-1, 4, 3), [orange])

    card("SharpSH", paint("checker.png", CHECKER))
    card("SmoothSM", paint("checker.png", CHECKER, closest=False))
    card("KanjiKA", paint("素材 集/石 の壁.png", art.tile(7, 7)))
    card("OrangeOR", orange)
    card("SheetSE", paint(Base_Color=(*ORANGE, 1), two_sided=True))
    card("GlassGL", paint(Base_Color=(1, 0, 0, 1), Alpha=0.5))
    leaf = paint("leaf.png", np.array([[(0, 255, 0, 255), (255, 0, 0, 0)]] * 2, np.uint8))
    card("LeafLE", leaf)
    card("VeilVE", paint("veil.png", np.array([[(0, 255, 0, 255), (255, 0, 0, 128)]] * 2, np.uint8)))
    card("EmberEM", paint(Base_Color=(0, 0, 0, 1), Emission_Color=(*ORANGE, 1), Emission_Strength=1))
    glow, shader = principled()
    output = shader.outputs[0].links[0].to_socket
    node(glow, "Emission", output).inputs["Color"].default_value = (*ORANGE, 1)
    card("GlowGW", glow)

    halves = [[((x + shift) / 2, 0, z) for x, z in square] for shift in (-1, 0)]
    mesh("PairPR", halves, [orange, paint("blue.png", CHECKER[:1, 1:])]).data.polygons[1].material_index = 1
    solid = leaf.copy()
    solid.node_tree.links.remove(next(link for link in solid.node_tree.links if link.to_socket.name == "Alpha"))
    unused = next(each for each in solid.node_tree.nodes if each.type == "TEX_IMAGE")
    unused.image = unused.image.copy()
    unused.image.alpha_mode = "CHANNEL_PACKED"  # Or Blender would show its clear pixels black.
    mesh("MixedMX", halves, [solid, leaf]).data.polygons[1].material_index = 1
    painted, shader = principled()
    node(painted, "VertexColor", shader.inputs["Base Color"], layer_name="paint")
    colors = mesh("PaintedPA", halves, [painted]).data.color_attributes
    colors.new("paint", "FLOAT_COLOR", "CORNER").data.foreach_set("color", [*ORANGE, 1] * 4 + [0, 0, 1, 1] * 4)

    crate = cube("CrateCT", material=orange, location=(9, 0, 0))
    for key, value in PROPERTIES.items():
        crate[key] = value
    cube("ColliderCC", 2, material=orange, parent=crate, location=(0.25, 0, 0))
    for tag, name in NAMES.items():
        card(f"{name}_{tag}", orange)
