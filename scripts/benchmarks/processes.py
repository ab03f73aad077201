"""The part of the benchmark that starts whole processes, as a build does, and weighs their memory."""

import os
import shutil
import subprocess
import sys
import time
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import partial
from itertools import cycle, islice, permutations
from pathlib import Path
from statistics import median
from typing import NamedTuple

from . import levels
from .inputs import write_atlas, write_block_set
from .rows import Row

ROOT = Path(__file__).resolve().parents[2]
_THEIRS = "import bpy, sys; bpy.ops.export_scene.gltf(filepath=sys.argv[-1])"
_THEIR_PACK = """
import bpy, pathlib, sys
bpy.ops.wm.read_homefile(use_empty=True)
folder = pathlib.Path(sys.argv[-2])
for path in folder.glob(f"*.{folder.name}"):
    (bpy.ops.wm.obj_import if folder.name == "obj" else bpy.ops.import_scene.fbx)(filepath=str(path))
"""

# A process starts with the peak memory of the one that made it, so a small one makes it.
_MEASURE = """
import resource, subprocess, sys, time
start = time.perf_counter()
subprocess.run(sys.argv[1:], stdout=subprocess.DEVNULL, check=True)
print(time.perf_counter() - start, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / 1024)
"""


class Cost(NamedTuple):
    seconds: float
    megabytes: float


@dataclass
class Runner:
    blender: Path
    folder: Path
    runs: int

    @property
    def out(self) -> Path:
        return self.folder / "out"

    def cost(self, *command: object) -> Cost:
        costs = []
        for _ in range(self.runs):
            shutil.rmtree(self.out, ignore_errors=True)
            self.out.mkdir()
            environment = os.environ | {"BLENDER": str(self.blender)}
            measure = [sys.executable, "-S", "-c", _MEASURE, *map(str, command)]
            done = subprocess.run(measure, env=environment, capture_output=True, text=True, check=False)
            if done.returncode:
                raise RuntimeError(done.stderr)
            costs.append([float(number) for number in done.stdout.split()])
        return Cost(*map(median, zip(*costs)))

    def command(self, *arguments: object) -> Cost:
        return self.cost(sys.executable, "-m", "blocktools", *arguments)

    def export(self, source: Path, *arguments: object) -> Cost:
        return self.command("export", source, "-o", self.out, "--new-lock", *arguments)

    def script(self, scene: str, kind: str = "glb") -> Cost:
        arguments = "-o", self.out, "--new-lock", "--format", kind
        return self.cost(self.blender, "-b", self.blend(scene), "-P", ROOT / "scripts" / "export.py", "--", *arguments)

    def their_script(self, scene: str) -> Cost:
        return self.cost(self.blender, "-b", self.blend(scene), "--python-expr", _THEIRS, "--", self.out / "kit.glb")

    def round(self, source: Path, file: Path) -> float:
        """Time a watch from the moment that a save lands to the report. Each round writes the files anew."""
        shutil.rmtree(self.out, ignore_errors=True)
        times = []
        command = [
            sys.executable,
            "-m",
            "blocktools",
            "export",
            source,
            "-o",
            self.out,
            "--new-lock",
            "--format",
            "glb",
        ]
        environment = os.environ | {"BLENDER": str(self.blender)}
        with subprocess.Popen([*map(str, command), "--watch"], env=environment, stdout=subprocess.PIPE) as process:
            assert process.stdout
            reports = (line for line in process.stdout if b"Watching" in line)
            next(reports)
            for _ in range(self.runs):
                saved = Path(shutil.copy(file, f"{file}@"))  # As Blender saves.
                time.sleep(0.5)
                start = time.perf_counter()
                saved.replace(file)
                shutil.rmtree(self.out)
                next(reports)
                times.append(time.perf_counter() - start)
            process.terminate()
        return median(times)

    def blend(self, scene: str) -> Path:
        return self.folder / scene / "kit.blend"

    def keep(self, name: str) -> Path:
        """Move the last output out of the way of the next run, and return it."""
        return self.out.rename(self.folder / name)


def scaling(label: str, large: Cost, small: Cost) -> Iterator[Row]:
    yield Row(f"{label}, time", large.seconds, small.seconds, most=12)
    yield Row(f"{label}, memory", large.megabytes, small.megabytes, most=12, unit="MB")


def _in_turns(runner: Runner, scene: str) -> Iterator[Cost]:
    """Time Blender's exporter, our script and our command, in each order in turn."""
    once = replace(runner, runs=1)
    ways = [
        partial(once.their_script, scene),
        partial(once.script, scene),
        partial(once.export, runner.blend(scene), "--format", "glb"),
    ]
    costs: list[list[Cost]] = [[] for _ in ways]
    for order in islice(cycle(permutations(range(len(ways)))), runner.runs):
        for index in order:
            costs[index].append(ways[index]())
    return (Cost(*map(median, zip(*each))) for each in costs)


