"""Model files as one kit."""

from dataclasses import replace
from pathlib import Path

from ..base.progress import counting
from ..base.shown_paths import shown_path
from ..files.resource_packs import BlockModelPath
from ..files.stray_images import StrayImages
from ..formats.common.model_images import ModelImages
from ..ids import lockfile
from ..kit.findings import InputError
from ..kit.material_set import MaterialSet
from ..kit.model import Kit, Piece
from ..kit.model_file import ModelFile
from ..kit.origins import ORIGINS
from ..mesh.geometry import Geometry, concatenate, empty_geometry
from .finding_models import find_models
from .kit_file import KitFile, ModelSettings, Rules
from .model_formats import format_of
from .model_pieces import PieceMaker
from .pack_findings import lacking_findings, outside_images, passed_over_findings, tint_findings
from .selection import Reader, Selection
from .standing import stance_findings

_BATCH = 16


class _Geometries:
    """Geometry that is joined a batch at a time: memory that many small arrays have held is not given back."""

    def __init__(self) -> None:
        self._batches: list[Geometry] = []
        self._latest: list[Geometry] = []

    def add(self, geometry: Geometry) -> None:
        self._latest.append(geometry)
        if len(self._latest) > _BATCH:
            self._batches.append(concatenate(self._latest))
            self._latest = []

    def joined(self) -> Geometry:
        return concatenate(self._batches + self._latest or [empty_geometry()])


def read_models_of(file: KitFile, selection: Selection, reader: Reader) -> Kit:
    """Read the models that a kit file names, with its rules."""
    path = file.path
    lock = selection.lock or file.saved.get("lock") or path.with_name(lockfile.file_name(file.name))
    unit = selection.unit or file.style.unit
    chosen = Selection(
        name=file.name, exclude=file.exclude, lock=lock, unit=unit, only=selection.only, beneath=file.beneath
    )
    kit = read_models(file.models, chosen, reader, file.rules, file.style.origin)
    return replace(
        kit,
        folder=path.parent,
        saved=kit.saved | file.saved,
        inputs=kit.inputs | {path, *file.patterns},
    )


def read_models(
    sources: list[Path], selection: Selection, reader: Reader, rules: Rules | None = None, origin: str = "bottom"
) -> Kit:
    """Read files and folders of models. A file that cannot be read is a finding, and the others are read on."""
    pack = find_models(sources, selection)
    rules = rules or Rules()
    rules.keys = pack.keys
    materials = MaterialSet(many_files=True)
    images = ModelImages(
        materials, StrayImages(pack.root), reader.decode_bytes, reader.need_blender_for, pack.resources
    )
    reader.need_blender_for([model.path for model in pack.models if not format_of(model.path).module])

    unit = selection.unit or 1.0
    maker = PieceMaker(rules, materials, ORIGINS[origin].to_floor_center * unit, unit)

    passed_over = {}
    lacking: dict[str, str] = {}
    untinted = []
    pieces: list[Piece] = []
    geometries = _Geometries()
    findings = list(pack.findings)
    for model in counting(pack.models, len(pack.models), "Reading models"):
        whole = Piece(model.key, model.name, "", shown_path(model.path), model.old_keys)
        settings = rules.settings(model.name, model.key, ModelSettings(split=selection.split))
        images.tint = settings.tint
        try:
            file = _read_file(model.path if BlockModelPath.of(model.path) else Path(whole.place), images, reader)
        except InputError as error:
            findings += (each for each in error.findings if each not in findings[-100:])  # Models share images.
            continue
        findings += (replace(each, place=f"{whole.place}: {each.place}") for each in file.findings)
        passed_over[model.path] = file.passed_over
        if file.lacks:
            lacking[model.name] = file.lacks
        if file.lacks or file.is_a_template:
            continue
        if file.asks_for_a_tint and not settings.tint:
            untinted.append(model)
        if not len(file.geometry.triangles):
            findings.append(whole.warning("no-faces", "It shows no faces, so it is left out.", ""))
            continue
        if file.is_a_plant and settings.collision == "auto":
            settings = replace(settings, collision="none")
        own_pieces, own_geometry, own_findings = maker.pieces_of(whole, file, settings)
        pieces += own_pieces
        geometries.add(own_geometry)
        findings += own_findings

    geometry = geometries.joined()
    files = (model.path for model in pack.models if not BlockModelPath.of(model.path))  # Those may lie in an archive.
    kit = Kit(
        name=pack.name,
        pieces=pieces,
        geometry=geometry,
        materials=materials.materials,
        folder=pack.folder,
        identities=(pack.root,),
        unit=unit,
        origin=origin,
        auto_tags=True,
        of_model_files=True,
        saved={"file_names": "name"},
        inputs=frozenset({*files, *materials.inputs, *pack.resources.inputs}),
        untinted=frozenset(model.key for model in untinted),
    )
    findings += (*rules.unused(), *materials.findings(pieces, geometry), *stance_findings(kit, rules.placed))
    findings += (*passed_over_findings(passed_over, pack.root), *outside_images(materials.inputs, sources, pack.root))
    findings += (*lacking_findings(lacking, pack.root), *tint_findings([model.name for model in untinted], pack.root))
    return replace(kit, findings=tuple(findings))


def _read_file(path: Path, images: ModelImages, reader: Reader) -> ModelFile:
    own_reader = format_of(path).own_reader
    file = own_reader.read_model(path, images) if own_reader else None
    return file or reader.read_model(path, images.materials, images.strays)
