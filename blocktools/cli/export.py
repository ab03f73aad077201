"""`blocktools export` and `blocktools level`."""

from argparse import Namespace
from functools import partial

from .. import pipeline
from ..kit.findings import UsageError, listing
from .host import Host
from .jobs import load_jobs, sources_of
from .reporting import print_report


def run_export(arguments: Namespace, host: Host) -> int:
    for plan in pipeline.export(load_jobs(sources_of(arguments), arguments, host)):
        print_report(plan)
    return 0


def run_level(arguments: Namespace, host: Host) -> int:
    from ..levels import read_level  # Here, so that a plain export starts sooner.
    from ..levels.exporting import plan_with_levels

    jobs = load_jobs(sources_of(arguments), arguments, host)
    if len(jobs) > 1:
        raise UsageError(f"a level is built from one kit; pick it with --kit: {listing([kit.name for kit, _ in jobs])}")
    readers = [partial(read_level, arguments.level, curves=host.curve_reader())]
    print_report(*pipeline.export(jobs, partial(plan_with_levels, readers=readers, bake=arguments.bake)))
    return 0
