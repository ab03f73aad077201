"""The window: its loop, its input, and reloading."""

import sys
import time
from pathlib import Path
from typing import Any, Protocol

import numpy as np
from panda3d import core

from ...files.watching import Stamps, stamps_of
from ...kit.findings import InputError
from ..controls import Controls
from .hud import Hud
from .stage import FROM_ABOVE, Stage

_FRAME, _LONGEST_FRAME = 1 / 60, 0.25  # Seconds.
_LOOK_AGAIN = 0.25  # Seconds between two looks at the files, and between two titles.
_KEYS = {"L": "shading", "H": "hide keys", "Esc": "quit"}


class View(Protocol):
    files: list[Path]

    @property
    def keys(self) -> dict[str, str]: ...

    def load(self) -> None:
        """Read the files again. If that raises InputError, what was shown stays."""

    def update(self, controls: Controls, seconds: float) -> str:
        """Advance by a frame, and return a line that says what is shown."""


class Window:
    def __init__(self, stage: Stage, view: View, shaded: bool) -> None:
        self.stage = stage
        self.view = view
        self.shaded = shaded
        self.controls = Controls()
        self.shows_keys = True
        self.problem = ""
        self._pointer: Any = None
        self._had_focus = False
        self._loaded = self._seen = self._stamps()
        self._hud = Hud(stage)

    def run(self) -> None:
        """Draw frames until the window is closed."""
        self.stage.shade(FROM_ABOVE if self.shaded else None)
        now = next_look = time.monotonic()
        while not self.stage.output.is_closed() and "escape" not in self.controls.pressed:
            time.sleep(max(0, now + _FRAME - time.monotonic()))
            before = now
            now = time.monotonic()
            self._read_input()
            self.shows_keys ^= self.controls.toggles("h")
            if self.controls.toggles("l"):
                self.shaded = not self.shaded
                self.stage.shade(FROM_ABOVE if self.shaded else None)
            status = self.view.update(self.controls, min(now - before, _LONGEST_FRAME))
            keys = self.view.keys | _KEYS if self.shows_keys else {"H": "keys"}
            self._hud.show(self.problem or status, bool(self.problem), keys)
            self.stage.draw()
            core.EventQueue.get_global_event_queue().clear()  # Nothing listens to them.
            if now >= next_look:
                next_look = now + _LOOK_AGAIN
                title = f"{self.problem or status} - blocktools"
                self.stage.output.request_properties(core.WindowProperties(title=title))
                self._reload_if_changed()

    def _read_input(self) -> None:
        window = self.stage.output
        controls = self.controls
        controls.pressed = []
        for event in window.get_input_device(0).get_button_events().events:
            name = event.button.name if event.type in (core.ButtonEvent.T_down, core.ButtonEvent.T_up) else ""
            if event.type == core.ButtonEvent.T_up:
                controls.held.discard(name)
            elif name and name not in controls.held:
                controls.held.add(name)
                controls.pressed.append(name)
        if not window.get_properties().foreground and self._had_focus:
            controls.held.clear()  # Another window gets the news that a key is let go.
        self._had_focus = window.get_properties().foreground
        pointer = window.get_pointer(0)
        before = self._pointer
        self._pointer = np.array([pointer.x, pointer.y]) / self.stage.size[0]
        controls.moved = np.zeros(2) if before is None else self._pointer - before

    def _reload_if_changed(self) -> None:
        """Reload once the files have changed and come to rest, since an export replaces one after the other."""
        before = self._seen
        self._seen = self._stamps()
        if self._loaded != self._seen == before:
            self._loaded = self._seen
            try:
                self.view.load()
                self.problem = ""
            except InputError as error:
                self.problem = str(error)
                print(f"not reloaded: {error}", file=sys.stderr)

    def _stamps(self) -> Stamps:
        return stamps_of(self.view.files, bool)
