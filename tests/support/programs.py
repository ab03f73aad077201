"""The real programs that tests run."""

import json
import os
import subprocess
import sys
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path

import pytest
import toolchain

ROOT = Path(__file__).resolve().parents[2]

IS_WINDOWS = sys.platform == "win32"
ENVIRONMENT = os.environ | {"PYTHONPATH": str(ROOT), "OPENBLAS_NUM_THREADS": "1"}

blenders = cache(toolchain.blenders)


def needs(*packages):
    """On Debian the test command installs them, so there a missing one fails the test."""
    if missing := [package for package in packages if not (toolchain.IS_DEBIAN or toolchain.has(package))]:
        pytest.skip(f"This system has no counterpart of Debian's {', '.join(missing)}.")


def engine(name):
    """Godot or Luanti, which come from Debian sid. The test command says so when it cannot set them up."""
    if not (toolchain.CACHE / name).exists():
        pytest.skip(f"{name} is not set up.")
    return toolchain.CACHE / name


def call(*command, status=0, **options):
    """What the program printed."""
    needs(*(package for package, program in toolchain.PACKAGES.items() if program == command[0]))
    options |= {"capture_output": True, "encoding": "utf-8", "errors": "replace", "timeout": 900}
    result = subprocess.run(list(map(str, command)), check=False, **options)
    assert result.returncode == status, result.stdout + result.stderr
    return result.stdout + result.stderr


def command(*arguments, status=0, before=""):
    """The `blocktools` command in a process of its own, after the Python code `before`."""
    code = f"{before}\nfrom blocktools.cli import run; run()"
    return call(sys.executable, "-c", code, *arguments, status=status, env=ENVIRONMENT)


def memory_cap(megabytes):
    """Code for `command`. Windows has no such cap, so there the peak of Python and NumPy is checked at the end."""
    if IS_WINDOWS:
        check = f"lambda: tracemalloc.get_traced_memory()[1] < {megabytes << 20} or os._exit(99)"
        return f"import atexit, os, tracemalloc, blocktools.cli; tracemalloc.start(); atexit.register({check})"
    return f"import resource; resource.setrlimit(resource.RLIMIT_AS, ({megabytes << 20},) * 2)" * (
        sys.platform == "linux"
    )


@dataclass
class Blender:
    program: Path
    preferences: Path
    variables: dict = field(default_factory=dict)

    @property
    def environment(self):
        return (
            os.environ
            | self.variables
            | {"BLENDER": str(self.program), "BLENDER_USER_RESOURCES": str(self.preferences)}
        )

    def __call__(self, *arguments, status=0):
        return call(self.program, *arguments, status=status, env=self.environment)

    def python(self, code, *before):
        """Runs code with the checkout and the tests' helpers on the path."""
        prelude = f"import sys, bpy; sys.path[:0] = {[str(ROOT / each) for each in ('', 'tests', 'scripts')]!r}\n"
        return self("-b", *before, "--python-exit-code", 1, "--python-expr", prelude + code)

    def export(self, *arguments, blend=None, status=0):
        return self("-b", *filter(None, [blend]), "-P", ROOT / "scripts" / "export.py", "--", *arguments, status=status)

    def command(self, *arguments, status=0):
        """The `blocktools` command, which starts this Blender where it needs one."""
        return call(
            sys.executable,
            "-m",
            "blocktools",
            *arguments,
            status=status,
            env=self.environment | {"PYTHONPATH": str(ROOT)},
        )


def validator_messages(path):
    """The errors and warnings of the Khronos validator."""
    script = """
        const bytes = new Uint8Array(require("fs").readFileSync(process.argv[1]));
        require("gltf-validator").validateBytes(bytes).then(({issues}) => console.log(JSON.stringify(issues.messages)));
    """
    output = call("node", "-e", script, path, env=os.environ | {"NODE_PATH": str(toolchain.NODE_MODULES)})
    return [message for message in json.loads(output) if message["severity"] < 2]
