"""These tests run inside Blender. Each starts in an empty file, saved as kit.blend in the current folder."""

import bpy
import pytest

import blocktools


@pytest.fixture(scope="session", autouse=True)
def addon():
    blocktools.register()
    yield
    blocktools.unregister()


@pytest.fixture(autouse=True)
def empty_file(addon, folder):
    bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
    bpy.ops.wm.save_as_mainfile(filepath=str(folder / "kit.blend"))


@pytest.fixture
def run(capsys):
    """Runs the command on the open file."""
    from blocktools.blender.host import run_command

    def run(*arguments, status=0):
        capsys.readouterr()
        result = run_command([str(argument) for argument in arguments])
        text = "".join(capsys.readouterr())
        assert result == status, text
        assert "Traceback" not in text, text
        return text

    return run
