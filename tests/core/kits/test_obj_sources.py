""".obj and .mtl files as a source, with no Blender."""

import random
import re
from pathlib import Path

import numpy as np
import pytest
from support import art
from support.gltf import exported, table

from blocktools.cli.command import main
from blocktools.cli.host import Host

SQUARE = "v 0 0 0\nv 1 0 0\nv 1 1 0\nv 0 1 0\n"
MAPPED = f"mtllib wall.mtl\n{SQUARE}vt 0 0\nvt 1 0\nvt 1 1\nvt 0 1\nvn 0 0 1\nusemtl paint\nf 1/1/1 2/2/1 3/3/1 4/4/1\n"


@pytest.fixture(autouse=True)
def no_blender(folder, monkeypatch):
    monkeypatch.setenv("BLENDER", "none")
    Path("pack").mkdir()


def write(obj=MAPPED, mtl="Kd 1 0 0", encoding="utf-8"):
    Path("pack/wall.obj").write_bytes(obj.encode(encoding))
    Path("pack/wall.mtl").write_bytes(f"newmtl paint\n{mtl}\n".encode(encoding))


def areas(run):
    """Of each triangle, as it is seen from the front."""
    run("export", "pack")
    a, b, c = exported("pack").corners("wallWA").transpose(1, 0, 2)
    return np.cross(b - a, c - a)[:, 2] / 2


def material(run, mtl):
    write(mtl=mtl)
    run("export", "pack")
    return exported("pack").material("wallWA")


def image(name, *pixels):
    art.save(f"pack/{name}", np.array([pixels] * 2, np.uint8))


@pytest.mark.parametrize(
    "text",
    [
        f"{SQUARE}f -4 -3 -2 -1",
        f"{SQUARE}f 1 2 \\\n 3 4\n".replace("\n", "\r\n"),
        f"# C:\\models\\\n{SQUARE}\n\tf\t1  2 3 4 # the front\n",
        f"{SQUARE}vn 0 0 1\nvt 0 0\nf 1//1 2/1 3\nf 1/1/1 3/ 4//\n",
        f"{SQUARE}vn nan -1.#IND 0\nf 1//1 2//1 3//1 4//1\n",
        f"{SQUARE}f 1/1 2/2 3/3 4/4\n",
        "v 0 0 0 1\nv 1e0 0 0 1\nv +1. 1 0 1\nf -3 -2 -1\nv 0 1 0\nf 1 3 -1\n",
        f"{SQUARE}f 1 2 3 4\n".upper(),
    ],
    ids=["negative", "continued", "spaces", "mixed", "no normal", "no UVs", "interleaved", "capitals"],
)
def test_every_way_to_write_a_square(run, text):
    write(text)
    assert areas(run).tolist() == [0.5, 0.5]
    assert np.allclose(exported("pack").corners("wallWA", "NORMAL"), (0, 0, 1))


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "utf-16-be", "cp1252"])
def test_any_encoding_gives_the_same(run, encoding):
    write(f"# café\n{MAPPED}", encoding=encoding)
    assert areas(run).sum() == 1
    assert exported("pack").material("wallWA")["pbrMetallicRoughness"]["baseColorFactor"] == [1, 0, 0, 1]


@pytest.mark.parametrize("start", range(4))
@pytest.mark.parametrize(
    ("outline", "area"),
    [
        ([(0, 0), (2, 1), (4, 0), (2, 4)], 6),
        ([(0, 0), (1, 0), (1, 2), (2, 2), (2, 0), (3, 0), (3, 3), (1.5, 3), (0, 3)], 7),
        ([(0, 0), (3, 0), (3, 3), (0, 3), (0, 0), (1, 1), (1, 2), (2, 2), (2, 1), (1, 1)], 8),
    ],
    ids=["dart", "gate", "window"],
)
def test_a_concave_face_covers_only_itself(run, outline, area, start):
    points = "".join(f"v {x} {y} 0\n" for x, y in outline[start:] + outline[:start])
    write(points + "f " + " ".join(str(n + 1) for n in range(len(outline))))
    assert areas(run).min() >= 0
    assert areas(run).sum() == area


@pytest.mark.parametrize(("first", "second", "normals"), [("off", "off", 2), ("1", "2", 2), ("1", "1", 3)])
def test_faces_of_one_smoothing_group_share_their_normals(run, first, second, normals):
    write(f"v 0 0 0\nv 0 1 0\nv 1 0 0\nv 0 0 1\ns {first}\nf 1 3 2\ns {second}\nf 1 2 4\n")
    run("export", "pack")
    assert len(np.unique(exported("pack").corners("wallWA", "NORMAL").reshape(-1, 3).round(4), axis=0)) == normals


