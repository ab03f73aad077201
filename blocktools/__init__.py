"""Game-asset kits from Blender. This package is both the add-on and the command."""


def register() -> None:
    from .blender import addon

    addon.register()


def unregister() -> None:
    from .blender import addon

    addon.unregister()
