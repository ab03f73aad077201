"""From the faces of a model's objects to a model file."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import NamedTuple

import numpy as np

from ..base.arrays import Array, moves, starts_of
from ..kit.findings import refusal
from ..kit.material_set import MaterialSet
from ..mesh.geometry import Geometry, concatenate
from ..mesh.materials import DEFAULT
from ..mesh.polygons import Polygons, as_piece
from .pictures import Painted, Picture

# North becomes our front, and 16 units one cell.
_TO_OURS = np.array([(-1, 0, 0), (0, 0, 1), (0, 1, 0)])
_DAMAGE = (ValueError, TypeError, LookupError, AttributeError, ArithmeticError, RecursionError)
MOST_CUBES = 100_000


class Shown(NamedTuple):
    """A face with its image."""

    corners: Array
    uvs: Sequence[Sequence[float]]  # From 0 to 1 over one frame, with v downwards.
    picture: Picture | None


@contextmanager
def reading(place: object, kind: str) -> Iterator[None]:
    """Turn the errors that a damaged file runs into to a finding."""
    try:
        with np.errstate(all="ignore"):  # The checks name a piece with numbers that are not finite.
            yield
    except _DAMAGE as error:
        reason = f"it lacks {error}" if isinstance(error, KeyError) else f"a value is wrong ({error})"
        raise refusal(
            "bad-model", place, f"This is not a whole {kind}: {reason[:200]}.", "Save it again, or exclude it."
        ) from None


def floor_middle(fills_a_block: bool) -> Array:
    return np.array([8, 0, 8] if fills_a_block else [0, 0, 0])


def our_pose(pose: Array, middle: Array) -> Array:
    """Return a pose of the file's space in ours. `middle` is that of the cell's floor there."""
    return moves(_TO_OURS @ (pose[:3, 3] - middle) / 16, _TO_OURS @ pose[:3, :3] @ _TO_OURS.T)


def geometry_of(objects: Sequence[list[Shown]], middle: Array, materials: MaterialSet) -> Geometry:
    """Return a piece for each object."""
    return concatenate([as_piece(_polygons(_layered(faces), middle, materials)) for faces in objects])


def _layered(faces: list[Shown]) -> list[Shown]:
    """Lay each face over an earlier one in the same place, as a grass block's fringe is. Two would flicker."""
    by_place: dict[object, Shown] = {}
    for face in faces:
        place: tuple[object, ...] = face.corners.tobytes(), *map(tuple, face.uvs)
        under = by_place.get(place)
        if under and face.picture and under.picture and under.picture != face.picture:
            if under.picture.strip or under.picture.under or under.picture.size != face.picture.size:
                place = (*place, len(by_place))
            else:
                face = face._replace(picture=face.picture._replace(under=under.picture))
        by_place[place] = face
    return list(by_place.values())


def _polygons(faces: list[Shown], middle: Array, materials: MaterialSet) -> Polygons:
    by_picture = defaultdict(list)
    for face in faces:
        by_picture[face.picture].append(face)
    faces = [face for own in by_picture.values() for face in own]
    assigned, uvs = [], [np.zeros((0, 2))]
    for picture, own in by_picture.items():
        spots = np.array([spot for face in own for spot in face.uvs], float)
        if picture:
            index, spots = Painted(picture, spots, starts_of([len(face.uvs) for face in own[:-1]])).add_to(materials)
        assigned += [index if picture else materials.add(DEFAULT)] * len(own)
        uvs.append(spots)
    corners = np.vstack([np.zeros((0, 3)), *(face.corners for face in faces)])
    points = ((corners - middle) @ _TO_OURS.T / 16).round(7) + 0
    starts = starts_of([len(face.corners) for face in faces])
    return Polygons(
        points, np.arange(len(points)), starts, np.array(assigned), np.zeros(len(faces), int), uvs=np.vstack(uvs)
    )
