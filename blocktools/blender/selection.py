"""Selecting from the panel."""

from bpy.types import Object

from .stubs import Context


def select_only(context: Context, obj: Object | None) -> bool:
    """False if the object cannot be selected now."""
    if obj is None or context.mode != "OBJECT" or context.view_layer.objects.get(obj.name) != obj:
        return False
    for other in list(context.view_layer.objects.selected):
        other.select_set(False)
    obj.select_set(True)
    context.view_layer.objects.active = obj
    return True
