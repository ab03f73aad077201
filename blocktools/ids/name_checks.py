"""What is wrong with the names of a kit's pieces, and how to rename them."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from ..kit import naming
from ..kit.findings import Finding, Fix
from ..kit.model import Kit, Piece
from .lock import Lock, Row
from .tagging import keyed_by_their_owners, refused_claims, settle_tags, with_tags_from_file_names


def pieces_with_tags(kit: Kit, lock: Lock) -> tuple[list[Piece], list[str]]:
    """Return the pieces as the lock knows them, and the tag that each can have."""
    pieces = with_tags_from_file_names(kit.pieces, lock) if kit.of_model_files else kit.pieces
    pieces = keyed_by_their_owners(pieces, lock)
    return pieces, settle_tags(pieces, lock)


def check_names(kit: Kit, lock: Lock) -> tuple[Kit, list[Finding]]:
    """Return the kit with the tags that it may leave out filled in, and a finding for each wrong name."""
    pieces, tags = pieces_with_tags(kit, lock)
    holders = dict(zip(tags, pieces))
    refused = refused_claims(pieces, lock)
    names = {piece.name for piece in pieces}
    locked_names = {row.tag: row.name for row in lock.rows}
    findings = []
    for index, (piece, tag) in enumerate(zip(pieces, tags)):
        may_be_cut = not kit.auto_tags and len(piece.source.encode()) == kit.name_limit
        if tag == piece.tag and not may_be_cut:
            continue
        if not piece.tag and (kit.auto_tags or piece.made_for):
            pieces[index] = replace(piece, tag=tag, auto=True)
        elif kit.of_model_files and tag not in locked_names and _are_rivals(piece, holders, locked_names):
            findings.append(_rival_finding(piece, holders[piece.tag]))
        elif not piece.tag and naming.COPY_SUFFIX.search(piece.source):
            findings.append(_copy_finding(kit, piece, tag, names, locked_names.get(tag, "")))
        else:
            findings.append(_name_finding(kit, piece, tag, holders.get(piece.tag), refused.get(piece.source)))
    return replace(kit, pieces=pieces), findings


def repeated_tags(pieces: Sequence[Piece]) -> list[Finding]:
    """Return a finding for each later piece with a tag, for a caller that has no lock to say whose the tag is."""
    holders = {piece.tag: piece for piece in reversed(pieces)}
    repeats = (piece for piece in pieces if piece.tag and holders[piece.tag] is not piece)
    return [_repeated_tag(piece, holders[piece.tag], "Give it another tag.") for piece in repeats]


def _repeated_tag(piece: Piece, holder: Piece, remedy: str, *fixes: Fix) -> Finding:
    return piece.finding("repeated-tag", f'The tag {piece.tag} is also that of "{holder.source}".', remedy, *fixes)


def _are_rivals(piece: Piece, holders: Mapping[str, Piece], locked_names: Mapping[str, str]) -> bool:
    """Tell whether the piece and the holder of its tag both have the name and the tag of one row."""
    holder = holders.get(piece.tag)
    if holder is None or holder is piece:
        return False
    return holder.tag == piece.tag and holder.name == piece.name == locked_names.get(piece.tag)


def _rival_finding(piece: Piece, holder: Piece) -> Finding:
    """Return a finding with no fix, since a guess would give a shipped id to another model."""
    remedy = (
        "The lock does not say which of the two has had it. Leave it to that one alone, in a kit file by its path: "
        f'"{piece.source}" or "{holder.source}" = {{ tag = "{piece.tag}" }}.'
    )
    return _repeated_tag(piece, holder, remedy)


def _renaming(kit: Kit, name: str, tag: str) -> tuple[Fix, str]:
    """Return the fix that renames a piece, and the remedy that proposes it."""
    # One byte is for a separator, and one keeps the new name from looking cut.
    name = naming.shortened(name, kit.name_limit - len(tag) - 2)
    label = naming.join(name, tag)
    remedy = f'Give it another tag, such as "{tag}".' if kit.auto_tags else f'Rename it, for example to "{label}".'
    return Fix("rename", f'Rename to "{label}"', name, tag), remedy


def _copy_finding(kit: Kit, piece: Piece, tag: str, names: set[str], exported: str) -> Finding:
    """Return the finding on a name such as `WallA1.001`, and add the name that it proposes to `names`.

    A copy that was `exported` before, under that name, stays as it was.
    """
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
    """Return the finding on a piece that cannot keep its name.

    `tag` is the one that it can have, and `holder` the piece that has got the one that it writes.
    """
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
