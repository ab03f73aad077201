"""The part of the benchmark that runs inside Blender, beside its glTF exporter."""

import gc
import json
import shutil
import struct
import sys
from collections.abc import Callable, Iterator
from contextlib import redirect_stdout
from io import StringIO
from pathlib import Path
from statistics import median
from time import perf_counter
from typing import Any

import bpy

import blocktools
from blocktools.blender.data import options
from blocktools.blender.data.stubs import current
from blocktools.blender.read.active import active_settings
from blocktools.collision import box_fitting
from blocktools.settings import Settings

from . import levels
from .inputs import write_block_set
from .rows import Row
from .scenes import SCENES, operators

# The scene, the format, and the least ratio that we accept.
EXPORTS = [
    ("1,000 cubes", "glb", 22),
    ("5,000 cubes", "glb", 37),
    ("1,000 blocks", "glb", 15),
    ("1,000 blocks of 64 px", "glb", 2),
    ("300 props", "glb", 5.4),
    ("980,000 triangles", "glb", 5.6),
    *(("1,000 cubes", kind, 8) for kind in ("egg", "x")),
    *(("300 props", kind, 0.7) for kind in ("egg", "x")),
    *(("1,000 blocks", kind, 4) for kind in ("godot", "luanti", "glb-each")),
    *((scene, "glb", 2) for scene in ("10 cubes", "mixed sizes", "many materials", "modifiers", "big textures")),
    ("big textures with clear pixels", "glb", 2),
]


class Bench:
    def __init__(self, folder: Path, runs: int) -> None:
        self.folder = folder
        self.runs = runs
        self.their_seconds: dict[str, float] = {}

    def blend(self, scene: str | None) -> Path:
        """Return the file of a scene, or an empty one."""
        path = self.folder / (scene or "empty") / "kit.blend"
        if not path.exists():
            path.parent.mkdir()
            operators.wm.read_homefile(use_empty=True, use_factory_startup=True)
            if scene:
                SCENES[scene](path.parent)
            operators.wm.save_as_mainfile(filepath=str(path))
        return path

    def seconds(self, scene: str | None, work: Callable[[], object], prepare: Callable[[], object] = tuple) -> float:
        """Return the median time.

        Each run has the file freshly opened, no lock, no boxes and an empty folder. Imports do not count.
        """
        times = []
        for _ in range(self.runs):
            blend = self.blend(scene)
            shutil.rmtree(self.folder / "out", ignore_errors=True)
            (self.folder / "out").mkdir()
            for lock in blend.parent.glob("*.lock.json"):
                lock.unlink()
            operators.wm.open_mainfile(filepath=str(blend))
            prepare()
            box_fitting.forget()
            gc.collect()
            start = perf_counter()
            work()
            times.append(perf_counter() - start)
        return median(times)

    def theirs(self, scene: str) -> float:
        if scene not in self.their_seconds:
            path = self.folder / "out" / "theirs.glb"
            keywords = {"filepath": str(path), "export_apply": scene == "modifiers"}
            self.their_seconds[scene] = self.seconds(scene, lambda: operators.export_scene.gltf(**keywords))
            path.rename(self.blend(scene).with_name(path.name))
        return self.their_seconds[scene]

    def ours(self, scene: str, kind: str = "glb") -> float:
        def choose() -> None:
            options.save(active_settings(current()), Settings, {"format": [kind], "output": self.folder / "out"})

        return self.seconds(scene, operators.blocktools.export, choose)


def _size(path: Path) -> tuple[int, int]:
    """Return a .glb's vertices, and its bytes without the images."""
    data = path.read_bytes()
    document = json.loads(data[20 : 20 + struct.unpack_from("<I", data, 12)[0]])
    positions = [each["attributes"]["POSITION"] for mesh in document["meshes"] for each in mesh["primitives"]]
    images = sum(document["bufferViews"][image["bufferView"]]["byteLength"] for image in document["images"])
    return sum(document["accessors"][index]["count"] for index in positions), len(data) - images


def exports(bench: Bench) -> Iterator[Row]:
    for scene, kind, least in EXPORTS:
        theirs = bench.theirs(scene)
        ours = bench.ours(scene, kind)
        yield Row(f"{kind}, {scene}: Blender's .glb over ours", theirs, ours, least=least)
        if kind == "glb":
            (path,) = (bench.folder / "out").glob("*.glb")
            sizes = _size(path), _size(bench.blend(scene).with_name("theirs.glb"))
            for unit, own, other in zip(("vertices", "bytes"), *sizes):
                yield Row(f".glb, {scene}: our {unit} over Blender's", own, other, most=1, unit="")
    yield Row(
        "Export on Save, 1,000 cubes: Blender's .glb over what it adds to a save",
        bench.theirs("1,000 cubes"),
        _saving(bench, True) - _saving(bench, False),
        least=2,
    )
    yield Row("export: 5,000 cubes over 500", bench.ours("5,000 cubes"), bench.ours("500 cubes"), most=12)
    yield Row(
        "export: a small kit among 4,000 objects over alone",
        bench.ours("small kit among 4,000"),
        bench.ours("small kit"),
    )


