"""`blocktools view --png`, which needs no screen, and what `view` refuses."""

import sys
from contextlib import suppress
from pathlib import Path

import numpy as np
import pytest
from PIL import Image
from support import art, levels
from support.programs import ROOT, call

from blocktools.kit.findings import InputError
from blocktools.viewer.drawing import scenery, stage
from blocktools.viewer.models import read_kit

KIT, BACKGROUND = "build/kit/kit.glb", (38, 42, 51)


@pytest.fixture(autouse=True)
def no_screen(folder, monkeypatch):
    monkeypatch.delenv("DISPLAY", raising=False)
    monkeypatch.setenv("PYTHONPATH", str(ROOT))


def pixels(path="sheet.png"):
    return np.asarray(Image.open(path))[..., :3].astype(int)


def cell(index, path="sheet.png"):
    """A piece's picture, and its label."""
    whole = pixels(path)[index // 10 * 176 :, index % 10 * 160 :][:176, :160]
    return whole[:134], whole[134:]


def count(picture, color, tolerance=0):
    return (np.abs(picture - color).max(axis=2) <= tolerance).sum()


def blocks(numbers):
    return art.block_set("\n".join(f'b{n} = {{ all = "{n // 3 % 3}-{n % 3}", tag = "B{n}" }}' for n in numbers))


def test_each_piece_is_at_its_id_with_sharp_painted_colours(run):
    run("export", blocks(range(12)))
    run("export", blocks(set(range(12)) - {4}))
    assert "1600 x 352" in run("view", KIT, "--png", "sheet.png", "--unlit")
    for index in range(12):
        picture, label = cell(index)
        drawn = picture[..., 0].size - count(picture, BACKGROUND)
        exact = count(picture, art.tile(index // 3 % 3, index % 3)[0, 0, :3]) + count(picture, (255, 255, 255))
        assert drawn == 0 if index == 4 else drawn > 8000 and exact > 0.93 * drawn  # The rest are its smooth edges.
        assert (label.min(axis=2) > 130).sum() > 30
    assert len({cell(index)[1].tobytes() for index in range(12)}) == 12


def test_shading_leaves_the_top_as_painted(run):
    run("export", blocks([8]))
    run("view", "build/kit/kit.tags.json", "--png", "sheet.png")
    color = art.tile(2, 2)[0, 0, :3]
    assert count(pixels(), color) > 1000
    assert count(pixels(), color * 0.9, 1) > 1000
    assert count(pixels(), color * 0.74, 1) > 1000


def test_a_large_kit_gets_pages(run):
    run("export", blocks(range(503)), "--format", "glb")
    run("view", KIT, "--png", "a folder/表.png")
    assert pixels("a folder/表.png").shape[0] == 50 * 176
    assert pixels("a folder/表-2.png").shape[0] == 176
    assert np.abs(cell(2, "a folder/表-2.png")[0] - cell(502 % 9, "a folder/表.png")[0]).mean() < 0.5


def test_every_kind_of_piece_shows_in_its_colour(run, showcase):
    run("view", showcase.glb, "--png", "sheet.png", "--unlit")
    half_red = np.add(BACKGROUND, (255, 0, 0)) / 2
    # A plain colour, vertex colours, two kinds of emission, and glass.
    for tag, color in {**dict.fromkeys(("OR", "PA", "EM", "GW"), (255, 128, 0)), "GL": half_red}.items():
        assert count(cell(showcase.rows[tag]["id"])[0], color, 2) > 1000, tag
    for row in showcase.rows.values():
        picture = cell(row["id"])[0]
        assert count(picture, BACKGROUND) < picture[..., 0].size - 50, row
        assert (count(picture, (76, 242, 115), 3) > 50) == ("collider_of" in row), row


def test_merged_shared_and_baked_pieces_look_alike(run, monkeypatch):
    level = levels.level_file("ST..OV>.SR<./RA^.SL..OV", "....PO..LE")
    for name, options, merged in (("merged", [], 1000), ("shared", [], 0), ("baked", ["--bake"], 1000)):
        monkeypatch.setattr(scenery, "_SMALL", merged)
        run("level", levels.block_kit(), level, *options)
        run("view", levels.level_path("json"), "--png", f"{name}.png", "--size", "400x300")
    assert count(pixels("merged.png"), BACKGROUND) < 0.8 * 400 * 300
    for name in ("shared", "baked"):
        assert (np.abs(pixels(f"{name}.png") - pixels("merged.png")).max(axis=2) > 8).mean() < 0.01


def test_without_opengl_the_software_renderer_draws(run):
    run("export", blocks([8]))
    code = f"from blocktools.viewer.drawing import stage; stage._HEADLESS = {stage._TINY_HEADLESS}; import blocktools.__main__"
    call(sys.executable, "-c", code, "view", KIT, "--png", "sheet.png", "--unlit")
    assert count(pixels(), art.tile(2, 2)[0, 0, :3], 2) > 5000


@pytest.mark.skipif(sys.platform != "linux", reason="The other systems always have a screen.")
def test_no_screen(run):
    run("export", blocks([0]))
    printed = call(sys.executable, "-m", "blocktools", "view", KIT, status=1)
    assert "There is no screen" in printed
    assert "--png" in printed
    assert len(printed.splitlines()) == 2


@pytest.mark.parametrize("name", ["kit.toml", "build/kit", "build/kit/b0.egg", "build/kit/kitt.glb"])
def test_another_file_is_answered_with_the_right_one(run, name):
    run("export", blocks([0]))
    assert f"Name one of: {Path(KIT)}." in run("view", name, status=1)


def test_a_damaged_file_gives_a_finding(run):
    run("export", blocks(range(2)))
    whole = Path(KIT).read_bytes()
    random = np.random.default_rng(1)
    image = whole.index(b"IHDR")
    for data, words in ((whole[:900], "not a whole .glb"), (whole.replace(whole[image:][:60], bytes(60)), "image")):
        Path(KIT).write_bytes(data)
        assert words in run("view", KIT, "--png", "sheet.png", status=1)
    assert not Path("sheet.png").exists()

    for place in np.flatnonzero(np.frombuffer(whole[: whole.index(b"BIN\0")], np.uint8) > 32):
        Path(KIT).write_bytes(whole[:place] + random.choice([b"9", b"-", b"x", b"0"]) + whole[place + 1 :])
        with suppress(InputError):
            model = read_kit(Path(KIT))[0]
            scenery.Scenery(model).pieces(model.ids, model.placed, 1)
