"""Times the redraw of our panels and overlay in the real window, which the caller opens on a kit of 5,000 blocks."""

import json
import os
import sys
from collections.abc import Callable, Iterator
from importlib import import_module
from pathlib import Path
from statistics import median
from time import perf_counter
from typing import Any

import bpy

import blocktools
from blocktools.blender.stubs import current
from blocktools.blender.ui import overlay, sidebar

from .rows import Row

_FRAMES = 15
_spent = [0.0]


def _timed(draw: Callable[..., None]) -> Any:
    def run(*arguments: Any) -> None:
        start = perf_counter()
        draw(*arguments)
        _spent[-1] += perf_counter() - start

    return run


def _frames(result: Path) -> Iterator[float]:
    area = next(area for area in current().window_manager.windows[0].screen.areas if area.type == "VIEW_3D")
    area.spaces[0].show_region_ui = True
    yield from [0.2] * 3
    next(region for region in area.regions if region.type == "UI").active_panel_category = "blocktools"
    for _ in range(2 * _FRAMES):
        _spent.append(0)
        area.tag_redraw()
        while not _spent[-1]:
            yield 0.01
    row = Row(
        "redrawing every panel and the overlay, 5,000 pieces, over 8 ms", median(_spent[-_FRAMES:]), 0.008, most=1
    )
    result.write_text(json.dumps([row]))
    os._exit(0)


def main() -> None:
    """A panel's time includes its lists, which Blender fills while the panel is drawn."""
    module: Any = overlay
    module.draw_arrows, module.draw_tags = _timed(overlay.draw_arrows), _timed(overlay.draw_tags)
    import_module("blocktools.blender.addon")
    panels: list[Any] = sidebar.SidebarPanel.__subclasses__()
    for panel in panels:
        panel.fill, panel.bl_options = _timed(panel.fill), set()
    blocktools.register()
    frames = _frames(Path(sys.argv[-1]))
    bpy.app.timers.register(lambda: next(frames), first_interval=1)
