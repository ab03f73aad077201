"""Ids through what happens to model folders and .blend files."""

import json
import shutil
from pathlib import Path

import bpy
import pytest
from support import art, scenes
from support.gltf import ids, table
from support.histories import NAMES, History
from support.programs import IS_WINDOWS

from blocktools.blender.host import run_command

ops = bpy.ops.blocktools


def model(path, **heights):
    """A triangle for each object."""
    path = Path(path)
    path.parent.mkdir(parents=True, exist_ok=True)
    text = "".join(
        f"o {name}\nv 0 0 0\nv 1 0 0\nv 0 {high} 0\nf -3 -2 -1\n" for name, high in (heights or {"body": 1}).items()
    )
    path.with_suffix(".obj").write_text(text)
    if path.suffix == ".glb":
        bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
        bpy.ops.wm.obj_import(filepath=str(path.with_suffix(".obj").resolve()))
        bpy.ops.export_scene.gltf(filepath=str(path.resolve()))
        path.with_suffix(".obj").unlink()


def keys(kit="pack"):
    return {row.get("auto", row["name"]): row["id"] for row in table(kit)["pieces"]}


def save_as(path):
    Path(path).parent.mkdir(exist_ok=True)
    bpy.ops.wm.save_as_mainfile(filepath=str(Path(path).resolve()))


def test_a_model_is_known_by_its_path_whatever_comes_and_goes(run):
    model("pack/castle/door.obj")
    run("export", "pack")
    model("pack/a house/door.glb")
    run("export", "pack", "--locked", status=1)
    run("export", "pack")
    assert keys() == {"castle/door": 0, "a house/door": 1}
    shutil.rmtree("pack/castle")
    run("export", "pack")
    assert keys() == {"a house/door": 1}


def test_folders_that_are_named_for_a_format_hold_one_model(run):
    model("pack/OBJ format/wall.obj")
    run("export", "pack")
    model("pack/gltf(unity)/wall.glb", body=2)
    run("export", "pack", "--locked")
    assert keys() == {"wall": 0}
    assert table("pack")["pieces"][0]["max"][1] == 2


def test_a_folder_and_a_list_of_its_files_have_one_lock(run):
    model("pack/z.obj")
    run("export", "pack")
    model("pack/a.obj")
    run("export", "pack/*.obj")
    assert keys() == {"z": 0, "a": 1}
    assert len(list(Path().rglob("*.lock.json"))) == 1


@pytest.mark.parametrize("pattern", ["packs/*", "packs/*/*.obj"])
def test_folders_come_and_go_and_no_model_takes_anothers_id(run, pattern):
    def heights():
        run("export", pattern, "--name", "city", "-o", "build/city")
        return {row["id"]: row["max"][1] for row in table("city")["pieces"]}

    model("packs/castle/door.obj", body=1)
    assert heights() == {0: 1}
    model("packs/barn/door.obj", body=2)
    assert heights() == {0: 1, 1: 2}
    shutil.rmtree("packs/castle")
    assert heights() == {1: 2}
    assert len(list(Path().rglob("*.lock.json"))) == 1


def test_a_folder_far_away_leaves_no_path_in_the_export(run):
    model("game/pack/wall.obj")
    model("home/artist/rocks/rock.obj")
    run("export", "game/pack", "home/artist/rocks", "-o", "build/pack")
    assert set(keys()) == {"wall", "../rocks/rock"}


def test_a_split_file_that_gains_an_object_keeps_its_id(run):
    model("pack/chest.obj")
    run("export", "pack")
    model("pack/chest.obj", box=1)
    run("export", "pack", "--split")
    model("pack/chest.obj", box=1, a_lid=2)
    run("export", "pack", "--split")
    assert keys() == {"chest:box": 0, "chest:a_lid": 1}


def test_the_remedy_for_a_renamed_file_brings_its_id_back(run):
    for name in ("door", "wall"):
        model(f"pack/{name}.obj")
    run("export", "pack")
    Path("pack/wall.obj").rename("pack/fence.obj")
    assert "its tag WA" in run("export", "pack")
    Path("pack/fence.obj").rename("pack/fenceWA.obj")
    for _ in range(2):
        run("export", "pack")
        assert keys() == {"door": 0, "fence": 1}


def test_a_linked_folder_is_read_and_another_format_is_named(run):
    model("pack/wall.obj")
    Path("pack/well.dae").touch()
    Path("pack/wall.dae").touch()
    assert "are left out: well.dae." in run("export", "pack")
    if not IS_WINDOWS:
        model("library/door.obj")
        Path("pack/linked").symlink_to("../library")
        Path("library/back").symlink_to("../pack")
        run("export", "pack")
        assert keys() == {"wall": 0, "linked/door": 1}


