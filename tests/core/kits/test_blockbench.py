"""Blockbench's models and Minecraft's resource packs as a source."""

import zipfile
from pathlib import Path

import numpy as np
import pytest
from support import art
from support.blockbench import SIDES, all_of, cube, strip, texture, write_bbmodel, write_json, write_pack, zipped
from support.gltf import exported, files_in, ids, table
from support.levels import level_file, world_triangles

from blocktools.base import limits

pytestmark = pytest.mark.usefixtures("folder")


def names(kit="kit"):
    return [row["name"] for row in table(kit)["pieces"]]


def mesh(name):
    return next(row["name"] + row["tag"] for row in table()["pieces"] if row["name"] == name)


def front_of(name, frame=0):
    """The pixels that the piece's front shows, as seen from there."""
    glb = exported()
    points, uvs = (glb.corners(mesh(name), each).astype(float) for each in ("POSITION", "TEXCOORD_0"))
    is_front = glb.corners(mesh(name), "NORMAL")[:, 0, 2] > 0.9
    known = np.column_stack([points[is_front].reshape(-1, 3)[:, :2], np.ones(3 * is_front.sum())])
    mapping = np.linalg.lstsq(known, uvs[is_front].reshape(-1, 2), rcond=None)[0]
    material = glb.material(mesh(name))
    pixels = glb.pixels(material["pbrMetallicRoughness"]["baseColorTexture"])
    across, down = np.meshgrid(*[(np.arange(16) + 0.5) / 16] * 2)
    shown = np.dstack([across - 0.5, 1 - down, np.ones((16, 16))]) @ mapping
    if frame:
        shown += material["extras"]["animation"]["offsets"][frame]
    columns, rows = np.moveaxis((shown * pixels.shape[1::-1]).astype(int), 2, 0)
    return pixels[rows, columns]


def test_north_is_the_front_and_its_image_is_upright(run):
    element = cube()
    element["faces"]["north"]["texture"] = 1
    write_bbmodel("kit/crate.bbmodel", element, textures=[texture(art.tile(0, 0)), texture(art.tile(1, 2))])
    write_bbmodel("kit/post.bbmodel", cube((0, 0, 0), (4, 32, 2)))
    run("export", "kit", "--format", "glb,egg,x,godot,luanti")
    assert (front_of("crate") == art.tile(1, 2)).all()
    assert exported().bounds(mesh("post")) == [0.25, 0, 0.375, 0.5, 2, 0.5]
    assert len(exported().json["materials"]) == 1
    assert not any(b"maker" in data for data in files_in("build").values())


def test_groups_turn_their_cubes_and_a_mesh_counts_from_its_origin(run):
    corners = {"a": [0, 0, 0], "b": [16, 0, 0], "c": [0, 16, 0], "d": [16, 16, 0]}
    face = {"vertices": list("abcd"), "uv": {key: point[:2] for key, point in corners.items()}, "texture": 0}
    sail = {"type": "mesh", "uuid": "sail", "origin": [0, 16, 0], "vertices": corners, "faces": {"f": face}}
    write_bbmodel("kit/sail.bbmodel", sail, model_format="free")
    group = {"uuid": "arm", "name": "arm", "origin": [0, 0, 0], "rotation": [0, 0, 90]}
    outliner = [{"uuid": "arm", "children": ["cube"]}]
    write_bbmodel("kit/arm.bbmodel", cube(end=(16, 4, 4)), model_format="free", groups=[group], outliner=outliner)
    run("export", "kit")
    assert exported().bounds(mesh("arm")) == [0, 0, -0.25, 0.25, 1, 0]
    assert exported().bounds(mesh("sail")) == [-1, 1, 0, 0, 2, 0]
    a, b, c = exported().corners(mesh("sail")).transpose(1, 0, 2)
    assert np.abs(np.cross(b - a, c - a).sum(axis=0)).tolist() == [0, 0, 2]
    assert exported().material(mesh("sail"))["doubleSided"]


