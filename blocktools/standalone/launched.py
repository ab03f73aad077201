"""The script that connection.py has Blender run. It calls back for the command, and passes on what that prints."""

import gc
import importlib
import importlib.util
import io
import json
import os
import shutil
import socket
import sys
from contextlib import suppress
from pathlib import Path
from threading import Thread
from typing import NoReturn


class _Stream(io.TextIOBase):
    def __init__(self, caller: socket.socket, name: str, is_terminal: bool) -> None:
        self.caller = caller
        self.name = name
        self.is_terminal = is_terminal

    def isatty(self) -> bool:
        return self.is_terminal

    def write(self, text: str) -> int:
        _send(self.caller, self.name, text)
        return len(text)


def main() -> None:
    gc.set_threshold(200_000)  # Or the collector would walk all of Blender's objects again and again.
    port, password = os.environ["BLOCKTOOLS_CALLER"].split()
    caller = socket.socket()
    caller.connect(("127.0.0.1", int(port)))
    caller.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    caller.sendall(password.encode() + b"\n")
    request = json.loads(caller.makefile("rb").readline())
    Thread(target=_end_with, args=[caller], daemon=True).start()
    os.chdir(request["folder"])

    # The package is loaded by its path. The folder around it may hold a NumPy for another Python than Blender's.
    spec = importlib.util.spec_from_file_location("blocktools", Path(__file__).parent.parent / "__init__.py")
    assert spec is not None
    sys.modules["blocktools"] = importlib.util.module_from_spec(spec)
    importing = Thread(target=_import_ahead)
    importing.start()
    opened = _opened(request["blend"]) if request["blend"] else None
    importing.join()
    host = importlib.import_module("blocktools.blender.host")
    sys.stdout = _Stream(caller, "stdout", False)
    sys.stderr = _Stream(caller, "stderr", request["terminal"])
    status = host.run_command(request["argv"], opened)
    os.chdir(Path.cwd().anchor)  # The caller does not wait for our end, and Windows keeps a folder that is in use.
    _send(caller, "status", status)
    _end()


def _import_ahead() -> None:
    """Import what the command needs while the .blend is being opened. None of this may touch bpy."""
    with suppress(ImportError):
        importlib.import_module("blocktools.cli.export")


def _opened(blend: str) -> Path | None:
    """Open the .blend, and return its path if that worked. Blender lets go of the interpreter's lock meanwhile."""
    with suppress(RuntimeError):  # The command tries again, and names the cause.
        sys.modules["bpy"].ops.wm.open_mainfile(filepath=blend, load_ui=False, use_scripts=False)
        return Path(blend)
    return None


def _send(caller: socket.socket, kind: str, value: object) -> None:
    try:
        caller.sendall(json.dumps([kind, value]).encode() + b"\n")
    except ConnectionError:
        _end()


def _end_with(caller: socket.socket) -> None:
    """End as soon as the caller has gone: a command that was stopped must not go on to write."""
    with suppress(ConnectionError):
        caller.recv(1)
    _end()


def _end() -> NoReturn:
    """End at once. Blender would first free each mesh, which takes as long as a small export."""
    if (own := Path(sys.modules["bpy"].app.tempdir)).name.startswith("blender_"):  # Else it is the system's.
        shutil.rmtree(own, ignore_errors=True)
    os._exit(0)


if __name__ == "__main__":
    main()
