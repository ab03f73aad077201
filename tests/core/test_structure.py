"""The layers hold, and each thing is declared in one place."""

import ast
import graphlib
import re
import sys
import tomllib
from argparse import ArgumentParser
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pytest
from support import art
from support.gltf import files_in, table
from support.levels import level_file, level_json
from support.options import EXAMPLES, EveryKind
from support.programs import ROOT

from blocktools.blocks.source import read_kit
from blocktools.cli import arguments
from blocktools.files.toml import Table
from blocktools.formats import registry as formats
from blocktools.formats.common.output import Output
from blocktools.kit import options, piece_settings
from blocktools.kit.block import ALPHAS
from blocktools.kit.model_file import ModelFile, ModelObject
from blocktools.kit.options import Kind, options_of
from blocktools.kit.origins import ORIGINS
from blocktools.kit.shapes import SHAPES
from blocktools.mesh.geometry import indexed_geometry
from blocktools.mesh.materials import DEFAULT
from blocktools.sources import registry as sources
from blocktools.sources.model_formats import MODEL_FORMATS, ModelFormat

PACKAGE = ROOT / "blocktools"
# Each folder or module may import those before it.
LAYERS = """
    base image mesh collision kit families sheets files ids
    formats.common formats.tables formats.text formats.gltf formats.obj formats.fbx formats.godot formats.luanti formats
    output settings pipeline tiles blocks blockbench
    levels.text levels.building levels.lighting levels.baking levels.editing levels
    sources standalone viewer viewer.drawing cli
    blender.data blender.images blender.materials blender.read blender.blocks blender.packs blender.pieces blender.levels
    blender.workspace blender.widgets blender.operators blender.brushes blender.families blender.picker blender.ui blender.handlers blender
""".split()  # noqa: SIM905
# Programs start in these, so they are above all layers. Blender runs the last one by its path.
ENTRY_POINTS = ("__init__", "__main__", "standalone.launched")
MODULE_NAME = re.compile(r"(\.+|blocktools\.)([\w.]+)")
PATHS = {".".join(path.relative_to(PACKAGE).with_suffix("").parts): path for path in PACKAGE.rglob("*.py")}


def module_at(parts):
    return next((name for name in (".".join(parts), ".".join([*parts, "__init__"])) if name in PATHS), None)


def imports_of(name):
    """The package's modules that it imports: also inside functions, and by a string, as the tables do."""
    source = PATHS[name].read_text(encoding="utf-8")
    uses_names = "import_module" in source
    found = set()
    for node in ast.walk(ast.parse(source)):
        if isinstance(node, ast.ImportFrom) and node.level:
            base = [*name.split(".")[: -node.level], *filter(None, [node.module])]
            found |= {module_at([*base, alias.name]) or module_at(base) for alias in node.names}
        elif isinstance(node, ast.Constant) and uses_names and (text := MODULE_NAME.fullmatch(str(node.value))):
            base = name.split(".")[: -len(text[1])] if text[1][0] == "." else []
            found.add(module_at([*base, *text[2].split(".")]))
    return found - {None, name}


def layer_of(name):
    return LAYERS.index(max((layer for layer in LAYERS if f"{name}.".startswith(f"{layer}.")), key=len))


def test_each_folder_is_a_layer():
    folders = {name.removesuffix(".__init__") for name in PATHS if name.endswith(".__init__")}
    assert folders == set(LAYERS) - {"settings", "pipeline"}


def test_imports_point_down_the_layers():
    assert "formats.gltf.writer" in imports_of("formats.registry")
    for name in PATHS.keys() - ENTRY_POINTS:
        assert [other for other in imports_of(name) if layer_of(other) > layer_of(name)] == [], name


def test_no_modules_import_each_other_in_a_circle():
    order = graphlib.TopologicalSorter({name: imports_of(name) for name in PATHS}).static_order()
    assert set(order) == PATHS.keys()


def test_no_folder_is_too_full_to_take_in():
    files = [*PACKAGE.rglob("*.py"), *(ROOT / "tests").rglob("*.py"), *(ROOT / "scripts").rglob("*.py")]
    assert {folder: count for folder, count in Counter(file.parent for file in files).items() if count > 22} == {}


def test_the_architecture_page_names_only_files_that_exist():
    named = re.findall(r"`(\w[\w/]*(?:/|\.py))`", (ROOT / "docs/architecture.md").read_text(encoding="utf-8"))
    homes = (ROOT, ROOT / "tests", ROOT / "tests/window", PACKAGE, *filter(Path.is_dir, PACKAGE.iterdir()))
    assert len(named) > 40
    assert [name for name in named if not any((home / name).exists() for home in homes)] == []


def test_the_manual_has_every_finding_code_and_no_other():
    makers = {"refusal", "Finding", "finding", "warning", "complain", "_Mistake"}
    trees = [ast.parse(path.read_text(encoding="utf-8")) for path in PACKAGE.rglob("*.py")]
    nodes = [node for tree in trees for node in ast.walk(tree)]
    calls = [node for node in nodes if isinstance(node, ast.Call) and ast.unparse(node.func).split(".")[-1] in makers]
    codes = {node.value for call in calls for node in ast.walk(call.args[0]) if isinstance(node, ast.Constant)}
    rows = re.findall(r"^\| (`.*?`) \|", (ROOT / "docs/findings.md").read_text(encoding="utf-8"), re.MULTILINE)
    listed = set(re.findall("`(.*?)`", " ".join(rows)))
    assert codes <= listed
    texts = {node.value for node in nodes if isinstance(node, ast.Constant)}
    assert listed <= texts