def test_a_flat_cube_has_two_faces_and_an_inverted_one_looks_inwards(run):
    write_bbmodel("kit/flat.bbmodel", cube((0, 0, 8), (16, 16, 8)))
    write_bbmodel("kit/hollow.bbmodel", cube((16, 16, 16), (0, 0, 0)))
    assert "warning" not in run("export", "kit")
    assert (len(exported().corners(mesh("flat"))), exported().volume(mesh("hollow"))) == (4, -1)


def test_a_split_door_has_its_hinge_and_a_locator_is_a_socket(run):
    knob = {"type": "locator", "name": "knob", "uuid": "knob", "position": [-6, 8, 0]}
    leaf = {"name": "leaf", "origin": [8, 0, 0], "children": ["leaf", "knob"]}
    elements = cube((-8, 16, -1), (8, 18, 1)), cube((-8, 0, -1), (8, 16, 1), "leaf"), knob
    write_bbmodel("kit/door.bbmodel", *elements, model_format="free", outliner=["cube", leaf])
    run("export", "kit", "--split")
    part, frame = table()["pieces"]
    assert [(each["name"], each["position"]) for each in frame["sockets"]] == [("leaf", [-0.5, 0, 0])]
    assert [(each["name"], each["position"]) for each in part["sockets"]] == [("knob", [0.875, 0.5, 0])]
    assert exported().bounds(mesh(part["name"]))[::3] == [0, 1]


def test_animations_of_one_length_share_a_material_and_keep_their_frames(run):
    orders = {"ant": (0, 1, 2), "bee": (2, 2, 0), "cat": (1, 0, 1)}
    for name, rows in orders.items():
        write_bbmodel(f"kit/{name}.bbmodel", textures=[texture(strip(*rows), frame_time=4)])
    run("export", "kit")
    (material,) = exported().json["materials"]
    assert material["extras"]["animation"]["fps"] == 5
    for name, rows in orders.items():
        assert all((front_of(name, frame) == art.tile(row, 1)).all() for frame, row in enumerate(rows))


def test_the_file_beside_a_model_comes_before_the_copy_within(run):
    write_bbmodel("kit/crate.bbmodel", textures=[texture(art.tile(0, 0), relative_path="wood.png")])
    art.save("kit/wood.png", art.tile(2, 2))
    run("export", "kit")
    assert (front_of("crate") == art.tile(2, 2)).all()


def test_a_pack_gives_its_block_models_with_the_same_ids_as_a_zip(run):
    faces = {side: {"texture": "#wood"} for side in SIDES}
    template = {"elements": [{"from": [0, 0, 0], "to": [16, 4, 16], "faces": faces}]}
    plate = {"parent": "block/template", "textures": {"wood": "#other", "other": "block/stone"}}
    write_pack("kit", {"stone": all_of("stone"), "template": template, "plate": plate, "ore": all_of("ore")})
    write_json("kit/assets/minecraft/models/item/stick.json", all_of("stone"))
    said = run("export", "kit")
    assert names() == ["plate", "stone"]
    assert all(words in said for words in ("1 block model", "block/ore", "--beneath"))
    before = ids(), exported().buffer
    run("export", zipped("kit"))
    assert (ids(), exported().buffer) == before
    assert not list(Path().rglob("assets"))

    write_pack("base", {"gravel": all_of("ore")}, ("stone", "ore"))
    run("export", "kit.zip", "--beneath", zipped("base"))
    assert names() == ["plate", "stone", "ore"]
    assert (front_of("ore") == art.tile(0, 1)).all()


def test_init_gives_leaves_a_tint(run):
    white = np.full((16, 16, 4), 255, np.uint8)
    leaves = {"parent": "block/leaves", "textures": {"all": "block/white"}}
    write_pack("kit", {"oak_leaves": leaves, "snow": all_of("white")}, {"white": white})
    assert "no-tint" in run("export", "kit")
    run("init", "kit", "-o", "kit.toml")
    assert "no-tint" not in run("export", "kit.toml")
    red, green, _, _ = front_of("oak_leaves")[0, 0]
    assert red < green
    assert (front_of("snow") == white).all()


