"""All that the add-on keeps in the open .blend, as JSON values."""

import bpy


def stored_values():
    owners = {"collections": bpy.data.collections, "scenes": bpy.data.scenes, "objects": bpy.data.objects}
    values = {kind: {owner.name: _values(owner, "blocktools") for owner in each} for kind, each in owners.items()}
    return values | {"texts": {text.name: text.as_string() for text in bpy.data.texts}}


def _values(owner, prefix=""):
    keys = (each.identifier for each in owner.bl_rna.properties)
    return {
        key: _plain(getattr(owner, key))
        for key in keys
        if key.startswith(prefix) and key not in ("rna_type", "blocktools_picker")
    }


def _plain(value):
    if isinstance(value, bpy.types.ID):
        return value.name
    if isinstance(value, bpy.types.PropertyGroup):
        return _values(value)
    if isinstance(value, set):
        return sorted(value)
    return value if value is None or isinstance(value, str | int | float) else [_plain(item) for item in value]
