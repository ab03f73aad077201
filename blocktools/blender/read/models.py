"""Model files as one kit. Each is opened in turn in this Blender, in place of what was open."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager, redirect_stderr, redirect_stdout
from dataclasses import replace
from io import StringIO
from operator import attrgetter
from pathlib import Path

import bpy
import numpy as np

from ...files.paths import shown_path
from ...kit.findings import Finding, InputError, listing, refusal
from ...kit.geometry import Geometry, concatenate, empty_geometry
from ...kit.model import Kit, Piece
from ...sources.model_files import MODEL_FORMATS, find_models
from ...sources.selection import Selection
from ..stubs import current
from .custom_properties import OwnProperties
from .families import Family
from .materials import Library
from .parts import read_shown
from .pieces import losses, material_findings
from .surroundings import missing_links


@contextmanager
def _silently() -> Iterator[None]:
    """Blender and its importers log every step, which would end up in our JSON."""
    with redirect_stdout(StringIO()), redirect_stderr(StringIO()):
        yield


def read_models(sources: Sequence[Path], selection: Selection) -> Kit:
    pack = find_models(sources, selection.name, selection.exclude)
    library = Library(many_files=True)
    pieces: list[Piece] = []
    geometries, findings = [], pack.findings
    for model in pack.models:
        try:
            open_file(model.path)
        except InputError as error:
            findings += error.findings
            continue
        library.next_file()
        whole = Piece(model.key, model.name, "", shown_path(model.path), model.old_keys)
        found, geometry, notes = _read_file(whole, library, selection.split)
        pieces += found
        geometries.append(geometry)
        findings += notes
        lost = missing_links(current().scene.objects, current().scene.collection.children_recursive)
        findings += (replace(finding, place=f"{model.path}: {finding.place}") for finding in lost)
    geometry = concatenate(geometries or [empty_geometry()])
    return Kit(
        name=pack.name,
        pieces=pieces,
        geometry=geometry,
        materials=[use.material for use in library.uses],
        folder=pack.folder,
        identities=(pack.root,),
        auto_tags=True,
        of_model_files=True,
        saved={"file_names": "name"},
        inputs=frozenset({*(model.path for model in pack.models), *library.inputs}),
        findings=(*findings, *material_findings(pieces, geometry, library)),
    )


@_silently()
def open_file(path: Path) -> None:
    operator, keywords = MODEL_FORMATS[path.suffix.lower()]
    try:
        if operator != "wm.open_mainfile":
            bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True, load_ui=False)
        attrgetter(operator)(bpy.ops)(filepath=str(path.absolute()), **keywords)
    except RuntimeError as error:
        lines = [line for line in str(error).splitlines() if line.strip() and not line.startswith("Location")]
        reason = lines[-1].removeprefix("Error: ").rstrip(".")
        remedy = "Save it again, or use a Blender as new as the one that saved it."
        cause = f"Blender {bpy.app.version_string} cannot open it: {reason}."
        raise refusal("unreadable", path, cause, remedy) from None


def _read_file(whole: Piece, library: Library, split: bool) -> tuple[list[Piece], Geometry, list[Finding]]:
    objects = sorted((obj for obj in current().scene.objects if obj.visible_get()), key=lambda obj: obj.name)
    families = [Family(obj.name, [obj]) for obj in objects]
    geometry = read_shown(families, library, in_place=True).geometry
    filled = np.flatnonzero(np.diff(geometry.triangle_starts))
    families = [families[index] for index in filled]
    if not families:
        return [], empty_geometry(), [whole.warning("no-faces", "It shows no faces, so it is left out.", "")]
    if split and len(families) > 1:
        pieces = list(_split(whole, families))
        findings = [finding for family, piece in zip(families, pieces) for finding in losses(family, piece)]
        return pieces, read_shown(families, library).geometry, findings
    if split:  # So that it stays the same piece when the file gains another object.
        whole = replace(
            whole,
            source=f"{whole.source}:{families[0].source}",
            old_keys=(*whole.old_keys, f"{whole.old_keys[0]}/{families[0].source}"),
        )
    findings = [finding for family in families for finding in losses(family, whole)]
    if len(families) > 1:
        cause = f"Its {len(families)} objects are merged into one piece: {listing([f.source for f in families])}."
        findings.append(whole.finding("merged", cause, "--split makes a piece of each.", severity="note"))
    properties = {key: value for obj in objects for key, value in OwnProperties().of(obj).items()}
    merged = geometry.take(filled).merged(np.array([0, len(filled)]))
    return [replace(whole, properties=properties or None)], merged, findings


def _split(whole: Piece, families: list[Family]) -> Iterator[Piece]:
    for family in families:
        part = family.source
        name = part if part.startswith(whole.name) else f"{whole.name}_{part}"
        properties = OwnProperties().of(family.head) or None
        old_keys = [f"{key}/{part}" for key in whole.old_keys] + list(whole.old_keys if part == whole.name else ())
        yield Piece(
            f"{whole.source}:{part}", name, "", f"{whole.place}: {part}", tuple(old_keys), properties=properties
        )
