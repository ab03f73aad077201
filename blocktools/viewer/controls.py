"""The keyboard and the mouse, in one frame. Buttons go by Panda3D's names."""

from dataclasses import dataclass, field

import numpy as np

from ..base.arrays import Array


@dataclass
class Controls:
    held: set[str] = field(default_factory=set)
    pressed: list[str] = field(default_factory=list)  # Since the frame before.
    moved: Array = field(default_factory=lambda: np.zeros(2))  # The pointer, right and down, in widths of the window.

    def is_down(self, *buttons: str) -> bool:
        """Tell whether any of the buttons is down. A tap that is shorter than a frame counts too."""
        return any(button in self.held or button in self.pressed for button in buttons)

    def axis(self, more: str, less: str) -> int:
        return self.is_down(more) - self.is_down(less)

    def toggles(self, button: str) -> bool:
        return self.pressed.count(button) % 2 == 1

    def drag(self, button: str) -> Array:
        return self.moved if button in self.held and button not in self.pressed else np.zeros(2)
