"""Finding the model files that make up a kit."""

import os
import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterator, Sequence
from fnmatch import fnmatchcase
from pathlib import Path
from typing import NamedTuple

from ..files.names import LEVEL
from ..formats import table
from ..kit import naming
from ..kit.findings import refusal

# Each with the operator of Blender that opens it, and its options. Of a model in several formats, the first is taken.
MODEL_FORMATS: dict[str, tuple[str, dict[str, bool]]] = {
    ".glb": ("import_scene.gltf", {"import_pack_images": False}),
    ".gltf": ("import_scene.gltf", {"import_pack_images": False}),
    ".blend": ("wm.open_mainfile", {"load_ui": False, "use_scripts": False}),
    ".fbx": ("import_scene.fbx", {}),
    ".obj": ("wm.obj_import", {}),
}
SUFFIXES = tuple(MODEL_FORMATS)
_EXTENSIONS = re.compile(f"(?i)({'|'.join(map(re.escape, SUFFIXES))})+$")


class Model(NamedTuple):
    path: Path
    name: str
    source: str  # The name, with its folders where several models have it.


def find_models(sources: Sequence[Path], exclude: Sequence[str]) -> list[Model]:
    by_name: dict[str, dict[Path, str]] = defaultdict(dict)
    for source in sources:
        for path in _walk(source) if source.is_dir() else [source]:
            inside = path.relative_to(source if source.is_dir() else source.parent.parent)
            if not _is_excluded(inside, exclude):
                by_name[_stem(path.name)].setdefault(path.resolve(), _stem(inside.as_posix()))
    models = []
    for name, paths in by_name.items():
        best = min((path.suffix.lower() for path in paths), key=SUFFIXES.index)
        taken = {path: inside for path, inside in paths.items() if path.suffix.lower() == best}
        if len(set(taken.values())) < len(taken):
            taken = {path: f"{path.parent.name}/{path.name}" for path in taken}
        models += [Model(path, name, inside if len(taken) > 1 else name) for path, inside in taken.items()]
    if not models:
        remedy = "Check the path and --exclude."
        raise refusal("no-models", sources[0], f"It holds no {', '.join(SUFFIXES)} files.", remedy)
    return sorted(models, key=lambda model: naming.natural(model.source))


def _stem(name: str) -> str:
    return unicodedata.normalize("NFC", _EXTENSIONS.sub("", name))


def _walk(top: Path) -> Iterator[Path]:
    for folder, folders, names in os.walk(top):
        folders[:] = sorted(name for name in folders if not name.startswith((".", "__MACOSX")))
        for path in (Path(folder, name) for name in sorted(names) if not name.startswith(".")):
            is_ours = path.with_suffix(table.SUFFIX).exists() or path.name.endswith(f"{LEVEL}.glb")
            if path.suffix.lower() in SUFFIXES and not is_ours:
                yield path


def _is_excluded(inside: Path, patterns: Sequence[str]) -> bool:
    texts = [_stem(inside.name), *inside.parts, *(path.as_posix() for path in (inside, *inside.parents[:-1]))]
    return any(fnmatchcase(text, pattern.replace("\\", "/").rstrip("/")) for pattern in patterns for text in texts)
