"""What all operators that export do alike."""

import bpy
from bpy.types import Event

from ... import pipeline
from ...base.shown_paths import shown_path
from ...kit.findings import Answer, Finding, InputError, counted
from ...settings import Settings
from ..data import fields
from ..data.paths import blend_folder, stored
from ..data.properties import Holder, settings_of
from ..data.stubs import Context, Result
from ..read.active import active_kit
from ..read.kits import find_kits, read_kit
from ..workspace import state
from .base import Action, ListingAction, progress

_ONCE = {"SKIP_SAVE", "HIDDEN"}


class Exporting(ListingAction):
    """An action that exports. Its answers to the questions that an export may ask hold for one run."""

    new_lock = fields.switch("New Lock", "Start the ids afresh", options=_ONCE)
    moved = fields.switch("Moved", "Take over the lock: this is the same kit, moved", options=_ONCE)
    ids_from = fields.text("Ids From", 'Which is right if the two differ: "lock" or "blend"', options=_ONCE)
    overwrite = fields.switch("Overwrite", "Replace other files that are in the way", options=_ONCE)
    kit = fields.text("Kit", "The kit or collection, in place of the panel's", options=_ONCE)
    may_ask = False
    again = "blocktools.export"  # The operator that the answers to its findings run.

    def holder(self, context: Context) -> Holder:
        return find_kits(self.kit)[0] if self.kit else active_kit(context)

    def listed_kit(self, context: Context) -> Holder:
        try:
            return self.holder(context)
        except InputError:  # The finding says that there is no such kit.
            return active_kit(context)

    def export(self, context: Context, holder: Holder, planner: pipeline.Planner = pipeline.plan_kit) -> pipeline.Plan:
        """Export the kit. The findings go into the panel's list, also if they stop the export."""
        shown = state.state_of(context)
        shown.summary = ""
        flags = {name: getattr(self, name) for name in ("new_lock", "moved", "ids_from", "overwrite")}
        with progress(context) as advance:
            kit = read_kit(holder)
            advance(0.5)
            (plan,) = pipeline.export([(kit, Settings.for_kit(kit, **flags))], planner)
        if not holder.library:
            settings_of(holder).remembered_lock = plan.lock_file.decode()
        state.show_findings(context, holder, plan.findings)
        folder = plan.settings.output
        found = [counted(len(plan.findings), "finding")] if plan.findings else []
        shown.summary = "; ".join(
            [
                str(plan).replace(f" in {shown_path(folder)}", f" in {stored(folder)}"),
                *plan.changes.lines(most=2),
                *found,
            ]
        )
        return plan

    def invoke(self, context: Context, event: Event) -> Result:
        if not blend_folder():
            return save_first(self)
        self.may_ask = self.is_by_hand = True
        result = self.execute(context)
        self.may_ask = False
        if result == {"FINISHED"} or not (in_the_way := _replaceable(state.findings)):
            return result
        self.overwrite = True
        message = " ".join(finding.cause for finding in in_the_way)
        return self.confirm(context, event, title="Replace these files?", message=message, confirm_text="Replace")

    def failed(self, context: Context, error: InputError) -> None:
        state.state_of(context).last_export = self.again
        if self.may_ask and _replaceable(error.findings):
            state.show_findings(context, self.listed_kit(context), error.findings)
        else:
            super().failed(context, error)


def _replaceable(findings: list[Finding]) -> list[Finding]:
    """Return the errors, if nothing but files in the way has stopped the export."""
    errors = [finding for finding in findings if finding.severity == "error"]
    return errors if all(Answer.OVERWRITE in finding.answers for finding in errors) else []


def save_first(operator: Action) -> Result:
    operator.report({"WARNING"}, "Save the file, then export: the lock that keeps ids lies beside it")
    bpy.ops.wm.save_as_mainfile("INVOKE_DEFAULT")
    return {"CANCELLED"}
