"""An artist's first minutes, in the real window. The add-on is installed from its zip."""

import json
import sys
from pathlib import Path

import bpy

sys.path[:0] = [str(Path(__file__).parent), str(Path(__file__).parent.parent)]

import driver
from driver import click, find, pause, press, press_in_view, screenshot, turn_to
from support import scenes


def kit():
    return bpy.data.collections["meadow"]


def grass():
    uvs = [tuple(uv.vector) for uv in bpy.data.objects["grass_blockGB"].data.uv_layers[0].uv]
    return json.loads(kit().blocktools.blocks["grass_block"].faces)["side"][0], uvs


def findings():
    return [row.name for row in bpy.context.window_manager.blocktools.rows]


def generate_and_change_a_tile():
    screenshot("empty")
    yield from click("blocktools.generate")
    assert len(kit().objects) == len(kit().blocktools.blocks) > 20
    screenshot("generated")
    before = grass()
    assert (yield from find('face="bottom", how', across=0.66))  # The last row is in sight.
    yield from click('pick_tile(face="side"', across=0.45)
    yield from driver.move(*driver.in_picker("1-2"))
    yield from pause()
    screenshot("picker")
    yield from driver.pick("1-2")
    assert grass()[0] == "1-2"
    assert grass()[1] != before[1]
    assert not driver.picker()
    yield from press_in_view("Z", ctrl=True)
    assert grass() == before


def fix_a_finding():
    scenes.cube("lamp post", collection=kit(), location=(3, 2, 0.5), rotation_euler=(0, 0, 0.3))
    bpy.ops.ed.undo_push(message="Add")
    bpy.ops.wm.save_as_mainfile(filepath=str(driver.OUTPUT / "first.blend"))
    place = yield from click("blocktools.export(", across=0.7)
    yield from driver.move(place[0] + 2, place[1])
    yield from pause()
    assert "blocktools.export(" in driver.hovered()  # It has not moved, and no popup covers it.
    assert findings() == ["lamp post no-tag", "lamp post rotated"]
    screenshot("findings")
    x, y = yield from find('code="no-tag"', across=0.81)
    yield from press("LEFTMOUSE", x - 100, y - 20)
    assert bpy.context.view_layer.objects.active.name == "lamp post"
    yield from press("LEFTMOUSE", x, y)
    assert findings() == ["lamp postLP rotated"]
    yield from press_in_view("Z", ctrl=True)
    assert len(findings()) == 2
    yield from click("blocktools.fix_all", across=0.7)
    assert findings() == []


def export_and_reopen():
    path = str(driver.OUTPUT / "first.blend")
    bpy.ops.wm.save_as_mainfile(filepath=path)
    yield from click("blocktools.export(", across=0.7)
    table = json.loads(Path("build/meadow/meadow.tags.json").read_text())
    assert {row["mesh"] for row in table["pieces"]} >= set(kit().objects.keys())
    screenshot("exported")
    before = grass()
    bpy.ops.wm.save_mainfile()
    bpy.ops.wm.open_mainfile(filepath=path)
    yield from pause()
    yield from driver.open_tab()
    assert grass() == before
    assert kit().blocktools.image.packed_file


def look_at_the_rest():
    yield from turn_to("PIECES")
    screenshot("pieces")
    yield from turn_to("SETTINGS")
    screenshot("settings")
    yield from turn_to("OUTPUT")
    screenshot("output")
    yield from turn_to("BLOCKS")
    with driver.in_view():
        bpy.ops.object.select_all(action="DESELECT")
        bpy.context.view_layer.objects.active = bpy.data.objects["stoneST"]
        bpy.ops.object.mode_set(mode="EDIT")
        bpy.ops.mesh.select_all(action="SELECT")
    yield from pause()
    yield from click("blocktools.paint_tile")
    screenshot("paint")
    yield from press_in_view("TAB")
    painted = [tuple(uv.vector) for uv in bpy.data.objects["stoneST"].data.uv_layers[0].uv]
    x, y = yield from click("blocktools.generate")
    screenshot("edited")
    yield from press("RET", x, y)
    assert [tuple(uv.vector) for uv in bpy.data.objects["stoneST"].data.uv_layers[0].uv] == painted
    yield from press("LEFTMOUSE", x, driver.sidebar().y + driver.sidebar().height - 46)
    screenshot("kits")
    yield from press("ESC", x, y)
    layers = bpy.context.view_layer.layer_collection
    bpy.context.view_layer.active_layer_collection = layers.children["meadow"]
    with driver.in_view():
        bpy.ops.collection.exporter_add(name="IO_FH_blocktools")
        bpy.ops.blocktools.mark_assets()
    next(area for area in driver.window().screen.areas if area.type == "PROPERTIES").spaces[0].context = "COLLECTION"
    chest = bpy.data.objects["chestCH"]
    yield from driver.until(lambda: not bpy.app.is_job_running("RENDER_PREVIEW"))
    assert chest.asset_data
    assert len(set(chest.preview.image_pixels[:])) > 20
    screenshot("collection")


def build_a_level_and_remove_its_block():
    yield from turn_to("LEVEL")
    yield from click("blocktools.new_level", across=0.84)
    text = bpy.data.texts.new("hall.txt")
    text.write("GB..ST..GB\n")
    bpy.context.scene.blocktools_active_level.blocktools_level_settings.text = text
    yield from click("blocktools.build_level")
    assert len(bpy.data.objects["hall: pieces"].data.vertices) == 3
    screenshot("level")
    yield from turn_to("BLOCKS")
    yield from click("blocktools.remove_block", across=0.84)
    assert "stoneST" not in bpy.data.objects
    yield from press_in_view("Z", ctrl=True)
    assert "stoneST" in kit().objects


def script():
    yield from driver.open_tab()
    yield from generate_and_change_a_tile()
    yield from fix_a_finding()
    yield from export_and_reopen()
    yield from look_at_the_rest()
    yield from build_a_level_and_remove_its_block()


driver.play(script())
