"""Text that wraps, which Blender's labels do not."""

from typing import Any

import blf
from bpy.types import UILayout

from ..data.stubs import Icon, current

_MARGINS = 62  # What the tabs, the scroll bar and a box take of the sidebar's width.


def paragraph(layout: UILayout, text: str, width: float | None = None, icon: Icon = "NONE", rows: int = 0) -> None:
    """Draw the text in lines of `width` pixels at a scale of 1, or else as wide as the region.

    With `rows`, it takes just that many, so that nothing below it moves.
    """
    context = current()
    scale = context.preferences.system.ui_scale
    room = (width * scale if width else context.region.width - _MARGINS * scale) - 22 * scale * (icon != "NONE")
    blf.size(0, context.preferences.ui_styles[0].widget.points * scale)
    measure: Any = blf.dimensions
    lines = [""]
    for word in text.split():
        if lines[-1] and measure(0, f"{lines[-1]} {word}")[0] > room:
            lines.append("")
        lines[-1] = f"{lines[-1]} {word}".strip()
        while (length := measure(0, lines[-1])[0]) > room and len(lines[-1]) > 1:  # A long path.
            cut = max(1, int(len(lines[-1]) * room / length) - 1)
            lines[-1:] = lines[-1][:cut], lines[-1][cut:]
    if rows:
        lines += [""] * rows
        lines[rows - 1 :] = [" ".join(lines[rows - 1 :]).strip()]  # Blender cuts that one short.
    column = layout.column(align=True)
    column.scale_y = 0.8
    for number, line in enumerate(lines):
        column.label(text=line, icon="BLANK1" if number and icon != "NONE" else icon, translate=False)
