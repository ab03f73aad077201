"""Checking a kit and fixing what is found."""

from ...kit.findings import counted, refusal, tally
from .. import fields, state
from ..active import active_kit
from ..edit.fixes import apply_fixes
from ..stubs import Context
from .base import Action, needs_object_mode


class Check(Action):
    """Look for what would stop the export or go wrong in a game"""

    bl_idname = "blocktools.check"
    bl_label = "Check"
    bl_options = {"REGISTER"}

    def run(self, context: Context) -> str:
        found = state.check(context)
        if found and self.is_by_hand:
            state.turn_to_findings(context)
        return tally(found)


class FixOne(Action):
    """Fix this finding"""

    bl_idname = "blocktools.fix"
    bl_label = "Fix"
    bl_options = {"UNDO", "INTERNAL"}
    obstacle = staticmethod(needs_object_mode)

    piece = fields.text("Piece", "The name of the piece's object")
    code = fields.text("Code", "The finding's code")
    choice = fields.integer("Choice", "Which of the finding's fixes", min=0, options={"SKIP_SAVE"})

    @classmethod
    def description(cls, context: Context, properties: "FixOne") -> str:
        listed = (each for each in state.findings if (each.piece, each.code) == (properties.piece, properties.code))
        return next((fix.label for each in listed for fix in each.fixes[properties.choice :]), "Fix this finding")

    def run(self, context: Context) -> str:
        # The scene may have changed since the list was made.
        for finding in state.check(context):
            if (finding.piece, finding.code) == (self.piece, self.code) and self.choice < len(finding.fixes):
                apply_fixes(active_kit(context), [(finding, finding.fixes[self.choice])])
                state.check(context)
                return f"{self.piece}: {finding.fixes[self.choice].label}"
        raise refusal("gone", self.piece, "That finding no longer holds.", "The list is up to date now.")


class FixAll(Action):
    """Apply the first fix of every finding that has one, as --fix does"""

    bl_idname = "blocktools.fix_all"
    bl_label = "Fix All"
    obstacle = staticmethod(needs_object_mode)

    def run(self, context: Context) -> str:
        chosen = [(finding, finding.fixes[0]) for finding in state.check(context) if finding.fixes]
        apply_fixes(active_kit(context), chosen)
        return f"Fixed {counted(len(chosen), 'finding')}. Left: {tally(state.check(context))}"
