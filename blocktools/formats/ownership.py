"""What an export may replace or remove: only what we wrote, and never what was read."""

import os
from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations
from pathlib import Path

from ..files.names import folded
from ..files.reading import read_bytes
from ..kit.findings import Finding, InputError, listing
from .listings import LEVEL_SUFFIX, Listing, listings_in
from .output import Output, checksum_of

REPLACE = "Move what is in the way, or choose another output folder. --overwrite replaces it."


@dataclass
class Folder:
    """An output folder, as one kit finds it."""

    path: Path
    ours: dict[str, Listing]
    others: list[Listing]

    @classmethod
    def of(cls, path: Path, kit_name: str | None) -> "Folder":
        found = listings_in(path)
        return cls(path, {e.name: e for e in found if e.kit == kit_name}, [e for e in found if e.kit != kit_name])

    @cached_property
    def _checksums(self) -> dict[str, set[str]]:
        checksums: dict[str, set[str]] = defaultdict(set)
        for each in self.ours.values():
            for name, known in each.files.items():
                checksums[folded(name)] |= known
        return checksums

    def holds_ours(self, name: str) -> bool:
        """Whether that file is there, as this kit wrote it."""
        return name in self.ours or self._matches(name, self._checksums.get(folded(name), ()))

    def _matches(self, name: str, checksums: Collection[str]) -> bool:
        with suppress(InputError):
            if checksums and not (self.path / name).is_symlink():
                data = read_bytes(self.path / name)
                # Version control may have changed the line endings.
                return checksum_of([data]) in checksums or checksum_of([data.replace(b"\r\n", b"\n")]) in checksums
        return False

    def conflicts(self, output: Output, inputs: Iterable[Path], overwrite: bool) -> list[Finding]:
        """A finding for each reason that a file of the output cannot be written."""
        nearest = next(each for each in (self.path, *self.path.resolve().parents) if os.path.lexists(each))
        if not nearest.is_dir() or not os.access(nearest, os.W_OK):
            cause = "It cannot be written to." if nearest.is_dir() else "This is a file, where a folder is needed."
            return [Finding("cannot-write", str(nearest), cause, "Choose another output folder.")]
        theirs = {folded(name): each for each in self.others for name in (each.name, *each.files)}
        present = self._present(output.files)
        read, in_the_way = _identities(inputs if present else ()), defaultdict(list)
        for name in present:
            path, remedy = self.path / name, "Choose another output folder, or another name."
            if path.is_dir() and not path.is_symlink():
                in_the_way["a folder", remedy].append(name)
            elif _identities([path]) & read:
                in_the_way["a source of this kit", remedy].append(name)
            elif overwrite or self.holds_ours(name):
                continue
            elif other := theirs.get(folded(name)):
                kind = "level" if other.name.endswith(LEVEL_SUFFIX) else "file"
                in_the_way[f'a {kind} of the kit "{other.kit}" ({other.name})', REPLACE].append(name)
            elif not self._is_equal(name, output):
                what = "was changed after its export" if folded(name) in self._checksums else "blocktools did not write"
                in_the_way[f"a file that {what}", REPLACE].append(name)
        return [
            Finding("would-overwrite", str(self.path), f"{listing(names)} would replace {owner}.", remedy)
            for (owner, remedy), names in in_the_way.items()
        ]

    def _present(self, names: Iterable[str]) -> list[str]:
        """Also in another letter case, since the folder may go to Windows. Then the name is the one that is there."""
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
        """Those of the files that are as this kit wrote them, and that nothing else needs."""
        theirs = {folded(name) for each in self.others for name in each.files}
        ours = [name for name in sorted(names) if folded(name) not in theirs and self.holds_ours(name)]
        read = _identities(inputs if ours else ())
        return [name for name in ours if not _identities([self.path / name]) & read]


def _identities(paths: Iterable[Path]) -> set[tuple[int, int | str]]:
    """Equal for one file, by whatever path or link. Some network shares number no files."""
    found: set[tuple[int, int | str]] = set()
    for path in paths:
        with suppress(OSError):
            status = path.stat()
            found.add((status.st_dev, status.st_ino or folded(str(path.resolve()))))
    return found


def clashes(outputs: Sequence[tuple[str, Path, Output]]) -> list[Finding]:
    """Between the kits of one run, each given with its name and folder."""
    findings = []
    for (first, folder, ours), (second, other_folder, theirs) in combinations(outputs, 2):
        is_shared = folded(str(folder.resolve())) == folded(str(other_folder.resolve()))
        taken = set(map(folded, ours.files)) if is_shared else set()
        if names := [name for name in theirs.files if folded(name) in taken]:
            cause = f'The kits "{first}" and "{second}" would both write {listing(names)}.'
            findings.append(Finding("would-overwrite", str(folder), cause, "Give each an output folder of its own."))
    return findings
