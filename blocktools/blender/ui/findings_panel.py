"""The findings of the last check or export."""

from typing import Any

from bpy.types import UILayout

from ...kit.findings import Answer, Finding
from ...kit.fixes import to_be_fixed
from ..data.stubs import Context, Icon
from ..widgets.sidebar import List, SidebarPanel, set_arguments
from ..widgets.text import paragraph
from ..workspace import state

_ICONS: dict[str, Icon] = {"error": "CANCEL", "warning": "ERROR", "note": "INFO"}
_ANSWERS = {
    Answer.NEW_LOCK: "Export with a New Lock",
    Answer.MOVED: "It Is the Same Kit: Export",
    Answer.IDS_FROM_LOCK: "Export with the Lock's Ids",
    Answer.IDS_FROM_BLEND: "Export with This File's Ids",
    Answer.OVERWRITE: "Replace Them and Export",
}


def _fix_button(layout: UILayout, finding: Finding, choice: int, **look: Any) -> None:
    set_arguments(layout.operator("blocktools.fix", **look), piece=finding.piece, code=finding.code, choice=choice)


class BLOCKTOOLS_UL_findings(List):
    def fill(self, layout: UILayout, owner: object, item: object, icon: int, index: int) -> None:
        finding = state.findings[index]
        subject = finding.piece or finding.place.replace("\\", "/").rpartition("/")[2]
        words = finding.code.replace("-", " ")
        layout.label(text=f"{subject}: {words}", icon=_ICONS[finding.severity], translate=False)
        if finding.fixes:
            _fix_button(layout, finding, 0, text="", icon="MODIFIER", emboss=False)


class BLOCKTOOLS_PT_findings(SidebarPanel):
    bl_label = "Findings"
    bl_order = 10
    pages = ("FINDINGS",)

    def fill(self, layout: UILayout, context: Context) -> None:
        shown = state.state_of(context)
        if not state.is_checked(context):
            paragraph(layout, "Check looks for what would stop the export or go wrong in a game.")
        elif state.findings:
            self.list_findings(layout, shown)
        else:
            layout.label(text="The last check found nothing.", icon="CHECKMARK")
        if shown.summary:
            paragraph(layout.box(), f"Exported {shown.summary}")

    def list_findings(self, layout: UILayout, shown: state.State) -> None:
        row = layout.row()
        row.enabled = bool(to_be_fixed(state.findings))
        row.operator("blocktools.fix_all", text="Fix All Errors", icon="MODIFIER")
        layout.template_list("BLOCKTOOLS_UL_findings", "", shown, "rows", shown, "active_finding", rows=7, maxrows=7)
        finding = state.findings[min(shown.active_finding, len(state.findings) - 1)]
        buttons = layout.column(align=True)
        for choice, fix in enumerate(finding.fixes):
            _fix_button(buttons, finding, choice, text=fix.label)
        alike = [each for each in state.findings if each.code == finding.code and each.fixes]
        if finding.fixes and finding.severity != "error" and len(alike) > 1:
            set_arguments(
                buttons.operator("blocktools.fix_all", text=f"Fix All {len(alike):,} Like This"), code=finding.code
            )
        for answer in finding.answers:
            setting, value = answer.value
            set_arguments(buttons.operator(shown.last_export, text=_ANSWERS[answer]), **{setting: value})
        text = f"{finding.cause} {finding.remedy}" if finding.place == finding.piece else str(finding)
        paragraph(layout.box(), text)
