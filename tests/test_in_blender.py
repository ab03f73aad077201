"""Runs each file of tests/in_blender with pytest inside each Blender."""

import re
from pathlib import Path

import pytest

FILES = sorted(Path(__file__).with_name("in_blender").glob("test_*.py"))


@pytest.mark.parametrize("file", FILES, ids=lambda file: file.stem)
def test_in_blender(blender, file, tmp_path):
    # pytest is pure Python, so a Blender without it can borrow ours. Its own packages come first.
    options = [str(file), "-q", "-p", "no:cacheprovider", f"--basetemp={tmp_path}"]
    ours = str(Path(pytest.__file__).parent.parent)
    code = "import os; os.environ['PYTEST_DISABLE_PLUGIN_AUTOLOAD'] = '1'\n"
    code += f"sys.path.append({ours!r}); import pytest; sys.exit(pytest.main({options!r}))"
    assert re.search(r"\d+ passed", blender.python(code, "--factory-startup"))
