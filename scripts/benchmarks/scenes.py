"""The scenes that the benchmark exports. Each is built in the empty open file, and no two meshes are equal."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import bmesh
import bpy
import numpy as np

from blocktools.base.arrays import Array
from blocktools.blender.data.stubs import current
from blocktools.kit.naming import TagProposer

from .inputs import write_atlas, write_block_set

operators: Any = bpy.ops


def _material(image: Path | None, color: tuple[float, ...] = (1, 1, 1, 1)) -> Any:
    material: Any = bpy.data.materials.new("paint")
    if bpy.app.version < (5, 0):
        material.use_nodes = True
    material.use_backface_culling = True
    nodes = material.node_tree.nodes
    base = next(node for node in nodes if node.type == "BSDF_PRINCIPLED").inputs["Base Color"]
    base.default_value = color
    if image:
        texture = nodes.new("ShaderNodeTexImage")
        texture.image = bpy.data.images.load(str(image))
        material.node_tree.links.new(texture.outputs[0], base)
    return material


def _template(kind: str, smooth: bool, materials: list[Any], **options: Any) -> Any:
    shape: Any = bmesh.new()
    shape.loops.layers.uv.new("UVMap")
    getattr(bmesh.ops, f"create_{kind}")(shape, calc_uvs=True, **options)
    for number, face in enumerate(shape.faces):
        face.smooth = smooth
        face.material_index = number % len(materials)
    mesh = bpy.data.meshes.new("~")
    shape.to_mesh(mesh)
    for material in materials:
        mesh.materials.append(material)
    return mesh


def _copies(templates: list[Any], count: int, name: str = "piece", roughness: float = 0) -> list[Any]:
    random = np.random.default_rng(count)
    tags = TagProposer([])
    objects = []
    for number in range(count):
        mesh = templates[number % len(templates)].copy()
        points: Array = np.empty((len(mesh.vertices), 3), np.float32)
        mesh.vertices.foreach_get("co", points.ravel())
        points = points * random.uniform(0.55, 0.95, 3) + random.normal(0, roughness, points.shape)
        mesh.vertices.foreach_set("co", points.astype(np.float32).ravel())
        mesh.update()
        obj = bpy.data.objects.new(f"{name}{number:05}_{tags.propose(name)}", mesh)
        obj.location = (number % 70 * 2, number // 70 * 2, 0)
        current().scene.collection.objects.link(obj)
        objects.append(obj)
    return objects


def _textured(folder: Path) -> list[Any]:
    return [_material(write_atlas(folder / "texture.png", 256))]


def cubes(count: int, folder: Path) -> None:
    _copies([_template("cube", False, _textured(folder), size=1)], count)


def blocks(count: int, folder: Path, tile: int = 16) -> None:
    operators.blocktools.generate(filepath=str(write_block_set(folder, count, tile)))


def props(count: int, folder: Path) -> None:
    """Add smooth spheres of 3,936 triangles, with a UV seam."""
    _copies(
        [_template("uvsphere", True, _textured(folder), u_segments=48, v_segments=42, radius=0.5)],
        count,
        roughness=1e-4,
    )


def terrain(side: int, folder: Path) -> None:
    _copies([_template("grid", True, _textured(folder), x_segments=side, y_segments=side, size=50)], 1, roughness=0.01)


def mixed(folder: Path) -> None:
    """Add flat and smooth pieces of 12 to 20,000 triangles, some scaled or mirrored, and some with children."""
    paint = _textured(folder)
    templates = [_template("cube", False, paint, size=1)] * 20
    templates += [_template("cone", False, paint, segments=24, radius1=0.5, radius2=0.3, depth=1, cap_ends=True)] * 10
    templates += [_template("monkey", smooth, paint) for smooth in (False, True)] * 4
    templates += [
        _template("icosphere", smooth, paint, subdivisions=5 + smooth, radius=0.5) for smooth in (False, True)
    ]
    objects = _copies(templates, 400)
    for obj in objects[::3]:
        obj.scale = (-0.5, 0.5, 0.25)
    for parent, child in zip(objects[::8], objects[1::8]):
        child.name = "part"
        child.parent = parent


def many_materials(folder: Path) -> None:
    """Add 500 pieces with three materials each, of 201, a third of them textured."""
    random = np.random.default_rng(0)
    paints = [
        _material(None if n % 3 else write_atlas(folder / f"{n}.png", 4 + n), (*random.random(3), 1))
        for n in range(201)
    ]
    _copies(
        [
            _template("uvsphere", True, paints[n : n + 3], u_segments=12, v_segments=8, radius=0.5)
            for n in range(0, 201, 3)
        ],
        500,
    )


def modifiers(folder: Path) -> None:
    for number, obj in enumerate(_copies([_template("cube", False, _textured(folder), size=0.5)], 300)):
        for kind in (("BEVEL", "ARRAY"), ("SUBSURF",), ("BEVEL", "WEIGHTED_NORMAL"))[number % 3]:
            obj.modifiers.new(kind, kind)


def big_textures(tiles: int, folder: Path) -> None:
    """Add 40 pieces on four images of 4096 pixels, whose Alpha is not wired. Under 16 tiles leave clear pixels."""
    paints = [_material(write_atlas(folder / f"{n}.png", tiles, 1024, seed=n)) for n in range(4)]
    _copies([_template("monkey", True, [paint]) for paint in paints], 40)


def pbr(folder: Path) -> None:
    """Add 40 pieces with the images of photos.py, which lie beside the scene's folder."""
    paints = []
    for color in sorted(folder.with_name("photos").glob("*_color.png")):
        paints.append(_material(color))
        tree = paints[-1].node_tree
        inputs = tree.nodes["Principled BSDF"].inputs
        bumps = tree.nodes.new("ShaderNodeNormalMap")
        tree.links.new(bumps.outputs[0], inputs["Normal"])
        for kind, socket in (
            ("roughness", inputs["Roughness"]),
            ("metallic", inputs["Metallic"]),
            ("normal", bumps.inputs["Color"]),
        ):
            texture = tree.nodes.new("ShaderNodeTexImage")
            texture.image = bpy.data.images.load(str(color.with_name(color.name.replace("color", kind))))
            texture.image.colorspace_settings.is_data = True
            tree.links.new(texture.outputs[0], socket)
    _copies([_template("monkey", True, [paint]) for paint in paints], 40)


def small_kit(others: int, folder: Path) -> None:
    """Add a kit of 20 pieces, and other objects around it."""
    template = _template("cube", False, _textured(folder), size=1)
    scene = current().scene
    operators.blocktools.new_kit()
    for obj in _copies([template], 20):
        scene.collection.objects.unlink(obj)
        bpy.data.collections["kit"].objects.link(obj)
    _copies([template], others, "scenery")


SCENES: dict[str, Callable[[Path], None]] = {
    "10 cubes": partial(cubes, 10),
    "500 cubes": partial(cubes, 500),
    "1,000 cubes": partial(cubes, 1000),
    "5,000 cubes": partial(cubes, 5000),
    "1,000 blocks": partial(blocks, 1000),
    "1,000 blocks of 64 px": partial(blocks, 1000, tile=64),
    "5,000 blocks": partial(blocks, 5000),
    "300 props": partial(props, 300),
    "980,000 triangles": partial(terrain, 700),
    "mixed sizes": mixed,
    "many materials": many_materials,
    "modifiers": modifiers,
    "big textures": partial(big_textures, 16),
    "big textures with clear pixels": partial(big_textures, 14),
    "80 PBR images": pbr,
    "small kit": partial(small_kit, 0),
    "small kit among 4,000": partial(small_kit, 4000),
}
