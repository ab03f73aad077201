"""What Panda3D and Irrlicht draw for each kind of material."""

import numpy as np
import pytest
from panda3d import core
from support import art
from support.engines import assimp, irrlicht, panda
from support.showcase import CHECKER, ORANGE_ON_SCREEN

ORANGE = ORANGE_ON_SCREEN
BLACK = (0, 0, 0)
GREEN = (0, 255, 0)
BLUE = (0, 0, 255)


def in_panda(showcase, tag, mode="plain", distance=-3, suffix="egg"):
    """An egg says by itself how it is blended and culled, so only the modes that are about lights count."""
    scene = panda.load(showcase.file(tag, "egg")) if suffix == "egg" else panda.load(showcase.glb).find(f"**/*{tag}")
    if mode in ("lit", "dark"):
        light = core.DirectionalLight("sun")
        light.direction = (0, 1 if mode == "lit" else -1, 0)
        light.specular_color = (0, 0, 0, 1)
        scene.set_light(scene.attach_new_node(light))
    return panda.render(scene, (0, distance, 0.5), (0, 0, 0.5), film=1)


def in_irrlicht(showcase, tag, mode="plain", distance=-3):
    return irrlicht.render(showcase.file(tag, "x"), (0, 0.5, distance), (0, 0.5, 0), mode=mode)


def halves(image):
    return image[64, [32, 96]].astype(int)


engines = pytest.mark.parametrize("draw", [in_panda, in_irrlicht], ids=["panda", "irrlicht"])


@engines
@pytest.mark.parametrize(
    ("tag", "mode", "left", "right"),
    [
        pytest.param("OR", "plain", ORANGE, ORANGE, id="color"),
        pytest.param("OR", "lit", ORANGE, ORANGE, id="color-lit"),
        pytest.param("OR", "dark", BLACK, BLACK, id="color-in-the-dark"),
        pytest.param("GW", "plain", ORANGE, ORANGE, id="unlit"),
        pytest.param("GW", "dark", ORANGE, ORANGE, id="unlit-in-the-dark"),
        pytest.param("EM", "dark", ORANGE, ORANGE, id="emission"),
        pytest.param("PA", "plain", ORANGE, BLUE, id="vertex-colors"),
        pytest.param("PA", "lit", ORANGE, BLUE, id="vertex-colors-lit"),
        pytest.param("PR", "plain", ORANGE, BLUE, id="two-materials"),
        pytest.param("PR", "lit", ORANGE, BLUE, id="two-materials-lit"),
        pytest.param("LE", "mask", GREEN, BLACK, id="cut-out"),
        pytest.param("VE", "blend", GREEN, (128, 0, 0), id="blended-image"),
        pytest.param("GL", "tint", (128, 0, 0), (128, 0, 0), id="blended-color"),
    ],
)
def test_colors(showcase, draw, tag, mode, left, right):
    assert np.abs(halves(draw(showcase, tag, mode)) - (left, right)).max() <= 2


def test_one_image_is_opaque_and_cut_out_in_one_egg(showcase):
    assert np.array_equal(in_panda(showcase, "MX")[64, 16::32], (GREEN, (255, 0, 0), GREEN, BLACK))


def test_lights_do_not_change_an_unlit_egg(showcase):
    assert np.array_equal(in_panda(showcase, "GW", "lit"), in_panda(showcase, "GW"))


@engines
def test_only_a_double_sided_face_shows_from_behind(showcase, draw):
    assert not draw(showcase, "OR", distance=3).any()
    assert np.abs(halves(draw(showcase, "SE", "two-sided", distance=3)) - ORANGE).max() <= 2


@pytest.mark.parametrize("suffix", ["egg", "glb"])
def test_closest_is_sharp(showcase, suffix):
    assert np.array_equal(in_panda(showcase, "SH", suffix=suffix), CHECKER[..., :3].repeat(64, 0).repeat(64, 1))
    assert len(np.unique(in_panda(showcase, "SM", suffix=suffix)[..., 0])) > 20


def test_each_use_of_an_image_keeps_its_filter(showcase):
    both = showcase.folder.parent / "both.egg"
    both.write_text("".join(f'<File> {{ "{showcase.file(tag, "egg")}" }}' for tag in ("SH", "SM")))
    filters = {texture.magfilter for texture in panda.load(both).find_all_textures()}
    assert filters == {core.SamplerState.FT_nearest, core.SamplerState.FT_linear}


@engines
def test_texture_from_a_folder_with_spaces_and_kanji(showcase, draw):
    assert np.array_equal(draw(showcase, "KA")[4::8, 4::8], art.tile(7, 7)[..., :3])
    assert assimp.load(showcase.file("KA", "x"))[0].texture.parent == showcase.folder
