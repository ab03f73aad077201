"""Small .bbmodel files and resource packs."""

import base64
import json
import shutil
from pathlib import Path

import numpy as np

from . import art

SIDES = ("north", "south", "west", "east", "up", "down")
MAKERS_PATH = "C:\\Users\\maker\\Desktop\\wood.png"


def cube(start=(0, 0, 0), end=(16, 16, 16), uuid="cube", texture=0, **more):
    faces = {side: {"uv": [0, 0, 16, 16], "texture": texture} for side in SIDES}
    return {"name": uuid, "uuid": uuid, "from": start, "to": end, "faces": faces, **more}


def texture(pixels, **more):
    art.save("within.png", pixels)
    source = "data:image/png;base64," + base64.b64encode(Path("within.png").read_bytes()).decode()
    return {"name": "wood.png", "path": MAKERS_PATH, "source": source, **more}


def write_json(path, document):
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    Path(path).write_text(json.dumps(document))


def write_bbmodel(path, *elements, textures=None, model_format="java_block", **more):
    meta = {"format_version": "4.10", "model_format": model_format}
    textures = textures or [texture(art.tile(0, 0))]
    write_json(path, {"meta": meta, "elements": elements or [cube()], "textures": textures, **more})


def write_pack(folder, models, images=("stone",)):
    """`models` are by their names. Each image is one of the lettered tiles, unless it comes with its pixels."""
    for name, model in models.items():
        write_json(f"{folder}/assets/minecraft/models/block/{name}.json", model)
    by_name = images if isinstance(images, dict) else {name: art.tile(0, n) for n, name in enumerate(images)}
    for name, pixels in by_name.items():
        Path(folder, "assets/minecraft/textures/block").mkdir(parents=True, exist_ok=True)
        art.save(f"{folder}/assets/minecraft/textures/block/{name}.png", pixels)


def all_of(image):
    return {"parent": "minecraft:block/cube_all", "textures": {"all": f"block/{image}"}}


def zipped(folder):
    shutil.make_archive(folder, "zip", folder)
    shutil.rmtree(folder)
    return f"{folder}.zip"


def strip(*rows):
    return np.vstack([art.tile(row, 1) for row in rows])
