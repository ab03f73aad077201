"""`blocktools level`."""

from argparse import Namespace

from ..kit.findings import UsageError, listing
from ..levels import read_level
from ..levels.exporting import export_level, read_for
from .host import Host
from .reporting import print_report
from .sources import load_kits


def run_level(arguments: Namespace, host: Host) -> int:
    kits = load_kits(arguments.sources, arguments, host)
    if len(kits) > 1:
        raise UsageError(f"a level is built from one kit; pick it with --kit: {listing([kit.name for kit, _ in kits])}")
    ((kit, settings),) = kits
    level = read_for(kit, settings, lambda tags: read_level(arguments.level, tags, host.curve_reader()))
    report = export_level(kit, level, settings, arguments.bake)
    print_report(report.kit)
    print(report)
    return 0
