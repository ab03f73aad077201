"""Which file a level in the output folder was built from, so that another level of that name does not replace it."""

from collections.abc import Iterable, Iterator
from os.path import lexists
from pathlib import Path

from ..base.shown_paths import shown_path
from ..files.paths import SOMEWHERE, public_path, written_path
from ..files.writing import checksum_of
from ..kit.findings import Answer, Finding
from .kept_levels import rebuild_or_delete
from .listings import Listing
from .ownership import Folder


def source_fact(path: Path | None, lock: Path) -> dict[str, str]:
    """Return `source` for a level's JSON: its path from the lock's folder. A checksum stands for private folders."""
    if path is None:
        return {}
    path, folder = path.resolve(), lock.resolve().parent
    written = written_path(path, folder)
    if path.is_relative_to(folder) or public_path(path, folder) == written:
        return {"source": written}
    return {"source": f"{SOMEWHERE}{checksum_of([written.encode(errors='replace')])}/{path.name}"}


def other_source(folder: Folder, earlier: Listing, path: Path | None, lock: Path) -> list[Finding]:
    source = str(earlier.document.get("source", ""))
    if path is None or source in ("", source_fact(path, lock)["source"]):
        return []
    # For a level of an exported kit, the lock's place is not known. It mostly lies above the output folder.
    starts = [lock.resolve().parent, folder.path.resolve(), *folder.path.resolve().parents]
    if source.startswith(SOMEWHERE):
        is_free = any(source == source_fact(path, start / lock.name)["source"] for start in starts)
    else:
        is_free = _found(source, starts) in (None, path.resolve())
    if is_free:
        return []
    cause = f"It is the level of {source}, which {shown_path(path)} would replace."
    remedy = "Give one of them a `name` of its own, or another file name. --overwrite replaces it."
    return [
        Finding("would-overwrite", shown_path(folder.path / earlier.name), cause, remedy, answers=(Answer.OVERWRITE,))
    ]


def gone_sources(folder: Folder, levels: Iterable[Listing], lock: Path) -> Iterator[Finding]:
    for level in levels:
        source = str(level.document.get("source", ""))
        if not source.startswith(SOMEWHERE) and not _found(source, [lock.resolve().parent, folder.path.resolve()]):
            cause = f"It was built from {source}, which is gone."
            yield Finding(
                "stale-files", str(folder.path / level.name), cause, rebuild_or_delete(level, folder), "warning"
            )


def _found(source: str, starts: list[Path]) -> Path | None:
    """Return the file if it is still there, as seen from the first of those folders that has it."""
    return next(((start / source).resolve() for start in starts if lexists(start / source)), None)
