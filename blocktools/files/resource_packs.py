"""The files of Minecraft's resource packs. A path may lead into a .zip, of which nothing is ever unpacked to disk."""

import io
import os
import re
import zlib
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from ..base import limits
from ..kit.findings import refusal
from .reading import decoded_text, parse_json, read_bytes

if TYPE_CHECKING:
    from zipfile import ZipFile

ARCHIVES = (".zip", ".jar")
_BLOCK_MODEL = re.compile(r"(?s)(?P<pack>.*/|)assets/(?P<namespace>[^/]+)/models/block/(?P<name>.+)\.json")


class BlockModelPath(NamedTuple):
    pack: Path  # The folder that holds `assets`.
    namespace: str
    name: str  # With its folders below `block`.

    @classmethod
    def of(cls, path: Path) -> "BlockModelPath | None":
        found = _BLOCK_MODEL.fullmatch(path.as_posix())
        return cls(Path(found["pack"]), found["namespace"], found["name"]) if found else None


def is_an_archive(path: Path) -> bool:
    return path.suffix.lower() in ARCHIVES and os.path.isfile(path)  # noqa: PTH113


@dataclass
class ResourcePacks:
    """The packs of one kit. Each is the folder that holds `assets`, and an earlier one lies over a later one."""

    stack: Sequence[Path] = ()
    inputs: set[Path] = field(default_factory=set)  # The files on disk that were read or looked for.
    _archives: dict[Path, "ZipFile"] = field(default_factory=dict)
    _parsed: dict[Path, Any] = field(default_factory=dict)
    _found: dict[tuple[str, Path], Path | None] = field(default_factory=dict)
    _unpacked: int = 0

    def files_in(self, archive: Path) -> list[Path]:
        names = (name for name in self._archive(archive).namelist() if not name.startswith(("/", "__MACOSX")))
        return [archive / name for name in sorted(names) if not re.search(r"(^|/)\.|[\\:]", name)]

    def top_of(self, pack: Path) -> Path:
        """Return the folder that holds `assets`. An archive often wraps it in one more."""
        names = self._archive(pack).namelist() if is_an_archive(pack) else ()
        tops = (found[1] for name in names if (found := re.match(r"([^/.:\\][^/:\\]*/|)assets/", name)))
        return pack / min(tops, key=len, default="")

    def find(self, inside: str, own_pack: Path) -> Path | None:
        if (inside, own_pack) not in self._found:
            packs = self.stack if own_pack in self.stack else (own_pack, *self.stack)
            self._found[inside, own_pack] = next(filter(self.has, (pack / inside for pack in packs)), None)
        return self._found[inside, own_pack]

    def has(self, path: Path) -> bool:
        if archive := self._archive_around(path):
            return path.relative_to(archive).as_posix() in self._archive(archive).NameToInfo
        return os.path.isfile(path)  # noqa: PTH113 (A name may be too long for `Path`.)

    def read(self, path: Path) -> bytes:
        archive = self._archive_around(path)
        self.inputs.add(archive or path)
        if archive is None:
            data = read_bytes(path, limits.TEXT_BYTES + 1)
            _check_size(len(data), limits.TEXT_BYTES, path)
            return data
        from zipfile import BadZipFile

        member = self._archive(archive).getinfo(path.relative_to(archive).as_posix())
        _check_size(member.file_size, limits.TEXT_BYTES, path)
        self._unpacked += member.file_size
        _check_size(self._unpacked, limits.UNPACKED_BYTES, archive)
        try:
            with self._archive(archive).open(member) as file:
                return file.read(member.file_size + 1)
        except (BadZipFile, zlib.error, EOFError, OSError, RuntimeError, ValueError) as error:
            raise refusal(
                "unreadable", path, f"It cannot be unpacked: {error}.", "Pack it again, with no password."
            ) from None

    def parsed(self, path: Path) -> Any:
        if path not in self._parsed:
            self._parsed[path] = parse_json(decoded_text(self.read(path), path), path)
        return self._parsed[path]

    def _archive_around(self, path: Path) -> Path | None:
        if not re.search(r"(?i)\.(zip|jar)[/\\]", str(path)):
            return None
        return next((each for each in path.parents if each in self._archives or is_an_archive(each)), None)

    def _archive(self, path: Path) -> "ZipFile":
        """It is held in memory, so that no file stays open while the artist saves over it."""
        from zipfile import BadZipFile, ZipFile

        if path not in self._archives:
            _check_size(path.stat().st_size, limits.UNPACKED_BYTES, path)
            try:
                self._archives[path] = ZipFile(io.BytesIO(read_bytes(path)))
            except (BadZipFile, ValueError, NotImplementedError):
                raise refusal("unreadable", path, "This is not a whole .zip.", "Download or pack it again.") from None
        return self._archives[path]


def _check_size(size: int, most: int, place: Path) -> None:
    if size > most:
        raise refusal(
            "too-large", place, f"It holds more than {most >> 20:,} MB.", "Leave out what the kit does not need."
        )
