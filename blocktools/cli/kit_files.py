"""`blocktools init` on a folder of models."""

from collections import Counter
from dataclasses import replace
from pathlib import Path
from typing import Any

from ..base.shown_paths import shown_path
from ..files.paths import written_path
from ..files.writing import write_file
from ..ids import lockfile
from ..ids.lock import Lock
from ..ids.model_keys import rekeyed
from ..ids.name_checks import check_names
from ..kit.findings import counted, listing, stop_on_errors
from ..kit.model import Kit
from ..sources.advice import advice_on, joined_rules
from ..sources.kit_file import kit_file_text
from ..sources.models import read_models
from ..sources.selection import Selection
from ..sources.standing import Advice, unit_of
from .host import Host


def init_models(folder: Path, target: Path, unit: float | None, host: Host) -> int:
    name = folder.resolve().stem if target.name == "blocks.toml" else target.stem
    own_lock = target.with_name(lockfile.file_name(name))
    kit = read_models([folder], Selection(name=name, lock=own_lock), host)
    stop_on_errors(kit.findings)
    lock_path = own_lock
    if not own_lock.exists() and kit.folder and (kit.folder / own_lock.name).exists():
        lock_path = kit.folder / own_lock.name  # The folder has been exported by itself, and keeps its ids.
    unit = unit or unit_of(kit)
    advice = advice_on(replace(kit, unit=unit))

    home = target.resolve().parent
    head = {"name": name, "models": written_path(folder.resolve(), home), "unit": unit}
    export = {} if lock_path.parent.resolve() == home else {"lock": written_path(lock_path.resolve(), home)}
    write_file(target, kit_file_text(head, export, _rules(kit, _proposed_tags(kit, lock_path), advice)).encode())

    models = sum(not piece.made_for for piece in kit.pieces)
    print(f"{name}: {counted(models, 'model')} with a unit of {unit:g} in {shown_path(target)}")
    for each in advice:
        names = [piece.name for piece in kit.pieces if piece.source in each.rules]
        print(f"{each.why.rstrip('.')}: {listing(names)}." if names else each.why)
    return 0


def _rules(kit: Kit, tags: dict[str, dict[str, Any]], advice: list[Advice]) -> list[tuple[str, dict[str, Any]]]:
    """Return each model's rule under the first advice that it has, and then the other models' tags."""
    namesakes = Counter(piece.name for piece in kit.pieces if not piece.made_for)
    keys = {piece.source: piece.name for piece in kit.pieces if namesakes[piece.name] == 1}
    tagging = Advice("", tags)
    unwritten = joined_rules([tagging, *advice])
    groups = []
    for why, rules in (*advice, tagging):
        if group := {keys.get(source, source): unwritten.pop(source) for source in rules if source in unwritten}:
            groups.append((why, group))
    return groups


def _proposed_tags(kit: Kit, lock_path: Path) -> dict[str, dict[str, str]]:
    """Return a rule for each model whose name holds no tag, with the tag that an export would give it."""
    lock = rekeyed(lockfile.read(lock_path), kit.pieces, lock_path) if lock_path.exists() else Lock()
    tagged_kit, _ = check_names(kit, lock)
    pairs = zip(kit.pieces, tagged_kit.pieces)
    return {piece.source: {"tag": tagged.tag} for piece, tagged in pairs if tagged.auto and not piece.made_for}


def lock_beside(source: Path, kit_name: str) -> Lock:
    path = source.with_name(lockfile.file_name(kit_name))
    return lockfile.read(path) if path.exists() else Lock()
