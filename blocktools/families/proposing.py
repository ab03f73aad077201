"""Telling a family's roles and turns from the forms of its pieces."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from ..kit.findings import listing
from ..kit.piece_references import TURNS
from ..kit.piece_settings import NEEDED_ROLES
from .from_above import TopView, high_corners
from .roles import OWN_ROLE, fitting


class Proposal(NamedTuple):
    kind: str
    owner: str  # The piece that gets the family, and that one draws with. Empty if none can.
    family: dict[str, str]
    doubts: list[str]  # What could not be told, as sentences.


def patterns_of(kind: str, views: Mapping[str, TopView]) -> dict[str, int]:
    """Return the pattern that each piece has as it stands."""
    if kind == "joins":
        by_form = {word: view.reached_sides(by_color=False) for word, view in views.items()}
        return (
            by_form
            if any(by_form.values())
            else {word: view.reached_sides(by_color=True) for word, view in views.items()}
        )
    heights = {word: view.corner_heights for word, view in views.items()}
    ground = float(np.median([each.max() for each in heights.values()]))
    low = min(each.min() for each in heights.values())
    return {word: high_corners(each, ground, low) for word, each in heights.items()}


def propose(views: Mapping[str, TopView]) -> Proposal:
    """`views` has each piece under the word that names it."""
    patterns = patterns_of("terrain", views)
    high_counts = {bin(pattern).count("1") for pattern in patterns.values()}
    kind = "terrain" if 4 in high_counts else "corners"
    if not (2 in high_counts and high_counts & {1, 3}):
        kind, patterns = "joins", patterns_of("joins", views)

    family: dict[str, str] = {}
    plain = {}  # By role: its piece, without a turn.
    spare = []
    for word in sorted(patterns, key=lambda word: (len(word), word)):  # `road` comes before `road_with_lamps`.
        role, turn = fitting(kind, patterns[word]) or ("", 0)
        if role in plain or not (role or (kind == "joins" and views[word].is_centred)):
            spare.append(word)
            continue
        plain[role] = word
        family[role] = word + TURNS[-turn] if turn else word
    owner = plain.get(OWN_ROLE[kind]) or plain.get("straight", "")
    if family.get(OWN_ROLE[kind]) == owner:
        del family[OWN_ROLE[kind]]
    doubts = [f"No role is left for {listing(spare)}."] * bool(spare)
    if missing := [role for role in NEEDED_ROLES[kind] if role not in family]:
        doubts.append(f"No piece fits as {listing(missing)}.")
    return Proposal(kind, owner, family, doubts)
