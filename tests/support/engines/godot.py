"""Running Godot on a project in the current folder."""

import json
import os
import shutil
from pathlib import Path

import numpy as np
import toolchain
from PIL import Image

from ..programs import call, engine

_PROJECT = """config_version=5
[display]
window/size/viewport_width=900
window/size/viewport_height=600
[rendering]
renderer/rendering_method="gl_compatibility"
environment/defaults/default_clear_color=Color(1, 0, 1, 1)
"""


def _godot(*arguments, drawn=False, settings=""):
    Path("project.godot").write_text(_PROJECT + settings, encoding="utf-8")
    home = {f"XDG_{kind}_HOME": str(Path(".home").resolve()) for kind in ("DATA", "CONFIG", "CACHE")}
    with toolchain.virtual_screen("900x600") as display:
        how = ["--rendering-driver", "opengl3", "--audio-driver", "Dummy"] if drawn else ["--headless"]
        return call(engine("godot"), "--path", ".", *how, *arguments, env=os.environ | home | {"DISPLAY": display})


def import_files():
    _godot("--import")


def run(body, drawn=False):
    """What the body of a GDScript function returns. It is indented by four spaces."""
    lines = ["extends SceneTree", "func _initialize():", "    create_timer(200).timeout.connect(quit)"]
    lines += ["    await process_frame", "    print('RESULT ', JSON.stringify(await body()))", "    quit()"]
    Path("script.gd").write_text("\n".join([*lines, "func body():", body]), encoding="utf-8")
    printed = _godot("-s", "script.gd", drawn=drawn)
    assert "ERROR" not in printed, printed
    return json.loads(printed.partition("RESULT ")[2].partition("\n")[0])


def edit(scene, body=""):
    """Opens the scene in the real editor, runs the lines on its root `scene`, and saves as Ctrl+S does."""
    folder = Path("addons/editing")
    folder.mkdir(parents=True, exist_ok=True)
    about = '[plugin]\nname="editing"\ndescription=""\nauthor=""\nversion="1"\nscript="plugin.gd"\n'
    (folder / "plugin.cfg").write_text(about, encoding="utf-8")
    code = f"""@tool
extends EditorPlugin
func _ready():
    get_tree().create_timer(200).timeout.connect(get_tree().quit)
    await get_tree().create_timer(0.5).timeout
    while EditorInterface.get_resource_filesystem().is_scanning():
        await get_tree().process_frame
    EditorInterface.open_scene_from_path("res://{scene}")
    await get_tree().process_frame
    var scene = EditorInterface.get_edited_scene_root()
{body}
    print("SAVED ", EditorInterface.save_scene())
    await get_tree().process_frame
    get_tree().quit()
"""
    (folder / "plugin.gd").write_text(code, encoding="utf-8")
    shutil.rmtree(".godot/editor", ignore_errors=True)  # Or it would open the last scene again.
    import_files()
    plugin = '[editor_plugins]\nenabled=PackedStringArray("res://addons/editing/plugin.cfg")\n'
    printed = _godot("--editor", drawn=True, settings=plugin)
    assert "SAVED 0" in printed, printed
    return printed


def pictures(scene, middle, height, count=1):
    """Of the scene from the front, without perspective, a fifth of a second apart."""
    run(
        f"""
    root.add_child(load("{scene}").instantiate())
    var camera = Camera3D.new()
    root.add_child(camera)
    camera.set_orthogonal({height}, 0.1, 100)
    camera.position = Vector3({middle[0]}, {middle[1]}, 20)
    camera.environment = Environment.new()
    camera.environment.ambient_light_source = Environment.AMBIENT_SOURCE_COLOR
    camera.environment.ambient_light_color = Color.WHITE
    for number in {count}:
        await create_timer(0.2).timeout
        await RenderingServer.frame_post_draw
        root.get_texture().get_image().save_png(".picture%d.png" % number)
""",
        drawn=True,
    )
    return [np.asarray(Image.open(f".picture{number}.png").convert("RGB")) for number in range(count)]


def triangles(scene):
    """(triangles, 3, 3): all that the scene draws."""
    body = f"""
    var points = []
    var level = load("{scene}").instantiate()
    root.add_child(level)
    for node in level.find_children("*", "MeshInstance3D"):
        for point in node.global_transform * node.mesh.get_faces():
            points.append([point.x, point.y, point.z])
    for map in level.find_children("*", "GridMap"):
        for cell in map.get_used_cells():
            var item = map.get_cell_item(cell)
            var place = map.transform * Transform3D(map.get_cell_item_basis(cell), map.map_to_local(cell))
            for point in map.mesh_library.get_item_mesh(item).get_faces():
                point = place * map.mesh_library.get_item_mesh_transform(item) * point
                points.append([point.x, point.y, point.z])
    return points
"""
    return np.reshape(run(body), (-1, 3, 3))
