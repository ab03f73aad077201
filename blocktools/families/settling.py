"""Giving each family of a kit by tags, and checking its members."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np

from ..kit.findings import Finding, listing
from ..kit.model import Kit, Piece
from ..kit.options import options_of
from ..kit.piece_references import TURNS, Names, placeable
from ..kit.piece_settings import NEEDED_ROLES, ROLES, PieceSettings
from .from_above import TopView
from .proposing import patterns_of
from .roles import OWN_ROLE, Family, fitting, members_of, pattern_of, renamed, turned


def settle_families(kit: Kit) -> tuple[Kit, list[Finding]]:
    """Return the kit with every member given by its tag, as in `WE>`, and the findings on what is missing."""
    made: dict[str, dict[str, str]] = defaultdict(dict)  # For a piece such as a fence: the tags that were made for it.
    for piece in kit.pieces:
        if piece.made_for and not piece.made_for.is_collider:
            made[piece.made_for.whole][piece.made_for.part] = piece.tag

    names = Names(placeable(kit.pieces))
    by_file = _renamed_models(kit, names)
    pieces = list(kit.pieces)
    findings: list[Finding] = []
    for index, piece in enumerate(pieces):
        settings = piece.settings
        if settings and (settings.family_settings or piece.source in made):
            written = _with_made_members(renamed(settings.family_settings, by_file), made.get(piece.source, {}))
            errors = list(_mistakes(piece, written))
            if not errors:
                try:
                    kept = {name: getattr(settings, name) for name in options_of(PieceSettings)}
                    kept |= {"joins": None, "collision": settings.collides_by}
                    settled = {kind: _by_tags(kind, each, names) for kind, each in written.items()}
                    pieces[index] = replace(piece, settings=PieceSettings(**kept | settled))
                except LookupError as error:
                    errors.append(piece.finding("unknown-tag", *error.args))
            findings += errors
    return replace(kit, pieces=pieces), findings


def _renamed_models(kit: Kit, names: Names) -> dict[str, str]:
    """Return the tag of each model that was given another name, by the name of its file."""
    files = {piece.key.rpartition("/")[2]: piece.tag for piece in kit.pieces if piece.key and not piece.made_for}
    return {name: tag for name, tag in files.items() if not names.has_name(name)}


def _with_made_members(written: dict[str, Any], made: dict[str, str]) -> dict[str, Any]:
    if not made:
        return written
    kind, implied = ("corners", made) if "outer" in made else ("joins", made | {"cubes": True})
    rest = {key: each for key, each in written.items() if each is not True}
    return rest | {kind: implied | rest.get(kind, {})}


def _mistakes(piece: Piece, written: dict[str, Any]) -> Iterator[Finding]:
    if written.get("joins") is True:
        cause = "It has joins = true, and only a pane, stairs or a ramp can make their own family."
        yield piece.finding("bad-family", cause, 'Name its members, as in joins = { straight = "wall>" }.')
    elif len(kinds := [kind for kind in ROLES if kind in written]) > 1:
        yield piece.finding("bad-family", f"It has both {' and '.join(kinds)}.", "Keep one, or make two pieces of it.")
    elif missing := [
        role for role in NEEDED_ROLES["terrain"] if "terrain" in written and role not in written["terrain"]
    ]:
        cause = f"Its terrain has no {listing(missing)}, and so would have gaps."
        yield piece.finding("bad-family", cause, "Name a piece for each of these roles.")


def _by_tags(kind: str, written: Any, names: Names) -> Any:
    """Raise LookupError with a cause and a remedy."""

    def settled(word: Any, role: str) -> Any:
        if isinstance(word, list):
            return [settled(each, role) for each in word]
        try:
            tag, turn = names.find(word)
        except LookupError as error:
            cause, remedy = error.args
            raise LookupError(f"In its {kind}{f', for {role}' * bool(role)}: {cause}", remedy) from None
        return tag + TURNS[turn] if turn and role != "with" else tag

    if kind == "covered":
        return settled(written, "")
    return {role: word if role == "cubes" else settled(word, role) for role, word in written.items()}


def unfit_members(kit: Kit) -> Iterator[Finding]:
    """Warn of each role that is empty, or whose piece has another form. The families must be settled."""
    index_of = {piece.tag: index for index, piece in enumerate(kit.pieces)}
    makers = {piece.made_for.whole for piece in kit.pieces if piece.made_for and not piece.collider_of}
    for piece in kit.pieces:
        written = piece.settings.family_settings if piece.settings and piece.source not in makers else {}
        for kind in filter(written.__contains__, ROLES):
            family: Family = written[kind]
            if missing := [role for role in NEEDED_ROLES[kind] if role not in family]:
                cause = f"Its {kind} have no {listing(missing)}, so it stands there itself."
                yield piece.finding("unfit-member", cause, "Name a piece for each of these roles.", severity="note")
            members = {OWN_ROLE[kind]: [(piece.tag, 0)]} | dict(members_of(kind, family))
            tags = {tag for member in members.values() for tag, _ in member}
            views = {tag: TopView(kit.geometry.take(np.array([index_of[tag]])), kit.unit, kit.origin) for tag in tags}
            patterns = patterns_of(kind, views)
            fills_cells = kind == "terrain" and all(patterns[tag] == 15 for tag, _ in members["edge"])
            if len(set(patterns.values())) == 1 or fills_cells:  # From above, their forms do not tell them apart.
                continue
            for role, member in members.items():
                for tag, turn in member if role else ():
                    can_be_told = patterns[tag] or not views[tag].reaches_a_side
                    if can_be_told and turned(patterns[tag], turn) != pattern_of(kind, role):
                        yield _unfit(piece, kind, role, kit.pieces[index_of[tag]].name, patterns[tag])


def _unfit(piece: Piece, kind: str, role: str, name: str, pattern: int) -> Finding:
    own_role, turn = fitting(kind, pattern) or ("", 0)
    if own_role == role:
        cause = f'In its {kind}, the {role} "{name}" is turned the wrong way.'
        return piece.warning("unfit-member", cause, f'Write it as "{name}{TURNS[-turn] * bool(turn)}".')
    form = f"has the form of the {own_role}" if own_role else "has the form of no role"
    return piece.warning("unfit-member", f'In its {kind}, the {role} "{name}" {form}.', "Name another piece.")
