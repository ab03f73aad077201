"""Our files that Godot's editor has saved again, as it does with a library whenever a scene that uses it is saved.

They never stop an export. A hidden copy of each, as it was exported, tells whether the user has changed anything.
"""

from collections.abc import Iterator
from itertools import count
from pathlib import PurePosixPath

from ..files.names import safe_name
from ..files.reading import read_bytes
from ..formats.common.output import Output, copy_name
from ..ids.lock import Lock
from ..kit.findings import Finding, listing
from .ownership import Folder

_SCENE = ".tscn"


def settle_saves(folder: Folder, output: Output, overwrite: bool) -> None:
    """Decide what is written in place of each such file, and say so where a user's change and ours meet."""
    for name in [name for name in output.files if copy_name(name) in output.files and _was_saved(folder, name)]:
        from ..formats.godot.saved import changes_between, with_uid_of

        saved = read_bytes(folder.path / name)
        new = b"".join(output.make(name))
        has_a_copy = folder.holds_ours(copy_name(name))
        exported = read_bytes(folder.path / copy_name(name)).replace(b"\r\n", b"\n") if has_a_copy else new
        is_new = not has_a_copy or exported != new
        may_stay = name.endswith(_SCENE) and not overwrite
        beside = _free_name(folder, name, "new") if may_stay else ""
        is_undecided = may_stay and folder.holds_ours(beside)

        output.instead[name] = [saved]
        if not (is_new or is_undecided or overwrite):
            continue
        changes = changes_between(exported, saved)
        if not (changes and may_stay):
            output.instead[name] = [with_uid_of(saved, new)]
        if changes and may_stay:
            output.add(beside, [new])
            cause = f"It stays as it was changed in Godot ({listing(changes, 4)}). The level as it is now is {beside}."
            remedy = "Take what you need from that and delete it, or replace your scene with --overwrite."
            output.findings.append(Finding("changed-in-godot", str(folder.path / name), cause, remedy, "warning"))
        elif changes:
            beside = _free_name(folder, name, "edited")
            output.seeds[beside] = [with_uid_of(b"", saved)]
            cause = f"It is exported anew. Your version, with its changes to {listing(changes, 4)}, is now {beside}."
            remedy = "Make such changes in its source, or in a copy."
            output.findings.append(Finding("changed-in-godot", str(folder.path / name), cause, remedy, "warning"))


def _was_saved(folder: Folder, name: str) -> bool:
    """A scene counts even if no export has listed it, since it may have been renamed along with its level."""
    path = folder.path / name
    if name.endswith(_SCENE) and path.is_file() and not path.is_symlink() and not folder.holds_ours(name):
        return read_bytes(path).startswith(b"[gd_scene") or folder.was_changed(name)
    return folder.was_changed(name)


def _free_name(folder: Folder, name: str, mark: str) -> str:
    """Return a name like `hall.level.new.tscn`, under which nothing of the user's lies."""
    path = PurePosixPath(name)
    names = (f"{path.stem}.{mark}{number if number > 1 else ''}{path.suffix}" for number in count(1))
    return next(each for each in names if folder.holds_ours(each) or not (folder.path / each).exists())


def painted_with_retired(folder: Folder, lock: Lock) -> Iterator[Finding]:
    """Warn of each retired piece that was painted into an exported scene."""
    retired = {index: row.tag for index, row in lock.claims().items() if row.retired} if folder.levels else {}
    for level in folder.levels if retired else ():
        for name in (name for name in level.files if name.endswith(_SCENE) and folder.was_changed(name)):
            from ..formats.godot.saved import painted_items

            items = painted_items(read_bytes(folder.path / name), f"{safe_name(level.kit)}.tres")
            for index in sorted(items & retired.keys()):
                cause, remedy = lock.fates()[retired[index]]
                cause = f"It has cells with the id {index}. {cause}"
                yield Finding("retired-tag", str(folder.path / name), cause, remedy, "warning")
