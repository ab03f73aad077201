"""What a lock of version 1 calls a model file."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from pathlib import Path


def keys_of_version_1(inside: Mapping[Path, str], suffixes: Sequence[str]) -> dict[Path, str]:
    """Return each file's key, given its path inside the source.

    Of namesakes, only those of the best format have one.
    """
    namesakes = defaultdict(list)
    for path, key in inside.items():
        namesakes[key.rpartition("/")[2]].append(path)
    keys: dict[Path, str] = {}
    for name, paths in namesakes.items():
        best = min((path.suffix.lower() for path in paths), key=suffixes.index)
        taken = {path: inside[path] for path in paths if path.suffix.lower() == best}
        if len(set(taken.values())) < len(taken):
            taken = {path: f"{path.parent.name}/{path.name}" for path in taken}
        keys |= taken if len(taken) > 1 else dict.fromkeys(taken, name)
    return keys
