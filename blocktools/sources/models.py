"""Model files as one kit."""

from dataclasses import replace
from pathlib import Path

from ..base.progress import counting
from ..files.paths import shown_path
from ..ids import lockfile
from ..kit.findings import InputError
from ..kit.material_set import MaterialSet
from ..kit.model import Kit, Piece
from ..kit.model_file import ModelFile
from ..mesh.geometry import concatenate, empty_geometry
from .finding_models import find_models
from .kit_file import ModelSettings, Rules, read_kit_file
from .model_formats import format_of
from .model_pieces import pieces_of
from .selection import Reader, Selection
from .stray_images import StrayImages

_BATCH = 16


def read_kit_of_models(path: Path, selection: Selection, reader: Reader) -> Kit:
    """Read the models that a kit file names, with its rules."""
    file = read_kit_file(path)
    lock = selection.lock or file.saved.get("lock") or path.with_name(lockfile.file_name(file.name))
    chosen = Selection(name=file.name, exclude=file.exclude, lock=lock, unit=selection.unit or file.style.unit)
    kit = read_models(file.models, chosen, reader, file.rules)
    return replace(
        kit,
        folder=path.parent,
        origin=file.style.origin,
        saved=kit.saved | file.saved,
        inputs=kit.inputs | {path, *file.patterns},
    )


def read_models(sources: list[Path], selection: Selection, reader: Reader, rules: Rules | None = None) -> Kit:
    pack, materials, rules = find_models(sources, selection), MaterialSet(many_files=True), rules or Rules()
    pieces: list[Piece] = []
    geometries, joined, findings, strays = [], 0, pack.findings, StrayImages(pack.root)
    reader.need_blender_for([model.path for model in pack.models if not format_of(model.path).module])
    for model in counting(pack.models, len(pack.models), "Reading models"):
        whole = Piece(model.key, model.name, "", shown_path(model.path), model.old_keys)
        try:
            file = _read_file(Path(whole.place), materials, strays, reader)
        except InputError as error:
            findings += error.findings
            continue
        findings += (replace(each, place=f"{whole.place}: {each.place}") for each in file.findings)
        if not len(file.geometry.triangles):
            findings.append(whole.warning("no-faces", "It shows no faces, so it is left out.", ""))
            continue
        settings = rules.settings(model.name, model.key, ModelSettings(split=selection.split))
        found, geometry, notes = pieces_of(whole, file, settings, rules, materials)
        pieces += found
        geometries.append(geometry)
        if len(geometries) - joined > _BATCH:  # Memory that many small arrays have held is not given back.
            geometries[joined:], joined = [concatenate(geometries[joined:])], joined + 1
        findings += notes
    geometry = concatenate(geometries or [empty_geometry()])
    return Kit(
        name=pack.name,
        pieces=pieces,
        geometry=geometry,
        materials=materials.materials,
        folder=pack.folder,
        identities=(pack.root,),
        unit=selection.unit or 1.0,
        auto_tags=True,
        of_model_files=True,
        saved={"file_names": "name"},
        inputs=frozenset({*(model.path for model in pack.models), *materials.inputs}),
        findings=(*findings, *rules.unused(), *materials.findings(pieces, geometry)),
    )


def _read_file(path: Path, materials: MaterialSet, strays: StrayImages, reader: Reader) -> ModelFile:
    own_reader = format_of(path).own_reader
    file = own_reader.read_model(path, materials, reader) if own_reader else None
    return file or reader.read_model(path, materials, strays)
