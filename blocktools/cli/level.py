"""`blocktools level`."""

from argparse import Namespace

from .. import pipeline
from ..kit.findings import InputError, listing, stop_on_errors
from ..levels import read_level
from ..levels.exporting import export_level, placeable_tags
from .arguments import UsageError
from .host import Host
from .reporting import print_report
from .sources import load_kits


def run_level(arguments: Namespace, host: Host) -> int:
    kits = load_kits(arguments.sources, arguments, host)
    if len(kits) > 1:
        raise UsageError(f"a level is built from one kit; pick it with --kit: {listing([kit.name for kit, _ in kits])}")
    ((kit, settings),) = kits
    checked = pipeline.check(kit, settings)  # This settles the tags that the source does not give.
    try:
        level = read_level(arguments.level, placeable_tags(checked.kit), host.curve_reader())
    except InputError as error:
        raise InputError(checked.findings + error.findings) from None
    stop_on_errors(checked.findings)
    report = export_level(kit, level, settings, arguments.bake)
    print_report(report.kit)
    print(report)
    return 0
