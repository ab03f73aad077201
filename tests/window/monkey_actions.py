"""What the monkey does. Each action is a script for the driver that takes a `random.Random`.

Strokes, keys and typing are simulated events. A field is set and a button is called as Blender's own widgets do it, with
an undo step, since finding them in the sidebar takes seconds.
"""

import re
import time
from dataclasses import dataclass
from pathlib import Path

import bpy
import driver
from driver import pause
from mathutils import Euler
from support.models import write_boxes

BLOCKS = ("stone", "dirt", "glass", "oak_fence", "cobble_wall", "oak_stairs", "stone_slab", "oak_post", "water")
ACTIONS = {}
ops = bpy.ops.blocktools


@dataclass
class Memory:
    has_edited_a_file: bool = False
    names: int = 0
    has_seen_the_last_key: bool = False


memory = Memory()


class LastKey(bpy.types.Operator):
    """After an undo, Blender leaves the waiting events for its next turn. This tells when it has come to their end."""

    bl_idname = "wm.last_key"
    bl_label = "Last Key"

    def execute(self, context):
        memory.has_seen_the_last_key = True
        return {"CANCELLED"}


def all_keys_are_handled(at):
    memory.has_seen_the_last_key = False
    deadline = time.monotonic() + 10  # A message that is open takes the key.
    send("F19", "PRESS", at)
    send("F19", "RELEASE", at)
    yield from driver.until(lambda: memory.has_seen_the_last_key or time.monotonic() > deadline)
    yield from pause(2)


def action(weight):
    def note(function):
        ACTIONS[function] = weight
        return function

    return note


def choose(chance):
    return chance.choices(list(ACTIONS), list(ACTIONS.values()))[0]


def set_the_stage():
    """Factory settings with a text editor, a few blocks and an empty level, in a view that is quick to draw."""
    bpy.context.preferences.edit.undo_steps = 256
    bpy.context.preferences.view.ui_scale = 0.5
    bpy.context.preferences.system.viewport_aa = "OFF"
    bpy.context.preferences.filepaths.file_preview_type = "NONE"
    bpy.utils.register_class(LastKey)
    keymap = bpy.context.window_manager.keyconfigs.addon.keymaps.new(name="Window")
    keymap.keymap_items.new(LastKey.bl_idname, "F19", "PRESS", any=True)
    yield from pause()
    next(area for area in driver.window().screen.areas if area.type == "PROPERTIES").type = "TEXT_EDITOR"
    bpy.context.preferences.system.use_overlay_smooth_wire = False
    space = driver.view().spaces[0]
    space.show_gizmo = space.overlay.show_overlays = space.shading.show_object_outline = False
    space.shading.light = "FLAT"
    bpy.data.batch_remove(bpy.data.objects[:])
    with driver.in_view():
        ops.generate()
        for item in kit().blocktools.blocks:
            item.object.select_set(item.name not in BLOCKS)
        ops.remove_blocks()
        ops.start_drawing()
    bpy.ops.wm.save_as_mainfile(filepath=str(driver.OUTPUT / "monkey.blend"))
    bpy.ops.wm.open_mainfile(filepath=bpy.data.filepath)
    yield from driver.open_tab()


def kit():
    return bpy.data.collections["meadow"]


def levels():
    return [each for each in bpy.context.scene.collection.children if each.blocktools_level_settings.is_level]


def panel_level():
    return driver.module("levels.listed").active_level(bpy.context, kit())


def level_in_sight():
    layers = bpy.context.view_layer.layer_collection.children
    in_sight = [level for level in levels() if not layers[level.name].hide_viewport]
    assert len(in_sight) <= 1, "Two levels lie in each other."
    return next(iter(in_sight), None)


def some_block(chance):
    blocks = [item for item in kit().blocktools.blocks if item.object and item.object.visible_get()]
    return chance.choice(blocks) if blocks else None


def new_name(stem):
    memory.names += 1
    return f"{stem}{memory.names}"


def spot(chance):
    region = driver.main_region()
    return region.x + chance.randint(80, 300), region.y + chance.randint(60, 280)


def send(kind, value, at, **more):
    driver.window().event_simulate(kind, value, x=at[0], y=at[1], **more)


def key(name, at=None, **more):
    at = at or (driver.main_region().x + 100, driver.main_region().y + 80)
    send("MOUSEMOVE", "NOTHING", at)
    send(name, "PRESS", at, **more)
    send(name, "RELEASE", at)
    yield from pause(2)


