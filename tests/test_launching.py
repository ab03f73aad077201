"""How the command finds Blender, and talks to it."""

import shlex
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest
import toolchain
from support.gltf import ids
from support.models import write_for_blender
from support.programs import ENVIRONMENT, Blender

from blocktools.files.folder_lock import TOKEN, exclusive
from blocktools.standalone.finding_blender import find_blender

pytestmark = pytest.mark.skipif(not toolchain.IS_DEBIAN, reason="They wrap Blender in shell scripts and bubblewrap.")


@pytest.fixture(autouse=True)
def model(folder):
    write_for_blender("wall.obj")


def program(path, line):
    path = Path(path).resolve()
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(f"#!/bin/sh\n{line}\n")
    path.chmod(0o755)
    return path


def test_a_blender_with_a_temporary_folder_of_its_own(blender, folder):
    """As Flatpak's has, which also starts in another folder."""
    sandbox = ["bwrap", "--dev-bind", "/", "/", "--tmpfs", "/tmp", "--chdir", "/"]
    for kept in (folder, blender.preferences, Path(__file__).parent.parent):
        sandbox += ["--bind", str(kept), str(kept)]
    flatpak = program("flatpak", f'exec {shlex.join(sandbox)} {shlex.quote(str(blender.program))} "$@"')
    assert "1 piece" in Blender(flatpak, blender.preferences).command("export", "wall.obj")
    assert ids("wall") == {"WA": 0}


@pytest.mark.parametrize("stop", [signal.SIGTERM, signal.SIGINT, 9])
def test_a_command_that_is_stopped_takes_its_blender_along(blender, folder, stop):
    wrapper = program("wrapper", f'{shlex.quote(str(blender.program))} "$@"; touch ended')
    command = [sys.executable, "-m", "blocktools", "export", "wall.obj"]
    with (
        exclusive(folder / "build/wall"),
        subprocess.Popen(command, env=ENVIRONMENT | {"BLENDER": str(wrapper)}) as process,
    ):
        while not Path(TOKEN).exists():  # Blender is about to write, and waits for its turn.
            assert process.poll() is None
            time.sleep(0.05)
        process.send_signal(stop)
        deadline = time.monotonic() + 120
        while not Path("ended").exists():
            assert time.monotonic() < deadline
            time.sleep(0.05)
    assert not Path("wall.lock.json").exists()


@pytest.mark.parametrize(
    ("place", "named"),
    [
        ("my apps/blender", '"{}/my apps/blender"'),
        ("4.5/blender", "{}/4.5"),
        ("Blender.app/Contents/MacOS/Blender", "{}/Blender.app"),
    ],
)
def test_blender_may_be_named_in_quotes_or_by_its_folder(folder, monkeypatch, place, named):
    monkeypatch.setenv("BLENDER", named.format(folder))
    assert program(place, "") == Path(find_blender())


def test_the_newest_blender_of_program_files_or_else_the_stores(folder, monkeypatch):
    for name, value in {
        "BLENDER": "",
        "PATH": "",
        "ProgramFiles": f"{folder}/apps",
        "LOCALAPPDATA": str(folder),
    }.items():
        monkeypatch.setenv(name, value)
    assert program("Microsoft/WindowsApps/blender-launcher.exe", "") == Path(find_blender())
    found = [program(f"apps/Blender Foundation/Blender {version}/blender.exe", "") for version in ("4.10", "4.2")]
    assert found[0] == Path(find_blender())


@pytest.mark.parametrize(
    ("content", "words"), [("notes", "cannot be run"), ("#!/bin/sh\necho too old", "too old"), (None, "was not found")]
)
def test_a_blender_that_is_none_gives_a_finding(run, monkeypatch, content, words):
    if content:
        program("blender", "").write_text(content)
    monkeypatch.setenv("BLENDER", "./blender")
    text = run("export", "wall.obj", status=1)
    assert words in text
    assert "Install Blender 4.2" in text
