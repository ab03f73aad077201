"""Finding the model files that make up a kit."""

import filecmp
import os
import re
import unicodedata
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from ..base.shown_paths import shown_path
from ..files.names import LEVEL, check_spelling
from ..files.paths import written_path
from ..files.patterns import Patterns
from ..files.resource_packs import BlockModelPath, ResourcePacks, is_an_archive
from ..formats.tables import tag_table
from ..kit import naming
from ..kit.findings import Finding, listing, refusal
from ..output.listings import listings_in
from .lock_places import places_of
from .model_formats import MODEL_FORMATS, is_model
from .selection import Selection
from .version_1 import keys_of_version_1

# Models that are not read. A finding names them, unless the pack has them in another format too.
_UNREAD = re.compile(r"(?i)\.(dae|stl|ply|3ds|abc|usd[acz]?|vox|max|ma|mb)")
# A folder with another word here would change the keys of the models in it, and so their ids.
_FORMAT_WORDS = {"glb", "gltf", "gltf2", "blend", "blender", "fbx", "obj", "dae", "collada", "stl", "ply", "usd"}
_VARIANT_WORDS = {"binary", "embedded", "unity", "unreal", "godot"}
_FILLER_WORDS = {"format", "file", "model", "export", "2", "0", "for", *_VARIANT_WORDS}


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
    keys: set[str]  # Also of the models that are not to be read.
    findings: list[Finding]
    resources: ResourcePacks


def find_models(sources: Sequence[Path], selection: Selection) -> Pack:
    sources = [Path(os.path.abspath(source)) for source in sources]  # noqa: PTH100 (A link keeps its own name.)
    packs = ResourcePacks()
    found = _files_in(sources, selection.exclude, packs)
    readable = {path: inside for path, inside in found.items() if is_model(path)}
    if not readable and is_an_archive(sources[0]):
        remedy = "If it is a pack of other models, unpack it, and name the folder."
        raise refusal("no-models", sources[0], "It holds no block models, as a resource pack does.", remedy)
    if not readable:
        remedy = "Check the path and --exclude."
        raise refusal("no-models", sources[0], f"It holds no {', '.join(MODEL_FORMATS)} files.", remedy)
    is_one_model = len({_stem(path.name) for path in readable}) == 1
    if is_an_archive(sources[0]):
        name, root, folder = selection.name or sources[0].stem, sources[0], sources[0].parent
    elif is_one_model and not (sources[0].is_dir() or selection.name):
        name = _stem(sources[0].name)
        root = sources[0]
        folder = sources[0].parent
    else:
        name, root, folder = places_of(sources, list(readable), selection)

    base = root.parent if root.is_file() else root
    keys = {path: _key(path, inside, base, sources) for path, inside in found.items()}
    chosen = _best_file_for_each_key(readable, keys)
    findings = []
    if unread := [path.name for path in found if keys[path] not in chosen]:
        cause = f"These are in formats that are not read, and are left out: {listing(unread, 30)}."
        findings.append(Finding("skipped", shown_path(root), cause, "Convert them to .glb.", "warning"))
    if twins := [shown_path(path) for path in readable if _is_another_model(path, chosen[keys[path]])]:
        cause = f"These are left out for another file of the same name and format, which differs: {listing(twins)}."
        findings.append(Finding("skipped", shown_path(root), cause, "Rename or exclude one of each pair.", "warning"))
    models = [each for each in _models(chosen, readable, root) if not selection.only or each.key in selection.only]
    for path in selection.beneath:
        if not (is_an_archive(path) or (path / "assets").is_dir()):
            remedy = "Give a .zip, or the folder that holds `assets`."
            raise refusal("missing-file", path, "There is no such resource pack.", remedy)
    own_packs = (each.pack for each in map(BlockModelPath.of, readable) if each)
    packs.stack = [*dict.fromkeys(own_packs), *(packs.top_of(path.absolute()) for path in selection.beneath)]
    return Pack(name, root, folder, models, set(chosen), findings, packs)


def models_in(path: Path) -> list[Path]:
    return list(filter(is_model, _files_in([path.absolute()], (), ResourcePacks())))


def _files_in(sources: Sequence[Path], excluded: Sequence[str], packs: ResourcePacks) -> dict[Path, Path]:
    """Return each file with its path inside its source. A file that is named by itself counts with its folder."""
    patterns = Patterns([pattern.replace("\\", "/").rstrip("/") for pattern in excluded])
    found = {}
    for source in sources:
        top, paths = (source, _walk(source)) if source.is_dir() else (source.parent.parent, iter([source]))
        if is_an_archive(source):
            top, paths = source, filter(BlockModelPath.of, packs.files_in(source))
        for path in paths:
            inside = path.relative_to(top)
            if not (excluded and _is_excluded(inside, patterns)):
                found[path] = inside
    return found


