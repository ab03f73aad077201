"""What is said once of a whole pack, and not of each of its files."""

import os
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path

from ..base.shown_paths import shown_path
from ..image import images
from ..kit.findings import Finding, counted, listing
from ..kit.model_file import PassedOver
from ..tiles.tints import GRASS

_MISSED = ("animations", "material variants", "lines and points")  # These may be what the model was bought for.


def passed_over_findings(by_file: Mapping[Path, PassedOver], root: Path) -> Iterator[Finding]:
    """Yield a finding for each kind of thing that the files hold, and that is not exported."""
    names: dict[str, dict[str, None]] = defaultdict(dict)
    files = defaultdict(list)
    for path, passed_over in by_file.items():
        for kind, own in passed_over.names.items():
            names[kind] |= own
            files[kind].append(path)
    for kind, paths in files.items():
        cause = f"Its {kind} are left out: {listing(list(names[kind]))}."
        if len(paths) > 1:
            cause += f" They are in {listing([path.name for path in paths], 3)}."
        place = shown_path(root if len(paths) > 1 else paths[0])
        yield Finding("passed-over", place, cause, "", "warning" if kind in _MISSED else "note")


def lacking_findings(lacking: Mapping[str, str], root: Path) -> Iterator[Finding]:
    """`lacking` has, by the name of each block model that is skipped, a parent or an image that no pack has."""
    if lacking:
        cause = (
            f"It lacks the parents or images of {counted(len(lacking), 'block model')}, which are left out: "
            f"{listing(list(lacking), 5)}. They need {listing(list(dict.fromkeys(lacking.values())), 5)}."
        )
        remedy = 'Add a pack that has those, with beneath = "other.zip" in a kit file or with --beneath.'
        yield Finding("skipped", shown_path(root), cause, remedy, "warning")


def tint_findings(names: list[str], root: Path) -> Iterator[Finding]:
    if names:
        cause = f"These models have faces that a game colours, and that may be grey without: {listing(names)}."
        remedy = f'Give each tint = "{GRASS}" or another in a kit file. `blocktools init` writes one.'
        yield Finding("no-tint", shown_path(root), cause, remedy, "note")


def outside_images(inputs: Iterable[Path], sources: Iterable[Path], root: Path) -> Iterator[Finding]:
    """Warn of images that the models take from outside the pack, since a model can name any file on this machine."""
    folders = [each if each.is_dir() else each.parent for each in map(_whole, (root, *sources))]
    paths = (_whole(path) for path in inputs if path.suffix.lower() in (*images.SUFFIXES, *images.OTHER_SUFFIXES))
    if outside := sorted({path.name for path in paths if not any(map(path.is_relative_to, folders))}):
        cause = f"Its models show images from outside this folder, which go into the export: {listing(outside)}."
        remedy = "If they belong to the pack, export a folder that holds them too."
        yield Finding("outside-image", shown_path(root), cause, remedy, "warning")


def _whole(path: Path) -> Path:
    return Path(os.path.abspath(path))  # noqa: PTH100 (A link keeps its own place.)
