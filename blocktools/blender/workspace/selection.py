"""Selecting from the panel."""

from bpy.types import Collection, Object

from ..data.stubs import Context


def select_only(context: Context, obj: Object | None) -> bool:
    """Select only that object. Return False if it cannot be selected now."""
    if obj is None or context.mode != "OBJECT" or context.view_layer.objects.get(obj.name) != obj:
        return False
    for other in list(context.view_layer.objects.selected):
        other.select_set(False)
    obj.select_set(True)
    context.view_layer.objects.active = obj
    return True


def activate(context: Context, collection: Collection) -> None:
    """Make it the active collection, which new objects go into."""
    layers = [context.view_layer.layer_collection]
    for layer in layers:
        layers += layer.children
        if layer.collection == collection and not layer.exclude:
            context.view_layer.active_layer_collection = layer