def test_save_as_there_and_back_keeps_the_ids_given_meanwhile():
    scenes.cube("wallWA")
    ops.export()
    save_as("stick/kit.blend")
    for name in ("zincZZ", "ashAA"):
        scenes.cube(name)
        ops.export()
    save_as("kit.blend")
    ops.export()
    assert ids() == {"WA": 0, "ZZ": 1, "AA": 2}


def test_save_as_another_name_and_then_into_another_folder_keeps_the_ids(run):
    for name in ("zincZZ", "ashAA"):
        scenes.cube(name)
        run("export")
    save_as("kit_v2.blend")
    save_as("other/kit_v2.blend")
    Path("other/kit_v2.lock.json").unlink()
    run("export", "other/kit_v2.blend", "-o", "build/kit_v2")
    assert ids("kit_v2") == {"ZZ": 0, "AA": 1}


def test_a_blend_and_a_lock_that_contradict_each_other_name_the_choices(run):
    for name in ("zincZZ", "ashAA"):
        scenes.cube(name)
        ops.export()
    scenes.reopen()
    rows = [{"id": 0, "tag": "AA", "name": "ash"}, {"id": 1, "tag": "ZZ", "name": "zinc"}]
    Path("kit.lock.json").write_text(other := json.dumps({"pieces": rows}))
    text = run("export", status=1)
    assert "--ids-from lock" in text
    assert "--ids-from blend" in text
    run("export", "--ids-from", "blend")
    assert ids() == {"ZZ": 0, "AA": 1}
    Path("kit.lock.json").write_text(other)
    run("export", "--ids-from", "lock")
    run("export", "--locked")
    ops.export()
    assert ids() == {"AA": 0, "ZZ": 1}


def test_another_blend_with_the_same_kit_name_does_not_get_the_lock(run):
    for path, names in (("kit.blend", ["wallWA", "doorDO"]), ("other.blend", ["waterWA", "sandSA"])):
        bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
        kit = scenes.collection("castle", kit=True)
        for name in names:
            scenes.cube(name, collection=kit)
        save_as(path)
        scenes.reopen()
        text = run("export", status=int(path == "other.blend"))
    assert "the lock of kit.blend" in text


def test_a_blend_and_its_block_set_share_their_lock(run):
    ops.generate(filepath=str(art.block_set('stone = "0-0"').resolve()))
    ops.export()
    run("export", "kit.toml", "--locked")
    assert json.loads(Path("kit.lock.json").read_text())["source"] == "kit.toml"


class Models(History):
    def __init__(self, seed):
        super().__init__(seed, run_command)
        self.files = {}
        self.used = set()

    def arguments(self):
        return ["kit", "--split"]

    def write(self, objects):
        """At a path that no model has had, since one that comes back is the same piece."""
        while (
            key := f"{self.chance.choice(['', 'castle/', 'house/', 'a/b/'])}{self.chance.choice(NAMES)}"
        ) in self.used:
            pass
        self.used.add(key)
        model(path := Path(f"kit/{key}.obj"), **objects)
        self.files[path] = objects

    def take(self):
        (path := self.chance.choice(sorted(self.files))).unlink()
        return path, self.files.pop(path)

    def step_add(self):
        self.write({"body": self.new_height()})

    def step_remove(self):
        if len(self.files) > 1:
            self.take()

    def step_rename_or_move(self):
        self.write(self.take()[1])

    def step_change_format(self):
        path, objects = self.take()
        model(path := path.parent / "GLB format" / f"{path.stem}.glb", **objects)
        self.files[path] = objects

    def step_gain_an_object(self):
        path, objects = self.take()
        self.files[path] = objects | {f"a{self.made}": self.new_height()}
        model(path, **self.files[path])


class Blends(History):
    def __init__(self, seed):
        super().__init__(seed, run_command)
        self.kit = scenes.collection("kit", kit=True)

    def arguments(self):
        return []

    def export(self):
        super().export()
        if self.chance.random() < 0.5:
            scenes.reopen()
            self.kit = bpy.data.collections["kit"]

    def step_add(self):
        height = self.new_height()
        scenes.cube(f"{self.chance.choice(NAMES)}{self.chance.choice('AMZ')}{self.made}", height, collection=self.kit)

    def step_remove(self):
        if len(self.kit.objects) > 1:
            bpy.data.objects.remove(self.chance.choice(self.kit.objects[:]))

    def step_rename(self):
        obj = self.chance.choice(self.kit.objects[:])
        obj.name = self.chance.choice(NAMES) + obj.name.lstrip("".join(NAMES))

    def step_save_as(self):
        """The output stays behind, so only the .blend can bring the ids along."""
        save_as(path := Path(self.chance.choice([".", "stick"]), self.chance.choice(["kit.blend", "kit_v2.blend"])))
        self.lock = path.with_name("kit.lock.json")
        shutil.rmtree("out")


@pytest.mark.parametrize("kind", [Models, Blends])
@pytest.mark.parametrize("seed", range(6))
def test_any_history_keeps_the_ids(kind, seed):
    kind(seed).play(10 if kind is Models else 25)
