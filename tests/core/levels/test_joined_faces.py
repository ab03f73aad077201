"""Joined faces show what the faces of single blocks would, and leave no crack."""

from collections import Counter

import numpy as np
import pytest
from support import art
from support.gltf import Glb, files_in
from support.levels import area, block_kit, block_world, level_file, level_json, level_path, world_triangles
from support.models import write_boxes

from blocktools.base import threads

pytestmark = pytest.mark.usefixtures("folder")
MEADOW = level_path("glb", kit="meadow")


def texels(path):
    """For a few points in each cell's faces: what each frame shows there, and the light."""
    glb = Glb(path)
    shown = Counter()
    for node in glb.json["nodes"]:
        for primitive in glb.json["meshes"][node["mesh"]]["primitives"]:
            material = glb.json["materials"][primitive["material"]]
            pixels = glb.pixels(material["pbrMetallicRoughness"]["baseColorTexture"])
            offsets = material.get("extras", {}).get("animation", {}).get("offsets", [(0, 0)])
            corners = glb.accessor(primitive["indices"]).reshape(-1, 3)
            values = {name: glb.accessor(index)[corners] for name, index in primitive["attributes"].items()}
            for number, points in enumerate(values["POSITION"] + node["translation"]):
                for spot, shares in spots_on(points):
                    uvs = shares @ values["TEXCOORD_0"][number] + offsets
                    columns, rows = (uvs * pixels.shape[1::-1]).astype(int).T
                    light = shares @ values["COLOR_0"][number] // 16 if "COLOR_0" in values else np.zeros(0)
                    shown[
                        spot, *values["NORMAL"][number, 0], pixels[rows, columns].tobytes(), *np.rint(light / 64)
                    ] += 1
    return shown


def spots_on(points):
    """The points of a fixed lattice that lie on a triangle along the axes, each with its shares of the corners."""
    is_spread = np.ptp(points, axis=0) > 1e-6
    if is_spread.sum() == 2:
        flat = points[:, is_spread]
        steps = (
            np.arange(np.floor(low), high, 0.5) + aside
            for low, high, aside in zip(flat.min(0), flat.max(0), (0.031, 0.47))
        )
        spots = np.stack(np.meshgrid(*steps), axis=-1).reshape(-1, 2)
        shares = np.column_stack([spots, np.ones(len(spots))]) @ np.linalg.inv(np.column_stack([flat, np.ones(3)]))
        for own in shares[(shares > 0).all(axis=1)]:
            yield tuple((own @ points).round(4)), own


@pytest.mark.parametrize("head", ["bake = true", "light = true\nchunk = 5"])
def test_joined_and_unjoined_show_the_same_texels_in_the_same_primitives(run, head):
    run("init")
    run("level", "blocks.toml", block_world(14, head=head), "--format", "glb", "--no-join-faces")
    unjoined, triangles, meshes = texels(MEADOW), len(world_triangles(MEADOW)), Glb(MEADOW).json["meshes"]
    run("level", "blocks.toml", "test.toml", "--format", "glb")
    assert texels(MEADOW) == unjoined
    assert len(world_triangles(MEADOW)) < 0.8 * triangles
    assert [len(each["primitives"]) for each in Glb(MEADOW).json["meshes"]] == [
        len(each["primitives"]) for each in meshes
    ]


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("head", ["bake = true", "light = true\nchunk = 4"])
def test_each_edge_of_a_closed_surface_meets_another_from_end_to_end(run, seed, head):
    random = np.random.default_rng(seed)
    cells = np.where(random.random((4, 3, 3)) < 0.7, "ST..", "....").repeat(3, axis=1).repeat(4, axis=2)
    cells[random.random(cells.shape) < 0.05] = "OV>."
    level = level_file(*("/".join(map("".join, layer)) for layer in cells), head=head)
    run("level", block_kit("unit = 0.5"), level, "--format", "glb")
    triangles = world_triangles()
    edges = Counter(zip(map(tuple, triangles.reshape(-1, 3)), map(tuple, np.roll(triangles, 1, axis=1).reshape(-1, 3))))
    assert all(edges[end, start] == count for (start, end), count in list(edges.items()))
    assert min(area(each[None]) for each in triangles) > 0.1


