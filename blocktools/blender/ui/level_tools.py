"""The settings and buttons of the level tools, and the arrows that move a selection."""

from typing import Any

from bpy.types import GizmoGroup, Object, UILayout
from mathutils import Matrix, Vector

from ..brushes import ghost, palette
from ..brushes.pointing import SELECT_TOOL, active_tool
from ..brushes.settings import brush_of
from ..data.properties import prop_settings
from ..data.stubs import Context
from ..widgets.sidebar import labelled, picture_button

_PICK = "blocktools.pick_piece"


def draw_level_brush(layout: UILayout, context: Context, scale: float) -> None:
    """`scale` is that of the piece's picture. The tool header has room for none, and for few settings."""
    brush = brush_of(context)
    piece = palette.offered.get(brush.tag)
    if scale > 1:
        picture_button(layout, _PICK, piece.icon if piece else 0, scale)
    more = len(brush.also.split())
    row = layout.row(align=True)
    row.operator(
        _PICK, text=piece.name + f" and {more} more" * bool(more) if piece else "Choose Piece", translate=False
    )
    if piece and piece.stamp:
        row.operator("blocktools.remove_stamp", text="", icon="TRASH")
    row = layout.row(align=True)
    for key in filter(palette.offered.__contains__, palette.recent):
        button: Any = row.operator(_PICK, text="", icon_value=palette.offered[key].icon, depress=key == brush.tag)
        button.choice = key
    row = layout.row(align=True)
    row.prop(brush, "as_prop", toggle=True)
    if palette.places_props(context):
        row.prop(brush, "angle")
        row.prop(brush, "snap")
        row = layout.row(align=True)
        row.prop(brush, "turns_freely", toggle=True)
        row.prop(brush, "size_varies")
        layout.prop(brush, "density")
        draw_plane(layout, context)
        return
    row.prop(brush, "shape", expand=True, icon_only=True)
    row = layout.row(align=True)
    if brush.shape in ("ROOF", "GROUND"):
        for name in ("roof",) if brush.shape == "ROOF" else ("radius", "rise"):
            row.prop(brush, name, expand=True)
        draw_plane(layout, context)
        return
    row.prop(brush, "turn")
    row.prop(brush, "facing", text="")
    if scale > 1 and (more or brush.density < 100 or brush.turns_freely or brush.shape != "FREE"):
        row = layout.row(align=True)
        row.prop(brush, "density")
        row.prop(brush, "turns_freely", toggle=True)
    draw_plane(layout, context)


def draw_plane(layout: UILayout, context: Context) -> None:
    brush = brush_of(context)
    row = layout.row(align=True)
    row.prop(brush, "axis", text="")
    row.prop(brush, "storey", text="")
    row.prop(brush, "slices", toggle=True)


def draw_level_select(layout: UILayout, context: Context) -> None:
    """The buttons work in the viewport's own region, where the mouse then is."""
    layout.operator_context = "INVOKE_REGION_WIN"
    for labels in (("Move", "Turn", "Mirror"), ("Duplicate", "Paste")):
        row = layout.row(align=True)
        for label in labels:
            button: Any = row.operator("blocktools.move_cells", text=label)
            button.how = label.upper()
    row = layout.row(align=True)
    for name in ("copy_cells", "delete_cells", "make_stamp"):
        row.operator(f"blocktools.{name}")
    layout.operator("blocktools.name_cells")
    draw_plane(layout, context)


def draw_prop(layout: UILayout, obj: Object) -> None:
    settings = prop_settings(obj)
    layout.label(text=obj.name, icon="OBJECT_DATA", translate=False)
    is_a_marker = obj.type == "EMPTY" and not (settings.tag or obj.is_instancer)
    keys = ("marker", "name", "properties", "scene") if is_a_marker else ("name", "properties", "scene", "parts")
    column = labelled(layout)
    for key in ("name",) if obj.type == "LIGHT" else keys:
        column.prop(settings, key)


class BLOCKTOOLS_GGT_move(GizmoGroup):
    bl_idname = "BLOCKTOOLS_GGT_move"
    bl_label = "Move Cells"
    bl_space_type = "VIEW_3D"
    bl_region_type = "WINDOW"
    bl_options = {"3D", "PERSISTENT"}

    @classmethod
    def poll(cls, context: Context) -> bool:
        return active_tool(context) == SELECT_TOOL and ghost.middle_of_the_selection() is not None

    def setup(self, context: Context) -> None:
        theme = context.preferences.themes[0].user_interface
        for axis in "XYZ":
            arrow: Any = self.gizmos.new("GIZMO_GT_arrow_3d")
            arrow.color = getattr(theme, f"axis_{axis.lower()}")
            arrow.color_highlight = 1, 1, 1
            arrow.line_width = 2
            arrow.target_set_operator("blocktools.move_cells").dragged_axis = axis

    def draw_prepare(self, context: Context) -> None:
        if (middle := ghost.middle_of_the_selection()) is None:
            return
        for arrow, way in zip(self.gizmos, Matrix.Identity(3).row):
            arrow.matrix_basis = Matrix.LocRotScale(middle.tolist(), Vector(way).to_track_quat("Z", "Y"), None)
