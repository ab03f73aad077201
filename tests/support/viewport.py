"""What Blender shows of a level, against what a .glb holds of it. This runs inside Blender, and knows none of our code."""

import re
from collections import defaultdict
from contextlib import contextmanager

import bpy
import numpy as np

from .gltf import Glb, matrix

_TAG = re.compile("[A-Z][A-Z0-9]{1,3}$")


def tag_of(obj):
    """Empty for an object that is in no scene, such as a fence's corner."""
    while obj and obj.users_scene and not (found := _TAG.search(obj.name)):
        obj = obj.parent
    return found[0] if obj and obj.users_scene else ""


def piece_with_the_mesh_of(obj):
    return next((other for other in bpy.data.objects if other.data == obj.data and _TAG.search(other.name)), None)


def shown(level, objects=None):
    """The middle of each triangle in the collection, by its piece's tag, from the collection's origin in glTF's axes."""
    depsgraph = bpy.context.evaluated_depsgraph_get()
    objects = set(objects or level.all_objects)
    poses = defaultdict(list)
    middles = {}
    for instance in depsgraph.object_instances:
        piece = instance.object.original
        if (instance.parent.original if instance.is_instance else piece) in objects and instance.object.type == "MESH":
            if not instance.is_instance and not (piece := piece_with_the_mesh_of(piece)):
                continue
            poses[piece].append(np.array(instance.matrix_world))
            if piece not in middles:
                middles[piece] = np.reshape([each.center[:] for each in instance.object.data.loop_triangles], (-1, 3))
    found = defaultdict(list)
    for piece, matrices in poses.items():
        for pose in matrices:
            points = middles[piece] @ pose[:3, :3].T + pose[:3, 3] - level.instance_offset[:]
            found[tag_of(piece)] += (points[:, [0, 2, 1]] * (1, 1, -1)).tolist()
    return {tag: np.array(points) for tag, points in found.items() if points}


@contextmanager
def unlit():
    """A lit level is baked, and its .glb then no longer says which piece a triangle belongs to."""
    lit = [each.blocktools_level_settings for each in bpy.data.collections if each.blocktools_level_settings.light]
    for settings in lit:
        settings.light = False
    yield
    for settings in lit:
        settings.light = True


def exported(path):
    """The same of a level's .glb. A piece that has no object in a scene has no tag here."""
    glb = Glb(path)
    found = defaultdict(list)
    middles = {}
    tags = {tag_of(obj) for obj in bpy.data.objects}
    for node in (node for node in glb.json["nodes"] if "mesh" in node):
        name = glb.names[node["mesh"]]
        if name not in middles:
            middles[name] = glb.corners(name).astype(float).mean(axis=1)
        points = (middles[name] * node.get("scale", 1)) @ matrix(node.get("rotation", (0, 0, 0, 1))).T + node.get(
            "translation", 0
        )
        tag = _TAG.search(name)[0]
        found[tag if tag in tags else ""] += points.tolist()
    return {tag: np.array(points) for tag, points in found.items()}


def differences(ours, theirs):
    """The tags whose triangles are not the same in both."""
    return sorted(tag for tag in ours.keys() | theirs.keys() if not _are_alike(ours.get(tag, ()), theirs.get(tag, ())))


def _are_alike(ours, theirs):
    if len(ours) != len(theirs):
        return False
    direction = np.array([1, 2**0.5, np.pi]) / 4  # Sorted along it, equal sets have equal rows.
    return np.allclose(np.sort(ours @ direction), np.sort(theirs @ direction), atol=1e-3)
