"""The layers hold, and each thing is declared in one place."""

import ast
import graphlib
import re
import sys
from dataclasses import dataclass
from pathlib import Path

import pytest
from support import art
from support.gltf import files_in, table
from support.programs import ROOT

from blocktools.blocks.source import read_kit
from blocktools.formats import registry as formats
from blocktools.formats.common.output import Output
from blocktools.kit.block import ALPHAS
from blocktools.kit.origins import ORIGINS
from blocktools.kit.shapes import SHAPES
from blocktools.sources import registry as sources

PACKAGE = ROOT / "blocktools"
# Each may import those before it.
LAYERS = [
    "kit",
    "files",
    "formats",
    "identity",
    "settings",
    "locking",
    "pipeline",
    "blocks",
    "levels",
    "sources",
    "standalone",
    "viewer",
    "cli",
    "blender",
]


def imports():
    """For each module, the modules of the package that it imports, also inside functions."""
    paths = {".".join(path.relative_to(PACKAGE).with_suffix("").parts): path for path in PACKAGE.rglob("*.py")}
    found = {}
    for name, path in paths.items():
        found[name] = set()
        for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
            if isinstance(node, ast.ImportFrom) and node.level:
                base = [*name.split(".")[: -node.level], *filter(None, [node.module])]
                for alias in node.names:
                    modules = ([*base, alias.name], base)
                    choices = (".".join([*parts, *tail]) for parts in modules for tail in ([], ["__init__"]))
                    found[name].add(next(choice for choice in choices if choice in paths))
    return found


def test_imports_point_down_the_layers():
    for name, imported in imports().items():
        if not name.startswith("__"):
            below = LAYERS[: LAYERS.index(name.split(".")[0]) + 1]
            assert [other for other in imported if other.split(".")[0] not in below] == [], name


def test_no_modules_import_each_other_in_a_circle():
    assert len(list(graphlib.TopologicalSorter(imports()).static_order())) > 100


def test_the_manual_has_every_finding_code_and_no_other():
    makers = {"refusal", "Finding", "finding", "warning", "complain", "_Mistake"}
    trees = [ast.parse(path.read_text(encoding="utf-8")) for path in PACKAGE.rglob("*.py")]
    nodes = [node for tree in trees for node in ast.walk(tree)]
    calls = [node for node in nodes if isinstance(node, ast.Call) and ast.unparse(node.func).split(".")[-1] in makers]
    codes = {node.value for call in calls for node in ast.walk(call.args[0]) if isinstance(node, ast.Constant)}
    rows = re.findall(r"^\| (`.*?`) \|", (ROOT / "docs/findings.md").read_text(encoding="utf-8"), re.MULTILINE)
    listed = set(re.findall("`(.*?)`", " ".join(rows)))
    assert codes - {"off-grid-"} <= listed
    texts = {node.value for node in nodes if isinstance(node, ast.Constant)}
    assert listed - texts == {"off-grid-size", "off-grid-origin"}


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
    assert Path("build/kit/shapes/of/step.txt").read_text() == "stairs" and table()["formats"] == ["names"]
    assert Path("build/kit/levels/hall.level.txt").read_text() == "2"


@pytest.mark.usefixtures("folder")
def test_a_new_source_is_one_row(run, monkeypatch):
    def read(paths, selection, reader):
        return [read_kit(Path(paths[0].read_text()), reader.decode)]

    monkeypatch.setitem(sources.SOURCES, "pointer", sources.Source((".pointer",), read))
    Path("a.pointer").write_text(str(art.block_set('stone = "0-0"')))
    run("export", "a.pointer")
    assert table()["pieces"][0]["name"] == "stone"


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