def button(operator, **arguments):
    """A button that is off does nothing, and one that refuses has said why."""
    with driver.in_view():
        try:
            if operator.poll():
                operator("EXEC_DEFAULT", True, **arguments)
        except RuntimeError as error:
            assert "Traceback" not in str(error), error
    yield


def field(owner, name, value):
    with driver.in_view():
        setattr(owner, name, value)
        if bpy.context.mode == "OBJECT":
            bpy.ops.ed.undo_push(message=name)
    yield


def select(name):
    """In Object Mode, as a click in the Outliner does."""
    yield from object_mode()
    if (obj := bpy.context.view_layer.objects.get(name)) is None or not obj.visible_get():
        return False
    for other in bpy.context.view_layer.objects:
        other.select_set(other == obj)
    yield from field(bpy.context.view_layer.objects, "active", obj)
    return True


def select_a_block(chance):
    item = some_block(chance)
    return item and (yield from select(item.object.name))


def select_the_level():
    obj = panel_level() and panel_level().blocktools_level_settings.object
    return obj and (yield from select(obj.name))


def object_mode():
    if bpy.context.mode != "OBJECT":
        yield from button(bpy.ops.object.mode_set, mode="OBJECT")


def take_the_brush(chance, tool="blocktools.level_brush"):
    yield from object_mode()
    with driver.in_view():
        bpy.ops.wm.tool_set_by_id(name=tool)
    view = driver.view().spaces[0].region_3d
    view.view_location = (3, -4, 0)
    view.view_distance = 16
    view.view_rotation = Euler((0.7, 0, chance.uniform(-0.5, 0.5))).to_quaternion()
    view.update()


def undo_all():
    for _ in range(100):
        yield from burst(redo=False)
        # Where the first step is followed by one that catches up with it, Undo comes back to that one.
        if not bpy.ops.ed.undo.poll() or driver.module("workspace.catching_up")._memory.is_redoing:
            return
    raise AssertionError("Undo never reaches the start.")


def redo_all():
    while bpy.ops.ed.redo.poll():
        yield from burst(redo=True)


def burst(redo):
    at = driver.main_region().x + 100, driver.main_region().y + 80
    for _ in range(5):
        send("MOUSEMOVE", "NOTHING", at)
        send("Z", "PRESS", at, ctrl=True, shift=redo)
        send("Z", "RELEASE", at)
    yield from all_keys_are_handled(at)


@action(20)
def stroke(chance):
    yield from take_the_brush(chance)
    keys = {"shift": chance.random() < 0.2, "ctrl": chance.random() < 0.15}
    at = spot(chance)
    send("MOUSEMOVE", "NOTHING", at, **keys)
    send("LEFTMOUSE", "PRESS", at, **keys)
    for _ in range(chance.randint(0, 2)):
        at = at[0] + chance.randint(-25, 25), at[1] + chance.randint(-20, 20)
        send("MOUSEMOVE", "NOTHING", at, **keys)
        yield
    for name in chance.choice([[]] * 6 + [["WHEELUPMOUSE"], ["UP_ARROW"], ["ESC"], ["Z"]]):
        send(name, "PRESS", at, ctrl=name == "Z")
        send(name, "RELEASE", at)
    send("LEFTMOUSE", "RELEASE", at)
    yield from pause(2)


@action(7)
def pick_a_piece(chance):
    yield from take_the_brush(chance)
    yield from key("C")
    if driver.picker():
        at = driver.in_picker(chance.choice(driver.picker().board.keys))
        yield from key(chance.choice(["LEFTMOUSE"] * 5 + ["ESC"]), tuple(map(int, at)))
    yield from key("ESC")  # A message may have opened in its place.


@action(7)
def adjust_the_brush(chance):
    yield from take_the_brush(chance)
    storey = bpy.context.window_manager.blocktools_brush.storey
    shapes = ["ONE"] * 3 + ["TWO", "THREE", "FOUR", "FIVE", "SIX", "SEVEN", "EIGHT"]
    name = chance.choice(["R", "R", "E", "F", "H", "V", "PAGE_DOWN" if storey > 0 else "PAGE_UP", *shapes])
    modifier = chance.choice(["", "shift", "ctrl", "alt"]) if name == "R" else ""
    yield from key(name, spot(chance), **({modifier: True} if modifier else {}))


def select_cells(chance):
    yield from take_the_brush(chance, "blocktools.level_select")
    at = spot(chance)
    if chance.random() < 0.4:
        yield from key("A", at)
        return
    send("MOUSEMOVE", "NOTHING", at)
    send("LEFTMOUSE", "PRESS", at, shift=chance.random() < 0.2)
    at = spot(chance) if chance.random() < 0.7 else at
    send("MOUSEMOVE", "NOTHING", at)
    send("LEFTMOUSE", "RELEASE", at)
    yield from pause(2)


