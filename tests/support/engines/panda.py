"""Loading and rendering with Panda3D, at its default settings."""

from functools import cache
from pathlib import Path

import gltf
import numpy as np
from panda3d import core

from ..programs import needs

core.load_prc_file_data("", "model-cache-dir\naudio-library-name null")


def load(path):
    """An .egg by Panda3D's own loader, or a .glb by panda3d-gltf."""
    core.TexturePool.release_all_textures()
    name = core.Filename.from_os_specific(str(Path(path).resolve()))
    if Path(path).suffix == ".glb":
        return core.NodePath(gltf.load_model(name, gltf.GltfSettings(no_srgb=True, legacy_materials=True)))
    node = core.Loader.get_global_ptr().load_sync(name, core.LoaderOptions(core.LoaderOptions.LF_no_cache))
    assert node, f"Panda3D cannot load {path}"
    return core.NodePath(node)


@cache
def _buffer(size, samples, is_srgb):
    needs("libegl1")
    pipe = core.GraphicsPipeSelection.get_global_ptr().make_module_pipe("p3headlessgl")
    properties = core.FrameBufferProperties()
    properties.set_rgba_bits(8, 8, 8, 8)
    properties.depth_bits = 24
    properties.multisamples = samples
    properties.srgb_color = is_srgb
    engine = core.GraphicsEngine.get_global_ptr()
    window = core.WindowProperties(size=(size, size))
    buffer = engine.make_output(pipe, "test", 0, properties, window, core.GraphicsPipe.BF_refuse_window)
    assert buffer.get_fb_properties().multisamples >= samples
    return buffer, buffer.make_display_region()


def render(
    scene, eye, target, up=(0, 0, 1), film=None, size=128, samples=0, background=(0, 0, 0), fov=60, is_srgb=False
):
    """RGB rows from the top. With `film`, an orthographic view of that width."""
    buffer, region = _buffer(size, samples, is_srgb)
    lens = core.OrthographicLens() if film else core.PerspectiveLens()
    if film:
        lens.set_film_size(film, film)
    else:
        lens.set_fov(fov, fov)
    lens.set_near_far(0.05, 1000)
    root = core.NodePath("render")
    scene.instance_to(root)
    root.set_antialias(core.AntialiasAttrib.M_multisample if samples else core.AntialiasAttrib.M_none)
    camera = root.attach_new_node(core.Camera("camera", lens))
    camera.set_pos(*eye)
    camera.look_at(core.Point3(*target), core.Vec3(*up))
    region.camera = camera
    buffer.set_clear_color_active(True)
    buffer.set_clear_color((*(part / 255 for part in background), 1))
    for _ in range(2):
        core.GraphicsEngine.get_global_ptr().render_frame()
    return np.frombuffer(buffer.get_screenshot().get_ram_image_as("RGB"), np.uint8).reshape(size, size, 3)[::-1].copy()


def render_in_srgb(path, *camera, **options):
    """A .glb as panda3d-gltf loads it by default, in a window with `framebuffer-srgb true`."""
    scene = core.NodePath(gltf.load_model(core.Filename.from_os_specific(str(Path(path).resolve()))))
    return render(scene, *camera, **options, is_srgb=True)


def triangles(path):
    """(triangles, 3, 3) in the .glb's axes."""
    scene = load(path)
    points = []
    for node in scene.find_all_matches("**/+GeomNode"):
        for geom in node.node().get_geoms():
            reader = core.GeomVertexReader(geom.get_vertex_data(), "vertex")
            matrix = node.get_mat(scene)
            for index in (index for each in geom.decompose().get_primitives() for index in each.get_vertex_list()):
                reader.set_row(index)
                points.append(tuple(matrix.xform_point(reader.get_data3())))
    return (np.array(points)[:, [0, 2, 1]] * (1, 1, -1)).reshape(-1, 3, 3)
