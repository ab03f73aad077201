"""Deciding which piece has which tag, and what is wrong with the names."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

from . import naming
from .findings import Finding, Fix
from .ids import Lock
from .model import Kit, Piece


def settle_tags(pieces: Sequence[Piece], lock: Lock) -> list[str]:
    """A different tag for each piece: its own, else the one that the lock remembers, else a new one."""
    names = {row.tag: row.name for row in lock.rows}
    remembered = {row.auto: row.tag for row in lock.rows if row.auto}
    tags = [""] * len(pieces)
    given: set[str] = set()

    def offer(wishes: list[str]) -> None:
        for index, tag in enumerate(wishes):
            if tag and not tags[index] and tag not in given:
                tags[index] = tag
                given.add(tag)

    # The claims, strongest first.
    offer([piece.tag if names.get(piece.tag) == piece.name else "" for piece in pieces])
    written = Counter(piece.tag for piece in pieces)
    offer(["" if piece.tag and written[piece.tag] == 1 else remembered.get(piece.source, "") for piece in pieces])
    offer([piece.tag for piece in pieces])
    if len(given) == len(pieces):
        return tags
    free = [row for row in lock.rows if row.tag not in given and not row.auto]
    namesakes = Counter(row.name for row in free)
    by_name = {row.name: row.tag for row in free if namesakes[row.name] == 1}
    offer(["" if piece.tag else by_name.get(piece.name, "") for piece in pieces])
    proposer = naming.TagProposer([*names, *given])
    for index in sorted((i for i, tag in enumerate(tags) if not tag), key=lambda i: naming.natural(pieces[i].source)):
        tags[index] = proposer.propose(pieces[index].name)
    return tags


def check_names(kit: Kit, lock: Lock) -> tuple[Kit, list[Finding]]:
    """The kit with the tags that it may leave out filled in, and a finding for each name that breaks the rule."""
    if kit.tags_in_names:
        kit = replace(kit, pieces=_read_tags(kit.pieces, lock))
    tags = settle_tags(kit.pieces, lock)
    holders = dict(zip(tags, kit.pieces))
    pieces, findings = list(kit.pieces), []
    for index, (piece, tag) in enumerate(zip(kit.pieces, tags)):
        if kit.auto_tags and not piece.tag:
            pieces[index] = replace(piece, tag=tag, auto=True)
        elif tag != piece.tag or (not kit.auto_tags and len(piece.source.encode()) == kit.name_limit):
            findings.append(_name_finding(kit, piece, tag, holders.get(piece.tag)))
    return replace(kit, pieces=pieces), findings


def repeated_tags(pieces: Sequence[Piece]) -> list[Finding]:
    """Where no lock is at hand to say whose the tag is. The first piece keeps it."""
    holders = {piece.tag: piece for piece in reversed(pieces)}
    repeats = (piece for piece in pieces if piece.tag and holders[piece.tag] is not piece)
    return [_repeated_tag(piece, holders[piece.tag], "Give it another tag.") for piece in repeats]


def _repeated_tag(piece: Piece, holder: Piece, remedy: str, *fixes: Fix) -> Finding:
    return piece.finding("repeated-tag", f'The tag {piece.tag} is also that of "{holder.source}".', remedy, *fixes)


def _read_tags(pieces: Sequence[Piece], lock: Lock) -> list[Piece]:
    """Names hold tags only if all do. A piece that the lock knows stays as it is, whatever comes or goes beside it."""
    splits = [naming.split(piece.name) for piece in pieces]
    all_have_one = all(tag for _, tag in splits)
    known, proposed = {(row.name, row.tag) for row in lock.rows}, {row.auto for row in lock.rows}
    return [
        replace(piece, name=name, tag=tag)
        if (name, tag) in known or (all_have_one and piece.source not in proposed)
        else piece
        for piece, (name, tag) in zip(pieces, splits)
    ]


def _name_finding(kit: Kit, piece: Piece, tag: str, holder: Piece | None) -> Finding:
    # One byte is for a separator, and one keeps the new name from looking cut.
    name = naming.shortened(piece.name, kit.name_limit - len(tag) - 2)
    label = naming.join(name, tag)
    fix = Fix("rename", f'Rename to "{label}"', name, tag)
    remedy = f'Give it another tag, such as "{tag}".' if kit.auto_tags else f'Rename it, for example to "{label}".'
    if holder is piece:
        cause = f"The name fills the {kit.name_limit} bytes at which Blender cuts names, so its tag may be cut short."
        return piece.warning("name-cut", cause, remedy, fix)
    if holder and holder.tag == piece.tag:
        return _repeated_tag(piece, holder, remedy, fix)
    if holder:
        cause = f'The lock gave the tag {piece.tag} to "{holder.source}", which would lose its id.'
        return piece.finding("taken-tag", cause, remedy, fix)
    if copy := naming.COPY_SUFFIX.search(piece.source):
        return piece.finding("copy-name", f'The name ends in "{copy[0]}", as a copy does, not in a tag.', remedy, fix)
    if len(piece.source.encode()) > kit.name_limit - 3:
        cause = f"The name has no tag: Blender cuts names at {kit.name_limit} bytes."
        return piece.finding("name-cut", cause, remedy, fix)
    cause = "It has no tag: 2 to 4 capitals and digits after its name, as in WallA1."
    return piece.finding("no-tag", cause, remedy, fix)
