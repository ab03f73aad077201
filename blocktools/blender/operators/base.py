"""What all our operators do alike."""

import gc
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from typing import cast

from bpy.types import Event, Operator

from ...kit.findings import Finding, InputError
from .. import state
from ..active import active_kit
from ..options import Declared
from ..stubs import Context, Result

_SHOWN = 5


class Action(Declared, Operator):
    """A subclass gives `run`, and `obstacle` if it is not always possible. Its docstring is the tooltip."""

    bl_options = {"REGISTER", "UNDO"}

    @classmethod
    def obstacle(cls, context: Context) -> str | None:
        """Why the button is off."""
        return None

    def run(self, context: Context) -> str | None:
        """Returns what to tell the artist. Raises InputError."""
        raise NotImplementedError

    def confirm(self, context: Context, event: Event, **words: str) -> Result:
        return cast(Result, context.window_manager.invoke_confirm(self, event, **words))

    def warn(self, findings: Iterable[Finding]) -> None:
        for finding in findings:
            self.report({"WARNING"}, str(finding))

    def failed(self, context: Context, error: InputError) -> None:
        lines = str(error).split("\n")
        more = [f"And {len(lines) - _SHOWN:,} more."] if len(lines) > _SHOWN else []
        self.report({"ERROR"}, "\n".join(lines[:_SHOWN] + more))

    @classmethod
    def poll(cls, context: Context) -> bool:
        if reason := cls.obstacle(context):
            cls.poll_message_set(reason)
        return not reason

    def execute(self, context: Context) -> Result:
        try:
            if message := self.run(context):
                self.report({"INFO"}, message)
        except InputError as error:
            self.failed(context, error)
            return {"CANCELLED"}
        return {"FINISHED"}


class ListingAction(Action):
    """One whose errors also go into the panel's list of findings."""

    def failed(self, context: Context, error: InputError) -> None:
        state.show_findings(context, active_kit(context), error.findings)
        super().failed(context, error)


def needs_object_mode(context: Context) -> str | None:
    return None if context.mode == "OBJECT" else "Switch to Object Mode first"


@contextmanager
def progress(context: Context) -> Iterator[Callable[[float], None]]:
    """For long work. Turns the cursor into a counter, and yields the function that moves it, from 0 to 1."""
    manager, was_collecting = context.window_manager, gc.isenabled()
    gc.disable()  # Each piece makes a few objects, and the collector would walk all of Blender's again and again.
    manager.progress_begin(0, 1)
    try:
        manager.progress_update(0)
        yield manager.progress_update
    finally:
        manager.progress_end()
        if was_collecting:
            gc.enable()
