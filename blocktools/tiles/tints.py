"""Tiles that are grey because their game colours them, as Minecraft does grass, leaves and water."""

import re

import numpy as np

from .atlas import Atlas

GRASS = "#7cbd6b"
_USUAL = {
    re.compile(r"(^|_)(grass(_block)?(_top|_bottom|_side_overlay)?|fern(_top|_bottom)?|tallgrass)$"): GRASS,
    re.compile(r"^(?!.*(pale|dead)).*(^|_)(leaves|vine|lily_pad|waterlily)($|_)"): "#59ae30",
    re.compile(r"^water(_still|_flow)?$"): "#3f76e4",
}


def usual_tint(name: str) -> str:
    return next((tint for pattern, tint in _USUAL.items() if pattern.search(name.lower())), "")


def tint_of_a_model(name: str) -> str:
    """Return the usual colour for a model that asks for one."""
    return usual_tint(name) or ("#d01800" if "redstone" in name else GRASS)


def wanted_tint(name: str, atlas: Atlas) -> str:
    """Return the usual colour for a tile of that name if it is grey, and else nothing."""
    tint = usual_tint(name)
    if not tint or name not in atlas.tiles.names:
        return ""
    pixels = atlas.crop(atlas.tiles.find(name))
    colors = pixels[pixels[..., 3] > 0, :3]
    is_grey = (np.ptp(colors, axis=1) <= 8) & (colors[:, 0] > 32)
    return tint if len(colors) and is_grey.mean() > 0.9 else ""
