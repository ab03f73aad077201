""".fbx files as a source, with no Blender. in_blender/test_models.py reads binary ones that Blender writes."""

import base64
import random
import re
from pathlib import Path

import numpy as np
import pytest
from support import art
from support.gltf import exported, table

from blocktools.cli.command import main
from blocktools.cli.host import Host

TEXTURE = 'Texture: 4, "Texture::bricks", "" {\nFileName: "C:\\art\\bricks.png"\nRelativeFilename: "."\n}'
LINK = 'C: "OP",4,3,"DiffuseColor"'


@pytest.fixture(autouse=True)
def no_blender(folder, monkeypatch):
    monkeypatch.setenv("BLENDER", "none")
    Path("pack").mkdir()


def properties(values):
    rows = (f'P: "{key}", "", "", "A",{",".join(map(str, np.ravel(value)))}\n' for key, value in (values or {}).items())
    return f"Properties70: {{\n{''.join(rows)}}}"


def fbx(model=None, material=None, template=None, settings=None, objects="", links=""):
    """A square of a metre, which faces +Z."""
    return f"""; FBX 7.4.0 project file
FBXHeaderExtension: {{ FBXVersion: 7400 }}
GlobalSettings: {{ {properties(settings)} }}
Definitions: {{ ObjectType: "Material" {{ PropertyTemplate: "FbxSurfacePhong" {{ {properties(template)} }} }} }}
Objects: {{
 Geometry: 1, "Geometry::", "Mesh" {{
  Vertices: *12 {{ a: 0,0,0,100,0,0,
100,100,0,0,100,0 }}
  PolygonVertexIndex: *4 {{ a: 0,1,2,-4 }}
 }}
 Model: 2, "Model::wall", "Mesh" {{ {properties(model)} }}
 Material: 3, "Material::paint", "" {{ {properties(material)} }}
 {objects}
}}
Connections: {{
 C: "OO",2,0
 C: "OO",1,2
 C: "OO",3,2
 {links}
}}
"""


def export(run, **parts):
    Path("pack/wall.fbx").write_text(fbx(**parts))
    return run("export", "pack")


@pytest.mark.parametrize(
    ("template", "material", "alpha"),
    [
        ({"TransparencyFactor": 0}, {"TransparentColor": (1, 1, 1)}, 1),
        ({"Opacity": 1}, {"TransparentColor": (0, 0, 0), "TransparencyFactor": 1}, 1),
        ({"Opacity": 1}, {"TransparentColor": (0.75,) * 3, "TransparencyFactor": 1}, 0.25),
        ({"TransparentColor": (0, 0, 0)}, {"TransparencyFactor": 0.25}, 0.75),
        ({}, {"TransparentColor": (1, 0, 0), "TransparencyFactor": 0.5, "Opacity": 0.5}, 0.5),
    ],
    ids=["Blender 2.79", "Maya", "Maya's glass", "a factor alone", "Blender's glass"],
)
def test_each_program_s_opacity(run, template, material, alpha):
    assert "invisible" not in export(run, template=template, material=material)
    assert exported("pack").material("wallWA")["pbrMetallicRoughness"]["baseColorFactor"][3] == alpha


@pytest.mark.parametrize(
    ("parts", "bounds"),
    [
        ({"settings": {"UnitScaleFactor": 2.54}}, [0, 0, 0, 2.54, 2.54, 0]),
        ({"settings": {"UpAxis": 2, "FrontAxis": 1, "FrontAxisSign": -1}}, [0, 0, -1, 1, 0, 0]),
        ({"model": {"Lcl Rotation": (0, 90, 0), "RotationPivot": (100, 0, 0)}}, [1, 0, 0, 1, 1, 1]),
        ({"model": {"Lcl Scaling": (2, 2, 2), "ScalingPivot": (50, 0, 0)}}, [-0.5, 0, 0, 1.5, 2, 0]),
        ({"model": {"PreRotation": (-90, 0, 0), "RotationActive": 1}}, [0, 0, -1, 1, 0, 0]),
        ({"model": {"Lcl Scaling": (2, 1, 1), "GeometricTranslation": (100, 0, 0)}}, [2, 0, 0, 4, 1, 0]),
    ],
    ids=["inches", "Z up", "rotation pivot", "scaling pivot", "pre-rotation", "geometric"],
)
def test_where_a_model_stands(run, parts, bounds):
    export(run, **parts)
    assert np.allclose(exported("pack").bounds("wallWA"), bounds, atol=1e-5)


@pytest.mark.parametrize("is_embedded", [False, True])
def test_an_image_is_found_in_the_pack_or_in_the_file(run, is_embedded):
    art.save("pack/Textures/Bricks.PNG", art.tile(0, 0))
    video = ""
    if is_embedded:
        data = base64.b64encode(Path("pack/Textures/Bricks.PNG").read_bytes()).decode()
        video = f'Video: 5, "Video::a", "Clip" {{ Filename: "C:\\art\\bricks.png" Content: , "{data}" }}'
        Path("pack/Textures/Bricks.PNG").unlink()
    export(run, objects=TEXTURE + video, links=LINK)
    texture = exported("pack").material("wallWA")["pbrMetallicRoughness"]["baseColorTexture"]
    assert np.array_equal(exported("pack").pixels(texture), art.tile(0, 0))


def test_a_missing_image_has_a_remedy_that_works(run):
    Path("pack/wall.fbx").write_text(fbx(objects=TEXTURE, links=LINK))
    assert '"bricks.png" is not where it says' in run("export", "pack", status=1)
    art.save("pack/bricks.png", art.tile(0, 0))
    run("export", "pack")


def test_what_is_passed_over_is_named_and_an_empty_is_a_socket(run):
    objects = f"""Model: 6, "Model::sun", "Light" {{ }}
    Model: 7, "Model::handle", "Null" {{ {properties({"Lcl Translation": (50, 0, 0)})} }}
    AnimationStack: 8, "AnimStack::open", "" {{ }}
    AnimationCurve: 9, "AnimCurve::", "" {{ }}"""
    text = export(run, objects=objects, links='C: "OO",7,2')
    assert "lights are left out: sun" in text
    assert "animations are left out: open" in text
    (socket,) = table("pack")["pieces"][0]["sockets"]
    assert (socket["name"], socket["position"], socket["rotation"]) == ("handle", [0.5, 0, 0], [0, 0, 0, 1])


@pytest.mark.parametrize(
    ("parts", "code"), [({"material": {"Opacity": 0}}, "invisible"), ({"model": {"Lcl Scaling": (0, 0, 0)}}, "no-size")]
)
def test_a_piece_that_cannot_be_seen_is_a_warning(run, parts, code):
    assert f"warning [{code}]" in export(run, **parts)


def test_no_damage_gives_a_traceback(capsys):
    chance = random.Random(1)
    words = re.split(r"([\s,]+)", fbx({"Lcl Scaling": (1, 1, 1)}, {"Opacity": 1}, settings={"UpAxis": 1}))
    for _ in range(300):
        damaged = words[:]
        damaged[chance.randrange(len(words))] = chance.choice(["", "}", "{", "-7", "1e999", '"x"', "99999", "a:"])
        Path("pack/wall.fbx").write_text("".join(damaged))
        assert main(["check", "pack"], Host()) in (0, 1)
