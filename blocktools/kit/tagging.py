"""Deciding which piece has which tag, and what is wrong with the names."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from unicodedata import normalize

from . import naming
from .findings import Finding, Fix
from .ids import Lock, Row
from .model import Kit, Piece


def settle_tags(pieces: Sequence[Piece], lock: Lock) -> list[str]:
    """A different tag for each piece: its own, else the one that the lock remembers, else a new one."""
    names = {row.tag: row.name for row in lock.rows}
    remembered = {normalize("NFC", row.auto): row.tag for row in lock.rows if row.auto}
    refused = _refused_claims(pieces, lock)
    pieces = [replace(piece, tag="") if piece.source in refused else piece for piece in pieces] if refused else pieces
    tags = [""] * len(pieces)
    given: set[str] = set()

    def offer(wishes: list[str]) -> None:
        for index, tag in enumerate(wishes):
            if tag and not tags[index] and tag not in given:
                tags[index] = tag
                given.add(tag)

    def recalled(piece: Piece) -> str:
        return remembered.get(normalize("NFC", piece.source), "")  # An editor may store accents apart.

    # The claims, strongest first.
    offer([piece.tag if names.get(piece.tag) == piece.name else "" for piece in pieces])
    written = Counter(piece.tag for piece in pieces)
    offer(["" if piece.tag and written[piece.tag] == 1 else recalled(piece) for piece in pieces])
    offer([piece.tag for piece in pieces])
    if len(given) == len(pieces):
        return tags
    free = [row for row in lock.rows if not (row.tag in given or row.auto or row.became or row.is_gap)]
    namesakes = Counter(row.name for row in free)
    by_name = {row.name: row.tag for row in free if namesakes[row.name] == 1}
    offer(["" if piece.tag else by_name.get(piece.name, "") for piece in pieces])
    proposer = naming.TagProposer([*names, *given])
    prefix = naming.shared_prefix([piece.name for piece in pieces if not piece.made_for])
    wanted = {index: pieces[index].name.removeprefix(prefix) for index, tag in enumerate(tags) if not tag}

    def plainness(index: int) -> tuple[bool, int, tuple[str, str]]:
        """`stone` comes before `sand_tile`, so that the plain names get the plain tags."""
        piece = pieces[index]
        return bool(piece.made_for), len(re.findall("[_ -]", wanted[index])), naming.natural(piece.source)

    for index in sorted(wanted, key=plainness):
        tags[index] = proposer.propose(wanted[index])
    return tags


def _refused_claims(pieces: Sequence[Piece], lock: Lock) -> dict[str, Row]:
    """The pieces that write a tag which is kept for another, by their `source`, with the row of that tag."""
    kept = {row.tag: row for row in lock.rows if row.became or (row.retired and row.auto)}
    claims = ((piece, kept[piece.tag]) for piece in pieces if piece.tag in kept)
    return {piece.source: row for piece, row in claims if row.became or not _may_be(piece.name, row, lock)}


def _may_be(name: str, row: Row, lock: Lock) -> bool:
    """Whether a piece of that name can be the one that the row was made for."""
    return name == row.name or any(name == heir.name for heir in lock.heirs_of(row))


def check_names(kit: Kit, lock: Lock) -> tuple[Kit, list[Finding]]:
    """The kit with the tags that it may leave out filled in, and a finding for each name that breaks the rule."""
    pieces = _read_tags(kit.pieces, lock) if kit.of_model_files else list(kit.pieces)
    if any(piece.made_for for piece in pieces):  # The lock knows them by their owner's tag, which outlives its name.
        owners = [piece for piece in pieces if not piece.made_for]
        tag_of = {piece.source: tag for piece, tag in zip(owners, settle_tags(owners, lock))}
        pieces = [replace(p, source=f"{tag_of[p.made_for[0]]}:{p.made_for[1]}") if p.made_for else p for p in pieces]
    tags = settle_tags(pieces, lock)
    holders, refused, findings = dict(zip(tags, pieces)), _refused_claims(pieces, lock), []
    names, locked = {piece.name for piece in pieces}, {row.tag: row.name for row in lock.rows}
    for index, (piece, tag) in enumerate(zip(pieces, tags)):
        if (kit.auto_tags or piece.made_for) and not piece.tag:
            pieces[index] = replace(piece, tag=tag, auto=True)
        elif tag != piece.tag or (not kit.auto_tags and len(piece.source.encode()) == kit.name_limit):
            is_copy = not piece.tag and naming.COPY_SUFFIX.search(piece.source)
            findings.append(
                _copy_finding(kit, piece, tag, names, locked.get(tag, ""))
                if is_copy
                else _name_finding(kit, piece, tag, holders.get(piece.tag), refused.get(piece.source))
            )
    return replace(kit, pieces=pieces), findings


def repeated_tags(pieces: Sequence[Piece]) -> list[Finding]:
    """Where no lock is at hand to say whose the tag is. The first piece keeps it."""
    holders = {piece.tag: piece for piece in reversed(pieces)}
    repeats = (piece for piece in pieces if piece.tag and holders[piece.tag] is not piece)
    return [_repeated_tag(piece, holders[piece.tag], "Give it another tag.") for piece in repeats]


def _repeated_tag(piece: Piece, holder: Piece, remedy: str, *fixes: Fix) -> Finding:
    return piece.finding("repeated-tag", f'The tag {piece.tag} is also that of "{holder.source}".', remedy, *fixes)


def _read_tags(pieces: Sequence[Piece], lock: Lock) -> list[Piece]:
    """Names hold tags if all files' do, or where the tag is that of a piece that is gone, and so renames it.

    A piece that the lock knows stays as it is, whatever comes or goes beside it.
    """
    splits = [naming.split(piece.name) for piece in pieces]
    # A source with a colon is a part of a split file.
    all_have_one = all(piece.made_for or (tag and ":" not in piece.source) for piece, (_, tag) in zip(pieces, splits))
    known, proposed = {(row.name, row.tag) for row in lock.rows}, {row.auto for row in lock.rows}
    present = {*(piece.source for piece in pieces), *splits}
    gone = {row.tag: row for row in lock.rows if row.auto not in present and (row.name, row.tag) not in present}
    result = []
    for piece, (name, tag) in zip(pieces, splits):
        renames = tag in gone and (not gone[tag].retired or _may_be(name, gone[tag], lock))
        holds_tag = (name, tag) in known or (piece.source not in proposed and (all_have_one or renames))
        result.append(replace(piece, name=name, tag=tag) if holds_tag and not (piece.tag or piece.made_for) else piece)
    return result


def _renaming(kit: Kit, name: str, tag: str) -> tuple[Fix, str]:
    """With the remedy that proposes it."""
    # One byte is for a separator, and one keeps the new name from looking cut.
    name = naming.shortened(name, kit.name_limit - len(tag) - 2)
    label = naming.join(name, tag)
    remedy = f'Give it another tag, such as "{tag}".' if kit.auto_tags else f'Rename it, for example to "{label}".'
    return Fix("rename", f'Rename to "{label}"', name, tag), remedy


def _copy_finding(kit: Kit, piece: Piece, tag: str, names: set[str], exported: str) -> Finding:
    """A copy that was `exported` before, under that name, stays as it was. The proposed name is added to `names`."""
    name = exported or naming.next_name(naming.split(naming.COPY_SUFFIX.sub("", piece.name))[0], names.__contains__)
    names.add(name)
    fix, remedy = _renaming(kit, name, tag)
    if piece.twin_of and not exported:
        cause = f'It is a linked copy of "{piece.twin_of}", as Alt+D makes to lay out a level.'
        remedy = f"Leave it out, or move it out of the kit. To make it a piece: {remedy}"
        return piece.finding("copy-name", cause, remedy, Fix("leave_out", "Leave out"), fix)
    cause = f'The name ends in ".{piece.source.rpartition(".")[2]}", as a copy does, not in a tag.'
    return piece.finding("copy-name", cause, remedy, fix)


def _name_finding(kit: Kit, piece: Piece, tag: str, holder: Piece | None, kept_for: Row | None) -> Finding:
    fix, remedy = _renaming(kit, piece.name, tag)
    if kept_for and kept_for.became:
        cause = f"A merge has retired the tag {piece.tag}, since the two branches did not agree on it."
        return piece.finding("taken-tag", cause, remedy, fix)
    if kept_for and not holder:
        cause = f'The tag {piece.tag} is kept for "{kept_for.name}", which is retired, and whose id it would take.'
        return piece.finding("taken-tag", cause, f"{remedy} If it is that piece, export it once under that name.", fix)
    if holder is piece:
        cause = f"The name fills the {kit.name_limit} bytes at which Blender cuts names, so its tag may be cut short."
        return piece.warning("name-cut", cause, remedy, fix)
    if holder and holder.tag == piece.tag:
        return _repeated_tag(piece, holder, remedy, fix)
    if holder:
        cause = f'The lock gave the tag {piece.tag} to "{holder.source}", which would lose its id.'
        return piece.finding("taken-tag", cause, remedy, fix)
    if len(piece.source.encode()) > kit.name_limit - 3:
        cause = f"The name has no tag: Blender cuts names at {kit.name_limit} bytes."
        return piece.finding("name-cut", cause, remedy, fix)
    cause = "It has no tag: 2 to 4 capitals and digits after its name, as in WallA1."
    return piece.finding("no-tag", cause, remedy, fix)
