"""`blocktools export` and `blocktools level`."""

from argparse import Namespace
from collections.abc import Callable

from .. import pipeline
from ..files.paths import expanded
from ..pipeline import LastLook, Plan
from .host import Host
from .jobs import load_jobs, part_levels, planner_for, sources_of
from .reporting import print_report


def run_export(arguments: Namespace, host: Host) -> int:
    def export(last_look: LastLook) -> list[Plan]:
        jobs = load_jobs(sources_of(arguments), arguments, host)
        return pipeline.export(jobs, planner_for(jobs, [], arguments, host), last_look)

    return _run(export, arguments, host)


def run_level(arguments: Namespace, host: Host) -> int:
    def export(last_look: LastLook) -> list[Plan]:
        sources, levels = part_levels(sources_of(arguments))
        jobs = load_jobs(sources, arguments, host, for_levels=True)
        return pipeline.export(jobs, planner_for(jobs, levels + expanded(arguments.level), arguments, host), last_look)

    return _run(export, arguments, host)


def _run(export: Callable[[LastLook], list[Plan]], arguments: Namespace, host: Host) -> int:
    if arguments.watch:
        from .watching import watch

        return watch(export, arguments, host)
    for plan in export(lambda _: None):
        print_report(plan)
    return 0
