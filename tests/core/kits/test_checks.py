import numpy as np
import pytest
from support.meshes import box, geometry, kit

from blocktools import pipeline
from blocktools.ids.lock import Lock
from blocktools.ids.resolving import KnownIds


def codes(*pieces, fix=False, fix_warnings=()):
    checked = pipeline.review(kit(*pieces), KnownIds(Lock()), fix, fix_warnings)
    return [finding.code for finding in pipeline.review(checked.kit, KnownIds(Lock())).findings]


def flipped(count):
    points, triangles = box()
    triangles[:count] = triangles[:count, ::-1]
    return points, triangles


def together(*meshes):
    offsets = np.cumsum([0, *(len(points) for points, _ in meshes)])
    return np.vstack([points for points, _ in meshes]), np.vstack([each + n for (_, each), n in zip(meshes, offsets)])


def torus(size):
    u, v = np.meshgrid(*[np.linspace(0, 2 * np.pi, size, endpoint=False)] * 2, indexing="ij")
    points = np.dstack([(2.1 + np.cos(v)) * np.cos(u), (2.1 + np.cos(v)) * np.sin(u), 0.8 * np.sin(v)]).reshape(-1, 3)
    a = np.arange(size * size).reshape(size, size)
    b = np.roll(a, -1, 0)
    d = np.roll(a, -1, 1)
    return points, np.dstack([a, b, np.roll(b, -1, 1), a, np.roll(b, -1, 1), d]).reshape(-1, 3)


def inside_out(mesh):
    return mesh[0], mesh[1][:, ::-1]


@pytest.mark.parametrize(
    ("mesh", "code"),
    [
        (flipped(12), "inward-faces"),
        (flipped(2), "inward-faces"),
        (flipped(10), "inward-faces"),
        (together(box((2, 0, 0), (5, 3, 3)), flipped(12)), "inward-faces"),
        (inside_out(torus(12)), "inward-faces"),
        (inside_out(torus(60)), "inward-faces"),
        (box(high=(0.495, 0.5, 1)), "off-grid-size"),
        (box((-0.5, -0.5, 0.01), (0.5, 0.5, 1.01)), "off-grid-origin"),
        ((box()[0], []), "no-faces"),
    ],
)
def test_a_fault_is_found_and_its_fix_mends_it(mesh, code):
    pieces = geometry(*box()), geometry(*mesh)
    assert codes(*pieces) == [code]
    assert codes(*pieces, fix=True, fix_warnings=[code]) == []


@pytest.mark.parametrize(
    "mesh",
    [
        pytest.param(box((0, 0, 0), (0.3, 2.5, 0.9)), id="a prop of any size"),
        pytest.param((flipped(12)[0], flipped(12)[1][4:]), id="a tunnel seen from inside"),
        pytest.param(together(box(), inside_out(box((-0.4, -0.4, 0.1), (0.4, 0.4, 0.9)))), id="a hollow box"),
        pytest.param((box()[0][:4], box()[1][:2]), id="a flat piece"),
        pytest.param(torus(12), id="a torus"),
        pytest.param(torus(60), id="a large torus"),
    ],
)
def test_what_is_meant_is_no_finding(mesh):
    assert codes(geometry(*mesh)) == []


@pytest.mark.parametrize("value", [np.nan, np.inf, 1e30])
@pytest.mark.parametrize("field", ["points", "uvs"])
def test_numbers_that_are_not_finite_name_their_piece(field, value):
    broken = geometry(*box())
    getattr(broken, field)[0, 0] = value
    (finding,) = pipeline.review(kit(geometry(*box()), broken, geometry(*box())), KnownIds(Lock())).findings
    assert (finding.code, finding.piece) == ("not-finite", "pieceP1")
