"""Small levels, and a look into what is made of them."""

import json
from pathlib import Path

import numpy as np

from .gltf import Glb, matrix

BLOCKS = """
stone  = { all = "0-0", tag = "ST" }
oven   = { all = "0-1", front = "1-1", tag = "OV" }
glass  = { all = "0-2", tag = "GL", alpha = "blend" }
leaves = { all = "0-2", tag = "LE", alpha = "mask" }
slab   = { all = "1-0", tag = "SL", shape = "slab" }
stairs = { all = "1-2", tag = "SR", shape = "stairs" }
ramp   = { all = "2-0", tag = "RA", shape = "ramp" }
post   = { all = "2-1", tag = "PO", shape = "post" }
rail   = { all = "2-2", tag = "R1" }
train  = { all = "2-2", tag = "TR1" }
"""


def block_kit(settings=""):
    """Glass is half clear, and leaves have holes."""
    from . import art  # It imports blocktools, which the installed extension has under another name.

    pixels = art.grid(3, 3)
    pixels[2:14, 34:46, 3] = 100
    return art.block_set(BLOCKS, settings, pixels)


def level_file(*layers, head="", tail="", path="test.toml"):
    """A layer is its rows, with / between them, and then any keys on further lines."""
    text = f"cell_chars = [4, 1]\n{head}\n"
    for layer in layers:
        rows, _, keys = layer.partition("\n")
        text += f"[[layer]]\n{keys}\nmap = '''\n" + rows.replace("/", "\n") + "\n'''\n"
    Path(path).write_text(text + tail, encoding="utf-8")
    return path


def track(points, **keys):
    return "[track]\n" + "".join(f"{key} = {json.dumps(value)}\n" for key, value in {"points": points, **keys}.items())


def level_path(suffix, name="test", kit="kit"):
    return Path(f"build/{kit}/{name}.level.{suffix}")


def level_json(name="test", kit="kit"):
    """A baked level gets `placements` from its runs, without their positions."""
    level = json.loads(level_path("json", name, kit).read_text(encoding="utf-8"))
    for layer, runs in ((plane["layer"], plane["cells"]) for plane in level.get("runs", [])):
        for index, kind in enumerate(np.repeat(runs[1::2], runs[::2]).tolist()):
            line, column = divmod(index, level["cells"]["columns"])
            if kind >= 0:
                level.setdefault("placements", []).append(level["kinds"][kind] | {"cell": [column, line, layer]})
    return level


def world_triangles(path=None, attribute="POSITION"):
    """(triangles, 3, 3): the file's values, composed in float64."""
    glb = Glb(path or level_path("glb"))
    return np.concatenate(
        [
            (glb.corners(glb.names[node["mesh"]], attribute).astype(float) * node.get("scale", 1))
            @ matrix(node.get("rotation", (0, 0, 0, 1))).T
            + np.multiply(node["translation"], attribute == "POSITION")
            for node in glb.json["nodes"]
            if "mesh" in node
        ]
    )


def block_world(side=24, seed=0, head="", path="test.toml"):
    """Hills of the sample's blocks, with a pond, trees, slabs and stairs, and a cave with lava in the middle."""
    random = np.random.default_rng(seed)
    heights, lines, columns = np.ogrid[:14, :side, :side]
    tops = np.rint(8 + 1.5 * np.sin(columns / 3.5 + seed) + 1.2 * np.cos(lines / 2.7)).astype(int)
    cells = np.select([heights < tops - 1, heights < tops, heights == tops, heights < 8], list("sdgw"), ".")
    cells[(heights == tops + 1) & (random.random(cells.shape) < 0.12)] = "?"
    cells[1:4, 5:-5, 5:-5] = "."
    cells[1, 6:9, 6:9] = "v"
    cells[11:13, 2:5, 2:6] = "l"
    legend = 's = "ST"\nd = "DI"\ng = "GB"\nw = "WA"\nv = "LA"\nl = "LE"\n"?" = { any = ["SS", "OS>", "GL", "OB", "AR<", "PP"] }'
    maps = ("\n".join(map("".join, layer)) for layer in cells)
    layers = "".join(f"[[layer]]\nmap = '''\n{each}\n'''\n" for each in maps)
    Path(path).write_text(f"cell_chars = [1, 1]\n{head}\n[legend]\n{legend}\n{layers}", encoding="utf-8")
    return path


def area(triangles):
    a, b, c = triangles.transpose(1, 0, 2)
    return np.linalg.norm(np.cross(b - a, c - a), axis=1).sum() / 2


def assert_same_triangles(found, expected):
    """By their middles, and the way they face."""

    def keys(triangles):
        a, b, c = triangles.transpose(1, 0, 2)
        return np.hstack([a + b + c, np.cross(b - a, c - a)])

    assert len(found) == len(expected)
    distances = np.abs(keys(found)[:, None] - keys(expected)).max(axis=2)
    assert max(distances.min(axis=0).max(), distances.min(axis=1).max()) < 2e-3
