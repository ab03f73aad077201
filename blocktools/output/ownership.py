"""What an export may replace or remove: only what we wrote, and never what was read."""

import os
from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations
from pathlib import Path
from typing import NamedTuple, TypeAlias

from ..base.shown_paths import shown_path
from ..files.json_rows import has_a_broken_seal
from ..files.names import folded
from ..files.reading import read_bytes
from ..files.writing import checksum_of
from ..formats.common.output import Output, is_a_copy
from ..kit.findings import Answer, Finding, InputError, listing
from .listings import LEVEL_SUFFIX, Listing, listings_in

REPLACE = "Move what is in the way, or choose another output folder. --overwrite replaces it."
_Identity: TypeAlias = tuple[int, int | str]


class _Obstacle(NamedTuple):
    what: str
    can_be_overwritten: bool = True

    def finding(self, folder: Path, names: list[str]) -> Finding:
        cause = f"{listing(names)} would replace {self.what}."
        if not self.can_be_overwritten:
            return Finding(
                "would-overwrite", shown_path(folder), cause, "Choose another output folder, or another name."
            )
        return Finding("would-overwrite", shown_path(folder), cause, REPLACE, answers=(Answer.OVERWRITE,))


@dataclass
class Folder:
    """An output folder, as one kit finds it."""

    path: Path
    ours: dict[str, Listing]
    others: list[Listing]

    @classmethod
    def of(cls, path: Path, kit_name: str | None) -> "Folder":
        found = listings_in(path)
        ours = {each.name: each for each in found if each.kit == kit_name}
        return cls(path, ours, [each for each in found if each.kit != kit_name])

    @cached_property
    def _checksums(self) -> dict[str, set[str]]:
        checksums: dict[str, set[str]] = defaultdict(set)
        for each in self.ours.values():
            for name, known in each.files.items():
                checksums[folded(name)] |= known
        return checksums

    def holds_ours(self, name: str) -> bool:
        """Tell whether that file is there, as this kit wrote it."""
        if name not in self.ours:
            return self._matches(name, self._checksums.get(folded(name), ()))
        data = read_bytes(self.path / name)
        return not has_a_broken_seal(data) or b"\n<<<<<<<" in b"\n" + data  # What git has mixed is no one's work.

    def was_changed(self, name: str) -> bool:
        """Tell whether this kit wrote that file, and something else has since."""
        path = self.path / name
        is_listed = name in self.ours or folded(name) in self._checksums
        return is_listed and path.is_file() and not path.is_symlink() and not self.holds_ours(name)

    @property
    def levels(self) -> list[Listing]:
        return [each for each in self.ours.values() if each.name.endswith(LEVEL_SUFFIX)]

    def _matches(self, name: str, checksums: Collection[str]) -> bool:
        with suppress(InputError):
            if checksums and not (self.path / name).is_symlink():
                data = read_bytes(self.path / name)
                # Version control may have changed the line endings.
                return checksum_of([data]) in checksums or checksum_of([data.replace(b"\r\n", b"\n")]) in checksums
        return False

    def conflicts(self, output: Output, inputs: Iterable[Path], overwrite: bool) -> list[Finding]:
        """Return a finding for each reason that a file of the output cannot be written."""
        nearest = next(each for each in (self.path, *self.path.resolve().parents) if os.path.lexists(each))
        if not nearest.is_dir() or not os.access(nearest, os.W_OK):
            cause = "It cannot be written to." if nearest.is_dir() else "This is a file, where a folder is needed."
            return [Finding("cannot-write", str(nearest), cause, "Choose another output folder.")]
        present = self._present(output.files)
        read = _identities(inputs if present else ())
        in_the_way = defaultdict(list)
        for name in present:
            if obstacle := self._obstacle(name, output, read, overwrite):
                in_the_way[obstacle].append(name)
        return [obstacle.finding(self.path, names) for obstacle, names in in_the_way.items()]

    def _obstacle(self, name: str, output: Output, read: set[_Identity], overwrite: bool) -> _Obstacle | None:
        """Return why the file that has this name may not be replaced. `read` are the export's own sources."""
        path = self.path / name
        if path.is_dir() and not path.is_symlink():
            return _Obstacle("a folder", can_be_overwritten=False)
        if _identities([path]) & read:
            return _Obstacle("a source of this kit", can_be_overwritten=False)
        if overwrite or name in output.instead or is_a_copy(name) or self.holds_ours(name):
            return None
        if other := self._listings_of_others.get(folded(name)):
            kind = "level" if other.name.endswith(LEVEL_SUFFIX) else "file"
            return _Obstacle(f'a {kind} of the kit "{other.kit}" ({other.name})')
        if self._is_equal(name, output):
            return None
        if name in self.ours or folded(name) in self._checksums:
            return _Obstacle("a file that was changed after its export")
        return _Obstacle("a file that blocktools did not write")

    @cached_property
    def _listings_of_others(self) -> dict[str, Listing]:
        """The listings of other kits, by the folded name of each file that they hold."""
        return {folded(name): each for each in self.others for name in (each.name, *each.files)}

    def _present(self, names: Iterable[str]) -> list[str]:
        """Return those of the files that are there, under the names that they have there.

        One in another letter case counts, since the folder may go to Windows.
        """
        entries: dict[str, dict[str, str]] = {}
        present = []
        for name in names:
            inner, slash, own_name = name.rpartition("/")
            if inner not in entries:
                listed = os.listdir(self.path / inner) if (self.path / inner).is_dir() else []  # noqa: PTH208
                entries[inner] = {folded(each): each for each in listed} | {each: each for each in listed}
            if found := entries[inner].get(own_name) or entries[inner].get(folded(own_name)):
                present.append(inner + slash + found)
        return present

    def _is_equal(self, name: str, output: Output) -> bool:
        with suppress(InputError):
            return name in output.files and read_bytes(self.path / name) == b"".join(output.make(name))
        return False

    def removable(self, names: Iterable[str], inputs: Iterable[Path]) -> list[str]:
        """Return those of the files that are as this kit wrote them, and that nothing else needs."""
        theirs = {folded(name) for each in self.others for name in each.files}
        ours = [name for name in sorted(names) if folded(name) not in theirs and self.holds_ours(name)]
        read = _identities(inputs if ours else ())
        return [name for name in ours if not _identities([self.path / name]) & read]


def _identities(paths: Iterable[Path]) -> set[_Identity]:
    """Return a value for each file that is the same by whatever path or link. Some network shares number no files."""
    found: set[_Identity] = set()
    for path in paths:
        with suppress(OSError):
            status = path.stat()
            found.add((status.st_dev, status.st_ino or folded(str(path.resolve()))))
    return found


def clashes(outputs: Sequence[tuple[str, Path, Output]]) -> list[Finding]:
    """Return a finding for each two kits of one run that would write one file.

    Each is given with its name and folder.
    """
    findings = []
    for (first, folder, ours), (second, other_folder, theirs) in combinations(outputs, 2):
        is_shared = folded(str(folder.resolve())) == folded(str(other_folder.resolve()))
        taken = set(map(folded, ours.files)) if is_shared else set()
        if names := [name for name in theirs.files if folded(name) in taken]:
            cause = f'The kits "{first}" and "{second}" would both write {listing(names)}.'
            findings.append(
                Finding("would-overwrite", shown_path(folder), cause, "Give each an output folder of its own.")
            )
    return findings
