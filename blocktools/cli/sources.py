"""From the command's arguments to kits and their settings."""

from argparse import Namespace
from dataclasses import fields
from pathlib import Path

from ..blocks.source import read_kit
from ..files.names import safe_name
from ..files.paths import expanded
from ..kit.findings import UsageError, refusal
from ..kit.model import Kit
from ..settings import Settings
from .host import Host


def load_kits(sources: list[Path], arguments: Namespace, host: Host) -> list[tuple[Kit, Settings]]:
    kits = _read(sources, arguments, host)
    flags = {field.name: value for field in fields(Settings) if (value := getattr(arguments, field.name)) is not None}
    if len(kits) > 1 and "lock" in flags:
        raise UsageError("--lock serves one kit, and there are several; pick one with --kit")
    if flags.get("locked") and flags.get("new_lock"):
        raise UsageError("--locked and --new-lock do not go together")
    loaded = []
    for kit in kits:
        own_folder = {"output": flags["output"] / safe_name(kit.name)} if len(kits) > 1 and "output" in flags else {}
        loaded.append((kit, Settings.for_kit(kit, **(flags | own_folder))))
    locks: dict[str, Kit] = {}
    for kit, settings in loaded:
        if (other := locks.setdefault(str(settings.lock.resolve()).casefold(), kit)) is not kit:
            cause = f'The kits "{other.name}" and "{kit.name}" would share this lock.'
            raise refusal("repeated-kit", settings.lock, cause, "Give them different names.")
    return loaded


def _read(sources: list[Path], arguments: Namespace, host: Host) -> list[Kit]:
    if not sources:
        if host.has_scene():
            return host.read_blend(None, arguments.kit)
        sources = [Path("blocks.toml")]
        if not sources[0].exists():
            raise UsageError("there is no blocks.toml here; name a source, or make one with `blocktools init`")
    sources = [each for source in sources for each in expanded(source)]
    for source in sources:
        if not source.exists():
            raise refusal("missing-file", source, "There is no such file or folder.", "Check the path.")
    block_sets = [source for source in sources if source.suffix.lower() == ".toml"]
    for_models = arguments.name or arguments.split or arguments.exclude
    if block_sets:
        if block_sets != sources or for_models:
            raise UsageError("block sets do not go with other sources, or with --name, --split and --exclude")
        kits = [read_kit(source, host.decode) for source in sources]
        if not (picked := [kit for kit in kits if arguments.kit in (None, kit.name)]):
            raise UsageError(f'--kit: no block set is named "{arguments.kit}"')
        return picked
    if len(sources) == 1 and sources[0].suffix.lower() == ".blend" and not for_models:
        return host.read_blend(sources[0], arguments.kit)
    if arguments.kit:
        raise UsageError("--kit picks a kit in one .blend; a kit of model files is named with --name")
    return [host.read_models(sources, arguments)]
