"""Installs blocktools into .venv, and builds the sample kit in build/sample. It needs only Python 3.11 or newer."""

import subprocess
import sys
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent


def main() -> None:
    programs = ROOT / ".venv" / ("Scripts" if sys.platform == "win32" else "bin")
    if not programs.exists():
        venv.create(programs.parent, with_pip=True, symlinks=sys.platform != "win32")
    block_set = Path("build", "sample", "blocks.toml")
    steps = [["pip", "install", "--quiet", "--disable-pip-version-check", "--editable", "."]]
    if not (ROOT / block_set).exists():
        steps.append(["blocktools", "init", "-o", str(block_set)])
    steps.append(["blocktools", "export", str(block_set), "-o", str(block_set.with_name("kit"))])
    for step in steps:
        if status := subprocess.run([programs / "python", "-m", *step], cwd=ROOT, check=False).returncode:
            sys.exit(status)
    print(f"The blocktools command is in {programs}.")


if __name__ == "__main__":
    main()
