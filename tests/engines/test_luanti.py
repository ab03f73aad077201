"""The mod, in Luanti's server."""

import json

import pytest
from support import art
from support.engines import luanti
from support.programs import ROOT

pytestmark = pytest.mark.usefixtures("folder")


def test_a_saved_world_keeps_its_nodes_through_renamings(run):
    def export(**tags):
        blocks = (f'{name} = {{ all = "0-0", tag = "{tag}" }}' for name, tag in tags.items())
        run("export", art.block_set("\n".join(blocks)), "-o", "out", "--format", "luanti")

    export(stone="AA", dirt="BB", sand="CC")
    place = 'for x, name in ipairs({"stone", "dirt", "sand"}) do core.set_node(vector.new(x, 0, 0), {name = "kit:" .. name}) end'
    luanti.serve("out/kit", place)
    export(rock="AA", sand="BB", dirt="CC")
    export(granite="AA", sand="BB", dirt="CC", stone="DD")
    found = luanti.serve(
        "out/kit",
        """local found = {}
        for x = 1, 3 do found[x] = core.registered_nodes[core.get_node(vector.new(x, 0, 0)).name].description end
        return found""",
    )
    assert found == ["granite", "sand", "dirt"]


def test_the_sample_s_blocks_get_fitting_draw_types(run):
    run("init")
    run("export", "-o", "out", "--format", "luanti")
    nodes = luanti.serve(
        "out/meadow",
        """local found = {}
        for name, node in pairs(core.registered_nodes) do
            found[name] = {node.drawtype, node.walkable, node.light_source, node.node_box and node.node_box.type}
        end
        return found""",
    )
    assert nodes["meadow:stone"] == ["normal", True, 0]
    assert nodes["meadow:poppy"] == ["plantlike", False, 0]
    assert nodes["meadow:water"] == ["glasslike", False, 0]
    assert nodes["meadow:torch"] == ["nodebox", False, 14, "fixed"]
    assert nodes["meadow:oak_fence"] == ["nodebox", True, 0, "connected"]
    assert nodes["meadow:oak_door"][0] == "mesh"
    assert sum(name.startswith("meadow:") for name in nodes) == 39


def test_awkward_names_stay_text(run):
    names = ['a") error("b', "back\\slash", "駅", "Air", "air", "]] x^[crack"]
    kit = art.block_set("\n".join(f'{json.dumps(name)} = "0-0"' for name in names), 'name = "My Kit!"')
    run("export", kit, "-o", "out", "--format", "luanti")
    found = luanti.serve(
        "out/my_kit_",
        """local found = {}
        for _, node in pairs(core.registered_nodes) do
            if node.mod_origin == "my_kit_" then table.insert(found, node.description) end
        end
        return found""",
    )
    assert sorted(found) == sorted(names)


def test_what_a_schematic_cannot_hold_is_named(run):
    dungeon = ROOT / "examples/dungeon"
    said = run("level", dungeon / "crypt.toml", dungeon / "cellar.toml", "-o", "out", "--format", "luanti", "--locked")
    assert "A node holds one piece" in said
    assert "no markers" in said
    assert "do not join" in said
    size = luanti.serve(
        "out/crypt", 'return core.read_schematic(core.get_modpath("crypt") .. "/schems/cellar.mts", {}).size'
    )
    assert size == {"x": 7, "y": 1, "z": 6}
