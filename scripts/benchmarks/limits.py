"""Each stated limit, reached by the command, beside a tenth of it. A case writes its input, and gives arguments."""

import json
import shutil
from collections.abc import Callable, Iterator
from functools import partial
from io import BytesIO
from math import isqrt
from pathlib import Path

import numpy as np
from PIL import Image

from blocktools.base import limits
from blocktools.formats.common.welded_kit import Entry, WeldedKit
from blocktools.formats.gltf import writer
from blocktools.image.png import encode_png
from blocktools.image.textures import Texture
from blocktools.kit.naming import TagProposer
from blocktools.levels import Layer, Level, Map, Notation, Track, level_text
from blocktools.mesh.geometry import Geometry, indexed_geometry
from blocktools.mesh.materials import DEFAULT, Material, TextureMap
from blocktools.mesh.welding import weld

from . import levels
from .inputs import write_block_set
from .processes import Cost, Runner, scaling
from .rows import Row

Arguments = list[object]


def _export(source: Path, formats: str = "glb") -> Arguments:
    return ["export", source, "--format", formats, "-o", source.parent / "out"]


def _blocks(folder: Path, count: int) -> Arguments:
    return _export(write_block_set(folder, count), "glb,egg,x,godot,luanti,glb-each")


def _atlas(folder: Path, tiles: int) -> Path:
    """Measure an atlas with tiles of 32 pixels, so that the most tiles are also the largest image."""
    side = isqrt(tiles) * 32
    pixels = np.full((side, side, 4), 255, np.uint8)
    pixels[..., 0] = np.arange(side) // 7 % 256
    pixels[..., 1] = np.arange(side)[:, None] // 5 % 256
    (folder / "atlas.png").write_bytes(encode_png(pixels))
    return folder / "atlas.png"


def _tiles(folder: Path, count: int) -> Arguments:
    (folder / "kit.toml").write_text(f'atlas = "{_atlas(folder, count).name}"\ntile = 32\n[blocks]\nstone = "9-9"\n')
    return _export(folder / "kit.toml")


def _sheet(folder: Path, count: int) -> Arguments:
    return _export(write_block_set(folder, count, 64))


def _frames(folder: Path, count: int) -> Arguments:
    path = write_block_set(folder, limits.FRAMES)
    frames = [f"{n // 16}-{n % 16}" for n in range(count)]
    boxes = [[n / 64, n / 64, 0, (n + 1) / 64, 1, (n + 1) / 64] for n in range(limits.BOXES)]
    path.write_text(f"{path.read_text()}most = {{ all = {{ frames = {json.dumps(frames)} }}, boxes = {boxes} }}\n")
    return _export(path, "glb,egg,x,godot,luanti")


def _ids(folder: Path, count: int) -> Arguments:
    path = write_block_set(folder, 1)
    tags = TagProposer(["BL"])
    retired = [{"id": n, "tag": tags.propose("old"), "name": f"old{n}"} for n in range(count - 1)]
    (folder / "blocks1.lock.json").write_text(json.dumps({"version": 2, "pieces": [], "retired": retired}))
    return _export(path)


