"""`blocktools export`."""

from argparse import Namespace

from .. import pipeline
from ..kit.findings import stop_on_errors
from .host import Host
from .reporting import print_report
from .sources import load_kits


def run_export(arguments: Namespace, host: Host) -> int:
    kits = load_kits(arguments.sources, arguments, host)
    if len(kits) > 1:  # An error in one kit stops all of them before anything is written.
        stop_on_errors([finding for kit, settings in kits for finding in pipeline.check(kit, settings).findings])
    for kit, settings in kits:
        print_report(pipeline.export(kit, settings))
    return 0
