"""Runs the tests that could differ there in each Blender for Windows, or pytest with the given arguments."""

import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from xml.etree import ElementTree

from environment import ROOT
from toolchain import wine

# Windows has other paths and file locks, and these Blenders are older and newer than Debian's.
_IN_EACH = ("tests/core/files", "tests/in_blender")
# The oldest has NumPy 1, whose whole numbers have 32 bits on Windows.
_IN_THE_OLDEST = ("tests/core/kits", "tests/core/levels")
_NEED_OPENGL = ("tests/in_blender/test_fixing.py::test_a_piece_of_several_objects_is_one_asset",)


def passes(version: str, python: Path) -> bool:
    """Run the tests, and go by pytest's report: Wine's exit status may be that of a process that outlived the run."""
    tests = [*_IN_EACH, *_IN_THE_OLDEST] if version == min(wine.pythons()) else _IN_EACH
    with tempfile.TemporaryDirectory() as folder:
        report = Path(folder, "report.xml")
        options = ["-q", "--tb=short", "-p", "no:cacheprovider", f"--junitxml={wine.windows_path(report)}"]
        options += [f"--deselect={name}" for name in _NEED_OPENGL]
        command = [str(python), "-m", "pytest", *options, *(sys.argv[1:] or tests)]
        done = subprocess.run(command, cwd=ROOT, stdin=subprocess.DEVNULL, capture_output=True, check=False)
        counts = ElementTree.parse(report).getroot()[0].attrib if report.exists() else {}
    is_clean = int(counts.get("tests", 0)) > 0 and counts["errors"] == counts["failures"] == "0"
    printed = done.stdout if counts else done.stdout + done.stderr
    print(f"\nBlender {version} for Windows, under Wine\n{printed.decode(errors='replace')}", flush=True)
    return is_clean


def main() -> None:
    pythons = wine.pythons()
    with ThreadPoolExecutor() as pool:
        sys.exit(0 if all(list(pool.map(passes, pythons, pythons.values()))) else 1)


if __name__ == "__main__":
    main()
