"""Baking drops what is hidden, and nothing else."""

from dataclasses import replace

import numpy as np
import pytest
from support.gltf import Glb, files_in
from support.levels import area, block_kit, level_file, level_json, level_path, world_triangles

from blocktools.blocks.source import read_kit
from blocktools.cli.host import Host
from blocktools.levels import read_level
from blocktools.levels.baking import remnant_meshes
from blocktools.levels.baking.triangles import covered
from blocktools.levels.exporting import export_level

pytestmark = pytest.mark.usefixtures("folder")


@pytest.mark.parametrize("settings", ["", 'origin = "corner"\nunit = 0.3', 'origin = "center"\nunit = 64'])
@pytest.mark.parametrize("chunk", [16, 2])
def test_a_solid_cube_of_27_has_54_faces_and_one_box(run, settings, chunk):
    layer = "ST..OV>.ST/ST..ST..OV^/ST..ST..ST"
    run(
        "level",
        block_kit(settings),
        level_file(layer, layer, layer, head=f"chunk = {chunk}"),
        "--bake",
        "--no-join-faces",
    )
    assert len(world_triangles()) == 2 * 54
    assert len(level_json()["boxes"]) == 1
    assert len(Glb(level_path("glb")).names) == (1 if chunk == 16 else 8)


@pytest.mark.parametrize(
    ("layers", "hidden"),
    [
        (["ST..ST"], 2),
        (["ST/ST"], 2),
        (["ST..GL"], 1),  # The glass's side, but not the stone behind it.
        (["ST..LE"], 1),
        (["GL..GL"], 2),
        (["LE..LE"], 0),
        (["ST..SL"], 0.5),
        (["SL..SL"], 1),
        (["ST", "SL"], 2),
        (["SL", "ST"], 0),
        (["ST", "PO"], 1 / 16),
        (["PO", "PO"], 2 / 16),
        (["SR..SR"], 1.5),
        (["ST/SR"], 2),  # Stairs have a whole back.
        (["SR/ST"], 0.5),
        (["ST..SR>"], 2),
        (["RA..RA"], 1),
        (["ST", "ST\nheight = 1.01"], 0),
        (["ST", "ST\noffset = [0.5, 0, 0]"], 0),
        (["ST..PO", "....ST\nheight = 0"], 2),
    ],
)
def test_the_area_that_is_dropped(run, layers, hidden):
    run("level", block_kit(), level_file(*layers))
    whole = area(world_triangles())
    run("level", "kit.toml", "test.toml", "--bake")
    assert whole - area(world_triangles()) == pytest.approx(hidden, abs=1e-5)


def test_pieces_that_do_not_touch_keep_their_faces(run):
    run("level", block_kit(), level_file("ST..ST", head="cell_size = 1.5"), "--bake")
    assert len(world_triangles()) == 24


def test_an_open_piece_hides_nothing():
    kit = read_kit(block_kit(), Host().decode)
    oven = [piece.tag for piece in kit.pieces].index("OV")
    triangles = kit.geometry.triangles.copy()
    triangles[kit.geometry.triangle_starts[oven]] = triangles[kit.geometry.triangle_starts[oven], ::-1]
    kit = replace(kit, geometry=replace(kit.geometry, triangles=triangles))
    export_level(kit, read_level(level_file("ST..OV")), bake=True)
    assert len(world_triangles()) == 22


def test_double_sided_leaves_keep_the_side_that_shows_from_within():
    kit = read_kit(block_kit(), Host().decode)
    kit = replace(kit, materials=[replace(material, double_sided=True) for material in kit.materials])
    export_level(kit, read_level(level_file("ST..ST..LE", head="join_faces = false")), bake=True)
    assert len(world_triangles()) == 32


def test_a_cover_with_a_hole_or_a_doubled_half_hides_nothing():
    def square(x, y, size):
        return np.array([[(0, 0), (1, 0), (1, 1)], [(0, 0), (1, 1), (0, 1)]]) * size + (x, y)

    tiles = [square(x, y, 1) for x, y in np.ndindex(4, 4)]
    assert covered(square(0, 0, 4), np.concatenate(tiles)).all()
    assert covered(square(0, 0, 4), np.concatenate(tiles[:2] + tiles[3:])).tolist() == [True, False]
    assert not covered(square(0, 0, 4), square(0, 0, 4)[[0, 0]])[1]


def test_a_chunk_has_a_primitive_for_each_material_however_it_is_batched(run, monkeypatch):
    run("level", block_kit(), level_file("ST..GL..OV..LE..GL..SL"), "--bake")
    assert len(Glb(level_path("glb")).primitives("chunk_0_0_0")) == 3
    before = files_in("build")
    monkeypatch.setattr(remnant_meshes, "_BATCH", 5)
    run("level", "kit.toml", "test.toml", "--bake")
    assert files_in("build") == before


def test_vertices_that_are_converted_as_they_are_written_give_the_same_file(run, monkeypatch):
    level = level_file("/".join(["SR......" * 80] * 80))
    run("level", block_kit(), level, "--bake", "--format", "glb")
    before = files_in("build")
    assert len(world_triangles()) > 2**17
    monkeypatch.setattr("blocktools.formats.gltf.file._AT_ONCE", 2**30)
    run("level", "kit.toml", level, "--bake", "--format", "glb")
    assert files_in("build") == before
