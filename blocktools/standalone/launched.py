"""The script that launching.py has Blender run. It calls back for the command, and answers with what that printed."""

import importlib
import importlib.util
import json
import os
import socket
import sys
from contextlib import redirect_stderr, redirect_stdout, suppress
from io import StringIO
from pathlib import Path
from threading import Thread


class _Errors(StringIO):
    """If the caller is in a terminal, it gets each part at once, so that progress shows."""

    def __init__(self, caller: socket.socket | None) -> None:
        super().__init__()
        self.caller = caller

    def isatty(self) -> bool:
        return self.caller is not None

    def write(self, text: str) -> int:
        if self.caller is None:
            return super().write(text)
        self.caller.sendall(json.dumps(text).encode() + b"\n")
        return len(text)


def main() -> None:
    port, password = os.environ["BLOCKTOOLS_CALLER"].split()
    caller = socket.create_connection(("127.0.0.1", int(port)))
    caller.sendall(password.encode() + b"\n")
    request = json.loads(caller.makefile("rb").readline())
    Thread(target=_end_with, args=[caller], daemon=True).start()
    os.chdir(request["folder"])

    # The package is loaded by its path. The folder around it may hold a NumPy for another Python than Blender's.
    spec = importlib.util.spec_from_file_location("blocktools", Path(__file__).parent.parent / "__init__.py")
    assert spec is not None
    sys.modules["blocktools"] = importlib.util.module_from_spec(spec)
    host = importlib.import_module("blocktools.blender.host")
    with (
        redirect_stdout(StringIO()) as stdout,
        redirect_stderr(_Errors(caller if request["terminal"] else None)) as stderr,
    ):
        status = host.run_command(request["argv"])
    answer = {"status": status, "stdout": stdout.getvalue(), "stderr": stderr.getvalue()}
    caller.sendall(json.dumps(answer).encode() + b"\n")


def _end_with(caller: socket.socket) -> None:
    """A command that was stopped must not go on to write."""
    with suppress(ConnectionError):
        caller.recv(1)
    os._exit(1)


if __name__ == "__main__":
    main()
