"""Model files as one kit."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np

from ..files.paths import shown_path
from ..formats.gltf.document import opened
from ..formats.gltf.material_reader import MaterialReader
from ..formats.gltf.mesh_reader import MeshReader
from ..formats.gltf.scene_reader import read_scene
from ..kit.arrays import moves
from ..kit.findings import Finding, InputError, listing
from ..kit.geometry import Geometry, concatenate, empty_geometry
from ..kit.material_set import MaterialSet
from ..kit.model import Kit, Piece, Socket
from ..kit.model_file import ModelFile
from .model_files import GLTF, find_models
from .selection import Reader, Selection

_BATCH = 16


def read_models(sources: list[Path], selection: Selection, reader: Reader) -> Kit:
    pack, materials = find_models(sources, selection), MaterialSet(many_files=True)
    pieces: list[Piece] = []
    geometries, joined, findings = [], 0, pack.findings
    reader.need_blender_for([model.path for model in pack.models if model.path.suffix.lower() not in GLTF])
    for model in pack.models:
        whole = Piece(model.key, model.name, "", shown_path(model.path), model.old_keys)
        try:
            file = _read_file(Path(whole.place), materials, reader)
        except InputError as error:
            findings += error.findings
            continue
        findings += (replace(each, place=f"{whole.place}: {each.place}") for each in file.findings)
        if not len(file.geometry.triangles):
            findings.append(whole.warning("no-faces", "It shows no faces, so it is left out.", ""))
            continue
        found, geometry, notes = _pieces(whole, file, selection.split)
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
        auto_tags=True,
        of_model_files=True,
        saved={"file_names": "name"},
        inputs=frozenset({*(model.path for model in pack.models), *materials.inputs}),
        findings=(*findings, *materials.findings(pieces, geometry)),
    )


def _read_file(path: Path, materials: MaterialSet, reader: Reader) -> ModelFile:
    if path.suffix.lower() in GLTF:
        with opened(path) as document:
            if not document.is_compressed:
                file = read_scene(document, MeshReader(MaterialReader(document, materials, reader.decode_bytes)))
                materials.inputs |= document.inputs
                return file
    return reader.read_model(path, materials)


def _pieces(whole: Piece, file: ModelFile, split: bool) -> tuple[list[Piece], Geometry, list[Finding]]:
    objects, filled = file.objects, np.flatnonzero(np.diff(file.geometry.triangle_starts)).tolist()
    parents = {each.parent for each in objects}
    sockets = {index for index, each in enumerate(objects) if each.is_empty and index not in parents} - set(filled)
    if split and len(filled) > 1:
        origins = {index: objects[index].pose[:3, 3] for index in filled}
        pieces = {index: _part(whole, objects[index].name, objects[index].properties) for index in filled}
        geometry = file.geometry.take(np.array(filled)).transformed(moves(-np.array(list(origins.values()))))
    else:
        properties = {
            key: value
            for index, each in enumerate(objects)
            if index not in sockets
            for key, value in each.properties.items()
        }
        piece = replace(whole, properties=properties or None)
        if split:  # So that it stays the same piece when the file gains another object.
            part = _part(whole, objects[filled[0]].name, {})
            piece = replace(piece, source=part.source, old_keys=(*whole.old_keys, *part.old_keys))
        origins, pieces = {filled[0]: np.zeros(3)}, {filled[0]: piece}
        geometry = file.geometry.merged(np.array([0, len(objects)]))
    tops = [index for index in pieces if pieces.keys().isdisjoint(_ancestors(index, file))]
    main = tops[0] if len(tops) == 1 else max(tops, key=lambda i: (objects[i].name == whole.name, _bulk(file, i)))
    notes: list[Finding] = []
    for index, each in enumerate(objects):
        owner = next((above for above in _ancestors(index, file) if above in pieces), main)
        notes += (
            pieces.get(index, pieces[owner]).finding(f.code, f.cause, f.remedy, severity=f.severity)
            for f in each.findings
        )
        if index in pieces and owner != index:
            pieces[owner].sockets += (
                Socket(each.name, moves(origins[index] - origins[owner]), {}, pieces[index].source),
            )
        elif index in sockets:
            pieces[owner].sockets += (Socket(each.name, moves(-origins[owner]) @ each.pose, each.properties),)
    if len(filled) > len(pieces):
        cause = f"Its {len(filled)} objects are merged into one piece: {listing([objects[i].name for i in filled])}."
        notes.append(whole.finding("merged", cause, "--split makes a piece of each.", severity="note"))
    return list(pieces.values()), geometry, notes


def _part(whole: Piece, part: str, properties: dict[str, object]) -> Piece:
    name = part if part.startswith(whole.name) else f"{whole.name}_{part}"
    old_keys = (*(f"{key}/{part}" for key in whole.old_keys), *(whole.old_keys if part == whole.name else ()))
    return Piece(f"{whole.source}:{part}", name, "", f"{whole.place}: {part}", old_keys, properties=properties or None)


def _bulk(file: ModelFile, index: int) -> float:
    low, high = file.geometry.bounds
    return float(np.linalg.norm(high[index] - low[index]))


def _ancestors(index: int, file: ModelFile) -> Iterator[int]:
    while (parent := file.objects[index].parent) is not None:
        yield (index := parent)
