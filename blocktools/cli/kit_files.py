"""`blocktools init` on a folder of models."""

from collections import Counter
from pathlib import Path

import numpy as np

from ..base.arrays import usual_size
from ..files.paths import written_path
from ..files.toml import toml_key, toml_lines
from ..files.writing import write_file
from ..ids import lockfile
from ..ids.lock import Lock
from ..ids.model_keys import rekeyed
from ..ids.name_checks import check_names
from ..kit.findings import counted, stop_on_errors
from ..sources.models import read_models
from ..sources.selection import Selection
from .host import Host


def init_models(folder: Path, target: Path, unit: float | None, host: Host) -> int:
    name = folder.resolve().stem if target.name == "blocks.toml" else target.stem
    lock_path = target.with_name(lockfile.file_name(name))
    kit = read_models([folder], Selection(name=name, lock=lock_path), host)
    stop_on_errors(kit.findings)
    if not lock_path.exists() and kit.folder and (earlier := kit.folder / lock_path.name).exists():
        lock_path = earlier  # The folder has been exported by itself, and keeps its ids.
    lock = rekeyed(lockfile.read(lock_path), kit.pieces, lock_path) if lock_path.exists() else Lock()
    pieces = [pair for pair in zip(kit.pieces, check_names(kit, lock)[0].pieces) if not pair[0].made_for]
    low, high = kit.geometry.bounds
    head = {"name": name, "models": written_path(folder.resolve(), target.resolve().parent)}
    unit = unit or usual_size(np.nan_to_num(high - low)[:, :2].max(axis=1))
    namesakes = Counter(piece.name for piece, _ in pieces)
    tags = {
        (piece.source if namesakes[piece.name] > 1 else piece.name): {"tag": tagged.tag}
        for piece, tagged in pieces
        if tagged.auto
    }
    text = toml_lines(head | {"unit": unit})
    if lock_path.parent.resolve() != target.parent.resolve():
        text += "\n[export]\n" + toml_lines({"lock": written_path(lock_path.resolve(), target.resolve().parent)})
    write_file(target, f"{text}\n[pieces]\n{toml_lines(tags, max(map(len, map(toml_key, tags)), default=0))}".encode())
    print(f"{name}: {counted(len(pieces), 'model')} with a unit of {unit:g} in {target}")
    return 0


def lock_beside(source: Path, kit_name: str) -> Lock:
    path = source.with_name(lockfile.file_name(kit_name))
    return lockfile.read(path) if path.exists() else Lock()
