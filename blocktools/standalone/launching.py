"""Running the same command again inside Blender.

The two talk over a connection within this machine, since nothing else reaches every Blender: Flatpak's has a
temporary folder of its own, and the launcher of the Microsoft Store's passes on no pipes.
"""

import json
import os
import secrets
import socket
import subprocess
import sys
import tempfile
from collections.abc import Sequence
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import Any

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
    with tempfile.TemporaryFile() as log:
        try:
            request = {"argv": list(argv), "folder": str(Path.cwd()), "terminal": sys.stderr.isatty()}
            answer = _ask(blender, request, log.fileno())
        except OSError as error:
            raise refusal("blender-failed", source, f"{blender} cannot be run: {reason_for(error)}.", _REMEDY) from None
        if answer is None:
            log.seek(0)
            printed = log.read().decode(errors="replace").strip()[-2000:]
            raise refusal("blender-failed", source, f"{blender} stopped before it was done:\n{printed}\n", _REMEDY)
    sys.stderr.write(answer["stderr"])
    sys.stdout.write(answer["stdout"])
    return int(answer["status"])


def _ask(blender: str, request: dict[str, Any], log: int) -> Any:
    """None if Blender ends without an answer. It ends at once if we do, since that closes the connection."""
    with ExitStack() as stack:
        server, password = stack.enter_context(socket.create_server(("127.0.0.1", 0))), secrets.token_hex()
        environment = os.environ | {"BLOCKTOOLS_CALLER": f"{server.getsockname()[1]} {password}"}
        process = subprocess.Popen(
            [blender, *_OPTIONS], stdin=subprocess.DEVNULL, stdout=log, stderr=log, env=environment
        )
        server.settimeout(0.05)
        while process.poll() is None:
            with suppress(TimeoutError, ConnectionError):
                connection = stack.enter_context(server.accept()[0])
                connection.settimeout(10)
                lines = stack.enter_context(connection.makefile("rb"))
                if lines.readline(100).strip() == password.encode():  # Any program here can connect.
                    connection.settimeout(None)
                    connection.sendall(json.dumps(request).encode() + b"\n")
                    while (answer := lines.readline()).startswith(b'"') and answer.endswith(b"\n"):
                        print(json.loads(answer), end="", file=sys.stderr, flush=True)
                    process.wait()
                    return json.loads(answer) if answer.endswith(b"\n") else None
    return None
