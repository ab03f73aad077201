"""An .obj as a model file. Each `o` starts an object, and Y is up."""

from dataclasses import dataclass, field, replace
from pathlib import Path, PureWindowsPath
from typing import NamedTuple

import numpy as np

from ...base import limits
from ...base.arrays import Array, pick_runs, spread, starts_of
from ...base.shown_paths import shown_path
from ...files.names import folded
from ...image.images import to_linear
from ...kit.findings import Finding, listing, refusal
from ...kit.model_file import ModelFile, ModelObject, PassedOver, is_a_convention, unique_names
from ...mesh import axes
from ...mesh.geometry import concatenate, empty_geometry
from ...mesh.materials import DEFAULT, VERTEX_COLORS
from ...mesh.polygons import Polygons, as_piece
from ..common.classic_materials import ClassicMaterial
from ..common.model_images import ModelImages
from .lines import Lines, Run, damaged, runs_in, shown
from .material_reader import read_materials

_TABLES = {"v": "vertex", "vt": "UV", "vn": "normal"}  # What a corner refers to, in that order.


class _State(NamedTuple):
    """What holds for a run of faces."""

    owner: int  # The object.
    material: str
    smoothing: int
    rows: tuple[int, ...]  # How many vertices, UVs and normals have come before.


@dataclass
class _Contents:
    lines: dict[str, Lines]
    names: list[str]  # Of the objects.
    states: list[_State] = field(default_factory=list)
    first_faces: list[int] = field(default_factory=list)  # Of each state.
    libraries: list[Run] = field(default_factory=list)
    passed_over: PassedOver = field(default_factory=PassedOver)

    def for_faces(self, values: object) -> Array:
        """Given a value for each state, return that value for each face."""
        return spread(np.array(values), np.array([*self.first_faces, self.lines["f"].count]))


def read_model(path: Path, images: ModelImages) -> ModelFile:
    contents = _contents_of(path)
    if not contents.states:
        return ModelFile([], empty_geometry(), passed_over=contents.passed_over)
    with np.errstate(all="ignore"):  # The checks name a piece with numbers that are too large.
        polygons = _polygons(contents)
        materials, findings = _materials(contents, polygons.colors is not None, path, images)
        polygons = replace(polygons, materials=contents.for_faces(materials))
        faces = _faces_by_object(contents)
        geometry = concatenate([as_piece(_chosen(polygons, own)) for own in faces.values()])
    objects = [ModelObject(name, None, np.eye(4), {}, is_empty=False) for name in faces]
    return ModelFile(objects, geometry, findings, contents.passed_over)


def _contents_of(path: Path) -> _Contents:
    contents = _Contents({key: Lines(path, key) for key in (*_TABLES, "f")}, [path.stem])
    lines = contents.lines
    smoothing_groups = {"": 0, "0": 0, "off": 0, "null": 0}
    state = _State(0, "", 0, ())
    of_last_o = 0
    for run in runs_in(path):
        key = run.key.lower()
        if key == "f":
            contents.states.append(state._replace(rows=tuple(lines[each].count for each in _TABLES)))
            contents.first_faces.append(lines["f"].count)
        if key in lines:
            lines[key].add(run if key == run.key else run._replace(text=run.text.lower()))
        elif key == "o" or (key == "g" and is_a_convention(run.rest)):
            state = state._replace(owner=len(contents.names))
            contents.names.append(run.rest or path.stem)
            of_last_o = state.owner if key == "o" else of_last_o
        elif key == "g":
            state = state._replace(owner=of_last_o)
        elif key == "usemtl":
            state = state._replace(material=run.rest)
        elif key == "s":
            state = state._replace(smoothing=smoothing_groups.setdefault(run.rest.lower(), len(smoothing_groups)))
        elif key == "mtllib":
            contents.libraries.append(run)
        elif key in ("l", "p"):
            contents.passed_over.add("lines and points", contents.names[state.owner])
        elif key.isidentifier():
            contents.passed_over.add("keys", run.key)
        else:
            raise damaged(path, run.line, f"{shown(run.key)} starts no line of an .obj.")
    return contents


def _polygons(contents: _Contents) -> Polygons:
    """Return all faces, with no materials yet."""
    lines = contents.lines
    vertices, widths = lines["v"].numbers(3, 7)
    if not (is_finite := np.isfinite(vertices)).all():
        raise lines["v"].fault(int(is_finite.all(axis=1).argmin()), "This vertex is not made of numbers.")
    written, starts = lines["f"].corners()
    sizes = np.diff(starts)
    if sizes.max() > limits.POLYGON_CORNERS:
        raise lines["f"].fault(int(sizes.argmax()), f"This face has over {limits.POLYGON_CORNERS:,} corners.")
    if (sizes < 3).any():
        raise lines["f"].fault(int(sizes.argmin()), "This face has fewer than three corners.")
    points, uvs, normals = _rows_of(written, starts, contents).T

    def looked_up(key: str, least: int, width: int, rows: Array) -> Array:
        numbers, _ = lines[key].numbers(least, width)
        table = np.zeros((len(numbers) + 1, width), np.float32)
        table[1:, : numbers.shape[1]] = numbers
        table[~np.isfinite(table)] = 0
        return table.take(rows, axis=0)

    colors = _colors(vertices, widths)
    return Polygons(
        points=axes.from_gltf(vertices[:, :3]),
        corner_points=points - 1,
        starts=starts,
        materials=np.zeros_like(sizes),
        smoothing=contents.for_faces([state.smoothing for state in contents.states]),
        normals=axes.from_gltf(looked_up("vn", 3, 3, normals)),
        uvs=looked_up("vt", 1, 2, uvs),
        colors=None if colors is None else colors[points - 1],
    )


