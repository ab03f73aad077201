"""A limit is checked on the declared sizes, and input that is merely odd ends in no traceback."""

import json
from pathlib import Path

import numpy as np
import pytest
from support import art
from support.gltf_files import Gltf
from support.levels import level_file, track
from support.programs import command, memory_cap

from blocktools.collision.exact_boxes import box_triangles
from blocktools.files.patterns import Patterns
from blocktools.kit import findings

pytestmark = pytest.mark.usefixtures("folder")
STONE = 'stone = { all = "0-0", tag = "ST" }'


def accessor_without_data():
    file = Gltf()
    zeros = file.add("accessors", {"count": 60_000_000, "componentType": 5126, "type": "VEC3"})
    file.json["meshes"][0]["primitives"] = [{"attributes": {"POSITION": zeros}}] * 2
    return "export", file.save()


def _large_primitive(file):
    return {"attributes": {"POSITION": file.accessor(np.random.default_rng(0).random((30_000, 3), np.float32))}}


def primitives_on_one_accessor():
    file = Gltf()
    file.json["meshes"][0]["primitives"] = [_large_primitive(file)] * 5000
    return "export", file.save()


def nodes_on_one_accessor():
    file = Gltf()
    file.json["meshes"][0]["primitives"] = [_large_primitive(file)]
    file.json["scenes"][0]["nodes"] = [file.add("nodes", {"mesh": 0}) for _ in range(5000)]
    return "export", file.save()


def _field(legend, layers=1, side=300, tail=""):
    text = "/".join(["x..." * side] * side)
    return "level", art.block_set(STONE), level_file(*[text] * layers, tail=f"[legend]\nx = {legend}\n{tail}")


def a_high_stack():
    return _field(json.dumps(["ST"] * 4000))


def markers_in_many_layers():
    return _field('["ST", { marker = "m" }]', layers=20)


def markers_on_a_repeating_track():
    return _field('["ST", { marker = "m" }]', side=40, tail=track([[0, 0, 0], [0, 0, 200_000]], repeat=True))


def tinted_frames():
    face = f'{{ frames = {json.dumps(["0-0"] * 256)}, tint = "#ff0000" }}'
    return "export", art.block_set(f"a = {{ all = {face} }}", "tile = 2048", np.full((2048, 2048, 4), 255, np.uint8))


def a_sprite_of_endless_size():
    art.save("sheet.png", art.tile(0, 0))
    frame = {"frame": {"x": 0, "y": 0, "w": 16, "h": 16}, "sourceSize": {"w": 1e308, "h": 16}}
    Path("sheet.json").write_text(json.dumps({"frames": {"a": frame}, "meta": {"image": "sheet.png"}}))
    return "init", "sheet.json"


OVERSIZED = (
    accessor_without_data,
    primitives_on_one_accessor,
    nodes_on_one_accessor,
    a_high_stack,
    markers_in_many_layers,
    markers_on_a_repeating_track,
    tinted_frames,
    a_sprite_of_endless_size,
)


@pytest.mark.parametrize("make", OVERSIZED)
def test_it_is_refused_in_little_memory(make):
    assert "[too-large]" in command(*make(), status=1, before=memory_cap(1000))


def test_a_thousand_mistakes_search_for_only_a_few_suggestions(run, monkeypatch):
    searches = []
    search = findings.suggestion
    monkeypatch.setattr(findings, "suggestion", lambda *given: searches.append(given) or search(*given))
    art.save("tiles/stone.png", art.tile(0, 0))
    Gltf().save()
    Path("a.toml").write_text('atlas = "tiles"\n[blocks]\n' + "".join(f'b{n} = "stone{n}"\n' for n in range(1000)))
    Path("b.toml").write_text('models = "pack"\n[pieces]\n' + "".join(f'"wall{n}*" = {{}}\n' for n in range(1000)))
    level = level_file("ST", tail="[legend]\n" + "".join(f'"{n}" = "stone{n}"\n' for n in range(1000)))
    for arguments, status in ((["a.toml"], 1), (["b.toml"], 0), ([art.block_set(STONE), level], 1)):
        searches.clear()
        assert "Did you mean" in run("check", *arguments, status=status)
        assert 0 < len(searches) < 20


def test_many_patterns_fit_as_each_would_alone():
    patterns = ["*", "wall*", "*_door", "w?ll_d*", "[vw]all*", "*[!a]", "floor*", "wall_door", "*[]]*", "a[b"]
    assert Patterns(patterns).fitting("wall_door") == [*patterns[:6], "wall_door"]
    assert Patterns(patterns).fitting("a[b", "]a") == ["*", "*[!a]", "*[]]*", "a[b"]


def test_a_collider_that_faces_inwards_is_turned(run):
    file = Gltf()
    points, triangles = box_triangles(np.zeros((1, 3), np.float32), np.ones((1, 3), np.float32))
    indices = file.accessor(triangles[:, ::-1].reshape(-1, 1).astype(np.uint8))
    inward = {"attributes": {"POSITION": file.accessor(points), "NORMAL": file.accessor(points)}, "indices": indices}
    mesh = file.add("meshes", {"primitives": [inward]})
    file.json["scenes"][0]["nodes"].append(file.add("nodes", {"name": "wall-colonly", "mesh": mesh}))
    assert "fixed [inward-faces]" in run("export", file.save(), "--fix", "--fix-warnings", "inward-faces")


def test_an_animation_without_an_image_is_none(run):
    file = Gltf()
    extras = {"animation": {"fps": 2, "offsets": [[0, 0], [0.5, 0]]}}
    file.primitive["material"] = file.add("materials", {"extras": extras})
    run("export", file.save(), "--format", "glb,egg,x,godot,luanti")


@pytest.mark.parametrize("far", [1e308, 1e20])
def test_a_node_that_is_endlessly_far_is_a_finding(run, far):
    file = Gltf()
    file.json["scenes"][0]["nodes"].append(file.add("nodes", {"name": "socket", "translation": [far, 0, 0]}))
    assert "wall.glb" in run("export", file.save(), status=1)


@pytest.mark.parametrize("key", ["atlas", "models"])
def test_a_path_that_is_too_long_is_a_finding(run, key):
    Path("kit.toml").write_text(f'{key} = "{"a" * 300}.png"')
    assert "[missing-file]" in run("export", "kit.toml", status=1)
    run("export", "a" * 300 + ".toml", status=1)
