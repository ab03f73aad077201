"""A folder of .glb files, beside glTF-Transform, which merges them in one Node process."""

import sys
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import toolchain

from blocktools.formats.common.welded_kit import Entry, WeldedKit
from blocktools.formats.gltf import writer
from blocktools.image.textures import Texture
from blocktools.mesh.geometry import indexed_geometry, unit_vectors
from blocktools.mesh.materials import Material, TextureMap
from blocktools.mesh.welding import weld

from .processes import Runner
from .rows import Row

_MERGE = """
import { readdirSync } from "node:fs";
import { Document, NodeIO } from "@gltf-transform/core";
import { dedup, mergeDocuments, unpartition } from "@gltf-transform/functions";
const [folder, target] = process.argv.slice(2), io = new NodeIO(), whole = new Document();
for (const name of readdirSync(folder)) mergeDocuments(whole, await io.read(`${folder}/${name}`));
await whole.transform(dedup(), unpartition());
await io.write(target, whole);
"""


def write_rocks(folder: Path, count: int) -> Path:
    """Write lumpy balls of different sizes that share one small image, 45 kB each on average."""
    random = np.random.default_rng(1)
    folder.mkdir()
    material = Material(
        "rock", color_map=TextureMap(Texture("rock", random.integers(0, 256, (16, 16, 4), np.uint8).view))
    )
    for number in range(count):
        side = int(random.integers(12, 48))
        uvs = np.stack(np.meshgrid(*[np.linspace(0, 1, side, dtype=np.float32)] * 2), axis=-1).reshape(-1, 2)
        around, up = (uvs * (2 * np.pi, 3) - (0, 1.5)).astype(np.float32).T
        normals = unit_vectors(np.column_stack([np.cos(around) * np.cos(up), np.sin(around) * np.cos(up), np.sin(up)]))
        points = normals * random.uniform(0.3, 0.31, (len(uvs), 1)).astype(np.float32)
        corners = np.arange(side * side, dtype=np.int32).reshape(side, side)[:-1, :-1].reshape(-1, 1)
        triangles = (corners + np.array([0, 1, side + 1, 0, side + 1, side], np.int32)).reshape(-1, 3)
        starts = np.array([0, len(uvs)]), np.array([0, len(triangles)])
        geometry = indexed_geometry(
            points, normals, uvs, None, triangles, np.zeros(len(triangles), np.int32), starts, {}
        )
        for name, content in writer.kit_output(
            WeldedKit(f"rock{number}", 1, [Entry("rock", 0)], weld(geometry), [material])
        ):
            (folder / name).write_bytes(b"".join(content))
    return folder


def rows(runner: Runner) -> Iterator[Row]:
    pack = write_rocks(runner.folder / "rocks", 200)
    megabytes = sum(path.stat().st_size for path in pack.iterdir()) / 2**20
    script = toolchain.NODE_MODULES.with_name("merge.mjs")
    script.write_text(_MERGE)
    theirs = runner.cost("node", script, pack, runner.out / "all.glb")
    ours = runner.export(pack, "--format", "glb")
    yield Row(
        f"200 .glb files of {megabytes:.0f} MB: glTF-Transform over the command",
        theirs.seconds,
        ours.seconds,
        least=1.3,
    )
    modules = "blocktools.cli.export, blocktools.sources.models, blocktools.formats.gltf.writer"
    own = runner.cost(sys.executable, "-c", f"import {modules}").megabytes
    yield Row(
        "those files: our memory, less Python's own, over their size",
        ours.megabytes - own,
        megabytes,
        most=4,
        unit="MB",
    )
