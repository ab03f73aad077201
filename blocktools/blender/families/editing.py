"""The buttons that make and change the active piece's family."""

from typing import Any, NamedTuple

import numpy as np
from bpy.types import Event, Object, PropertyGroup

from ...families.from_above import TopView
from ...families.proposing import propose
from ...families.roles import renamed, words_of
from ...kit import naming
from ...kit.findings import listing, refusal
from ...kit.piece_references import TURNS
from ...kit.piece_settings import NEEDED_ROLES, ROLES, PieceSettings
from ..brushes import palette
from ..brushes.models import Models
from ..data import fields, options
from ..data.stubs import Context, Result, marks
from ..levels.stock import stock_of
from ..operators.base import ListingAction, needs_object_mode
from ..read.active import active_block, active_kit, active_settings
from ..read.kits import contents_of
from ..workspace.selection import select_only

_NONE = "-"


class Written(NamedTuple):
    """A family as the fields of its piece have it."""

    owner: PropertyGroup
    kind: str  # Empty if it has none.
    family: dict[str, Any]

    @staticmethod
    def owner_of(context: Context, obj: Object) -> PropertyGroup:
        settings = active_settings(context)
        model = next((each for each in settings.models if each.object == obj), None)
        block = (
            active_block(context)
            if obj == context.object
            else next((each for each in settings.blocks if each.object == obj), None)
        )
        return model or (block if block and block.object == obj else marks(obj).blocktools)

    @classmethod
    def of(cls, context: Context, obj: Object) -> "Written":
        """It may raise InputError."""
        owner = cls.owner_of(context, obj)
        values = options.load(owner, PieceSettings, obj.name)
        kind = next((kind for kind in ROLES if isinstance(values[kind], dict)), "")
        return cls(owner, kind, values[kind] if kind else {})

    def save(self) -> None:
        """Store it in place of any other family. Each field that changes tells its listeners."""
        options.save(self.owner, PieceSettings, {kind: None for kind in ROLES if kind != self.kind})
        options.save(self.owner, PieceSettings, {self.kind: self.family})


def _lasting(context: Context, family: dict[str, Any]) -> dict[str, Any]:
    """Return the family with each hand-made piece by its tag, which stays when its object is renamed."""
    settings = active_settings(context)
    listed = {item.object for item in (*settings.blocks, *settings.models)}
    own = (naming.split(obj.name) for obj in contents_of(active_kit(context)).objects if obj not in listed)
    return dict(renamed(family, {name: tag for name, tag in own if tag}))


def top_view(models: Models, tag: str) -> TopView:
    kit = models.kit
    piece = kit.meshes.as_geometry().take(np.array([models.entries[tag].mesh]))
    return TopView(piece, kit.unit, kit.origin, kit.materials)


class MakeFamily(ListingAction):
    """Make the selected pieces choose themselves in a level. Their roles and turns are told from their forms"""

    bl_idname = "blocktools.make_family"
    bl_label = "Make Family"

    @classmethod
    def obstacle(cls, context: Context) -> str | None:
        return needs_object_mode(context) if len(context.selected_objects) > 1 else "Select the pieces of a family"

    def run(self, context: Context) -> str:
        stock = stock_of(active_kit(context))
        palette.offer(context, stock, anew=True)
        models = palette.models()
        assert models
        tagged = {naming.split(obj.name)[1]: obj for obj in context.selected_objects}
        tags = {stock.palette.word_for(tag): tag for tag in tagged if tag in models.entries}
        if len(tags) < 2:
            raise refusal("bad-family", self.bl_label, "A family has several pieces.", "Select them, with their tags.")
        kind, owner, family, doubts = propose({word: top_view(models, tag) for word, tag in tags.items()})
        if not (owner and family.keys() & {"straight", "corner", "edge", "outer", "inner"}):
            cause = f"Their forms do not tell a family: {listing(sorted(tags))}."
            remedy = "Check the kit's unit, and that they stand in their cells. Or start one with the menu beside this."
            raise refusal("bad-family", self.bl_label, cause, remedy)
        obj = tagged[tags[owner]]
        Written.of(context, obj)._replace(kind=kind, family=_lasting(context, family)).save()
        select_only(context, obj)
        return " ".join([f"Draw with {owner}: it has the {kind} {listing(list(family))}.", *doubts])


class _OnFamily(ListingAction):
    bl_options = {"UNDO", "INTERNAL"}

    @classmethod
    def obstacle(cls, context: Context) -> str | None:
        return needs_object_mode(context) if context.object else "Select a piece"

    def run(self, context: Context) -> None:
        assert context.object
        written = self.changed(context, Written.of(context, context.object))
        written._replace(family=_lasting(context, written.family)).save()

    def changed(self, context: Context, written: Written) -> Written:
        raise NotImplementedError


_KINDS = [
    ("joins", "Walls or Roads", "Pieces that reach out to their neighbours"),
    ("terrain", "Terrain", "Ground with edges and corners, such as cliffs and shores"),
    ("corners", "Stairs or Roofs", "A slope with an outer and an inner corner"),
    (_NONE, "No Family", "Take the family away"),
]


class StartFamily(_OnFamily):
    """Give the active piece a family whose roles you fill yourself"""

    bl_idname = "blocktools.start_family"
    bl_label = "Family"

    kind = fields.choice("Kind", "", items=_KINDS)

    def changed(self, context: Context, written: Written) -> Written:
        """The piece itself fills each role at first, so that the kit stays whole."""
        assert context.object
        word = stock_of(active_kit(context)).palette.word_for(naming.split(context.object.name)[1])
        family = dict.fromkeys((role for role in ROLES.get(self.kind, ()) if role != "diagonal"), word)
        return written if self.kind == written.kind else written._replace(kind=self.kind, family=family)


class TurnMember(_OnFamily):
    """Turn the piece until it lies on the diagram"""

    bl_idname = "blocktools.turn_member"
    bl_label = "Turn"

    role = fields.text("Role", "")

    def changed(self, context: Context, written: Written) -> Written:
        names = stock_of(active_kit(context)).palette
        before = map(names.split_turn, words_of(written.family[self.role]))
        words = [word + TURNS[((turn or 0) + 1) % 4].replace(TURNS[0], "") for word, turn in before]
        return written._replace(family=written.family | {self.role: words if len(words) > 1 else words[0]})


_offered: list[tuple[str, str, str]] = []  # Blender keeps no reference to the texts of a menu.


def _pieces(_: object, context: Context) -> list[tuple[str, str, str]]:
    stock = stock_of(active_kit(context))
    _offered[:] = [(_NONE, "None", ""), *((tag, f"{name}  {tag}", "") for tag, name in stock.offered.items())]
    return _offered


class ChooseMember(_OnFamily):
    """Choose the piece for this role"""

    bl_idname = "blocktools.choose_member"
    bl_label = "Choose Member"
    bl_property = "piece"

    role = fields.text("Role", "")
    piece = fields.choice("Piece", "", items=_pieces)

    def invoke(self, context: Context, event: Event) -> Result:
        context.window_manager.invoke_search_popup(self)
        return {"CANCELLED"}

    def changed(self, context: Context, written: Written) -> Written:
        family = {role: word for role, word in written.family.items() if role != self.role}
        if self.piece != _NONE:
            family[self.role] = stock_of(active_kit(context)).palette.word_for(self.piece)
        elif written.kind == "terrain" and self.role in NEEDED_ROLES["terrain"]:
            raise refusal("bad-family", self.role, f"A terrain needs its {self.role}.", "Choose a piece.")
        return written._replace(family=family)
