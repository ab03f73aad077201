"""Where the models of an .fbx stand."""

from typing import NamedTuple

import numpy as np

from ...base.arrays import Array, moves
from ...mesh import axes
from .things import Thing

_ORDERS = ("xyz", "xzy", "yzx", "yxz", "zxy", "zyx", "xyz")  # By RotationOrder. The first axis turns first.
_SCALES_ALONG_OWN_AXES, _IGNORES_PARENTS_SCALE = 0, 2  # Of InheritType.


class Pose(NamedTuple):
    matrix: Array  # In the file's world.
    turn: Array  # (3, 3): all rotations down to it.
    scale: Array  # (3,): all scales down to it.
    own_scale: Array


AT_THE_ROOT = Pose(np.eye(4), np.eye(3), np.ones(3), np.ones(3))


def to_blender(settings: Thing) -> Array:
    """Return the matrix from the file's axes and unit to Blender's axes and metres."""
    to_gltf = np.zeros((3, 3))
    for row, key in enumerate(("CoordAxis", "UpAxis", "FrontAxis")):
        to_gltf[row, int(settings.number(key, row))] = settings.number(f"{key}Sign", 1)
    if not np.linalg.det(to_gltf):
        to_gltf = np.eye(3)
    return moves((0, 0, 0), axes.from_gltf(to_gltf.T).T * (settings.number("UnitScaleFactor", 1) or 1) / 100)


def pose_of(model: Thing, parent: Pose) -> Pose:
    def vector(key: str) -> Array:
        return np.array(model.numbers(key, 0, 0, 0))

    turn = axes.euler_turn(vector("Lcl Rotation"))
    if model.number("RotationActive", 0):
        ordered = axes.euler_turn(vector("Lcl Rotation"), _ORDERS[int(model.number("RotationOrder", 0))])
        turn = axes.euler_turn(vector("PreRotation")) @ ordered @ axes.euler_turn(vector("PostRotation")).T
    scale = np.array(model.numbers("Lcl Scaling", 1, 1, 1))
    scaling_shift = vector("ScalingOffset") + vector("ScalingPivot") * (1 - scale)
    pivot = vector("RotationPivot")
    position = vector("Lcl Translation") + vector("RotationOffset") + pivot + turn @ (scaling_shift - pivot)
    matrix = parent.matrix @ moves(position, turn * scale)

    inheriting = model.number("InheritType", _SCALES_ALONG_OWN_AXES)
    inherited = parent.scale
    if inheriting == _IGNORES_PARENTS_SCALE:
        inherited = np.divide(inherited, parent.own_scale, out=np.ones(3), where=parent.own_scale != 0)
    is_even = np.allclose(parent.scale, parent.scale[0])
    if inheriting == _IGNORES_PARENTS_SCALE or (inheriting == _SCALES_ALONG_OWN_AXES and not is_even):
        matrix[:3, :3] = parent.turn @ turn * inherited * scale
    return Pose(matrix, parent.turn @ turn, inherited * scale, scale)


def mesh_within(model: Thing) -> Array:
    """Return the matrix that moves a model's mesh, but not its children."""
    turn = axes.euler_turn(model.numbers("GeometricRotation", 0, 0, 0))
    return moves(model.numbers("GeometricTranslation", 0, 0, 0), turn * model.numbers("GeometricScaling", 1, 1, 1))
