"""Loading with assimp. It gives an .x the axes of a .glb, and the v of both runs upwards."""

import tempfile
from pathlib import Path
from xml.etree import ElementTree

import numpy as np

from ..parts import Part
from ..programs import call


def load(path):
    """A Part for each mesh of each node, named after the node, in world space."""
    path = Path(path).resolve()
    # Not `assimp export`, which in 5.2 aborts when it copies a node whose extras hold an object.
    with tempfile.TemporaryDirectory() as folder:
        call("assimp", "dump", path, Path(folder, "scene.assxml"))
        scene = ElementTree.parse(Path(folder, "scene.assxml")).find("Scene")
    textures = [_texture(scene, material, path) for material in scene.iterfind("MaterialList/Material")]
    meshes = [_mesh(mesh, textures) for mesh in scene.iterfind("MeshList/Mesh")]
    return list(_placed(scene.find("Node"), np.eye(4), meshes))


def _numbers(element, width):
    return None if element is None else np.array("".join(element.itertext()).split(), float).reshape(-1, width)


def _mesh(mesh, textures):
    faces = _numbers(mesh.find("FaceList"), 3).astype(int)
    colors = _numbers(mesh.find("Colors"), 4)
    uvs = _numbers(mesh.find("TextureCoords"), 2)
    return Part(
        *(_numbers(mesh.find(key), 3)[faces] for key in ("Positions", "Normals")),
        None if uvs is None else uvs[faces],
        None if colors is None else colors[faces] * 255,
        textures[int(mesh.get("material_index"))],
    )


def _placed(node, above, meshes):
    matrix = above @ _numbers(node.find("Matrix4"), 4)
    turn = matrix[:3, :3].T
    shift = matrix[:3, 3]
    for part in (meshes[int(index)] for index in node.findtext("MeshRefs", "").split()):
        yield part._replace(positions=part.positions @ turn + shift, normals=part.normals @ turn, name=node.get("name"))
    for child in node.iterfind("NodeList/Node"):
        yield from _placed(child, matrix, meshes)


def _texture(scene, material, path):
    """For an embedded image, the model's own file."""
    name = material.findtext(".//MatProperty[@key='$tex.file']", "").strip().strip('"')
    if name.startswith("*"):
        assert scene.findall("TextureList/Texture/Data")[int(name[1:])].text.split()
        return path
    assert not name or (path.parent / name).is_file(), name
    return path.parent / name if name else None
