"""Collision grids: typed, cut from a mesh, and in a level."""

from dataclasses import replace

import numpy as np
import pytest
from support.gltf import table
from support.levels import block_kit, level_file, level_json

from blocktools.blocks.source import read_kit
from blocktools.cli.host import Host
from blocktools.kit.collision_grids import check_grids, parse_grid
from blocktools.kit.findings import InputError
from blocktools.kit.grid_slicing import slice_grid
from blocktools.levels import read_level
from blocktools.levels.exporting import export_level


@pytest.fixture
def kit(folder):
    return read_kit(block_kit(), Host().decode)


def with_piece(kit, tag, **fields):
    return replace(kit, pieces=[replace(piece, **fields) if piece.tag == tag else piece for piece in kit.pieces])


def triangles_of(kit, tag):
    piece = kit.geometry.take(np.array([[piece.tag for piece in kit.pieces].index(tag)]))
    return piece.points[piece.corner_points[piece.triangles]]


def test_rows_get_one_length_and_one_filler():
    assert parse_grid("\ufeff#: i#  \r\n\r\n#\r\n\r\n") == ("#..i#", ".....", "#....")
    assert parse_grid(" \n") == ()


@pytest.mark.parametrize(
    ("text", "words"),
    [("##\n#\t", "Line 2, column 2"), ("＃", "full-width"), ("é", "not ASCII"), ("#" * 5000 + "\n#" * 5000, "1,024")],
)
def test_a_wrong_grid(kit, text, words):
    (finding,) = check_grids(with_piece(kit, "ST", grid=parse_grid(text)))
    assert words in str(finding)
    assert finding.severity == "error"


def test_a_piece_collides_by_its_grid_else_its_collider_else_its_bounds(kit):
    kit = with_piece(with_piece(kit, "OV", grid=("#.", ".i")), "PO", collider_of="rail")
    export_level(kit, read_level(level_file("SL..OV>.R1")))
    assert level_json()["grids"] == [1]
    assert sorted(box["max"] for box in level_json()["boxes"]) == [[0.5, 0.5, 0.5], [2.125, 1, 0.125]]
    assert [row["grid"] for row in table()["pieces"] if "grid" in row] == [["#.", ".i"]]
    with pytest.raises(InputError, match="no piece to place with the tag PO"):
        export_level(kit, read_level(level_file("PO")))


def test_a_cut_fills_what_is_solid_with_the_back_on_top(kit):
    stairs = triangles_of(kit, "SR")
    assert slice_grid(stairs, 0.25, 0.25) == ("####",) * 4
    assert slice_grid(stairs, 0.75, 0.25) == slice_grid(stairs, 0.5, 0.25) == ("####", "####", "....", "....")
    post = triangles_of(kit, "PO") + np.array([0.375, 0.375, 0])
    assert slice_grid(np.concatenate([triangles_of(kit, "SL"), post]), 0.75, 0.25) == ("...#", *["...."] * 3)


def test_a_room_is_free_inside_and_a_thin_wall_blocks(kit):
    assert slice_grid(triangles_of(kit, "ST")[:, ::-1], 0.5, 0.25) == ("####", "#..#", "#..#", "####")
    wall = np.array(
        [[(-0.5, -0.5, 0), (0.5, 0.5, 0), (0.5, 0.5, 2)], [(-0.5, -0.5, 0), (0.5, 0.5, 2), (-0.5, -0.5, 2)]]
    )
    assert slice_grid(wall, 1, 0.25) == ("...#", "..#.", ".#..", "#...")


def test_a_cut_that_cannot_be_made(kit):
    for height, cell, words in ((1.5, 0.25, "nothing to cut"), (0.5, 1e-5, "limit is 1,024")):
        with pytest.raises(InputError, match=words):
            slice_grid(triangles_of(kit, "ST"), height, cell)
