"""Normal and emission maps in Panda3D, and exports in the hands of other readers."""

from pathlib import Path

import numpy as np
import pygltflib
import pytest
from panda3d import core
from support.engines import panda
from support.gltf_files import Gltf
from support.programs import ROOT, validator_messages

from blocktools.image.png import encode_png

pytestmark = pytest.mark.usefixtures("folder")


def card(run, slot, color, **fields):
    file = Gltf()
    image = file.add("images", {"bufferView": file.view(encode_png(np.full((4, 4, 4), (*color, 255), np.uint8)))})
    file.primitive["material"] = file.add(
        "materials", {slot: {"index": file.add("textures", {"source": image})}, **fields}
    )
    run("export", file.save().parent)
    assert validator_messages("build/pack/pack.glb") == []
    return panda.load(Path("build/pack/wall.egg"))


def lit(scene, direction):
    light = core.DirectionalLight("sun")
    light.direction = direction
    light.specular_color = (0, 0, 0, 1)
    scene.set_light(scene.attach_new_node(light))
    return panda.render(scene, (0.5, -3, 0.5), (0.5, 0, 0.5), film=1)[64, 64].astype(int)


def test_an_egg_glows_in_the_dark(run):
    scene = card(run, "emissiveTexture", (255, 255, 0), emissiveFactor=[1, 0.2159, 1])
    assert np.abs(lit(scene, (0, -1, 0)) - (255, 128, 0)).max() <= 2


def test_an_egg_has_its_normal_map_with_tangents_along_the_uvs(run):
    scene = card(run, "normalTexture", (218, 128, 218))
    assert [stage.mode for stage in scene.find_all_texture_stages()] == [core.TextureStage.M_normal]
    vertices = scene.find("**/+GeomNode").node().get_geom(0).get_vertex_data()
    columns = [tuple(core.GeomVertexReader(vertices, name).get_data3()) for name in ("tangent", "binormal")]
    assert columns == [(1, 0, 0), (0, 0, -1)]  # The card's image is upside down.


@pytest.mark.parametrize("example", ["voxel", "maze", "subway"])
def test_pygltflib_loads_each_example(example, blender, subway_blend):
    source = subway_blend if example == "subway" else ROOT / "examples" / example / "blocks.toml"
    blender.command("export", source, "-o", "out", "--locked", "--format", "glb")
    (path,) = Path("out").glob("*.glb")
    loaded = pygltflib.GLTF2().load(str(path))
    assert [node.mesh for node in loaded.nodes] == list(range(len(loaded.meshes)))
    assert loaded.binary_blob()
    assert all(
        loaded.accessors[each.attributes.POSITION].count >= 3 for mesh in loaded.meshes for each in mesh.primitives
    )