def test_vertex_colours_are_srgb(run):
    write(SQUARE.replace("\n", " 1 0.5 0\n") + "f 1 2 3\n")
    run("export", "pack")
    colors = exported("pack").corners("wallWA", "COLOR_0")
    assert np.allclose(colors / colors.max(), (1, 0.214, 0, 1), atol=1e-3)


def test_objects_and_materials_have_names_with_spaces(run):
    write(f"mtllib my pack.mtl\n{SQUARE}o left door\nusemtl Material #2\nf 1 2 3\no left door\ng a\nf 1 3 4\n")
    Path("pack/my pack.mtl").write_text("NEWMTL Material #2\nKD 0.5\n")
    run("export", "pack", "--split")
    assert sorted(row["auto"] for row in table("pack")["pieces"]) == ["wall:left door", "wall:left door.001"]
    assert [each["name"] for each in exported("pack").json["materials"]] == ["Material #2"]


@pytest.mark.parametrize(("mtl", "alpha"), [("d 0.25", 0.25), ("Tr 0.25", 0.75), ("d 1\nTr 1", 1), ("Tr 1", 1)])
def test_opacity(run, mtl, alpha):
    found = material(run, mtl)
    assert found["pbrMetallicRoughness"]["baseColorFactor"][3] == alpha
    assert found.get("alphaMode") == ("BLEND" if alpha < 1 else None)


def test_an_image_s_alpha_counts_only_as_an_opacity_map(run):
    image("a b.png", (200, 100, 50, 64), (200, 100, 50, 0))
    image("holes.png", (255, 255, 255, 255), (0, 0, 0, 255))
    plain = material(run, "MAP_KD -S 2 3 1 -clamp on C:\\art\\a b.png")
    texture = plain["pbrMetallicRoughness"]["baseColorTexture"]
    assert "alphaMode" not in plain
    assert texture["extensions"]["KHR_texture_transform"]["scale"] == [2, 3]
    assert exported("pack").pixels(texture)[0, 0, :3].tolist() == [200, 100, 50]

    cut = material(run, "map_kd a b.png\nmap_D holes.png")
    assert cut["alphaMode"] == "MASK"
    assert exported("pack").pixels(cut["pbrMetallicRoughness"]["baseColorTexture"])[0, :, 3].tolist() == [255, 0]


def test_what_is_passed_over_is_named(run):
    image("height.png", (9, 9, 9, 255), (99, 99, 99, 255))
    write(f"{MAPPED}l 1 2\ncurv 0 1 1 2\nusemtl other\nf 1 2 3\n", "Ks 1 1 1\nbump height.png")
    text = run("export", "pack")
    for words in ("lines and points are left out", "keys are left out: curv", "Ks", "bump maps", "[missing-material]"):
        assert words in text


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("v 1,5 0 0", '"1,5" is no number'),
        ("v 1 0", "needs 3 numbers"),
        ("v 1 nan 0", "not made of numbers"),
        ("f 1 2 9", "needs vertex 9, and the file has 4"),
        ("f 1 2 -9", "needs vertex -9"),
        ("f 1/7 2/1 3/1", "needs UV 7"),
        ("f 0 1 2", '"0" is no corner'),
        ("f 1 2 x", '"x" is no corner'),
        ("f 1 2", "fewer than three"),
        ("<<<<<<< HEAD", "starts no line"),
    ],
)
def test_a_damaged_line_is_named(run, line, cause):
    write(f"{SQUARE}vt \\\n0 0\n\nf 1 2 3\n{line}\nf 1 3 4\n")
    text = run("export", "pack", status=1)
    assert "wall.obj:9: " in text
    assert cause in text


@pytest.mark.parametrize("line", ["Kd 1 red 0", "d", "map_Kd gone.png", "0.5 0.5"])
def test_a_damaged_line_of_an_mtl_is_named(run, line):
    write(mtl=f"Ns 10\n{line}")
    assert "wall.mtl:3: " in run("export", "pack", status=1)


@pytest.mark.filterwarnings("error")
def test_no_damage_gives_a_traceback(capsys):
    chance = random.Random(1)
    words = [
        "",
        " ",
        "\n",
        "/",
        "//",
        "-",
        "0",
        "9" * 30,
        "1e999",
        "\\",
        "#",
        "f",
        "v",
        "\0",
        "é",
        "-s",
        "\x0c",
        "7.7e77",
    ]

    def damaged(text):
        parts = re.split(r"(\s|/)", text)
        for _ in range(chance.randint(0, 2)):
            parts[chance.randrange(len(parts))] = chance.choice(words)
        return "".join(parts)[: chance.choice([999, 999, chance.randrange(len(text))])]

    image("a.png", (1, 2, 3, 255))
    for _ in range(300):
        write(damaged(MAPPED), damaged("Kd 1 1 1\nNs 5\nd 0.5\nmap_Kd -s 1 1 1 -bm 1 a.png"))
        assert main(["check", "pack"], Host()) in (0, 1)