def _triangles(folder: Path, count: int) -> Arguments:
    side = isqrt(count // 2) + 1
    x, y = np.divmod(np.arange(side * side, dtype=np.float32), side)
    points = np.column_stack([x, y, np.sin(x / 50) * 9]) / np.float32(side)
    corners = np.arange(side * side, dtype=np.int32).reshape(side, side)[:-1, :-1].reshape(-1, 1)
    triangles = (corners + np.array([0, side, side + 1, 0, side + 1, 1], np.int32)).reshape(-1, 3)
    starts = np.array([0, len(points)]), np.array([0, len(triangles)])
    geometry = indexed_geometry(points, points, points[:, :2].copy(), None, triangles, 0 * triangles[:, 0], starts, {})
    return _export(_model(folder, geometry, [DEFAULT]))


def _model(folder: Path, geometry: Geometry, materials: list[Material]) -> Path:
    ((name, content),) = writer.kit_output(WeldedKit("hill", 1, [Entry("hill", 0)], weld(geometry), materials))
    with (folder / name).open("wb") as file:
        file.writelines(content)
    return folder / name


def _bytes(folder: Path, count: int) -> Arguments:
    """Measure a model with 16 images that are not compressed."""
    side = isqrt(count // 16 // 3) - 8
    materials = []
    for number in range(16):
        Image.new("RGB", (side, side), (number, 0, 0)).save(file := BytesIO(), "PNG", compress_level=0)
        materials.append(
            Material(str(number), color_map=TextureMap(Texture(str(number), partial(np.empty, 0), file.getvalue())))
        )
    points = np.tile(np.eye(3, dtype=np.float32), (16, 1))
    triangles = np.arange(48, dtype=np.int32).reshape(16, 3)
    starts = np.array([0, 48]), np.array([0, 16])
    geometry = indexed_geometry(points, points, points[:, :2].copy(), None, triangles, triangles[:, 0] // 3, starts, {})
    return _export(_model(folder, geometry, materials))


def _level(folder: Path, level: Level | str, *flags: object) -> Arguments:
    (folder / "level.toml").write_text(level if isinstance(level, str) else level_text(level))
    return ["level", levels.make_kit(folder), folder / "level.toml", "-o", folder / "out", "--format", "glb", *flags]


def _layers(count: int, columns: int, lines: int, tag: str, step: int = 1) -> list[Layer]:
    map_ = Map.empty(columns, lines, Notation((1, 1), {"#": tag}))
    map_.tags[::step, ::step] = tag
    return [Layer(map_) for _ in range(count)]


def _cells(folder: Path, count: int) -> Arguments:
    return _level(folder, Level("level", _layers(count // 128**2, 128, 128, "ST", 16)), "--bake")


def _baked(folder: Path, count: int) -> Arguments:
    return _level(folder, Level("level", _layers(16, 500, count // 8000, "ST")), "--bake")


def _instances(folder: Path, count: int) -> Arguments:
    return _level(folder, Level("level", _layers(1, 1000, count // 1000, "ST")))


def _baked_triangles(folder: Path, count: int, formats: str = "glb") -> Arguments:
    """Measure a level of cubes that touch no other."""
    return _level(folder, Level("level", _layers(1, 2000, count // 12_000 * 2, "ST", 2)), "--bake", "--format", formats)


def _markers(folder: Path, count: int) -> Arguments:
    cells = ("@" * 1000 + "\n") * (count // 1000)
    legend = '{ "@" = { marker = "coin" }, "#" = "ST" }'
    return _level(folder, f"cell_chars = [1, 1]\nlegend = {legend}\nmap = '''\n#\n{cells}'''\n")


def _track(folder: Path, count: int) -> Arguments:
    along = np.linspace(0, count - 100, count * limits.TRACK_POINTS // limits.TRACK_LINES)
    points = np.column_stack([np.sin(along / 900) * 20, 0 * along, along]).round(3).tolist()
    return _level(folder, Level("level", _layers(1, 1, 1, "ST"), Track(points, repeat=True)))


def _exported(folder: Path, runner: Runner) -> Path:
    runner.command(*_export(levels.make_kit(folder)))
    return folder / "out" / "meadow.glb"


def _cases(runner: Runner) -> dict[str, tuple[int, Callable[[Path, int], Arguments]]]:
    def sprites(folder: Path, pixels: int) -> Arguments:
        sight = "--depth", limits.SPRITE_DEPTH, "--width", limits.SPRITE_WIDTH, "--size", isqrt(pixels)
        return ["sprites", _exported(folder, runner), "GL", "-o", folder / "sprites", *sight]

    def picture(folder: Path, count: int) -> Arguments:
        runner.command(*_instances(folder, count))
        return ["view", folder / "out" / "level.level.glb", "--png", folder / "level.png", "--size", limits.SCREEN_SIDE]

    return {
        "blocks, in every format": (limits.BLOCKS, _blocks),
        "tiles, in the largest image": (limits.TILES, _tiles),
        "tiles of 64 px, which fill the largest sheet": (128**2, _sheet),
        "frames, on the most boxes": (limits.FRAMES, _frames),
        "ids": (limits.IDS, _ids),
        "triangles of a model": (limits.MODEL_TRIANGLES, _triangles),
        "bytes of a .glb": (2**32, _bytes),
        "cells, in the most layers": (limits.CELLS, _cells),
        "baked pieces": (limits.PLACEMENTS, _baked),
        "instances": (limits.INSTANCES, _instances),
        "instances, in the largest picture": (limits.INSTANCES, picture),
        "baked triangles": (limits.BAKED_TRIANGLES, _baked_triangles),
        "triangles as .egg and .x": (limits.TEXT_TRIANGLES, lambda folder, n: _baked_triangles(folder, n, "egg,x")),
        "markers": (limits.MARKERS, _markers),
        "cells of track, through the most points": (limits.TRACK_LINES, _track),
        "pixels of a screen for sprites, at the most places": (limits.SCREEN_SIDE**2, sprites),
    }


def at_limit(runner: Runner, label: str, most: int, cost: Callable[[Path, int], Cost]) -> Iterator[Row]:
    """Measure the cost at the limit and at a tenth of it. `cost` gets an empty folder and a size."""
    costs = []
    for count in (most, most // 10):
        (folder := runner.folder / "limit").mkdir()
        costs.append(cost(folder, count))
        shutil.rmtree(folder)
    return scaling(f"{label}, over a tenth", *costs)


def rows(runner: Runner) -> Iterator[Row]:
    def cost(write: Callable[[Path, int], Arguments], folder: Path, count: int) -> Cost:
        return runner.command(*write(folder, count))

    for label, (most, write) in _cases(runner).items():
        yield from at_limit(runner, f"{most:,} {label}", most, partial(cost, write))
