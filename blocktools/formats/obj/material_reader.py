"""The materials of an .mtl file."""

import re
from functools import partial
from math import isfinite, sqrt
from pathlib import Path

from ...base.shown_paths import shown_path
from ...files.reading import read_bytes
from ...kit.model_file import PassedOver
from ...mesh.materials import TextureMap, Wrap
from ..common.classic_materials import ClassicMaterial, Purpose
from ..common.model_images import ModelImages, missing_image
from .lines import Run, damaged, runs_in, shown

_MAPS: dict[str, Purpose] = {
    "map_kd": "color",
    "map_d": "opacity",
    "map_tr": "opacity",
    "map_ke": "emission",
    "map_pr": "roughness",
    "map_pm": "metallic",
    "map_kn": "normal",
    "norm": "normal",
    "map_bump": "bump",
    "bump": "bump",
}
_MAPS_OF_BLENDER: dict[str, Purpose] = {"map_ns": "roughness", "map_refl": "metallic", "refl": "metallic"}
_NUMBER = r"[-+]?(?:\d+\.?\d*|\.\d+)(?:e[-+]?\d\d?)?"
_OPTION = re.compile(
    rf"(?i)-(?:(?P<key>[sot]|mm|bm|boost|texres)(?P<numbers>(?: +{_NUMBER}(?= )){{1,3}})"
    r"|(?P<switch>clamp|blend[uv]|cc|imfchan|type|colorspace) +(?P<word>\S+)) +"
)


def read_materials(path: Path, images: ModelImages, passed_over: PassedOver) -> dict[str, ClassicMaterial]:
    lines_by_name: dict[str, dict[str, Run]] = {}
    lines = None
    for run in runs_in(path):
        if run.key.lower() == "newmtl":
            lines = lines_by_name[run.rest] = {}
        elif not run.key.isidentifier():
            raise damaged(path, run.line, f"{shown(run.key)} starts no line of an .mtl.")
        elif lines is None:
            raise damaged(path, run.line, 'This belongs to no material: a line "newmtl" must come first.')
        else:
            lines[run.key.lower()] = run

    maps = _MAPS | (_MAPS_OF_BLENDER if read_bytes(path, 9) == b"# Blender" else {})
    materials = {}
    for name, lines in lines_by_name.items():
        material = materials[name] = _with_numbers(name, lines, path)
        for key, run in lines.items():
            if key not in maps:
                passed_over.add("material keys", run.key)
            elif run.rest not in ("", "."):  # Blender writes a dot for an image that has no file.
                options, written = _options_in(run.rest)
                material.maps[maps[key]] = partial(_map, options, written, path, run.line, images)
                material.normal_scale = float(options.get("bm", [material.normal_scale])[0])
                for option in options.keys() - {"s", "o", "bm", "clamp"}:
                    passed_over.add("material keys", f"-{option}")
    return materials


def _with_numbers(name: str, lines: dict[str, Run], path: Path) -> ClassicMaterial:
    """Return the material without its images. The lines that it reads are taken out of `lines`."""

    def numbers(key: str, *default: float) -> tuple[float, ...]:
        if key not in lines or lines[key].rest.lower().startswith(("spectral", "xyz")):
            return default
        run = lines.pop(key)
        try:
            values = tuple(map(float, run.rest.partition("#")[0].removeprefix("-halo").split()))
        except ValueError:
            values = ()
        if len(values) not in (1, 3, 4) or not all(map(isfinite, values)):
            wanted = "three numbers, such as 0.8 0.5 0.2" if len(default) > 1 else "a number, such as 0.5"
            raise damaged(path, run.line, f'"{run.key}" needs {wanted}.')
        return (values * 3)[: len(default)]  # One number is a grey.

    (clearness,) = numbers("tr", 0)
    (shininess,) = numbers("ns", 250)
    # Some programs write Tr for d. A material that is wholly clear by Tr alone comes from one of those.
    (opacity,) = numbers("d", 1 - clearness or 1)
    color = numbers("kd", 0.8, 0.8, 0.8)
    return ClassicMaterial(
        name=name,
        color=tuple(part / 255 for part in color) if max(color) > 16 else color,
        opacity=opacity,
        emission=numbers("ke", 0, 0, 0),
        roughness=numbers("pr", 1 - sqrt(max(shininess, 0) / 1000))[0],
        metallic=numbers("pm", 0)[0],
    )


def _options_in(text: str) -> tuple[dict[str, list[str]], str]:
    """Return the options before an image's path, and that path, which may have spaces."""
    options = {}
    while found := _OPTION.match(text):
        options[(found["key"] or found["switch"]).lower()] = (found["numbers"] or found["word"]).lower().split()
        text = text[found.end() :]
    return options, text.strip('"')


def _map(options: dict[str, list[str]], written: str, path: Path, line: int, images: ModelImages) -> TextureMap:
    file = images.find(written, path) or images.find(re.split(" +[-#]", written)[0], path)  # Options or a comment.
    if file is None:
        raise missing_image(written, f"{shown_path(path)}:{line}")
    across, up = map(float, [*options.get("s", ()), 1, 1][:2])
    right, above = map(float, [*options.get("o", ()), 0, 0][:2])
    wrap: Wrap = "clamp" if options.get("clamp") == ["on"] else "repeat"
    return TextureMap(images.of_file(file), wrap=(wrap, wrap), transform=(across, 0.0, right, 0.0, up, above))
