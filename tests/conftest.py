import pytest
from support import programs


def pytest_generate_tests(metafunc):
    """A test that takes `blender` runs once in each Blender, and fails if there is none."""
    if "blender" in metafunc.fixturenames:
        metafunc.parametrize("blender", list(programs.blenders()) or ["missing"], indirect=True)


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
        return out if "--json" in arguments else out + err

    return run
