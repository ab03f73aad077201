"""A curve object as a track."""

from typing import Any

import bpy
import numpy as np

from ...base.arrays import Array
from ...kit.findings import counted, refusal, suggestion
from ...levels import Track
from ...levels.text.curves import Curve
from ...mesh.axes import to_gltf
from ..read.families import world_of

_SAMPLES = 32  # For each span. The track runs through all of them.


def track_named(name: str) -> Track:
    curves = {obj.name: obj for obj in bpy.data.objects if obj.type == "CURVE"}
    if name not in curves:
        remedy = suggestion(name, curves) if curves else "Add one, or give points."
        raise refusal("no-curve", bpy.data.filepath or "[track]", f'There is no curve object "{name}".', remedy)
    return track_of(curves[name])


def track_of(obj: Any) -> Track:
    """Return the track along the curve, where that lies in the world. Its tilt is the bank."""
    if len(obj.data.splines) != 1:
        cause = f"It has {counted(len(obj.data.splines), 'spline')}, and a track is one."
        raise refusal("bad-curve", obj.name, cause, "Join them, or separate the one that you mean.")
    spline = obj.data.splines[0]
    controls = spline.bezier_points or spline.points
    closed = spline.use_cyclic_u
    if spline.type == "BEZIER" and len(controls) > 1:
        points = _bezier_points(controls, closed)
    elif spline.type == "NURBS":
        points = _nurbs_points(spline)
    else:
        points = np.array([control.co[:3] for control in controls])
    tilts = np.degrees([control.tilt for control in (*controls, *controls[:closed])])
    banks = np.interp(np.linspace(0, len(tilts) - 1, len(points), endpoint=not closed), np.arange(len(tilts)), tilts)
    world = np.array(world_of(obj))
    return Track(np.column_stack([to_gltf(points @ world[:3, :3].T + world[:3, 3]), banks]).tolist(), closed)


def _bezier_points(controls: Any, closed: bool) -> Array:
    knots = np.array([(each.handle_left[:], each.co[:], each.handle_right[:]) for each in controls])
    spans = np.hstack([knots[:, 1:], np.roll(knots, -1, axis=0)[:, :2]])[: len(knots) - (not closed)]
    return Curve(spans, closed).at(np.arange(len(spans) * _SAMPLES + (not closed)) / _SAMPLES)


def _nurbs_points(spline: Any) -> Array:
    """Have Blender evaluate a copy that has no thickness. It is made outside the file, since a timer may ask."""
    data: Any = bpy.data
    with data.temp_data() as scratch:
        curve = scratch.curves.new("track", "CURVE")
        curve.dimensions = "3D"
        copy = curve.splines.new("NURBS")
        copy.points.add(len(spline.points) - 1)
        for point, original in zip(copy.points, spline.points):
            point.co = original.co
        for key in ("use_cyclic_u", "use_endpoint_u", "use_bezier_u", "order_u"):
            setattr(copy, key, getattr(spline, key))
        copy.resolution_u = _SAMPLES
        mesh = scratch.objects.new("track", curve).to_mesh()
        return np.array([vertex.co[:] for vertex in mesh.vertices]).reshape(-1, 3)
