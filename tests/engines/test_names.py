"""Awkward names and custom properties, in each format's readers."""

import json

from support.engines import assimp, irrlicht, panda
from support.parts import corners
from support.showcase import NAMES, PROPERTIES


def test_no_file_takes_the_place_of_another(showcase):
    assert {tag: showcase.rows[tag]["name"] for tag in NAMES} == NAMES
    for suffix in ("egg", "x"):
        assert len({path.name.casefold() for path in showcase.folder.glob(f"*.{suffix}")}) == len(showcase.rows)


def test_every_file_loads(showcase):
    for tag in NAMES:
        (node,) = panda.load(showcase.file(tag, "egg")).find_all_matches(f"**/*{tag}")
        assert node.parent.find(node.name) == node
        assert node.get_tight_bounds()
        for reader in (irrlicht, assimp):
            assert len(corners(reader.load(showcase.file(tag, "x")))) == 2
        assert panda.load(showcase.file(tag, "x")).get_tight_bounds()


def test_the_glb_keeps_the_names(showcase):
    labels = {row["mesh"] for row in showcase.rows.values()}
    assert {node.name for node in panda.load(showcase.glb).children} == labels
    assert {part.name for part in assimp.load(showcase.glb)} == labels


def test_custom_properties_are_tags(showcase):
    crate = panda.load(showcase.file("CT", "egg")).find("**/=health")
    assert crate.name == "CrateCT"
    assert crate.get_tag("kind") == PROPERTIES["kind"]
    assert crate.get_tag("say") == PROPERTIES["say"].replace('"', "'")  # An egg cannot hold a quote.
    for key in ("health", "mass", "drops"):
        assert json.loads(crate.get_tag(key)) == PROPERTIES[key]
    assert panda.load(showcase.glb).find("**/CrateCT").get_tag("kind") == PROPERTIES["kind"]
    assert showcase.rows["CT"]["properties"] == PROPERTIES
