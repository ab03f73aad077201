"""A lettered piece faces the documented axis in every reader, unmirrored and right side out."""

import sysconfig
from pathlib import Path

import numpy as np
import pytest
from panda3d import core
from PIL import Image
from support.engines import assimp, irrlicht, panda
from support.parts import corners
from support.programs import call, validator_messages
from support.showcase import CROWD, KIOSK, SIDES, picture

# Rows: where Blender's X, Y and Z point.
GLTF = np.array([(1, 0, 0), (0, 0, -1), (0, 1, 0)])
DIRECTX = np.array([(1, 0, 0), (0, 0, 1), (0, 1, 0)])


def enlarged(tile):
    return tile[..., :3].repeat(8, axis=0).repeat(8, axis=1)


def view_of(side):
    """The eye, the target and the up of Blender's view of the unit cube."""
    right, up = SIDES[side]
    middle = np.array([0, 0, 0.5])
    return middle + 3 * np.cross(right, up), middle, np.array(up)


def from_x(path, folder):
    egg = folder / "converted.egg"
    call(Path(sysconfig.get_path("scripts"), "x2egg"), "-ps", "abs", "-pp", path.parent, "-o", egg, path)
    return panda.load(egg)


def in_panda(showcase, tag, suffix, folder):
    if suffix == "glb":
        return panda.load(showcase.glb).find(f"**/{showcase.rows[tag]['mesh']}")
    path = showcase.file(tag, suffix)
    return from_x(path, folder) if suffix == "x" else panda.load(path)


def test_validator_finds_nothing(showcase):
    assert validator_messages(showcase.glb) == []


@pytest.mark.parametrize(
    ("reader", "suffix", "axes", "v_up"),
    [(assimp, "glb", GLTF, True), (assimp, "x", GLTF, True), (irrlicht, "x", DIRECTX, False)],
    ids=["assimp-glb", "assimp-x", "irrlicht"],
)
def test_kiosk_as_loaded(showcase, reader, suffix, axes, v_up):
    parts = reader.load(showcase.glb if suffix == "glb" else showcase.file("KI", suffix))
    (part,) = [part for part in parts if part.name in ("", "KioskKI")]
    a, b, c = part.positions.transpose(1, 0, 2)
    areas = np.cross(b - a, c - a)
    assert np.allclose(areas / np.linalg.norm(areas, axis=1, keepdims=True), part.normals[:, 0], atol=1e-5)

    positions = part.positions @ axes.T
    normals = part.normals[:, 0] @ axes.T
    assert np.allclose([positions.min(axis=(0, 1)), positions.max(axis=(0, 1))], KIOSK)
    assert part.texture.is_file()
    for side, (right, up) in SIDES.items():
        outwards = np.cross(right, up)
        facing = normals @ outwards > 0.99
        points = positions[facing].reshape(6, 3)
        uvs = part.uvs[facing].reshape(6, 2)
        assert np.allclose(points @ outwards, (KIOSK @ outwards).max()), side
        assert np.corrcoef(points @ right, uvs[:, 0])[0, 1] > 0.999, side
        assert np.corrcoef(points @ up, uvs[:, 1] if v_up else -uvs[:, 1])[0, 1] > 0.999, side
        if suffix == "x":
            image = Image.open(part.texture)
            uvs = (uvs * (1, -1) + (0, 1) if v_up else uvs) * image.size
            assert np.array_equal(image.crop((*uvs.min(axis=0).round(), *uvs.max(axis=0).round())), picture(side))


@pytest.mark.parametrize("suffix", ["egg", "glb", "x"])
def test_kiosk_in_panda(showcase, suffix, tmp_path):
    kiosk = in_panda(showcase, "KI", suffix, tmp_path)
    assert np.allclose(kiosk.get_tight_bounds(core.NodePath()), KIOSK, atol=1e-5)
    # Stretched to a square, so that its front fills the view.
    kiosk.set_scale(1 / 0.75, 1, 1 / 0.625)
    kiosk.set_x(-0.125 / 0.75)
    shown = panda.render(kiosk, *view_of("front"), film=1)
    texel_centers = np.s_[4::8, 4::8]
    # Only the egg keeps its pixels exactly: the .x has no filters, and Panda3D rescales the .glb's 48 x 48 image.
    difference = np.abs(shown[texel_centers].astype(int) - picture("front")[..., :3])
    assert difference.max() == 0 if suffix == "egg" else difference.mean() < 16


@pytest.mark.parametrize("side", SIDES)
def test_cube_texel_for_texel(showcase, side):
    shown = panda.render(panda.load(showcase.file("FC", "egg")), *view_of(side), film=1)
    assert np.array_equal(shown, enlarged(picture(side)))
    shown = irrlicht.render(showcase.file("FC", "x"), *(point @ DIRECTX for point in view_of(side)))
    assert np.array_equal(shown, enlarged(picture(side)))


@pytest.mark.parametrize("reader", [irrlicht, assimp], ids=["irrlicht", "assimp"])
def test_more_vertices_than_16_bits_can_number(showcase, reader):
    triangles = corners(reader.load(showcase.file("CR", "x")))
    assert len(triangles) == 12 * CROWD
    assert np.ptp(triangles, axis=1).max() == 1
    assert len(np.unique(triangles.reshape(-1, 3), axis=0)) == 8 * CROWD
    assert np.linalg.det(triangles).sum() / 6 == pytest.approx(CROWD)
