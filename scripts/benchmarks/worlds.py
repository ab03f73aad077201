"""Baked block worlds: their size, their time beside the mesher Nucleation, and their cost in Panda3D."""

import json
import struct
import subprocess
import sys
import venv
from collections.abc import Iterator
from pathlib import Path
from zipfile import ZipFile

import numpy as np
import toolchain
from PIL import Image

from blocktools.base.arrays import Array

from . import levels
from .processes import Cost, Runner
from .rows import Row

_HEIGHT, _SEA = 24, 8
# Each block with its tile in the sample's atlas, and its name for the peer, which knows what is clear by that.
_BLOCKS = {
    "stone": ((0, 3), "stone"),
    "dirt": ((0, 2), "dirt"),
    "grass_block": ((0, 0), "grass_block"),
    "sand": ((0, 6), "sand"),
    "water": ((2, 2), "ice"),
    "lava": ((2, 3), "magma_block"),
    "oak_log": ((1, 1), "oak_log"),
    "leaves": ((2, 0), "glass"),
}
_CODES = {name: number for number, name in enumerate(_BLOCKS, 1)}
_SAVE_FOR_THE_PEER = """
import json, sys, nucleation
world = nucleation.Schematic.new("world")
for name, places in json.load(open(sys.argv[1])).items():
    world.set_blocks(places, "minecraft:" + name)
world.save(sys.argv[2])
"""
_PEER = """
import sys, nucleation
world, pack = nucleation.Schematic.open(sys.argv[1]), nucleation.ResourcePack.from_file(sys.argv[2])
mesh = world.to_mesh(pack, nucleation.MeshConfig(greedy_meshing=True, ambient_occlusion=True))
open(sys.argv[3], "wb").write(mesh.glb_data)
"""
_LOAD = """
import sys
from panda3d import core
assert core.Loader.get_global_ptr().load_sync(sys.argv[1], core.LoaderOptions(core.LoaderOptions.LF_no_cache))
"""