def test_cubes_of_a_pack_hide_and_join_their_faces_and_plain_boxes_are_a_node_box(run):
    slab = {"parent": "block/slab", "textures": dict.fromkeys(("side", "top", "bottom"), "block/stone")}
    write_pack("kit", {"stone": all_of("stone"), "stone_slab": slab})
    level = level_file("s...s...s.../s...s...s...", head='bake = true\nlegend = { s = "stone" }')
    run("level", "kit", level, "--format", "glb,luanti")
    assert len(world_triangles()) == 12
    assert b'drawtype = "nodebox"' in b"".join(files_in("build").values())


@pytest.mark.parametrize(
    ("model", "words"),
    [
        ({"parent": "block/bad"}, "Its parents run in a circle"),
        ({"parent": "block/cube_all", "textures": {"all": "#a", "a": "#all"}}, "Its textures run in a circle"),
        (all_of("../../../../../secret"), "leaves the pack"),
        ({"parent": "../../../../secret"}, "leaves the pack"),
        ({"parent": "/etc/secret"}, "leaves the pack"),
        ({"elements": [{"from": [0, 0]}]}, "not a whole block model"),
        ({"elements": [{"from": [None, 0, 0], "to": [1, 1, 1]}]}, "is not three numbers"),
        ([1, 2], "not a whole block model"),
    ],
)
def test_a_bad_block_model_is_a_finding(run, model, words):
    write_pack("kit", {"stone": all_of("stone"), "bad": model})
    said = run("export", "kit", status=1)
    assert words in said
    assert "bad.json" in said


def test_any_damage_to_a_bbmodel_is_a_finding_or_harmless(run):
    write_bbmodel("kit/crate.bbmodel", cube(rotation=[0, 45, 0]), outliner=[{"name": "g", "children": ["cube"]}])
    whole = Path("kit/crate.bbmodel").read_text()
    for text, words in ((whole[:200], "crate.bbmodel"), ("<lz>abc", "Compressed"), ("[]", "not a whole")):
        Path("kit/crate.bbmodel").write_text(text)
        assert words in run("export", "kit", status=1)
    for old, new in (("[0, 45, 0]", '"a"'), ("[16, 16, 16]", "[16, null, 16]"), ("base64,", "base64,x")):
        Path("kit/crate.bbmodel").write_text(whole.replace(old, new))
        assert "crate" in run("export", "kit", status=1)


def test_a_zip_that_unpacks_past_the_limit_or_is_cut_is_a_finding(run, monkeypatch):
    write_pack("kit", {"stone": all_of("stone")})
    with zipfile.ZipFile(zipped("kit"), "a", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("assets/minecraft/models/block/huge.json", " " * 3 * 2**20 + "{}")
    monkeypatch.setattr(limits, "UNPACKED_BYTES", 2**21)
    assert "more than 2 MB" in run("export", "kit.zip", status=1)
    Path("kit.zip").write_bytes(Path("kit.zip").read_bytes()[:100])
    assert "not a whole .zip" in run("export", "kit.zip", status=1)


def test_what_is_hidden_is_left_out_and_named(run):
    write_bbmodel("kit/crate.bbmodel", cube(), cube(end=(16, 64, 16), uuid="hitbox", visibility=False))
    assert "hitbox" in run("export", "kit")
    assert exported().volume(mesh("crate")) == 1


def test_a_mistyped_texture_key_is_named_and_a_plant_has_no_collision(run):
    fern = {"parent": "block/cross", "textures": {"cross": "block/stone"}}
    write_pack("kit", {"fern": fern, "ore": {"parent": "block/cube_all", "textures": {"lal": "block/stone"}}})
    assert "They need #all" in run("export", "kit")
    assert [row["collision"] for row in table()["pieces"]] == ["none"]
