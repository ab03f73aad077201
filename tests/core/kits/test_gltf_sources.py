"""glTF files as a source, with no Blender."""

import json
import random
import socket
from pathlib import Path

import numpy as np
import pytest
from support import art
from support.gltf import Glb, exported, files_in, table
from support.gltf_files import CORNERS, Gltf
from support.levels import block_kit, level_file, world_triangles

from blocktools.cli.command import main
from blocktools.cli.host import Host


@pytest.fixture(autouse=True)
def nothing_but_files(folder, monkeypatch):
    monkeypatch.setenv("BLENDER", "none")
    monkeypatch.setattr(socket.socket, "__init__", None)


def shape(run):
    run("export", "pack", "--format", "glb,egg,x")
    (row,) = table("pack")["pieces"]
    return row["triangles"], [*row["min"], *row["max"]]


def test_nodes_place_the_default_scene(run):
    file = Gltf()
    file.node["scale"] = [-2, 1, 1]
    above = file.add("nodes", {"children": [0], "rotation": [0, 0.5**0.5, 0, 0.5**0.5], "translation": [0, 5, 0]})
    top = file.add("nodes", {"children": [above], "matrix": [1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 7, 0, 0, 1]})
    file.json |= {"scene": 1, "scenes": [{"nodes": [file.add("nodes", {"mesh": 0})]}, {"nodes": [top]}]}
    file.save()
    assert shape(run) == (2, [7, 5, 0, 7, 6, 2])
    a, b, c = exported("pack").corners("wallWA")[0]
    assert np.cross(b - a, c - a) @ exported("pack").corners("wallWA", "NORMAL")[0, 0] > 0


def test_interleaved_sparse_and_quantised_accessors(run):
    file = Gltf()
    rows = np.zeros((4, 8), np.uint16)
    rows[:, 2:5] = CORNERS * 65535
    places = file.view(bytes([2]))
    values = file.view(np.uint16([65535, 65535, 13107]).tobytes())
    sparse = {"count": 1, "indices": {"bufferView": places, "componentType": 5121}, "values": {"bufferView": values}}
    accessor = {"bufferView": file.view(rows.tobytes(), byteStride=16), "byteOffset": 4, "componentType": 5123}
    file.json["accessors"][0] = accessor | {"type": "VEC3", "count": 4, "normalized": True, "sparse": sparse}
    file.json["extensionsRequired"] = ["KHR_mesh_quantization"]
    file.save()
    assert shape(run) == (2, [0, 0, 0, 1, 1, 0.2])
    assert "extensionsRequired" not in exported("pack").json


def test_instances_become_copies(run):
    file = Gltf()
    places = {"TRANSLATION": file.accessor(np.float32([(0, 0, 0), (3, 0, 0), (0, 0, 4)]))}
    file.node |= {"extensions": {"EXT_mesh_gpu_instancing": {"attributes": places}}, "scale": [2, 2, 2]}
    file.save()
    assert shape(run) == (6, [0, 0, 0, 8, 2, 8])


@pytest.mark.parametrize(("mode", "order"), [(5, [0, 1, 3, 2]), (6, [0, 1, 2, 3])])
def test_strips_and_fans_without_normals(run, mode, order):
    file = Gltf()
    file.primitive |= {"mode": mode, "attributes": {"POSITION": file.accessor(CORNERS[order])}}
    del file.primitive["indices"]
    file.save()
    assert shape(run) == (2, [0, 0, 0, 1, 1, 0])
    assert (exported("pack").corners("wallWA", "NORMAL") == (0, 0, 1)).all()


@pytest.mark.parametrize("uri", [None, "my%20data/壁.bin", "my data\\壁.bin"])
def test_buffers_and_images_lie_in_the_text_or_beside_it(run, uri):
    file = Gltf()
    image = art.save("pack/my data/a b.png", art.tile(1, 1))
    Path("pack/my data/壁.bin").write_bytes(file.buffer)
    color = {"index": file.add("textures", {"source": file.add("images", {"uri": "my%20data/a%20b.png"})})}
    file.primitive["material"] = file.add("materials", {"pbrMetallicRoughness": {"baseColorTexture": color}})
    file.save("pack/wall.gltf", uri)
    assert shape(run)[0] == 2
    assert exported("pack").image({"index": 0}) == image.read_bytes()


def test_a_material_passes_through_with_its_extensions(run):
    file = Gltf()
    moved = {"KHR_texture_transform": {"offset": [0.25, 0.5], "rotation": 0.5, "scale": [2, 3]}}
    color = file.texture(0, magFilter=9728, minFilter=9728, wrapS=10497, wrapT=33071) | {"extensions": moved}
    material = {
        "name": "lacquer",
        "pbrMetallicRoughness": {"baseColorFactor": [0.5, 1, 1, 1], "baseColorTexture": color, "metallicFactor": 0.25},
        "normalTexture": file.texture(1) | {"scale": 0.5},
        "occlusionTexture": file.texture(2) | {"texCoord": 1, "strength": 0.75},
        "alphaMode": "MASK",
        "extensions": {
            "KHR_materials_clearcoat": {"clearcoatFactor": 1, "clearcoatNormalTexture": file.texture(3) | {"scale": 2}}
        },
        "extras": {"sound": "wood"},
    }
    file.primitive["material"] = file.add("materials", material)
    file.primitive["attributes"] |= {"TEXCOORD_1": 1, "TANGENT": file.accessor(np.float32([(0, 1, 0, -1)] * 4))}
    file.save()
    shape(run)
    glb = exported("pack")
    assert glb.json["materials"] == [material]
    assert glb.json["samplers"][0] == file.json["samplers"][0]
    assert glb.json["extensionsUsed"] == ["KHR_materials_clearcoat", "KHR_texture_transform"]
    assert (glb.corners("wallWA", "TANGENT") == (0, 1, 0, -1)).all()
    assert "wrapu { repeat }\n  <Scalar> wrapv { clamp }" in Path("build/pack/wall.egg").read_text()


