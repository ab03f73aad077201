"""`blocktools export` and `blocktools level`."""

from argparse import Namespace

from .. import pipeline
from ..files.paths import expanded
from .host import Host
from .jobs import load_jobs, part_levels, planner_for, sources_of
from .reporting import print_report


def run_export(arguments: Namespace, host: Host) -> int:
    for plan in pipeline.export(load_jobs(sources_of(arguments), arguments, host)):
        print_report(plan)
    return 0


def run_level(arguments: Namespace, host: Host) -> int:
    sources, levels = part_levels(sources_of(arguments))
    jobs = load_jobs(sources, arguments, host, for_levels=True)
    print_report(*pipeline.export(jobs, planner_for(jobs, levels + expanded(arguments.level), arguments, host)))
    return 0
