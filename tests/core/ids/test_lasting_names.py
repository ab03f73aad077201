"""A model keeps its id when its key changes, and a node's name never passes on."""

import json
import re
import shutil
from pathlib import Path

import pytest
from support import art
from support.gltf import table
from support.gltf_files import Gltf
from support.programs import ROOT

pytestmark = pytest.mark.usefixtures("folder")


def nodes(kit="pack"):
    code = Path(f"build/{kit}/{kit}/init.lua").read_text()
    return re.findall(rf'register_node\("{kit}:(\w+)', code)


def test_the_main_part_keeps_its_id_when_split_is_switched(run):
    file = Gltf()
    file.node |= {"name": "frame", "children": [file.add("nodes", {"name": "leaf", "mesh": 0})]}
    file.save("pack/gate.glb")
    Gltf().save("pack/wall.glb")
    seen = []
    for flags in ([], ["--split"], [], ["--split"]):
        run("export", "pack", *flags)
        seen.append({row["name"]: row["id"] for row in table("pack")["pieces"]})
    assert seen == [{"gate": 0, "wall": 1}, {"gate_frame": 0, "wall": 1, "gate_leaf": 2}] * 2


def test_each_file_keeps_its_id_when_the_case_of_its_path_changes(run):
    for path in ("walls/a", "walls/b", "floors/a"):
        Gltf().save(f"pack/{path}.glb")
    run("export", "pack")
    before = {row["auto"]: row["id"] for row in table("pack")["pieces"]}
    Path("pack/walls").rename("pack/Walls")
    Path("pack/Walls/b.glb").rename("pack/Walls/B.glb")
    run("export", "pack")
    assert {row["auto"].lower(): row["id"] for row in table("pack")["pieces"]} == before


def test_the_name_of_a_removed_node_stays_its_own(run):
    for name in ("WallA1", "WallA2"):
        Gltf().save(f"pack/{name}.glb")
    run("export", "pack", "--format", "glb,luanti")
    assert nodes() == ["wall", "wall_a2"]
    Path("pack/WallA1.glb").rename("pack/WallA3.glb")
    run("export", "pack", "--format", "glb,luanti")
    assert nodes() == ["wall_a2", "wall_a3"]
    Path("hall.txt").write_text("A2")
    run("level", "build/pack/pack.glb", "hall.txt")
    assert b"pack:wall_a2" in Path("build/pack/pack/schems/hall.mts").read_bytes()


def test_a_name_that_version_0_2_0_has_passed_on_stays_where_it_is(run):
    Gltf().save("pack/WallA2.glb")
    rows = [{"id": n, "tag": f"A{n + 1}", "name": "Wall"} for n in range(2)]
    Path("pack.lock.json").write_text(
        json.dumps({"version": 2, "kit": "pack", "pieces": rows[1:], "retired": rows[:1]})
    )
    run("export", "pack", "--format", "luanti", "--locked")
    assert nodes() == ["wall"]
    Gltf().save("pack/WallA1.glb")
    run("export", "pack", "--format", "luanti")
    assert nodes() == ["wall_a1", "wall"]


def test_a_renaming_that_is_taken_back_keeps_the_id(run):
    for line in ('stone = "0-0"', 'rock = { all = "0-0", tag = "ST" }', 'stone = "0-0"'):
        run("export", art.block_set(line))
    assert [(row["id"], row["name"]) for row in table()["pieces"]] == [(0, "stone")]


@pytest.mark.parametrize("file", ["glb", "tags.json"])
@pytest.mark.parametrize(
    ("version", "source", "kit"),
    [
        ("0.1.0", "depot.toml", "depot"),
        ("0.1.0", "pack", "pack"),
        ("0.2.0", "farm.toml", "farm"),
        ("0.2.0", "keep.toml", "keep"),
    ],
)
def test_an_upgrade_reshapes_nothing(run, version, source, kit, file):
    shutil.copytree(ROOT / "tests/released" / version, "old")
    run("export", f"old/{source}", "-o", "new", "--format", "glb", *["--split"] * (source == "pack"))
    assert "0 changes" in run("diff", f"old/out/{kit}/{kit}.{file}", f"new/{kit}.{file}")