def _best_file_for_each_key(readable: Mapping[Path, Path], keys: Mapping[Path, str]) -> dict[str, Path]:
    """Return the file to read for each key. Files with one key are one model in several formats."""
    suffixes = list(MODEL_FORMATS)
    best: dict[str, Path] = {}
    for path in sorted(readable, key=lambda path: suffixes.index(path.suffix.lower())):
        check_spelling(keys[path], path)
        twin = best.setdefault(keys[path], path)
        # Outside the root, a key has only the name of the source's folder, which two sources may share.
        is_indistinct = keys[path].startswith("../") and twin.suffix == path.suffix and readable[twin] == readable[path]
        if twin != path and is_indistinct:
            cause = f"It would be the same piece as {shown_path(twin)}."
            raise refusal("repeated-kit", path, cause, "Rename one of their folders.")
    return best


def _is_another_model(path: Path, chosen: Path) -> bool:
    """Tell whether a file that shares its key with the chosen one is more than a copy of it in another form."""
    if path == chosen or path.suffix.lower() != chosen.suffix.lower() or BlockModelPath.of(path):
        return False
    words = {word for each in (path, chosen) for word in re.findall(r"[^\W_]+", each.parent.name.lower())}
    return words.isdisjoint(_VARIANT_WORDS) and not filecmp.cmp(path, chosen, shallow=False)


def _models(chosen: Mapping[str, Path], readable: Mapping[Path, Path], root: Path) -> list[Model]:
    stems_inside = {path: _stem(inside.as_posix()) for path, inside in readable.items()}
    old_keys = keys_of_version_1(stems_inside, list(MODEL_FORMATS))
    models = []
    for key in sorted(chosen, key=naming.natural):
        path = chosen[key]
        name = key.partition("/")[2].replace("/", "_") if BlockModelPath.of(path) else _stem(path.name)
        others = name, stems_inside[path], f"{root.name}/{key}", f"{path.parent.name}/{path.name}"
        models.append(Model(path, name, key, (old_keys.get(path, ""), *others)))
    return models


def _key(path: Path, inside: Path, root: Path, sources: Sequence[Path]) -> str:
    """Return a model's key.

    A source far from the root counts as if it lay beside it, so that no private path is written.
    A block model has one key in every pack, so that one pack can lie over another.
    """
    if block_model := BlockModelPath.of(path):
        return unicodedata.normalize("NFC", f"{block_model.namespace}/{block_model.name}")
    written = written_path(path, root)
    if written.startswith("../../") or Path(written).is_absolute():
        folder = next((source.name for source in sources if source in path.parents), "")
        written = Path("..", folder, inside).as_posix()
    *folders, name = written.split("/")
    key = "/".join([*(folder for folder in folders if not _is_named_for_a_format(folder)), name])
    return _stem(key.removesuffix(path.suffix) if _UNREAD.fullmatch(path.suffix) else key)


def _is_named_for_a_format(folder: str) -> bool:
    """Tell whether the folder is named like `gltf`, `OBJ format` or `fbx(unity)`."""
    words = {word.removesuffix("s") for word in re.findall(r"[^\W_]+", folder.lower())}
    return bool(words & _FORMAT_WORDS) and words <= _FORMAT_WORDS | _FILLER_WORDS


def _stem(name: str) -> str:
    """Return the name without the suffixes of models, of which `door.gltf.glb` has two."""
    while name.lower().endswith(tuple(MODEL_FORMATS)):
        name = name.rpartition(".")[0]
    return unicodedata.normalize("NFC", name)


def _walk(top: Path) -> Iterator[Path]:
    """Yield the models below a folder, also those in formats that are not read."""
    linked = {top.resolve()}
    for folder, folders, names in os.walk(top, followlinks=True):
        folders[:] = [name for name in sorted(folders) if _is_to_be_entered(Path(folder, name), linked)]
        exported = _exported_files(Path(folder), names)
        for name in sorted(names):
            path = Path(folder, name)
            if not name.startswith(".") and name not in exported and (is_model(path) or _UNREAD.fullmatch(path.suffix)):
                yield path


def _is_to_be_entered(folder: Path, linked: set[Path]) -> bool:
    """Tell whether to look into the folder.

    A link is followed unless its target is read anyway, and is added to `linked`.
    """
    if folder.name.startswith((".", "__MACOSX")):
        return False
    real = folder.resolve()
    if real == folder.parent.resolve() / folder.name:
        return True
    if any(real.is_relative_to(each) or each.is_relative_to(real) for each in linked):
        return False
    linked.add(real)
    return True


def _exported_files(folder: Path, names: Sequence[str]) -> set[str]:
    """Return those of a folder's files that an export has written, and that so are no sources."""
    if not any(name.endswith(tag_table.SUFFIX) for name in names):
        return set()
    listed = {name for each in listings_in(folder) for name in each.files}
    kits = {name for name in names if (folder / name).with_suffix(tag_table.SUFFIX).exists()}
    return listed | kits | {name for name in names if name.endswith(f"{LEVEL}.glb")}


def _is_excluded(inside: Path, patterns: Patterns) -> bool:
    """Tell whether a pattern matches the file's name, a folder's name, or a path inside the source."""
    texts = [_stem(inside.name), *inside.parts, *(path.as_posix() for path in (inside, *inside.parents[:-1]))]
    return bool(patterns.fitting(*texts))
