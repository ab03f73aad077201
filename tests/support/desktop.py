"""The viewer's real window, on a screen of its own, worked by xdotool."""

import os
import subprocess
import sys
import time
from contextlib import contextmanager

import numpy as np
import toolchain
from PIL import ImageGrab

from .programs import ROOT, call, needs

PATIENCE = 120  # Seconds.


def wait_for(look, is_right=bool):
    """What `look` returns, once that is right."""
    deadline = time.monotonic() + PATIENCE
    while not is_right(seen := look()):
        assert time.monotonic() < deadline, f"Gave up waiting, at: {seen}"
        time.sleep(0.03)
    return seen


@contextmanager
def _running(*command, **options):
    with subprocess.Popen(list(map(str, command)), text=True, **options) as process:
        try:
            yield process
        finally:
            process.terminate()


@contextmanager
def viewer(path, *options, size="800x450"):
    needs("xvfb", "xdotool", "libgl1")
    with toolchain.virtual_screen(size) as display:
        environment = os.environ | {"DISPLAY": display, "PYTHONPATH": str(ROOT)}
        command = sys.executable, "-m", "blocktools", "view", path, "--size", size, *options
        with _running(*command, env=environment, stdout=subprocess.PIPE, stderr=subprocess.STDOUT) as process:
            yield Viewer(process, environment)


class Viewer:
    def __init__(self, process, environment):
        self.process = process
        self.environment = environment
        self.id = wait_for(self._find)
        self.do("windowmove", self.id, 0, 0, "windowfocus", self.id, "mousemove", 400, 200)

    def _find(self):
        assert self.process.poll() is None, self.process.stdout.read()
        command = ["xdotool", "search", "--name", " - blocktools$"]
        return subprocess.run(command, env=self.environment, capture_output=True, text=True, check=False).stdout.strip()

    def do(self, *arguments):
        assert self.process.poll() is None, self.process.stdout.read()
        return call("xdotool", *arguments, env=self.environment).strip()

    def press(self, *keys):
        self.do("key", *keys)

    @contextmanager
    def holding(self, *keys):
        self.do("keydown", *keys)
        yield
        self.do("keyup", *keys)

    def title(self):
        """It repeats the status line."""
        return self.do("getwindowname", self.id)

    def says(self, words):
        return wait_for(self.title, lambda title: words in title)

    def pixels(self):
        return np.asarray(ImageGrab.grab(xdisplay=self.environment["DISPLAY"]))

    def quit(self):
        """What it printed."""
        self.press("Escape")
        printed = self.process.communicate(timeout=PATIENCE)[0]
        assert self.process.returncode == 0, printed
        return printed
