"""The undo step in which the scene catches up."""

from ..data.stubs import Context
from .base import Action


class CatchUp(Action):
    """Show each level as it is written now, and make blocks of the copies of blocks"""

    bl_idname = "blocktools.catch_up"
    bl_label = "Update Kits and Levels"
    bl_options = {"UNDO", "INTERNAL"}

    def run(self, context: Context) -> None:
        """Do nothing more: each undo step of ours catches up by itself."""
