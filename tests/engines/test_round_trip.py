"""Any small mesh comes back the same from each format, through readers that are not ours."""

import numpy as np
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from panda3d import core, egg
from support import meshes, parts
from support.engines import assimp

from blocktools import pipeline
from blocktools.settings import Settings

_SPOT = st.integers(-8000, 8000).map(lambda number: number / 64)
_UV = st.sampled_from([0.0, -0.0, 0.125, 1.0, -2.5, 0.3])


@st.composite
def small_meshes(draw):
    points = np.array(draw(st.lists(st.tuples(_SPOT, _SPOT, _SPOT), min_size=3, max_size=7, unique=True)))
    corners = st.permutations(range(len(points))).map(lambda order: tuple(order[:3]))
    solid = corners.filter(lambda each: np.cross(*(points[list(each[1:])] - points[each[0]])).any())
    triangles = draw(st.lists(solid, min_size=1, max_size=8))
    uvs = draw(st.lists(_UV, min_size=6 * len(triangles), max_size=6 * len(triangles)))
    uvs[0] = 0.5  # A mesh whose UVs are all zero counts as having none.
    return meshes.geometry(points, triangles, uvs, [draw(st.integers(0, 1)) for _ in triangles])


def canonical(corners):
    """Triangles in any order, each starting at any corner."""
    rows = (np.round(corners, 3) + 0).tolist()
    return np.array(sorted(min(row[turn:] + row[:turn] for turn in range(3)) for row in rows))


def egg_corners(path):
    data = egg.EggData()
    assert data.read(core.Filename.from_os_specific(str(path)))
    (group,) = (each for each in data.get_children() if isinstance(each, egg.EggGroup))
    polygons = [each for each in group.get_children() if isinstance(each, egg.EggPolygon)]
    return np.array([[[*v.get_pos3(), *v.get_uv(), *v.get_normal()] for v in polygon.vertices] for polygon in polygons])


def assimp_corners(path):
    positions, uvs, normals = (parts.corners(assimp.load(path), key) for key in ("positions", "uvs", "normals"))
    return np.dstack([positions[..., [0, 2, 1]] * (1, -1, 1), uvs, normals[..., [0, 2, 1]] * (1, -1, 1)])


@settings(derandomize=True, deadline=None, max_examples=25, suppress_health_check=list(HealthCheck))
@given(small_meshes())
def test_a_mesh_comes_back_the_same(folder, mesh):
    kit = meshes.kit(mesh)
    pipeline.export([(kit, Settings.for_kit(kit, format=("glb", "egg", "x")))])
    given = np.hstack([mesh.points[mesh.corner_points], mesh.uvs, mesh.normals[mesh.corner_normals]]).astype(float)
    for read, name in ((egg_corners, "pieceP0.egg"), (assimp_corners, "pieceP0.x"), (assimp_corners, "kit.glb")):
        found = read(folder / "build/kit" / name)
        assert np.allclose(canonical(found), canonical(given[mesh.triangles]), rtol=0, atol=2e-3), name
