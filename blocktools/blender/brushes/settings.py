"""How the brushes are set. None of it is saved, and no change of it is an undo step."""

from bpy.types import PropertyGroup, WindowManager

from ...kit.block import Face
from ...tiles.places import Tiles
from ..data import fields
from ..data.options import Declared
from ..data.stubs import Context
from ..workspace.state import state_of
from . import slicing

SHAPES = [
    ("FREE", "Free", "Place along the mouse's way", "GREASEPENCIL", 0),
    ("LINE", "Line", "A line from where you press to where you let go", "IPO_LINEAR", 1),
    ("BOX", "Box", "A full box. The wheel sets its height", "CUBE", 2),
    ("WALLS", "Walls", "A hollow box. The wheel sets its height", "MESH_PLANE", 3),
    ("FILL", "Fill", "Fill the free cells around, up to what stands there", "SNAP_FACE", 4),
    ("REPLACE", "Replace", "Swap the pieces under the mouse, and keep their turns", "UV_SYNC_SELECT", 5),
    ("ROOF", "Roof", "Cover a rectangle with stairs or a ramp", "HOME", 6),
    ("GROUND", "Ground", "Raise the ground smoothly. With Ctrl, lower it", "SMOOTHCURVE", 7),
]
FACINGS = [
    ("FIXED", "As Turned", "Keep the turn that is set"),
    ("VIEWER", "To the Viewer", "Its front looks at you"),
    ("WALL", "Back to the Wall", "On a wall, its front looks away from that"),
    ("SURFACE", "On the Surface", "It stands on whatever it is put against, as a branch on a trunk"),
]
AXES = [
    ("Z", "Floor", "A level plane"),
    ("Y", "Front", "An upright plane, across Y"),
    ("X", "Side", "An upright plane, across X"),
]


def _follow_the_plane(brush: "Brush", context: Context) -> None:
    slicing.follow(context, brush.axis, brush.storey)


def _is_slicing(_: "Brush") -> bool:
    return slicing.is_on()


def _slice(brush: "Brush", is_on: bool) -> None:
    slicing.switch(is_on, brush.axis, brush.storey)


class Brush(Declared, PropertyGroup):
    tag = fields.text("Tag", "Of the piece to place, or the key of a stamp")
    also = fields.text("Also", "The tags of further pieces to scatter")
    turn = fields.integer("Turn", "Quarter turns, counter-clockwise", min=0, max=3)
    tilt = fields.integer("Tilt", "Which of its six sides is up", min=0, max=5)
    facing = fields.choice("Facing", "How a piece turns by itself", items=FACINGS)
    shape = fields.choice("Shape", "What a stroke draws", items=SHAPES)
    density = fields.integer(
        "Density", "The share of the cells that get a piece", default=100, min=1, max=100, subtype="PERCENTAGE"
    )
    roof = fields.choice(
        "Roof", "", items=[("HIP", "Hipped", "It slopes to all four sides"), ("GABLE", "Gabled", "To two")]
    )
    radius = fields.integer("Radius", "How many cells a hill reaches out", default=5, min=1, max=64)
    rise = fields.integer("Rise", "How many cells one stroke moves the ground", default=2, min=1, max=32)
    turns_freely = fields.switch("Any Turn", "Give each piece a turn of its own")
    as_prop = fields.switch("Prop", "Put the piece on the surface under the mouse, and not into a cell")
    angle = fields.integer("Angle", "Degrees that a prop is turned by, beyond its quarter turns", min=-360, max=360)
    snap = fields.integer("Snap", "Into how many steps a cell is divided for props. 0 is no snapping", min=0, max=64)
    size_varies = fields.integer(
        "Size Varies", "By how much a prop may be larger or smaller", min=0, max=90, subtype="PERCENTAGE"
    )
    axis = fields.choice(
        "Plane", "The plane in which to draw where there is no piece", items=AXES, update=_follow_the_plane
    )
    storey = fields.integer(
        "Plane", "Where that plane lies, in cells", min=-10_000, max=10_000, update=_follow_the_plane
    )
    slices = fields.switch("Slice", "Hide all that is above the plane, or in front of it", get=_is_slicing, set=_slice)
    tile_turn = fields.integer("Turn", "Quarter turns of the tile, clockwise", min=0, max=3)
    tile_mirror = fields.switch("Mirror", "Mirror the tile left to right")

    @property
    def orientation(self) -> int:
        return 4 * self.tilt + self.turn

    def orient(self, orientation: int) -> None:
        self.tilt, self.turn = divmod(orientation, 4)


def brush_of(context: Context) -> Brush:
    brush: Brush = context.window_manager.blocktools_brush
    return brush


def brush_face(context: Context, tiles: Tiles) -> Face:
    """Return what the tile brush paints. Until a tile is chosen, it is the first."""
    brush = brush_of(context)
    return Face(state_of(context).paint_tile or tiles.names[0], 90 * brush.tile_turn, "x" * brush.tile_mirror)


ATTACHED = {(WindowManager, "blocktools_brush"): fields.pointer(Brush)}
