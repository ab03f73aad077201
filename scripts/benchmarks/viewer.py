"""The viewer's limits: opening a level as its window does, and drawing it on foot and from outside."""

import json
import sys
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

from blocktools import pipeline
from blocktools.base import limits
from blocktools.blocks.source import read_kit
from blocktools.cli.host import Host
from blocktools.settings import Settings

from . import levels
from .limits import at_limit
from .processes import Cost, Runner
from .rows import Row

_OPEN = """
import pathlib, sys
from blocktools.viewer import controls
from blocktools.viewer.drawing import level_view, stage
with stage.open_stage((1280, 720), smooth=False) as opened:
    view = level_view.LevelView(opened, pathlib.Path(sys.argv[1]))
    for keys in ([], ["v"]):
        view.update(controls.Controls(pressed=keys), 0.01)
        opened.pixels()
"""


def _built(runner: Runner, kit: Path, level: Path) -> Path:
    runner.command("level", kit, level, "--format", "glb", "-o", level.parent / "out")
    return level.parent / "out" / f"{level.stem}.level.glb"


def _instances(runner: Runner, folder: Path, count: int) -> Path:
    return _built(runner, levels.make_kit(folder), levels.make_field(folder, count))


def _json(runner: Runner, folder: Path, size: int) -> Path:
    """Measure a level's JSON that collision boxes fill, as they fill a real one."""
    model = _instances(runner, folder, 250)
    level = json.loads(model.with_suffix(".json").read_text())
    box = level["boxes"][0]
    level["boxes"] += [box] * ((size - len(json.dumps(level))) // (len(json.dumps(box)) + 2))
    model.with_suffix(".json").write_text(json.dumps(level))
    return model


def _grids(runner: Runner, folder: Path, count: int) -> Path:
    """Measure ten pieces with a grid of stripes. Only a .blend gives grids, so the kit is exported here."""
    kit = read_kit(levels.make_kit(folder), Host().decode, None)
    stripes = limits.GRID_SIDE // 2
    next(piece for piece in kit.pieces if piece.tag == "ST").grid = ("#." * stripes,) * ((count // 10 - 1) // stripes)
    pipeline.export([(kit, Settings.for_kit(kit, format=["glb"], output=folder / "kit"))])
    (folder / "row.toml").write_text(f"cell_chars = [1, 1]\nlegend = {{ s = 'ST' }}\nmap = '''\n{'s' * 10}\n'''\n")
    return _built(runner, folder / "kit" / "meadow.glb", folder / "row.toml")


def _cars(runner: Runner, folder: Path, count: int) -> Path:
    loop = levels.make_loop(folder)
    loop.write_text(f"{loop.read_text()}\n[properties]\ncars = {json.dumps(['ST'] * count)}\n")
    return _built(runner, levels.make_kit(folder), loop)


_CASES: dict[str, tuple[int, Callable[[Runner, Path, int], Path]]] = {
    "instances": (limits.INSTANCES, _instances),
    "bytes of a level's JSON": (limits.LEVEL_JSON_BYTES, _json),
    "boxes of the widest collision grids": (limits.GRID_BOXES, _grids),
    "cars": (limits.CARS, _cars),
}


def rows(runner: Runner) -> Iterator[Row]:
    def cost(build: Callable[[Runner, Path, int], Path], folder: Path, count: int) -> Cost:
        return runner.cost(sys.executable, "-c", _OPEN, build(runner, folder, count))

    for label, (most, build) in _CASES.items():
        yield from at_limit(runner, f"the viewer with {most:,} {label}", most, partial(cost, build))