def _rows_of(written: Array, starts: Array, contents: _Contents) -> Array:
    """Return the rows that the corners refer to, counted from 1. A negative number counts back from its own line."""
    rows = written
    if written.min() < 0:
        before = spread(contents.for_faces([state.rows for state in contents.states]), starts)
        rows = np.where(written < 0, before + written + 1, written)
    counts = np.array([contents.lines[key].count for key in _TABLES])
    is_wrong = (rows > counts) | ((rows < 1) & (written != 0))
    has_no_table = (counts == 0) & (False, True, True)  # Some programs refer to UVs although they write none.
    if has_no_table[1] and written[:, 1].any():
        contents.passed_over.add('references to UVs that no line "vt" has', contents.names[0])
    if (is_wrong := is_wrong & ~has_no_table).any():
        corner, column = np.argwhere(is_wrong)[0]
        kind = list(_TABLES.values())[column]
        cause = f"This face needs {kind} {written[corner, column]:,}, and the file has {counts[column]:,}."
        raise contents.lines["f"].fault(int(np.searchsorted(starts, corner, "right")) - 1, cause)
    return np.where(has_no_table, 0, rows)


def _colors(vertices: Array, widths: Array) -> Array | None:
    """Return the colours that follow the positions, as sRGB from 0 to 1 or to 255. None if all are white."""
    if widths.max() < 6:
        return None
    given = vertices[:, 3:6] / (255 if vertices[:, 3:6].max() > 2 else 1)
    colors = np.ones((len(vertices), 4))
    colors[widths >= 6, :3] = to_linear(given[widths >= 6].clip(0, 1))
    return colors if colors.min() < 0.999 else None


def _faces_by_object(contents: _Contents) -> dict[str, Array]:
    """Return the faces of each object that has any, in the order of the objects' names."""
    owners = contents.for_faces([state.owner for state in contents.states])
    counts = np.bincount(owners)
    faces = np.split(np.argsort(owners, kind="stable"), starts_of(counts[counts > 0])[1:-1])
    by_name = dict(zip(unique_names(contents.names[owner] for owner in np.flatnonzero(counts)), faces))
    return {name: by_name[name] for name in sorted(by_name)}


def _chosen(polygons: Polygons, faces: Array) -> Polygons:
    if len(faces) == len(polygons.materials):
        return polygons
    corners, starts = pick_runs(polygons.starts, faces)
    normals, uvs, colors = (
        None if values is None else values[corners] for values in (polygons.normals, polygons.uvs, polygons.colors)
    )
    of_faces = polygons.materials[faces], polygons.smoothing[faces]
    return Polygons(polygons.points, polygons.corner_points[corners], starts, *of_faces, normals, uvs, None, colors)


def _materials(
    contents: _Contents, has_colors: bool, path: Path, images: ModelImages
) -> tuple[list[int], list[Finding]]:
    """Return the index of each state's material in the kit, and a finding on any that no .mtl has."""
    names = dict.fromkeys(state.material for state in contents.states)
    known: dict[str, ClassicMaterial] = {}
    libraries = [file for run in contents.libraries if any(names) for file in _libraries(run, path, images)]
    if any(names) and not libraries and path.with_suffix(".mtl").is_file():
        libraries.append(path.with_suffix(".mtl"))
    for library in libraries:
        images.materials.inputs.add(library)
        known |= read_materials(library, images, contents.passed_over)
    for run in () if any(names) else contents.libraries:
        contents.passed_over.add('.mtl files that no line "usemtl" uses', PureWindowsPath(run.rest).name)
    known = {folded(name): material for name, material in known.items()} | known

    indices = {}
    unknown = []
    for name in names:
        if material := known.get(name) or known.get(folded(name)):
            indices[name] = material.add_to(images.materials, has_colors, contents.passed_over)
            continue
        indices[name] = images.materials.add(VERTEX_COLORS if has_colors else DEFAULT)
        if name not in ("", "(null)", "None"):  # As Blender writes for no material.
            unknown.append(name)
    cause = f"No .mtl of it has {listing(unknown)}, so those faces are grey."
    finding = Finding("missing-material", "materials", cause, "Add a newmtl of that name to its .mtl.", "warning")
    return [indices[state.material] for state in contents.states], [finding] if unknown else []


def _libraries(run: Run, path: Path, images: ModelImages) -> list[Path]:
    """Return the files of a line `mtllib`: one whose name may have spaces, or several."""
    whole = run.rest.strip('"')
    for names in ([whole], whole.split(), [path.with_suffix(".mtl").name]):
        found = [file for name in names if (file := images.find(name, path))]
        if found and len(found) == len(names):
            return found
    cause = f"Its materials are in {PureWindowsPath(whole).name}, which is missing."
    remedy = "Put it beside the model, or remove the line mtllib to export it without materials."
    raise refusal("missing-file", f"{shown_path(path)}:{run.line}", cause, remedy)
