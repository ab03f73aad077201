"""Times our code in the real window, which the caller opens on a kit of 5,000 blocks: the panels and the brush."""

import json
import os
import sys
import tempfile
import traceback
from collections.abc import Callable, Iterator
from importlib import import_module
from pathlib import Path
from statistics import median
from time import perf_counter
from typing import Any

import bpy
import numpy as np

import blocktools
from blocktools.blender.brushes import ghost, level_brush, level_move, level_stroke, selected
from blocktools.blender.brushes.settings import brush_of
from blocktools.blender.data.properties import level_settings
from blocktools.blender.data.stubs import current
from blocktools.blender.levels.canvas import canvas_of
from blocktools.blender.levels.listed import all_levels
from blocktools.blender.ui import overlay
from blocktools.blender.widgets import sidebar
from blocktools.blender.workspace.state import PAGES, state_of
from blocktools.levels.editing.strokes import cells_in_box

from . import levels
from .rows import Row

_TIMES = 7
_spent = [0.0]
_operators: Any = bpy.ops


def _time(owner: object, name: str) -> None:
    """Replace a method with one that is timed. Blender counts a method's arguments, so it has as many."""
    function = getattr(owner, name)

    def run(*arguments: Any) -> Any:
        start = perf_counter()
        result = function(*arguments)
        _spent[-1] += perf_counter() - start
        return result

    is_an_event = name in ("invoke", "modal")
    setattr(owner, name, (lambda self, context, event: run(self, context, event)) if is_an_event else run)


def _area() -> Any:
    return next(area for area in current().window_manager.windows[0].screen.areas if area.type == "VIEW_3D")


def _send(kind: str, value: str, step: int) -> None:
    area = _area()
    window = current().window_manager.windows[0]
    window.event_simulate(kind, value, x=area.x + 300 + 45 * step, y=area.y + area.height // 2)


def _measure(label: str, act: Callable[[int], object], budget: float, rows: list[Row]) -> Iterator[None]:
    """Measure our time from each act to the end of the redraw that follows it."""
    for step in range(_TIMES + 2):
        _spent.append(0)
        act(step)
        yield from [None] * 3
    rows.append(Row(f"{label} over {budget} s", median(_spent[-_TIMES:]), budget, most=1))


def _click(step: int) -> None:
    _send("LEFTMOUSE", "PRESS", step)
    _send("LEFTMOUSE", "RELEASE", step)


def _move(step: int) -> None:
    _send("MOUSEMOVE", "NOTHING", step % 2)
    for key in ("G", "RET"):
        _send(key, "PRESS", step % 2)
        _send(key, "RELEASE", step % 2)
        _send("MOUSEMOVE", "NOTHING", 1 - step % 2)


def _start_drawing(kit: Path, level_file: Path, tag: str) -> None:
    bpy.data.batch_remove([*bpy.data.objects, *bpy.data.collections])
    _operators.blocktools.generate(filepath=str(kit))
    _operators.blocktools.new_level()
    (level,) = all_levels()
    level_settings(level).text = bpy.data.texts.load(str(level_file))
    _operators.blocktools.start_drawing()
    brush_of(current()).tag = tag
    bpy.data.objects[f"{level_file.stem}: pieces"].hide_viewport = True  # Software OpenGL is too slow.


def _script(rows: list[Row]) -> Iterator[None]:
    _area().spaces[0].show_region_ui = True
    yield from [None] * 10
    regions = {region.type: region for region in _area().regions}
    regions["UI"].active_panel_category = "blocktools"
    inside = {"window": current().window_manager.windows[0], "area": _area(), "region": regions["WINDOW"]}
    for page in PAGES[:2]:
        state_of(current()).page = page.upper()
        yield from _measure(
            f"5,000 pieces: drawing the {page} page and the overlay", lambda _: _area().tag_redraw(), 0.008, rows
        )

    folder = Path(tempfile.mkdtemp(dir=Path(sys.argv[-1]).parent))
    _area().spaces[0].show_region_ui = False
    with current().temp_override(**inside):
        _start_drawing(levels.ISLAND, levels.make_terrain(folder, 350), "CL")
    yield from _measure("100,000 cells of terrain: a click of the brush, with its text", _click, 0.035, rows)
    with current().temp_override(**inside):
        _start_drawing(levels.make_kit(folder), levels.make_field(folder), "GB")
    yield from _measure(
        "100,000 placements: a mouse move of the brush", lambda n: _send("MOUSEMOVE", "NOTHING", n), 0.004, rows
    )
    yield from _measure("100,000 placements: a click of the brush, with its text", _click, 0.035, rows)

    with current().temp_override(**inside):
        _operators.wm.tool_set_by_id(name="blocktools.level_select")
        canvas = canvas_of(current())
        clip = canvas.drawing.take(cells_in_box(np.array([20, -20, 0]), np.array([119, -119, 0]), ""))
        assert len(clip) == 10_000
        selected.select(canvas, clip)
    yield from _measure("100,000 placements: moving 10,000, from G to the text", _move, 0.1, rows)
    _send("G", "PRESS", 0)
    yield from _measure("their ghost: a mouse move", lambda n: _send("MOUSEMOVE", "NOTHING", n), 0.004, rows)


def main() -> None:
    """Measure the window. A panel's time includes its lists, which Blender fills while the panel is drawn."""
    for module, names in ((overlay, ("draw_arrows", "draw_tags")), (ghost, ("draw",))):
        for name in names:
            _time(module, name)
        module.DRAWN.update({stage: getattr(module, draw.__name__) for stage, draw in module.DRAWN.items()})
    import_module("blocktools.blender.addon")
    for panel in sidebar.SidebarPanel.__subclasses__():
        _time(panel, "fill")
    for owner, name in (
        (level_brush.AimBrush, "invoke"),
        (level_stroke.DrawLevel, "invoke"),
        (level_stroke.DrawLevel, "modal"),
        (level_move.MoveCells, "invoke"),
        (level_move.MoveCells, "modal"),
    ):
        _time(owner, name)
    blocktools.register()
    current().preferences.view.show_splash = False
    rows: list[Row] = []
    script = _script(rows)

    def step() -> float:
        try:
            next(script)
        except StopIteration:
            Path(sys.argv[-1]).write_text(json.dumps(rows))
            os._exit(0)
        except Exception:
            traceback.print_exc()
            os._exit(1)
        return 0.05

    bpy.app.timers.register(step, first_interval=1)
