"""The window's text: a status line at the top, and the keys at the bottom."""

from typing import Any

from panda3d import core

from . import marks
from .stage import Stage

_MARGIN, _SIZE, _LINE = 12, 14, 20  # Pixels.


class Hud:
    def __init__(self, stage: Stage) -> None:
        self.stage = stage
        self._parts: dict[object, tuple[object, Any]] = {}

    def show(self, status: str, is_problem: bool, keys: dict[str, str]) -> None:
        """Show the status and the keys. Each is laid out again only when it changes."""
        for make, content in ((_status, (status, is_problem)), (_keys, keys)):
            shown, node = self._parts.get(make, (None, core.NodePath()))
            if shown != (content, self.stage.size):
                node.remove_node()
                node = make(content, *self.stage.size)
                node.reparent_to(self.stage.overlay, 1)
                self._parts[make] = (content, self.stage.size), node


def _status(content: Any, width: int, _: int) -> Any:
    status, is_problem = content
    line = marks.text(status, 16, marks.RED if is_problem else marks.WHITE)
    line.node().card_color = marks.PANEL
    line.node().wordwrap = max(width - 240, 160) / 16
    line.node().set_card_as_margin(0.5, 0.5, 0.2, 0.2)
    line.set_pos(_MARGIN + 6, 0, -_MARGIN - 16)
    return line


def _keys(keys: Any, width: int, height: int) -> Any:
    """Lay the keys out like flowing text, which never parts a key from its meaning."""
    bar = core.NodePath("keys")
    x = _MARGIN
    y = _LINE
    for key, meaning in keys.items():
        pair = marks.text(key, _SIZE, marks.YELLOW), marks.text(meaning, _SIZE)
        widths = [round(_SIZE * node.node().get_width()) + gap for node, gap in zip(pair, (6, 22))]
        if x > _MARGIN and x + sum(widths) > width:
            x, y = _MARGIN, y + _LINE
        for node, taken in zip(pair, widths):
            node.reparent_to(bar)
            node.set_pos(x, 0, -y)
            x += taken
    back = marks.card(width if len(keys) > 1 else x - _MARGIN, y + 10)
    back.set_color(*marks.PANEL)
    back.reparent_to(bar, -1)
    bar.set_z(y + 10 - height)
    return bar