def _noise(random: np.random.Generator, shape: tuple[int, ...], grain: tuple[int, ...]) -> Array:
    """Return random values about 0 that change smoothly over `grain` cells."""
    values = random.normal(size=[side // step + 2 for side, step in zip(shape, grain)])
    for axis, (side, step) in enumerate(zip(shape, grain)):
        before, past = np.divmod(np.arange(side), step)
        share = (np.sin(past / step * np.pi / 2) ** 2).reshape(-1, *[1] * (len(shape) - axis - 1))
        values = values.take(before, axis) * (1 - share) + values.take(before + 1, axis) * share
    return values


def world_cells(side: int) -> Array:
    """Return hills, lakes, trees and caves with lava, as a block's code for each (layer, line, column)."""
    random = np.random.default_rng(3)
    tops = np.rint(11 + 3 * _noise(random, (side, side), (28, 28))).clip(3, 17).astype(int)
    heights = np.arange(_HEIGHT)[:, None, None]
    depths = tops - heights
    cells = np.zeros(depths.shape, np.uint8)
    cells[: _SEA + 1] = _CODES["water"]
    cells[depths >= 0] = _CODES["dirt"]
    cells[depths > 2] = _CODES["stone"]
    cells[depths == 0] = _CODES["grass_block"]
    cells[(depths == 0) & (tops <= _SEA)] = _CODES["sand"]
    is_hollow = (_noise(random, depths.shape, (5, 12, 12)) > 0.6) & (depths > 2) & (heights > 0)
    cells[is_hollow] = 0
    cells[1, is_hollow[1]] = _CODES["lava"]
    for line, column in np.argwhere(random.random((side - 4, side - 4)) < 0.006) + 2:
        if (foot := tops[line, column] + 1) > _SEA + 1:
            for rise, reach in ((2, 2), (3, 2), (4, 1), (5, 1)):
                crown = np.s_[foot + rise, line - reach : line + reach + 1, column - reach : column + reach + 1]
                cells[crown] = _CODES["leaves"]
            cells[foot : foot + 4, line, column] = _CODES["oak_log"]
    return cells


def write_world(folder: Path, side: int) -> Path:
    letters = np.frombuffer(b".abcdefgh", "S1")
    legend = "".join(f'{letters[code].decode()} = "{name}"\n' for name, code in _CODES.items())
    maps = (b"\n".join(map(bytes, layer)).decode() for layer in letters[world_cells(side)])
    path = folder / f"world{side}.toml"
    path.write_text(
        f"cell_chars = [1, 1]\n[legend]\n{legend}" + "".join(f"[[layer]]\nmap = '''\n{m}\n'''\n" for m in maps)
    )
    return path


def _peer_python() -> Path:
    """Nucleation is partly under the AGPL, so it is only ever run as a program, in an environment of its own."""
    python = toolchain.CACHE / "nucleation" / "bin" / "python"
    if not python.exists():
        venv.create(python.parents[1], with_pip=True)
        subprocess.run([python, "-m", "pip", "install", "--quiet", "nucleation==0.2.18"], check=True)
    return python


def _peer_cost(runner: Runner, atlas: Path, cells: Array) -> Cost:
    pack, places, schematic = (runner.folder / name for name in ("pack.zip", "places.json", "world.schem"))
    sides = dict(zip(("down", "up", "north", "south", "west", "east"), [{"texture": "#all"}] * 6))
    cube = {
        "from": [0, 0, 0],
        "to": [16, 16, 16],
        "faces": {key: each | {"cullface": key} for key, each in sides.items()},
    }
    with ZipFile(pack, "w") as archive:
        for (row, column), name in _BLOCKS.values():
            state = {"variants": {"": {"model": f"minecraft:block/{name}"}}}
            archive.writestr(f"assets/minecraft/blockstates/{name}.json", json.dumps(state))
            model = {"textures": {"all": f"minecraft:block/{name}"}, "elements": [cube]}
            archive.writestr(f"assets/minecraft/models/block/{name}.json", json.dumps(model))
            with archive.open(f"assets/minecraft/textures/block/{name}.png", "w") as file:
                Image.open(atlas).crop((16 * column, 16 * row, 16 * column + 16, 16 * row + 16)).save(file, "PNG")
    by_name = {
        name: np.argwhere(cells == _CODES[own])[:, [2, 0, 1]].ravel().tolist() for own, (_, name) in _BLOCKS.items()
    }
    places.write_text(json.dumps(by_name))
    subprocess.run([_peer_python(), "-c", _SAVE_FOR_THE_PEER, places, schematic], check=True)
    return runner.cost(_peer_python(), "-c", _PEER, schematic, pack, runner.out / "peer.glb")


def _triangles(path: Path) -> int:
    data = path.read_bytes()
    document = json.loads(data[20 : 20 + struct.unpack_from("<I", data, 12)[0]])
    primitives = (each for mesh in document["meshes"] for each in mesh["primitives"])
    return sum(document["accessors"][each["indices"]]["count"] for each in primitives) // 3


def rows(runner: Runner) -> Iterator[Row]:
    kit = levels.make_kit(runner.folder / "kit")

    def bake(level: Path, *flags: str, format_: str = "glb") -> Cost:
        return runner.command(*levels.level_arguments(kit, level, runner.out, formats=format_), *flags)

    small = write_world(runner.folder, 128)
    triangles, eggs, loads = {}, {}, {}
    for flags in ("--no-join-faces", "--bake", "--light"):
        Runner(runner.blender, runner.folder, 1).command(
            *levels.level_arguments(kit, small, runner.out, formats="glb,egg"), flags
        )
        triangles[flags] = _triangles(runner.out / "world128.level.glb")
        egg = runner.out.rename(runner.folder / flags.strip("-")) / "world128.level.egg"
        eggs[flags] = egg.stat().st_size / 1e6
        loads[flags] = runner.cost(sys.executable, "-c", _LOAD, egg).seconds
    unjoined = "--no-join-faces"
    yield Row(
        "side 128: triangles, joined over unjoined", triangles["--bake"], triangles[unjoined], most=0.237, unit=""
    )
    yield Row("side 128: triangles, lit over unjoined", triangles["--light"], triangles[unjoined], most=0.658, unit="")
    yield Row("its .egg, over 12 MB", eggs["--bake"], 12, most=1, unit="MB")
    yield Row("loading that in Panda3D, joined over unjoined", loads["--bake"], loads[unjoined], most=0.25)

    kit.write_text(kit.read_text().replace('tag = "LE"', 'inner_faces = "drop", tag = "LE"'))
    large = write_world(runner.folder, 512)
    peer = _peer_cost(runner, kit.with_suffix(".png"), world_cells(512))
    their_triangles = _triangles(runner.out / "peer.glb")
    plain, lit = bake(large), bake(large, "--light")
    yield Row(
        "side 512, leaves' inner faces dropped: Nucleation over the command", peer.seconds, plain.seconds, least=1
    )
    yield Row("the same with light, over without", lit.seconds, plain.seconds, most=2)
    yield Row(
        "its triangles with occlusion, over ours with light",
        their_triangles,
        _triangles(runner.out / "world512.level.glb"),
        unit="",
    )
    tenth, whole = (bake(write_world(runner.folder, side), "--light") for side in (180, 570))
    yield Row("ten times the cells, lit: time", whole.seconds, tenth.seconds, most=12)
    yield Row("ten times the cells, lit: memory", whole.megabytes, tenth.megabytes, most=12, unit="MB")
    terrain = levels.make_terrain(runner.folder, 1000)
    arguments = levels.level_arguments(levels.ISLAND, terrain, runner.out)
    yield Row("baking a terrain of 1,000 x 1,000, over 2 s", runner.command(*arguments).seconds, 2)
