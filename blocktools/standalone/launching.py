"""Running the same command again inside Blender.

The two talk over a connection within this machine, since nothing else reaches every Blender: Flatpak's has a
temporary folder of its own, and the launcher of the Microsoft Store's passes on no pipes.
"""

import json
import os
import socket
import subprocess
import sys
import tempfile
from collections.abc import Sequence
from contextlib import ExitStack, suppress
from functools import partial
from pathlib import Path
from typing import Any

from ..files.changes import stamps_of, wait_for_change
from ..files.refusals import reason_for
from ..kit.findings import refusal
from .finding_blender import find_blender, named_blender

_SCRIPT = Path(__file__).with_name("launched.py")
_OPTIONS = ("--background", "--factory-startup", "--disable-autoexec", "--python", str(_SCRIPT))
_REMEDY = "Install Blender 4.2 or newer, and set BLENDER to its program if it is not on PATH."


def run_in_blender(argv: Sequence[str], source: Path) -> int:
    """Passes on what the command prints there, without Blender's own chatter."""
    blender = find_blender()
    if blender is None:
        named = f" at {named_blender()}" if named_blender() else ""
        raise refusal("no-blender", source, f"Reading it needs Blender, which was not found{named}.", _REMEDY)
    request = {"argv": list(argv), "folder": str(Path.cwd()), "terminal": sys.stderr.isatty()}
    is_opened_ahead = source.suffix.lower() == ".blend" and "--watch" not in argv  # A watch looks before it reads.
    request["blend"] = str(source.absolute()) if is_opened_ahead else ""
    pauses = iter((1, 2, 5, 15, 30))  # Seconds, after each crash of a watch.
    while True:
        with tempfile.TemporaryFile() as log:
            status, has_called = _ask(blender, request, log.fileno(), source)
            if status is not None:
                return status
            log.seek(0)
            cause = f"{blender} stopped before it was done:\n{log.read().decode(errors='replace').strip()[-2000:]}\n"
        if not (has_called and "--watch" in argv):
            raise refusal("blender-failed", source, cause, _REMEDY)
        print(f"error [blender-failed] {source}: {cause}Blender will be started again.", file=sys.stderr, flush=True)
        look = partial(stamps_of, [source], bool)
        wait_for_change(look, look(), next(pauses, 60))
        request["argv"] = [each for each in argv if each != "--new-lock"]


def _ask(blender: str, request: dict[str, Any], log: int, source: Path) -> tuple[int | None, bool]:
    """The status, unless Blender ends without one, and whether it has called at all.

    Blender ends at once if we do, since that closes the connection.
    """
    with ExitStack() as stack:
        try:
            server, password = stack.enter_context(socket.create_server(("127.0.0.1", 0))), os.urandom(32).hex()
            environment = os.environ | {"BLOCKTOOLS_CALLER": f"{server.getsockname()[1]} {password}"}
            command = [blender, *_OPTIONS]
            process = subprocess.Popen(command, stdin=subprocess.DEVNULL, stdout=log, stderr=log, env=environment)
        except OSError as error:
            raise refusal("blender-failed", source, f"{blender} cannot be run: {reason_for(error)}.", _REMEDY) from None
        server.settimeout(0.05)
        while process.poll() is None:
            try:
                connection = stack.enter_context(server.accept()[0])
                connection.settimeout(10)
                if stack.enter_context(connection.makefile("rb")).readline(100).strip() != password.encode():
                    continue  # Any program here can connect.
                connection.sendall(json.dumps(request).encode() + b"\n")
            except (TimeoutError, ConnectionError):
                continue
            try:
                return _relay(connection), True
            except KeyboardInterrupt:
                stack.close()
                with suppress(subprocess.TimeoutExpired):  # So that the prompt comes back when all has ended.
                    process.wait(10)
                raise
    return None, False


def _relay(connection: socket.socket) -> int | None:
    """It waits in short steps, since Windows lets no Ctrl+C through to a blocked socket."""
    connection.settimeout(0.2)
    rest = b""
    while True:
        try:
            if not (data := connection.recv(1 << 16)):
                return None
        except TimeoutError:
            continue
        except ConnectionError:
            return None
        *lines, rest = (rest + data).split(b"\n")
        for kind, value in map(json.loads, lines):
            if kind == "status":
                return int(value)
            print(value, end="", file=getattr(sys, kind), flush=True)
