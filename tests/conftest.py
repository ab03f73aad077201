import os
import re
from pathlib import Path

import pytest
from support import programs

QUICK = ("core", "test_in_blender.py")


def pytest_addoption(parser):
    parser.addoption("--quick", action="store_true", help="only the core, and the tests inside the oldest Blender")


def pytest_ignore_collect(collection_path, config):
    if config.getoption("quick") and collection_path.parent == config.rootpath / "tests":
        return collection_path.name not in QUICK or None
    return None


def pytest_generate_tests(metafunc):
    """A test that takes `blender` runs once in each Blender, and fails if there is none."""
    if "blender" in metafunc.fixturenames:
        versions = sorted(programs.blenders()) or ["missing"]
        metafunc.parametrize("blender", versions[:1] if metafunc.config.getoption("quick") else versions, indirect=True)


@pytest.hookimpl(trylast=True)
def pytest_collection_modifyitems(items):
    """Of the tests that -k has chosen in one file of in_blender/, the first runs all, so that Blender starts once."""
    firsts = {}
    for item in [item for item in items if item.originalname == "test_in_blender"]:
        file, *names = item.callspec.params["target"].split("::")
        first = firsts.setdefault((item.callspec.params["blender"], file), item)
        first.user_properties += [("chosen", name) for name in names]
        if item is not first:
            items.remove(item)


@pytest.fixture
def blender(request, tmp_path_factory):
    assert request.param != "missing", "No Blender 4.2 or newer was found. Run python3 scripts/test, or set BLENDER."
    return programs.Blender(programs.blenders()[request.param], tmp_path_factory.mktemp("preferences"))


@pytest.fixture
def folder(tmp_path, monkeypatch):
    """An empty current folder."""
    monkeypatch.chdir(tmp_path)
    return tmp_path


@pytest.fixture
def run(capsys):
    """Runs the command in this process."""
    from blocktools.cli.command import main
    from blocktools.cli.host import Host

    def run(*arguments, status=0):
        capsys.readouterr()
        result = main([str(argument) for argument in arguments], Host())
        out, err = capsys.readouterr()
        assert result == status, out + err
        assert f"{Path.cwd()}{os.sep}" not in out + err, "Messages name paths from the current folder."
        assert not re.search(r"\w[/\\]\.\.[/\\]", re.sub('".*"', "", out + err)), (
            "Messages name paths by the shortest way."
        )
        return out if "--json" in arguments else out + err

    return run