def _saving(bench: Bench, exports: bool) -> float:
    def choose() -> None:
        settings = active_settings(current())
        options.save(settings, Settings, {"format": ["glb"], "output": bench.folder / "out"})
        operators.wm.save_as_mainfile(filepath=str(bench.folder / "out" / "kit.blend"))
        settings.export_on_save = exports  # Only now, since a copy of a file would ask before it exports.

    return bench.seconds("1,000 cubes", operators.wm.save_mainfile, choose)


def on_windows(bench: Bench) -> Iterator[Row]:
    for scene, least in (("1,000 cubes", 15), ("300 props", 3.5)):
        yield Row(f".glb, {scene}: Blender's .glb over ours", bench.theirs(scene), bench.ours(scene), least=least)


def editing(bench: Bench) -> Iterator[Row]:
    def generate(count: int) -> float:
        path = str(write_block_set(bench.blend(None).parent, count))
        return bench.seconds(None, lambda: operators.blocktools.generate(filepath=path))

    theirs = bench.theirs("1,000 blocks")
    thousand = generate(1000)
    yield Row("Blender's export of 1,000 blocks over generating them", theirs, thousand, least=3)
    yield Row("generate: 10,000 blocks over 1,000", generate(10_000), thousand, most=15)

    def strip_tags() -> None:
        for obj in list(bpy.data.objects):
            obj.name = obj.name[:10]
            obj.rotation_euler = (0, 0, 1)

    for name, prepare in (("check", tuple), ("arrange", tuple), ("fix_all", strip_tags)):
        large, small = (
            bench.seconds(scene, getattr(operators.blocktools, name), prepare) for scene in ("5,000 cubes", "500 cubes")
        )
        yield Row(f"{name}: 5,000 cubes over 500", large, small, most=12)


def building_levels(bench: Bench) -> Iterator[Row]:
    folder = bench.blend(None).parent
    kit = levels.make_kit(folder)

    def build(count: int) -> float:
        field = levels.make_field(folder, count)
        return bench.seconds(
            None, lambda: levels.build_in_blender(field), lambda: operators.blocktools.generate(filepath=str(kit))
        )

    yield Row("a level in Blender: 100,000 placements over 10,000", build(100_000), build(10_000), most=12)

    def open_props() -> None:
        operators.blocktools.generate(filepath=str(kit))
        levels.build_in_blender(levels.make_props(folder))

    def move_a_prop() -> None:
        next(obj for obj in bpy.data.objects if " prop" in obj.name).location.x += 1
        operators.blocktools.catch_up()

    yield Row(
        "10,000 props: moving one, with its text, over 1 s", bench.seconds(None, move_a_prop, open_props), 1, most=1
    )
    seconds = bench.seconds(None, operators.blocktools.export_level, open_props)
    yield Row("10,000 props: Export Level over 2 s", seconds, 2, most=1)


def write_packs(bench: Bench) -> None:
    """Write 200 objects of mixed sizes, a file each, as a bought pack has them."""
    operators.wm.open_mainfile(filepath=str(bench.blend("mixed sizes")))
    for kind in ("obj", "fbx"):
        (bench.folder / kind).mkdir()
    for obj in [each for each in bpy.data.objects if not each.parent][:200]:
        obj.location = (0, 0, 0)
        obj.scale = (1, 1, 1)
        obj.select_set(True)
        operators.wm.obj_export(filepath=str(bench.folder / "obj" / f"{obj.name}.obj"), export_selected_objects=True)
        operators.export_scene.fbx(
            filepath=str(bench.folder / "fbx" / f"{obj.name}.fbx"), use_selection=True, path_mode="RELATIVE"
        )
        obj.select_set(False)


def main() -> None:
    """Run the parts. The arguments are the working folder, the number of runs, and the parts' names."""
    folder, runs, *parts = sys.argv[sys.argv.index("--") + 1 :]
    blocktools.register()
    bench = Bench(Path(folder), int(runs))
    known: dict[str, Any] = {"export": exports, "edit": editing, "level": building_levels, "windows": on_windows}
    with redirect_stdout(StringIO()):
        bench.theirs("10 cubes"), bench.ours("10 cubes")  # Both import their code.
        bench.their_seconds.clear()
        rows = [row for part in parts if part in known for row in known[part](bench)]
        if "command" in parts:
            bench.theirs("1,000 cubes"), bench.theirs("5,000 cubes")
            write_packs(bench)
        if {"command", "memory", "window"} & set(parts):
            for scene in SCENES:
                bench.blend(scene)
    Path(folder, "results.json").write_text(json.dumps({"rows": rows, "theirs": bench.their_seconds}))
