"""Times blocktools beside Blender's glTF exporter, in each Blender that the tests use. Prints Markdown tables."""

import compileall
import json
import os
import subprocess
import tempfile
from argparse import ArgumentParser
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import toolchain
from benchmarks import blockbench, limits, models, processes, viewer, worlds
from benchmarks.photos import write_photos
from benchmarks.rows import HEADER, Row
from toolchain import wine

PARTS = ("export", "edit", "level", "window", "command", "memory", "models", "worlds", "limits", "windows")


def _call(module: str, command: list[object], *arguments: object, **variables: str) -> None:
    paths = [str(processes.ROOT), str(processes.ROOT / "scripts")]
    code = f"import sys; sys.path[:0] = {paths!r}; from benchmarks.{module} import main; main()"
    command = [*command, "--factory-startup", "--python-exit-code", 1, "--python-expr", code, "--", *arguments]
    done = subprocess.run(
        list(map(str, command)), env=os.environ | variables, capture_output=True, text=True, check=False
    )
    if done.returncode:
        raise RuntimeError(done.stdout[-2000:] + done.stderr[-2000:])


def measure(blender: Path, folder: Path, runs: int, parts: list[str]) -> Iterator[Row]:
    if {"command", "memory", "window"} & set(parts):
        write_photos(folder / "photos")
    _call("in_process", [blender, "-b"], folder, runs, *parts)
    results = json.loads((folder / "results.json").read_text())
    yield from (Row(*row) for row in results["rows"])
    runner = processes.Runner(blender, folder, runs)
    if "window" in parts:
        with toolchain.virtual_screen("1500x1000") as display:
            command = [blender, "--enable-event-simulate", "-p", 0, 0, 1500, 1000, runner.blend("5,000 blocks")]
            _call("window", command, folder / "window.json", DISPLAY=display)
        yield from (Row(*row) for row in json.loads((folder / "window.json").read_text()))
    if "command" in parts:
        yield from processes.commands(runner, results["theirs"])
    if "memory" in parts:
        yield from processes.memory(runner)


def measure_under_wine(python: Path, folder: Path, runs: int) -> Iterator[Row]:
    code = "import sys; sys.path.append('scripts'); from benchmarks.in_process import main; main()"
    command = [str(python), "-c", code, "--", wine.windows_path(folder), str(runs), "windows"]
    done = subprocess.run(command, cwd=processes.ROOT, capture_output=True, text=True, check=False)
    if not (folder / "results.json").exists():
        raise RuntimeError(done.stderr[-2000:])
    yield from (Row(*row) for row in json.loads((folder / "results.json").read_text())["rows"])


def measure_limits(folder: Path) -> Iterator[Row]:
    runner = processes.Runner(Path("none"), folder, 1)
    yield from limits.rows(runner)
    yield from viewer.rows(runner)


def _print(title: str, rows: Callable[[Path], Iterator[Row]]) -> None:
    print(f"\n{title}\n\n{HEADER}", flush=True)
    with tempfile.TemporaryDirectory() as folder:
        for row in rows(Path(folder)):
            print(row, flush=True)


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("--only", nargs="+", choices=PARTS, default=list(PARTS), help="the parts to run")
    parser.add_argument("--runs", type=int, default=3, help="how many runs each median is of")
    arguments = parser.parse_args()
    compileall.compile_dir(processes.ROOT / "blocktools", quiet=1)  # As installing it does.
    if parts := [part for part in arguments.only if part not in ("models", "worlds", "limits", "windows")]:
        for version, blender in toolchain.blenders().items():
            _print(f"Blender {version}", partial(measure, blender, runs=arguments.runs, parts=parts))
    if "models" in arguments.only:
        _print("Without Blender", lambda folder: models.rows(processes.Runner(Path("none"), folder, arguments.runs)))
        _print("Blockbench", lambda folder: blockbench.rows(processes.Runner(Path("none"), folder, arguments.runs)))
    if "worlds" in arguments.only:
        _print("Baked worlds", lambda folder: worlds.rows(processes.Runner(Path("none"), folder, arguments.runs)))
    if "limits" in arguments.only:
        _print("At the limits, one run each", measure_limits)
    if "windows" in arguments.only:
        for version, python in wine.pythons().items():
            _print(
                f"Blender {version} for Windows, under Wine", partial(measure_under_wine, python, runs=arguments.runs)
            )


if __name__ == "__main__":
    main()