def test_a_split_part_and_an_empty_are_sockets_of_their_piece(run):
    file = Gltf()
    lid = {"name": "lid", "mesh": 0, "translation": [0, 1, 0]}
    lamp = {"name": "lamp", "extras": {"lit": True}}
    file.node |= {
        "name": "box",
        "translation": [9, 0, 0],
        "children": [file.add("nodes", lid), file.add("nodes", lamp)],
    }
    file.save()
    run("export", "pack", "--split")
    box, part = table("pack")["pieces"]
    assert [(each["name"], each["position"], each["properties"], each.get("piece")) for each in box["sockets"]] == [
        ("lamp", [0, 0, 0], {"lit": True}, None),
        ("lid", [0, 1, 0], {}, part["tag"]),
    ]
    assert box["min"] == part["min"] == [0, 0, 0]


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (lambda file: file.node.update(children=[0]), "is its own"),
        (lambda file: file.node.update(children=[file.add("nodes", {"children": [0]})]), "circle"),
        (lambda file: file.node.update(mesh=-1), "no such"),
        (lambda file: file.json["accessors"][0].update(count=10**12), "items"),
        (lambda file: file.json["bufferViews"][0].update(byteLength=10**6), "past its end"),
        (lambda file: file.json.update(extensionsRequired=["ACME_magic"]), "ACME_magic"),
        (lambda file: file.json.update(extensionsRequired=["KHR_draco_mesh_compression"]), "[no-blender]"),
    ],
)
def test_a_wrong_file_is_a_finding(run, spoil, cause):
    spoil(file := Gltf())
    file.save()
    assert cause in run("export", "pack", status=1)


@pytest.mark.parametrize(
    "uri", ["https://example.invalid/a.bin", "//example.invalid/a.bin", "%5C%5Cexample.invalid%5Ca", "file:///a"]
)
def test_a_uri_that_leads_away_is_not_followed(run, uri):
    Gltf().save("pack/wall.gltf", uri)
    assert "no path from its own folder" in run("export", "pack", status=1)


def test_any_damage_is_a_finding_or_harmless(capsys):
    def members(value):
        for key in value if isinstance(value, dict) else range(len(value)) if isinstance(value, list) else ():
            yield value, key
            yield from members(value[key])

    chance = random.Random(1)
    statuses = []
    for _ in range(400):
        file = Gltf()
        file.node |= {"translation": [1, 2, 3], "extras": {"a": 1}}
        color = file.texture(0, wrapS=33071) | {"extensions": {"KHR_texture_transform": {"scale": [2, 2]}}}
        file.primitive["material"] = file.add("materials", {"emissiveFactor": [1, 0, 0], "emissiveTexture": color})
        owner, key = chance.choice(list(members(file.json)))
        owner[key] = chance.choice([None, -1, 0, 3, 1.5, 10**30, float("nan"), "x", [], {}, [[]], True])
        path = file.save()
        if chance.random() < 0.2:
            data = bytearray(path.read_bytes())
            data[chance.randrange(len(data))] ^= 255
            path.write_bytes(data[: chance.choice([None, chance.randrange(len(data))])])
        statuses.append(main(["export", "pack", "--format", "glb,egg,x"], Host()))
    assert 50 < statuses.count(1) < 400
    assert max(map(len, capsys.readouterr().err.splitlines())) < 400


@pytest.mark.parametrize("flags", [[], ["--bake"]])
def test_a_level_is_built_from_an_exported_kit_as_from_its_source(run, flags):
    level = level_file("ST..OV>.GL/SR^.RA..LE")
    run("level", block_kit('origin = "corner"'), level, "-o", "first", *flags)
    run("export", "kit.toml", "-o", "second")
    Path("kit.toml").unlink()
    before = files_in()
    run("check", "second/kit.glb", level)
    run("level", "second/kit.glb", level, *flags)
    assert before.items() <= files_in().items()
    first, second = (sorted(world_triangles(f"{each}/test.level.glb").tolist()) for each in ("first", "second"))
    assert first == second
    first, second = (
        json.loads(Path(each, "test.level.json").read_text())
        | dict.fromkeys(("files", "source", "made_from", "own_crc32"))
        for each in ("first", "second")
    )
    assert first == second
    run("level", "second/kit.glb", level, "-o", "third")
    run("check", "third/kit.glb")


def test_older_and_layered_materials_stay_usable_and_hidden_nodes_stay_out(run):
    file = Gltf()
    extensions = {"KHR_materials_pbrSpecularGlossiness": {"diffuseTexture": file.texture(0)}}
    extensions["KHR_materials_clearcoat"] = {"clearcoatFactor": 1, "clearcoatNormalTexture": file.texture(1)}
    file.primitive["material"] = file.add("materials", {"extensions": extensions})
    hidden = file.add("nodes", {"mesh": 0, "extensions": {"KHR_node_visibility": {"visible": False}}})
    file.node["children"] = [hidden]
    run("export", file.save().parent)
    glb = Glb("build/pack/pack.glb")
    (primitive,) = glb.primitives(glb.names[0])
    assert "TANGENT" in primitive["attributes"]
    assert len(glb.corners(glb.names[0])) == 2
    assert "<Texture>" in Path("build/pack/wall.egg").read_text(encoding="utf-8")
