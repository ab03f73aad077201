"""Model files that need Blender. The command opens each in place of what was open, and the panel links it."""

import os
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stderr, redirect_stdout
from io import StringIO
from operator import attrgetter
from pathlib import Path
from typing import Any

import bpy
import numpy as np
from bpy.types import Scene, ViewLayer

from ...files.stray_images import StrayImages
from ...kit.findings import refusal
from ...kit.material_set import MaterialSet
from ...kit.model_file import ModelFile, ModelObject, PassedOver
from ...mesh.geometry import empty_geometry
from ...sources.model_formats import format_of
from ..data.stubs import current, custom, marks
from ..images.reading import file_of
from ..materials.library import Library
from .custom_properties import OwnProperties
from .families import Family
from .parts import read_shown
from .pieces import losses
from .surroundings import cutters, missing_links

_IS_FOR_IMPORTS = "blocktools_imports"  # A custom property of the scene.
_IMPORTED = "objects collections meshes curves armatures actions cameras lights materials node_groups images"


def read_model(path: Path, materials: MaterialSet, strays: StrayImages) -> ModelFile:
    open_file(path)
    _find_strays([image for image in bpy.data.images if not image.library], path, strays)
    return _model_in(current().scene, current().view_layer, materials)


def read_linked(path: Path, materials: MaterialSet, strays: StrayImages) -> ModelFile:
    """Read a .blend's first scene, and leave nothing of it in the open file."""
    before = set(bpy.data.libraries)
    libraries: Any = bpy.data.libraries
    try:
        with _silently(), libraries.load(str(path.absolute()), link=True) as (offered, linked):
            linked.scenes = offered.scenes[:1]
        if not linked.scenes:
            return ModelFile([], empty_geometry())
        (scene,) = linked.scenes
        _find_strays([image for image in bpy.data.images if image.library == scene.library], path, strays)
        with current().temp_override(scene=scene, view_layer=scene.view_layers[0]):
            return _model_in(scene, scene.view_layers[0], materials)
    except (OSError, ValueError) as error:
        raise refusal("unreadable", path, f"It cannot be linked: {error}.", format_of(path).if_unreadable) from None
    finally:
        for library in set(bpy.data.libraries) - before:
            libraries.remove(library)


def _find_strays(images: list[Any], model: Path, strays: StrayImages) -> None:
    for image in images:
        is_missing = image.source == "FILE" and (file := file_of(image)) is not None and not os.path.isfile(file)  # noqa: PTH113
        if is_missing and (found := strays.find(image.filepath_raw, model)):
            image.filepath = str(found)
            space = image.colorspace_settings
            space.name = space.name or "sRGB"  # In Blender 5.3, an image that was missing has none.


def _model_in(scene: Scene, layer: ViewLayer, materials: MaterialSet) -> ModelFile:
    library = Library()
    own = OwnProperties()
    helpers = cutters(scene.objects)
    visible = (
        obj
        for obj in scene.objects
        if obj.visible_get(view_layer=layer) and obj not in helpers and not marks(obj).blocktools_skip
    )
    order = {obj: index for index, obj in enumerate(sorted(visible, key=lambda obj: obj.name))}
    shown = read_shown([Family(obj.name, [obj]) for obj in order], library, in_place=True)
    objects = [
        ModelObject(
            name=obj.name,
            parent=order.get(obj.parent) if obj.parent else None,
            pose=np.array(shown.poses[obj]),
            properties=own.of(obj),
            is_empty=obj.type == "EMPTY" and obj.data is None,
            findings=list(losses(obj)),
        )
        for obj in order
    ]
    lost = list(missing_links(scene.objects, scene.collection.children_recursive))
    passed_over = PassedOver()
    for obj in scene.objects:
        if obj.type == "MESH" and obj not in order and obj not in helpers:
            passed_over.add("hidden objects", obj.name)
        elif obj.type in ("LIGHT", "CAMERA"):
            passed_over.add(f"{obj.type.lower()}s", obj.name)
    return ModelFile(objects, library.finish(shown.geometry, materials), lost, passed_over)


def _start_empty() -> None:
    """Empty the file. Removing what the last import made takes a tenth as long as a new file."""
    if _IS_FOR_IMPORTS in custom(current().scene) and len(bpy.data.scenes) == 1:
        bpy.data.batch_remove([each for kind in _IMPORTED.split() for each in getattr(bpy.data, kind)])
    else:
        bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True, load_ui=False)
        current().scene[_IS_FOR_IMPORTS] = True


@contextmanager
def _silently() -> Iterator[None]:
    """Swallow what Blender and its importers log at every step, which would end up in our JSON."""
    with redirect_stdout(StringIO()), redirect_stderr(StringIO()):
        yield


@_silently()
def open_file(path: Path) -> None:
    operator = format_of(path).importer
    if operator == "wm.fbx_import" and bpy.app.version < (5, 0):
        cause = f"It is an .fbx from before 2011, which Blender {bpy.app.version_string} cannot open."
        raise refusal("unreadable", path, cause, "Use Blender 5, or another format of the model.")
    try:
        if operator != "wm.open_mainfile":
            _start_empty()
        attrgetter(operator)(bpy.ops)(filepath=str(path.absolute()), **format_of(path).importer_options)
    except RuntimeError as error:
        lines = [line for line in str(error).splitlines() if line.strip() and not line.startswith("Location")]
        reason = lines[-1].removeprefix("Error: ").rstrip(".")
        cause = f"Blender {bpy.app.version_string} cannot open it: {reason}."
        raise refusal("unreadable", path, cause, format_of(path).if_unreadable) from None