def commands(runner: Runner, their_seconds: dict[str, float]) -> Iterator[Row]:
    folder = runner.folder
    write_atlas(folder / "terrain.png", 24 * 24)
    terrain = shutil.copy(ROOT / "blocktools" / "sample" / "terrain.toml", folder)
    start = runner.cost(runner.blender, "-b", "--python-expr", "pass").seconds
    yield Row(
        "the command on the 65 terrain blocks over starting Blender",
        runner.export(Path(terrain)).seconds,
        start,
        most=0.5,
    )
    for scene, least in (("1,000 cubes", 2), ("300 props", 1.7), ("80 PBR images", 2)):
        theirs, script, ours = _in_turns(runner, scene)
        label = f"{scene}, whole process: Blender's exporter over"
        yield Row(f"{label} scripts/export.py", theirs.seconds, script.seconds)
        yield Row(f"{label} the command", theirs.seconds, ours.seconds, least=least)
        if scene == "1,000 cubes":
            blend = runner.blend(scene)
            yield Row(f"{label} a round of --watch", theirs.seconds, runner.round(blend, blend), least=6)
        if scene == "80 PBR images":
            yield Row(f"{scene}: our memory over Blender's", script.megabytes, theirs.megabytes, most=1, unit="MB")
    for pack in (folder / "obj", folder / "fbx"):
        theirs = runner.cost(
            runner.blender, "-b", "--python-expr", _THEIR_PACK + _THEIRS, "--", pack, runner.out / "kit.glb"
        )
        label = f"200 .{pack.name} files, whole process: Blender's importer and exporter over the command"
        yield Row(label, theirs.seconds, runner.export(pack, "--format", "glb").seconds, least=4)

    costs: dict[str, list[Cost]] = {}
    for count in (5000, 500):
        block_set = write_block_set(folder, count)
        atlas = block_set.with_name(f"tiles{count}.png")
        found = {"export": runner.export(block_set, "--format", "glb,egg,x,godot,luanti")}
        glb = runner.keep(f"kit{count}") / f"blocks{count}.glb"
        found |= {"check": runner.command("check", glb), "tags": runner.command("tags", glb, "--json")}
        found["diff"] = runner.command("diff", glb, glb)
        found["init"] = runner.command("init", atlas, "-o", runner.out / "blocks.toml")
        found["slice"] = runner.command("slice", atlas, "-o", runner.out)
        found["view --png"] = runner.command("view", glb, "--png", runner.out / "sheet.png")
        found["sprites"] = runner.command("sprites", glb, "B1", "-o", runner.out)
        for name, cost in found.items():
            costs.setdefault(name, []).append(cost)
    yield Row(
        "check on 5,000 meshes over Blender's export of 1,000",
        costs["check"][0].seconds,
        their_seconds["1,000 cubes"],
        most=1,
    )
    for name, (large, small) in costs.items():
        yield from scaling(f"{name}: 5,000 blocks over 500", large, small)
    yield from _levels(runner, their_seconds["5,000 cubes"])


def _levels(runner: Runner, theirs: float) -> Iterator[Row]:
    kit = levels.make_kit(runner.folder)

    def cost(level: Path, bake: bool = True) -> Cost:
        return runner.command(*levels.level_arguments(kit, level, runner.out, bake))

    hills = cost(levels.make_hills(runner.folder))
    yield Row("baking hills of 256x256x16 over Blender's export of 5,000 cubes", hills.seconds, theirs, most=1 / 3)
    yield Row("baking those hills, memory over 1 GB", hills.megabytes, 1024, most=1, unit="MB")
    yield from scaling(
        "level --bake: hills 405 wide over 128", *(cost(levels.make_hills(runner.folder, side)) for side in (405, 128))
    )
    yield from scaling(
        "level: 100,000 placements over 10,000",
        *(cost(levels.make_field(runner.folder, n), False) for n in (100_000, 10_000)),
    )
    yield from scaling(
        "level: a bent loop of 6 km over 600 m", *(cost(levels.make_loop(runner.folder, n)) for n in (6000, 600))
    )


def memory(runner: Runner) -> Iterator[Row]:
    for scene, kinds in (("5,000 cubes", ["glb"]), ("980,000 triangles", ["glb"]), ("300 props", ["glb", "egg", "x"])):
        theirs = runner.their_script(scene).megabytes
        for kind in kinds:
            ours = runner.script(scene, kind).megabytes
            allowed = theirs + 4 * sum(path.stat().st_size for path in runner.out.iterdir()) / 2**20
            yield Row(
                f".{kind}, {scene}: our peak over Blender's plus 4 times our output", ours, allowed, most=1, unit="MB"
            )
