"""A Blender that is started for one command. This module imports little, since Blender cannot start before it.

The two talk over a connection within this machine, since nothing else reaches every Blender: Flatpak's has a
temporary folder of its own, and the launcher of the Microsoft Store's passes on no pipes.
"""

import json
import os
import socket
import subprocess
import sys
import tempfile
from collections.abc import Mapping
from contextlib import ExitStack, suppress
from pathlib import Path

from .finding_blender import find_blender

_SCRIPT = Path(__file__).with_name("launched.py")
_OPTIONS = ("--background", "--factory-startup", "--disable-autoexec", "--python", str(_SCRIPT))


class Blender:
    """A Blender that starts at once, if there is one. It ends when we do, since that closes the connection."""

    def __init__(self) -> None:
        self.program = find_blender()
        self.has_called = False
        self.log = ""
        self.failure: OSError | None = None  # Why it could not be started.
        self._stack = ExitStack()
        self._password = os.urandom(32).hex()
        if self.program:
            try:
                self._start(self.program)
            except OSError as error:
                self.failure = error
                self._stack.close()

    def _start(self, program: str) -> None:
        self._log = log = self._stack.enter_context(tempfile.TemporaryFile())  # noqa: SIM115
        self._server = self._stack.enter_context(socket.create_server(("127.0.0.1", 0)))
        variables = os.environ | {"BLOCKTOOLS_CALLER": f"{self._server.getsockname()[1]} {self._password}"}
        command = [program, *_OPTIONS]
        self._process = subprocess.Popen(command, stdin=subprocess.DEVNULL, stdout=log, stderr=log, env=variables)

    def ask(self, request: Mapping[str, object]) -> int | None:
        """Have Blender run the command, and return its status. If it ends without one, `log` has what it printed."""
        with self._stack:
            connection = self._connection(request)
            self.has_called = connection is not None
            try:
                status = _relay(connection) if connection else None
            except KeyboardInterrupt:
                self._stack.close()
                with suppress(subprocess.TimeoutExpired):  # So that the prompt comes back when all has ended.
                    self._process.wait(10)
                raise
            if status is None:
                self._log.seek(0)
                self.log = self._log.read().decode(errors="replace")
            return status

    def _connection(self, request: Mapping[str, object]) -> socket.socket | None:
        """Wait for Blender to call, send it the request, and return the connection. Return None if it ends first."""
        self._server.settimeout(0.05)
        while self._process.poll() is None:
            with suppress(TimeoutError, ConnectionError):
                connection = self._stack.enter_context(self._server.accept()[0])
                connection.settimeout(10)
                password = self._stack.enter_context(connection.makefile("rb")).readline(100).strip()
                if password == self._password.encode():  # Any program here can connect.
                    connection.sendall(json.dumps(request).encode() + b"\n")
                    return connection
        return None


def _relay(connection: socket.socket) -> int | None:
    """Print what Blender sends, and return the status.

    This waits in short steps, since Windows lets no Ctrl+C through to a blocked socket.
    """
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
