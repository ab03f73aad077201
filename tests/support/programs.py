"""The real programs that tests run."""

import json
import os
import subprocess
import sys
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path

import toolchain

ROOT = Path(__file__).resolve().parents[2]

blenders = cache(toolchain.blenders)


def call(*command, status=0, **options):
    """What the program printed."""
    result = subprocess.run(
        list(map(str, command)), capture_output=True, text=True, timeout=900, check=False, **options
    )
    assert result.returncode == status, result.stdout + result.stderr
    return result.stdout + result.stderr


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