@action(12)
def move_cells(chance):
    yield from select_cells(chance)
    name, modifiers = chance.choice(
        [("G", {}), ("R", {}), ("M", {"ctrl": True}), ("D", {"shift": True}), ("V", {"ctrl": True})]
    )
    yield from key(name, spot(chance), **modifiers)
    if any(each.bl_idname == "BLOCKTOOLS_OT_move_cells" for each in driver.window().modal_operators):
        for name in chance.sample(["R", "M", "X", "Z", "WHEELUPMOUSE", "F19"], chance.randint(0, 2)):
            yield from key(name, spot(chance))
        yield from key(chance.choice(["RET", "LEFTMOUSE", "LEFTMOUSE", "ESC"]), spot(chance))
    yield from key("ESC")  # A message may have opened.


@action(7)
def revise_cells(chance):
    yield from select_cells(chance)
    what = chance.choice(["C", "C", "X", "H", "DEL", "stamp", "stamp", "no stamp"])
    if what.isupper():
        yield from key(what, spot(chance), ctrl=what != "DEL")
        yield from key("ESC")
    else:
        yield from button(ops.make_stamp if what == "stamp" else ops.remove_stamp)


@action(8)
def place_a_prop(chance):
    yield from take_the_brush(chance)
    brush = bpy.context.window_manager.blocktools_brush
    held = brush.tag
    brush.tag = chance.choice([held, held, held, "marker:spawn", "light:"])
    brush.as_prop = True
    brush.turns_freely, brush.size_varies = chance.choice([(False, 0), (True, 30)])
    yield from stroke(chance)
    brush.tag, brush.as_prop, brush.turns_freely = held, False, False


@action(8)
def change_a_prop(chance):
    """With Blender's own tools."""
    props = sorted(obj.name for obj in getattr(level_in_sight(), "objects", ()) if obj.blocktools_prop.is_listed)
    if not props or not (yield from select(chance.choice(props))):
        return
    with driver.in_view():
        bpy.ops.wm.tool_set_by_id(name="builtin.select_box")
    what = chance.choice(["G", "R", "S", "D", "DEL", "name"])
    if what == "name":
        yield from field(bpy.context.object.blocktools_prop, "name", new_name("thing"))
        return
    yield from key(what, shift=what == "D")
    if what != "DEL":
        yield from key("TWO", unicode="2")
        yield from key(chance.choice(["RET", "RET", "ESC"]))


@action(14)
def undo_and_redo(chance):
    """In a burst, with the mouse moving over the viewport, and with or without time for the timers in between."""
    undone = chance.randint(1, 6)
    for shift in [False] * undone + [True] * chance.randint(0, undone):
        at = spot(chance)
        send("MOUSEMOVE", "NOTHING", at)
        send("Z", "PRESS", at, ctrl=True, shift=shift)
        send("Z", "RELEASE", at)
        send("MOUSEMOVE", "NOTHING", spot(chance))
        yield from pause(chance.choice([0, 1, 2]))
    yield from all_keys_are_handled(at)
    if bpy.ops.ed.redo.poll() and chance.random() < 0.4:
        yield from driver.rest(0.3)
        assert bpy.ops.ed.redo.poll(), "Waiting has taken away what there was to redo."


@action(10)
def edit_a_block(chance):
    if (item := some_block(chance)) is None:
        return
    others = [each.name for each in kit().blocktools.blocks]
    values = {
        "name": new_name("block"),
        "tag": chance.choice([new_name("T")[:4], "ST", "X9"]),
        "shape": chance.choice(["cube", "slab", "fence", "wall", "stairs", "ramp"]),
        "collision": chance.choice(["auto", "none"]),
        "alpha": chance.choice(["auto", "blend"]),
        "glow": chance.choice([0, 1, 2]),
        "joins": chance.choice(["", "", f'straight = "{chance.choice(others)}"']),
    }
    name = chance.choice([*values, "tag", "shape"])
    yield from field(item, name, values[name])


@action(2)
def change_a_tile(chance):
    if (yield from select_a_block(chance)):
        yield from button(ops.dress_face, face="top", tint=chance.choice(["", "#7cbd6b", "#ff0000"]))


@action(2)
def edit_the_kit(chance):
    settings = kit().blocktools
    values = {"unit": chance.choice([1, 1, 2]), "origin": chance.choice(["bottom", "corner", "center"])}
    values |= {"use_color_key": not settings.use_color_key, "export_on_save": not settings.export_on_save}
    name = chance.choice(list(values))
    yield from field(settings, name, values[name])


