"""From the command's arguments to kits and their settings."""

from argparse import Namespace
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from ..files.names import safe_name
from ..files.paths import expanded
from ..ids import lockfile
from ..kit.findings import UsageError, listing, refusal
from ..kit.model import Kit
from ..kit.options import options_of
from ..pipeline import Job, Plan, Planner, plan_kit
from ..settings import BuildSettings, Settings
from ..sources.registry import kind_of, read_kits
from ..sources.selection import Selection
from .host import Host


def selection_of(arguments: Namespace) -> Selection:
    names = ("kit", "name", "split", "exclude", "unit", "lock", "beneath")
    return Selection(**{name: getattr(arguments, name) for name in names})


def sources_of(arguments: Namespace) -> list[Path]:
    paths = (path for pattern in arguments.sources for path in expanded(pattern))
    return list({path.absolute(): path for path in paths if not path.name.endswith(lockfile.SUFFIX)}.values())


def part_levels(paths: list[Path]) -> tuple[list[Path], list[Path]]:
    """Part the paths into the sources and the levels that follow them."""
    count = len(paths)
    while count > 1 and _is_level(paths[count - 1]):
        count -= 1
    return paths[:count], paths[count:]


def _is_level(path: Path) -> bool:
    from ..levels.text.level_reader import is_level_file  # Here, so that a plain export starts sooner.

    return is_level_file(path) if kind_of(path) == "block set" else not (kind_of(path) or path.is_dir())


def planner_for(jobs: list[Job], levels: list[Path], arguments: Namespace, host: Host) -> Planner:
    """Plan each kit with the levels that the command names, or else with those that its .blend lists."""
    if not levels:
        return partial(_plan_with_listed_levels, host, arguments)
    if len(jobs) > 1:
        raise UsageError(f"a level is built from one kit; pick it with --kit: {listing([kit.name for kit, _ in jobs])}")
    from ..levels import read_level
    from ..levels.exporting import LevelJob, plan_with_levels

    flags = _flags(arguments, BuildSettings)
    read = partial(read_level, curves=host.curve_reader())
    return partial(
        plan_with_levels, jobs=[LevelJob(partial(read, path), flags, path=path) for path in dict.fromkeys(levels)]
    )


def _plan_with_listed_levels(host: Host, arguments: Namespace, kit: Kit, settings: Settings) -> Plan:
    every = arguments.levels  # True for --levels, False for --no-levels, and None for those that are ticked.
    listed = [] if every is False else host.listed_levels(kit, every=bool(every))
    if not listed:
        return plan_kit(kit, settings)
    from ..levels.exporting import plan_with_levels

    flags = _flags(arguments, BuildSettings)
    return plan_with_levels(kit, settings, [replace(job, settings={**job.settings, **flags}) for job in listed])


def _flags(arguments: Namespace, declaring: type) -> dict[str, Any]:
    """Return those options of the dataclass that the command has given."""
    values = {name: getattr(arguments, name) for name in options_of(declaring, saved_only=False)}
    return {name: value for name, value in values.items() if value is not None}


def load_jobs(sources: list[Path], arguments: Namespace, host: Host, for_levels: bool = False) -> list[Job]:
    kits = _read(sources, replace(selection_of(arguments), is_for_levels=for_levels), host)
    flags = _flags(arguments, Settings)
    if len(kits) > 1 and "lock" in flags:
        raise UsageError("--lock serves one kit, and there are several; pick one with --kit")
    if flags.get("locked") and flags.get("new_lock"):
        raise UsageError("--locked and --new-lock do not go together")
    loaded = []
    for kit in kits:
        kit = replace(kit, unit=arguments.unit or kit.unit)
        if "lock" in flags:  # What a .blend remembers is about its own lock.
            kit = replace(kit, remembered_lock="")
        own_folder = {"output": flags["output"] / safe_name(kit.name)} if len(kits) > 1 and "output" in flags else {}
        loaded.append((kit, Settings.for_kit(kit, **(flags | own_folder))))
    locks: dict[str, Kit] = {}
    for kit, settings in loaded:
        if (other := locks.setdefault(str(settings.lock.resolve()).casefold(), kit)) is not kit:
            cause = f'The kits "{other.name}" and "{kit.name}" would share this lock.'
            raise refusal("repeated-kit", settings.lock, cause, "Give them different names.")
    return loaded


def _read(sources: list[Path], selection: Selection, host: Host) -> list[Kit]:
    if not sources and host.open_blend():
        return host.read_blend(None, selection.kit)
    if not sources and not Path("blocks.toml").exists():
        raise UsageError("there is no blocks.toml here; name a source, or make one with `blocktools init`")
    return read_kits(sources or [Path("blocks.toml")], selection, host)
