"""What an earlier export left in the output folder: what goes, what stays, and what is out of date.

Two exports may share a folder, each with formats of its own, so a format that is not asked for stays. Its files are
made again in memory, and one that would now hold something else is stale.
"""

from collections.abc import Callable, Collection, Iterable, Mapping
from contextlib import suppress
from typing import Any, NamedTuple

from ..base.shown_paths import shown_path
from ..files.names import folded
from ..files.reading import read_bytes
from ..formats.common.output import Output, is_a_copy
from ..kit.findings import Finding, InputError, Severity, listing
from .ownership import Folder


class Leftovers(NamedTuple):
    gone: set[str]  # To be removed, if they are still ours.
    kept: dict[str, str]  # With their checksums.
    stale: list[str]  # Those of the kept that would now hold something else.
    formats: list[str]  # Those that the kept are in.

    @property
    def facts(self) -> dict[str, Any]:
        """For the head of the listing."""
        return {key: value for key, value in {"kept": self.formats, "stale": self.stale}.items() if value}


def sort_leftovers(
    folder: Folder,
    earlier: Mapping[str, set[str]],
    output: Output,
    others: Iterable[str],
    make: Callable[[str], Output],
) -> Leftovers:
    """Decide about each file that the last export wrote and this one does not.

    `earlier` has their checksums. `others` are the formats that they may be in, and `make` makes one of those.
    A format that would be broken by a new image of this export is added to `output`.
    """
    written = set(map(folded, output.files))
    left = {name: known for name, known in earlier.items() if folded(name) not in written}
    left = {name: known for name, known in left.items() if (folder.path / name).exists()}
    kept: dict[str, bool] = {}  # Whether each is stale.
    formats = []
    for format_ in others if left else ():
        try:
            remade = make(format_)
        except InputError:  # It cannot be made any more, so nothing tells which files are its own.
            kept = dict.fromkeys(left, True) | kept
            formats.append(format_)
            continue
        own = {name: remade.checksum(name) not in left[name] for name in remade.files if name in left}
        if _would_break([name for name, is_stale in own.items() if is_stale], folder, earlier, output):
            output.include(remade)
        elif any(not _is_a_part(name) or "/" in name for name in own):
            kept |= own
            formats.append(format_)

    if any(kept.values()):  # A stale file may name images and models that its format no longer has.
        rewritten = tuple({name.partition("/")[0] + "/" for name in output.files if "/" in name})
        kept = {name: True for name in left if _is_a_part(name) and not name.startswith(rewritten)} | kept
    kept = {name: kept[name] for name in left if name in kept and name not in output.files}
    return Leftovers(
        gone=earlier.keys() - kept.keys() - output.files.keys(),
        kept={name: min(left[name]) for name in kept},
        stale=sorted(name for name, is_stale in kept.items() if is_stale and not is_a_copy(name)),
        formats=formats,
    )


def _is_a_part(name: str) -> bool:
    return "/" in name or name.endswith((".png", ".jpg"))


def _would_break(stale: Collection[str], folder: Folder, earlier: Mapping[str, set[str]], output: Output) -> bool:
    """Tell whether one of those files names an image that the output replaces with another."""
    images = (name for name in output.files if stale and name in earlier and _is_a_part(name))
    replaced = [f'"{name}"'.encode() for name in images if output.checksum(name) not in earlier[name]]
    for name in stale if replaced else ():
        with suppress(InputError):
            if any(map(read_bytes(folder.path / name).__contains__, replaced)):
                return True
    return False


def stale_files(names: list[str], folder: Folder, severity: Severity) -> list[Finding]:
    cause = f"These are from an earlier export, and out of date: {listing(names)}."
    remedy = f"Export them too, or delete {what_to_delete(names, folder)}."
    return [Finding("stale-files", shown_path(folder.path), cause, remedy, severity)] if names else []


def what_to_delete(names: list[str], folder: Folder, all_of_them: str = "them") -> str:
    """Return the end of a remedy, which spares the files that hold somebody's work."""
    changed = listing([name for name in names if folder.was_changed(name)])
    return (
        f"{all_of_them}, except for {changed}, with changes that were made after the export" if changed else all_of_them
    )
