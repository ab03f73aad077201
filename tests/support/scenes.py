"""Small scenes, for code that runs inside Blender."""

import bmesh
import bpy


def add(name, data=None, parent=None, collection=None, **fields):
    obj = bpy.data.objects.new(name, data)
    (collection or bpy.context.scene.collection).objects.link(obj)
    obj.parent = parent
    for key, value in fields.items():
        setattr(obj, key, value)
    return obj


def cube(name, size=1.0, material=None, **fields):
    mesh = bpy.data.meshes.new("Cube")
    shape = bmesh.new()
    shape.loops.layers.uv.new("UVMap")
    bmesh.ops.create_cube(shape, size=size, calc_uvs=True)
    shape.to_mesh(mesh)
    shape.free()
    if material:
        mesh.materials.append(material)
    return add(name, mesh, **fields)


def collection(name, kit=False, scene=None):
    made = bpy.data.collections.new(name)
    (scene or bpy.context.scene).collection.children.link(made)
    if kit:
        made.blocktools.is_kit = True
    return made


def principled(name="paint", image=None, **inputs):
    """The material and its shader. An image goes to the base colour."""
    material = bpy.data.materials.new(name)
    if bpy.app.version < (5, 0):
        material.use_nodes = True
    shader = next(each for each in material.node_tree.nodes if each.type == "BSDF_PRINCIPLED")
    for key, value in inputs.items():
        shader.inputs[key.replace("_", " ")].default_value = value
    if image:
        node(material, "TexImage", shader.inputs["Base Color"], image=bpy.data.images.load(str(image)))
    return material, shader


def node(material, kind, to=None, output=0, **fields):
    made = material.node_tree.nodes.new("ShaderNode" + kind)
    for key, value in fields.items():
        setattr(made, key, value)
    if to:
        material.node_tree.links.new(made.outputs[output], to)
    return made


def reopen():
    bpy.ops.wm.save_mainfile()
    bpy.ops.wm.open_mainfile(filepath=bpy.data.filepath)