@pytest.mark.parametrize(
    ("settings", "row", "triangles"),
    [
        ("", "ST..ST..ST", 12),
        ("", "SL..SL..SL", 2 * 6 + 2 * 8),  # Tops and bottoms meet the corners of the half-high sides.
        ('filter = "linear"', "ST..ST..ST", 28),  # A smooth tile would blend into its next repeat.
    ],
)
def test_what_joins(run, settings, row, triangles):
    run("level", block_kit(settings), level_file(row), "--bake")
    assert len(world_triangles()) == triangles


def test_faces_with_no_image_join_and_so_do_those_of_an_exported_kit(run):
    write_boxes("models/cube.obj", {"cube": ((-0.5, 0, -0.5), (0.5, 1, 0.5))})
    run("level", "models", level_file("aaa/aaa", head='[legend]\naaa = "cube"'), "--bake", "-o", "build/kit")
    assert len(world_triangles()) == 12
    run("export", block_kit(), "-o", "other")
    run("level", "other/kit.glb", level_file("ST..ST..ST/ST..ST..ST"), "--bake")
    assert len(world_triangles("other/test.level.glb")) == 12


def test_the_sheet_stays_small_however_many_large_tiles_there_are(run):
    blocks = "\n".join(f'b{n} = {{ all = "{n // 6}-{n % 6}", tag = "B{n}" }}' for n in range(36))
    kit = art.block_set(blocks, "tile = 64", art.grid(6, 6).repeat(4, axis=0).repeat(4, axis=1))
    run("level", kit, level_file("/".join(f"B{n}".ljust(4, ".") * 20 for n in range(36))), "--bake")
    assert np.prod(Glb(level_path("glb")).pixels({"index": 0}).shape[:2]) <= 2048 * 2048
    assert len(world_triangles()) < 4 * 36 * 20


@pytest.mark.parametrize(("row", "faces"), [("....ST..ST", 2), ("....GL..ST", 2 + 1), ("....SL..ST", 1 + 1 + 1)])
def test_outer_faces_are_dropped_where_the_pieces_end(run, row, faces):
    run("level", block_kit(), level_file(f"..../{row}....", head='outer_faces = "drop"'))
    assert area(world_triangles()) == pytest.approx(faces)
    assert level_json()["boxes"]


def test_the_bytes_do_not_depend_on_the_cores(run, monkeypatch):
    run("init")
    monkeypatch.setattr(threads, "_SLICE", 100)
    written = []
    for cores in (1, 5):
        monkeypatch.setattr(threads, "CORES", cores)
        run("level", "blocks.toml", block_world(), "--light", "--format", "glb,egg,x,godot")
        written.append(files_in("build"))
    monkeypatch.undo()
    assert written[0] == written[1]


def test_gpu_instances_are_a_node_for_each_kind(run):
    props = 'props = [{ piece = "ST", at = [0, 2, 0], scale = 2 }, { piece = "ST", at = [0, 5, 0], name = "lift" }]'
    run("level", block_kit(), level_file("ST..OV>.ST/SR<.ST", head=props), "--gpu-instances")
    glb = Glb(level_path("glb"))
    *kinds, lift = glb.json["nodes"]
    attributes = [node["extensions"]["EXT_mesh_gpu_instancing"]["attributes"] for node in kinds]
    assert sorted(len(glb.accessor(each["TRANSLATION"])) for each in attributes) == [1, 1, 4]
    assert (lift["name"], lift["translation"]) == ("lift", [0, 5, 0])
    assert "needless-setting" in run("level", "kit.toml", "test.toml", "--gpu-instances", "--bake")


def test_a_bake_that_only_makes_a_level_larger_says_so(run):
    level = level_file("/".join(["PO.." * 100] * 100))
    assert "needless-setting" in run("level", block_kit(), level, "--bake", "--format", "glb")
    assert "needless-setting" not in run("level", "kit.toml", level, "--light", "--format", "glb")
    assert "needless-setting" not in run("level", "kit.toml", level_file("/".join(["ST.." * 100] * 100)), "--bake")
