"""A resource pack and a folder of .bbmodel files. No other tool reads them whole, so they have a budget."""

import base64
import io
import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any
from zipfile import ZipFile

import numpy as np
from PIL import Image

from blocktools.blockbench.cubes import SIDES

from .processes import Runner
from .rows import Row


def _image(random: np.random.Generator, side: int) -> bytes:
    file = io.BytesIO()
    Image.fromarray(random.integers(0, 8, (side, side, 3), np.uint8) * 32).save(file, "PNG")
    return file.getvalue()


def _cubes(random: np.random.Generator, count: int, texture: object) -> list[dict[str, Any]]:
    faces = {side: {"uv": [0, 0, 8, 8], "texture": texture} for side in SIDES}
    starts, sizes = random.integers(0, 9, (count, 3)), random.integers(1, 9, (count, 3))
    return [{"from": low, "to": high, "faces": faces} for low, high in zip(starts.tolist(), (starts + sizes).tolist())]


def write_pack(path: Path, count: int) -> Path:
    """Write block models of up to six cubes, each with an image of its own."""
    random = np.random.default_rng(1)
    with ZipFile(path, "w") as archive:
        for number in range(count):
            model = {"textures": {"all": f"block/b{number}"}, "elements": _cubes(random, 1 + number % 6, "#all")}
            archive.writestr(f"assets/minecraft/models/block/b{number}.json", json.dumps(model))
            archive.writestr(f"assets/minecraft/textures/block/b{number}.png", _image(random, 16))
    return path


def write_props(folder: Path, count: int) -> Path:
    """Write props of 14 cubes, a third of which are slanted, each with an image of 32 px."""
    random = np.random.default_rng(2)
    folder.mkdir()
    for number in range(count):
        cubes = [each | {"rotation": [22.5 * (n % 3 == 0), 0, 0]} for n, each in enumerate(_cubes(random, 14, 0))]
        texture = {"source": "data:image/png;base64," + base64.b64encode(_image(random, 32)).decode()}
        model = {"meta": {"model_format": "java_block"}, "elements": cubes, "textures": [texture]}
        (folder / f"prop{number}.bbmodel").write_text(json.dumps(model))
    return folder


def rows(runner: Runner) -> Iterator[Row]:
    pack = write_pack(runner.folder / "pack.zip", 400)
    yield Row("a resource pack of 400 models, over 2 s", runner.export(pack).seconds, 2, most=1)
    props = write_props(runner.folder / "props", 100)
    yield Row(
        "a round of --watch on 100 .bbmodel files, over 0.5 s",
        runner.round(props, props / "prop0.bbmodel"),
        0.5,
        most=1,
    )
