"""What each member of a family must look like, and which one fits a place.

A role is a pattern of four bits, which a quarter turn moves on by one. For `joins` they are the sides that it reaches:
front, right, back and left. For `terrain` and `corners` they are the quarters in which it is high: front right, back
right, back left and front left.
"""

from collections.abc import Iterator, Mapping
from typing import Any, TypeAlias

from ..kit.piece_references import split_turn
from ..kit.piece_settings import ROLES

Family: TypeAlias = Mapping[str, Any]  # As its setting has it: members by role, and perhaps `with` and `cubes`.
Member: TypeAlias = list[tuple[str, int]]  # The pieces to choose from, each with the turn that brings it into its role.
# The role of the piece that has the family, where no member takes it. Among `joins`, it is the one with no neighbour.
OWN_ROLE = {"joins": "", "terrain": "ground", "corners": "straight"}


def pattern_of(kind: str, role: str, turn: int = 0) -> int:
    return turned(sum(1 << place for place in ROLES[kind].get(role, ())), turn)


def turned(pattern: int, turn: int) -> int:
    return (pattern << turn % 4 | pattern >> 4 - turn % 4) & 15


def fitting(kind: str, pattern: int) -> tuple[str, int] | None:
    """Return the role that has this pattern, and the least turn that it needs for that."""
    fits = ((role, turn) for role in ROLES[kind] for turn in range(4) if pattern_of(kind, role, turn) == pattern)
    return next(fits, None)


def words_of(written: str | list[str]) -> list[str]:
    return [written] if isinstance(written, str) else written


def member_of(written: str | list[str]) -> Member:
    """Read a member that is settled, and so given by tags."""
    return [(tag, turn or 0) for tag, turn in map(split_turn, words_of(written))]


def members_of(kind: str, family: Family) -> Iterator[tuple[str, Member]]:
    return ((role, member_of(family[role])) for role in ROLES[kind] if role in family)


def renamed(written: Any, new_words: Mapping[str, str]) -> Any:
    """Return a family or a member with the new words. Each keeps its turn, and one whose word is empty is left out."""
    if isinstance(written, dict):
        members = {role: renamed(each, new_words) for role, each in written.items()}
        return {role: each for role, each in members.items() if each not in ("", [])}
    if isinstance(written, list):
        return [word for each in written if (word := renamed(each, new_words))]
    if not isinstance(written, str):
        return written
    word, _ = split_turn(written, new_words)
    new = new_words.get(word, word)
    return new and new + written[len(word) :]
