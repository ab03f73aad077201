"""Checking a kit and fixing what is found."""

from collections.abc import Sequence

import bpy

from ...kit.findings import Finding, Fix, counted, refusal, tally
from ...kit.fixes import to_be_fixed
from ..data import changes, fields
from ..data.stubs import Context
from ..levels.exporting import straighten
from ..levels.following_pieces import follow_pieces
from ..levels.listed import kit_of
from ..levels.stock import stock_of
from ..pieces.fixes import apply_fixes
from ..read.active import active_kit
from ..workspace import catching_up, state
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
                _apply(context, [(finding, finding.fixes[self.choice])])
                state.check(context)
                return f"{self.piece}: {finding.fixes[self.choice].label}"
        raise refusal("gone", self.piece, "That finding no longer holds.", "The list is up to date now.")


class FixAll(Action):
    """Apply the first fix of each error, as --fix does. A warning may be about something that is meant, so it stays"""

    bl_idname = "blocktools.fix_all"
    bl_label = "Fix All"
    obstacle = staticmethod(needs_object_mode)

    code = fields.text("Code", "Fix the findings with this code instead", options={"SKIP_SAVE", "HIDDEN"})

    @classmethod
    def description(cls, context: Context, properties: "FixAll") -> str:
        return "Apply the first fix of each finding of this kind" if properties.code else str(cls.__doc__)

    def run(self, context: Context) -> str:
        found = state.check(context)
        chosen = [each for each in found if each.code == self.code and each.fixes] if self.code else to_be_fixed(found)
        _apply(context, [(finding, finding.fixes[0]) for finding in chosen])
        return f"Fixed {counted(len(chosen), 'finding')}. Left: {tally(state.check(context))}"


def _apply(context: Context, chosen: Sequence[tuple[Finding, Fix]]) -> None:
    state.begin_fixing(context)
    for finding, fix in chosen:
        if fix.kind == "follow_pieces":
            level = bpy.data.collections[finding.piece]
            follow_pieces(level, stock_of(kit_of(level)))
        elif fix.kind == "straighten_level":
            straighten(bpy.data.objects[finding.piece])
    of_pieces = [(finding, fix) for finding, fix in chosen if fix.kind not in ("follow_pieces", "straighten_level")]
    apply_fixes(active_kit(context), of_pieces)
    changes.note_everything()
    catching_up.catch_up(context)  # Before the check that follows, which would find the levels behind.
