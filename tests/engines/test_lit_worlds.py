"""Joined faces and baked light, as engines draw them with no lighting code."""

import numpy as np
import pytest
from panda3d import core
from PIL import Image
from support.engines import godot, irrlicht, panda
from support.levels import block_world, level_file, level_path
from support.programs import validator_messages

pytestmark = pytest.mark.usefixtures("folder")
MAGENTA = 255, 0, 255


@pytest.fixture
def export(run):
    run("init")
    return lambda level, *flags: run("level", "blocks.toml", level, "-o", "build/kit", *flags)


def still(path):
    scene = panda.load(path)
    for frames in scene.find_all_matches("**/+SequenceNode"):
        frames.node().pose(2)
    return scene


@pytest.mark.parametrize("flag", ["--bake", "--light"])
def test_joined_and_unjoined_give_the_same_picture_from_20_cameras(export, flag):
    random = np.random.default_rng(1)
    eyes = random.uniform((0, -24, 12), (24, 0, 18), (20, 3))
    eyes[15:] = random.uniform((9, -17, 1.5), (17, -9, 3.5), (5, 3))  # In the cave.
    targets = random.uniform((4, -20, 1), (20, -4, 4), (20, 3))
    pictures = []
    for joining in ("--join-faces", "--no-join-faces"):
        export(block_world(), flag, joining, "--format", "egg")
        scene = still(level_path("egg"))
        for texture in scene.find_all_textures():
            texture.minfilter = core.SamplerState.FT_nearest
        pictures.append([panda.render(scene, *camera, size=300, background=MAGENTA) for camera in zip(eyes, targets)])
    joined, unjoined = np.array(pictures, int)
    differing = (np.abs(joined - unjoined).max(axis=3) > 3).mean(axis=(1, 2))
    assert differing.max() < 0.004, differing  # A pixel on the border of two texels may fall either way.
    assert not (joined[15:] == MAGENTA).all(axis=3).any()


def test_no_background_shows_through_a_closed_surface(export):
    random = np.random.default_rng(2)
    floor = np.where(random.random((40, 40)) < 0.04, "SA..", "ST..")
    export(level_file("/".join(map("".join, floor))), "--bake", "--format", "egg")
    scene = panda.load(level_path("egg"))
    for eye in random.uniform((18, -22, 11), (22, -18, 16), (20, 3)):
        picture = panda.render(scene, eye, (20, -20, 0), size=700, background=MAGENTA)
        assert not (picture == MAGENTA).all(axis=2).any()


def test_every_engine_shows_the_same_light(export):
    """The world is cut open through its cave, and seen from the front."""
    rows = ["ST.." * 12, "ST..LA" + "." * 38 + "ST", "ST" + "." * 42 + "ST", "ST.." * 12, "ST.." * 6]
    level = level_file(*(f"{'ST..' * 12}/{row}" for row in rows), head='light = true\nouter_faces = "drop"')
    export(level, "--format", "glb,egg,x,godot")
    assert validator_messages(level_path("glb")) == []
    godot.import_files()
    (in_godot,) = godot.pictures("build/kit/test.level.tscn", (5.5, 2.5), 12)
    height, width, _ = in_godot.shape
    pictures = {
        "egg": panda.render(panda.load(level_path("egg")), (5.5, -20, 2.5), (5.5, 0, 2.5), film=12),
        "x": irrlicht.render(level_path("x"), (5.5, 2.5, -20), (5.5, 2.5, 0), film=12),
        "godot": np.asarray(Image.fromarray(in_godot[:, (width - height) // 2 :][:, :height]).resize((128, 128))),
        "glb": panda.render_in_srgb(level_path("glb"), (5.5, -20, 2.5), (5.5, 0, 2.5), film=12),
    }
    spots = {"by the lava": np.s_[61:77, 24:36], "far from it": np.s_[61:77, 104:114], "outside": np.s_[39:46, 90:120]}
    colors = {
        name: np.array([each[spot].mean(axis=(0, 1)) for spot in spots.values()]) for name, each in pictures.items()
    }
    near, far, outside = colors["egg"]
    assert near[0] > 1.3 * near[1] > 2 * near[2]
    assert outside.min() > 5 * far.max()
    for name, own in colors.items():
        assert np.abs(own - colors["egg"]).max() < 8, (name, own, colors["egg"])


def test_a_baked_egg_collides_by_few_polygons(export):
    export(level_file("/".join(["ST..SA..GB..OP.." * 4] * 16)), "--light", "--format", "egg")
    (solid,) = panda.load(level_path("egg")).find_all_matches("**/+CollisionNode")
    assert solid.node().get_num_solids() == 6


def test_gpu_instances_are_valid(export):
    export(level_file("ST..OS>.ST"), "--gpu-instances", "--format", "glb")
    assert validator_messages(level_path("glb")) == []
