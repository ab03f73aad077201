"""Finding an image that a bought model names by a path on its maker's computer."""

import os
from collections import defaultdict
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path, PureWindowsPath

from .names import folded
from .reading import read_bytes


@dataclass
class StrayImages:
    root: Path  # The pack's folder, or its only model.

    def find(self, named: str, model: Path) -> Path | None:
        """Return the pack's file of that name. Of several that differ, take the one nearest to the model, if one is."""
        by_nearness = defaultdict(list)
        for path in self._files.get(folded(PureWindowsPath(named).name), ()):
            shared = set(path.parents) & set(model.absolute().parents)
            by_nearness[-len(shared), len(path.parents)].append(path)
        nearest = by_nearness[min(by_nearness)] if by_nearness else []
        is_clear = len(nearest) == 1 or len({read_bytes(path) for path in nearest}) == 1
        return nearest[0] if is_clear else None

    @cached_property
    def _files(self) -> dict[str, list[Path]]:
        files = defaultdict(list)
        for folder, folders, names in os.walk(self.root if self.root.is_dir() else self.root.parent):
            folders[:] = [name for name in folders if self.root.is_dir() and not name.startswith((".", "__MACOSX"))]
            for name in names:
                files[folded(name)].append(Path(folder, name))
        return files
