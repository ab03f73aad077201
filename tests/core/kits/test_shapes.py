from collections import Counter

import numpy as np
import pytest
from support import art
from support.gltf import exported

from blocktools.kit.shapes import SHAPES

VOLUMES = {
    "cube": 1, "slab": 0.5, "stairs": 0.75, "stairs_inner": 0.875, "stairs_outer": 0.625, "ramp": 0.5,
    "ramp_inner": 2 / 3, "ramp_outer": 1 / 3,
    "post": 0.0625, "pane": 0.125, "carpet": 0.0625, "cross": 0, "table": 0.2 + 0.04 * 0.8,
    "fence": 0.0625, "wall": 0.25, "torch": 40 / 4096, "ladder": 0, "door": 0.25,
}  # fmt: skip


@pytest.fixture(params=[*(name for name in SHAPES if name != "boxes"), "table"])
def shape(request, folder, run):
    table = "boxes = [[0, 0, 0.8, 1, 1, 1], [0.4, 0.4, 0, 0.6, 0.6, 0.9]]"
    form = table if request.param == "table" else f'shape = "{request.param}"'
    run("export", art.block_set(f'it = {{ all = "1-1", {form} }}'))
    return request.param


def test_it_is_closed_or_double_sided_with_outward_normals(shape):
    glb = exported()
    corners = glb.corners("itIT")
    edges = Counter((tuple(each[i]), tuple(each[i - 1])) for each in corners.tolist() for i in range(3))
    assert all(edges[b, a] == count for (a, b), count in edges.items())
    assert glb.volume("itIT") == pytest.approx(VOLUMES[shape], abs=1e-4)
    areas = np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0])
    directions = areas / np.linalg.norm(areas, axis=1, keepdims=True)
    assert np.allclose(glb.corners("itIT", "NORMAL"), directions[:, None], atol=1e-3)
    assert len(glb.primitives("itIT")) == 1


def test_its_texels_are_those_of_a_cube_and_stay_on_the_tile(shape):
    corners = exported().corners("itIT")
    texels = exported().corners("itIT", "TEXCOORD_0") * 32
    lengths = [np.linalg.norm(each - np.roll(each, 1, axis=1), axis=2) for each in (corners, texels)]
    assert np.allclose(lengths[1], 16 * lengths[0], atol=0.01)
    assert texels.min() >= 8
    assert texels.max() <= 24
