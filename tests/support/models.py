"""Small model files."""

from itertools import product
from pathlib import Path

_SIDES = (0, 1, 3, 2), (4, 6, 7, 5), (0, 4, 5, 1), (2, 3, 7, 6), (0, 2, 6, 4), (1, 5, 7, 3)


def write_boxes(path, boxes):
    """Write an .obj with an object for each name and its least and greatest corner."""
    lines = []
    for name, corners in boxes.items():
        points = product(*zip(*corners))
        lines += [f"o {name}", *("v {} {} {}".format(*each) for each in points)]
        lines += ["f {} {} {} {}".format(*(corner - 8 for corner in side)) for side in _SIDES]
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    Path(path).write_text("\n".join(lines))


def write_for_blender(path):
    """Write an .obj that the command hands over to Blender, since its image is a TIFF."""
    from PIL import Image  # Blender has none.

    Image.new("RGB", (4, 4), "red").save(Path(path).with_name("red.tif"))
    Path(path).with_suffix(".mtl").write_text("newmtl red\nmap_Kd red.tif\n")
    Path(path).write_text("usemtl red\nv 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n")