@action(3)
def turn_the_page(chance):
    driver.view().spaces[0].overlay.show_overlays = chance.random() < 0.2
    yield from driver.turn_to(chance.choice(["LEVEL", "LEVEL", "BLOCKS", "PIECES", "SETTINGS", "OUTPUT", "FINDINGS"]))


@action(6)
def press_a_button(chance):
    operators = [ops.generate, ops.fix_all, ops.check, ops.build_level, ops.start_drawing, ops.export_level]
    yield from button(chance.choice([*operators, ops.export_levels, ops.reload_atlas, ops.add_block, ops.arrange]))


@action(5)
def change_the_list_of_levels(chance):
    yield from object_mode()
    what = chance.choice(["add", "duplicate", "rename", "switch", "switch", "remove", "file"])
    if len(levels()) > 2 and what in ("add", "duplicate", "file"):
        what = "remove"
    if what == "rename" and levels():
        yield from field(panel_level(), "blocktools_level_name", new_name("room"))
    elif what == "switch" and levels():
        index = bpy.data.collections.find(chance.choice(levels()).name)
        yield from field(bpy.context.scene, "blocktools_level_index", index)
    elif what == "file" and (item := some_block(chance)):
        path = driver.OUTPUT / f"{new_name('yard')}.toml"
        path.write_text(f"cell_chars = [5, 1]\nmap = '''\n{item.tag:.<5}{item.tag}\n'''\n")
        yield from button(ops.open_level, filepath=str(path))
    else:
        yield from button({"duplicate": ops.duplicate_level, "remove": ops.remove_level}.get(what, ops.new_level))


@action(1)
def clear_the_levels_field(chance):
    yield from object_mode()
    if level := panel_level():
        yield from field(level.blocktools_level_settings, "text", None)


@action(8)
def type_in_the_text(chance):
    """A tag goes over a cell, key by key, and may be left half typed or be taken back in the text editor."""
    settings = panel_level() and panel_level().blocktools_level_settings
    item = some_block(chance)
    if not (settings and settings.source == "TEXT" and settings.text and item):
        return
    lines = [line.body for line in settings.text.lines]
    cells = [
        (n, found) for n, line in enumerate(lines) if "=" not in line for found in re.finditer(r"[A-Z]\w+|:\.", line)
    ]
    if not cells:
        return
    line, found = chance.choice(cells)
    editor = next(area for area in driver.window().screen.areas if area.type == "TEXT_EDITOR")
    editor.spaces[0].text = settings.text
    tag = item.tag.ljust(len(found[0]), ".")
    settings.text.select_set(line, found.start(), line, min(found.start() + len(tag), len(lines[line])))
    at = editor.x + editor.width // 2, editor.y + editor.height // 2
    send("MOUSEMOVE", "NOTHING", at)
    yield from pause(2)
    for character in tag[: chance.choice([9] * 5 + [1])]:
        send("A", "PRESS", at, unicode=character)
        send("A", "RELEASE", at)
        yield from driver.rest(0.3) if chance.random() < 0.15 else pause(1)
    if chance.random() < 0.2:
        yield from key("Z", at, ctrl=True)
    yield from pause(2)


@action(1)
def edit_the_levels_file(chance):
    settings = panel_level() and panel_level().blocktools_level_settings
    item = some_block(chance)
    if settings and settings.source == "FILE" and item:
        path = Path(bpy.path.abspath(settings.path))
        path.write_text(
            f"{path.read_text()}\n[[layer]]\ncell_chars = [5, 1]\nmap = '''\n{item.tag}\n'''\n"
            if "[[layer]]" in path.read_text()
            else path.read_text() + "\n"
        )
        memory.has_edited_a_file = True
    yield


@action(3)
def rename_an_object(chance):
    yield from object_mode()
    if item := some_block(chance):
        yield from field(item.object, "name", chance.choice([f"thing{new_name('N')[:4]}", f"other{item.tag}", "bare"]))


@action(3)
def delete_something(chance):
    what = chance.choice(["block", "block", "listed block", "level", "collection", "from the file", "text"])
    print(what, flush=True)
    yield from object_mode()
    if what == "listed block" and len(kit().blocktools.blocks) > 5 and (yield from select_a_block(chance)):
        yield from button(ops.remove_block)
    elif (what == "block" and (yield from select_a_block(chance))) or (
        what == "level" and (yield from select_the_level())
    ):
        yield from key("DEL")
    elif what == "from the file" and (yield from select_a_block(chance)):
        yield from button(bpy.ops.object.delete, use_global=True)
    elif what == "collection" and panel_level():
        yield from delete_in_the_outliner(panel_level())
    elif what == "text" and panel_level() and panel_level().blocktools_level_settings.text:
        yield from delete_in_the_outliner(panel_level().blocktools_level_settings.text)


