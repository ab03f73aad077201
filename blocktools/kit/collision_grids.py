"""Collision grids as text: one character a cell, over a piece's bounds as seen from above, its front at the bottom."""

import unicodedata
from collections.abc import Iterator

from ..base import limits
from .findings import Finding
from .model import Kit, Piece

BLOCKED, FREE = "#", "."
FILLER = ".: "


def parse_grid(text: str) -> tuple[str, ...]:
    """Return rows of equal length, with one kind of filler, so that a game can index them as they are."""
    rows = [row.rstrip(" \r") for row in text.removeprefix("\ufeff").rstrip(" \r\n").split("\n")]
    width = min(max(map(len, rows)), limits.GRID_SIDE + 1)
    plain = str.maketrans(dict.fromkeys(FILLER, FREE))
    return tuple(row.translate(plain).ljust(width, FREE) for row in rows[: limits.GRID_SIDE + 1]) if width else ()


def check_grids(kit: Kit) -> Iterator[Finding]:
    for index, piece in enumerate(kit.pieces):
        if not piece.grid:
            continue
        if max(len(piece.grid), *map(len, piece.grid)) > limits.GRID_SIDE:
            cause = f"Its collision grid has over {limits.GRID_SIDE:,} cells along a side."
            yield piece.finding("too-large", cause, "Use a coarser one.")
            continue
        yield from _check_characters(piece)
        low, high = (bound[index, :2] for bound in kit.geometry.bounds)
        if piece.collider_of:
            cause = "It is a collider, so levels do not use its collision grid."
            yield piece.warning("unused-grid", cause, "Give the grid to its parent.")
        elif (high <= low).any():
            cause = "It is flat as seen from above, so its collision grid covers nothing."
            yield piece.finding("bad-grid", cause, "Remove the grid, and give it a collider.")


def _check_characters(piece: Piece) -> Iterator[Finding]:
    for character in sorted(set().union(*piece.grid)):
        problem = unfit(character)
        if not problem and not character.isascii():  # A game indexes a row by bytes.
            problem = f'"{character}" is not ASCII.', "Use a letter, digit or sign."
        if problem:
            cause, remedy = problem
            line = next(number for number, row in enumerate(piece.grid) if character in row)
            where = f"Line {line + 1}, column {piece.grid[line].index(character) + 1} of its collision grid"
            yield piece.finding("bad-grid", f"{where}: {cause}", remedy)


def unfit(character: str) -> tuple[str, str] | None:
    """Return a cause and a remedy if the character would make columns look other than they count."""
    if character == "\t":
        return "This is a tab, whose width depends on the editor.", "Use spaces or dots."
    code = f"U+{ord(character):04X}"
    if unicodedata.east_asian_width(character) in "WF":
        plain = unicodedata.normalize("NFKC", character)
        remedy = f'Type a plain "{plain}".' if plain.isascii() else "Use a character of ordinary width."
        return f'"{character}" ({code}) is a full-width character.', remedy
    if not character.isprintable() or unicodedata.combining(character):
        return f"This is an invisible character ({code}).", "Delete it, or type a plain space."
    return None
