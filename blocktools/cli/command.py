"""From arguments to an exit status. It also runs inside Blender, which then hands in its own Host."""

from collections.abc import Sequence

from ..files.system_errors import spelling
from ..kit.findings import InputError, UsageError
from . import reporting
from .arguments import build_parser
from .host import Host, NeedsBlender
from .streams import print_in_utf_8


def main(argv: Sequence[str], host: Host) -> int:
    """Run the command, and return its exit status: 0 if done, 1 if the input has errors, 2 for wrong usage."""
    print_in_utf_8()
    parser = build_parser(host.has_viewer)
    try:
        arguments = parser.parse_args(argv)
        try:
            with spelling():
                return int(arguments.run(arguments, host))
        except NeedsBlender as needed:
            # A watch that has exported once must not start the ids afresh again.
            rest = [each for each in argv if each != "--new-lock" or arguments.new_lock]
            return host.run_in_blender(rest, needed.source)
        except UsageError as error:
            arguments.parser.error(str(error))
            raise
    except InputError as error:
        reporting.print_failure(error.findings, getattr(arguments, "json", False))
        return 1
    except SystemExit as stop:  # How argparse ends. Blender would swallow it in a command.
        return int(stop.code or 0)