def delete_in_the_outliner(data_block):
    bpy.data.batch_remove([data_block])
    return button(bpy.ops.ed.undo_push)


@action(4)
def move_something(chance):
    if (yield from select_the_level() if chance.random() < 0.6 else select_a_block(chance)):
        yield from key("G")
        yield from key(chance.choice("XYZ"))
        yield from key("ONE", unicode="1")
        yield from key(chance.choice(["RET", "RET", "RET", "ESC"]))


@action(2)
def turn_or_scale_something(chance):
    if (yield from select_the_level() if chance.random() < 0.3 else select_a_block(chance)):
        if chance.random() < 0.3 and bpy.context.object.type == "MESH":
            yield from button(bpy.ops.object.modifier_add, type="MIRROR")
        name, value = chance.choice([("rotation_euler", (0, 0, 1.5708)), ("scale", (1, 0.5, 1))])
        yield from field(bpy.context.object, name, value)


@action(3)
def duplicate_something(chance):
    if (yield from select_the_level() if chance.random() < 0.2 else select_a_block(chance)):
        yield from key("D", **{chance.choice(["shift", "shift", "alt"]): True})
        yield from key(chance.choice(["RET", "ESC"]), spot(chance))


@action(1)
def use_blenders_tools_on_the_level(chance):
    if (yield from select_the_level()):
        yield from button(chance.choice([bpy.ops.object.origin_set, bpy.ops.object.transform_apply]))


@action(1)
def add_a_light_to_the_level(chance):
    yield from object_mode()
    if level := panel_level():
        level.objects.link(bpy.data.objects.new("lamp", bpy.data.lights.new("lamp", "POINT")))
        yield from button(bpy.ops.ed.undo_push)


@action(5)
def switch_the_mode(chance):
    if bpy.context.mode != "OBJECT":
        yield from object_mode()
    elif (yield from select_the_level() if chance.random() < 0.15 else select_a_block(chance)):
        if bpy.context.object.type != "MESH":
            return
        if chance.random() < 0.15 and bpy.context.object.data.uv_layers:
            yield from button(bpy.ops.object.mode_set, mode="TEXTURE_PAINT")
            return
        yield from key("TAB")
        yield from button(bpy.ops.mesh.select_all, action="SELECT")
        edits = [(ops.paint_tile, {"tile": "1-3"}), (bpy.ops.mesh.subdivide, {}), (bpy.ops.mesh.select_random, {})]
        operator, arguments = chance.choice(edits)
        yield from button(operator, **arguments)


@action(2)
def open_a_pack(chance):
    """It is another kit, so the panel is turned back to the blocks."""
    yield from object_mode()
    write_boxes("crates/crate.obj", {"crate": ((0, 0, 0), (1, 1, 1)), "lid": ((0, 1, 0), (1, 1.2, 1))})
    if "crates" not in bpy.data.collections or chance.random() < 0.3:
        yield from button(ops.generate, filepath=str(driver.OUTPUT / "crates"))
        yield from field(bpy.context.scene, "blocktools_kit", kit())
    item = chance.choice(bpy.data.collections["crates"].blocktools.models[:])
    yield from field(item, *chance.choice([("split", not item.split), ("center", not item.center), ("tag", "CT")]))


@action(2)
def save(chance):
    with driver.in_view():
        bpy.ops.wm.save_mainfile()
    yield from pause(2)
    yield from key("ESC")  # Export on Save may have opened a message.


@action(0.5)
def reopen(chance):
    yield from save(chance)
    bpy.ops.wm.open_mainfile(filepath=bpy.data.filepath)
    memory.has_edited_a_file = False
    yield from pause()


def mend(chance):
    """As an artist would when exports keep failing, so that the next steps can be compared again."""
    yield from object_mode()
    for index in range(len(kit().blocktools.blocks)):
        if kit().blocktools.blocks[index].joins:
            yield from field(kit().blocktools.blocks[index], "joins", "")
    for operator in (ops.fix_all, ops.generate, ops.build_level):
        yield from button(operator)
    if (level := panel_level()) and driver.module("levels.reading").reading_of(level).problem:
        yield from button(ops.remove_level)
    yield from stroke(chance)