def test_the_numbers_that_a_blend_stores_are_those_of_the_release():
    released = {
        "boxes cube slab stairs stairs_inner stairs_outer ramp post pane carpet cross": SHAPES,
        "auto opaque mask blend": ALPHAS,
        "bottom center corner": ORIGINS,
    }
    for keys, items in released.items():
        assert [items[key].number for key in keys.split()] == list(range(len(keys.split())))
    assert [formats.FORMATS[key].number for key in ("glb", "egg", "x")] == [1, 2, 4]


@dataclass
class ShapeNames:
    """A format with a subfolder, which needs each piece's block."""

    def kit_output(self, kit):
        output = Output()
        for entry in kit.entries:
            if entry.piece:
                output.add(f"shapes/of/{entry.name}.txt", [entry.piece.block().shape.encode()])
        return output

    def level_output(self, scene):
        return Output({f"levels/{scene.stem}.txt": lambda: [b"%d" % len(scene.model.placements.ids)]})


@pytest.mark.usefixtures("folder")
def test_a_new_format_is_one_row(run, monkeypatch):
    monkeypatch.setitem(sys.modules, "shape_names", ShapeNames())
    monkeypatch.setitem(formats.FORMATS, "names", formats.Format(1024, "", module="shape_names"))
    art.block_set('step = { all = "0-0", shape = "stairs", tag = "ST" }', '[export]\nformat = ["names"]')
    Path("hall.txt").write_text("ST..ST")
    run("check", "kit.toml")
    assert not Path("build").exists()
    run("level", "kit.toml", "hall.txt", "--format", "names")
    assert Path("build/kit/shapes/of/step.txt").read_text() == "stairs"
    assert table()["formats"] == ["names"]
    assert Path("build/kit/levels/hall.level.txt").read_text() == "2"


@pytest.mark.usefixtures("folder")
def test_a_new_source_is_one_row(run, monkeypatch):
    def read(paths, selection, reader):
        return [read_kit(Path(paths[0].read_text()), reader.decode)]

    monkeypatch.setitem(sources.SOURCES, "pointer", sources.Source((".pointer",), read))
    Path("a.pointer").write_text(str(art.block_set('stone = "0-0"')))
    run("export", "a.pointer")
    assert table()["pieces"][0]["name"] == "stone"


class Wedges:
    """A reader of files that hold the height of one triangle."""

    def read_model(self, path, images):
        points = np.array([(0, 0, 0), (1, 0, 0), (0, 0, float(path.read_text()))], np.float32)
        triangles = np.array([(0, 1, 2)], np.int32)
        material = np.array([images.materials.add(DEFAULT)], np.int32)
        starts = np.array([0, 3]), np.array([0, 1])
        geometry = indexed_geometry(points, points, points[:, :2].copy(), None, triangles, material, starts, {})
        return ModelFile([ModelObject("wedge", None, np.eye(4), {}, is_empty=False)], geometry)


@pytest.mark.usefixtures("folder")
def test_a_new_kind_of_model_file_is_one_row(run, monkeypatch):
    monkeypatch.setitem(sys.modules, "wedges", Wedges())
    monkeypatch.setitem(MODEL_FORMATS, ".wedge", ModelFormat("wedges"))
    Path("pack").mkdir()
    Path("pack/tall.wedge").write_text("3")
    run("export", "pack")
    assert [(row["name"], row["auto"], row["max"]) for row in table("pack")["pieces"]] == [("tall", "tall", [1, 3, 0])]


@pytest.mark.parametrize("name", EXAMPLES)
def test_every_kind_of_option_is_a_key_and_a_flag(name):
    example = EXAMPLES[name]
    keys = Table(tomllib.loads(f"{name} = {example.in_toml}"), options_of(EveryKind), "file", [])
    assert keys.options(EveryKind) == {name: example.value}
    assert keys.findings == []

    parser = ArgumentParser()
    arguments._add_flags(parser, EveryKind)
    given = getattr(parser.parse_args([f"--{name}", *example.after_flag]), name)
    assert (given.as_posix() if isinstance(given, Path) else given) == example.value


def test_those_examples_leave_no_kind_out():
    declared = {kind for module in (options, piece_settings) for kind in vars(module).values() if type(kind) is Kind}
    assert declared <= {example.kind for example in EXAMPLES.values()}


@pytest.mark.usefixtures("folder")
@pytest.mark.parametrize(
    ("key", "flags", "is_baked"),
    [("", [], False), ("bake = true", [], True), ("", ["--bake"], True), ("bake = true", ["--no-bake"], False)],
)
def test_a_level_s_flag_comes_before_its_key(run, key, flags, is_baked):
    art.block_set('stone = { all = "0-0", tag = "ST" }')
    run("level", "kit.toml", level_file("ST", head=key), *flags)
    assert level_json()["baked"] == is_baked


@pytest.mark.usefixtures("folder")
def test_several_kits_are_written_all_or_none(run):
    for name in ("one", "two"):
        art.block_set('stone = "0-0"', '[export]\noutput = "models"', path=f"{name}.toml")
    before = files_in()
    for command in ("check", "export"):
        assert 'The kits "one" and "two" would both write stone.egg' in run(command, "one.toml", "two.toml", status=1)
    art.block_set('sand = "0-0"', "[export]\nlocked = true", path="two.toml")
    assert "Nothing was written" in run("export", "one.toml", "two.toml", status=1)
    assert files_in().keys() == before.keys()


@pytest.mark.parametrize("file", ["pyproject.toml", "blender_manifest.toml"])
def test_the_command_has_the_version_of_its_packages(run, file):
    document = tomllib.loads((ROOT / file).read_text(encoding="utf-8"))
    assert run("--version").strip() == f"blocktools {document.get('project', document)['version']}"
