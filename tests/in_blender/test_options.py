"""Every kind of option is a property that a .blend keeps."""

from pathlib import Path

import bpy
from support.options import EXAMPLES, EveryKind

from blocktools.blender.data import options
from blocktools.kit.options import FILE, FOLDER


def test_every_kind_of_option_survives_saving(folder):
    class Holder(options.Declared, bpy.types.PropertyGroup):
        OPTIONS = (EveryKind,)

    values = {
        name: folder / each.value if each.kind in (FILE, FOLDER) else each.value for name, each in EXAMPLES.items()
    }
    bpy.utils.register_class(Holder)
    bpy.types.Scene.every_kind = bpy.props.PointerProperty(type=Holder)
    try:
        options.save(bpy.context.scene.every_kind, EveryKind, values)
        bpy.ops.wm.save_mainfile()
        bpy.ops.wm.open_mainfile(filepath=str(Path("kit.blend").absolute()))
        assert options.load(bpy.context.scene.every_kind, EveryKind) == values
    finally:
        del bpy.types.Scene.every_kind
        bpy.utils.unregister_class(Holder)
