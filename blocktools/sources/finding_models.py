"""Finding the model files that make up a kit."""

import os
import re
import unicodedata
from collections.abc import Iterator, Sequence
from fnmatch import fnmatchcase
from pathlib import Path
from typing import NamedTuple

from ..files.names import LEVEL, check_spelling
from ..files.paths import written_path
from ..formats.tables import tag_table
from ..kit import naming
from ..kit.findings import Finding, listing, refusal
from ..output.listings import listings_in
from .lock_places import places_of
from .selection import Selection
from .version_1 import keys_of_version_1

# Each with the operator of Blender that opens it, and its options. Of a model in several formats, the first is taken.
MODEL_FORMATS: dict[str, tuple[str, dict[str, bool]]] = {
    ".glb": ("import_scene.gltf", {"import_pack_images": False}),
    ".gltf": ("import_scene.gltf", {"import_pack_images": False}),
    ".blend": ("wm.open_mainfile", {"load_ui": False, "use_scripts": False}),
    ".fbx": ("import_scene.fbx", {}),
    ".obj": ("wm.obj_import", {}),
}
SUFFIXES = tuple(MODEL_FORMATS)
GLTF = (".glb", ".gltf")  # We read these ourselves, unless they are compressed.
_EXTENSIONS = re.compile(f"(?i)({'|'.join(map(re.escape, SUFFIXES))})+$")

_OTHER_SUFFIXES = (
    ".dae",
    ".stl",
    ".ply",
    ".3ds",
    ".abc",
    ".usd",
    ".usda",
    ".usdc",
    ".usdz",
    ".vox",
    ".max",
    ".ma",
    ".mb",
)
_FORMAT_WORDS = {"glb", "gltf", "gltf2", "blend", "blender", "fbx", "obj", "dae", "collada", "stl", "ply", "usd"}
_FILLER_WORDS = {"format", "file", "model", "export", "binary", "embedded", "unity", "unreal", "godot", "2", "0", "for"}


class Model(NamedTuple):
    path: Path
    name: str
    key: str  # Its path inside the source, without the extension and the folders that are named for a format.
    old_keys: tuple[str, ...]  # As `Piece.old_keys`.


class Pack(NamedTuple):
    name: str
    root: Path  # The folder, or the one file, that its lock names as the source.
    folder: Path  # Where its lock and its `build/` lie.
    models: list[Model]
    findings: list[Finding]


def find_models(sources: Sequence[Path], selection: Selection) -> Pack:
    sources = [Path(os.path.abspath(source)) for source in sources]  # noqa: PTH100 (A link keeps its own name.)
    found = {
        path: inside
        for source in sources
        for path in (_walk(source) if source.is_dir() else [source])
        if not _is_excluded(
            inside := path.relative_to(source if source.is_dir() else source.parent.parent), selection.exclude
        )
    }
    readable = {path: inside for path, inside in found.items() if path.suffix.lower() in SUFFIXES}
    if not readable:
        remedy = "Check the path and --exclude."
        raise refusal("no-models", sources[0], f"It holds no {', '.join(SUFFIXES)} files.", remedy)
    if len({_stem(path.name) for path in readable}) == 1 and not (sources[0].is_dir() or selection.name):
        name, root, folder = _stem(sources[0].name), sources[0], sources[0].parent
    else:
        name, root, folder = places_of(sources, list(readable), selection)
    keys = {path: _key(path, found[path], root.parent if root.is_file() else root, sources) for path in found}
    best: dict[str, Path] = {}
    for path in sorted(readable, key=lambda path: SUFFIXES.index(path.suffix.lower())):
        check_spelling(keys[path], path)
        twin = best.setdefault(keys[path], path)
        is_indistinct = keys[path].startswith("../") and twin.suffix == path.suffix and found[twin] == found[path]
        if twin != path and is_indistinct:
            cause = f"It would be the same piece as {twin}."
            raise refusal("repeated-kit", path, cause, "Rename one of their folders.")
    old_keys = keys_of_version_1({path: _stem(inside.as_posix()) for path, inside in readable.items()}, SUFFIXES)
    models = []
    for key in sorted(best, key=naming.natural):
        path = best[key]
        spellings = (old_keys.get(path, ""), _stem(path.name), _stem(found[path].as_posix()), f"{root.name}/{key}")
        models.append(Model(path, _stem(path.name), key, (*spellings, f"{path.parent.name}/{path.name}")))
    unread = [path.name for path in found if keys[path] not in best]
    cause = f"These are in formats that are not read, and are left out: {listing(unread, 30)}."
    skipped = Finding("skipped", str(root), cause, "Convert them to .glb.", "warning")
    return Pack(name, root, folder, models, [skipped] if unread else [])


def holds_models(path: Path) -> bool:
    return any(each.suffix.lower() in SUFFIXES for each in (_walk(path) if path.is_dir() else [path]))


def _key(path: Path, inside: Path, root: Path, sources: Sequence[Path]) -> str:
    """A source that lies far from the root counts as if it lay beside it, so that no private path is written."""
    written = written_path(path, root)
    if written.startswith("../../") or Path(written).is_absolute():
        folder = next((source.name for source in sources if source in path.parents), "")
        written = Path("..", folder, inside).as_posix()
    *folders, name = written.split("/")
    key = "/".join([*(folder for folder in folders if not _is_named_for_a_format(folder)), name])
    return _stem(key.removesuffix(path.suffix) if path.suffix.lower() in _OTHER_SUFFIXES else key)


def _is_named_for_a_format(folder: str) -> bool:
    """As `gltf`, `OBJ format` and `fbx(unity)` are."""
    words = {word.removesuffix("s") for word in re.findall(r"[^\W_]+", folder.lower())}
    return bool(words & _FORMAT_WORDS) and words <= _FORMAT_WORDS | _FILLER_WORDS


def _stem(name: str) -> str:
    return unicodedata.normalize("NFC", _EXTENSIONS.sub("", name))


def _walk(top: Path) -> Iterator[Path]:
    """A link to a folder is followed, unless that folder is read anyway."""
    seen = {top.resolve()}
    for folder, folders, names in os.walk(top, followlinks=True):
        shown, folders[:] = sorted(name for name in folders if not name.startswith((".", "__MACOSX"))), []
        for path in (Path(folder, name) for name in shown):
            real = path.resolve()
            if real == path.parent.resolve() / path.name:
                folders.append(path.name)
            elif not any(real.is_relative_to(each) or each.is_relative_to(real) for each in seen):
                folders.append(path.name)
                seen.add(real)
        is_output = any(name.endswith(tag_table.SUFFIX) for name in names)
        ours = {name for each in listings_in(Path(folder)) for name in each.files} if is_output else set()
        for path in (Path(folder, name) for name in sorted(names) if not name.startswith(".") and name not in ours):
            is_ours = is_output and (path.with_suffix(tag_table.SUFFIX).exists() or path.name.endswith(f"{LEVEL}.glb"))
            if path.suffix.lower() in (*SUFFIXES, *_OTHER_SUFFIXES) and not is_ours:
                yield path


def _is_excluded(inside: Path, patterns: Sequence[str]) -> bool:
    texts = [_stem(inside.name), *inside.parts, *(path.as_posix() for path in (inside, *inside.parents[:-1]))]
    return any(fnmatchcase(text, pattern.replace("\\", "/").rstrip("/")) for pattern in patterns for text in texts)
