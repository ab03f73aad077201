"""What all our operators do alike."""

import gc
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from typing import cast

from bpy.types import Event, Operator

from ...kit.findings import Finding, InputError, tally
from ..data import changes
from ..data.options import Declared
from ..data.properties import Holder
from ..data.stubs import Context, Result
from ..read.active import active_kit
from ..workspace import catching_up, state

_SHOWN = 5


class Action(Declared, Operator):
    """A subclass gives `run`, and `obstacle` if it is not always possible. Its docstring is the tooltip."""

    bl_options = {"REGISTER", "UNDO"}
    may_change_pieces = True  # Then the levels read their kit again afterwards.
    is_by_hand = False  # A button or a key has started it, and not a script.

    @classmethod
    def obstacle(cls, context: Context) -> str | None:
        """Return why the button is off, if it is."""
        return None

    def run(self, context: Context) -> str | None:
        """Do the work, and return what to tell the artist. It may raise InputError."""
        raise NotImplementedError

    def invoke(self, context: Context, event: Event) -> Result:
        self.is_by_hand = True
        return self.execute(context)

    def ask(self, context: Context, **words: str) -> Result:
        """Ask for the operator's properties in a dialog."""
        return cast(Result, context.window_manager.invoke_props_dialog(self, **words))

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
        """Run once the scene has caught up. An operator that is an undo step also leaves it up to date."""
        if "UNDO" not in self.bl_options:
            catching_up.take_step()
            return {"FINISHED" if self._has_run(context) else "CANCELLED"}
        before = changes.data_blocks()
        catching_up.catch_up(context)
        has_run = self._has_run(context)
        if self.may_change_pieces:
            changes.note_everything()
        catching_up.catch_up(context)
        return {"FINISHED"} if has_run else cancelled(before)

    def _has_run(self, context: Context) -> bool:
        try:
            with _without_collecting():
                message = self.run(context)
        except InputError as error:
            state.state_of(context).status = error.first.cause
            self.failed(context, error)
            return False
        if message:
            self.report({"INFO"}, message)
            state.state_of(context).status = message
        return True


class ListingAction(Action):
    """An action whose errors go into the panel's list of findings. Where that is in sight, no popup covers it."""

    def listed_kit(self, context: Context) -> Holder:
        return active_kit(context)

    def failed(self, context: Context, error: InputError) -> None:
        state.show_findings(context, self.listed_kit(context), error.findings)
        if self.is_by_hand and state.turn_to_findings(context):
            self.report({"WARNING"}, f"{self.bl_label}: {tally(error.findings)}")
        else:
            super().failed(context, error)


def cancelled(data_blocks_before: set[int]) -> Result:
    """Return the result of an operator that gives up.

    It is an undo step all the same if it has made or removed data.
    """
    return {"CANCELLED" if changes.data_blocks() == data_blocks_before else "FINISHED"}


def needs_object_mode(context: Context) -> str | None:
    return None if context.mode == "OBJECT" else "Switch to Object Mode first"


@contextmanager
def progress(context: Context) -> Iterator[Callable[[float], None]]:
    """Turn the cursor into a counter for long work, and yield the function that moves it, from 0 to 1."""
    manager = context.window_manager
    manager.progress_begin(0, 1)
    try:
        manager.progress_update(0)
        yield manager.progress_update
    finally:
        manager.progress_end()


@contextmanager
def _without_collecting() -> Iterator[None]:
    """Pause the garbage collector.

    Each piece makes a few objects, and it would walk all of Blender's again and again.
    """
    was_collecting = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_collecting:
            gc.enable()
