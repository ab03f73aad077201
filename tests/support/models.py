"""Model files that are made of boxes."""

from pathlib import Path

import numpy as np

from blocktools.collision.exact_boxes import box_triangles


def write_boxes(path, boxes):
    """Write an .obj with an object for each name and its least and greatest corner."""
    lines = []
    for name, corners in boxes.items():
        points, triangles = box_triangles(*np.array(corners, float)[:, None])
        lines += [f"o {name}", *("v {} {} {}".format(*each) for each in points)]
        lines += ["f {} {} {}".format(*each) for each in triangles - 8]
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    Path(path).write_text("\n".join(lines))
