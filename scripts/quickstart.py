"""Installs blocktools into .venv, and builds the sample kit in build/sample. It needs only Python 3.11 or newer."""

from pathlib import Path

import environment


def main() -> None:
    environment.prepare()
    block_set = Path("build", "sample", "blocks.toml")
    if not (environment.ROOT / block_set).exists():
        environment.run("-m", "blocktools", "init", "-o", block_set)
    environment.run("-m", "blocktools", "export", block_set, "-o", block_set.with_name("kit"))
    print(f"The blocktools command is in {environment.PYTHON.parent}.")


if __name__ == "__main__":
    main()
