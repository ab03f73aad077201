"""Runs tests/in_blender with pytest inside each Blender, a file at a time."""

import re
from pathlib import Path

import pytest

FOLDER = Path(__file__).with_name("in_blender")


def pytest_generate_tests(metafunc):
    """A target is a file or, so that -k can choose by name, each test in it. conftest.py joins those that it keeps."""
    targets = []
    for file in sorted(FOLDER.glob("test_*.py")):
        names = re.findall(r"(?m)^def (test_\w+)", file.read_text(encoding="utf-8"))
        targets += [f"{file.name}::{name}" for name in names] if metafunc.config.getoption("keyword") else [file.name]
    metafunc.parametrize("target", targets)


def test_in_blender(blender, target, tmp_path, request):
    file = FOLDER / target.partition("::")[0]
    chosen = [f"{file}::{name}" for key, name in request.node.user_properties if key == "chosen"]
    options = [*(chosen or [str(file)]), "-q", "-p", "no:cacheprovider", f"--basetemp={tmp_path}"]
    # pytest is pure Python, so a Blender without it can borrow ours. Its own packages come first.
    ours = str(Path(pytest.__file__).parent.parent)
    code = "import os; os.environ['PYTEST_DISABLE_PLUGIN_AUTOLOAD'] = '1'\n"
    code += f"sys.path.append({ours!r}); import pytest; sys.exit(pytest.main({options!r}))"
    report = re.search(r"\d+ passed.*", blender.python(code, "--factory-startup"))
    assert report
    print(report[0])
