"""Inputs for the benchmark of levels. Each `make_` function writes its files and returns the level's path."""

import shutil
from pathlib import Path
from typing import Any

import numpy as np

import blocktools
from blocktools.levels import Layer, Level, Map, Prop, Track, level_text

_SAMPLE = Path(blocktools.__file__).with_name("sample")
ISLAND = _SAMPLE.parents[1] / "examples" / "island" / "blocks.toml"


def make_kit(folder: Path) -> Path:
    """Write the sample block set, which the levels below are made of."""
    shutil.copytree(_SAMPLE, folder, dirs_exist_ok=True)
    return folder / "meadow.toml"


def make_hills(folder: Path, side: int = 256, layers: int = 16) -> Path:
    """Write rolling hills of grass on dirt on stone, which fill about half of the cells."""
    x, z = np.meshgrid(np.arange(side), np.arange(side))
    waves = np.sin(x / 17) * np.cos(z / 23) * 0.6 + np.sin((x + 2 * z) / 11) * 0.25 + np.cos((x - z) / 5) * 0.15
    tops = np.rint((waves + 1) / 2 * (layers - 1))
    map_ = Map.empty(side, side)
    path = folder / "hills.toml"
    for height in range(layers):
        map_.tags[:] = np.select([tops == height, tops > height + 2, tops > height], [b"GB", b"ST", b"DI"], b"")
        (folder / f"hills-{height}.txt").write_text(map_.text())
    path.write_text("".join(f'[[layer]]\nmap = "hills-{height}.txt"\n' for height in range(layers)))
    return path


def make_field(folder: Path, placements: int = 100_000) -> Path:
    """Write one layer, 250 cells wide, of pieces of all shapes that are picked and turned at random."""
    random = np.random.default_rng(1)
    map_ = Map.empty(250, placements // 250)
    map_.tags[:] = random.choice([b"GB", b"ST", b"GL", b"SS", b"OS", b"RA", b"PO", b"PP", b"FU"], map_.tags.shape)
    map_.turns[:] = random.integers(0, 4, map_.tags.shape)
    return _written(folder, Level("field", [Layer(map_)]))


def make_terrain(folder: Path, side: int) -> Path:
    """Write the island's cliffs, with lakes in a fifth of the cells."""
    x, z = np.meshgrid(np.arange(side), np.arange(side))
    map_ = Map.empty(side, side)
    map_.tags[np.sin(x / 7) * np.cos(z / 9) + np.sin((x + 2 * z) / 5) / 3 < 0.5] = b"CL"
    return _written(folder, Level("terrain", [Layer(map_)]))


def make_props(folder: Path, count: int = 10_000) -> Path:
    """Write a floor with props at random places, angles and sizes."""
    random = np.random.default_rng(1)
    floor = Map.empty(100, 100)
    floor.tags[:] = b"GB"
    rows = zip(random.choice(["CH", "PP", "FU", "OS"], count).tolist(), random.random((count, 4)).round(4).tolist())
    props = [Prop(tag, at=(99 * x, 1, 99 * z), rotate=(0, 360 * a, 0), scale=0.3 + s / 2) for tag, (x, z, a, s) in rows]
    return _written(folder, Level("props", [Layer(floor)], props=props))


def make_loop(folder: Path, length: float = 6000) -> Path:
    """Write a road with kerbs, bent along a hilly loop of about that length."""
    angles = np.linspace(0, 2 * np.pi, max(round(length / 100), 12), endpoint=False)
    radii = length / 6.5 * (1 + 0.1 * np.sin(3 * angles))
    points = np.column_stack([radii * np.cos(angles), length / 150 * np.sin(5 * angles), radii * np.sin(angles)])
    layers = [Layer(Map.parse(f":\n{row}\n")) for row in ("ST..CO..CO..CO..ST", "SS..............SS")]
    return _written(folder, Level("loop", layers, Track(points.tolist(), closed=True, repeat=True)))


def level_arguments(kit: Path, level: Path, output: Path, bake: bool = True, formats: str = "glb") -> list[str]:
    return ["level", str(kit), str(level), "-o", str(output), "--format", formats, *["--bake"] * bake]


def build_in_blender(level: Path) -> None:
    """Build the level through the operator, and evaluate it as the viewport would. The open file must hold the kit."""
    import bpy

    from blocktools.blender.data.stubs import current

    operators: Any = bpy.ops
    operators.blocktools.open_level(filepath=str(level))
    current().evaluated_depsgraph_get()


def _written(folder: Path, level: Level) -> Path:
    path = folder / f"{level.name}.toml"
    path.write_text(level_text(level), encoding="utf-8")
    return path
