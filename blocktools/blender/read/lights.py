"""A point light of Blender's as a kit and a level have it: a colour and a range."""

from typing import Any

import numpy as np
from bpy.types import Object

from ...image.images import to_linear, to_srgb

_WATTS = 4.4  # For each unit of range, squared. A face then shows its full colour at a third of the range.


def light_of(obj: Object) -> dict[str, Any] | None:
    """Its range is its Custom Distance, or else follows from its power."""
    data: Any = obj.data
    if obj.type != "LIGHT" or data.type != "POINT":
        return None
    reach = data.cutoff_distance if data.use_custom_distance else (max(data.energy, 0) / _WATTS) ** 0.5
    color = np.rint(to_srgb(np.array(data.color)) * 255).astype(np.uint8)
    return {"color": f"#{color.tobytes().hex()}", "range": min(max(float(f"{reach:.4g}"), 1e-4), 1e6)}


def set_light(data: Any, light: dict[str, Any]) -> None:
    data.color = to_linear(np.frombuffer(bytes.fromhex(light["color"][1:]), np.uint8) / 255).tolist()
    data.energy = _WATTS * light["range"] ** 2
    data.cutoff_distance = light["range"]
