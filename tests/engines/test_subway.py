"""The subway example."""

import json

import numpy as np
import pytest
from support.engines import assimp, irrlicht, panda
from support.gltf import Glb
from support.parts import corners
from support.programs import ROOT, validator_messages

EXAMPLE = ROOT / "examples" / "subway"
LOCK = EXAMPLE / "subway.lock.json"
BUILD = f"""
import runpy, shutil
shutil.copy({str(LOCK)!r}, ".")
sys.argv += ["--", blend]
runpy.run_path({str(EXAMPLE / "build.py")!r}, run_name="__main__")
"""
# Makes each object anew, in another order.
SHUFFLE = """
import random
objects = list(bpy.data.objects)
random.Random(7).shuffle(objects)
for old in objects:
    name, new = old.name, old.copy()
    new.data = old.data.copy()
    bpy.data.collections["subway"].objects.link(new)
    for child in old.children:
        child.parent = new
    bpy.data.objects.remove(old)
    new.name = name
bpy.ops.wm.save_mainfile()
"""
CARS = ("TR1", "TR2", "TR3")


@pytest.fixture
def subway(export_once):
    return export_once("subway", BUILD, "--locked")


def test_ids_are_those_of_the_lock_in_any_order(subway, export_once):
    shuffled = export_once("shuffled", BUILD + SHUFFLE, "--locked")
    wanted = [(row["id"], row["name"] + row["tag"]) for row in json.loads(LOCK.read_text())["pieces"]]
    assert len(wanted) == 35
    assert list(enumerate(Glb(shuffled.glb).names)) == wanted
    assert shuffled.glb.read_bytes() == subway.glb.read_bytes()


def test_ids_are_primitive_numbers(subway):
    assert subway.table["unit"] == 4
    assert [(row["first_primitive"], row["primitives"]) for row in subway.rows.values()] == [(i, 1) for i in range(35)]
    assert [part.name for part in assimp.load(subway.glb)] == [row["mesh"] for row in subway.rows.values()]


def test_every_piece_loads(subway):
    assert validator_messages(subway.glb) == []
    for tag, row in subway.rows.items():
        assert len(corners(irrlicht.load(subway.file(tag, "x")))) == row["triangles"]
        model = panda.load(subway.file(tag, "egg"))
        assert len(model.find_all_matches("**/+CollisionNode")) == ("collider" in row or "collider_of" in row)
        assert "collider_of" in row or model.find_all_textures()[0].has_ram_image()


@pytest.mark.parametrize("tag", ["SW", "R1", "R2", "R3", "S1", "S2", "S3"])
def test_track_pieces_meet_their_like(subway, tag):
    points = Glb(subway.glb).corners(subway.rows[tag]["mesh"]).reshape(-1, 3)
    back, front = ({tuple(point) for point in points[points[:, 2] == end, :2].tolist()} for end in (-2, 2))
    assert back == front != set()
    assert np.abs(points[:, 2]).max() == 2
    assert {-1, 0, 1} <= set(points[:, 2].tolist())


def test_cars_stand_on_the_rails_and_pass_through_the_tunnel(subway):
    for number, tag in enumerate(CARS, 1):
        assert subway.rows[tag]["collider"] == f"CL{number}"
        assert subway.rows[tag]["min"][1] == subway.rows["S1"]["max"][1]
    tunnel, car = (panda.load(subway.file(tag, "egg")) for tag in ("SW", "TR1"))
    walls, body = (
        (panda.render(each, (0, -20, 2), (0, 0, 2), film=4, background=(255, 0, 255)) != (255, 0, 255)).any(axis=2)
        for each in (tunnel, car)
    )
    assert walls.any()
    assert body.any()
    assert not (walls & body).any()


def test_one_can_walk_through_the_train_but_not_out_of_it(subway):
    train = np.array([list(line) for tag in reversed(CARS) for line in subway.rows[tag]["grid"]]) == "#"
    middle = train.shape[1] // 2
    assert train[:, [0, -1]].all()
    assert train[[0, -1]].all()
    assert not train[4:-4, middle - 2 : middle + 3].any()
