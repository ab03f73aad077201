"""Our files that Godot's editor has saved again, as it does with a library whenever a scene that uses it is saved.

They never stop an export. A hidden copy of each, as it was exported, tells whether the user has changed anything.
"""

from itertools import count
from pathlib import PurePosixPath

from ..files.reading import read_bytes
from ..formats.common.output import Output, copy_name
from ..kit.findings import Finding, listing
from .ownership import Folder


def settle_saves(folder: Folder, output: Output) -> None:
    """Decide what is written in place of each such file, and say so where a user's change and ours meet."""
    for name in [name for name in output.files if copy_name(name) in output.files and folder.was_changed(name)]:
        from ..formats.godot.saved import changes_between, with_uid_of

        saved = read_bytes(folder.path / name)
        new = b"".join(output.make(name))
        has_a_copy = folder.holds_ours(copy_name(name))
        exported = read_bytes(folder.path / copy_name(name)).replace(b"\r\n", b"\n") if has_a_copy else new
        is_new = not has_a_copy or exported != new
        is_a_scene = name.endswith(".tscn")
        beside = _free_name(folder, name, "new") if is_a_scene else ""
        is_undecided = is_a_scene and folder.holds_ours(beside)

        output.instead[name] = [saved]
        if not (is_new or is_undecided):
            continue
        changes = changes_between(exported, saved)
        if not (changes and is_a_scene):
            output.instead[name] = [with_uid_of(saved, new)]
        if changes and is_a_scene:
            output.add(beside, [new])
            cause = f"It stays as it was changed in Godot ({listing(changes, 4)}). The level as it is now is {beside}."
            remedy = "Take what you need from that and delete it, or replace your scene with --overwrite."
            output.findings.append(Finding("changed-in-godot", str(folder.path / name), cause, remedy, "warning"))
        elif changes:
            beside = _free_name(folder, name, "edited")
            output.seeds[beside] = [with_uid_of(b"", saved)]
            cause = f"It is exported anew. Your version, with its changes to {listing(changes, 4)}, is now {beside}."
            remedy = "Make such changes in the kit's source, or in a copy of the library."
            output.findings.append(Finding("changed-in-godot", str(folder.path / name), cause, remedy, "warning"))


def _free_name(folder: Folder, name: str, mark: str) -> str:
    """Return a name like `hall.level.new.tscn`, under which nothing of the user's lies."""
    path = PurePosixPath(name)
    names = (f"{path.stem}.{mark}{number if number > 1 else ''}{path.suffix}" for number in count(1))
    return next(each for each in names if folder.holds_ours(each) or not (folder.path / each).exists())
